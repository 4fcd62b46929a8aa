#include "tasks.h"
#include <sheaf/stream.h>
#include <string.h>

struct record {
    const char *entries, *end;
    const char *last[PART_COUNT]; /* each part's last text; NULL if it has none */
    uint64_t line;
};

void tasks_add_entry(struct tasks *tasks, enum part part, const char *text, size_t length)
{
    char tag = (char)part;
    sheaf_text_add_bytes(&tasks->record, &tag, 1);
    sheaf_text_add_bytes(&tasks->record, text, length);
    sheaf_text_add_bytes(&tasks->record, "", 1);
}

static const char *next_entry(const char *entry)
{
    return entry + strlen(entry) + 1;
}

static struct record open_record(const char *entries)
{
    struct record record = {.entries = entries, .end = entries};
    for (; *record.end != PART_TASK; record.end = next_entry(record.end))
        record.last[(int)*record.end] = record.end + 1;
    record.line = record.last[PART_LINE] ? strtoull(record.last[PART_LINE], NULL, 10) : 0;
    return record;
}

#define FAIL(tasks, record, ...)                                                                   \
    sheaf_fail_at((tasks)->ctx, sheaf_workflow_source((tasks)->flow), (record)->line, __VA_ARGS__)

static int set_numbers(struct tasks *tasks, uint32_t task, const struct record *record)
{
    static const struct {
        enum part part;
        enum sheaf_number_field field;
        double unit, limit;
        const char *what;
    } numbers[] = {
        {PART_RUNTIME, SHEAF_TASK_RUNTIME, 1, 1e9, "runtime"},
        {PART_CORES, SHEAF_TASK_CORES, 1, 1e9, "core count"},
        {PART_MEMORY_KB, SHEAF_TASK_PEAK_MEMORY, 1000, 1e15, "memory"},
        {PART_MEMORY_BYTES, SHEAF_TASK_PEAK_MEMORY, 1, 1e18, "memory"},
    };
    for (size_t i = 0; i < SHEAF_COUNT_OF(numbers); i++) {
        const char *text = record->last[numbers[i].part];
        double value;
        if (!text)
            continue;
        if (!sheaf_parse_real(text, &value) || value < 0 || value >= numbers[i].limit)
            return FAIL(tasks, record,
                        "task \"%s\" has the %s \"%s\", which is not a number "
                        "from 0 to %g",
                        sheaf_task_id(tasks->flow, task), numbers[i].what, text, numbers[i].limit);
        if (numbers[i].part == PART_CORES) /* a share of a core takes a whole one */
            value = (uint32_t)value + (value == 0 || value > (uint32_t)value);
        if (sheaf_task_set_number(tasks->flow, task, numbers[i].field, value * numbers[i].unit) < 0)
            return -1;
    }
    const char *runtime = record->last[PART_RUNTIME];
    return runtime ? sheaf_task_bind(tasks->flow, task, "runtime", runtime) : 0;
}

/* Nextflow's "program" is a whole script. */
static bool is_script(const struct record *record)
{
    return !record->last[PART_ARGUMENT] && strpbrk(record->last[PART_PROGRAM], " \t\n");
}

static int set_command(struct tasks *tasks, uint32_t task, const struct record *record)
{
    const char *program = record->last[PART_PROGRAM];
    if (!program || !*program)
        return 0;
    if (is_script(record))
        return sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_COMMAND, program);

    struct sheaf_text *command = &tasks->scratch;
    sheaf_text_clear(command);
    sheaf_text_add_word(command, program);
    for (const char *entry = record->entries; entry < record->end; entry = next_entry(entry)) {
        if (*entry == PART_ARGUMENT) {
            sheaf_text_add(command, " ");
            sheaf_text_add_word(command, entry + 1);
        }
    }
    if (!sheaf_text_get(tasks->ctx, command))
        return -1;
    if (command->length > SHEAF_MAX_LINE)
        return FAIL(tasks, record, "task \"%s\" has a command longer than the limit of %s",
                    sheaf_task_id(tasks->flow, task), sheaf_show_size(SHEAF_MAX_LINE).text);
    if (!record->last[PART_CATEGORY])
        sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_KIND, program);
    return sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_COMMAND, command->data);
}

/* The category, or else the name less an ending such as _ID0000021. */
static int set_kind(struct tasks *tasks, uint32_t task, const struct record *record)
{
    const char *name = record->last[PART_NAME];
    if (record->last[PART_CATEGORY] || !name)
        return sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_KIND, record->last[PART_CATEGORY]);

    const char *ending = strrchr(name, '_');
    bool numbered = ending && strncmp(ending, "_ID", 3) == 0 && ending[3] &&
                    !ending[3 + strspn(ending + 3, "0123456789")];
    sheaf_text_clear(&tasks->scratch);
    sheaf_text_add_bytes(&tasks->scratch, name, numbered ? (size_t)(ending - name) : strlen(name));
    const char *kind = sheaf_text_get(tasks->ctx, &tasks->scratch);
    return kind ? sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_KIND, kind) : -1;
}

