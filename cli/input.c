/* From a command line to a workflow: a file, a range, or a one-liner. */
#include "cli/cli.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct request {
    const char *input; /* NULL for a one-liner */
    struct sheaf_read_options options;
    struct sheaf_text template;
    const char **with, **each;
};

static void request_free(struct request *self)
{
    sheaf_text_free(&self->template);
    free(self->with);
    free(self->each);
}

bool is_separator(const char *word)
{
    size_t colons = strspn(word, ":");
    return (colons == 3 || colons == 4) && (!word[colons] || strcmp(word + colons, "+") == 0);
}

bool has_separator(const struct call *call)
{
    for (int i = 0; i < call->operand_count; i++)
        if (is_separator(call->operands[i]))
            return true;
    return false;
}

/* Several words are joined, and the shell reads them again, as with GNU parallel. */
static int take_template(struct sheaf_ctx *ctx, struct request *self, char *const *words, int count)
{
    if (count > 0 && self->options.command)
        return sheaf_fail(ctx, "\"%s\" and --command both give the command", *words);
    for (int i = 0; i < count; i++)
        sheaf_text_printf(&self->template, "%s%s", i ? " " : "", words[i]);
    if (count > 0 && !(self->options.command = sheaf_text_get(ctx, &self->template)))
        return -1;
    return 0;
}

static int take_operands(struct sheaf_ctx *ctx, struct request *self, const struct call *call)
{
    char *const *words = call->operands;
    int count = 0;
    while (count < call->operand_count && !is_separator(words[count]))
        count++;
    if (count < call->operand_count) {
        self->options.arguments = (const char *const *)words + count;
        return take_template(ctx, self, words, count);
    }
    if (count > 1)
        return sheaf_fail(ctx,
                          "%s did not expect \"%s\"; put values after :::, and see sheaf %s --help",
                          call->command->name, words[1], call->command->name);
    bool has_values = *self->with || *self->each;
    if (count == 0 && !has_values)
        return sheaf_fail(ctx, "%s needs INPUT; see sheaf %s --help", call->command->name,
                          call->command->name);
    if (count == 1 && has_values && !self->options.command && strchr(*words, '{') &&
        access(*words, F_OK) < 0)
        return take_template(ctx, self, words, count);
    self->input = *words;
    return 0;
}

static void choose_format(struct sheaf_ctx *ctx, struct request *self, const struct call *call)
{
    const char **format = &self->options.format;
    struct sheaf_sequence sequence;
    if (!self->input || (*format ? **format : sheaf_host_get(ctx, "plugins", "from") != NULL))
        return;
    if (flag_value(call, "null"))
        *format = "lines";
    else if (sheaf_parse_sequence(self->input, &sequence) && access(self->input, F_OK) < 0)
        *format = "range,pad=yes";
}

/* Call request_free() even if this fails. */
static int request_make(struct sheaf_ctx *ctx, struct request *self, const struct call *call)
{
    *self = (struct request){.with = flag_values(ctx, call, "with"),
                             .each = flag_values(ctx, call, "each")};
    int64_t per_task = flag_count(ctx, call, "max-args");
    self->options = (struct sheaf_read_options){.size = sizeof self->options,
                                                .format = flag_value(call, "from"),
                                                .command = flag_value(call, "command"),
                                                .with = self->with,
                                                .each = self->each,
                                                .values_per_task = (uint32_t)per_task};
    if (!self->with || !self->each || per_task < 0 || take_operands(ctx, self, call) < 0)
        return -1;
    choose_format(ctx, self, call);
    return 0;
}

struct sheaf_workflow *read_piece(struct sheaf_ctx *ctx, const struct call *call,
                                  const struct sheaf_text *piece)
{
    struct request self;
    int result = request_make(ctx, &self, call);
    self.options.bytes = piece->data;
    self.options.length = piece->length;
    struct sheaf_workflow *flow =
        result < 0 ? NULL : sheaf_workflow_read_with(ctx, self.input, &self.options);
    request_free(&self);
    return flow;
}

struct sheaf_workflow *read_input(struct sheaf_ctx *ctx, const struct call *call)
{
    return read_piece(ctx, call, &(struct sheaf_text){0});
}

static bool must_keep_input(struct sheaf_ctx *ctx, const struct request *self)
{
    const char *format =
        self->options.format ? self->options.format : sheaf_host_get(ctx, "plugins", "from");
    struct stat status;
    return self->input && format && strcspn(format, ",") == strlen("splits") &&
           strncmp(format, "splits", strlen("splits")) == 0 &&
           (strcmp(self->input, "-") == 0 ||
            (stat(self->input, &status) == 0 && S_ISFIFO(status.st_mode)));
}

static struct sheaf_workflow *read_kept(struct sheaf_ctx *ctx, const struct request *self,
                                        char **directory)
{
    char *kept = sheaf_run_keep_input(ctx, self->input, self->options.command, *directory);
    struct sheaf_workflow *flow = kept ? sheaf_workflow_read_with(ctx, kept, &self->options) : NULL;
    if (kept) {
        *strrchr(kept, '/') = '\0';
        free(*directory);
        *directory = kept;
    }
    return flow;
}

/* If the run cannot be opened, starting it will say why. */
static struct sheaf_workflow *read_as_before(struct sheaf_ctx *ctx, struct request *self,
                                             const char *directory)
{
    SHEAF_AUTOFREE char *found =
        directory ? NULL : sheaf_run_find(ctx, self->input, self->options.command);
    if (!directory && !(directory = found))
        return NULL;
    struct sheaf_run *earlier =
        access(directory, F_OK) == 0 ? sheaf_run_open(ctx, directory) : NULL;
    sheaf_recover(ctx);
    self->options.earlier = earlier ? sheaf_run_workflow(earlier) : NULL;
    struct sheaf_workflow *flow = sheaf_workflow_read_with(ctx, self->input, &self->options);
    sheaf_run_close(earlier);
    return flow;
}

static struct sheaf_workflow *read_for_run(struct sheaf_ctx *ctx, struct request *self,
                                           const struct call *call, char **directory)
{
    if (must_keep_input(ctx, self) && !flag_value(call, "dry-run"))
        return read_kept(ctx, self, directory);
    if (self->options.values_per_task > 1 && self->options.command && !flag_value(call, "fresh"))
        return read_as_before(ctx, self, *directory);
    return sheaf_workflow_read_with(ctx, self->input, &self->options);
}

struct sheaf_workflow *read_input_to_run(struct sheaf_ctx *ctx, const struct call *call,
                                         char **directory)
{
    const char *given = flag_value(call, "directory");
    if (given && !(*directory = sheaf_strdup(ctx, given)))
        return NULL;
    struct request self;
    struct sheaf_workflow *flow =
        request_make(ctx, &self, call) < 0 ? NULL : read_for_run(ctx, &self, call, directory);
    request_free(&self);
    return flow;
}
