/* Parsing a command's flags. */
#include "cli/flags.h"
#include "engine/settings/settings.h"
#include <stdio.h>
#include <string.h>

static const struct flag input_flags[] = {
    {"from", 0, "FORMAT", "The input's format; by default it is told from the name and content"},
    {"command", 0, "TEMPLATE", "Make a task of each line, row or split: {}, {name}, {i}"},
    {"with", 0, "NAME=a,b,c", "Repeat every task for each value, or for a range; may repeat"},
    {"each", 0, "SOURCE", "A table or NAME=a,b,c, whose values the steps name; may repeat"},
    {"max-args", 'n', "N", "Put up to N values in each task"},
    {"null", '0', NULL, "Values end at NUL bytes, as from find -print0"},
    {0},
};

static const struct flag directory_flags[] = {
    {"directory", 'd', "DIR", "The run directory; by default one under .sheaf/"},
    {0},
};

static const struct flag common_flags[] = {
    {"config", 'c', "FILE", "Read settings from an INI file; may repeat"},
    {"set", 's', "SECTION.KEY=VALUE", "Set one value; may repeat"},
    {"help", 'h', NULL, "Show this help"},
    {0},
};

static const struct flag *find_flag(const struct flag_set *set, const char *name, size_t length)
{
    for (const struct known_flag *known = set->at; known < set->at + set->count; known++)
        if (strlen(known->name) == length && strncmp(known->name, name, length) == 0)
            return &known->flag;
    return NULL;
}

/* Of two flags with one name, the first stands. */
static int add_flag(struct sheaf_ctx *ctx, struct flag_set *set, struct known_flag known)
{
    if (strlen(known.flag.name) >= sizeof known.name)
        return sheaf_fail_system(ctx, 0, "the name of the flag --%s is too long", known.flag.name);
    for (size_t i = 0; known.flag.name[i]; i++)
        known.name[i] = (char)(known.flag.name[i] == '_' ? '-' : known.flag.name[i]);
    if (find_flag(set, known.name, strlen(known.name)))
        return 0;
    if (SHEAF_RESERVE(ctx, set->at, set->capacity, set->count + 1) < 0)
        return -1;
    set->at[set->count++] = known;
    return 0;
}

static int add_flags(struct sheaf_ctx *ctx, struct flag_set *set, const struct flag *flags)
{
    for (; flags && flags->name; flags++)
        if (add_flag(ctx, set, (struct known_flag){.flag = *flags}) < 0)
            return -1;
    return 0;
}

static struct known_flag flag_for_setting(size_t section, const struct sheaf_option *option)
{
    struct flag flag = {.name = option->key, .help = option->help};
    if (section == SECTION_PLUGINS)
        flag.value = "NAME";
    else if (option->type != SHEAF_BOOL)
        flag.value = option_placeholder(option);
    if (strcmp(option->key, "slots") == 0)
        flag.letter = 'j';
    if (strcmp(option->key, "keep_order") == 0)
        flag.letter = 'k';
    return (struct known_flag){.flag = flag, .section = sections[section].name, .key = option->key};
}

static bool has_flag(const struct command *command, size_t section, const char *key)
{
    if (section == SECTION_PLUGINS && !kind_named(key))
        return false;
    return (command->takes & TAKES_SETTINGS) || kind_named(key) == SHEAF_KIND_CODEC;
}

static int add_settings(struct sheaf_ctx *ctx, struct flag_set *set, const struct command *command,
                        size_t section)
{
    for (const struct sheaf_option *option = sections[section].options; option->key; option++)
        if (has_flag(command, section, option->key) &&
            add_flag(ctx, set, flag_for_setting(section, option)) < 0)
            return -1;
    return 0;
}

int flags_of(struct sheaf_ctx *ctx, const struct command *command, struct flag_set *set)
{
    *set = (struct flag_set){0};
    if (add_flags(ctx, set, command->flags) < 0)
        return -1;
    if ((command->takes & TAKES_INPUT) && add_flags(ctx, set, input_flags) < 0)
        return -1;
    if ((command->takes & TAKES_DIRECTORY) && add_flags(ctx, set, directory_flags) < 0)
        return -1;
    if (add_settings(ctx, set, command, SECTION_RUN) < 0 ||
        add_settings(ctx, set, command, SECTION_PLUGINS) < 0 ||
        add_flags(ctx, set, common_flags) < 0)
        return -1;
    /* Only now has the array stopped moving. */
    for (size_t i = 0; i < set->count; i++)
        set->at[i].flag.name = set->at[i].name;
    return 0;
}

struct parser {
    struct sheaf_ctx *ctx;
    const struct flag_set *set;
    struct call *call;
    char **next; /* the arguments not yet seen, then NULL */
    size_t capacity;
    bool in_values;            /* past a ::: */
    const char *flag_in_doubt; /* the first after an operand that might be a program */
};

