/* Naming tasks by an id, a glob or a value. */
#include "core/model/workflow.h"
#include "engine/resources/kind.h"
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

struct choosing {
    const struct sheaf_workflow *flow;
    const char *pattern;
    size_t name_length; /* SIZE_MAX if the pattern is not NAME=GLOB */
    struct sheaf_text kind;
};

/* A value such as "a[1]" is also taken as it stands. */
static bool matches(const char *glob, const char *text)
{
    return text && (strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0);
}

static bool is_about(const struct choosing *self, const char *name)
{
    return strlen(name) == self->name_length &&
           strncasecmp(self->pattern, name, self->name_length) == 0;
}

static const char *kind_text(struct choosing *self, uint32_t task)
{
    size_t length;
    const char *kind = sheaf_task_kind(self->flow, task, &length);
    sheaf_text_clear(&self->kind);
    sheaf_text_add_bytes(&self->kind, kind, length);
    return sheaf_text_get(self->flow->ctx, &self->kind);
}

static bool has_value(struct choosing *self, uint32_t task)
{
    const struct sheaf_workflow *flow = self->flow;
    const char *glob = self->pattern + self->name_length + 1;
    struct sheaf_span values = sheaf_task_list(flow, task, SHEAF_TASK_VALUES);
    for (uint32_t i = 0; i < values.count; i++) {
        const char *pair = sheaf_list_text(flow, SHEAF_TASK_VALUES, values.at[i]);
        if (strncasecmp(pair, self->pattern, self->name_length + 1) == 0 &&
            matches(glob, pair + self->name_length + 1))
            return true;
    }
    return (is_about(self, "kind") && matches(glob, kind_text(self, task))) ||
           (is_about(self, "id") && matches(glob, sheaf_task_id(flow, task))) ||
           (is_about(self, "site") &&
            matches(glob, sheaf_task_text(flow, task, SHEAF_TASK_SITE))) ||
           (is_about(self, "label") && matches(glob, sheaf_task_property(flow, task, "label")));
}

int64_t sheaf_workflow_choose(const struct sheaf_workflow *flow, const char *pattern, bool *chosen)
{
    uint32_t exact = sheaf_task_find(flow, pattern);
    if (exact != SHEAF_NONE) {
        chosen[exact] = true;
        return 1;
    }
    const char *equals = strchr(pattern, '=');
    struct choosing self = {flow, pattern, equals ? (size_t)(equals - pattern) : SIZE_MAX, {0}};
    int64_t count = 0;
    for (uint32_t task = 0; task < flow->count; task++) {
        if ((equals && has_value(&self, task)) || matches(pattern, sheaf_task_id(flow, task))) {
            chosen[task] = true;
            count++;
        }
    }
    bool failed = self.kind.failed;
    sheaf_text_free(&self.kind);
    return failed ? -1 : count;
}
