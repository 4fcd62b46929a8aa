/* The words that a node runs. */
#include "nodes.h"
#include "words.h"
#include <string.h>

/* Each task is an argument, and gets a shell of its own, so none can affect the next. */
#define MERGED_SCRIPT "for task; do \"$0\" -c \"$task\" || exit; done"

/* Whether a command's first word can be started without a shell, also by env and after options. */
static bool is_program(const char *word)
{
    static const char *const shell_only[] = {
        "!",       ".",      ":",       "[[",      "alias",    "bg",       "bind",    "break",
        "builtin", "case",   "cd",      "command", "continue", "coproc",   "declare", "eval",
        "exec",    "exit",   "export",  "fg",      "for",      "function", "getopts", "hash",
        "if",      "jobs",   "let",     "local",   "popd",     "pushd",    "read",    "readonly",
        "return",  "select", "set",     "shift",   "shopt",    "source",   "time",    "times",
        "trap",    "type",   "typeset", "ulimit",  "umask",    "unalias",  "unset",   "until",
        "wait",    "while"};
    for (size_t i = 0; i < sizeof shell_only / sizeof *shell_only; i++)
        if (word[0] == shell_only[i][0] && strcmp(word, shell_only[i]) == 0)
            return false;
    return word[0] && word[0] != '-' && !strchr(word, '=');
}

static const char *under_settings(struct nodes *nodes, uint32_t task, const char *command)
{
    const char *directory = sheaf_task_text(nodes->flow, task, SHEAF_TASK_DIRECTORY);
    const char *wrapper = sheaf_task_text(nodes->flow, task, SHEAF_TASK_WRAPPER);
    bool pipefail = nodes->pipefail && strchr(command, '|');
    if (!nodes->run_shell && !pipefail && !directory && !wrapper)
        return command;
    struct sheaf_text *script = &nodes->script;
    sheaf_text_clear(script);
    if (directory) {
        sheaf_text_add(script, *directory == '/' ? "cd " : "cd ./");
        sheaf_text_add_word(script, directory);
        sheaf_text_add(script, " || exit; ");
    }
    /* The braces make it an error if a comment swallows the task. */
    if (wrapper)
        sheaf_text_printf(script, "{ %s ", wrapper);
    if (nodes->run_shell || wrapper) {
        sheaf_text_printf(script, "%s%s -c ", nodes->run_shell ? nodes->run_shell : nodes->shell,
                          pipefail ? " -o pipefail" : "");
        sheaf_text_add_word(script, command);
        sheaf_text_add(script, wrapper ? "; }" : "");
    } else {
        sheaf_text_printf(script, "%s%s", pipefail ? "set -o pipefail; " : "", command);
    }
    return sheaf_text_get(nodes->ctx, script);
}

const char *task_script(struct nodes *nodes, uint32_t task)
{
    const char *command = sheaf_task_text(nodes->flow, task, SHEAF_TASK_COMMAND);
    const char *obstacle = sheaf_task_text(nodes->flow, task, SHEAF_TASK_OBSTACLE);
    if (command && !obstacle)
        return under_settings(nodes, task, command);

    SHEAF_AUTOFREE char *why =
        sheaf_asprintf(nodes->ctx, "task \"%s\" cannot run: %s", sheaf_task_id(nodes->flow, task),
                       obstacle ? obstacle : "it has no command");
    if (!why)
        return NULL;
    if (!nodes->warned)
        sheaf_warn(nodes->ctx, "the nodes of some tasks will fail; %s", why);
    nodes->warned = true;
    sheaf_text_clear(&nodes->script);
    sheaf_text_add(&nodes->script, "echo ");
    sheaf_text_add_word(&nodes->script, why);
    sheaf_text_printf(&nodes->script, " >&2; exit 127; %s", command ? command : "");
    return sheaf_text_get(nodes->ctx, &nodes->script);
}

static void add_shell_words(const struct nodes *nodes, const char *script, struct sheaf_text *words)
{
    add_string(words, nodes->shell);
    add_string(words, "-c");
    if (*script == '-' || *script == '+') /* which the shell would take for its own option */
        add_string(words, "--");
    add_string(words, script);
}

static void add_script_words(const struct nodes *nodes, const char *script,
                             struct sheaf_text *words)
{
    size_t start = words->length;
    if (sheaf_command_words(script, words) > 0 &&
        (words->failed || is_program(words->data + start)))
        return;
    words->length = start;
    add_shell_words(nodes, script, words);
}

