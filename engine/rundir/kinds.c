#include "engine/rundir/kinds.h"
#include <string.h>

uint32_t kind_code(struct sheaf_names *kinds, const struct sheaf_workflow *flow, uint32_t task)
{
    const char *kind = sheaf_task_text(flow, task, SHEAF_TASK_KIND);
    if (kind)
        return sheaf_names_add(kinds, kind, strlen(kind));
    const char *word = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
    size_t length = 0;
    for (word = word ? word : ""; *word; word += length) { /* to the first that assigns nothing */
        word += strspn(word, " \t(");
        length = strcspn(word, " \t;&|<>");
        if (!memchr(word, '=', length))
            break;
    }
    length = *word ? length : 0;
    const char *slash = memrchr(word, '/', length), *name = slash ? slash + 1 : word;
    return sheaf_names_add(kinds, name, length - (size_t)(name - word));
}
