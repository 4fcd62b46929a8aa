#include "catalog.h"
#include <string.h>

struct entry {
    const char *site;
    char *records;
    const char *shared_records; /* those of the entry that ends its transformation */
};

/* Finds an entry by a name. */
struct index {
    struct sheaf_names *names;
    uint32_t *entry;
    size_t capacity;
};

struct catalog {
    struct sheaf_ctx *ctx;
    struct entry *entries;
    size_t count, capacity;
    size_t unnamed; /* entries at the end that wait for their transformation's name */
    struct sheaf_names *site_names;
    struct index by_site, by_kind, by_kind_and_site;
    struct sheaf_text key;
};

const char *transformation_kind(struct sheaf_ctx *ctx, const struct transformation_name *parts,
                                struct sheaf_text *kind)
{
    sheaf_text_clear(kind);
    if (parts->namespace.length > 0) {
        sheaf_text_add_bytes(kind, parts->namespace.data, parts->namespace.length);
        sheaf_text_add_bytes(kind, "::", 2);
    }
    sheaf_text_add_bytes(kind, parts->name.data, parts->name.length);
    if (parts->version.length > 0) {
        sheaf_text_add_bytes(kind, ":", 1);
        sheaf_text_add_bytes(kind, parts->version.data, parts->version.length);
    }
    return sheaf_text_get(ctx, kind);
}

void transformation_name_clear(struct transformation_name *parts)
{
    sheaf_text_clear(&parts->namespace);
    sheaf_text_clear(&parts->name);
    sheaf_text_clear(&parts->version);
}

void transformation_name_free(struct transformation_name *parts)
{
    sheaf_text_free(&parts->namespace);
    sheaf_text_free(&parts->name);
    sheaf_text_free(&parts->version);
}

struct catalog *catalog_new(struct sheaf_ctx *ctx)
{
    struct catalog *catalog = sheaf_alloc(ctx, 1, sizeof *catalog);
    if (!catalog)
        return NULL;
    catalog->ctx = ctx;
    if ((catalog->site_names = sheaf_names_new(ctx)))
        return catalog;
    free(catalog);
    return NULL;
}

static void index_free(struct index *index)
{
    sheaf_names_free(index->names);
    free(index->entry);
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->count; i++)
        free(catalog->entries[i].records);
    free(catalog->entries);
    sheaf_names_free(catalog->site_names);
    index_free(&catalog->by_site);
    index_free(&catalog->by_kind);
    index_free(&catalog->by_kind_and_site);
    sheaf_text_free(&catalog->key);
    free(catalog);
}

static int index_add(struct sheaf_ctx *ctx, struct index *index, const char *name, size_t entry)
{
    if (!name || (!index->names && !(index->names = sheaf_names_new(ctx))))
        return -1;
    uint32_t count = sheaf_names_count(index->names);
    if (SHEAF_RESERVE(ctx, index->entry, index->capacity, (size_t)count + 1) < 0)
        return -1;
    index->entry[count] = (uint32_t)entry; /* unused if the name is not new */
    return sheaf_names_add(index->names, name, strlen(name)) == SHEAF_NONE ? -1 : 0;
}

static const struct entry *find(const struct catalog *catalog, const struct index *index,
                                const char *name)
{
    if (!name || !index->names)
        return NULL;
    uint32_t code = sheaf_names_find(index->names, name, strlen(name));
    return code == SHEAF_NONE ? NULL : &catalog->entries[index->entry[code]];
}

static const char *kind_and_site(struct catalog *catalog, const char *kind, const char *site)
{
    sheaf_text_clear(&catalog->key);
    sheaf_text_add(&catalog->key, kind);
    sheaf_text_add(&catalog->key, "\n");
    sheaf_text_add(&catalog->key, site);
    return sheaf_text_get(catalog->ctx, &catalog->key);
}

static int store(struct catalog *catalog, const char *site, const struct settings *settings)
{
    const char *records = sheaf_text_get(catalog->ctx, &settings->records);
    uint32_t code = sheaf_names_add(catalog->site_names, site, strlen(site));
    if (!records || code == SHEAF_NONE ||
        SHEAF_RESERVE(catalog->ctx, catalog->entries, catalog->capacity, catalog->count + 1) < 0)
        return -1;
    char *copy = sheaf_alloc(catalog->ctx, settings->records.length + 1, 1);
    if (!copy)
        return -1;
    memcpy(copy, records, settings->records.length + 1);
    catalog->entries[catalog->count++] =
        (struct entry){.site = sheaf_names_text(catalog->site_names, code), .records = copy};
    return 0;
}

int catalog_add_entry(struct catalog *catalog, const char *site, const struct settings *settings)
{
    catalog->unnamed++;
    return store(catalog, *site ? site : "local", settings);
}

int catalog_end_transformation(struct catalog *catalog, const char *kind,
                               const struct settings *shared)
{
    size_t first = catalog->count - catalog->unnamed;
    size_t last = catalog->count;
    catalog->unnamed = 0;
    if (!kind || store(catalog, "local", shared) < 0)
        return -1;
    for (size_t i = first; i <= last; i++)
        catalog->entries[i].shared_records = catalog->entries[last].records;
    for (size_t i = first; i < last; i++)
        if (index_add(catalog->ctx, &catalog->by_kind_and_site,
                      kind_and_site(catalog, kind, catalog->entries[i].site), i) < 0)
            return -1;
    return index_add(catalog->ctx, &catalog->by_kind, kind, first);
}

int catalog_add_site(struct catalog *catalog, const char *site, const struct settings *settings)
{
    if (store(catalog, site, settings) < 0)
        return -1;
    return index_add(catalog->ctx, &catalog->by_site, site, catalog->count - 1);
}

int catalog_place(struct catalog *catalog, const char *kind, const char *site,
                  struct placement *placement)
{
    *placement = (struct placement){.site = site ? site : "local"};
    const struct entry *first = find(catalog, &catalog->by_kind, kind);
    if (first) {
        const struct index *index = &catalog->by_kind_and_site;
        const struct entry *entry =
            find(catalog, index, kind_and_site(catalog, kind, placement->site));
        if (!entry && !site)
            entry = find(catalog, index, kind_and_site(catalog, kind, first->site));
        placement->shared_records = (entry ? entry : first)->shared_records;
        if (entry) {
            placement->site = entry->site;
            placement->entry_records = entry->records;
        }
    }
    const struct entry *at_site = find(catalog, &catalog->by_site, placement->site);
    placement->site_records = at_site ? at_site->records : NULL;
    return sheaf_fault(catalog->ctx) ? -1 : 0;
}
