/* Running another program, such as a scheduler's, and reading what it says. Since ABI 2.
 *
 *     SHEAF_AUTOCOMMAND struct sheaf_command qstat = {.time_limit = 60};
 *     SHEAF_COMMAND_ADD(&qstat, "qstat", "-u", user);
 *     if (sheaf_command_run(ctx, &qstat) < 0)
 *         return -1;
 *     if (qstat.status != 0)
 *         return sheaf_command_fail(ctx, &qstat, SHEAF_FAULT_SYSTEM);
 *
 * No shell sees the words. Callers allocate the struct, so it never changes. */
#ifndef SHEAF_COMMAND_H
#define SHEAF_COMMAND_H

#include <sheaf/text.h>
#include <sys/types.h>
#ifdef __cplusplus
#include <initializer_list>
#endif

/* The status of a program that could not be started. Its `errors` say why. */
#define SHEAF_COMMAND_MISSING 127

SHEAF_BEGIN_DECLS

/* Start from zeroes. What it points to is borrowed. It may be run again. */
struct sheaf_command {
    struct sheaf_text words;  /* each followed by a NUL; the first is looked for on our $PATH */
    char *const *environment; /* NULL for this process's */
    const char *const *hide;  /* prefixes of variables to leave out of it, then NULL */
    const char *directory;    /* NULL for the current one */
    const char *input;        /* its standard input; NULL for none */
    /* Seconds; 0 for no limit. With one it gets a session of its own, and so no terminal, and its
     * process group is killed when the time is up. */
    double time_limit;

    /* From the last run. */
    int status; /* 128 + N after signal N, though a program may also exit with that */
    int signal; /* N, or 0 if it exited */
    bool timed_out;
    struct sheaf_text output, errors;

    /* The host's own. */
    struct sheaf_process *process;
};

/* `SHEAF_AUTOCOMMAND struct sheaf_command command = {0};` is freed when it goes out of scope. */
#define SHEAF_AUTOCOMMAND __attribute__((cleanup(sheaf_command_free)))
/* Kills it, if it was started and not waited for. */
void sheaf_command_free(struct sheaf_command *command);

/* These add words, up to the first that is NULL. If memory runs out, running it fails. */
#ifdef __cplusplus
#define SHEAF_COMMAND_ADD(command, ...)                                                            \
    sheaf_command_add(command, std::initializer_list<const char *>{__VA_ARGS__, NULL}.begin())
#else
#define SHEAF_COMMAND_ADD(command, ...)                                                            \
    sheaf_command_add(command, (const char *const[]){__VA_ARGS__, NULL})
#endif
void sheaf_command_add(struct sheaf_command *command, const char *const *words); /* then NULL */
void sheaf_command_addf(struct sheaf_command *command, const char *format, ...) SHEAF_PRINTF(2, 3);
/* Adds it to `text` as a line for a shell. */
void sheaf_command_show(const struct sheaf_command *command, struct sheaf_text *text);

/* Runs it to its end. Returns 0 whatever its status, unless this process ran out of something. */
int sheaf_command_run(struct sheaf_ctx *ctx, struct sheaf_command *command);
/* The same in two halves, so that several can run at once. Wait only after a start that gave 0. */
int sheaf_command_start(struct sheaf_ctx *ctx, struct sheaf_command *command);
int sheaf_command_wait(struct sheaf_ctx *ctx, struct sheaf_command *command);
/* Starts it in a session of its own, with no input and no limit, and both outputs going to the
 * descriptor `log`. Returns its process id, which the caller must reap; or -1. */
pid_t sheaf_command_detach(struct sheaf_ctx *ctx, const struct sheaf_command *command, int log);

/* After a run. Whether its errors hold one of `parts`, which ends with NULL. */
bool sheaf_command_said(const struct sheaf_command *command, const char *const *parts);
/* Adds its errors on one line, or else how it ended. */
void sheaf_command_explain(const struct sheaf_command *command, struct sheaf_text *text);
/* Records that as a failure, and returns -1. One that is missing, killed or timed out is always
 * the system's fault. */
int sheaf_command_fail(struct sheaf_ctx *ctx, const struct sheaf_command *command,
                       enum sheaf_fault fault);

SHEAF_END_DECLS
#endif
