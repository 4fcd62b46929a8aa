/* What a job's record runs: the program and arguments that it had in a Pegasus file, if Pegasus
 * passes those on as they are, and otherwise its tasks, packed. */
#include "records.h"
#include "words.h"
#include <math.h>
#include <string.h>

/* When its arguments and pegasus-kickstart's own pass 4,000 characters, Pegasus may put them in a
 * file, split at every blank and with the quotes left in. */
enum { LONGEST_QUOTED_ARGUMENTS = 3000 };

/* Whether text arrives as it is between single quotes, or as the value of a variable. */
static bool survives_quoted(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("'\"`$\\", *at))
            return false;
    return *text && *text != ' ' && !strstr(text, "  ") && strchr(text, '\0')[-1] != ' ';
}

static bool is_variable_name(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_alphanumeric(name[i]) && name[i] != '_')
            return false;
    return length > 0;
}

static bool env_survives(const struct sheaf_workflow *flow, uint32_t task)
{
    struct sheaf_span env = sheaf_task_list(flow, task, SHEAF_TASK_ENV);
    for (uint32_t i = 0; i < env.count; i++) {
        const char *pair = sheaf_list_text(flow, SHEAF_TASK_ENV, env.at[i]);
        const char *equals = strchr(pair, '=');
        if (!equals || !is_variable_name(pair, (size_t)(equals - pair)) ||
            !survives_quoted(equals + 1))
            return false;
    }
    return true;
}

/* pegasus-kickstart opens each on its own, so two in one file would overwrite each other. */
static bool streams_survive(const char *const *files)
{
    for (unsigned stream = 0; stream < STREAMS; stream++)
        if (files[stream] && !is_plain_word(files[stream]))
            return false;
    return !files[1] || !files[2] || strcmp(files[1], files[2]) != 0;
}

static bool words_survive(const struct sheaf_text *words)
{
    size_t length = 0;
    bool quoted = false;
    FOR_EACH_STRING (word, words) {
        bool plain = is_plain_word(word);
        if (!plain && !survives_quoted(word))
            return false;
        quoted |= !plain;
        length += strlen(word) + strlen(" ''");
    }
    bool is_pfn = words->data[0] == '/' && is_plain_word(words->data);
    return is_pfn && (!quoted || length <= LONGEST_QUOTED_ARGUMENTS);
}

/* Sets `form`. Unless the job is to be packed, the node's words are then its command's. */
static int choose_form(struct records *records)
{
    struct nodes *nodes = &records->nodes;
    struct node *node = &nodes->node;
    uint32_t task = node->tasks.at[0];
    enum origin origin = origin_of(nodes->flow, task);
    const char *command = sheaf_task_text(nodes->flow, task, SHEAF_TASK_COMMAND);
    records->form = FROM_ELSEWHERE;
    if (node->tasks.count > 1 || !command || origin == FROM_ELSEWHERE ||
        sheaf_task_text(nodes->flow, task, SHEAF_TASK_DIRECTORY) ||
        sheaf_task_text(nodes->flow, task, SHEAF_TASK_WRAPPER))
        return 0;

    size_t count = sheaf_command_words(command, &node->words);
    if (!sheaf_text_get(nodes->ctx, &node->words))
        return -1;
    if (count == 0)
        return 0;
    bool survives = !runs_in_place(records->staging, node->job) &&
                    !sheaf_task_text(nodes->flow, task, SHEAF_TASK_OBSTACLE) &&
                    words_survive(&node->words) && env_survives(nodes->flow, task) &&
                    streams_survive(records->around.streams);
    if (needs_pegasus(origin) || survives)
        records->form = origin;
    return 0;
}

static void add_own_command(struct records *records)
{
    const struct nodes *nodes = &records->nodes;
    const struct sheaf_text *words = &nodes->node.words;
    struct sheaf_text *arguments = &records->part[RECORD_ARGUMENTS];
    FOR_EACH_STRING (word, words) {
        if (word == words->data)
            continue;
        if (is_plain_word(word))
            sheaf_text_add(arguments, word);
        else
            sheaf_text_add_word(arguments, word);
        add_string(arguments, "");
    }
    for (unsigned stream = 0; stream < STREAMS; stream++)
        if (records->around.streams[stream])
            add_string(&records->part[RECORD_STDIN + stream], records->around.streams[stream]);

    const char *location = sheaf_task_property(nodes->flow, nodes->node.tasks.at[0], LOCATION_KEY);
    if (records->form == FROM_JOB)
        records->program = words->data;
    else if (is_subworkflow(records->form))
        add_string(&records->part[RECORD_FILE], location ? location : "");
    else
        records->program = location;
}

/* A lone task's environment and streams go in the script, where a reader finds them. Those of
 * merged tasks go in their own lines. */
static int set_shell_words(struct records *records)
{
    struct nodes *nodes = &records->nodes;
    struct node *node = &nodes->node;
    bool lone = node->tasks.count == 1;
    struct sheaf_span env = sheaf_task_list(nodes->flow, node->tasks.at[0], SHEAF_TASK_ENV);
    for (uint32_t i = 0; lone && i < env.count; i++)
        add_string(&records->around.env, sheaf_list_text(nodes->flow, SHEAF_TASK_ENV, env.at[i]));
    if (!sheaf_text_get(nodes->ctx, &records->around.env))
        return -1;
    if (records->changes_directory && runs_in_place(records->staging, node->job))
        records->around.directory = records->directory;
    records->around.cores =
        (uint32_t)fmin(fmax(ceil(node->number[SHEAF_TASK_CORES]), 1), INT32_MAX);

    sheaf_text_clear(&node->words);
    add_string(&node->words, nodes->shell);
    add_string(&node->words, "-c");
    add_packed_script(&node->words, &records->around);
    add_string(&node->words, "");
    add_string(&node->words, nodes->shell);
    for (uint32_t i = 0; i < node->tasks.count && node->words.length <= SHEAF_MAX_LINE; i++) {
        uint32_t task = node->tasks.at[i];
        const char *line = lone ? task_script(nodes, task) : task_line(nodes, task);
        if (!line)
            return -1;
        add_string(&node->words, sheaf_task_id(nodes->flow, task));
        add_string(&node->words, line);
    }
    return check_words(nodes, &node->words);
}

int add_record_command(struct records *records)
{
    struct nodes *nodes = &records->nodes;
    struct node *node = &nodes->node;
    struct surroundings *around = &records->around;
    *around = (struct surroundings){.env = around->env};
    sheaf_text_clear(&around->env);
    for (unsigned stream = 0; node->tasks.count == 1 && stream < STREAMS; stream++)
        around->streams[stream] =
            sheaf_task_text(nodes->flow, node->tasks.at[0], SHEAF_TASK_STDIN + stream);
    records->program = NULL;
    if (choose_form(records) < 0)
        return -1;

    if (records->form != FROM_ELSEWHERE) {
        add_own_command(records);
    } else {
        if (set_shell_words(records) < 0)
            return -1;
        records->program = ENV_PROGRAM;
        add_packed_arguments(&records->part[RECORD_ARGUMENTS], &node->words);
    }
    return check_words(nodes, &records->part[RECORD_ARGUMENTS]);
}
