/* Phases and their units. A longer phase saves an overhead, but its units grow together until
 * they no longer spread over the slots. */
#include "recipe.h"
#include <math.h>

/* However large the graph, a phase that begins anywhere may span this many levels. */
enum { LEAST_WINDOW = 3 };

/* A phase that grows a level at a time. */
struct phase {
    uint32_t first;
    int64_t weight, heaviest;
    double squares; /* of the units' weights */
    int64_t *path;  /* the longest to each task's end, within the phase; NULL on one core */
};

int units_init(struct problem *p, struct units *units)
{
    units->above = sheaf_alloc(p->ctx, p->tasks, sizeof *units->above);
    units->weight = sheaf_alloc(p->ctx, p->tasks, sizeof *units->weight);
    return units->above && units->weight ? 0 : -1;
}

void units_free(struct units *units)
{
    free(units->above);
    free(units->weight);
}

uint32_t unit_of(struct units *units, uint32_t task)
{
    while (units->above[task] != task)
        task = units->above[task] = units->above[units->above[task]];
    return task;
}

/* Returns the root of the two together. */
static uint32_t join(struct units *units, struct phase *phase, uint32_t a, uint32_t b)
{
    if (a == b)
        return a;
    uint32_t root = units->weight[a] > units->weight[b] ? a : b;
    phase->squares += 2 * (double)units->weight[a] * (double)units->weight[b];
    units->weight[root] = units->weight[a] + units->weight[b];
    return units->above[a] = units->above[b] = root;
}

/* False if the task joins a unit of another class, or makes one too long. */
static bool add_task(struct problem *p, const struct levels *levels, struct units *units,
                     struct phase *phase, uint32_t task)
{
    uint32_t root = units->above[task] = task;
    units->weight[task] = p->weight[task];
    phase->weight += p->weight[task];
    phase->squares += (double)p->weight[task] * (double)p->weight[task];

    struct sheaf_span parents = {0};
    if (levels->of[task] > phase->first)
        parents = sheaf_task_parents(p->flow, task);
    p->steps += 2 + parents.count;
    int64_t before = 0;
    bool alone = true;
    for (uint32_t i = 0; i < parents.count; i++) {
        uint32_t parent = parents.at[i];
        if (levels->of[parent] < phase->first)
            continue;
        if (class_of(p, parent) != class_of(p, task))
            return false;
        root = join(units, phase, root, unit_of(units, parent));
        before = phase->path ? max(before, phase->path[parent]) : 0;
        alone = false;
    }
    if (phase->path)
        phase->path[task] = before + p->runtime[task];
    int64_t time = max(units->weight[root], before + p->runtime[task]);
    phase->heaviest = max(phase->heaviest, time);
    return alone || time <= p->capacity;
}

static bool add_level(struct problem *p, const struct levels *levels, struct units *units,
                      struct phase *phase, uint32_t level)
{
    struct sheaf_span tasks = sheaf_groups_get(&levels->tasks, level);
    for (uint32_t i = 0; i < tasks.count; i++)
        if (!add_task(p, levels, units, phase, tasks.at[i]))
            return false;
    return true;
}

bool units_form(struct problem *p, const struct layers *layers, const struct recipe *recipe,
                struct units *units)
{
    struct phase phase = {0};
    for (uint32_t level = 0; level < layers->count; level++) {
        if (recipe->steps[level].begins)
            phase = (struct phase){.first = level};
        if (!add_level(p, &layers->levels[recipe->leveling], units, &phase, level))
            return false;
    }
    return true;
}

/* What packing would reach. Units that outnumber the slots leave the fullest slot some part of a
 * typical unit above the mean. */
static double phase_time(const struct problem *p, const struct phase *phase, int64_t overhead)
{
    double weight = (double)phase->weight, height = weight / p->slots;
    double typical = weight > 0 ? phase->squares / weight : 0;
    if (height > typical)
        height += typical / 3 * (1 - 1.0 / p->slots);
    double rounds = fmax(1, ceil(height / (double)p->capacity));
    return fmax(height, (double)phase->heaviest) + rounds * (double)overhead;
}

/* The best way found to the start of a level. */
struct route {
    double time;
    double singly; /* with each level a phase of its own */
    uint32_t from;
};

/* Every level may begin a phase of `window` levels, every second one a phase of twice that, and so
 * on. Long phases stay possible, and the cost stays near linear however deep the graph is. */
static uint32_t last_end(uint32_t first, uint32_t count, int64_t window)
{
    return first ? (uint32_t)min(count, first + window * (first & -first)) : count;
}

static void find_routes(struct problem *p, const struct levels *levels, struct units *units,
                        int64_t *path, int64_t overhead, int64_t window, struct route *route)
{
    uint32_t count = levels->tasks.count;
    for (uint32_t level = 0; level < count; level++) {
        struct phase phase = {.first = level, .path = path};
        add_level(p, levels, units, &phase, level);
        double singly = route[level].singly + phase_time(p, &phase, overhead);
        route[level + 1] = (struct route){singly, singly, level};
    }
    for (uint32_t first = 0; first < count; first++) {
        struct phase phase = {.first = first, .path = path};
        uint32_t last = last_end(first, count, window);
        double hopeless = route[last].singly - route[first].singly;
        for (uint32_t end = first + 1; end <= last && (double)phase.heaviest <= hopeless; end++) {
            if (!add_level(p, levels, units, &phase, end - 1))
                break;
            double time = route[first].time + phase_time(p, &phase, overhead);
            if (time < route[end].time) {
                route[end].time = time;
                route[end].from = first;
            }
        }
    }
}

int choose_phases(struct problem *p, const struct layers *layers, struct recipe *recipe,
                  int64_t overhead, int64_t steps)
{
    uint32_t count = layers->count;
    struct units units;
    SHEAF_AUTOFREE struct route *route = sheaf_alloc(p->ctx, count + 1, sizeof *route);
    SHEAF_AUTOFREE int64_t *path = sheaf_alloc(p->ctx, p->cores > 1 ? p->tasks : 0, sizeof *path);
    if (units_init(p, &units) < 0 || !route || !path) {
        units_free(&units);
        return -1;
    }
    double passes = (double)steps / (2.0 * p->tasks + p->edges);
    int64_t window = max(LEAST_WINDOW, (int64_t)fmin(count, passes / (1 + log2(count) / 2)));
    find_routes(p, &layers->levels[recipe->leveling], &units, p->cores > 1 ? path : NULL, overhead,
                window, route);
    units_free(&units);

    for (uint32_t level = 0; level < count; level++)
        recipe->steps[level].begins = false;
    for (uint32_t end = count; end > 0; end = route[end].from)
        recipe->steps[route[end].from].begins = true;
    return 0;
}
