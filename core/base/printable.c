#include "core/base/printable.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>

size_t sheaf_utf8_length(const char *bytes, size_t available)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *byte = (const unsigned char *)bytes;
    if (available == 0)
        return 0;
    if (byte[0] < 0x80)
        return 1;
    size_t length = 2U + (byte[0] >= 0xE0) + (byte[0] >= 0xF0);
    if (byte[0] < 0xC0 || byte[0] > 0xF4 || length > available)
        return 0;
    uint32_t point = byte[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (byte[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

/* C0, DEL and C1: terminals act on all three. */
static bool is_control(const unsigned char *character)
{
    return character[0] < 0x20 || character[0] == 0x7F ||
           (character[0] == 0xC2 && character[1] < 0xA0);
}

size_t printable_copy(char *buffer, size_t size, const char *bytes, size_t length)
{
    enum { LONGEST = sizeof "\\xNN" };
    size_t used = 0, done = 0;
    while (done < length && used + LONGEST <= size) {
        const unsigned char *character = (const unsigned char *)bytes + done;
        size_t width = sheaf_utf8_length(bytes + done, length - done);
        if (width == 0 || is_control(character)) {
            used += (size_t)snprintf(buffer + used, LONGEST, "\\x%02x", *character);
            done++;
        } else {
            memcpy(buffer + used, character, width);
            used += width;
            done += width;
        }
    }
    buffer[used] = '\0';
    return done;
}

void sheaf_text_add_printable(struct sheaf_text *text, const char *bytes, size_t length)
{
    char piece[256];
    for (size_t done = 0; done < length; sheaf_text_add(text, piece))
        done += printable_copy(piece, sizeof piece, bytes + done, length - done);
}

void sheaf_output_printable(struct sheaf_output *out, const char *text)
{
    char piece[256];
    for (size_t done = 0, length = strlen(text); done < length; sheaf_output_text(out, piece))
        done += printable_copy(piece, sizeof piece, text + done, length - done);
}
