#include "parfor_task.h"
#include <ctype.h>
#include <string.h>

/* SystemML's tokenizer skips empty pieces. Returns the length of the next, which *at then is. */
static size_t next_piece(const char **at, size_t last_length)
{
    *at += last_length;
    *at += strspn(*at, ".");
    return strcspn(*at, ".");
}

static int add_number(struct sheaf_ctx *ctx, struct parfor_task *task, const char *text,
                      size_t length)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (isspace((unsigned char)*text) || end != text + length || number != (int32_t)number)
        return sheaf_fail(ctx, "\"%.*s\" is not a whole number of 32 bits, without blanks",
                          (int)length, text);
    if (SHEAF_RESERVE(ctx, task->numbers, task->capacity, task->count + 1) < 0)
        return -1;
    task->numbers[task->count++] = (int32_t)number;
    return 0;
}

static int check_range(struct sheaf_ctx *ctx, const struct parfor_task *task)
{
    if (task->count != RANGE_NUMBERS)
        return sheaf_fail(ctx, "a RANGE has three numbers, from, to and step, not %zu",
                          task->count);
    if (task->numbers[RANGE_STEP] < 1 || task->numbers[RANGE_TO] < task->numbers[RANGE_FROM])
        return sheaf_fail(ctx, "a RANGE must ascend");
    return 0;
}

/* SystemML drops the brackets unseen, and so would misread a line that was cut short. */
static bool is_bracketed(const char *text, size_t length)
{
    return length >= 2 && strchr("{([", text[0]) && strchr("})]", text[length - 1]);
}

int parfor_task_parse(struct sheaf_ctx *ctx, struct parfor_task *task, const char *line)
{
    task->count = 0;
    task->is_range = strncmp(line, "RANGE.", 6) == 0;
    if (!task->is_range && strncmp(line, "SET.", 4) != 0)
        return sheaf_fail(ctx, "a task begins with \"SET.\" or \"RANGE.\", in upper case");
    const char *at = line;
    size_t type = next_piece(&at, 0), variable = next_piece(&at, type);
    size_t list = next_piece(&at, variable);
    if (!is_bracketed(at, list))
        return sheaf_fail(ctx, "expected a variable without dots and then numbers in braces, "
                               "as in SET.i.{1,2}");
    const char *end = at + list - 1;
    for (at++; at < end; at++) {
        const char *comma = memchr(at, ',', (size_t)(end - at));
        size_t length = (size_t)((comma ? comma : end) - at);
        if (length > 0 && add_number(ctx, task, at, length) < 0)
            return -1;
        at += length;
    }
    return task->is_range ? check_range(ctx, task) : 0;
}
