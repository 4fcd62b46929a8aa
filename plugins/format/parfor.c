/* SystemML's parfor task files: one SET or RANGE of loop iterations on each line. */
#include "../split/common/parfor_task.h"
#include <inttypes.h>
#include <sheaf/format.h>
#include <sheaf/split.h>
#include <string.h>

/* SystemML writes a longer run of iterations as a RANGE. */
enum { LARGEST_SET = 3 };

/* The line that a task was read from, for writing it back. */
#define LINE_PROPERTY "parfor"

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)suffix, (void)length;
    head += strspn(head, " \t\r\n");
    if (strncmp(head, "SET.", 4) != 0 && strncmp(head, "RANGE.", 6) != 0)
        return SHEAF_MATCH_NONE;
    head = strchr(head, '.') + 1;
    head += strcspn(head, ". \r\n");
    return strncmp(head, ".{", 2) == 0 ? SHEAF_MATCH_CONTENT : SHEAF_MATCH_NONE;
}

/* The step between evenly spaced numbers; 0 if they are not. */
static int64_t common_step(const int32_t *numbers, size_t count)
{
    int64_t step = count > 1 ? (int64_t)numbers[1] - numbers[0] : 1;
    for (size_t i = 2; i < count; i++)
        if ((int64_t)numbers[i] - numbers[i - 1] != step)
            return 0;
    return step;
}

struct reading {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct sheaf_split_types *types;
    char *directory; /* NULL without partitions */
    struct parfor_task parsed;
    struct sheaf_text iterations;
};

static void add_iteration(struct sheaf_text *text, int64_t iteration)
{
    sheaf_text_add(text, text->length ? " " : "");
    sheaf_text_add(text, sheaf_show_integer(iteration).text);
}

static int bind_iterations(struct reading *r, uint32_t task)
{
    const int32_t *numbers = r->parsed.numbers;
    struct sheaf_text *text = &r->iterations;
    if (!sheaf_workflow_wants(r->flow, "iterations"))
        return 0;
    sheaf_text_clear(text);
    if (!r->parsed.is_range)
        for (size_t i = 0; i < r->parsed.count; i++)
            add_iteration(text, numbers[i]);
    else
        for (int64_t i = numbers[RANGE_FROM]; i <= numbers[RANGE_TO] && !text->failed;
             i += numbers[RANGE_STEP]) {
            add_iteration(text, i);
            if (text->length > SHEAF_MAX_LINE)
                return sheaf_fail(r->ctx, "too many {iterations} for one command; "
                                          "use {from}, {to} and {step}");
        }
    const char *list = sheaf_text_get(r->ctx, text);
    return list ? sheaf_task_bind(r->flow, task, "iterations", list) : -1;
}

static int bind_bounds(struct reading *r, uint32_t task)
{
    static const char *const names[RANGE_NUMBERS] = {"from", "to", "step"};
    const int32_t *numbers = r->parsed.numbers;
    size_t count = r->parsed.count;
    int64_t bounds[RANGE_NUMBERS] = {1, 0, 1}; /* of an empty set */
    if (r->parsed.is_range) {
        for (size_t i = 0; i < RANGE_NUMBERS; i++)
            bounds[i] = numbers[i];
    } else if (count > 0) {
        bounds[RANGE_FROM] = numbers[0];
        bounds[RANGE_TO] = numbers[count - 1];
        bounds[RANGE_STEP] = common_step(numbers, count);
    }
    if (bounds[RANGE_STEP] == 0 && sheaf_workflow_wants(r->flow, "step"))
        return sheaf_fail(r->ctx, "this SET is not evenly spaced, so it has no {step}; "
                                  "use {iterations}");
    for (size_t i = 0; i < RANGE_NUMBERS; i++) {
        struct sheaf_shown bound = sheaf_show_integer(bounds[i]);
        if (sheaf_task_bind(r->flow, task, names[i], bound.text) < 0 ||
            sheaf_task_append_pair(r->flow, task, SHEAF_TASK_VALUES, names[i], bound.text) < 0)
            return -1;
    }
    return 0;
}

static int add_task(struct reading *r, const char *line, uint64_t number)
{
    if (parfor_task_parse(r->ctx, &r->parsed, line) < 0)
        return -1;
    uint32_t task = sheaf_task_add(r->flow, NULL, number);
    if (task == SHEAF_NONE || bind_bounds(r, task) < 0 || bind_iterations(r, task) < 0 ||
        sheaf_task_append_pair(r->flow, task, SHEAF_TASK_PROPERTIES, LINE_PROPERTY, line) < 0)
        return -1;
    if (!r->directory)
        return 0;
    struct sheaf_shown blen = sheaf_show_integer(sheaf_option_integer(r->ctx, "blen"));
    const char *arguments[] = {line, r->directory, blen.text, NULL};
    struct sheaf_split *split = sheaf_split_new(r->types, "colocated", NULL, 0, arguments);
    return split ? sheaf_task_set_split(r->flow, task, split) : -1;
}