/* Adds the words that run a task in its environment, streams aside. */
static void add_task_words(const struct nodes *nodes, uint32_t task, const char *script,
                           struct sheaf_text *words)
{
    struct sheaf_span env = sheaf_task_list(nodes->flow, task, SHEAF_TASK_ENV);
    if (env.count > 0)
        add_string(words, ENV_PROGRAM);
    for (uint32_t i = 0; i < env.count; i++) {
        const char *pair = sheaf_list_text(nodes->flow, SHEAF_TASK_ENV, env.at[i]);
        if (i == 0 && *pair == '-')
            add_string(words, "--");
        add_string(words, pair);
    }
    add_script_words(nodes, script, words);
}

static bool has_streams(const struct sheaf_workflow *flow, uint32_t task)
{
    return sheaf_task_text(flow, task, SHEAF_TASK_STDIN) ||
           sheaf_task_text(flow, task, SHEAF_TASK_STDOUT) ||
           sheaf_task_text(flow, task, SHEAF_TASK_STDERR);
}

static void add_redirections(const struct sheaf_workflow *flow, uint32_t task,
                             struct sheaf_text *line)
{
    static const char *const operators[] = {" <", " >", " 2>"};
    const char *output = sheaf_task_text(flow, task, SHEAF_TASK_STDOUT);
    for (unsigned stream = 0; stream < 3; stream++) {
        const char *file = sheaf_task_text(flow, task, SHEAF_TASK_STDIN + stream);
        if (!file)
            continue;
        sheaf_text_add(line, operators[stream]);
        if (stream == 2 && output && strcmp(file, output) == 0)
            sheaf_text_add(line, "&1");
        else
            sheaf_text_add_word(line, file);
    }
}

const char *task_line(struct nodes *nodes, uint32_t task)
{
    const char *script = task_script(nodes, task);
    if (!script || (!has_streams(nodes->flow, task) &&
                    sheaf_task_list(nodes->flow, task, SHEAF_TASK_ENV).count == 0))
        return script;
    sheaf_text_clear(&nodes->scratch);
    sheaf_text_clear(&nodes->member);
    add_task_words(nodes, task, script, &nodes->scratch);
    if (!sheaf_text_get(nodes->ctx, &nodes->scratch))
        return NULL;
    FOR_EACH_STRING (word, &nodes->scratch) {
        sheaf_text_add(&nodes->member, nodes->member.length ? " " : "");
        sheaf_text_add_word(&nodes->member, word);
    }
    add_redirections(nodes->flow, task, &nodes->member);
    return sheaf_text_get(nodes->ctx, &nodes->member);
}

static int set_lone_words(struct nodes *nodes, uint32_t task)
{
    bool redirects = has_streams(nodes->flow, task);
    const char *line = redirects ? task_line(nodes, task) : task_script(nodes, task);
    if (!line)
        return -1;
    if (redirects)
        add_shell_words(nodes, line, &nodes->node.words);
    else
        add_task_words(nodes, task, line, &nodes->node.words);
    return 0;
}

static int set_merged_words(struct nodes *nodes)
{
    struct node *node = &nodes->node;
    add_shell_words(nodes, MERGED_SCRIPT, &node->words);
    add_string(&node->words, nodes->shell);
    for (uint32_t i = 0; i < node->tasks.count && node->words.length <= SHEAF_MAX_LINE; i++) {
        const char *line = task_line(nodes, node->tasks.at[i]);
        if (!line)
            return -1;
        sheaf_text_add(&node->words, *line == '-' || *line == '+' ? " " : "");
        add_string(&node->words, line);
    }
    return 0;
}

int check_words(struct nodes *nodes, const struct sheaf_text *words)
{
    if (!sheaf_text_get(nodes->ctx, words))
        return -1;
    size_t size = words->length;
    sheaf_text_clear(&nodes->scratch);
    FOR_EACH_STRING (word, words) {
        size += sizeof word;
        if (strlen(word) > LONGEST_WORD)
            return node_refuse(nodes, "one of its words would be over 128 KiB long");
        sheaf_text_add_word(&nodes->scratch, word);
        sheaf_text_add(&nodes->scratch, " ");
    }
    if (nodes->scratch.length + sizeof ENV_PROGRAM > SHEAF_MAX_LINE)
        return node_refuse(nodes, "its command would be over %s long; make smaller bundles",
                           sheaf_show_size(SHEAF_MAX_LINE).text);
    if (size > ROOM_FOR_WORDS)
        return node_refuse(nodes, "it would have too many words to start; make smaller bundles");
    return sheaf_text_get(nodes->ctx, &nodes->scratch) ? 0 : -1;
}

int nodes_get(struct nodes *nodes, uint32_t job)
{
    struct node *node = &nodes->node;
    if (nodes_select(nodes, job) < 0)
        return -1;
    int result =
        node->tasks.count == 1 ? set_lone_words(nodes, node->tasks.at[0]) : set_merged_words(nodes);
    return result < 0 ? -1 : check_words(nodes, &node->words);
}
