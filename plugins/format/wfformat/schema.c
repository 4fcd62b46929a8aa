#include "schema.h"
#include <string.h>

static const struct rule rules[] = {
    {PART_TOP, "", PART_DOCUMENT, SHAPE_OBJECT},
    {PART_DOCUMENT, "name", PART_TITLE, SHAPE_VALUE},
    {PART_DOCUMENT, "schemaVersion", PART_VERSION, SHAPE_VALUE},
    {PART_DOCUMENT, "wms", PART_SYSTEM, SHAPE_OBJECT},
    {PART_DOCUMENT, "runtimeSystem", PART_SYSTEM, SHAPE_OBJECT},
    {PART_DOCUMENT, "workflow", PART_WORKFLOW, SHAPE_OBJECT},
    {PART_SYSTEM, "name", PART_SYSTEM_NAME, SHAPE_VALUE},

    {PART_WORKFLOW, "jobs", PART_WHOLE_TASKS, SHAPE_LIST},
    {PART_WORKFLOW, "tasks", PART_WHOLE_TASKS, SHAPE_LIST},
    {PART_WORKFLOW, "specification", PART_SPECIFICATION, SHAPE_OBJECT},
    {PART_WORKFLOW, "execution", PART_EXECUTION, SHAPE_OBJECT},
    {PART_SPECIFICATION, "tasks", PART_SPECIFIED_TASKS, SHAPE_LIST},
    {PART_EXECUTION, "tasks", PART_EXECUTED_TASKS, SHAPE_LIST},
    {PART_WHOLE_TASKS, "", PART_TASK, SHAPE_OBJECT},
    {PART_SPECIFIED_TASKS, "", PART_TASK, SHAPE_OBJECT},
    {PART_EXECUTED_TASKS, "", PART_TASK, SHAPE_OBJECT},

    {PART_TASK, "id", PART_ID, SHAPE_VALUE},
    {PART_TASK, "name", PART_NAME, SHAPE_VALUE},
    {PART_TASK, "category", PART_CATEGORY, SHAPE_VALUE},
    {PART_TASK, "runtime", PART_RUNTIME, SHAPE_VALUE},
    {PART_TASK, "runtimeInSeconds", PART_RUNTIME, SHAPE_VALUE},
    {PART_TASK, "cores", PART_CORES, SHAPE_VALUE},
    {PART_TASK, "coreCount", PART_CORES, SHAPE_VALUE},
    {PART_TASK, "memory", PART_MEMORY_KB, SHAPE_VALUE},
    {PART_TASK, "memoryInBytes", PART_MEMORY_BYTES, SHAPE_VALUE},
    {PART_TASK, "parents", PART_PARENTS, SHAPE_LIST},
    {PART_TASK, "children", PART_CHILDREN, SHAPE_LIST},
    {PART_TASK, "command", PART_COMMAND, SHAPE_OBJECT},
    {PART_TASK, "inputFiles", PART_INPUTS, SHAPE_LIST},
    {PART_TASK, "outputFiles", PART_OUTPUTS, SHAPE_LIST},
    {PART_TASK, "files", PART_FILES, SHAPE_LIST},
    {PART_PARENTS, "", PART_PARENT, SHAPE_VALUE},
    {PART_CHILDREN, "", PART_CHILD, SHAPE_VALUE},
    {PART_COMMAND, "program", PART_PROGRAM, SHAPE_VALUE},
    {PART_COMMAND, "arguments", PART_ARGUMENTS, SHAPE_LIST},
    {PART_ARGUMENTS, "", PART_ARGUMENT, SHAPE_VALUE},
    {PART_INPUTS, "", PART_INPUT, SHAPE_VALUE},
    {PART_OUTPUTS, "", PART_OUTPUT, SHAPE_VALUE},
    {PART_FILES, "", PART_FILE, SHAPE_OBJECT},
    {PART_FILE, "name", PART_FILE_NAME, SHAPE_VALUE},
    {PART_FILE, "link", PART_FILE_LINK, SHAPE_VALUE},
};

const struct rule *schema_find(enum part within, const char *key, size_t length)
{
    if (within == PART_IGNORED)
        return NULL;
    for (const struct rule *rule = rules; rule < rules + SHEAF_COUNT_OF(rules); rule++)
        if (rule->within == within && strlen(rule->key) == length &&
            strncasecmp(rule->key, key, length) == 0)
            return rule;
    return NULL;
}
