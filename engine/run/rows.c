/* A run's results as rows, for a format to write. */
#include "engine/kinds/format.h"
#include "engine/run/state.h"
#include "engine/settings/choices.h"
#include <sheaf/cost.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum figure { STATE, EXIT, RUNTIME, CPU, PEAK_MEMORY, OUTPUT, MEASURES };
static const char *const measure_names[MEASURES] = {"state", "exit",        "runtime",
                                                    "cpu",   "peak_memory", "output"};
enum { PIECE_SIZE = 32 << 10, LONGEST_CHARACTER = 4, SIGNAL_BASE = 128 };

struct result_rows {
    struct sheaf_rows rows;
    struct sheaf_run *run;
    const struct sheaf_workflow *flow;
    const bool *chosen;
    struct sheaf_log *log;
    struct sheaf_names *values, *titles; /* the names of the first; and those of all columns */
    const char **cells;                  /* by value */

    uint32_t task, next_task, column;
    struct sheaf_piece piece;
    struct sheaf_shown number;
    struct sheaf_text output, rest; /* the piece at hand, and what follows it */
    bool in_output;
};

static uint32_t value_code(struct result_rows *self, const char *pair)
{
    return sheaf_names_add(self->values, pair, strcspn(pair, "="));
}

static bool is_taken(struct result_rows *self, const char *title)
{
    for (size_t i = 0; i < MEASURES; i++)
        if (strcmp(title, measure_names[i]) == 0)
            return true;
    return sheaf_names_find(self->titles, title, strlen(title)) != SHEAF_NONE;
}

/* A line of a list has no name, and a value may have one of ours. */
static int add_title(struct result_rows *self, const char *name)
{
    SHEAF_AUTOFREE char *title = sheaf_strdup(self->run->ctx, *name ? name : "value");
    while (title && is_taken(self, title)) {
        char *longer = sheaf_asprintf(self->run->ctx, "value.%s", title);
        free(title);
        title = longer;
    }
    return title && sheaf_names_add(self->titles, title, strlen(title)) != SHEAF_NONE ? 0 : -1;
}

static int name_columns(struct result_rows *self)
{
    const struct sheaf_workflow *flow = self->flow;
    for (uint32_t task = 0; task < flow->count; task++) {
        struct sheaf_span own = sheaf_task_list(flow, task, SHEAF_TASK_VALUES);
        for (uint32_t i = 0; i < own.count; i++)
            value_code(self, sheaf_list_text(flow, SHEAF_TASK_VALUES, own.at[i]));
    }
    int result = add_title(self, "id");
    for (uint32_t value = 0; result == 0 && value < sheaf_names_count(self->values); value++)
        result = add_title(self, sheaf_names_text(self->values, value));
    for (size_t i = 0; i < MEASURES; i++)
        sheaf_names_add(self->titles, measure_names[i], strlen(measure_names[i]));
    return sheaf_fault(self->run->ctx) ? -1 : 0;
}

static int next_row(struct sheaf_rows *rows)
{
    struct result_rows *self = (struct result_rows *)rows;
    while (self->chosen && self->next_task < self->flow->count && !self->chosen[self->next_task])
        self->next_task++;
    if (self->next_task == self->flow->count)
        return 0;
    self->task = self->next_task++;
    self->column = 0;
    self->in_output = false;
    memset(self->cells, 0, sheaf_names_count(self->values) * sizeof *self->cells);
    struct sheaf_span own = sheaf_task_list(self->flow, self->task, SHEAF_TASK_VALUES);
    for (uint32_t i = 0; i < own.count; i++) {
        const char *pair = sheaf_list_text(self->flow, SHEAF_TASK_VALUES, own.at[i]);
        self->cells[value_code(self, pair)] = strchr(pair, '=') ? strchr(pair, '=') + 1 : "";
    }
    return 1;
}

static const struct sheaf_piece *whole_cell(struct result_rows *self, const char *text,
                                            bool is_number)
{
    self->column++;
    self->piece =
        (struct sheaf_piece){text ? text : "", text ? strlen(text) : 0, is_number, !text, true};
    return &self->piece;
}

