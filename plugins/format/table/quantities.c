#include "quantities.h"
#include <string.h>

bool is_missing(const char *cell)
{
    static const char *const words[] = {"-", "na", "n/a", "#n/a", "nan", "null", "none"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

static bool parse_bytes(const char *text, double *value)
{
    int64_t bytes = 0;
    bool valid = sheaf_parse_size(text, &bytes);
    *value = (double)bytes;
    return valid;
}

/* Takes 2.0 as well, which is how a column with gaps is often saved. */
static bool parse_whole(const char *text, double *value)
{
    return sheaf_parse_real(text, value) && *value >= 0 && *value <= UINT32_MAX &&
           *value == (uint32_t)*value;
}

static bool parse_positive(const char *text, double *value)
{
    return parse_whole(text, value) && *value > 0;
}

static bool parse_tries(const char *text, double *value)
{
    bool valid = parse_whole(text, value);
    *value += 1;
    return valid;
}

const struct quantity quantities[ROLE_OTHER] = {
    [ROLE_RUNTIME] = {SHEAF_TASK_RUNTIME, sheaf_parse_duration,
                      "a duration, such as 90, 90s, 1.5h or 1:30:00"},
    [ROLE_MEMORY] = {SHEAF_TASK_MEMORY, parse_bytes, "a size, such as 4096, 64M or 2GiB"},
    [ROLE_CORES] = {SHEAF_TASK_CORES, parse_positive, "a whole number above 0"},
    [ROLE_GPUS] = {SHEAF_TASK_GPUS, parse_whole, "a whole number"},
    [ROLE_TIMEOUT] = {SHEAF_TASK_TIMEOUT, sheaf_parse_duration,
                      "a duration, such as 90, 90s, 1.5h or 1:30:00"},
    [ROLE_RETRIES] = {SHEAF_TASK_TRIES, parse_tries, "a whole number"},
};
