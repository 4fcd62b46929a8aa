#include "advice.h"
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define FLAGS "give sheaf run flags such as --cores, --memory, --timeout and --executor "
#define SETUP "do that before sheaf run, or with --executor NAME,setup='...'"

struct tip {
    const char *start, *remedy;
};

/* The first that fits is taken. */
static const struct tip directives[] = {
    {"#SBATCH", FLAGS "slurm,partition=NAME"},
    {"#PBS ", FLAGS "pbs,queue=NAME"},
    {"#$ -", FLAGS "gridengine,queue=NAME"},
    {"#SWARM", "for -t, -g, --time and --module, give --cores, --memory, --timeout and "
               "--executor slurm,setup='module load ...'"},
    {"#DISBATCH BARRIER", "to order tasks, write a table with an \"after\" column"},
    {"#DISBATCH REPEAT", "to repeat a command, add --with i=1:N"},
    {"#DISBATCH PERENGINE", "to prepare each worker, use --executor slurm,setup='...'"},
    {"#DISBATCH", "to put text round each line, use --command 'BEFORE {} AFTER'"},
};

static const struct tip setters[] = {
    {"cd ", "run sheaf in that directory, or begin each line with \"cd DIR &&\""},
    {"pushd ", "run sheaf in that directory, or begin each line with \"cd DIR &&\""},
    {"set -", "--fail-fast and --pipefail are the nearest to the shell's options"},
    {"export ", SETUP},
    {"unset ", SETUP},
    {"module ", SETUP},
    {"ml ", SETUP},
    {"source ", SETUP},
    {". ", SETUP},
    {"conda activate", SETUP},
    {"mamba activate", SETUP},
    {"micromamba activate", SETUP},
    {"spack load", SETUP},
    {"alias ", SETUP},
    {"shopt ", SETUP},
    {"ulimit ", SETUP},
    {"umask ", SETUP},
};

static bool is_news(struct advice *self, size_t number)
{
    bool was_said = self->said >> number & 1;
    self->said |= UINT32_C(1) << number;
    return !was_said;
}

void advise_on_comment(struct advice *advice, const char *comment, uint64_t line)
{
    size_t i = 0;
    while (i < SHEAF_COUNT_OF(directives) &&
           strncasecmp(comment, directives[i].start, strlen(directives[i].start)) != 0)
        i++;
    if (i < SHEAF_COUNT_OF(directives) && is_news(advice, i))
        sheaf_warn(advice->ctx, "%s:%s: the directive \"%.60s\" is only a comment here; %s",
                   sheaf_input_name(advice->in), sheaf_show_integer((int64_t)line).text, comment,
                   directives[i].remedy);
}

static bool is_one_assignment(const char *command)
{
    size_t name = strchr(command, '=') ? strspn(command, NAME_CHARACTERS) : 0;
    if (name == 0 || command[name] != '=')
        return false;
    const char *value = command + name + 1, *end = value + strlen(value);
    if (*value == '"' || *value == '\'')
        return strchr(value + 1, *value) == end - 1;
    return !strpbrk(value, " \t") || (value[0] == '$' && strchr(value, ')') == end - 1);
}

static bool defines_function(const char *command)
{
    if (command[strlen(command) - 1] != '}')
        return false;
    size_t name = strspn(command, NAME_CHARACTERS);
    return strncmp(command, "function ", strlen("function ")) == 0 ||
           (name > 0 && strncmp(command + name + (command[name] == ' '), "()", 2) == 0);
}

/* A last semicolon joins it to nothing. */
static bool is_alone(const char *command)
{
    const char *mark = strpbrk(command, ";\n");
    return (!mark || !mark[1]) && !strstr(command, "&&");
}

void advise_on_command(struct advice *advice, const char *command, uint64_t line)
{
    size_t i = 0;
    while (i < SHEAF_COUNT_OF(setters) &&
           (*command != *setters[i].start ||
            strncmp(command, setters[i].start, strlen(setters[i].start)) != 0))
        i++;
    bool is_listed = i < SHEAF_COUNT_OF(setters);
    bool only_sets = ((is_listed || is_one_assignment(command)) && is_alone(command)) ||
                     defines_function(command);
    if (only_sets && is_news(advice, SHEAF_COUNT_OF(directives) + i))
        sheaf_warn(advice->ctx,
                   "%s:%s: \"%.60s\" is a task of its own, and sets nothing for the others; %s",
                   sheaf_input_name(advice->in), sheaf_show_integer((int64_t)line).text, command,
                   is_listed ? setters[i].remedy : SETUP);
}

static bool is_named(const char *path, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, basename(path), FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* No command's first word ends in a colon, but the colon itself. */
static const char *tool_for_line(const char *line)
{
    size_t word = strcspn(line, " \t\r\n:='\"#/;&|<>");
    const char *next = strchr(line, '\n');
    if (strncmp(line, "rule ", strlen("rule ")) == 0 &&
        line[word + 1 + strspn(line + word + 1, NAME_CHARACTERS)] == ':')
        return "Snakefile";
    bool is_rule = word > 0 && line[word + (line[word] == ' ')] == ':';
    return is_rule && ((next && next[1] == '\t') || *line == '.') ? "Makefile" : NULL;
}

int refuse_build_file(struct sheaf_ctx *ctx, struct sheaf_input *in)
{
    enum { HEAD = 4096 };
    static const char *const makefiles[] = {"makefile", "gnumakefile", "*.mk", "*.mak", NULL};
    static const char *const snakefiles[] = {"snakefile", "*.snakefile", "*.smk", NULL};
    const char *bytes, *name = sheaf_input_name(in);
    ssize_t length = sheaf_input_expect_text(in) < 0 ? -1 : sheaf_input_peek(in, HEAD, &bytes);
    if (length < 0)
        return -1;
    char head[HEAD + 1] = "";
    memcpy(head, bytes, length < HEAD ? (size_t)length : HEAD);
    head[strstr(head, "<<") ? strstr(head, "<<") - head : HEAD] = '\0'; /* it may write one */
    const char *tool = is_named(name, makefiles) ? "Makefile" : NULL;
    if (is_named(name, snakefiles))
        tool = "Snakefile";
    for (const char *line = head; !tool && line; line = strchr(line, '\n'))
        tool = tool_for_line(line += *line == '\n');
    return !tool ? 0
                 : sheaf_fail_at(ctx, name, 0,
                                 "this is a %s, whose lines are not tasks; write its rules as a "
                                 ".steps file, or insist with --from lines",
                                 tool);
}