static int add_edges_and_files(struct tasks *tasks, uint32_t task, const struct record *record)
{
    struct sheaf_workflow *flow = tasks->flow;
    const char *id = sheaf_task_id(flow, task), *file = NULL;
    enum sheaf_list_field link = SHEAF_TASK_INPUTS;
    int status = 0;
    for (const char *at = record->entries; status == 0 && at < record->end; at = next_entry(at)) {
        const char *text = at + 1;
        switch (*at) {
        case PART_PARENT:
            status = sheaf_edge_add_ids(flow, text, id, record->line);
            break;
        case PART_CHILD:
            status = sheaf_edge_add_ids(flow, id, text, record->line);
            break;
        case PART_INPUT:
            status = sheaf_task_append(flow, task, SHEAF_TASK_INPUTS, text);
            break;
        case PART_OUTPUT:
            status = sheaf_task_append(flow, task, SHEAF_TASK_OUTPUTS, text);
            break;
        case PART_FILE_NAME:
            file = text;
            break;
        case PART_FILE_LINK:
            link = strcasecmp(text, "output") == 0 ? SHEAF_TASK_OUTPUTS : SHEAF_TASK_INPUTS;
            break;
        case PART_FILE:
            status = file ? sheaf_task_append(flow, task, link, file) : 0;
            file = NULL;
            link = SHEAF_TASK_INPUTS;
            break;
        default:
            break;
        }
    }
    return status;
}

/* Before 1.5 a task is known by its name, although it may have an id too. */
static int add_task(struct tasks *tasks, const struct record *record, enum part list)
{
    bool by_id = list == PART_SPECIFIED_TASKS;
    const char *key = record->last[by_id ? PART_ID : PART_NAME];
    if (!key || !*key)
        return FAIL(tasks, record, "a task has no \"%s\"", by_id ? "id" : "name");
    uint32_t task = sheaf_task_add(tasks->flow, key, record->line);
    if (task == SHEAF_NONE || sheaf_task_bind(tasks->flow, task, "id", key) < 0 ||
        set_kind(tasks, task, record) < 0 || add_edges_and_files(tasks, task, record) < 0 ||
        set_numbers(tasks, task, record) < 0)
        return -1;
    return set_command(tasks, task, record);
}

static int add_execution(struct tasks *tasks, const struct record *record)
{
    const char *id = record->last[PART_ID];
    if (!id)
        return FAIL(tasks, record, "a task has no \"id\"");
    uint32_t task = sheaf_task_find(tasks->flow, id);
    if (task == SHEAF_NONE)
        return FAIL(tasks, record, "task \"%s\" is under \"execution\" but not \"specification\"",
                    id);
    if (sheaf_task_number(tasks->flow, task, SHEAF_TASK_RUNTIME, -1) >= 0)
        return FAIL(tasks, record, "task \"%s\" already has a runtime; is its id repeated?", id);
    return set_numbers(tasks, task, record) < 0 ? -1 : set_command(tasks, task, record);
}

int tasks_end_record(struct tasks *tasks, enum part list)
{
    tasks_add_entry(tasks, PART_TASK, "", 0);
    if (!sheaf_text_get(tasks->ctx, &tasks->record))
        return -1;

    struct record record = open_record(tasks->record.data);
    int status;
    if (list != PART_EXECUTED_TASKS) {
        status = add_task(tasks, &record, list);
    } else if (tasks->specified || !record.last[PART_ID]) {
        status = add_execution(tasks, &record);
    } else if (++tasks->early_count > SHEAF_MAX_TASKS) {
        status = FAIL(tasks, &record, "there are more than %s tasks, which is the limit",
                      sheaf_show_count(SHEAF_MAX_TASKS).text);
    } else {
        sheaf_text_add_bytes(&tasks->early, tasks->record.data, tasks->record.length);
        status = sheaf_text_get(tasks->ctx, &tasks->early) ? 0 : -1;
    }
    sheaf_text_clear(&tasks->record);
    return status;
}

int tasks_end_specification(struct tasks *tasks)
{
    tasks->specified = true;
    for (const char *entries = tasks->early.data; tasks->early_count > 0; tasks->early_count--) {
        struct record record = open_record(entries);
        if (add_execution(tasks, &record) < 0)
            return -1;
        entries = next_entry(record.end);
    }
    sheaf_text_free(&tasks->early);
    return 0;
}

static int restore_shell_line(struct tasks *tasks, uint32_t task)
{
    const char *command = sheaf_task_text(tasks->flow, task, SHEAF_TASK_COMMAND);
    struct sheaf_text *words = &tasks->scratch;
    sheaf_text_clear(words);
    size_t count = command ? sheaf_command_words(command, words) : 0;
    if (!sheaf_text_get(tasks->ctx, words))
        return -1;
    if (count < 2)
        return 0;

    char *line = words->data + strlen(words->data) + 1;
    const char *program = strncmp(line, "./", 2) == 0 ? line + 2 : line;
    if (strcmp(words->data, program) != 0)
        return 0;
    for (char *end = line; count > 2; count--)
        *(end += strlen(end)) = ' ';
    return sheaf_task_set_text(tasks->flow, task, SHEAF_TASK_COMMAND, line);
}

int tasks_restore_shell_lines(struct tasks *tasks)
{
    for (uint32_t task = 0; task < sheaf_task_count(tasks->flow); task++)
        if (restore_shell_line(tasks, task) < 0)
            return -1;
    return 0;
}

void tasks_free(struct tasks *tasks)
{
    sheaf_text_free(&tasks->record);
    sheaf_text_free(&tasks->early);
    sheaf_text_free(&tasks->scratch);
}
