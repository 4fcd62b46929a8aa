#include "engine/resources/folders.h"
#include "engine/resources/file_index.h"
#include <limits.h>
#include <string.h>

const char *path_from(const char *here, const char *path)
{
    if (!here || !path_is_within(path, here))
        return path;
    return path[strlen(here)] ? path + strlen(here) + 1 : ".";
}

/* NULL if the first `length` bytes are not a known folder. */
static const char *real_form(const struct folders *self, const char *path, size_t length)
{
    uint32_t code = self->spelt ? sheaf_names_find(self->spelt, path, length) : SHEAF_NONE;
    return code == SHEAF_NONE ? NULL : sheaf_names_text(self->real, self->real_of[code]);
}

static const char *below_real_folder(struct folders *self, const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    const char *folder = slash ? real_form(self, path, (size_t)(slash - path)) : NULL;
    const char *rest = folder ? slash + 1 : path;
    sheaf_text_clear(&self->scratch);
    if (folder && strcmp(folder, ".") != 0)
        sheaf_text_printf(&self->scratch, "%s/", strcmp(folder, "/") == 0 ? "" : folder);
    sheaf_text_add_bytes(&self->scratch, rest, (size_t)(path + length - rest));
    return sheaf_text_get(self->ctx, &self->scratch);
}

/* One that does not exist yet will be made in the real one above it. */
static int add_folder(struct folders *self, const char *path, size_t length)
{
    char found[PATH_MAX];
    const char *real = below_real_folder(self, path, length);
    if (real && realpath(real, found))
        real = path_from(self->here, found);
    uint32_t code = real ? sheaf_names_add(self->spelt, path, length) : SHEAF_NONE;
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(self->ctx, self->real_of, self->capacity, (size_t)code + 1) < 0)
        return -1;
    self->any_differs |= strlen(real) != length || memcmp(real, path, length) != 0;
    self->real_of[code] = sheaf_names_add(self->real, real, strlen(real));
    return self->real_of[code] == SHEAF_NONE ? -1 : 0;
}

int folders_learn(struct folders *folders, const char *path)
{
    const char *last = strrchr(path, '/');
    if (!last || last - path >= PATH_MAX || real_form(folders, path, (size_t)(last - path)))
        return 0;
    if (!folders->real && (!(folders->spelt = sheaf_names_new(folders->ctx)) ||
                           !(folders->real = sheaf_names_new(folders->ctx))))
        return -1;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        if (!real_form(folders, path, (size_t)(slash - path)) &&
            add_folder(folders, path, (size_t)(slash - path)) < 0)
            return -1;
    return 0;
}

const char *folders_resolve(struct folders *folders, const char *path)
{
    const char *whole = real_form(folders, path, strlen(path));
    return whole ? whole : below_real_folder(folders, path, strlen(path));
}

void folders_free(struct folders *folders)
{
    sheaf_names_free(folders->spelt);
    sheaf_names_free(folders->real);
    free(folders->real_of);
    sheaf_text_free(&folders->scratch);
}
