/* What a plan would submit, found without touching any file. */
#ifndef ENGINE_DISPATCH_FORECAST_H
#define ENGINE_DISPATCH_FORECAST_H

#include "engine/dispatch/job_table.h"

/* Start from zeroes, and free `text`. */
struct forecast {
    struct sheaf_text text; /* the first batch, and then one request of each size that is left */
    uint32_t workers;       /* that the scheduler would take at first */
    double core_seconds;    /* that those request; 0 if without limit */
};

int forecast_make(struct forecast *forecast, struct campaign *campaign,
                  const struct job_table *table);

#endif
