/* Numbers for people to read. */
#include "core/base/context.h"
#include <math.h>
#include <sheaf/text.h>
#include <stdio.h>
#include <string.h>

struct sheaf_shown sheaf_show_duration(double seconds)
{
    struct sheaf_shown shown;
    size_t size = sizeof shown.text;
    unsigned whole = (unsigned)fmin(fmax(seconds, 0) + 0.5, UINT32_MAX - 30);
    unsigned minutes = (whole + 30) / 60;
    if (seconds <= 0)
        snprintf(shown.text, size, "0 s");
    else if (seconds < 0.9995)
        snprintf(shown.text, size, "%.*f ms", seconds < 0.00995, seconds * 1000);
    else if (seconds < 59.95)
        snprintf(shown.text, size, "%.3g s", round(seconds * 10) / 10);
    else if (whole < 3600)
        snprintf(shown.text, size, "%um %02us", whole / 60, whole % 60);
    else if (minutes < 48 * 60)
        snprintf(shown.text, size, "%uh %02um", minutes / 60, minutes % 60);
    else
        snprintf(shown.text, size, "%ud %02uh", minutes / 1440, minutes / 60 % 24);
    return shown;
}

struct sheaf_shown sheaf_show_size(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < SHEAF_COUNT_OF(units); unit++)
        bytes /= 1024;
    struct sheaf_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.4g %s",
             bytes < 100 ? round(bytes * 10) / 10 : round(bytes), units[unit]);
    return shown;
}

/* By hand, because ids and plans convert tens of millions of numbers. */
static struct sheaf_shown show_digits(uint64_t magnitude, bool negative, bool grouped)
{
    struct sheaf_shown shown;
    char digits[2 * sizeof shown.text] = "", *at = digits + sizeof shown.text;
    int written = 0;
    do {
        if (grouped && written && written % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + magnitude % 10);
        written++;
    } while (magnitude /= 10);
    if (negative)
        *--at = '-';
    memcpy(shown.text, at, sizeof shown.text);
    return shown;
}

struct sheaf_shown sheaf_show_count(uint64_t count)
{
    return show_digits(count, false, true);
}

struct sheaf_shown sheaf_show_integer(int64_t value)
{
    return show_digits(value < 0 ? 0 - (uint64_t)value : (uint64_t)value, value < 0, false);
}

struct sheaf_shown sheaf_show_hours(double seconds)
{
    struct sheaf_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f", seconds < 360 ? 4 : 2, seconds / 3600);
    return shown;
}
