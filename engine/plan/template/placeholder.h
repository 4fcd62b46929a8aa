/* Placeholders: {name}, and {name.}, {name/}, {name//} and {name/.} for the parts of a path. */
#ifndef ENGINE_PLAN_TEMPLATE_PLACEHOLDER_H
#define ENGINE_PLAN_TEMPLATE_PLACEHOLDER_H

#include <sheaf/collections.h>
#include <sheaf/text.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
enum { LONGEST_NAME = 255 };

/* The names that have values. Those of --with come first and are matched exactly. The input's
 * follow in lower case, and are matched in any case, as a table's header is. */
struct vocabulary {
    struct sheaf_names *names;
    uint32_t exact_count;
    bool has_lists;               /* as in steps, where {name*} is one */
    bool has_arguments;           /* as in a one-liner, where {} is one too */
    bool has_inputs, has_outputs; /* these lists of paths beat names that are the same */
};
/* The code of one of the input's names, added if it is new. SHEAF_NONE if memory ran out. */
uint32_t vocabulary_add_folded(struct vocabulary *vocabulary, const char *name, size_t length);
uint32_t vocabulary_find(const struct vocabulary *vocabulary, const char *name, size_t length);

enum path_part { PATH_WHOLE, PATH_DIRECTORY, PATH_BASE_STEM, PATH_BASE, PATH_STEM };

/* What it stands for. */
enum spread { ONE_VALUE, STARRED, ALL_INPUTS, ALL_OUTPUTS, ALL_VALUES };

struct placeholder {
    uint32_t name; /* SHEAF_NONE for the last three spreads */
    enum path_part part;
    enum spread spread;
    size_t lead_length; /* of the word to put before each of a list, as in {inputs:-I} */
};

/* The length of the placeholder at the start of `text`, or 0 if there is none by a known name. */
size_t placeholder_parse(const struct vocabulary *vocabulary, const char *text,
                         struct placeholder *placeholder);
/* The placeholder's part of `value`, held in `buffer` if need be. NULL if memory ran out. */
const char *placeholder_cut(struct sheaf_ctx *ctx, const struct placeholder *placeholder,
                            const char *value, struct sheaf_text *buffer);

#endif
