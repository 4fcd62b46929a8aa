/* A list: one shell command on each line or, with --command, one value. */
#include "advice.h"
#include "syntax.h"
#include <sheaf/format.h>
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    /* Where the plugin for one of these is missing, its lines must not be run as commands. */
    static const char *const structured[] = {"csv", "tsv", "json", "xml",
                                             "dax", "yml", "yaml", "steps"};
    (void)head;
    (void)length;
    for (size_t i = 0; i < SHEAF_COUNT_OF(structured); i++)
        if (strcmp(suffix, structured[i]) == 0)
            return SHEAF_MATCH_NONE;
    return SHEAF_MATCH_FALLBACK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Commands. */

struct listing {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    struct sheaf_workflow *flow;
    bool is_for_sh;
    struct advice advice;
    struct syntax syntax;
    struct sheaf_text joined;
    uint64_t doubtful_line; /* the last command's, if it ended in a backslash and a blank */
    uint64_t cutting_line;  /* an empty line or comment after a backslash, which ended that */
    bool has_joined_by_quote;
};

#define FAIL_AT(self, line, ...)                                                                   \
    sheaf_fail_at((self)->ctx, sheaf_input_name((self)->in), line, __VA_ARGS__)

/* A stray apostrophe would swallow the commands up to the next. */
static void warn_of_quote(struct listing *self, const char *next, uint64_t line)
{
    if (self->has_joined_by_quote || !syntax_is_in_quotes(&self->syntax) || !*next ||
        is_blank(*next))
        return;
    self->has_joined_by_quote = true;
    sheaf_warn(self->ctx, "%s:%s: a quote is left open, so the next line is part of this task",
               sheaf_input_name(self->in), sheaf_show_integer((int64_t)line).text);
}

/* The command that begins with this line, or NULL. */
static char *whole_command(struct listing *self, char *line)
{
    uint64_t first = sheaf_input_line_number(self->in);
    if (!self->is_for_sh || syntax_is_plain(line))
        return line;
    const char *open = syntax_add_line(&self->syntax, line);
    if (!open)
        return line;
    struct sheaf_text *joined = &self->joined;
    sheaf_text_clear(joined);
    sheaf_text_add(joined, line);
    int more = 1;
    while (open && joined->length <= SHEAF_MAX_LINE &&
           (more = sheaf_input_line(self->in, &line)) > 0) {
        warn_of_quote(self, line, first);
        sheaf_text_printf(joined, "\n%s", line);
        bool cuts = self->syntax.is_spliced && strchr("#", line[strspn(line, " \t")]);
        open = syntax_add_line(&self->syntax, line);
        self->cutting_line = cuts ? sheaf_input_line_number(self->in) : 0;
    }
    if (more < 0 || !sheaf_text_get(self->ctx, joined) ||
        !sheaf_text_get(self->ctx, &self->syntax.documents))
        return NULL;
    if (joined->length > SHEAF_MAX_LINE) {
        FAIL_AT(self, first, "the command is longer than the limit of %s%s%s",
                sheaf_show_size(SHEAF_MAX_LINE).text, open ? "; perhaps " : "", open ? open : "");
        return NULL;
    }
    /* At the very end the shell takes a word's backslash as it stands. */
    bool ends_word = self->syntax.is_spliced && self->syntax.in_word && self->syntax.depth == 0;
    if (!open || ends_word)
        return joined->data;
    FAIL_AT(self, first, "the file ends before this command does: %s", open);
    return NULL;
}

static int add_command(struct listing *self, char *start)
{
    uint64_t line = sheaf_input_line_number(self->in);
    char *command = whole_command(self, start);
    if (!command)
        return -1;
    /* Blanks round a command mean nothing to the shell, so they should not make it another task. */
    char *end = command + strlen(command);
    while (is_blank(end[-1]) && end[-2] != '\\')
        *--end = '\0';
    bool is_doubtful = end - command > 2 && is_blank(end[-1]) && is_blank(end[-3]);
    self->doubtful_line = is_doubtful && self->is_for_sh ? sheaf_input_line_number(self->in) : 0;
    if (self->is_for_sh)
        advise_on_command(&self->advice, command, line);
    uint32_t task = sheaf_task_add(self->flow, NULL, line);
    return sheaf_task_set_text(self->flow, task, SHEAF_TASK_COMMAND, command);
}

/* A blank after a backslash cannot be seen, and makes two halves of one command. */
static int check_doubtful(struct listing *self, const char *next)
{
    uint64_t line = self->doubtful_line;
    self->doubtful_line = 0;
    if (line && (is_blank(*next) || *next == '-'))
        return FAIL_AT(self, line,
                       "a blank follows the last backslash, so the command would not "
                       "go on to the next line; remove it, or write ' '");
    if (line)
        sheaf_warn(self->ctx,
                   "%s:%s: a blank follows the last backslash, so the command ends there",
                   sheaf_input_name(self->in), sheaf_show_integer((int64_t)line).text);
    return 0;
}

