/* Telling whether a file has changed. Stamps are only ever compared for equality, so no clocks need
 * agree. They are stored, so how they are made must never change. */
#ifndef ENGINE_RUNDIR_STAMP_H
#define ENGINE_RUNDIR_STAMP_H

#include <sheaf/workflow.h>
#include <sys/stat.h>

/* Start from zeroes. */
struct stamper {
    dev_t local_device; /* the last that was found to be this host's alone */
    bool knows_local;
    const int *abandon_fd; /* once that is readable, files are no longer read through; or NULL */
};

/* As stat(), but never from what a client of a shared file system has cached. */
int stamper_stat(struct stamper *stamper, const char *path, struct stat *status);

/* The high half is a hash of the size and the time, and the low half one of the content, or 0 if
 * that was not asked for. A directory's is of all the files in it. */
enum { STAMP_OF_NOTHING = 0 };
uint64_t file_stamp(struct stamper *stamper, const char *path, bool by_content);
/* The same without content, of a file that has been looked at. For a directory it is a mere token.
 */
uint64_t stamp_by_time(const struct stat *status);
/* By content if both have it, and otherwise by time. */
bool stamps_agree(uint64_t one, uint64_t other);

/* One for all of a task's outputs, by time; 0 unless its files count and it has them all. */
uint64_t stamp_of_outputs(const struct sheaf_workflow *flow, uint32_t task);
/* A hash of the names of a task's inputs. */
uint64_t stamp_of_list(const struct sheaf_workflow *flow, uint32_t task);

#endif
