/* Keeping count of groups and their items, alike for the writer and the reader. */
#ifndef CORE_KINDS_SERIALIZER_NESTING_H
#define CORE_KINDS_SERIALIZER_NESTING_H

#include <sheaf/serializer.h>

struct group {
    enum sheaf_token_type type;
    bool counted;
    uint64_t left; /* items still to come, if counted */
    /* A sequence is a record of lists, the last of them empty. `left` counts for the open list. */
    bool sequence, in_segment;
};

struct nesting {
    struct group open[SHEAF_MAX_DEPTH + 1]; /* the first is the stream itself */
    int depth;
    bool promised; /* an optional mark has counted for the next value */
};

/* Each returns NULL, or what is wrong. */

static inline const char *nesting_item(struct nesting *nesting)
{
    struct group *group = &nesting->open[nesting->depth];
    if (nesting->promised)
        nesting->promised = false;
    else if (group->counted && group->left-- == 0)
        return "a group has more items than it announced";
    return NULL;
}

static inline const char *nesting_begin(struct nesting *nesting, const struct sheaf_token *token)
{
    if (nesting->depth == SHEAF_MAX_DEPTH)
        return "groups are nested too deep";
    struct group *group = &nesting->open[++nesting->depth];
    *group = (struct group){.type = token->type, .counted = true};
    if (token->type == SHEAF_TOKEN_LIST)
        group->left = (uint64_t)token->integer;
    else if (token->type == SHEAF_TOKEN_DICTIONARY)
        group->left = 2 * (uint64_t)token->integer;
    else if (token->type == SHEAF_TOKEN_PAIR)
        group->left = 2;
    else
        group->counted = false;
    return NULL;
}

static inline void nesting_make_sequence(struct nesting *nesting)
{
    nesting->open[nesting->depth].sequence = nesting->open[nesting->depth].counted = true;
}

static inline const char *nesting_may_end(const struct nesting *nesting)
{
    if (nesting->depth == 0)
        return "there is no group to end";
    if (nesting->promised || nesting->open[nesting->depth].left)
        return "a group has fewer items than it announced";
    return NULL;
}

static inline const char *nesting_may_begin_segment(const struct nesting *nesting)
{
    return nesting->open[nesting->depth].sequence ? nesting_may_end(nesting)
                                                  : "a segment is outside a sequence";
}

#endif
