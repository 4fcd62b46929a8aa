/* Pegasus 5's workflows, in YAML. */
#include "pegasus.h"
#include "../pegasus-common/draft.h"
#include "../pegasus-common/records.h"
#include <string.h>

static bool has_top_key(const char *head, const char *key)
{
    for (const char *at = head; (at = strstr(at, key)); at++)
        if (at == head || at[-1] == '\n' || at[-1] == '\r')
            return true;
    return false;
}

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    if (has_top_key(head, "pegasus:") || has_top_key(head, "x-pegasus:") ||
        (head[0] == '{' && strstr(head, "\"pegasus\": \"5")))
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "yml") == 0 || strcmp(suffix, "yaml") == 0 ? SHEAF_MATCH_NAME
                                                                     : SHEAF_MATCH_NONE;
}

static const struct sheaf_option options[] = {DRAFT_OPTIONS, RECORD_OPTIONS, {0}};
static const struct sheaf_format operations = {
    .match = match, .read = pegasus_read, .write = pegasus_write};
SHEAF_FORMAT(operations, .name = "pegasus", .summary = "Pegasus 5 workflows, in YAML",
             .options = options);
