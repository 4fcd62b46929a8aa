/* Naming a run's contexts. */
#include "core/run/output.h"
#include "core/run/timeline/history.h"
#include <string.h>

enum { OUTPUTS_KEPT = 50, OUTPUT_LINES = 6 };

/* For a task without a kind: the name of the program that its command begins with. */
static const char *program_of(const char *command, struct sheaf_text *text)
{
    const char *word = command + strspn(command, " \t({");
    size_t length = strcspn(word, " \t\n;|&<>()");
    const char *slash = memrchr(word, '/', length), *name = slash ? slash + 1 : word;
    length -= (size_t)(name - word);
    if (!length || strcspn(name, "=$'\"`\\") < length)
        return "shell";
    sheaf_text_clear(text);
    sheaf_text_add_bytes(text, name, length);
    return text->data;
}

static int label_task(const struct history *history, struct sheaf_legend *legend,
                      const struct episode *episode, struct sheaf_text *text)
{
    const struct sheaf_workflow *flow = history->run->flow;
    const char *name = NULL, *kind = NULL, *command = NULL;
    if (episode->result && episode->task == SHEAF_NONE) {
        name = kind = "(no longer in the input)";
    } else if (episode->result) {
        name = sheaf_task_id(flow, episode->task);
        command = sheaf_task_text(flow, episode->task, SHEAF_TASK_COMMAND);
        kind = sheaf_task_text(flow, episode->task, SHEAF_TASK_KIND);
        kind = kind ? kind : command ? program_of(command, text) : "task";
    }
    if (!sheaf_text_get(history->ctx, text) ||
        sheaf_label_add(history->ctx, legend, SHEAF_LABEL_NAME, name) < 0 ||
        sheaf_label_add(history->ctx, legend, SHEAF_LABEL_KIND, kind) < 0)
        return -1;
    return sheaf_label_add(history->ctx, legend, SHEAF_LABEL_COMMAND, command);
}

static int label_outcome(const struct history *history, struct sheaf_legend *legend,
                         const struct episode *episode, struct sheaf_text *text)
{
    sheaf_text_clear(text);
    if (episode->result && episode->outcome == EPISODE_DONE)
        sheaf_text_add(text, "done");
    else if (episode->result && episode->outcome == EPISODE_RUNNING)
        sheaf_text_add(text, "running");
    else if (episode->result)
        describe_ending(episode->result, text);
    const char *outcome = sheaf_text_get(history->ctx, text);
    bool failed = episode->outcome == EPISODE_FAILED;
    if (!outcome ||
        sheaf_label_add(history->ctx, legend, SHEAF_LABEL_RESULT, failed ? NULL : outcome) < 0)
        return -1;
    return sheaf_label_add(history->ctx, legend, SHEAF_LABEL_FAILURE, failed ? outcome : NULL);
}

static int label_outputs(const struct history *history, struct sheaf_legend *legend,
                         struct sheaf_text *text)
{
    struct output_reader *reader = output_reader_new(history->run);
    int result = reader ? sheaf_label_add(history->ctx, legend, SHEAF_LABEL_OUTPUT, NULL) : -1;
    for (uint32_t task = 0, kept = 0;
         result == 0 && task < history->run->count && kept < OUTPUTS_KEPT; task++) {
        struct episode episode = episode_of(history, task + 1);
        sheaf_text_clear(text);
        if (episode.result && episode.outcome == EPISODE_FAILED) {
            result = output_tail(reader, episode.result, OUTPUT_LINES, text);
            kept++;
        }
        for (size_t i = 0; i < text->length; i++)
            text->data[i] = text->data[i] ? text->data[i] : '?';
        const char *output = result < 0 ? NULL : sheaf_text_get(history->ctx, text);
        result = output ? sheaf_label_add(history->ctx, legend, SHEAF_LABEL_OUTPUT, output) : -1;
    }
    output_reader_free(reader);
    return result;
}

int label_contexts(const struct history *history, struct sheaf_legend *legend)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    for (uint32_t context = 0; context < history->contexts; context++) {
        struct episode episode = context ? episode_of(history, context) : (struct episode){0};
        if (label_task(history, legend, &episode, &text) < 0 ||
            label_outcome(history, legend, &episode, &text) < 0)
            return -1;
    }
    return label_outputs(history, legend, &text);
}
