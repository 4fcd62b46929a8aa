#include "engine/resources/file_index.h"
#include "engine/resources/folders.h"
#include <string.h>
#include <unistd.h>

bool is_local_path(const char *path)
{
    const char *colon = strchr(path, ':');
    return !colon || strncmp(colon, "://", 3) != 0;
}

const char *path_within(const char *directory, const char *path, struct sheaf_text *buffer)
{
    if (!directory || !*directory || *path == '/')
        return path;
    sheaf_text_clear(buffer);
    sheaf_text_printf(buffer, "%s/%s", directory, path);
    return buffer->failed ? NULL : buffer->data;
}

/* Returns whether there was a name to take off. */
static bool go_up(struct sheaf_text *text, size_t start)
{
    size_t last = text->length;
    while (last > start && text->data[last - 1] != '/')
        last--;
    if (last == text->length || strcmp(text->data + last, "..") == 0)
        return false;
    text->data[text->length = last > start ? last - 1 : start] = '\0';
    return true;
}

void add_plain_path(struct sheaf_text *text, const char *path)
{
    size_t origin = text->length;
    sheaf_text_add(text, *path == '/' ? "/" : "");
    size_t start = text->length;
    for (size_t length; (length = strcspn(path += strspn(path, "/"), "/")) > 0; path += length) {
        bool is_dots = length <= 2 && strspn(path, ".") == length;
        if (is_dots && (length == 1 || go_up(text, start)))
            continue;
        sheaf_text_add(text, text->length > start ? "/" : "");
        sheaf_text_add_bytes(text, path, length);
    }
    sheaf_text_add(text, text->length > origin ? "" : ".");
}

bool path_is_within(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    if (strcmp(directory, ".") == 0)
        return *path != '/' && strncmp(path, "../", 3) != 0;
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || !path[length]);
}

struct indexing {
    struct sheaf_ctx *ctx;
    struct file_index *index;
    char *here;
    struct sheaf_text joined, plain;
    uint32_t *maker; /* by path; SHEAF_NONE if none */
    bool *is_read;   /* by path */
    struct pairs makers;
};

/* Most paths are, and this is far quicker than making them so. */
static bool is_plain(const char *path)
{
    if (*path == '.' || *path == '/')
        return false;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (slash[1] == '/' || slash[1] == '.' || !slash[1])
            return false;
    return true;
}

static uint32_t code_for(struct indexing *self, const char *directory, const char *path)
{
    if (!is_local_path(path))
        return SHEAF_NONE;
    if (!directory && is_plain(path))
        return sheaf_names_add(self->index->paths, path, strlen(path));
    sheaf_text_clear(&self->plain);
    if ((path = path_within(directory, path, &self->joined)))
        add_plain_path(&self->plain, path);
    if (!sheaf_text_get(self->ctx, &self->joined) ||
        !(path = sheaf_text_get(self->ctx, &self->plain)))
        return SHEAF_NONE;
    path = path_from(self->here, path);
    return sheaf_names_add(self->index->paths, path, strlen(path));
}

static uint32_t *index_list(struct indexing *self, enum sheaf_list_field field)
{
    const struct sheaf_workflow *flow = self->index->flow;
    const struct sheaf_groups *lists = &flow->list[field].lists;
    uint32_t *codes =
        sheaf_alloc(self->ctx, lists->start ? lists->start[flow->count] : 0, sizeof *codes);
    for (uint32_t task = 0; codes && lists->start && task < flow->count; task++) {
        const char *directory = sheaf_task_text(flow, task, SHEAF_TASK_DIRECTORY);
        bool counts = sheaf_task_number(flow, task, SHEAF_TASK_FILES, -1) >= 0;
        for (uint32_t i = lists->start[task]; i < lists->start[task + 1]; i++)
            codes[i] =
                counts ? code_for(self, directory, sheaf_list_text(flow, field, lists->items[i]))
                       : SHEAF_NONE;
    }
    return codes;
}

static void recode(uint32_t *codes, const struct sheaf_groups *lists, const uint32_t *to)
{
    for (uint32_t i = 0; lists->start && i < lists->start[lists->count]; i++)
        if (codes[i] != SHEAF_NONE)
            codes[i] = to[codes[i]];
}

static int go_by_real_paths(struct file_index *index, struct folders *folders)
{
    uint32_t count = sheaf_names_count(index->paths);
    SHEAF_AUTOFREE uint32_t *to = sheaf_alloc(folders->ctx, count, sizeof *to);
    struct sheaf_names *spelt = index->paths;
    index->paths = to ? sheaf_names_new(folders->ctx) : NULL;
    for (uint32_t code = 0; index->paths && code < count; code++) {
        const char *real = folders_resolve(folders, sheaf_names_text(spelt, code));
        to[code] = real ? sheaf_names_add(index->paths, real, strlen(real)) : SHEAF_NONE;
    }
    sheaf_names_free(spelt);
    if (!index->paths || sheaf_fault(folders->ctx))
        return -1;
    recode(index->inputs, &index->flow->list[SHEAF_TASK_INPUTS].lists, to);
    recode(index->outputs, &index->flow->list[SHEAF_TASK_OUTPUTS].lists, to);
    return 0;
}

