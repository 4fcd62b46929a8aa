/* Parsing a command's flags. */
#include "cli/flags.h"
#include "core/host/state.h"
#include "engine/settings/settings.h"
#include <stdio.h>
#include <string.h>

static const struct flag input_flags[] = {
    {"from", 0, "FORMAT", "The input's format; by default it is told from the name and content"},
    {"command", 0, "TEMPLATE", "Make a task of each line, row or split: {}, {name}, {i}"},
    {"with", 0, "NAME=a,b,c", "Repeat every task for each value, or for a range; may repeat"},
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

/* Returns NULL if an earlier flag has the name. */
static struct known_flag *add_flag(struct flag_set *set, const struct flag *flag)
{
    struct known_flag *known = &set->at[set->count];
    *known = (struct known_flag){.flag = *flag};
    snprintf(known->name, sizeof known->name, "%s", flag->name);
    for (char *at = known->name; (at = strchr(at, '_'));)
        *at = '-';
    if (find_flag(set, known->name, strlen(known->name)))
        return NULL;
    known->flag.name = known->name;
    set->count++;
    return known;
}

static void add_flags(struct flag_set *set, const struct flag *flags)
{
    for (; flags && flags->name; flags++)
        add_flag(set, flags);
}

static void add_settings(struct flag_set *set, size_t section, const char *only)
{
    for (const struct sheaf_option *option = sections[section].options; option->key; option++) {
        const char *key = option->key;
        if ((only && strcmp(key, only) != 0) || (section == SECTION_PLUGINS && !kind_named(key)))
            continue;
        struct flag flag = {.name = key, .help = option->help};
        if (option->type != SHEAF_BOOL)
            flag.value = section == SECTION_PLUGINS ? "NAME" : option_placeholder(option);
        if (strcmp(key, "slots") == 0 || strcmp(key, "keep_order") == 0)
            flag.letter = flag.value ? 'j' : 'k';
        struct known_flag *known = add_flag(set, &flag);
        if (known) {
            known->section = sections[section].name;
            known->key = key;
        }
    }
}

void flags_of(const struct command *command, struct flag_set *set)
{
    set->count = 0;
    add_flags(set, command->flags);
    if (command->takes & TAKES_INPUT)
        add_flags(set, input_flags);
    if (command->takes & TAKES_DIRECTORY)
        add_flags(set, directory_flags);
    if (command->takes & TAKES_SETTINGS)
        add_settings(set, SECTION_RUN, NULL);
    add_settings(set, SECTION_PLUGINS, command->takes & TAKES_SETTINGS ? NULL : "codec");
    add_flags(set, common_flags);
}

struct parser {
    struct sheaf_ctx *ctx;
    const struct flag_set *set;
    struct call *call;
    char **next; /* the arguments not yet seen, then NULL */
    size_t capacity;
};

static int refuse_flag(const struct parser *parser, const char *argument)
{
    const char *names[MOST_FLAGS], *command = parser->call->command->name;
    char given[64];
    snprintf(given, sizeof given, "%.*s", (int)strcspn(argument, "="), argument);
    for (size_t i = 0; i < parser->set->count; i++)
        names[i] = parser->set->at[i].name;
    const char *nearest = sheaf_nearest(given + strspn(given, "-"), names, parser->set->count);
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
    if (flag->value && !attached && !*parser->next)
        return sheaf_fail(parser->ctx, "--%s needs a value: %s", flag->name, flag->value);
    if (SHEAF_RESERVE(parser->ctx, call->given, parser->capacity, call->given_count + 1) < 0)
        return -1;
    const char *value = !flag->value ? "" : attached ? attached : *parser->next++;
    if (flag->letter && flag->value && !*value)
        return sheaf_fail(parser->ctx, "--%s needs a value: %s", flag->name, flag->value);
    call->given[call->given_count++] = (struct given_flag){flag, value};
    return 0;
}

static int take_long(struct parser *parser, const char *argument)
{
    const char *name = argument + 2, *equals = strchr(name, '=');
    const struct flag *flag = find_flag(parser->set, name, strcspn(name, "="));
    return flag ? take_flag(parser, flag, equals ? equals + 1 : NULL)
                : refuse_flag(parser, argument);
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

int parse_call(struct sheaf_ctx *ctx, const struct flag_set *set, int argc, char **argv,
               struct call *call)
{
    struct parser parser = {.ctx = ctx, .set = set, .call = call, .next = argv};
    if (!(call->operands = sheaf_alloc(ctx, (size_t)argc + 1, sizeof *call->operands)))
        return -1;
    for (bool flags_ended = false; *parser.next;) {
        char *argument = *parser.next++;
        /* No flag is a digit, so a range may start below zero. */
        if (flags_ended || argument[0] != '-' || strchr("0123456789", argument[1]))
            call->operands[call->operand_count++] = argument;
        else if (strcmp(argument, "--") == 0)
            flags_ended = true;
        else if ((argument[1] == '-' ? take_long : take_letters)(&parser, argument) < 0)
            return -1;
    }
    return 0;
}

void call_free(struct call *call)
{
    free(call->operands);
    free(call->given);
}

const char *flag_value(const struct call *call, const char *name)
{
    for (size_t i = call->given_count; i-- > 0;)
        if (strcmp(call->given[i].flag->name, name) == 0)
            return call->given[i].value;
    return NULL;
}

const char **flag_values(struct sheaf_ctx *ctx, const struct call *call, const char *name)
{
    const char **values = sheaf_alloc(ctx, call->given_count + 1, sizeof *values);
    for (size_t i = 0, count = 0; values && i < call->given_count; i++)
        if (strcmp(call->given[i].flag->name, name) == 0)
            values[count++] = call->given[i].value;
    return values;
}
