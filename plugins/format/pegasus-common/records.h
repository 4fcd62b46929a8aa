/* A plan as the records of a Pegasus workflow, ready for either syntax: its jobs, and the catalogs
 * without which the planner does not start. */
#ifndef PEGASUS_COMMON_RECORDS_H
#define PEGASUS_COMMON_RECORDS_H

#include "origin.h"
#include "packed.h"
#include "staging.h"

/* The options that records read, besides `site`. */
#define RECORD_OPTIONS                                                                             \
    NODE_OPTIONS,                                                                                  \
    {                                                                                              \
        "directory", SHEAF_TEXT, NULL,                                                             \
            "Where written jobs find their files: a whole path, or . for wherever Pegasus starts " \
            "them; by default the current directory"                                               \
    }

/* The parts of a job's record, each a series of strings that are followed by NULs. */
enum record_part {
    RECORD_NAMESPACE, /* this and the next six hold at most one string */
    RECORD_NAME,
    RECORD_VERSION,
    RECORD_FILE, /* of a sub-workflow, which has no name */
    RECORD_STDIN,
    RECORD_STDOUT,
    RECORD_STDERR,
    RECORD_ARGUMENTS, /* words, quoted where they need it */
    RECORD_SELECTOR,  /* profiles of four namespaces: a key, its value, the next key... */
    RECORD_PEGASUS,
    RECORD_DAGMAN,
    RECORD_ENV,
    RECORD_INPUTS,
    RECORD_OUTPUTS,
    RECORD_PARTS,
};

/* The strings of each entry in the catalogs. A namespace or a version may be empty. */
enum { ENTRY_NAMESPACE, ENTRY_NAME, ENTRY_VERSION, ENTRY_SITE, ENTRY_PROGRAM, ENTRY_STRINGS };
enum { REPLICA_NAME, REPLICA_SITE, REPLICA_URL, REPLICA_STRINGS };

/* All text here is UTF-8, with each ${ escaped so that a reader does not expand it. */
struct records {
    struct nodes nodes;
    struct sheaf_text workflow_name, transformations, replicas;
    /* From records_get(). */
    struct sheaf_text part[RECORD_PARTS];
    enum origin form; /* FROM_ELSEWHERE if the job is packed */

    /* The rest is private. */
    struct staging *staging;
    char *directory;
    bool changes_directory;
    const char *site, *program; /* of the current job; either may be NULL */
    struct sheaf_text scratch;
    struct surroundings around;
    struct sheaf_names *keys;
    uint32_t *key_round, round; /* the list in which each key was last seen, and the current one */
    size_t key_capacity;
    bool warned;
};

/* Refuses any job that cannot be written. Call records_free() even if this fails. */
int records_start(struct records *records, struct sheaf_ctx *ctx, const struct sheaf_plan *plan);
void records_free(struct records *records);
/* Fills in `part`, `form` and `nodes.node`. */
int records_get(struct records *records, uint32_t job);

/* Part of records_get(), in record_command.c. Sets `form` and `program`, and adds the arguments and
 * the streams. */
int add_record_command(struct records *records);

#endif
