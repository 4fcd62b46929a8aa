/* Making users' text safe for a terminal. */
#ifndef CORE_BASE_PRINTABLE_H
#define CORE_BASE_PRINTABLE_H

#include <stddef.h>

/* Copies what fits of `bytes`, escaped as by sheaf_text_add_printable(), and a NUL. Returns how
 * many bytes it consumed. */
size_t printable_copy(char *buffer, size_t size, const char *bytes, size_t length);

#endif
