/* Members of JSON objects. `before` is what precedes the key: a brace or a comma, and its layout.
 */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <sheaf/stream.h>

static inline void json_key(struct sheaf_output *out, const char *before, const char *key)
{
    sheaf_output_text(out, before);
    sheaf_output_json(out, key);
    sheaf_output_text(out, ": ");
}

/* NULL is null. */
static inline void json_text(struct sheaf_output *out, const char *before, const char *key,
                             const char *value)
{
    json_key(out, before, key);
    if (value)
        sheaf_output_json(out, value);
    else
        sheaf_output_text(out, "null");
}

#endif
