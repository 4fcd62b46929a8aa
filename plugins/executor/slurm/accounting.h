/* The limits that Slurm's accounting puts on this user: those of QOS and of associations. */
#ifndef PLUGINS_EXECUTOR_SLURM_ACCOUNTING_H
#define PLUGINS_EXECUTOR_SLURM_ACCOUNTING_H

#include "slurm.h"

/* Start from zeroes. Each table has a line for each record, with "|" between its fields. */
struct accounting {
    char account[NAME_SIZE];
    struct sheaf_text own;        /* the user's associations in that account */
    struct sheaf_text ancestors;  /* the account's own association, and those above it */
    struct sheaf_text qos;        /* every QOS */
    struct sheaf_text partitions; /* as scontrol shows them, one to a line */
};

/* Leaves it empty if the cluster enforces no limits. */
int accounting_read(struct sheaf_ctx *ctx, struct accounting *accounting);
void accounting_free(struct accounting *accounting);

/* What holds for a job in one partition, apart from that partition's own limits. */
struct rules {
    struct allowance allowance;
    char qos[NAME_SIZE]; /* the job's, or "" */
    bool denies;         /* a job over a limit is refused, even if it names other partitions too */
    bool lifts_time;     /* the partition's own limit on time does not apply */
};
struct rules accounting_rules(struct sheaf_ctx *ctx, const struct accounting *accounting,
                              const char *partition);

#endif
