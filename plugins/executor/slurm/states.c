/* What the states and reasons that squeue gives mean for a worker. */
#include "slurm.h"
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static bool is_one_of(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

/* It asks for what it can never have, or it was put on hold. */
static bool needs_a_person(const char *reason)
{
    static const char *const patterns[] = {
        "*[Hh]eld*",
        "JobHoldMaxRequeue",
        "DependencyNeverSatisfied",
        "PartitionConfig",
        "PartitionTimeLimit",
        "PartitionNodeLimit",
        "BadConstraints",
        "InvalidAccount",
        "InvalidQOS",
        "AccountNotAllowed",
        "QOSNotAllowed",
        "QOSMin*",
        "QOSMax*PerJob*",
        "AssocMax*PerJob*",
        "QOSMax*PerNode",
        "AssocMax*PerNode",
        "MaxMemPerLimit",
        "ReservationDeleted",
        "ReservationInvalid",
        NULL,
    };
    return is_one_of(reason, patterns);
}

/* It waits its turn, or for what sheaf told it to wait for. */
static bool is_ordinary(const char *reason)
{
    static const char *const patterns[] = {
        "",       "None",     "Priority",   "Resources",         "Dependency",
        "Prolog", "Cleaning", "SchedDefer", "JobArrayTaskLimit", "WaitingForScheduling",
        NULL,
    };
    return is_one_of(reason, patterns);
}

static enum sheaf_fate fate_of(const char *state)
{
    if (fnmatch("CANCELLED*", state, 0) == 0)
        return SHEAF_FATE_REMOVED;
    if (strcmp(state, "PREEMPTED") == 0)
        return SHEAF_FATE_PREEMPTED;
    if (strcmp(state, "OUT_OF_MEMORY") == 0)
        return SHEAF_FATE_OUT_OF_MEMORY;
    return strcmp(state, "NODE_FAIL") == 0 ? SHEAF_FATE_NODE_LOST : SHEAF_FATE_OTHER;
}

void slurm_classify(const char *state, const char *reason, struct sheaf_worker *worker)
{
    static const char *const ended[] = {"COMPLETED",     "CANCELLED*", "FAILED",   "TIMEOUT",
                                        "NODE_FAIL",     "PREEMPTED",  "DEADLINE", "BOOT_FAIL",
                                        "OUT_OF_MEMORY", NULL};
    static const char *const held[] = {"REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT", NULL};
    bool pending = strcmp(state, "PENDING") == 0;
    if (is_one_of(state, ended))
        worker->state = SHEAF_WORKER_ENDED;
    else if (is_one_of(state, held) || (pending && needs_a_person(reason)))
        worker->state = SHEAF_WORKER_HELD;
    else if (pending)
        worker->state = SHEAF_WORKER_QUEUED;
    else
        worker->state = SHEAF_WORKER_RUNNING; /* the safe guess for a state that is new to us */
    worker->fate = fate_of(state);
    worker->hindered = worker->state == SHEAF_WORKER_QUEUED && !is_ordinary(reason);
    snprintf(worker->reason, sizeof worker->reason, "%s",
             worker->state == SHEAF_WORKER_ENDED ? state : reason);
}

int slurm_exit_status(const char *exit_code)
{
    int number = (int)leading_number(exit_code);
    /* Slurm's own mark for a job whose stderr it could not open, as under OverMemoryKill it must.
     */
    if (strcmp(exit_code, "0:53") == 0)
        return SHEAF_EXIT_NO_DIRECTORY;
    if (strchr(exit_code, ':')) /* CODE:SIGNAL, from 23.02 */
        return number;
    return WIFEXITED(number) ? WEXITSTATUS(number) : 0;
}
