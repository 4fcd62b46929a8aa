#include "engine/resources/need.h"
#include <math.h>
#include <sys/param.h>

/* Less than this above what was too little is not worth an attempt. */
#define LEAST_STEP 1.25
enum { USUAL_GROWTHS = 3 };

/* The first of `start`, times the growth, times it again... that is well above `starved`. Counting
 * from the start keeps the steps round, and lets a user who raises the request overrule them. */
static double grow(double start, double growth, double starved)
{
    if (start == 0)
        return starved * growth;
    /* Peaks are recorded in KiB, so one that should equal a step may be slightly above it. */
    double steps = ceil(log(starved * fmin(growth, LEAST_STEP) / start) / log(growth) - 0.01);
    return start * pow(growth, fmax(0, steps));
}

static int64_t within_limits(const struct need_settings *settings, const struct offer *offer,
                             const struct need *need, double bytes)
{
    int64_t memory = (int64_t)fmin(ceil(bytes), MOST_BYTES);
    int64_t largest = largest_memory(offer, need->cores, need->gpus);
    if (largest > 0)
        memory = MIN(memory, largest);
    return settings->max_memory > 0 ? MIN(memory, settings->max_memory) : memory;
}

struct need need_for(const struct need_settings *settings, const struct offer *offer,
                     const struct sheaf_workflow *flow, uint32_t task, struct evidence evidence)
{
    double stated = ceil(sheaf_task_number(flow, task, SHEAF_TASK_MEMORY, 0));
    double cores = MAX(1, ceil(sheaf_task_number(flow, task, SHEAF_TASK_CORES, 1)));
    double base = stated > 0 ? stated : MIN((double)offer->core_memory * cores, MOST_BYTES);
    struct need need = {
        .cores = (uint32_t)cores,
        .gpus = (uint32_t)ceil(sheaf_task_number(flow, task, SHEAF_TASK_GPUS, 0)),
        .memory = (int64_t)base,
        .by_default = stated == 0,
    };
    double peak = sheaf_task_number(flow, task, SHEAF_TASK_PEAK_MEMORY, 0);
    peak = MAX(peak, (double)evidence.peak);
    bool grows = evidence.starved > 0 && settings->growth > 1;
    if (peak <= base && !grows)
        return need;

    int64_t usual = default_memory(offer, need.cores, need.gpus);
    double raised = peak > base ? peak * (1 + settings->margin) : 0;
    if (grows) {
        double start = stated > 0 ? stated : (double)usual;
        raised = fmax(raised, grow(start, settings->growth, (double)evidence.starved));
    }
    need.memory = MAX(need.memory, within_limits(settings, offer, &need, raised));
    /* Where the default is unknown, only a kill shows that it is too little. */
    if (usual > 0 ? need.memory > usual : grows)
        need.by_default = false;
    return need;
}

int64_t grown_memory(const struct need_settings *settings, const struct offer *offer,
                     const struct sheaf_workflow *flow, uint32_t task, struct kill kill)
{
    /* If it had no more than the last time, then asking for more does nothing at this site. */
    if (settings->growth <= 1 || kill.starved <= kill.most_before ||
        (kill.count > USUAL_GROWTHS && settings->max_memory == 0))
        return 0;
    struct need need =
        need_for(settings, offer, flow, task, (struct evidence){.starved = kill.starved});
    return need.memory > kill.starved ? need.memory : 0;
}

void explain_growth(int64_t starved, int64_t grown, struct sheaf_text *text)
{
    sheaf_text_printf(text, "killed for lack of memory at %s; ",
                      sheaf_show_size((double)starved).text);
    if (grown > 0)
        sheaf_text_printf(text, "trying again with %s", sheaf_show_size((double)grown).text);
    else
        sheaf_text_add(text, "it gets no more, under [run] memory_growth and max_memory and on "
                             "these nodes");
}
