#include "engine/rundir/match.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/traits.h"
#include <string.h>

/* Identical tasks, gathered by their bases. */
struct twins {
    struct key *bases;
    struct key_index index;
    struct sheaf_groups groups; /* each under the number that the index gives for its base */
};

/* A task or a row, with only those traits that one pass compares. */
struct candidate {
    uint64_t traits[3];
    uint32_t number;
};

struct candidates {
    struct candidate *at;
    size_t count, capacity;
};

struct matcher {
    struct match *match;
    struct sheaf_ctx *ctx;
    const struct run *run;
    const struct sheaf_workflow *flow;
    struct key *keys;

    struct key *row_keys;
    struct key_index rows_by_key;
    struct twins rows;
    struct candidates tasks_left, rows_left;
    struct sheaf_text scratch;
};

/* What a task and a row must share. Those that agree are paired in order. */
static const struct pass {
    enum known known; /* of the row */
    bool parameters, cells, needs_id;
} passes[] = {
    {KNOWN_ALL, .parameters = true, .cells = true},
    {KNOWN_ALL, .parameters = true, .needs_id = true},
    {.known = KNOWN_ID},
};

static int twins_gather(struct sheaf_ctx *ctx, struct twins *twins, uint32_t count)
{
    SHEAF_AUTOFREE uint32_t *group = sheaf_alloc(ctx, count, sizeof *group);
    if (!group || key_index_build(ctx, &twins->index, twins->bases, count) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        group[i] = key_index_find(&twins->index, twins->bases[i]);
    return sheaf_groups_build(ctx, &twins->groups, group, count, count);
}

static void twins_free(struct twins *twins)
{
    free(twins->bases);
    free(twins->index.slots);
    sheaf_groups_free(&twins->groups);
}

static int describe_rows(struct matcher *self, uint32_t count)
{
    const struct run *run = self->run;
    struct traits *traits = self->match->traits;
    for (uint32_t row = 0; row < count; row++) {
        const struct retired *retired = row < run->count ? NULL : &run->retired[row - run->count];
        if (retired) {
            traits[row] = retired->traits;
        } else if (run->flow) {
            if (task_key(self->ctx, run->flow, row, run->keys, 0, &self->scratch,
                         &traits[row].base) < 0)
                return -1;
            traits_describe(&traits[row], run->flow, row,
                            run->plan_version > 1 ? run->flow : self->flow);
        }
        self->row_keys[row] = retired ? retired->key : run->keys[row];
        self->rows.bases[row] = traits[row].base;
        self->match->tasks[row] = SHEAF_NONE;
    }
    if (key_index_build(self->ctx, &self->rows_by_key, self->row_keys, count) < 0)
        return -1;
    return twins_gather(self->ctx, &self->rows, count);
}

static void pair(struct matcher *self, uint32_t task, uint32_t row)
{
    self->match->rows[task] = row;
    self->match->tasks[row] = task;
    self->keys[task] = self->row_keys[row];
}

static void count_renamed(struct match *match, uint32_t task)
{
    if (match->renamed++ == 0)
        match->first_renamed = task;
}

static struct traits traits_of(const struct matcher *self, uint32_t task)
{
    struct traits traits = {0};
    traits_describe(&traits, self->flow, task, self->flow);
    return traits;
}

/* A task with no twin is known by its content, as long as it does not seem to be another row. */
static bool is_same_alone(const struct matcher *self, uint32_t task, struct traits own,
                          const struct traits *row)
{
    if (own.parameters && row->parameters && own.parameters != row->parameters)
        return false;
    if (own.id == row->id)
        return true;
    const char *command = sheaf_task_text(self->flow, task, SHEAF_TASK_COMMAND);
    return (row->known != KNOWN_ALL || own.cells == row->cells) &&
           !(command && strstr(command, "SHEAF_TASK_ID"));
}

static void pair_alone(struct matcher *self, uint32_t task, uint32_t row)
{
    struct traits own = traits_of(self, task);
    const struct traits *old = &self->match->traits[row];
    if (!is_same_alone(self, task, own, old))
        return;
    pair(self, task, row);
    if (own.id && old->id && own.id != old->id && run_row(self->run, row)->state == SHEAF_DONE)
        count_renamed(self->match, task);
}

static int compare_traits(const struct candidate *a, const struct candidate *b)
{
    return memcmp(a->traits, b->traits, sizeof a->traits);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = compare_traits(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static void propose(struct candidates *list, const struct pass *pass, const struct traits *traits,
                    uint32_t number)
{
    if (traits->id || !pass->needs_id)
        list->at[list->count++] =
            (struct candidate){{traits->id, pass->parameters ? traits->parameters : 0,
                                pass->cells ? traits->cells : 0},
                               number};
}

static void pair_by(struct matcher *self, const struct pass *pass, struct sheaf_span tasks,
                    struct sheaf_span rows)
{
    const struct match *match = self->match;
    struct candidates *new = &self->tasks_left, *old = &self->rows_left;
    new->count = old->count = 0;
    for (uint32_t i = 0; i < rows.count; i++)
        if (match->tasks[rows.at[i]] == SHEAF_NONE &&
            match->traits[rows.at[i]].known == pass->known)
            propose(old, pass, &match->traits[rows.at[i]], rows.at[i]);
    for (uint32_t i = 0; i < tasks.count && old->count > 0; i++) {
        if (match->rows[tasks.at[i]] != SHEAF_NONE)
            continue;
        struct traits traits = traits_of(self, tasks.at[i]);
        propose(new, pass, &traits, tasks.at[i]);
    }
    qsort(new->at, new->count, sizeof *new->at, compare_candidates);
    qsort(old->at, old->count, sizeof *old->at, compare_candidates);
    for (size_t task = 0, row = 0; row < old->count && task < new->count;) {
        int order = compare_traits(&new->at[task], &old->at[row]);
        if (order == 0)
            pair(self, new->at[task].number, old->at[row].number);
        task += order <= 0;
        row += order >= 0;
    }
}

static int pair_known(struct matcher *self, struct sheaf_span tasks, struct sheaf_span rows)
{
    if (tasks.count == 1 && rows.count == 1) {
        pair_alone(self, *tasks.at, *rows.at);
        return 0;
    }
    if (SHEAF_RESERVE(self->ctx, self->tasks_left.at, self->tasks_left.capacity, tasks.count) < 0 ||
        SHEAF_RESERVE(self->ctx, self->rows_left.at, self->rows_left.capacity, rows.count) < 0)
        return -1;
    for (size_t i = 0; i < SHEAF_COUNT_OF(passes); i++)
        pair_by(self, &passes[i], tasks, rows);
    return 0;
}

/* Gives the task the key of this rank, and finds the row that has it, if any. */
static int try_rank(struct matcher *self, uint32_t task, uint64_t rank, uint32_t *row)
{
    if (task_key(self->ctx, self->flow, task, self->keys, rank, &self->scratch, &self->keys[task]) <
        0)
        return -1;
    *row = key_index_find(&self->rows_by_key, self->keys[task]);
    return 0;
}

/* Order is all that there is to go by for a row that is known by its key alone. That will not do
 * for labelled twins whose labels were lost with their plan. */
static bool is_same_by_order(const struct matcher *self, uint32_t task, uint32_t row, bool has_twin)
{
    if (row == SHEAF_NONE || self->match->traits[row].known != KNOWN_KEY)
        return false;
    struct traits own = traits_of(self, task);
    return row >= self->run->count || !has_twin || !(own.id || own.parameters || own.cells);
}

static int key_the_rest(struct matcher *self, struct sheaf_span tasks)
{
    uint64_t next_rank = 0;
    for (uint32_t place = 0; place < tasks.count; place++) {
        uint32_t task = tasks.at[place], row;
        if (self->match->rows[task] != SHEAF_NONE)
            continue;
        if (try_rank(self, task, place, &row) < 0)
            return -1;
        if (is_same_by_order(self, task, row, tasks.count > 1)) {
            pair(self, task, row);
            if (tasks.count > 1 && self->flow->has_own_ids)
                count_renamed(self->match, task);
            continue;
        }
        do {
            if (try_rank(self, task, next_rank++, &row) < 0)
                return -1;
        } while (row != SHEAF_NONE);
    }
    return 0;
}

static int match_twins(struct matcher *self, struct sheaf_span tasks, struct key base)
{
    uint32_t group = key_index_find(&self->rows.index, base);
    if (group != SHEAF_NONE &&
        pair_known(self, tasks, sheaf_groups_get(&self->rows.groups, group)) < 0)
        return -1;
    return key_the_rest(self, tasks);
}

/* Twins have the same parents, so they are in one level, and those have their keys by now. */
static int match_level(struct matcher *self, struct sheaf_span level)
{
    struct twins twins = {.bases = sheaf_alloc(self->ctx, level.count, sizeof(struct key))};
    int result = twins.bases ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < level.count; i++) {
        self->match->rows[level.at[i]] = SHEAF_NONE;
        result = task_key(self->ctx, self->flow, level.at[i], self->keys, 0, &self->scratch,
                          &twins.bases[i]);
    }
    if (result == 0)
        result = twins_gather(self->ctx, &twins, level.count);
    for (uint32_t i = 0; result == 0 && i < level.count; i++)
        twins.groups.items[i] = level.at[twins.groups.items[i]];
    for (uint32_t i = 0; result == 0 && i < level.count; i++) {
        struct sheaf_span tasks = sheaf_groups_get(&twins.groups, i);
        if (tasks.count > 0)
            result = match_twins(self, tasks, twins.bases[i]);
    }
    twins_free(&twins);
    return result;
}

static int match_levels(struct matcher *self)
{
    struct sheaf_groups levels = {0};
    SHEAF_AUTOFREE uint32_t *level = sheaf_alloc(self->ctx, self->flow->count, sizeof *level);
    int result = level ? sheaf_groups_build(self->ctx, &levels, level, self->flow->count,
                                            sheaf_workflow_levels(self->flow, level))
                       : -1;
    for (uint32_t i = 0; result == 0 && i < levels.count; i++)
        result = match_level(self, sheaf_groups_get(&levels, i));
    sheaf_groups_free(&levels);
    return result;
}

int match_input(struct match *match, const struct run *run, const struct sheaf_workflow *flow,
                struct key *keys)
{
    struct sheaf_ctx *ctx = run->ctx;
    struct matcher self = {match, ctx, run, flow, .keys = keys};
    uint32_t rows = run->count + (uint32_t)run->retired_count;
    bool matched = (match->rows = sheaf_alloc(ctx, flow->count, sizeof *match->rows)) &&
                   (match->tasks = sheaf_alloc(ctx, rows, sizeof *match->tasks)) &&
                   (match->traits = sheaf_alloc(ctx, rows, sizeof *match->traits)) &&
                   (self.row_keys = sheaf_alloc(ctx, rows, sizeof(struct key))) &&
                   (self.rows.bases = sheaf_alloc(ctx, rows, sizeof(struct key))) &&
                   describe_rows(&self, rows) == 0 && match_levels(&self) == 0;
    twins_free(&self.rows);
    free(self.row_keys);
    free(self.rows_by_key.slots);
    free(self.tasks_left.at);
    free(self.rows_left.at);
    sheaf_text_free(&self.scratch);
    return matched ? 0 : -1;
}

void match_free(struct match *match)
{
    free(match->rows);
    free(match->tasks);
    free(match->traits);
}