static int read_lines(struct reading *r, struct sheaf_input *in)
{
    const char *directory = sheaf_option_text(r->ctx, "dir");
    if (!directory && sheaf_option_given(r->ctx, "blen"))
        return sheaf_option_fail(r->ctx, "blen", "it needs dir, the partitions' directory");
    if (directory) {
        if (!(r->directory = sheaf_strdup(r->ctx, directory)) ||
            !(r->types = sheaf_split_types_new(r->ctx)))
            return -1;
        for (size_t end = strlen(directory); end > 0 && directory[end - 1] == '/'; end--)
            r->directory[end - 1] = '\0';
    }
    int more;
    for (char *line; (more = sheaf_input_line(in, &line)) > 0;) {
        uint64_t number = sheaf_input_line_number(in);
        line = sheaf_trim(line);
        if (*line && *line != '#' && add_task(r, line, number) < 0)
            return sheaf_fail_within(r->ctx, "%s:%" PRIu64, sheaf_input_name(in), number);
    }
    return more;
}

static int read_tasks(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct reading reading = {.ctx = ctx, .flow = flow};
    int result = read_lines(&reading, in);
    sheaf_split_types_free(reading.types);
    sheaf_text_free(&reading.iterations);
    free(reading.directory);
    free(reading.parsed.numbers);
    return result;
}

static int compare_iterations(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

/* A task of a range has its iteration as its id. */
static int gather_iterations(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                             struct sheaf_span tasks, int32_t *iterations)
{
    for (uint32_t i = 0; i < tasks.count; i++) {
        int64_t value;
        if (sheaf_task_property(flow, tasks.at[i], LINE_PROPERTY))
            return sheaf_task_fail(ctx, flow, tasks.at[i],
                                   "is a parfor task already, and cannot share a line with others; "
                                   "use --clusterer none");
        if (!sheaf_parse_integer(sheaf_task_id(flow, tasks.at[i]), &value) ||
            value != (int32_t)value)
            return sheaf_task_fail(
                ctx, flow, tasks.at[i],
                "is not an iteration of 32 bits; parfor needs a plan over a range");
        iterations[i] = (int32_t)value;
    }
    qsort(iterations, tasks.count, sizeof *iterations, compare_iterations);
    return 0;
}

static void write_line(struct sheaf_ctx *ctx, struct sheaf_output *out, const int32_t *iterations,
                       size_t count)
{
    int digits = (int)sheaf_option_integer(ctx, "digits");
    int64_t step = count > LARGEST_SET ? common_step(iterations, count) : 0;
    const int32_t range[RANGE_NUMBERS] = {iterations[0], iterations[count - 1], (int32_t)step};
    const int32_t *numbers = step ? range : iterations;
    size_t written = step ? RANGE_NUMBERS : count;
    sheaf_output_printf(out, "%s.%s.", step ? "RANGE" : "SET", sheaf_option_text(ctx, "variable"));
    for (size_t i = 0; i < written; i++)
        sheaf_output_printf(out, "%c%0*d", i ? ',' : '{', digits, numbers[i]);
    sheaf_output_text(out, "}\n");
}

static int write_plan(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(plan);
    if (sheaf_edge_count(flow) > 0)
        return sheaf_fail(ctx, "%s: parfor cannot hold tasks that depend on others",
                          sheaf_workflow_source(flow));
    SHEAF_AUTOFREE int32_t *iterations =
        sheaf_alloc(ctx, sheaf_task_count(flow), sizeof *iterations);
    if (!iterations)
        return -1;
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        const char *line = sheaf_task_property(flow, tasks.at[0], LINE_PROPERTY);
        if (line && tasks.count == 1)
            sheaf_output_printf(out, "%s\n", line);
        else if (gather_iterations(ctx, flow, tasks, iterations) == 0)
            write_line(ctx, out, iterations, tasks.count);
        else
            return -1;
    }
    return 0;
}

static int check_options(struct sheaf_ctx *ctx)
{
    enum { MOST_DIGITS = 10 };
    const char *variable = sheaf_option_text(ctx, "variable");
    if (!variable || !*variable || variable[strcspn(variable, ". \t\r\n")])
        return sheaf_option_fail(ctx, "variable", "it must be one word without dots");
    if (sheaf_option_integer(ctx, "digits") > MOST_DIGITS)
        return sheaf_option_fail(ctx, "digits", "it must be at most %d", MOST_DIGITS);
    return 0;
}

static const struct sheaf_option options[] = {
    {"dir", SHEAF_TEXT, NULL, "The partitions' directory: iteration i reads dir/((i-1)/blen+1)"},
    {"blen", SHEAF_COUNT, "1", "Rows or columns in a partition"},
    {"variable", SHEAF_TEXT, "i", "The loop variable, when writing"},
    {"digits", SHEAF_INTEGER, "0", "Pad numbers with zeroes to this width, when writing"},
    {0},
};
static const struct sheaf_format ops = {.match = match, .read = read_tasks, .write = write_plan};
SHEAF_FORMAT(ops, .name = "parfor", .summary = "SystemML's SET and RANGE task lines",
             .options = options, .open = check_options);
