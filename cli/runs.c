/* sheaf list and sheaf clean: the runs that there are here. */
#include "cli/cli.h"
#include "cli/json.h"
#include "engine/run/catalog.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum column { DIRECTORY, STATE, DONE, AGE, SIZE, INPUT, COMMAND, COLUMNS };
static const char *const titles[COLUMNS] = {"directory", "state", "done",   "age",
                                            "size",      "input", "command"};

struct entry {
    const char *directory, *state;
    char *input, *command; /* NULL if there is none */
    struct sheaf_counts counts;
    struct footprint footprint;
};

/* Start from zeroes. */
struct entries {
    struct sheaf_names *directories;
    struct entry *at;
    size_t count, capacity;
};

static void entries_free(struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->at[i].input);
        free(entries->at[i].command);
    }
    free(entries->at);
    sheaf_names_free(entries->directories);
}

static const char *state_of(struct sheaf_run *run)
{
    if (sheaf_run_wait(run) == SHEAF_RUN_GOING)
        return "running";
    const struct sheaf_counts *counts = sheaf_run_counts(run);
    if (counts->pending + counts->running > 0)
        return "stopped";
    return counts->failed ? "failed" : "finished";
}

static int add_entry(struct sheaf_ctx *ctx, struct entries *entries, const char *directory)
{
    uint32_t known = sheaf_names_count(entries->directories);
    uint32_t code = sheaf_names_add(entries->directories, directory, strlen(directory));
    if (code != known || SHEAF_RESERVE(ctx, entries->at, entries->capacity, entries->count + 1) < 0)
        return sheaf_fault(ctx) ? -1 : 0;
    struct entry *entry = &entries->at[entries->count++];
    *entry = (struct entry){sheaf_names_text(entries->directories, code), "unreadable",
                            .footprint = catalog_measure(directory)};
    struct sheaf_run *run = sheaf_run_open(ctx, directory);
    sheaf_recover(ctx);
    if (!run)
        return 0;
    entry->state = state_of(run);
    entry->counts = *sheaf_run_counts(run);
    entry->input = sheaf_strdup(ctx, sheaf_workflow_source(sheaf_run_workflow(run)));
    entry->command = catalog_template(run) ? sheaf_strdup(ctx, catalog_template(run)) : NULL;
    sheaf_run_close(run);
    return sheaf_fault(ctx) ? -1 : 0;
}

/* `input` is NULL for all. */
static int add_runs_of(struct sheaf_ctx *ctx, struct entries *entries, const char *input)
{
    if (!entries->directories && !(entries->directories = sheaf_names_new(ctx)))
        return -1;
    struct sheaf_names *found = catalog_list(ctx, input);
    int result = found ? 0 : -1;
    if (found && input && sheaf_names_count(found) == 0)
        result = sheaf_fail(
            ctx, "there is no run of \"%s\" here; sheaf list shows those that there are", input);
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(found); i++)
        result = add_entry(ctx, entries, sheaf_names_text(found, i));
    sheaf_names_free(found);
    return result;
}

static struct sheaf_shown show_age(double seconds)
{
    enum { DAY = 24 * 3600 };
    struct sheaf_shown shown = sheaf_show_duration(fmax(1, round(seconds)));
    if (seconds >= 2 * DAY)
        snprintf(shown.text, sizeof shown.text, "%.0f days", floor(seconds / DAY));
    return shown;
}

/* Without an entry, the title. */
static void set_cell(struct sheaf_text *cell, const struct entry *entry, enum column column)
{
    sheaf_text_clear(cell);
    if (!entry) {
        sheaf_text_add(cell, titles[column]);
    } else if (column == DONE) {
        sheaf_text_printf(cell, "%u/%u", entry->counts.done, entry->counts.total);
    } else if (column == AGE || column == SIZE) {
        sheaf_text_add(cell, column == AGE ? show_age(entry->footprint.age).text
                                           : sheaf_show_size((double)entry->footprint.bytes).text);
    } else {
        const char *const texts[COLUMNS] = {entry->directory, entry->state, [INPUT] = entry->input,
                                            entry->command};
        const char *text = texts[column] ? texts[column] : "-";
        sheaf_text_add_printable(cell, text, strlen(text));
    }
}

static void write_table(struct sheaf_output *out, const struct entries *entries)
{
    SHEAF_AUTOTEXT struct sheaf_text cell = {0};
    size_t widths[COLUMNS] = {0};
    for (size_t row = 0; row <= entries->count; row++)
        for (enum column column = 0; column < COMMAND; column++) {
            set_cell(&cell, row ? &entries->at[row - 1] : NULL, column);
            widths[column] = MAX(widths[column], cell.length + 2);
        }
    for (size_t row = 0; row <= entries->count; row++)
        for (enum column column = 0; column < COLUMNS; column++) {
            set_cell(&cell, row ? &entries->at[row - 1] : NULL, column);
            sheaf_output_printf(out, "%-*s%s", (int)widths[column], cell.length ? cell.data : "",
                                column == COMMAND ? "\n" : "");
        }
}

