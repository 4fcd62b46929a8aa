/* Each slot's tasks are started by a shepherd: a small process, so that a task's peak memory does
 * not begin at the runner's size, and a subreaper, so that nothing a task starts outlives the
 * runner. The two talk over a socket, and its end of file tells the shepherd that the runner died.
 */
#ifndef ENGINE_EXEC_PROTOCOL_H
#define ENGINE_EXEC_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* A shepherd's arguments are the shell's words. Its socket comes as its stdin, which leaves every
 * other descriptor as the user gave it. */
#define SHEPHERD_NAME "shepherd"

enum order_type { ORDER_START = 1, ORDER_STOP };

/* The descriptors that a START carries, in this order. */
enum { SENDS_OUTPUT = 1, SENDS_INPUT = 2 }; /* new stdout and stderr, to keep; this task's stdin */

/* A task's files are the last `size` bytes of its strings: where to list its inputs, its directory,
 * its inputs and its outputs. All is zero where files do not count. */
struct file_order {
    uint64_t size;
    uint32_t mode; /* a sheaf_files */
    uint32_t inputs, listed, outputs;
};

/* A START is followed by `size` bytes of strings: the files for stdin, stdout and stderr ("" for
 * none), the directory and the wrapper (likewise), the command, and then NAME=value for each
 * variable to set, or NAME to unset. */
struct order {
    uint32_t type, sends;
    uint64_t size;
    int64_t timeout; /* microseconds; 0 for none */
    struct file_order files;
    uint64_t umask; /* 1 + the task's; 0 for the runner's */
};

/* Sent when a task's process group is empty. Its inputs' stamps follow. */
struct outcome {
    int64_t wall, cpu; /* microseconds */
    int64_t peak_kib;
    int status; /* of its first process, as wait() gives it */
    int error;  /* if it could not be started, why */
    uint32_t stamps;
    bool timed_out, stopped;
    bool unprepared, incomplete; /* its files kept it from starting; or it lacks an output */
    bool strays;                 /* it left daemons, which may still hold its stdout and stderr */
};

#endif
