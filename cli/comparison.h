/* The table that sheaf compare fills in, and the two ways to write it. */
#ifndef CLI_COMPARISON_H
#define CLI_COMPARISON_H

#include <sheaf/plan.h>
#include <sheaf/stream.h>

enum { DISPATCHES = SHEAF_DISPATCH_PULL + 1 };

struct outcome {
    char *error; /* why there is no plan */
    uint32_t jobs;
    bool predicted, too_long;
    struct sheaf_prediction prediction;
};

struct row {
    const char *clusterer;
    struct outcome under[DISPATCHES];
    double rank; /* the least comes first */
};

struct comparison {
    struct sheaf_goal goal;
    struct sheaf_names *clusterers;
    struct row *rows;
    uint32_t count;
};

void comparison_write_table(struct sheaf_output *out, const struct comparison *table);
void comparison_write_json(struct sheaf_output *out, const struct comparison *table);

#endif
