/* What the commands share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <sheaf/run.h>

enum { EXIT_TASK_FAILED = 1, EXIT_SIGNAL_BASE = 128 };

/* One of a command's own flags. A table of them ends with {0}. */
struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
};

/* Sets of flags that several commands take. -c, -s, --codec and --help are always there. */
enum {
    TAKES_INPUT = 1,     /* --from, --command and the like, and values after ::: */
    TAKES_SETTINGS = 2,  /* each [run] key, and a flag for each kind of plugin */
    TAKES_DIRECTORY = 4, /* -d */
};

/* How much of the configuration a command heeds. */
enum heeds {
    HEEDS_ALL,
    HEEDS_WHAT_IT_USES, /* so a section for a plugin that is not installed is no obstacle */
    HEEDS_NONE,
};

struct call;

struct command {
    const char *name;
    const char *operands;              /* for the usage line */
    const char *summary;               /* NULL hides the command */
    const char *examples;              /* lines for --help */
    int least_operands, most_operands; /* -1 for any number */
    unsigned takes;
    enum heeds heeds;
    const struct flag *flags;
    const char *const *refused; /* optional: flags that --help leaves out, and then NULL */
    /* Optional. Names the program in installation.helpers that takes this call over, or NULL. */
    const char *(*helper)(const struct call *call);
    /* Returns the exit status, or -1 to print the failure in `ctx` and exit with its fault. */
    int (*run)(struct sheaf_ctx *ctx, const struct call *call);
};

struct given_flag {
    const struct flag *flag;
    const char *value;
};

/* A parsed command line. Settings have already gone to the host. */
struct call {
    const struct command *command;
    char **operands;
    int operand_count, literal_operands; /* the latter came after -- */
    struct given_flag *given;
    size_t given_count;
};

/* A flag's last value ("" if it takes none), or NULL if it was not given. */
const char *flag_value(const struct call *call, const char *name);
/* Every value of a flag that may repeat, then NULL. The caller frees the array. */
const char **flag_values(struct sheaf_ctx *ctx, const struct call *call, const char *name);

/* The same for a whole number from 1; 0 if it was not given, and -1 if it is anything else. */
int64_t flag_count(struct sheaf_ctx *ctx, const struct call *call, const char *name);
/* Whether a key of [run] says yes, by a flag or in a file. */
bool setting_is_on(const struct sheaf_ctx *ctx, const char *key);

/* input.c: reads what the operands and the flags of TAKES_INPUT say. */
struct sheaf_workflow *read_input(struct sheaf_ctx *ctx, const struct call *call);
/* The same for a run that is about to start. It may set *directory, which the caller frees. */
struct sheaf_workflow *read_input_to_run(struct sheaf_ctx *ctx, const struct call *call,
                                         char **directory);
/* The same for one piece of a stream. */
struct sheaf_workflow *read_piece(struct sheaf_ctx *ctx, const struct call *call,
                                  const struct sheaf_text *piece);
/* Whether a word is ":::" or one of its kin. */
bool is_separator(const char *word);
bool has_separator(const struct call *call);

/* Call after the work: notes a serializer or codec that a flag chose, and that nothing used. */
void note_idle_storage_flags(struct sheaf_ctx *ctx);

/* The directory that -d names, else that of the first operand's run, else the latest. The caller
 * frees it. */
char *chosen_run(struct sheaf_ctx *ctx, const struct call *call);
/* The one that -d names, else $SHEAF_RUN, else the latest. The caller frees it. */
char *run_at_hand(struct sheaf_ctx *ctx, const struct call *call);
/* A mark for each task, former ones too. Those that --task names are set; if it names none, the
 * first `count` are. The caller frees them. */
bool *choose_tasks(struct sheaf_ctx *ctx, struct sheaf_run *run, const struct call *call,
                   uint32_t count);
struct sheaf_run *open_run(struct sheaf_ctx *ctx, const struct call *call);
/* The same, but without -d or an operand it is the run at hand. */
struct sheaf_run *open_run_of_tasks(struct sheaf_ctx *ctx, const struct call *call);
/* Writes the timelines of a run (NULL for the latest) to `output`, which may be "-". */
int trace_run(struct sheaf_ctx *ctx, const char *directory, const char *format, const char *output);

/* Seconds on a clock that never steps. */
double seconds_now(void);

/* sheaf's own words: "sheaf: text" on stderr, with control characters escaped. */
void say(const char *format, ...) SHEAF_PRINTF(1, 2);

#endif
