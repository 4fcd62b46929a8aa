/* Setting tasks' files, as they are now, beside what the run recorded of them. */
#ifndef ENGINE_RUNDIR_SURVEY_H
#define ENGINE_RUNDIR_SURVEY_H

#include "engine/resources/file_index.h"
#include "engine/rundir/run.h"
#include "engine/rundir/stamp.h"

/* Set the first two, and zero the rest. Each file is looked at once. Where no files count, the
 * index is zeroes and there is nothing to find. */
struct survey {
    struct sheaf_ctx *ctx;
    const struct file_index *index;
    struct stamper stamper;
    uint64_t *stamps; /* by path */
    uint8_t *seen;    /* by path: how closely it has been looked at */
    struct sheaf_text path;
};
void survey_free(struct survey *survey);

/* Refuses an input that neither exists nor is made. `left_out` marks tasks to pass over, or is
 * NULL.
 */
int survey_check_inputs(struct survey *survey, const bool *left_out);
void warn_of_absent_inputs(struct sheaf_ctx *ctx, const struct file_index *index);

struct staleness {
    enum {
        IS_CURRENT,
        OUTPUT_MISSING,
        INPUTS_UNRECORDED,
        LIST_CHANGED,
        INPUT_CHANGED,
        INPUT_MISSING
    } cause;
    const char *path; /* as the task has it, if one is the cause */
};
/* For a task whose latest attempt succeeded. A record that still holds is brought up to date, so
 * that it can be judged by time or by content from now on. */
int survey_judge(struct survey *survey, struct run *run, uint32_t task,
                 struct staleness *staleness);

#endif
