#include "engine/rundir/survey.h"
#include "core/base/context.h"
#include <string.h>

enum look { NOT_SEEN, FOR_EXISTENCE, FOR_TIME, FOR_CONTENT };

void survey_free(struct survey *survey)
{
    free(survey->stamps);
    free(survey->seen);
    sheaf_text_free(&survey->path);
}

static int prepare(struct survey *self)
{
    uint32_t paths = sheaf_names_count(self->index->paths);
    if (!self->seen && (self->stamps = sheaf_alloc(self->ctx, paths, sizeof *self->stamps)))
        self->seen = sheaf_alloc(self->ctx, paths, sizeof *self->seen);
    return self->seen ? 0 : -1;
}

static const char *path_at(const struct survey *self, uint32_t task, enum sheaf_list_field field,
                           uint32_t place)
{
    const struct sheaf_workflow *flow = self->index->flow;
    return sheaf_list_text(flow, field, sheaf_task_list(flow, task, field).at[place]);
}

/* One look shows a regular file's time too. Only a directory's is worth putting off. */
static void look_at(struct survey *self, uint32_t code, const char *path, enum look look)
{
    struct stat status;
    if (look == FOR_EXISTENCE && stamper_stat(&self->stamper, path, &status) < 0) {
        self->seen[code] = FOR_CONTENT; /* no closer look would find more */
    } else if (look == FOR_EXISTENCE) {
        self->stamps[code] = stamp_by_time(&status);
        self->seen[code] = S_ISDIR(status.st_mode) ? FOR_EXISTENCE : FOR_TIME;
    } else {
        self->stamps[code] = file_stamp(&self->stamper, path, look == FOR_CONTENT);
        self->seen[code] = (uint8_t)look;
    }
}

static uint64_t stamp_at(struct survey *self, uint32_t task, enum sheaf_list_field field,
                         uint32_t place, enum look look)
{
    uint32_t code = file_index_list(self->index, task, field).at[place];
    if (self->seen[code] < look) {
        const char *directory = sheaf_task_text(self->index->flow, task, SHEAF_TASK_DIRECTORY);
        const char *path = path_within(directory, path_at(self, task, field, place), &self->path);
        if (path)
            look_at(self, code, path, look);
    }
    return self->stamps[code];
}

static bool is_made_by_another(const struct file_index *index, uint32_t path, uint32_t task)
{
    struct sheaf_span makers = sheaf_groups_get(&index->makers, path);
    for (uint32_t i = 0; i < makers.count; i++)
        if (makers.at[i] != task)
            return true;
    return false;
}

static int refuse_absent(const struct survey *self, uint32_t task, const char *path)
{
    const char *hint = "";
    if (strpbrk(path, "*?"))
        hint = "; a path is no pattern, so list the files in a sheet and gather them with {name*}";
    else if (strchr(path, '$') || *path == '~')
        hint = "; a path is not read by the shell";
    else if (*path != '/' && sheaf_task_text(self->index->flow, task, SHEAF_TASK_DIRECTORY))
        hint = "; its paths start from its workdir";
    return sheaf_task_fail(self->ctx, self->index->flow, task,
                           "needs %s, which does not exist and which no task makes%s", path, hint);
}

int survey_check_inputs(struct survey *survey, const bool *left_out)
{
    const struct file_index *index = survey->index;
    if (!index->paths || prepare(survey) < 0)
        return index->paths ? -1 : 0;
    for (uint32_t task = 0; task < index->flow->count; task++) {
        if ((left_out && left_out[task]) ||
            sheaf_task_number(index->flow, task, SHEAF_TASK_FILES, 0) == SHEAF_FILES_IGNORE)
            continue;
        struct sheaf_span inputs = file_index_list(index, task, SHEAF_TASK_INPUTS);
        for (uint32_t i = 0; i < inputs.count; i++)
            if (inputs.at[i] != SHEAF_NONE && !is_made_by_another(index, inputs.at[i], task) &&
                stamp_at(survey, task, SHEAF_TASK_INPUTS, i, FOR_EXISTENCE) == STAMP_OF_NOTHING)
                return sheaf_text_get(survey->ctx, &survey->path)
                           ? refuse_absent(survey, task,
                                           path_at(survey, task, SHEAF_TASK_INPUTS, i))
                           : -1;
    }
    return 0;
}

/* A plan may be for another place, or another day. */
void warn_of_absent_inputs(struct sheaf_ctx *ctx, const struct file_index *index)
{
    struct isolated attempt;
    struct survey survey = {.ctx = context_isolate(&attempt, ctx), .index = index};
    if (survey_check_inputs(&survey, NULL) < 0)
        sheaf_warn(ctx, "%s", sheaf_error(survey.ctx));
    survey_free(&survey);
}

static struct staleness judge_outputs(struct survey *self, uint32_t task)
{
    struct sheaf_span outputs = file_index_list(self->index, task, SHEAF_TASK_OUTPUTS);
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.at[i] != SHEAF_NONE &&
            stamp_at(self, task, SHEAF_TASK_OUTPUTS, i, FOR_EXISTENCE) == STAMP_OF_NOTHING)
            return (struct staleness){OUTPUT_MISSING, path_at(self, task, SHEAF_TASK_OUTPUTS, i)};
    return (struct staleness){0};
}

static struct staleness judge_inputs(struct survey *self, struct run *run, uint32_t task,
                                     enum look look)
{
    struct sheaf_span inputs = file_index_list(self->index, task, SHEAF_TASK_INPUTS);
    size_t count;
    uint64_t *recorded = run_stamps_of(run, &run->results[task], &count);
    if (count == 0)
        return (struct staleness){inputs.count > 0 ? INPUTS_UNRECORDED : IS_CURRENT, NULL};
    if (count != 1 + (size_t)inputs.count || *recorded++ != stamp_of_list(self->index->flow, task))
        return (struct staleness){LIST_CHANGED, NULL};
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (inputs.at[i] == SHEAF_NONE)
            continue;
        uint64_t now = stamp_at(self, task, SHEAF_TASK_INPUTS, i, look);
        if (!stamps_agree(now, recorded[i]))
            return (struct staleness){now == STAMP_OF_NOTHING ? INPUT_MISSING : INPUT_CHANGED,
                                      path_at(self, task, SHEAF_TASK_INPUTS, i)};
        /* The same content has a new time, which a later run under `time` should accept. */
        if ((uint32_t)now && now != recorded[i]) {
            recorded[i] = now;
            run->has_news = true;
        }
    }
    return (struct staleness){0};
}

int survey_judge(struct survey *survey, struct run *run, uint32_t task, struct staleness *staleness)
{
    const struct file_index *index = survey->index;
    double files = index->paths ? sheaf_task_number(index->flow, task, SHEAF_TASK_FILES, 0) : 0;
    *staleness = (struct staleness){0};
    if (files == SHEAF_FILES_IGNORE)
        return 0;
    if (prepare(survey) < 0)
        return -1;
    *staleness = judge_outputs(survey, task);
    if (staleness->cause == IS_CURRENT)
        *staleness =
            judge_inputs(survey, run, task, files == SHEAF_FILES_CONTENT ? FOR_CONTENT : FOR_TIME);
    return sheaf_text_get(survey->ctx, &survey->path) ? 0 : -1;
}
