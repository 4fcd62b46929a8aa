/* Short texts: units, shell words and lines, templates, values, choices of plugin, and INI files.
 */
#include "engine/exec/simple_line.h"
#include "engine/plan/template/pattern.h"
#include "engine/plan/template/unfilled.h"
#include "engine/plan/template/with.h"
#include "fuzz.h"
#include <string.h>

static int parse_units(const struct trial *trial, const char *choice)
{
    (void)choice;
    double real;
    int64_t integer;
    bool flag;
    struct sheaf_range range;
    sheaf_parse_real(trial->bytes, &real);
    sheaf_parse_bool(trial->bytes, &flag);
    sheaf_parse_range(trial->bytes, &range);
    struct sheaf_sequence sequence;
    if (sheaf_parse_sequence(trial->bytes, &sequence))
        REQUIRE(trial->ctx, *sheaf_sequence_value(&sequence, 0).text &&
                                *sheaf_sequence_value(&sequence, sequence.range.count - 1).text);
    if (sheaf_parse_integer(trial->bytes, &integer))
        REQUIRE(trial->ctx, strtoll(sheaf_show_integer(integer).text, NULL, 10) == integer);
    if (sheaf_parse_duration(trial->bytes, &real))
        REQUIRE(trial->ctx, real >= 0 && real < 1e9 && *sheaf_show_duration(real).text);
    if (sheaf_parse_size(trial->bytes, &integer))
        REQUIRE(trial->ctx, integer >= 0 && *sheaf_show_size((double)integer).text);
    return 0;
}

static int parse_words(const struct trial *trial, const char *choice)
{
    (void)choice;
    SHEAF_AUTOTEXT struct sheaf_text words = {0}, quoted = {0};
    sheaf_command_words(trial->bytes, &words);

    sheaf_text_clear(&words);
    sheaf_text_add_word(&quoted, trial->bytes);
    REQUIRE(trial->ctx, sheaf_command_words(quoted.data, &words) == 1);
    REQUIRE(trial->ctx, strcmp(words.data, trial->bytes) == 0);
    return 0;
}

/* A word in quotes means itself, wherever it stands. */
static int parse_line(const struct trial *trial, const char *choice)
{
    (void)choice;
    struct simple_line line = {0};
    if (simple_line_parse(&line, trial->bytes))
        REQUIRE(trial->ctx, line.words.length > 0);

    SHEAF_AUTOTEXT struct sheaf_text command = {0};
    sheaf_text_add(&command, "A=1 program > ");
    sheaf_text_add_word(&command, trial->bytes);
    if (simple_line_parse(&line, command.data))
        REQUIRE(trial->ctx, strcmp(line.paths.data, trial->bytes) == 0);
    simple_line_free(&line);
    return 0;
}

/* The first line is the value of {}, and the rest is the template. */
static int parse_template(const struct trial *trial, const char *choice)
{
    (void)choice;
    struct sheaf_ctx *ctx = trial->ctx;
    SHEAF_AUTOFREE char *value = sheaf_strdup(ctx, trial->bytes);
    char *text = value;
    strsep(&text, "\n");
    struct vocabulary vocabulary = {.names = sheaf_names_new(ctx)};
    vocabulary_add_folded(&vocabulary, "", 0);
    vocabulary_add_folded(&vocabulary, "n", 1);

    struct pattern pattern = {0};
    REQUIRE(ctx, pattern_scan(ctx, &pattern, &vocabulary, text ? text : "") == 0);
    for (size_t i = 0, done = 0; i < pattern.count; done = pattern.holes[i++].end)
        REQUIRE(ctx,
                done <= pattern.holes[i].start && pattern.text[pattern.holes[i].end - 1] == '}');
    warn_of_unfilled(ctx, &vocabulary, pattern.text, "");
    const char *command =
        pattern_fill(ctx, &pattern, (struct filling){.values = (const char *[]){value, "7"}});
    pattern_free(&pattern);
    sheaf_names_free(vocabulary.names);
    return command ? 0 : -1;
}

static int parse_with(const struct trial *trial, const char *choice)
{
    (void)choice;
    struct axes axes;
    const char *value;
    int status = axes_parse(trial->ctx, &axes, (const char *[]){trial->bytes, NULL});
    if (status == 0)
        axes_choose(&axes, axes.combinations - 1, &value);
    axes_free(&axes);
    return status;
}

/* Each line is a word of a one-liner. There are few, and no files of values. */
static int parse_arguments(const struct trial *trial, const char *choice)
{
    (void)choice;
    if (strstr(trial->bytes, "::::"))
        return 0;
    SHEAF_AUTOFREE char *copy = sheaf_strdup(trial->ctx, trial->bytes);
    char *rest = copy;
    const char *words[16] = {0}, *command = strsep(&rest, "\n");
    for (size_t i = 0; rest && i < SHEAF_COUNT_OF(words) - 1; i++)
        words[i] = strsep(&rest, "\n");
    struct sheaf_read_options options = {.size = sizeof options,
                                         .command = command,
                                         .arguments = words,
                                         .values_per_task = trial->length % 3};
    struct sheaf_workflow *flow = sheaf_workflow_read_with(trial->ctx, "arguments", &options);
    int status = flow ? 0 : -1;
    sheaf_workflow_free(flow);
    return status;
}

static int parse_choice(const struct trial *trial, const char *choice)
{
    (void)choice;
    SHEAF_AUTOCLOSE struct sheaf_ctx *plugin =
        sheaf_open(trial->ctx, SHEAF_KIND_CLUSTERER, trial->bytes);
    return plugin ? 0 : -1;
}

static int parse_settings(const struct trial *trial, const char *choice)
{
    (void)choice;
    struct sheaf_ctx *host = sheaf_host_new(NULL);
    int status = sheaf_host_read_config(host, trial->path);
    /* Checking loads plugins, which must never come from a directory that the fuzzer made up. */
    if (status == 0 && !strcasestr(trial->bytes, "path") && strlen(trial->bytes) == trial->length)
        status = sheaf_host_check(host);
    if (status < 0)
        context_adopt_failure(trial->ctx, host);
    sheaf_host_free(host);
    return status;
}

const struct parser parsers[] = {
    {'u', parse_units, NULL},    {'w', parse_words, NULL},     {'l', parse_line, NULL},
    {'t', parse_template, NULL}, {'a', parse_arguments, NULL}, {'W', parse_with, NULL},
    {'c', parse_choice, NULL},   {'i', parse_settings, NULL},  {0},
};
