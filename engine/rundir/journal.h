/* Appending to one runner's journal and output file. */
#ifndef ENGINE_RUNDIR_JOURNAL_H
#define ENGINE_RUNDIR_JOURNAL_H

#include "engine/rundir/run.h"

struct journal;

/* The bytes of a file that recovery needs. */
struct byte_range {
    uint64_t start, end;
};

/* Creates a journal, adds its runner to `run`, and starts a thread that syncs it
 * every second. `who` gives the name ("" for a fresh one), the host ("" for this one's), worker id,
 * cores and queued time. */
struct journal *journal_create(struct run *run, const struct runner_record *who);
/* Its runner's name. */
const char *journal_name(const struct journal *journal);
const char *journal_run_path(const struct journal *journal);
/* As token_for() gives it for that runner. */
const char *journal_token(const struct journal *journal);

/* Applies a record to the run, and keeps it for the next journal_flush(). Fills in its runner. */
int journal_record(struct journal *journal, uint32_t task, struct result *result);
/* Call just before that, to give the result the stamps of its task's inputs. */
int journal_add_stamps(struct journal *journal, struct result *result, const uint64_t *stamps,
                       size_t count);
/* Records that a task has failed without running, for a reason that `status` and `logs` show. */
int journal_refuse(struct journal *journal, uint32_t task, uint32_t attempt, const char *reason);
/* Hands the records to the kernel, after which no kill can lose them. Also reports a failure of the
 * syncing thread. */
int journal_flush(struct journal *journal);
/* A minor checkpoint: flushes and syncs now. `needed` may be NULL. */
int journal_sync(struct journal *journal, struct byte_range *needed);
/* Marks the end, syncs and frees. Accepts NULL. */
int journal_close(struct journal *journal);

/* Stores a chunk of a task's stream, 1 or 2, after the one at *last (0 if none), and updates it. */
int journal_add_output(struct journal *journal, int stream, const void *bytes, size_t length,
                       uint64_t *last);
/* Adds a line of sheaf's own to a task's stderr. */
int journal_add_remark(struct journal *journal, const char *remark, uint64_t *last);

#endif
