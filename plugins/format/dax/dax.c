/* Pegasus's workflows in XML, as it had them before version 5. */
#include "dax.h"
#include "../pegasus-common/draft.h"
#include "../pegasus-common/records.h"
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    if (head[strspn(head, " \t\r\n")] == '<' && strstr(head, "<adag"))
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "dax") == 0 || strcmp(suffix, "xml") == 0 ? SHEAF_MATCH_NAME
                                                                    : SHEAF_MATCH_NONE;
}

static const struct sheaf_option options[] = {DRAFT_OPTIONS, RECORD_OPTIONS, {0}};
static const struct sheaf_format operations = {
    .match = match, .read = dax_read, .write = dax_write};
SHEAF_FORMAT(operations, .name = "dax", .summary = "Pegasus workflows in XML: DAX 2.x to 3.6",
             .options = options);
