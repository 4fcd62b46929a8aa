/* A node as the record of a job in a Pegasus workflow, ready for either syntax. A job names its
 * program and site in profiles, so the written workflow needs no catalog. */
#ifndef PEGASUS_COMMON_RECORDS_H
#define PEGASUS_COMMON_RECORDS_H

#include "nodes.h"

/* The parts of a record, each a series of strings that are followed by NULs. Every ${ in them is
 * escaped, so that a reader does not expand it. */
enum record_part {
    RECORD_NAMESPACE, /* this and the next five hold at most one string */
    RECORD_NAME,
    RECORD_VERSION,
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

struct records {
    struct nodes nodes;
    struct sheaf_text part[RECORD_PARTS]; /* from records_get() */
    struct sheaf_text workflow_name;

    /* The rest is private. */
    struct sheaf_text scratch;
    struct sheaf_names *keys;
    uint32_t *key_round, round; /* the list in which each key was last seen, and the current one */
    size_t key_capacity;
    uint32_t *writer_of_output, *writer_of_input; /* the job that writes each file, by its code */
    uint32_t *output_listed, *input_listed;       /* 1 + the last job to list it */
    bool warned;
};

/* Call records_free() even if this fails. */
int records_start(struct records *records, struct sheaf_ctx *ctx, const struct sheaf_plan *plan);
void records_free(struct records *records);
/* Fills in `part` and `nodes.node`. Text that is not UTF-8 is refused. */
int records_get(struct records *records, uint32_t job);

/* For records.c and record_files.c. */
void record_add(struct sheaf_text *series, const char *bytes, size_t length);
int find_writers(struct records *records);
void add_record_files(struct records *records);

#endif
