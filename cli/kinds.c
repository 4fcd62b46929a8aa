#include "cli/kinds.h"
#include <string.h>
#include <sys/param.h>

enum { KINDS_SHOWN = 12, NAME_WIDTH = 24, STATES = SHEAF_BLOCKED + 1 };

struct tally {
    uint32_t of[STATES];
    double seconds; /* of those that are done */
};

static void add_row(struct sheaf_text *text, const char *kind, const struct tally *tally)
{
    size_t start = text->length;
    sheaf_text_add_printable(text, kind, strnlen(kind, NAME_WIDTH));
    uint32_t done = tally->of[SHEAF_DONE];
    sheaf_text_printf(text, "%*s %9u %9u %9u %9u %9u %10s\n",
                      NAME_WIDTH - (int)MIN(text->length - start, NAME_WIDTH), "", done,
                      tally->of[SHEAF_RUNNING], tally->of[SHEAF_PENDING], tally->of[SHEAF_FAILED],
                      tally->of[SHEAF_BLOCKED],
                      done ? sheaf_show_duration(tally->seconds / done).text : "");
}

int describe_kinds(struct sheaf_ctx *ctx, struct sheaf_run *run, struct sheaf_text *text)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(run);
    struct sheaf_names *kinds = sheaf_names_new(ctx);
    struct tally tallies[KINDS_SHOWN + 1] = {0};
    bool has_others = false;
    for (uint32_t task = 0; kinds && task < sheaf_task_count(flow); task++) {
        size_t length;
        const char *kind = sheaf_task_kind(flow, task, &length);
        bool has_room = sheaf_names_count(kinds) < KINDS_SHOWN;
        uint32_t code = (has_room ? sheaf_names_add : sheaf_names_find)(kinds, kind, length);
        has_others |= code == SHEAF_NONE;
        const struct sheaf_result *result = sheaf_run_result(run, task);
        struct tally *tally = &tallies[MIN(code, KINDS_SHOWN)];
        tally->of[result->state]++;
        tally->seconds += result->state == SHEAF_DONE ? result->runtime : 0;
    }
    sheaf_text_printf(text, "\n%-*s %9s %9s %9s %9s %9s %10s\n", NAME_WIDTH, "kind", "done",
                      "running", "pending", "failed", "blocked", "mean time");
    for (uint32_t code = 0; code < sheaf_names_count(kinds); code++)
        add_row(text, sheaf_names_text(kinds, code), &tallies[code]);
    if (has_others)
        add_row(text, "(others)", &tallies[KINDS_SHOWN]);
    sheaf_names_free(kinds);
    return sheaf_fault(ctx) ? -1 : 0;
}