static int refuse_flag(const struct parser *parser, const char *argument)
{
    const char *command = parser->call->command->name;
    SHEAF_AUTOFREE const char **names = sheaf_alloc(parser->ctx, parser->set->count, sizeof *names);
    if (!names)
        return -1;
    char given[64];
    snprintf(given, sizeof given, "%.*s", (int)strcspn(argument, "="), argument);
    for (size_t i = 0; i < parser->set->count; i++)
        names[i] = parser->set->at[i].name;
    const char *nearest = sheaf_nearest(given + strspn(given, "-"), names, parser->set->count);
    if (parser->in_values)
        return sheaf_fail(parser->ctx,
                          "%s has no flag %s; if it is a value, put -- before the :::", command,
                          given);
    if (nearest)
        return sheaf_fail(parser->ctx, "%s has no flag %s; did you mean --%s?", command, given,
                          nearest);
    return sheaf_fail(parser->ctx, "%s has no flag %s; see sheaf %s --help", command, given,
                      command);
}

/* `attached` is what followed the flag in its own argument, or NULL. */
static int take_flag(struct parser *parser, const struct flag *flag, const char *attached)
{
    struct call *call = parser->call;
    if (attached && !flag->value)
        return sheaf_fail(parser->ctx, "--%s takes no value", flag->name);
    const char *value = "";
    if (flag->value) {
        value = attached ? attached : *parser->next++;
        if (!value || (flag->letter && !*value))
            return sheaf_fail(parser->ctx, "--%s needs a value: %s", flag->name, flag->value);
    }
    if (SHEAF_RESERVE(parser->ctx, call->given, parser->capacity, call->given_count + 1) < 0)
        return -1;
    call->given[call->given_count++] = (struct given_flag){flag, value};
    return 0;
}

static int take_long(struct parser *parser, const char *argument)
{
    const char *name = argument + 2, *equals = strchr(name, '=');
    const struct flag *flag = find_flag(parser->set, name, strcspn(name, "="));
    if (!flag)
        return refuse_flag(parser, argument);
    return take_flag(parser, flag, equals ? equals + 1 : NULL);
}

static int take_letters(struct parser *parser, const char *argument)
{
    for (const char *letter = argument + 1; *letter; letter++) {
        const struct known_flag *known = parser->set->at;
        while (known->flag.letter != *letter)
            if (++known == parser->set->at + parser->set->count)
                return refuse_flag(parser, argument);
        if (known->flag.value)
            return take_flag(parser, &known->flag, letter[1] ? letter + 1 : NULL);
        if (take_flag(parser, &known->flag, NULL) < 0)
            return -1;
    }
    return 0;
}

/* No flag but -0 is a digit, so a range may start below zero. */
static bool is_operand(const struct parser *parser, const char *argument)
{
    if (strcmp(argument, "-0") == 0)
        return parser->in_values;
    return argument[0] != '-' || strchr("0123456789", argument[1]);
}

/* In `sheaf run gzip -k ::: *`, either might be meant to have the -k. */
static int take_operand(struct parser *parser, char *argument)
{
    struct call *call = parser->call;
    if (!parser->in_values && is_separator(argument) && parser->flag_in_doubt)
        return sheaf_fail(
            parser->ctx,
            "is %s for sheaf or for %s? Put sheaf's flags first, and the command in quotes",
            parser->flag_in_doubt, *call->operands);
    parser->in_values |= is_separator(argument);
    call->operands[call->operand_count++] = argument;
    return 0;
}

static int take_dashed(struct parser *parser, const char *argument)
{
    const struct call *call = parser->call;
    if (call->operand_count > 0 && !strpbrk(*call->operands, " {") && !parser->flag_in_doubt)
        parser->flag_in_doubt = argument;
    return argument[1] == '-' ? take_long(parser, argument) : take_letters(parser, argument);
}

int parse_call(struct sheaf_ctx *ctx, const struct flag_set *set, int argc, char **argv,
               struct call *call)
{
    struct parser parser = {.ctx = ctx, .set = set, .call = call, .next = argv};
    if (!(call->operands = sheaf_alloc(ctx, (size_t)argc + 1, sizeof *call->operands)))
        return -1;
    int result = 0;
    for (bool flags_ended = false; result == 0 && *parser.next;) {
        char *argument = *parser.next++;
        call->literal_operands += flags_ended;
        if (flags_ended || is_operand(&parser, argument))
            result = take_operand(&parser, argument);
        else if (strcmp(argument, "--") == 0)
            flags_ended = true;
        else
            result = take_dashed(&parser, argument);
    }
    return result;
}

void call_free(struct call *call)
{
    free(call->operands);
    free(call->given);
}
