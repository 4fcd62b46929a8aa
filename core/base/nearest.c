/* Guessing what a misspelt name was meant to be. */
#include "core/base/names.h"
#include <sheaf/text.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 64 };

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t skipped = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            size_t changed = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            cost[i][j] = MIN(skipped, changed);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *sheaf_nearest(const char *word, const char *const *candidates, size_t count)
{
    const char *best = NULL;
    size_t length = strlen(word), best_distance = SIZE_MAX;
    for (size_t i = 0; i < count && length <= LONGEST_NAME; i++) {
        size_t other = strlen(candidates[i]);
        if (other > LONGEST_NAME)
            continue;
        size_t apart = distance(word, length, candidates[i], other);
        size_t longer = MAX(length, other);
        bool near = 5 * apart <= 2 * longer || (length >= 3 && strcasestr(candidates[i], word));
        if (near && apart < best_distance) {
            best = candidates[i];
            best_distance = apart;
        }
    }
    return best;
}
