/* What the core may do with interned strings beyond the public calls. */
#ifndef CORE_BASE_NAMES_H
#define CORE_BASE_NAMES_H

#include <ctype.h>
#include <sheaf/collections.h>

/* Users may write a name in any letter case, and with - for _. */
static inline bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) ||
           ((a == '-' || a == '_') && (b == '-' || b == '_'));
}

/* Gives the string the next code without looking for an equal one, which spares the hashing until
 * a lookup needs it. SHEAF_NONE if memory ran out. */
uint32_t names_append(struct sheaf_names *names, const char *string, size_t length);
/* Another reference to the same table; each is released by sheaf_names_free(). Accepts NULL. */
struct sheaf_names *names_share(struct sheaf_names *names);
/* Every string, by its code. Valid until the table changes. */
const char *const *names_array(const struct sheaf_names *names);
/* Gives the strings new codes, in the order of strcmp(). */
void names_sort(struct sheaf_names *names);

#endif
