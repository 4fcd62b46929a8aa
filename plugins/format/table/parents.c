#include "parents.h"
#include "quantities.h"
#include <string.h>

/* People also write "a,b" and "a; b", but an id may hold those marks itself. */
#define LIST_MARKS ",;"

/* pandas writes 1 as 1.0 in a column with gaps. */
static size_t length_without_fraction(const char *word)
{
    size_t digits = strspn(word, "0123456789");
    return digits > 0 && strcmp(word + digits, ".0") == 0 ? digits : strlen(word);
}

static int add_parent(struct sheaf_ctx *ctx, struct parents *self, struct sheaf_workflow *flow,
                      struct deferred parent)
{
    if (!is_missing(parent.word) && !parent.word[length_without_fraction(parent.word)])
        return sheaf_edge_add_ids(flow, parent.word, sheaf_task_id(flow, parent.child),
                                  parent.line);
    if (SHEAF_RESERVE(ctx, self->at, self->capacity, self->count + 1) < 0 ||
        !(parent.word = sheaf_strdup(ctx, parent.word)))
        return -1;
    self->at[self->count++] = parent;
    return 0;
}

int parents_add(struct sheaf_ctx *ctx, struct parents *parents, struct sheaf_workflow *flow,
                uint32_t task, char *cell, uint64_t line)
{
    char *words, *parts;
    for (char *word = strtok_r(cell, " \t\n", &words); word;
         word = strtok_r(NULL, " \t\n", &words)) {
        bool is_list = strpbrk(word, LIST_MARKS) && sheaf_task_find(flow, word) == SHEAF_NONE;
        const char *marks = is_list ? LIST_MARKS : "";
        for (char *id = strtok_r(word, marks, &parts); id; id = strtok_r(NULL, marks, &parts))
            if (add_parent(ctx, parents, flow, (struct deferred){id, task, line}) < 0)
                return -1;
    }
    return 0;
}

int parents_finish(struct parents *parents, struct sheaf_workflow *flow)
{
    for (size_t i = 0; i < parents->count; i++) {
        const struct deferred *parent = &parents->at[i];
        if (sheaf_task_find(flow, parent->word) == SHEAF_NONE) {
            if (is_missing(parent->word))
                continue;
            parent->word[length_without_fraction(parent->word)] = '\0';
        }
        if (sheaf_edge_add_ids(flow, parent->word, sheaf_task_id(flow, parent->child),
                               parent->line) < 0)
            return -1;
    }
    return 0;
}

void parents_free(struct parents *parents)
{
    for (size_t i = 0; i < parents->count; i++)
        free(parents->at[i].word);
    free(parents->at);
}

bool names_parents(struct sheaf_names *ids, char *word)
{
    if (sheaf_names_find(ids, word, strlen(word)) != SHEAF_NONE)
        return true;
    for (const char *id; (id = strsep(&word, LIST_MARKS));)
        if (*id && !is_missing(id) && sheaf_names_find(ids, id, strlen(id)) == SHEAF_NONE &&
            sheaf_names_find(ids, id, length_without_fraction(id)) == SHEAF_NONE)
            return false;
    return true;
}
