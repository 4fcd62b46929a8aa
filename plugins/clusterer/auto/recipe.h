/* Building a plan from scratch. The graph's levels are cut into phases; the tasks that edges join
 * within a phase form a unit; and each phase's units, which are independent, are packed into jobs.
 * Every edge between jobs then leads to a later phase, so there can be no cycle. */
#ifndef AUTO_RECIPE_H
#define AUTO_RECIPE_H

#include "schedule.h"

/* Tasks on levels such that every edge leads to a later level. */
struct levels {
    uint32_t *of;
    struct sheaf_groups tasks;
};
enum leveling { EARLIEST, LATEST, LEVELINGS };

/* What all recipes draw on. */
struct layers {
    struct levels levels[LEVELINGS];
    uint32_t count;   /* of levels, which is the same both ways */
    uint32_t *nearby; /* every task, those that feed the same task together; NULL without edges */
};

/* One for each level. The rest counts only where a phase begins. */
struct step {
    uint32_t jobs; /* to pack the phase into */
    bool begins;   /* a phase begins at this level */
    bool nearby;   /* keep neighbours together, rather than balance the jobs */
};

struct recipe {
    enum leveling leveling;
    bool local; /* bundle tasks that share hosts */
    struct step *steps;
};

/* Tasks being joined into units. A unit goes by one of its tasks, its root. */
struct units {
    uint32_t *above; /* toward the root */
    int64_t *weight; /* at a root, the whole unit's */
};

/* Independent units on their way into jobs. */
struct batch {
    uint32_t *roots, count;
    int64_t weight;
};

/* levels.c. Free the layers even if this fails. */
int layers_init(struct problem *p, struct layers *layers);
void layers_free(struct layers *layers);

/* phases.c. Free the units even if this fails. */
int units_init(struct problem *p, struct units *units);
void units_free(struct units *units);
uint32_t unit_of(struct units *units, uint32_t task);
/* Forms the units of every phase. False if one breaks a constraint. */
bool units_form(struct problem *p, const struct layers *layers, const struct recipe *recipe,
                struct units *units);
/* Sets `begins` for phases that would end soonest one after another, if each cost `overhead`.
 * Takes about `steps`, or a few passes over the graph if that is more. */
int choose_phases(struct problem *p, const struct layers *layers, struct recipe *recipe,
                  int64_t overhead, int64_t steps);

/* build.c. Makes the schedule that a recipe describes. Returns 1, 0 if that would break a
 * constraint, or -1. */
int recipe_build(struct problem *p, const struct layers *layers, const struct recipe *recipe,
                 struct schedule *schedule);

/* pack.c. Each puts a batch into new jobs of the draft, setting the job of each root. They aim for
 * `jobs` jobs, and make more where one would weigh more than `capacity`. */
struct packing {
    struct problem *p;
    struct draft *draft;
    const int64_t *weight;
    int64_t capacity;
};
int pack_balanced(const struct packing *packing, struct batch batch, uint32_t jobs);
int pack_in_order(const struct packing *packing, struct batch batch, uint32_t jobs);
int pack_shrinking(const struct packing *packing, struct batch batch, uint32_t workers);
/* Shares `jobs` among batches so that the heaviest job is light. Each gets at least `least`. */
int share_jobs(struct problem *p, const struct batch *batches, uint32_t count, uint32_t jobs,
               uint32_t least, uint32_t *share);

/* homes.c. Gives each unit a host, such that `jobs` equal jobs can each keep to one. A unit's data
 * is that of task `reader[root]`. */
int choose_homes(struct problem *p, struct batch batch, const int64_t *weight,
                 const uint32_t *reader, uint32_t jobs, uint32_t *home);
bool is_local(const struct problem *p, uint32_t task, uint32_t host);
/* The share of the tasks with hosts whose job's home is one of them. */
double local_share(const struct problem *p, const struct schedule *schedule);

#endif