static int follow_links(struct indexing *self)
{
    struct folders folders = {.ctx = self->ctx, .here = self->here};
    int result = 0;
    for (uint32_t code = 0; result == 0 && code < sheaf_names_count(self->index->paths); code++)
        result = folders_learn(&folders, sheaf_names_text(self->index->paths, code));
    if (result == 0 && folders.any_differs)
        result = go_by_real_paths(self->index, &folders);
    folders_free(&folders);
    return result;
}

struct sheaf_span file_index_list(const struct file_index *index, uint32_t task,
                                  enum sheaf_list_field field)
{
    const uint32_t *start = index->flow->list[field].lists.start;
    const uint32_t *codes = field == SHEAF_TASK_INPUTS ? index->inputs : index->outputs;
    return start ? (struct sheaf_span){codes + start[task], start[task + 1] - start[task]}
                 : (struct sheaf_span){0};
}

static int note_task(struct indexing *self, uint32_t task)
{
    const struct file_index *index = self->index;
    struct sheaf_span inputs = file_index_list(index, task, SHEAF_TASK_INPUTS);
    struct sheaf_span outputs = file_index_list(index, task, SHEAF_TASK_OUTPUTS);
    for (uint32_t i = 0; i < inputs.count; i++)
        if (inputs.at[i] != SHEAF_NONE)
            self->is_read[inputs.at[i]] = true;
    for (uint32_t i = 0; i < outputs.count; i++) {
        uint32_t path = outputs.at[i];
        if (path == SHEAF_NONE)
            continue;
        if (self->maker[path] != SHEAF_NONE && self->maker[path] != task)
            return sheaf_task_fail(
                self->ctx, index->flow, task, "has the output %s, but so has task \"%s\"%s",
                sheaf_names_text(index->paths, path), sheaf_task_id(index->flow, self->maker[path]),
                index->flow->sweeps
                    ? "; --with copies every task, and --each only those that name it"
                    : "");
        self->maker[path] = task;
    }
    return 0;
}

static int add_makers(struct indexing *self, uint32_t path)
{
    struct sheaf_names *paths = self->index->paths;
    const char *text = sheaf_names_text(paths, path);
    uint32_t own = self->maker[path];
    if (own != SHEAF_NONE && self->is_read[path] &&
        pairs_add(self->ctx, &self->makers, path, own) < 0)
        return -1;
    for (const char *slash = text; *slash && (slash = strchr(slash + 1, '/'));) {
        uint32_t above = sheaf_names_find(paths, text, (size_t)(slash - text));
        if (above == SHEAF_NONE)
            continue;
        if (own != SHEAF_NONE && self->is_read[above] &&
            pairs_add(self->ctx, &self->makers, above, own) < 0)
            return -1;
        if (own == SHEAF_NONE && self->maker[above] != SHEAF_NONE &&
            pairs_add(self->ctx, &self->makers, path, self->maker[above]) < 0)
            return -1;
    }
    return 0;
}

static int find_makers(struct indexing *self)
{
    struct file_index *index = self->index;
    uint32_t paths = sheaf_names_count(index->paths);
    if (!(self->maker = sheaf_alloc(self->ctx, paths, sizeof *self->maker)) ||
        !(self->is_read = sheaf_alloc(self->ctx, paths, sizeof *self->is_read)))
        return -1;
    memset(self->maker, 0xFF, paths * sizeof *self->maker);
    for (uint32_t task = 0; task < index->flow->count; task++)
        if (note_task(self, task) < 0)
            return -1;
    for (uint32_t path = 0; path < paths; path++)
        if (add_makers(self, path) < 0)
            return -1;
    return pairs_group(self->ctx, &self->makers, paths, &index->makers);
}

int file_index_build(struct sheaf_ctx *ctx, struct file_index *index,
                     const struct sheaf_workflow *flow)
{
    struct indexing self = {.ctx = ctx, .index = index, .here = getcwd(NULL, 0)};
    *index = (struct file_index){.flow = flow, .paths = sheaf_names_new(ctx)};
    bool is_built = index->paths && (index->outputs = index_list(&self, SHEAF_TASK_OUTPUTS)) &&
                    (index->inputs = index_list(&self, SHEAF_TASK_INPUTS)) && !sheaf_fault(ctx) &&
                    follow_links(&self) == 0 && find_makers(&self) == 0;
    free(self.here);
    sheaf_text_free(&self.joined);
    sheaf_text_free(&self.plain);
    free(self.maker);
    free(self.is_read);
    free(self.makers.at);
    return is_built ? 0 : -1;
}

void file_index_free(struct file_index *index)
{
    sheaf_names_free(index->paths);
    free(index->inputs);
    free(index->outputs);
    sheaf_groups_free(&index->makers);
    *index = (struct file_index){0};
}
