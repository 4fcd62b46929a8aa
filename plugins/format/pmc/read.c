/* Reading TASK and EDGE lines. Forwarded output becomes the shell's own redirections. */
#include "../pegasus-common/settings.h"
#include "../pegasus-common/words.h"
#include "pmc.h"
#include <math.h>
#include <string.h>
#include <strings.h>

/* The descriptors that every shell can redirect. */
enum { FIRST_PIPE = 3, LAST_PIPE = 9 };

struct reader {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    struct sheaf_workflow *flow;
    bool sets_variables;
    struct annotation annotation;
    struct sheaf_text command;

    /* Of the task being read. */
    uint32_t task;
    int next_pipe;
    struct sheaf_text pipes, copies; /* what follows its words in its command */
};

#define fail(self, ...)                                                                            \
    sheaf_fail_at((self)->ctx, sheaf_input_name((self)->in), sheaf_input_line_number((self)->in),  \
                  __VA_ARGS__)

static int read_request(struct reader *self, const char *option, const char *value,
                        enum sheaf_number_field field, double unit)
{
    double amount;
    if (!sheaf_parse_real(value, &amount) || amount < 0)
        return fail(self, "%s is \"%s\", which is not a number from 0 up", option, value);
    return amount > 0 ? sheaf_task_set_number(self->flow, self->task, field, ceil(amount) * unit)
                      : 0;
}

static int read_memory(struct reader *self, const char *option, char *value)
{
    return read_request(self, option, value, SHEAF_TASK_MEMORY, MEGABYTE);
}

static int read_cpus(struct reader *self, const char *option, char *value)
{
    return read_request(self, option, value, SHEAF_TASK_CORES, 1);
}

static int read_tries(struct reader *self, const char *option, char *value)
{
    int64_t tries;
    if (!sheaf_parse_integer(value, &tries) || tries < 1)
        return fail(self, "%s is \"%s\", which is not a whole number above 0", option, value);
    return sheaf_task_set_number(self->flow, self->task, SHEAF_TASK_TRIES, (double)tries);
}

static int read_priority(struct reader *self, const char *option, char *value)
{
    int64_t priority;
    if (!sheaf_parse_integer(value, &priority))
        return fail(self, "%s is \"%s\", which is not a whole number", option, value);
    return sheaf_task_append_pair(self->flow, self->task, SHEAF_TASK_PROPERTIES, PRIORITY, value);
}

/* Cuts FROM=FILE in two, and returns FILE; or NULL. */
static const char *split_forward(struct reader *self, const char *option, char *value)
{
    char *equals = strchr(value, '=');
    if (!equals || equals == value || !equals[1]) {
        fail(self, "%s is \"%s\", which is not two names with = between them", option, value);
        return NULL;
    }
    *equals = '\0';
    return equals + 1;
}

static int read_pipe_forward(struct reader *self, const char *option, char *value)
{
    const char *file = split_forward(self, option, value);
    if (!file)
        return -1;
    if (self->next_pipe > LAST_PIPE)
        return sheaf_task_set_text(self->flow, self->task, SHEAF_TASK_OBSTACLE,
                                   "it forwards more than 7 pipes");
    int descriptor = self->next_pipe++;
    sheaf_text_printf(&self->pipes, " %d>>", descriptor);
    sheaf_text_add_word(&self->pipes, file);
    return sheaf_task_append_pair(self->flow, self->task, SHEAF_TASK_ENV, value,
                                  sheaf_show_integer(descriptor).text);
}

/* After success the file is moved to the end of its destination. It need not exist. */
static int read_file_forward(struct reader *self, const char *option, char *value)
{
    const char *destination = split_forward(self, option, value);
    if (!destination)
        return -1;
    const char *const pieces[] = {" && if [ -e ", value,       " ]; then cat <", value,
                                  " >>",          destination, " && rm -- ",     value};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i += 2) {
        sheaf_text_add(&self->copies, pieces[i]);
        sheaf_text_add_word(&self->copies, pieces[i + 1]);
    }
    sheaf_text_add(&self->copies, "; fi");
    return 0;
}

