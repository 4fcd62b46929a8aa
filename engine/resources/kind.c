#include "engine/resources/kind.h"
#include <string.h>

/* Past quotes, to the first of `ends` or the end of the line. */
static const char *skip_to(const char *at, const char *ends)
{
    for (char quote = 0; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote)
            quote = *at == quote ? '\0' : quote;
        else if (*at == '\'' || *at == '"')
            quote = *at;
        else if (strchr(ends, *at))
            break;
    }
    return at;
}

/* Whether a command of this name only sets the scene for the next. */
static bool prepares(const char *word, size_t length)
{
    static const char *const names[] = {"cd",     "pushd", "export", "set",    "unset", "source",
                                        "ulimit", "umask", ".",      "module", "exit"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(names); i++)
        if (*names[i] == *word && strlen(names[i]) == length && !memcmp(names[i], word, length))
            return true;
    return false;
}

/* The command after the one that `at` is in; "" if there is none. */
static const char *next_command(const char *at)
{
    at = skip_to(at, ";&|\n");
    while (*at == '&' && (at[-1] == '>' || at[1] == '>')) /* as in 2>&1 and &>log */
        at = skip_to(at + 1, ";&|\n");
    bool if_failed = at[0] == '|' && at[1] == '|';
    at += strspn(at, ";&| \t\n");
    if (if_failed && *at == '{')
        at = skip_to(at, "}");
    return at + strspn(at, "};&| \t\n");
}

static bool is_plain_time(const char *word)
{
    return strncmp(word, "time ", strlen("time ")) == 0 && word[strlen("time ")] != '-';
}

static const char *find_program(const char *command, size_t *length)
{
    for (const char *word = command;;) {
        word += strspn(word, " \t\n;&(");
        const char *end = skip_to(word, " \t\n;&|<>");
        *length = (size_t)(end - word);
        if ((*end == '<' || *end == '>') && strspn(word, "0123456789") == *length)
            word = skip_to(end + strspn(end, "<>& \t"), " \t\n;&|");
        else if (memchr(word, '=', *length) || is_plain_time(word))
            word = end;
        else if (prepares(word, *length) && *next_command(end))
            word = next_command(end);
        else
            return word;
    }
}

const char *sheaf_task_kind(const struct sheaf_workflow *flow, uint32_t task, size_t *length)
{
    const char *kind = sheaf_task_text(flow, task, SHEAF_TASK_KIND);
    if (kind) {
        *length = strlen(kind);
        return kind;
    }
    const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
    const char *program = find_program(command ? command : "", length);
    const char *slash = memrchr(program, '/', *length), *name = slash ? slash + 1 : program;
    *length -= (size_t)(name - program);
    while (*length > 0 && strchr(")'\"", name[*length - 1]))
        --*length;
    return name;
}

uint32_t kind_code(struct sheaf_names *kinds, const struct sheaf_workflow *flow, uint32_t task)
{
    size_t length;
    const char *kind = sheaf_task_kind(flow, task, &length);
    return sheaf_names_add(kinds, kind, length);
}
