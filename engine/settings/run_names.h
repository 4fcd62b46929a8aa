/* The names that sheaf gives to runs and to the files in them. */
#ifndef ENGINE_SETTINGS_RUN_NAMES_H
#define ENGINE_SETTINGS_RUN_NAMES_H

#include <stdbool.h>

/* Where runs are kept by default, and the file that names the one last started. */
#define RUNS ".sheaf"
#define LATEST RUNS "/latest"

/* What stands for the input of a one-liner, which goes by its template alone. */
#define NO_INPUT ":::"

/* The types of the two series of checkpoints. */
#define PLAN_TYPE "plan"
#define SNAPSHOT_TYPE "snapshot"
/* Each of these is followed by a number. */
#define OWNER_PREFIX "owner."
#define CANCEL_PREFIX "cancel."
#define PLAN_PREFIX PLAN_TYPE "."
#define SNAPSHOT_PREFIX SNAPSHOT_TYPE "."
/* These two hold a file for each runner. */
#define JOURNALS "journals"
#define OUTPUTS "outputs"
/* The settings for added tasks, their folder, and the records in that. */
#define CHARTER "charter"
#define ADDED "added"
#define DOCKET "docket"
#define RUNNER_LOG "runner.log"
#define PRINTED "printed"
/* Followed by a hash of its content: an input that came from a pipe, and had to be a file. */
#define PIPED_PREFIX "piped."
/* Notes on the files of attempts that have not succeeded, and their lists of inputs. */
#define UNFINISHED "unfinished"
#define LIST_PREFIX "inputs."
#define NOTE_PREFIX "output."

enum { RUNNER_NAME_SIZE = 17 };
bool starts_with_runner_name(const char *name);
bool is_runner_name(const char *name);
/* Whether a path within a run directory is named as one of its files. */
bool is_name_in_run(const char *name);
/* Whether a path names a file that sheaf keeps under RUNS, or has since removed from there. */
bool is_file_of_default_run(const char *path);

#endif
