/* Pegasus 5's transformation and site catalogs, inside a workflow or in files of their own. */
#include "catalog.h"
#include "yaml_reader.h"

struct entries {
    struct catalog *catalog;
    struct transformation_name name;
    struct sheaf_text site, text;
    struct settings shared, entry;
};

/* The keys that are read come first in each table, in this order. */
enum { NAME, PROFILES };
enum { PFN = PROFILES + 1, CONTAINER };
enum { NAMESPACE = PROFILES + 1, VERSION, SITES };

static const char *const entry_keys[] = {"name",       "profiles", "pfn",      "container",
                                         "type",       "arch",     "os.type",  "os.release",
                                         "os.version", "bypass",   "metadata", NULL};
static const char *const transformation_keys[] = {"name",     "profiles", "namespace", "version",
                                                  "sites",    "requires", "metadata",  "hooks",
                                                  "checksum", NULL};
static const char *const site_keys[] = {"name",    "profiles",   "directories", "grids",    "arch",
                                        "os.type", "os.release", "os.version",  "metadata", NULL};

static int read_site_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct entries *self = data;
    if (key == NAME)
        return read_text(reader, "a site's name", &self->site);
    return key == PROFILES ? read_profiles(reader) : skip_value(reader);
}

static int read_entry_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct entries *self = data;
    if (key != PFN && key != CONTAINER)
        return read_site_member(reader, key, data);
    if (read_text(reader, entry_keys[key], &self->text) < 0)
        return -1;
    if (self->text.length > 0)
        settings_add_text(&self->entry, key == PFN ? SETTING_PROGRAM : SETTING_CONTAINER,
                          self->text.data);
    return 0;
}

/* Reads a site's map into `site` and `entry`. */
static int read_site_map(struct yaml_reader *reader, const char *const *keys,
                         member_fn *read_member, struct entries *self)
{
    struct settings *outer = reader->source.settings;
    sheaf_text_clear(&self->site);
    settings_clear(&self->entry);
    reader->source.settings = &self->entry;
    int result = read_map(reader, "a site", keys, read_member, self);
    reader->source.settings = outer;
    return result;
}

static int read_entry(struct yaml_reader *reader, void *data)
{
    struct entries *self = data;
    if (read_site_map(reader, entry_keys, read_entry_member, self) < 0)
        return -1;
    return catalog_add_entry(self->catalog, text_of(&self->site), &self->entry);
}

static int read_site(struct yaml_reader *reader, void *data)
{
    struct entries *self = data;
    if (read_site_map(reader, site_keys, read_site_member, self) < 0)
        return -1;
    return catalog_add_site(self->catalog, text_of(&self->site), &self->entry);
}

static int read_transformation_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct entries *self = data;
    switch (key) {
    case NAME:
        return read_text(reader, "name", &self->name.name);
    case NAMESPACE:
        return read_text(reader, "namespace", &self->name.namespace);
    case VERSION:
        return read_text(reader, "version", &self->name.version);
    case PROFILES:
        return read_profiles(reader);
    case SITES:
        return read_list(reader, "sites", read_entry, self);
    default:
        return skip_value(reader);
    }
}

static int read_transformation(struct yaml_reader *reader, void *data)
{
    struct entries *self = data;
    struct source *source = &reader->source;
    uint64_t line = source->line;
    transformation_name_clear(&self->name);
    settings_clear(&self->shared);
    source->settings = &self->shared;
    if (read_map(reader, "a transformation", transformation_keys, read_transformation_member,
                 self) < 0)
        return -1;
    if (self->name.name.length == 0)
        return sheaf_fail_at(source->ctx, source->name, line, "a transformation has no name");
    return catalog_end_transformation(
        self->catalog, transformation_kind(source->ctx, &self->name, &self->text), &self->shared);
}

static int read_catalog_member(struct yaml_reader *reader, unsigned key, void *data)
{
    if (key == 0)
        return read_list(reader, "transformations", read_transformation, data);
    return key == 1 ? read_list(reader, "sites", read_site, data) : skip_value(reader);
}

int read_yaml_catalog(struct yaml_reader *reader, void *data)
{
    static const char *const keys[] = {"transformations", "sites", "containers", "pegasus", NULL};
    struct entries self = {.catalog = data};
    int result = read_map(reader, "a catalog", keys, read_catalog_member, &self);
    reader->source.settings = NULL;
    transformation_name_free(&self.name);
    sheaf_text_free(&self.site);
    sheaf_text_free(&self.text);
    settings_free(&self.shared);
    settings_free(&self.entry);
    return result;
}

int catalog_read_yaml(struct sheaf_ctx *ctx, struct sheaf_input *in, struct catalog *catalog)
{
    return read_yaml_document(ctx, in, read_yaml_catalog, catalog);
}
