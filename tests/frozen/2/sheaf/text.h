/* Building text, quoting it for the shell, and reading the numbers that people write.
 * Callers allocate the structs here, so those never change. */
#ifndef SHEAF_TEXT_H
#define SHEAF_TEXT_H

#include <sheaf/context.h>

SHEAF_BEGIN_DECLS

/* A growing run of bytes, followed by a NUL once anything was added. Start from zeroes. Running out
 * of memory sets `failed` and turns later additions into no-ops, so check once, at the end. */
struct sheaf_text {
    char *data;
    size_t length, capacity;
    bool failed;
};

/* `SHEAF_AUTOTEXT struct sheaf_text text = {0};` is freed when it goes out of scope. */
#define SHEAF_AUTOTEXT __attribute__((cleanup(sheaf_text_free)))

void sheaf_text_add(struct sheaf_text *text, const char *string);
void sheaf_text_add_bytes(struct sheaf_text *text, const void *bytes, size_t length);
void sheaf_text_printf(struct sheaf_text *text, const char *format, ...) SHEAF_PRINTF(2, 3);
/* Adds `word` so that a POSIX shell reads it as one literal word, quoting only if it must. */
void sheaf_text_add_word(struct sheaf_text *text, const char *word);
/* Adds text that is safe to show: control characters and invalid UTF-8 become \xNN. */
void sheaf_text_add_printable(struct sheaf_text *text, const char *bytes, size_t length);
/* The text so far ("" if none), or NULL with a failure if memory ran out. Borrowed. */
const char *sheaf_text_get(struct sheaf_ctx *ctx, const struct sheaf_text *text);
/* Empties the text but keeps its memory. */
void sheaf_text_clear(struct sheaf_text *text);
void sheaf_text_free(struct sheaf_text *text);

/* Splits a command that is only literal words, quoted or not, adding each word and a NUL to
 * `words`. Returns how many, or 0 (adding nothing) if it expands, redirects, assigns or holds
 * several commands. Whether the first word is a builtin is not considered. */
size_t sheaf_command_words(const char *command, struct sheaf_text *words);
/* Since ABI 2. The same for words that are each NAME=value. */
size_t sheaf_assignment_words(const char *text, struct sheaf_text *words);

/* The length of the valid UTF-8 character at `bytes`, or 0 if there is none. */
size_t sheaf_utf8_length(const char *bytes, size_t available);
/* Cuts blanks from both ends, in place. */
char *sheaf_trim(char *string);

/* Each parser takes the whole string, whatever the locale, and returns false for anything else. */
bool sheaf_parse_integer(const char *string, int64_t *value); /* decimal, signed */
bool sheaf_parse_real(const char *string, double *value);     /* decimal, finite */
bool sheaf_parse_bool(const char *string, bool *value);       /* yes/no, true/false, on/off, 1/0 */
/* 90, 90s, 250ms, 5m, 1.5h, 2d, 1:30 (minutes and seconds), 1:30:00, 2-12:00:00; below 1e9 s. */
bool sheaf_parse_duration(const char *string, double *seconds);
/* 4096, 64M, 64MB, 2GiB: every unit is a power of 1024. */
bool sheaf_parse_size(const char *string, int64_t *bytes);

/* FROM:TO or FROM:TO:STEP, TO included. It holds `count` values, from + i * step. */
struct sheaf_range {
    int64_t from, step;
    uint64_t count;
};
bool sheaf_parse_range(const char *string, struct sheaf_range *range);

/* A short text returned by value: printf("%s", sheaf_show_size(n).text). */
struct sheaf_shown {
    char text[32];
};
struct sheaf_shown sheaf_show_duration(double seconds); /* 340 ms, 12.5 s, 3m 20s, 2h 05m */
struct sheaf_shown sheaf_show_size(double bytes);       /* 512 B, 1.5 GiB */
struct sheaf_shown sheaf_show_count(uint64_t count);    /* 1,000,000 */
struct sheaf_shown sheaf_show_integer(int64_t value);   /* 1000000 */
struct sheaf_shown sheaf_show_hours(double seconds);    /* 0.0042, 12.50; since ABI 2 */

/* Since ABI 2. A range as people write it, with leading zeros or fractions: 001:100, 0:1:0.25. */
struct sheaf_sequence {
    struct sheaf_range range; /* in units of the last decimal place */
    int decimals;
    int width; /* to pad the whole part to with zeros; 0 if no end was written with them */
};
bool sheaf_parse_sequence(const char *string, struct sheaf_sequence *sequence);
struct sheaf_shown sheaf_sequence_value(const struct sheaf_sequence *sequence, uint64_t index);

/* The candidate that `word` is most likely a misspelling of, or NULL if none is near. */
const char *sheaf_nearest(const char *word, const char *const *candidates, size_t count);

SHEAF_END_DECLS
#endif
