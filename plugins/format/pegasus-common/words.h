/* Pegasus's tools run programs without a shell, and split their words by rules of their own. */
#ifndef PEGASUS_COMMON_WORDS_H
#define PEGASUS_COMMON_WORDS_H

#include <sheaf/text.h>

enum quoting {
    /* pegasus-cluster, and a job's arguments: the shell's quotes, except that a backslash between
     * double quotes escapes any character. */
    CLUSTER_QUOTING,
    /* pegasus-mpi-cluster: either quote closes the other and ends the word, and a backslash escapes
     * everywhere. */
    PMC_QUOTING,
};

struct word_reader {
    char *at; /* text that is unquoted in place */
    enum quoting quoting;
    bool unclosed; /* it ended inside quotes */
};

/* NULL after the last word. */
char *next_word(struct word_reader *reader);
/* Adds each remaining word to a line for the shell, as literal text. */
void add_remaining_words(struct word_reader *reader, struct sheaf_text *command);

/* In ASCII, whatever the locale. */
bool is_alphanumeric(char c);
/* Plain characters mean nothing to a shell, to HTCondor or to Pegasus. A plain word is one or more.
 */
bool is_plain_character(char c);
bool is_plain_word(const char *word);

/* The string after this one, where each is followed by a NUL and then the next. */
const char *next_string(const char *string);
/* Adds a string and its NUL to such a series. */
void add_string(struct sheaf_text *series, const char *string);
/* Puts the next `count` strings in `strings`, and moves `offset` past them. False at the end. */
bool take_strings(const struct sheaf_text *series, size_t *offset, const char **strings,
                  size_t count);
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define FOR_EACH_STRING(string, series)                                                            \
    for (const char *string = (series)->data;                                                      \
         string && string < (series)->data + (series)->length; string = next_string(string))
/* NOLINTEND(bugprone-macro-parentheses) */

/* What a "#@ NUMBER TRANSFORMATION ID" comment says of the task after it. */
struct annotation {
    struct sheaf_text kind, id;
};
/* Any other comment leaves `annotation` as it is. */
void read_annotation(struct annotation *annotation, char *comment);
void annotation_clear(struct annotation *annotation);
void annotation_free(struct annotation *annotation);

/* The first line of `head` that is neither blank nor a comment, less its indentation. */
const char *first_statement(const char *head);

#endif