static void write_json(struct sheaf_output *out, const struct entries *entries)
{
    sheaf_output_text(out, "{\"runs\": [");
    for (const struct entry *entry = entries->at; entry < entries->at + entries->count; entry++) {
        json_text(out, entry > entries->at ? ",\n {" : "\n {", "directory", entry->directory);
        json_text(out, ", ", "input", entry->input);
        json_text(out, ", ", "command", entry->command);
        json_text(out, ", ", "state", entry->state);
        sheaf_output_printf(out, ", \"tasks\": %u, \"done\": %u, \"age\": %.0f, \"bytes\": %lld}",
                            entry->counts.total, entry->counts.done, entry->footprint.age,
                            (long long)entry->footprint.bytes);
    }
    sheaf_output_text(out, "]}\n");
}

static int print_entries(struct sheaf_ctx *ctx, const struct entries *entries, bool as_json)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (out)
        (as_json ? write_json : write_table)(out, entries);
    return out ? sheaf_output_close(out) : -1;
}

static int list(struct sheaf_ctx *ctx, const struct call *call)
{
    struct entries entries = {0};
    int result = add_runs_of(ctx, &entries, call->operands[0]);
    if (result == 0 && entries.count == 0 && !flag_value(call, "json"))
        say("there are no runs here");
    else if (result == 0)
        result = print_entries(ctx, &entries, flag_value(call, "json"));
    entries_free(&entries);
    return result;
}

static const struct flag list_flags[] = {
    {"json", 0, NULL, "Write the list as JSON"},
    {0},
};

const struct command list_command = {
    .name = "list",
    .operands = "[INPUT]",
    .summary = "Show the runs here, oldest first",
    .examples = "sheaf list\n",
    .most_operands = 1,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = list_flags,
    .run = list,
};

/* Cleaning. */

/* Leaves only those that are to go. A live one that was named is a failure. */
static int narrow(struct sheaf_ctx *ctx, const struct call *call, struct entries *entries,
                  bool are_named)
{
    const char *age = flag_value(call, "older-than");
    double least_age = 0;
    if (age && !sheaf_parse_duration(age, &least_age))
        return sheaf_fail(ctx, "--older-than: \"%s\" is not a duration, such as 12h or 30d", age);
    size_t kept = 0;
    for (struct entry *entry = entries->at; entry < entries->at + entries->count; entry++) {
        bool is_live = strcmp(entry->state, "running") == 0;
        bool is_chosen = entry->footprint.age >= least_age &&
                         (!flag_value(call, "finished") || strcmp(entry->state, "finished") == 0);
        if (is_chosen && is_live && are_named)
            sheaf_fail_system(ctx, 0, "%s is running; wait for it, or stop it with sheaf cancel",
                              entry->directory);
        else if (is_chosen && is_live)
            say("keeping %s, which is running", entry->directory);
        if (is_chosen && !is_live) {
            entries->at[kept++] = *entry;
        } else {
            free(entry->input);
            free(entry->command);
        }
    }
    entries->count = kept;
    return sheaf_fault(ctx) ? -1 : 0;
}

static int choose_runs(struct sheaf_ctx *ctx, const struct call *call, struct entries *entries)
{
    const char *directory = flag_value(call, "directory");
    bool are_named = directory || call->operand_count > 0;
    if (!are_named && !flag_value(call, "all") && !flag_value(call, "finished") &&
        !flag_value(call, "older-than"))
        return sheaf_fail(ctx, "choose the runs: name their inputs or directories, or give "
                               "--finished, --older-than or --all");
    if ((directory || !are_named) && add_runs_of(ctx, entries, directory) < 0)
        return -1;
    for (int i = 0; i < call->operand_count; i++)
        if (add_runs_of(ctx, entries, call->operands[i]) < 0)
            return -1;
    return narrow(ctx, call, entries, are_named);
}

static int remove_runs(struct sheaf_ctx *ctx, const struct entries *entries, bool only_show)
{
    if (entries->count == 0) {
        say("nothing to remove");
        return 0;
    }
    say("%s, with the output that %s:", only_show ? "would remove" : "removing",
        entries->count == 1 ? "it holds" : "they hold");
    int result = print_entries(ctx, entries, false);
    for (size_t i = 0; result >= 0 && !only_show && i < entries->count; i++)
        if ((result = catalog_remove(ctx, entries->at[i].directory)) == 0)
            say("%s stays, for files that are not sheaf's", entries->at[i].directory);
    return result < 0 ? -1 : 0;
}

static int clean(struct sheaf_ctx *ctx, const struct call *call)
{
    struct entries entries = {0};
    int result = choose_runs(ctx, call, &entries) < 0
                     ? -1
                     : remove_runs(ctx, &entries, flag_value(call, "dry-run"));
    entries_free(&entries);
    return result;
}

static const struct flag clean_flags[] = {
    {"all", 0, NULL, "Every run that sheaf list shows, but for live ones"},
    {"finished", 0, NULL, "Only those whose tasks are all done"},
    {"older-than", 0, "TIME", "Only those that have not changed for this long"},
    {"dry-run", 0, NULL, "Only say what would be removed"},
    {0},
};

const struct command clean_command = {
    .name = "clean",
    .operands = "[INPUT|DIR...]",
    .summary = "Remove the records and logs of chosen runs, but none of the tasks' files",
    .examples = "sheaf clean tasks.txt\nsheaf clean --finished --older-than 30d --dry-run\n",
    .most_operands = -1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = clean_flags,
    .run = clean,
};