/* Commenting out one option of a command that goes on would leave the rest as a command. */
static int check_cut(struct listing *self, const char *next)
{
    uint64_t line = self->cutting_line;
    char first = next[strspn(next, " \t")];
    if (!line || !first || first == '#')
        return 0;
    self->cutting_line = 0;
    if (first == '-')
        return FAIL_AT(self, line,
                       "this line ends the command, though the one before it ends in a "
                       "backslash and options follow; remove it");
    if (is_blank(*next))
        sheaf_warn(self->ctx, "%s:%s: this line ends the command, despite the backslash before it",
                   sheaf_input_name(self->in), sheaf_show_integer((int64_t)line).text);
    return 0;
}

static int read_commands(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    if (!sheaf_workflow_format_was_named(flow) && refuse_build_file(ctx, in) < 0)
        return -1;
    struct listing self = {ctx, in, flow, sheaf_workflow_is_for_sh(flow), .advice = {ctx, in, 0}};
    char *line;
    int more;
    while ((more = sheaf_input_line(in, &line)) > 0 && (more = check_doubtful(&self, line)) == 0 &&
           (more = check_cut(&self, line)) == 0) {
        while (is_blank(*line))
            line++;
        if (*line == '#')
            advise_on_comment(&self.advice, line, sheaf_input_line_number(in));
        else if (*line && (more = add_command(&self, line)) < 0)
            break;
    }
    sheaf_text_free(&self.joined);
    sheaf_text_free(&self.syntax.documents);
    return more;
}

/* Values. */

static int add_item(struct sheaf_workflow *flow, const char *item, uint64_t number)
{
    uint32_t task = sheaf_task_add(flow, NULL, number);
    if (!sheaf_workflow_has_template(flow))
        return sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, item);
    sheaf_task_bind(flow, task, "", item);
    return sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, "", item);
}

static int read_values(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    bool has_comments = sheaf_option_bool(ctx, "comments");
    uint64_t comments = 0;
    char *line;
    int more;
    while ((more = sheaf_input_line(in, &line)) > 0) {
        char first = line[strspn(line, " \t")];
        if (first == '#' && has_comments)
            comments++;
        else if (first && add_item(flow, line, sheaf_input_line_number(in)) < 0)
            return -1;
    }
    /* No command starts with #, but a value may. */
    if (more == 0 && comments > 0)
        sheaf_warn(ctx, "%s: skipped %s %s with #", sheaf_input_name(in),
                   sheaf_show_count(comments).text,
                   comments == 1 ? "line that starts" : "lines that start");
    return more;
}

static int read_items(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    SHEAF_AUTOTEXT struct sheaf_text item = {0};
    for (uint64_t number = 1;;) {
        const char *bytes;
        ssize_t held = sheaf_input_peek(in, 1, &bytes);
        if (held < 0)
            return -1;
        size_t length = strnlen(bytes, (size_t)held);
        sheaf_text_add_bytes(&item, bytes, length);
        if (item.length > SHEAF_MAX_LINE)
            return sheaf_fail_at(ctx, sheaf_input_name(in), number,
                                 "the item is longer than the limit of %s",
                                 sheaf_show_size(SHEAF_MAX_LINE).text);
        sheaf_input_skip(in, length + (length < (size_t)held));
        if (held > 0 && length == (size_t)held)
            continue;
        if (!sheaf_text_get(ctx, &item) ||
            (item.length > 0 && add_item(flow, item.data, number) < 0))
            return -1;
        if (held == 0)
            return 0;
        if (++number > 2 * (uint64_t)SHEAF_MAX_TASKS)
            return sheaf_fail_at(ctx, sheaf_input_name(in), 0,
                                 "it holds more than the limit of %s items",
                                 sheaf_show_count(SHEAF_MAX_TASKS).text);
        sheaf_text_clear(&item);
    }
}

static int read_lines(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    if (sheaf_option_bool(ctx, "null"))
        return read_items(ctx, in, flow);
    return (sheaf_workflow_has_template(flow) ? read_values : read_commands)(ctx, in, flow);
}

static const struct sheaf_option options[] = {
    {"null", SHEAF_BOOL, "no", "Items end at NUL bytes, as from find -print0"},
    {"comments", SHEAF_BOOL, "yes", "Skip values that start with #"},
    {0},
};
static const struct sheaf_format ops = {.match = match, .read = read_lines};
SHEAF_FORMAT(ops, .name = "lines", .summary = "One shell command per line", .options = options);
