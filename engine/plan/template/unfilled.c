#include "engine/plan/template/unfilled.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
enum { NAMES_SHOWN = 8 };

static bool is_awk(const char *brace)
{
    static const char *const words[] = {"{print}", "{next}", "{exit}", "{getline}"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(words); i++)
        if (strncmp(brace, words[i], strlen(words[i])) == 0)
            return true;
    return false;
}

/* A regular expression repeats with {3}, and is nearly always in quotes. */
static bool may_repeat_an_atom(const char *command, const char *brace)
{
    char quote = '\0';
    for (const char *c = command; c < brace; c++)
        if (quote ? *c == quote : *c == '\'' || *c == '"')
            quote = quote ? '\0' : *c;
    return brace > command && (strchr("])", brace[-1]) || (quote && !strchr("'\" /=", brace[-1])));
}

/* find, xargs and parallel have their own {}, and in quotes it is as likely to be JSON or Python.
 */
static bool may_be_anothers(const char *command, const char *brace)
{
    static const char *const signs[] = {"-exec", "-ok", "xargs", "parallel", "sheaf "};
    for (size_t i = 0; i < SHEAF_COUNT_OF(signs); i++)
        if (memmem(command, (size_t)(brace - command), signs[i], strlen(signs[i])))
            return true;
    return !isdigit((unsigned char)brace[1]) && memchr(command, '\'', (size_t)(brace - command));
}

/* The length of the name in the braces at `brace`; or -1 if they belong to the shell, git, curl,
 * awk or the like. */
static int stray_name_length(const char *command, const char *brace)
{
    const char *name = brace + 1;
    size_t sign = *name == '-' && isdigit((unsigned char)name[1]);
    size_t length = *name == '#' || *name == '%' ? 1 : sign + strspn(name + sign, NAME_CHARACTERS);
    if (length > LONGEST_NAME || name[length + strspn(name + length, "./*")] != '}' ||
        (brace > command && strchr("$\\@^%", brace[-1])) || is_awk(brace))
        return -1;
    if (isalpha((unsigned char)*name) || *name == '_')
        return (int)length;
    bool is_number = length > sign && sign + strspn(name + sign, DIGITS) == length;
    if (may_be_anothers(command, brace) || (is_number && may_repeat_an_atom(command, brace)))
        return -1;
    return is_number || length <= 1 ? (int)length : -1;
}

static void add_known_names(const char *const *known, size_t count, struct sheaf_text *text)
{
    sheaf_text_add(
        text, count ? "; there are"
                    : "; --each or --with would give it a value, and columns fill only --command");
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        sheaf_text_printf(text, " {%s}", known[i]);
    sheaf_text_add(text, count > NAMES_SHOWN ? " and more" : "");
}

static int add_remedy(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary, const char *name,
                      struct sheaf_text *text)
{
    size_t count = 0, names = sheaf_names_count(vocabulary->names);
    SHEAF_AUTOFREE const char **known = sheaf_alloc(ctx, names + 2, sizeof *known);
    if (!known)
        return -1;
    for (uint32_t code = 0; code < names; code++)
        known[count++] = sheaf_names_text(vocabulary->names, code);
    if (vocabulary->has_inputs)
        known[count++] = "inputs";
    if (vocabulary->has_outputs)
        known[count++] = "outputs";

    const char *meant = isalpha((unsigned char)*name) ? sheaf_nearest(name, known, count) : NULL;
    if (vocabulary_find(vocabulary, name, strlen(name)) != SHEAF_NONE)
        sheaf_text_add(text, "; only a step, or a task under --each, can gather values");
    else if (meant && *meant)
        sheaf_text_printf(text, "; did you mean {%s}?", meant);
    else if (*name == '#' || *name == '%')
        sheaf_text_printf(text, "; it works with :::, and elsewhere there is %s",
                          *name == '#' ? "$SHEAF_TASK_ID" : "$SHEAF_SLOT");
    else if (*name == '-')
        sheaf_text_add(text, "; values are counted from the first only");
    else if (isdigit((unsigned char)*name))
        sheaf_text_add(text, "; values have numbers with ::: and with --from table,header=none");
    else
        sheaf_text_add(text, ", since nothing has that name");
    if (!meant && !strchr("#%", *name ? *name : ' '))
        add_known_names(known, count, text);
    return sheaf_text_get(ctx, text) ? 0 : -1;
}

static int remedy_for(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary, const char *brace,
                      size_t length, struct sheaf_text *remedy)
{
    char name[LONGEST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, brace + 1);
    return add_remedy(ctx, vocabulary, name, remedy);
}

static bool is_among(const char *brace, const char *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(brace, others[i], strcspn(others[i], "}") + 1) == 0)
            return true;
    return false;
}

int warn_of_unfilled(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary,
                     const char *command, const char *place)
{
    const char *shown[NAMES_SHOWN];
    size_t count = 0;
    for (const char *brace = command; count < NAMES_SHOWN && (brace = strchr(brace, '{'));
         brace++) {
        struct placeholder known;
        int length = is_among(brace, shown, count) ? -1 : stray_name_length(command, brace);
        if (length < 0 || placeholder_parse(vocabulary, brace, &known))
            continue;
        SHEAF_AUTOTEXT struct sheaf_text remedy = {0};
        if (remedy_for(ctx, vocabulary, brace, (size_t)length, &remedy) < 0)
            return -1;
        sheaf_warn(ctx, "%s: %.*s is left as it is%s", place, (int)strcspn(brace, "}") + 1, brace,
                   remedy.data);
        shown[count++] = brace;
    }
    return count > 0;
}

int warn_of_idle_placeholder(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                             const struct vocabulary *vocabulary)
{
    int found = 0;
    for (uint32_t task = 0; found == 0 && task < flow->count; task++) {
        const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
        if (!command || !strchr(command, '{'))
            continue;
        SHEAF_AUTOFREE char *place = sheaf_asprintf(ctx, "%s:%u", flow->source, flow->line[task]);
        found = place ? warn_of_unfilled(ctx, vocabulary, command, place) : -1;
    }
    return found;
}

int refuse_unfilled(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary, const char *path)
{
    for (const char *brace = path; (brace = strchr(brace, '{')); brace++) {
        struct placeholder known;
        if (placeholder_parse(vocabulary, brace, &known))
            continue;
        SHEAF_AUTOTEXT struct sheaf_text remedy = {0};
        if (brace > path && brace[-1] == '$')
            sheaf_text_add(&remedy, "; a path is not read by the shell");
        else if (remedy_for(ctx, vocabulary, brace, strcspn(brace + 1, "./*:}"), &remedy) < 0)
            return -1;
        return sheaf_fail(ctx, "%.*s in the path \"%s\" cannot be filled in%s",
                          (int)strcspn(brace, "}") + 1, brace, path,
                          remedy.failed ? "" : remedy.data);
    }
    return 0;
}
