/* Naming a run's contexts. */
#include "engine/report/timeline.h"
#include "engine/resources/kind.h"
#include "engine/rundir/excerpt.h"

enum { OUTPUTS_KEPT = 50, OUTPUT_LINES = 6 };

static int label_task(const struct timeline *timeline, struct sheaf_legend *legend,
                      const struct episode *episode, struct sheaf_names *kinds)
{
    const struct sheaf_workflow *flow = timeline->run->flow;
    const char *name = NULL, *kind = NULL, *command = NULL;
    if (episode->task == SHEAF_NONE) {
        name = kind = episode->result ? "(no longer in the input)" : NULL;
    } else {
        name = sheaf_task_id(flow, episode->task);
        command = sheaf_task_text(flow, episode->task, SHEAF_TASK_COMMAND);
        uint32_t code = kind_code(kinds, flow, episode->task);
        if (code == SHEAF_NONE)
            return -1;
        kind = *sheaf_names_text(kinds, code) ? sheaf_names_text(kinds, code) : "task";
    }
    if (sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_NAME, name) < 0 ||
        sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_KIND, kind) < 0)
        return -1;
    return sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_COMMAND, command);
}

static int label_outcome(const struct timeline *timeline, struct sheaf_legend *legend,
                         const struct episode *episode, struct sheaf_text *text)
{
    sheaf_text_clear(text);
    if (episode->result && episode->outcome == EPISODE_DONE) {
        sheaf_text_add(text, "done");
    } else if (episode->result && episode->outcome == EPISODE_RUNNING) {
        sheaf_text_add(text, "running");
    } else if (episode->result) {
        struct sheaf_result result = result_publish(timeline->run, episode->result);
        sheaf_result_describe(&result, text);
    } else if (episode->task != SHEAF_NONE) {
        bool is_blocked = timeline->run->results[episode->task].state == SHEAF_BLOCKED;
        sheaf_text_add(text, is_blocked ? "blocked" : "not started");
    }
    const char *outcome = sheaf_text_get(timeline->ctx, text);
    bool failed = episode->outcome == EPISODE_FAILED;
    if (!outcome ||
        sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_RESULT, failed ? NULL : outcome) < 0)
        return -1;
    return sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_FAILURE, failed ? outcome : NULL);
}

static int label_outputs(const struct timeline *timeline, struct sheaf_legend *legend,
                         struct sheaf_text *text)
{
    struct output_reader *reader = output_reader_new(timeline->run);
    int result = reader ? sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_OUTPUT, NULL) : -1;
    for (uint32_t task = 0, kept = 0;
         result == 0 && task < timeline->run->count && kept < OUTPUTS_KEPT; task++) {
        struct episode episode = episode_of(timeline, task + 1);
        sheaf_text_clear(text);
        if (episode.result && episode.outcome == EPISODE_FAILED) {
            result = add_excerpt(timeline->ctx, reader, episode.result, OUTPUT_LINES, text);
            kept++;
        }
        for (size_t i = 0; i < text->length; i++)
            text->data[i] = text->data[i] ? text->data[i] : '?';
        const char *output = result < 0 ? NULL : sheaf_text_get(timeline->ctx, text);
        result = output ? sheaf_label_add(timeline->ctx, legend, SHEAF_LABEL_OUTPUT, output) : -1;
    }
    output_reader_free(reader);
    return result;
}

int label_contexts(const struct timeline *timeline, struct sheaf_legend *legend)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct sheaf_names *kinds = sheaf_names_new(timeline->ctx);
    bool good = kinds != NULL;
    for (uint32_t context = 0; good && context < timeline->contexts; context++) {
        struct episode episode =
            context ? episode_of(timeline, context) : (struct episode){.task = SHEAF_NONE};
        good = label_task(timeline, legend, &episode, kinds) == 0 &&
               label_outcome(timeline, legend, &episode, &text) == 0;
    }
    sheaf_names_free(kinds);
    return good ? label_outputs(timeline, legend, &text) : -1;
}
