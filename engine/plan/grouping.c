/* Several values to a task. Those that an earlier run had together stay so, or a list that has
 * grown in the middle would make every later task a new one. */
#include "engine/plan/arguments.h"
#include <string.h>

struct grouping {
    const struct sheaf_workflow *rows;
    struct sheaf_workflow *flow;
    uint32_t per_task, width; /* the latter: values in a row */
    uint32_t *leader;         /* by row: the first of its task's; SHEAF_NONE until it has one */
    uint32_t *next;           /* by row: the next of its task's, or SHEAF_NONE */

    /* The rows that are still free, by their values. */
    struct sheaf_names *keys;
    uint32_t *first_alike, *next_alike;
    struct sheaf_text key;
};

static const char *value_at(const struct sheaf_workflow *flow, uint32_t task, uint32_t place)
{
    const char *pair = sheaf_list_text(flow, SHEAF_TASK_VALUES,
                                       sheaf_task_list(flow, task, SHEAF_TASK_VALUES).at[place]);
    return strchr(pair, '=') ? strchr(pair, '=') + 1 : "";
}

static uint32_t key_at(struct grouping *self, const struct sheaf_workflow *flow, uint32_t task,
                       uint32_t first)
{
    sheaf_text_clear(&self->key);
    for (uint32_t i = first; i < first + self->width; i++)
        sheaf_text_printf(&self->key, "%zu:%s", strlen(value_at(flow, task, i)),
                          value_at(flow, task, i));
    if (!sheaf_text_get(self->flow->ctx, &self->key))
        return SHEAF_NONE;
    return (flow == self->rows ? sheaf_names_add : sheaf_names_find)(self->keys, self->key.data,
                                                                     self->key.length);
}

static int index_rows(struct grouping *self)
{
    struct sheaf_ctx *ctx = self->flow->ctx;
    uint32_t count = self->rows->count;
    if (!(self->keys = sheaf_names_new(ctx)) ||
        !(self->first_alike = sheaf_alloc(ctx, count, sizeof(uint32_t))) ||
        !(self->next_alike = sheaf_alloc(ctx, count, sizeof(uint32_t))))
        return -1;
    memset(self->first_alike, 0xFF, count * sizeof(uint32_t));
    for (uint32_t row = count; row-- > 0;) {
        uint32_t key = key_at(self, self->rows, row, 0);
        if (key == SHEAF_NONE)
            return -1;
        self->next_alike[row] = self->first_alike[key];
        self->first_alike[key] = row;
    }
    return 0;
}

/* Gives the earlier task's rows one leader, if all of them are free. `taken` has room for them. */
static void keep_together(struct grouping *self, const struct sheaf_workflow *earlier,
                          uint32_t task, struct pair *taken)
{
    uint32_t values = sheaf_task_list(earlier, task, SHEAF_TASK_VALUES).count, count = 0;
    uint32_t size = values > earlier->sweeps ? (values - earlier->sweeps) / self->width : 0;
    for (; count < size && count < self->per_task; count++) {
        uint32_t key = key_at(self, earlier, task, count * self->width);
        if (key == SHEAF_NONE || self->first_alike[key] == SHEAF_NONE)
            break;
        taken[count] = (struct pair){key, self->first_alike[key]};
        self->first_alike[key] = self->next_alike[taken[count].item];
    }
    for (uint32_t i = count; i-- > 0;) {
        if (count < size) {
            self->first_alike[taken[i].owner] = taken[i].item;
        } else {
            self->leader[taken[i].item] = taken->item;
            self->next[taken[i].item] = i + 1 < count ? taken[i + 1].item : SHEAF_NONE;
        }
    }
}

static void group_the_rest(struct grouping *self)
{
    for (uint32_t row = 0, last = 0, size = 0; row < self->rows->count; row++) {
        if (self->leader[row] != SHEAF_NONE)
            continue;
        self->leader[row] = size == 0 ? row : self->leader[last];
        self->next[size == 0 ? row : last] = row;
        self->next[last = row] = SHEAF_NONE;
        size = (size + 1) % self->per_task;
    }
}

static void add_task(struct grouping *self, uint32_t leader)
{
    struct sheaf_workflow *flow = self->flow;
    uint32_t task = sheaf_task_add(flow, NULL, flow->count + 1), number = 0;
    for (uint32_t row = leader; row != SHEAF_NONE; row = self->next[row])
        for (uint32_t i = 0; i < self->width; i++)
            sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, sheaf_show_integer(++number).text,
                                   value_at(self->rows, row, i));
}

static int make_groups(struct grouping *self, const struct sheaf_workflow *earlier)
{
    struct sheaf_ctx *ctx = self->flow->ctx;
    uint32_t count = self->rows->count;
    SHEAF_AUTOFREE struct pair *taken = sheaf_alloc(ctx, count + 1, sizeof *taken);
    if (!taken || !(self->leader = sheaf_alloc(ctx, count, sizeof(uint32_t))) ||
        !(self->next = sheaf_alloc(ctx, count, sizeof(uint32_t))) ||
        (earlier && index_rows(self) < 0))
        return -1;
    memset(self->leader, 0xFF, count * sizeof(uint32_t));
    for (uint32_t task = 0; earlier && count > 0 && task < earlier->count; task++)
        keep_together(self, earlier, task, taken);
    group_the_rest(self);
    for (uint32_t row = 0; row < count; row++)
        if (self->leader[row] == row)
            add_task(self, row);
    return sheaf_fault(ctx) ? -1 : sheaf_workflow_finish(self->flow);
}

static int check_rows(const struct sheaf_workflow *rows, uint32_t width)
{
    for (uint32_t row = 0; row < rows->count; row++)
        if (sheaf_task_list(rows, row, SHEAF_TASK_VALUES).count != width || width == 0 ||
            rows->graph.edges > 0 || rows->split || (width > 1 && !rows->bindings.are_arguments))
            return sheaf_fail(rows->ctx,
                              "-n needs a list of values, a range or :::, and %s is none",
                              rows->source);
    return 0;
}

struct sheaf_workflow *arguments_group(struct sheaf_workflow *flow, uint32_t per_task,
                                       const struct sheaf_workflow *earlier)
{
    struct grouping self = {.rows = flow, .per_task = per_task};
    self.width = flow->count ? sheaf_task_list(flow, 0, SHEAF_TASK_VALUES).count : 1;
    if (check_rows(flow, self.width) == 0 &&
        (self.flow = sheaf_workflow_new(flow->ctx, flow->source))) {
        self.flow->bindings =
            (struct bindings){.are_arguments = true, .heeds_files = flow->bindings.heeds_files};
        if (make_groups(&self, earlier) < 0) {
            sheaf_workflow_free(self.flow);
            self.flow = NULL;
        }
    }
    free(self.leader);
    free(self.next);
    free(self.first_alike);
    free(self.next_alike);
    sheaf_names_free(self.keys);
    sheaf_text_free(&self.key);
    sheaf_workflow_free(flow);
    return self.flow;
}
