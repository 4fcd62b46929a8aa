/* Ranges with leading zeros or fractions. They are counted in whole units, so nothing is rounded.
 */
#include <inttypes.h>
#include <sheaf/text.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"
enum { FROM, TO, STEP, PARTS, MOST_DECIMALS = 12, MOST_WIDTH = 18 };

struct decimal {
    const char *whole, *fraction; /* the first with its sign */
    int whole_length, places;
    bool is_padded;
};

/* Returns what follows it, or NULL. */
static const char *take_decimal(const char *at, struct decimal *number)
{
    int sign = *at == '-' || *at == '+', digits = (int)MIN(strspn(at + sign, DIGITS), 64);
    *number =
        (struct decimal){at, at + sign + digits, sign + digits, 0, digits > 1 && at[sign] == '0'};
    if (*number->fraction == '.') {
        number->fraction++;
        if ((number->places = (int)MIN(strspn(number->fraction, DIGITS), 64)) == 0)
            return NULL;
    }
    bool fits = digits + number->places > 0 && number->places <= MOST_DECIMALS;
    return fits ? number->fraction + number->places : NULL;
}

bool sheaf_parse_sequence(const char *string, struct sheaf_sequence *sequence)
{
    struct decimal part[PARTS] = {[STEP] = {"1", "", 1, 0, false}};
    const char *at = take_decimal(string, &part[FROM]);
    at = at && *at == ':' ? take_decimal(at + 1, &part[TO]) : NULL;
    if (at && *at == ':')
        at = take_decimal(at + 1, &part[STEP]);
    if (!at || *at)
        return false;

    int shown = MAX(part[FROM].places, part[STEP].places), places = MAX(shown, part[TO].places);
    char scaled[PARTS * (66 + MOST_DECIMALS)], *end = scaled;
    for (const struct decimal *n = part; n < part + PARTS; n++)
        end += sprintf(end, "%s%.*s%.*s%.*s", n > part ? ":" : "", n->whole_length, n->whole,
                       n->places, n->fraction, places - n->places, "000000000000");
    *sequence = (struct sheaf_sequence){.decimals = shown};
    if (part[FROM].is_padded || part[TO].is_padded)
        sequence->width = MIN(MAX(part[FROM].whole_length, part[TO].whole_length), MOST_WIDTH);
    if (!sheaf_parse_range(scaled, &sequence->range))
        return false;
    for (; places > shown; places--) {
        sequence->range.from /= 10;
        sequence->range.step /= 10;
    }
    return true;
}

struct sheaf_shown sheaf_sequence_value(const struct sheaf_sequence *sequence, uint64_t index)
{
    /* Unsigned, because the product may overflow where the sum does not. */
    uint64_t value = (uint64_t)sequence->range.from + index * (uint64_t)sequence->range.step;
    if (sequence->decimals == 0 && sequence->width == 0)
        return sheaf_show_integer((int64_t)value);
    bool is_negative = (int64_t)value < 0;
    int decimals = sequence->decimals, whole = MAX(sequence->width - is_negative, 1);
    struct sheaf_shown shown;
    int length = snprintf(shown.text, sizeof shown.text - 1, "%s%0*" PRIu64, is_negative ? "-" : "",
                          MIN(whole + decimals, 28), is_negative ? 0 - value : value);
    char *point = shown.text + length - decimals;
    if (decimals > 0) {
        memmove(point + 1, point, (size_t)decimals + 1);
        *point = '.';
    }
    return shown;
}
