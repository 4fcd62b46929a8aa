/* The transformation catalog, which gives programs, and the site catalog. Both give profiles. Where
 * two entries match, the one that was added first counts. */
#ifndef PEGASUS_COMMON_CATALOG_H
#define PEGASUS_COMMON_CATALOG_H

#include "source.h"
#include <sheaf/stream.h>

/* The parts of NAMESPACE::NAME:VERSION. The first and the last may be empty. */
struct transformation_name {
    struct sheaf_text namespace, name, version;
};
/* Joins the parts in `kind`, and returns it; or NULL. */
const char *transformation_kind(struct sheaf_ctx *ctx, const struct transformation_name *parts,
                                struct sheaf_text *kind);
void transformation_name_clear(struct transformation_name *parts);
void transformation_name_free(struct transformation_name *parts);

struct catalog;
struct catalog *catalog_new(struct sheaf_ctx *ctx);
void catalog_free(struct catalog *catalog);

/* Each of these copies what it is given. A transformation's entries come first, one for each site,
 * and then its name and the settings that they share. */
int catalog_add_entry(struct catalog *catalog, const char *site, const struct settings *settings);
int catalog_end_transformation(struct catalog *catalog, const char *kind,
                               const struct settings *shared);
int catalog_add_site(struct catalog *catalog, const char *site, const struct settings *settings);

/* Where a transformation runs, and the records that apply there, weakest first. Any may be NULL. */
struct placement {
    const char *site;
    const char *site_records, *shared_records, *entry_records;
};
/* Without a `site`, it is "local" unless the catalog has this kind only elsewhere. */
int catalog_place(struct catalog *catalog, const char *kind, const char *site,
                  struct placement *placement);

/* Catalogs in files of their own. */
typedef int catalog_reader(struct sheaf_ctx *ctx, struct sheaf_input *in, struct catalog *catalog);
catalog_reader catalog_read_text, catalog_read_yaml;

#endif