static int read_option(struct reader *self, const char *option, char *value)
{
    static const struct {
        const char *brief, *full;
        int (*read)(struct reader *self, const char *option, char *value);
    } options[] = {
        {"-m", "--request-memory", read_memory},
        {"-c", "--request-cpus", read_cpus},
        {"-t", "--tries", read_tries},
        {"-p", "--priority", read_priority},
        {"-f", "--pipe-forward", read_pipe_forward},
        {"-F", "--file-forward", read_file_forward},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (strcmp(option, options[i].brief) == 0 || strcmp(option, options[i].full) == 0)
            return value ? options[i].read(self, option, value)
                         : fail(self, "%s has no value", option);
    return fail(self, "unknown option \"%s\"; a TASK takes -m, -c, -t, -p, -f and -F", option);
}

static void set_variables(struct reader *self, const char *id)
{
    double cpus = sheaf_task_number(self->flow, self->task, SHEAF_TASK_CORES, 1);
    double megabytes = sheaf_task_number(self->flow, self->task, SHEAF_TASK_MEMORY, 0) / MEGABYTE;
    sheaf_task_append_pair(self->flow, self->task, SHEAF_TASK_ENV, "PMC_TASK", id);
    sheaf_task_append_pair(self->flow, self->task, SHEAF_TASK_ENV, "PMC_CPUS",
                           sheaf_show_integer((int64_t)cpus).text);
    sheaf_task_append_pair(self->flow, self->task, SHEAF_TASK_ENV, "PMC_MEMORY",
                           sheaf_show_integer((int64_t)megabytes).text);
}

static int set_command(struct reader *self, const char *program, struct word_reader *words)
{
    sheaf_text_clear(&self->command);
    sheaf_text_add_word(&self->command, program);
    add_remaining_words(words, &self->command);
    if (words->unclosed)
        return fail(self, "a quote is not closed");
    const char *pipes = sheaf_text_get(self->ctx, &self->pipes);
    const char *copies = sheaf_text_get(self->ctx, &self->copies);
    if (!pipes || !copies)
        return -1;
    sheaf_text_add(&self->command, pipes);
    sheaf_text_add(&self->command, copies);
    const char *command = sheaf_text_get(self->ctx, &self->command);
    return command ? sheaf_task_set_text(self->flow, self->task, SHEAF_TASK_COMMAND, command) : -1;
}

/* Ids are cut at blanks alone: quotes mean nothing in them. */
static char *next_id(char **rest)
{
    char *id = *rest + strspn(*rest, " \t");
    *rest = id + strcspn(id, " \t");
    if (**rest)
        *(*rest)++ = '\0';
    return id;
}

static int read_task(struct reader *self, char *rest)
{
    const char *id = next_id(&rest);
    const char *kind = sheaf_text_get(self->ctx, &self->annotation.kind);
    self->task = sheaf_task_add(self->flow, id, sheaf_input_line_number(self->in));
    if (!kind || self->task == SHEAF_NONE)
        return -1;
    if (*kind)
        sheaf_task_set_text(self->flow, self->task, SHEAF_TASK_KIND, kind);
    sheaf_task_bind(self->flow, self->task, "id", id);
    annotation_clear(&self->annotation);
    sheaf_text_clear(&self->pipes);
    sheaf_text_clear(&self->copies);
    self->next_pipe = FIRST_PIPE;

    struct word_reader words = {.at = rest, .quoting = PMC_QUOTING};
    const char *word;
    while ((word = next_word(&words)) && word[0] == '-')
        if (read_option(self, word, next_word(&words)) < 0)
            return -1;
    if (!word)
        return fail(self, "task \"%s\" has no program", id);
    if (self->sets_variables)
        set_variables(self, id);
    return set_command(self, word, &words);
}

static int read_edge(struct reader *self, char *rest)
{
    const char *parent = next_id(&rest);
    const char *child = next_id(&rest);
    if (!*child || *next_id(&rest))
        return fail(self, "an EDGE takes one parent and one child");
    return sheaf_edge_add_ids(self->flow, parent, child, sheaf_input_line_number(self->in));
}

static int read_line(struct reader *self, char *line)
{
    line += strspn(line, " \t");
    if (*line == '#')
        read_annotation(&self->annotation, line);
    if (*line == '#' || !*line)
        return 0;
    const char *keyword = next_id(&line);
    if (strcasecmp(keyword, "TASK") == 0)
        return read_task(self, line);
    if (strcasecmp(keyword, "EDGE") == 0)
        return read_edge(self, line);
    return fail(self, "expected TASK or EDGE, not \"%.40s\"%s", keyword,
                strcasecmp(keyword, "JOB") == 0 ? "; DAGMan's files are not read" : "");
}

int pmc_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct reader self = {
        .ctx = ctx, .in = in, .flow = flow, .sets_variables = sheaf_option_bool(ctx, "variables")};
    int result;
    for (char *line; (result = sheaf_input_line(in, &line)) > 0;)
        if ((result = read_line(&self, line)) < 0)
            break;
    annotation_free(&self.annotation);
    sheaf_text_free(&self.command);
    sheaf_text_free(&self.pipes);
    sheaf_text_free(&self.copies);
    return result;
}
