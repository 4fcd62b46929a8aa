/* Numbers, durations, sizes and ranges as people write them. */
#include "core/base/context.h"
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <sheaf/text.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* Each of these two reads a number at the start of `string`, and returns what follows or NULL. */
static const char *leading_integer(const char *string, int64_t *value)
{
    if (!strspn(string + (*string == '-' || *string == '+'), DIGITS))
        return NULL;
    char *end;
    errno = 0;
    *value = strtoll(string, &end, 10);
    return errno ? NULL : end;
}

static const char *leading_real(const char *string, double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end;
    *value = strtod_l(string, &end, plain);
    freelocale(plain);
    /* strtod() also takes blanks, hexadecimal and "nan". */
    bool decimal = end > string && strspn(string, DIGITS "+-.eE") >= (size_t)(end - string);
    return decimal && isfinite(*value) ? end : NULL;
}

bool sheaf_parse_integer(const char *string, int64_t *value)
{
    const char *end = leading_integer(string, value);
    return end && !*end;
}

bool sheaf_parse_real(const char *string, double *value)
{
    const char *end = leading_real(string, value);
    return end && !*end;
}

bool sheaf_parse_bool(const char *string, bool *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(words); i++) {
        if (strcasecmp(string, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

/* M:S, H:M:S or D-H:M:S. */
static bool parse_clock(const char *at, double *seconds)
{
    int64_t days = 0;
    bool has_days = at[strspn(at, DIGITS)] == '-';
    if (has_days && (*at == '-' || !(at = leading_integer(at, &days)) || *at++ != '-'))
        return false;
    double total = 0, part;
    for (int parts = 1; parts <= 3 && strspn(at, DIGITS); parts++) {
        if (!(at = leading_real(at, &part)) || (parts > 1 && part >= 60))
            return false;
        total = total * 60 + part;
        if (!*at) {
            *seconds = total + (double)days * 86400;
            return !has_days || parts == 3;
        }
        if (*at++ != ':' || part != floor(part))
            return false;
    }
    return false;
}

/* 90, or pieces such as 1.5h and 1h30m. */
static bool parse_amounts(const char *at, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3},    {"s", 1},       {"sec", 1},     {"secs", 1},    {"second", 1},
                 {"seconds", 1},  {"m", 60},      {"min", 60},    {"mins", 60},   {"minute", 60},
                 {"minutes", 60}, {"h", 3600},    {"hr", 3600},   {"hour", 3600}, {"hours", 3600},
                 {"d", 86400},    {"day", 86400}, {"days", 86400}};
    if (sheaf_parse_real(at, seconds))
        return true;
    *seconds = 0;
    do {
        double amount;
        if (!(at = leading_real(at, &amount)) || amount < 0)
            return false;
        at += strspn(at, " ");
        size_t length = strcspn(at, DIGITS " "), unit = 0;
        while (strlen(units[unit].name) != length || strncasecmp(at, units[unit].name, length) != 0)
            if (++unit == SHEAF_COUNT_OF(units))
                return false;
        *seconds += amount * units[unit].seconds;
        at += length + strspn(at + length, " ");
    } while (*at);
    return true;
}

bool sheaf_parse_duration(const char *string, double *seconds)
{
    bool parsed =
        strchr(string, ':') ? parse_clock(string, seconds) : parse_amounts(string, seconds);
    return parsed && *seconds >= 0 && *seconds < 1e9;
}

bool sheaf_parse_size(const char *string, int64_t *bytes)
{
    static const char prefixes[] = "kKmMgGtTpP";
    double amount;
    const char *unit = leading_real(string, &amount);
    if (!unit || amount < 0)
        return false;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    if (prefix) {
        amount = ldexp(amount, 10 * (int)((prefix - prefixes) / 2 + 1));
        unit += unit[1] == 'i' || unit[1] == 'I' ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "b") != 0) || amount >= 0x1p62)
        return false;
    *bytes = (int64_t)ceil(amount);
    /* A fraction of a byte is a forgotten unit. */
    return prefix || amount == floor(amount);
}

bool sheaf_parse_range(const char *string, struct sheaf_range *range)
{
    int64_t from, to, step = 1;
    const char *at = leading_integer(string, &from);
    if (!at || *at != ':' || !(at = leading_integer(at + 1, &to)))
        return false;
    if (*at && (*at != ':' || !sheaf_parse_integer(at + 1, &step) || step == 0))
        return false;
    *range = (struct sheaf_range){.from = from, .step = step};
    if ((step > 0 && from > to) || (step < 0 && from < to))
        return true;
    uint64_t steps = step > 0 ? ((uint64_t)to - (uint64_t)from) / (uint64_t)step
                              : ((uint64_t)from - (uint64_t)to) / (0 - (uint64_t)step);
    range->count = steps == UINT64_MAX ? steps : steps + 1;
    return true;
}