/* A piece stops short of the end of what has been read, so that the last newline is in the last. */
static const struct sheaf_piece *output_piece(struct result_rows *self)
{
    struct sheaf_text *output = &self->output;
    if (!self->in_output && sheaf_log_seek(self->log, self->task) < 0)
        return NULL;
    sheaf_text_clear(output);
    sheaf_text_add_bytes(output, self->in_output ? self->rest.data : "",
                         self->in_output ? self->rest.length : 0);
    self->in_output = true;
    ssize_t got = 1;
    int stream;
    for (const char *bytes;
         output->length < PIECE_SIZE && (got = sheaf_log_read(self->log, &stream, &bytes)) > 0;)
        if (stream == STDOUT_FILENO)
            sheaf_text_add_bytes(output, bytes, (size_t)got);
    if (got < 0 || !sheaf_text_get(self->run->ctx, output))
        return NULL;
    size_t length = output->length;
    if (got == 0) {
        self->column++;
        length -= length > 0 && output->data[length - 1] == '\n';
    } else {
        do
            length--;
        while ((output->data[length] & 0xC0) == 0x80 &&
               output->length - length < LONGEST_CHARACTER);
        sheaf_text_clear(&self->rest);
        sheaf_text_add_bytes(&self->rest, output->data + length, output->length - length);
    }
    if (output->data)
        output->data[length] = '\0';
    self->piece = (struct sheaf_piece){
        .bytes = output->data ? output->data : "", .length = length, .is_last = got == 0};
    return sheaf_text_get(self->run->ctx, &self->rest) ? &self->piece : NULL;
}

static const struct sheaf_piece *measure_cell(struct result_rows *self, enum figure measure)
{
    const struct sheaf_result *result = sheaf_run_result(self->run, self->task);
    enum sheaf_ending ending = result->ending;
    bool applies = result->attempts > 0 && ending != SHEAF_ENDING_NONE &&
                   ending != SHEAF_ENDING_LOST && ending != SHEAF_ENDING_UNRUNNABLE;
    switch (measure) {
    case STATE:
        return whole_cell(self, sheaf_state_name(result->state), false);
    case EXIT:
        applies = ending == SHEAF_ENDING_EXIT || ending == SHEAF_ENDING_INCOMPLETE ||
                  ending == SHEAF_ENDING_SIGNAL;
        self->number =
            sheaf_show_integer(result->status + (ending == SHEAF_ENDING_SIGNAL ? SIGNAL_BASE : 0));
        break;
    case RUNTIME:
    case CPU: {
        int64_t micros = sheaf_microseconds(measure == CPU ? result->cpu : result->runtime);
        snprintf(self->number.text, sizeof self->number.text, "%lld.%06lld",
                 (long long)(micros / SHEAF_SECOND), (long long)(micros % SHEAF_SECOND));
        break;
    }
    case PEAK_MEMORY:
        self->number = sheaf_show_integer(result->peak_memory);
        break;
    default:
        return result->attempts > 0 ? output_piece(self) : whole_cell(self, NULL, false);
    }
    return whole_cell(self, applies ? self->number.text : NULL, true);
}

static const struct sheaf_piece *read_piece(struct sheaf_rows *rows)
{
    struct result_rows *self = (struct result_rows *)rows;
    uint32_t values = sheaf_names_count(self->values);
    if (self->next_task == 0 || self->column >= rows->columns) {
        sheaf_fail(self->run->ctx, "the format read a cell that is not in its row");
        return NULL;
    }
    if (self->column == 0)
        return whole_cell(self, sheaf_task_id(self->flow, self->task), false);
    if (self->column <= values)
        return whole_cell(self, self->cells[self->column - 1], false);
    return measure_cell(self, (enum figure)(self->column - 1 - values));
}

static int write_all_rows(struct result_rows *self, const char *format, struct sheaf_output *out)
{
    struct sheaf_ctx *ctx = self->run->ctx;
    uint32_t columns = sheaf_names_count(self->titles);
    SHEAF_AUTOFREE const char **names = sheaf_alloc(ctx, columns, sizeof *names);
    SHEAF_AUTOFREE const char **cells = sheaf_alloc(ctx, columns, sizeof *cells);
    if (!names || !cells)
        return -1;
    for (uint32_t i = 0; i < columns; i++)
        names[i] = sheaf_names_text(self->titles, i);
    self->cells = cells;
    self->rows = (struct sheaf_rows){names, columns, next_row, read_piece};
    struct choice choice = format_choice(ctx, "results_to", "--to", format);
    return format_write_rows(ctx, choice.text, choice.origin, &self->rows, out);
}

int sheaf_run_write_results(struct sheaf_run *run, const bool *chosen, const char *format,
                            struct sheaf_output *out)
{
    struct result_rows self = {.run = run, .flow = run->run->flow, .chosen = chosen};
    bool is_ready = (self.log = sheaf_log_open(run)) && (self.values = sheaf_names_new(run->ctx)) &&
                    (self.titles = sheaf_names_new(run->ctx)) && name_columns(&self) == 0;
    int result = is_ready ? write_all_rows(&self, format, out) : -1;
    sheaf_log_close(self.log);
    sheaf_names_free(self.values);
    sheaf_names_free(self.titles);
    sheaf_text_free(&self.output);
    sheaf_text_free(&self.rest);
    return result;
}
