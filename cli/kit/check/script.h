/* Series of values that are played twice: into a writer, then against a reader. */
#ifndef CLI_KIT_CHECK_SCRIPT_H
#define CLI_KIT_CHECK_SCRIPT_H

#include <sheaf/serializer.h>

enum script {
    SCRIPT_NUMBERS,
    SCRIPT_STRINGS,
    SCRIPT_ARRAYS,
    SCRIPT_DEEP,
    SCRIPT_RANDOM, /* depends on the seed */
};

struct player {
    struct sheaf_ctx *ctx;
    struct sheaf_writer *writer; /* one of these two */
    struct sheaf_reader *reader;
    uint64_t seed;
    const char *mismatch; /* the type of the first value that a sound reader got wrong */
};

void play(struct player *player, enum script script);

#endif
