#include "columns.h"
#include "layout.h"
#include <stdio.h>
#include <string.h>

/* Commands have blanks between their words, and names have none. */
static bool is_plain_header(const char *line, size_t length)
{
    unsigned cells = 0, known = 0;
    bool has_command = false;
    for (const char *end = line + length; line < end; line++, cells++) {
        char name[64];
        line += strspn(line, " \"");
        size_t size = strcspn(line, ",;|\t\r\n \"");
        if (size >= sizeof name)
            return false;
        memcpy(name, line, size);
        name[size] = '\0';
        line += size + strspn(line + size, " \"");
        if (line < end && !strchr(",;|\t", *line))
            return false;
        known += column_role(name) != ROLE_OTHER;
        has_command |= column_role(name) == ROLE_COMMAND;
    }
    return known >= 2 || (has_command && cells >= 2);
}

bool has_known_header(const char *head)
{
    for (int lines = 0; lines < 5 && *head; lines++) {
        head += strspn(head, "\r\n");
        size_t length = strcspn(head, "\r\n");
        if (is_plain_header(head, length))
            return true;
        head += length;
    }
    return false;
}

static unsigned count_wanted(const struct sheaf_workflow *flow, const char *line)
{
    unsigned wanted = 0;
    for (size_t length; *(line += strspn(line, ",;|\t\" ")) && *line != '\n'; line += length) {
        char name[256];
        length = 1 + strcspn(line + 1, ",;|\t\n\"");
        snprintf(name, sizeof name, "%.*s", (int)length, line);
        wanted += column_is_wanted(flow, column_name(name));
    }
    return wanted;
}

bool has_wanted_header(const struct sheaf_workflow *flow, const char *head)
{
    for (const char *line = head; line; line = strchr(line, '\n'))
        if (count_wanted(flow, line += *line == '\n') > 0)
            return true;
    return false;
}

static bool is_data(const char *section)
{
    size_t length = strlen(section), ending = strlen("data");
    return length >= ending && strcasecmp(section + length - ending, "data") == 0;
}

int64_t find_data_section(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                          const char *head, size_t length)
{
    struct sheaf_input *in = sheaf_input_memory(ctx, "", head, length);
    bool any_section = false, awaits_header = false, is_cloud = false;
    int64_t header = 0;
    unsigned best = 0;
    for (char *line; in && sheaf_input_line(in, &line) > 0;) {
        if (!line[strspn(line, ",;\t\" ")] || *line == '#')
            continue;
        const char *section = section_name(line);
        if (!(any_section |= section != NULL))
            break;
        /* That one repeats the samples, with other columns. */
        unsigned score =
            section || !awaits_header ? 0 : 2 * count_wanted(flow, line) + 2 - is_cloud;
        if (score > best) {
            best = score;
            header = (int64_t)sheaf_input_line_number(in);
        }
        awaits_header = section && is_data(section);
        is_cloud = section && strcasecmp(section, "Cloud_Data") == 0;
    }
    sheaf_input_close(in);
    if (sheaf_fault(ctx) == SHEAF_FAULT_INPUT) /* it is met again later */
        sheaf_recover(ctx);
    return sheaf_fault(ctx) ? -1 : header;
}
