#include "engine/exec/simple_line.h"
#include "core/base/shell.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t"
#define WORD_ENDS BLANKS "<>&"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
/* How a step's command begins. It changes nothing for one program. */
#define STRICT "set -e -o pipefail; "

static bool skip(const char **at, const char *prefix)
{
    bool is_there = strncmp(*at, prefix, strlen(prefix)) == 0;
    *at += is_there ? strlen(prefix) : 0;
    return is_there;
}

static const char *past_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

/* Each take_ function returns what follows, or NULL if the line is for the shell. */

static const char *take_cd(struct simple_line *self, const char *at)
{
    if (!skip(&at, "cd "))
        return at;
    at = shell_add_literal(past_blanks(at), WORD_ENDS, false, &self->directory);
    if (!at || self->directory.failed || strchr("-", *self->directory.data))
        return NULL;
    at = past_blanks(at);
    return skip(&at, "&&") ? at : NULL;
}

/* Whether bash does more with NAME=VALUE than to pass it on. */
static bool concerns_bash(const char *assignment)
{
    static const char *const prefixes[] = {
        "_=",          "BASH",      "CDPATH=",  "CHILD_MAX=",  "COLUMNS=",   "COMP",
        "DIRSTACK=",   "EPOCH",     "EUID=",    "EXECIGNORE=", "FUNCNAME=",  "FUNCNEST=",
        "GLOBIGNORE=", "GROUPS=",   "HIST",     "HOSTFILE=",   "IFS=",       "IGNOREEOF=",
        "LANG=",       "LC_",       "LINENO=",  "LINES=",      "MAIL",       "OLDPWD=",
        "OPTERR=",     "OPTIND=",   "PATH=",    "PIPESTATUS=", "POSIX",      "PPID=",
        "PS1=",        "PS2=",      "PS4=",     "PWD=",        "RANDOM=",    "SECONDS=",
        "SHELLOPTS=",  "SHLVL=",    "SRANDOM=", "TERM",        "TEXTDOMAIN", "UID=",
        "histchars=",  "ignoreeof="};
    /* It warns of a locale that is not installed, and this one always is. */
    if (strcmp(assignment, "LC_ALL=C") == 0 || strcmp(assignment, "LANG=C") == 0)
        return false;
    for (size_t i = 0; i < SHEAF_COUNT_OF(prefixes); i++)
        if (skip(&assignment, prefixes[i]))
            return true;
    return false;
}

static const char *take_word(struct simple_line *self, const char *at)
{
    size_t name = self->words.length || strspn(at, DIGITS) ? 0 : strspn(at, NAME_CHARACTERS);
    if (name == 0 || at[name] != '=')
        return shell_add_literal(at, WORD_ENDS, self->words.length == 0, &self->words);
    size_t start = self->assignments.length;
    at = shell_add_literal(at, WORD_ENDS, false, &self->assignments);
    return !at || self->assignments.failed || concerns_bash(self->assignments.data + start) ? NULL
                                                                                            : at;
}

static bool add_redirection(struct simple_line *self, struct redirection redirection)
{
    if (self->redirection_count == SHEAF_COUNT_OF(self->redirections))
        return false;
    self->redirections[self->redirection_count++] = redirection;
    return true;
}

static const char *take_path(struct simple_line *self, const char *at)
{
    size_t start = self->paths.length;
    at = shell_add_literal(past_blanks(at), WORD_ENDS, false, &self->paths);
    if (!at || self->paths.failed)
        return NULL;
    /* bash has its own meaning for /dev/stdout, /dev/tcp and more. */
    const char *path = self->paths.data + start;
    bool is_special = skip(&path, "/dev/") ? strcmp(path, "null") != 0 : !*path;
    return is_special ? NULL : at;
}

static const char *take_redirection(struct simple_line *self, const char *at)
{
    enum { WRITE = O_WRONLY | O_CREAT | O_TRUNC, APPEND = O_WRONLY | O_CREAT | O_APPEND };
    static const struct form {
        const char *text;
        struct redirection redirection;
    } forms[] = {{"2>&1", {2, 1, 0}},      {"1>&2", {1, 2, 0}},      {">&2", {1, 2, 0}},
                 {"&>>", {1, -1, APPEND}}, {"1>>", {1, -1, APPEND}}, {"2>>", {2, -1, APPEND}},
                 {">>", {1, -1, APPEND}},  {"&>", {1, -1, WRITE}},   {"1>", {1, -1, WRITE}},
                 {"2>", {2, -1, WRITE}},   {">", {1, -1, WRITE}},    {"<", {0, -1, O_RDONLY}}};
    for (const struct form *form = forms; form < forms + SHEAF_COUNT_OF(forms); form++) {
        if (!skip(&at, form->text))
            continue;
        if (!add_redirection(self, form->redirection) ||
            (*form->text == '&' && !add_redirection(self, (struct redirection){2, 1, 0})))
            return NULL;
        at = form->redirection.source < 0 ? take_path(self, at) : at;
        return at && strchr(BLANKS, *at) ? at : NULL;
    }
    return NULL;
}

bool simple_line_parse(struct simple_line *line, const char *command)
{
    sheaf_text_clear(&line->words);
    sheaf_text_clear(&line->assignments);
    sheaf_text_clear(&line->paths);
    sheaf_text_clear(&line->directory);
    line->redirection_count = 0;
    bool is_strict = skip(&command, STRICT);
    const char *at = take_cd(line, past_blanks(command));
    while (at && *(at = past_blanks(at))) {
        char after_digits = at[strspn(at, DIGITS)];
        at = after_digits && strchr("<>&", after_digits) ? take_redirection(line, at)
                                                         : take_word(line, at);
    }
    line->needs_bash = is_strict || line->directory.length > 0 || line->assignments.length > 0 ||
                       line->redirection_count > 0;
    return at && line->words.length > 0 && !line->words.failed;
}

void simple_line_free(struct simple_line *line)
{
    sheaf_text_free(&line->words);
    sheaf_text_free(&line->assignments);
    sheaf_text_free(&line->paths);
    sheaf_text_free(&line->directory);
}

/* Opening a pipe or a device can block, and is felt at its other end. */
static int open_file(const char *path, int flags)
{
    struct stat status;
    if (strcmp(path, "/dev/null") != 0 && stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return -1;
    return open(path, flags | O_CLOEXEC, 0666);
}

bool simple_line_redirect(const struct simple_line *line)
{
    const char *path = line->paths.data;
    for (size_t i = 0; i < line->redirection_count; i++) {
        const struct redirection *redirection = &line->redirections[i];
        int source = redirection->source;
        if (source < 0) {
            source = open_file(path, redirection->flags);
            path += strlen(path) + 1;
        }
        if (source < 0 || dup2(source, redirection->fd) < 0)
            return false;
    }
    return true;
}
