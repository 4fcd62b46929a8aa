/* Text for people to read. */
#ifndef CORE_BASE_PRINTABLE_H
#define CORE_BASE_PRINTABLE_H

#include <stddef.h>
#include <stdint.h>

/* Copies what fits of `bytes`, escaped as by sheaf_text_add_printable(), and a NUL. Returns how
 * many bytes it consumed. */
size_t printable_copy(char *buffer, size_t size, const char *bytes, size_t length);

/* The ending of a regular noun that follows this count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
