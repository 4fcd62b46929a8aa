/* Running a scheduler's own commands, for the executors that ship. */
#ifndef PLUGINS_COMMON_TOOL_H
#define PLUGINS_COMMON_TOOL_H

#include <sheaf/executor.h>
#include <sys/types.h>

/* Start from `AUTOTOOL struct tool tool = {0};`. No shell sees the words. */
struct tool {
    struct sheaf_text words;  /* each followed by a NUL */
    char *const *environment; /* NULL for this process's */
    const char *const *hide;  /* prefixes of variables to leave out of it, then NULL */
    const char *directory;    /* NULL for the current one */
    const char *input;
    bool hurried; /* it is not to be tried again */

    /* From the last run. */
    int status; /* 128 + N after signal N */
    struct sheaf_text output, errors;
};

enum { TOOL_MISSING = 127 }; /* the status of one that could not be started */

#define AUTOTOOL __attribute__((cleanup(tool_free)))
void tool_free(struct tool *tool);

#define TOOL_ADD(tool, ...) tool_add_all(tool, (const char *const[]){__VA_ARGS__, NULL})
void tool_add_all(struct tool *tool, const char *const *words);
void tool_addf(struct tool *tool, const char *format, ...) SHEAF_PRINTF(2, 3);
/* Adds the command as a line for a shell. */
void tool_show(const struct tool *tool, struct sheaf_text *text);

/* Runs it to its end. Returns 0 whatever its status, unless this process ran out of something. */
int tool_run(struct sheaf_ctx *ctx, struct tool *tool);
/* Starts it in a session of its own, with both outputs going to `log`. Returns its pid, or -1. */
pid_t tool_start(struct sheaf_ctx *ctx, const struct tool *tool, int log);
/* Whether its errors hold one of `parts`, which ends with NULL. */
bool tool_said(const struct tool *tool, const char *const *parts);
/* Passes on its words for a full queue, unless `noted`, which it sets. */
void tool_note_no_room(struct sheaf_ctx *ctx, const struct tool *tool, bool *noted);
/* Records its errors as a failure, on one line. Returns -1. */
int tool_fail(struct sheaf_ctx *ctx, const struct tool *tool, enum sheaf_fault fault);

/* Waits that double, until the `patience` option is spent. Start from zeroes. */
struct backoff {
    double waited;
};
/* Sleeps and returns true, or returns false if it is time to give up or a signal came. */
bool backoff_wait(struct sheaf_ctx *ctx, struct backoff *backoff);

/* Points at each word of a text in which a NUL follows each, and ends with NULL. Free it. */
char **split_at_nuls(struct sheaf_ctx *ctx, const struct sheaf_text *words);
/* `prefixes` ends with NULL. */
bool starts_with_any(const char *text, const char *const *prefixes);
/* The number that `text` starts with; 0 for NULL or anything else. */
uint32_t leading_number(const char *text);
int64_t mebibytes(int64_t bytes);

#endif
