"""Run each argument as a task, through libsheaf: python3 run.py 'echo one' 'echo two'"""

import sys
from ctypes import (CDLL, POINTER, byref, c_char_p, c_double, c_int, c_ssize_t, c_uint64, c_void_p,
                    string_at)

TASK_COMMAND, EVENT_TASK, EVENT_END = 0, 2, 3
lib = CDLL("libsheaf.so.1")
for name in "host_new", "workflow_new", "run_start", "log_open":
    getattr(lib, "sheaf_" + name).restype = c_void_p
# An event begins with its type and its task, and the counts with the total and those done.
lib.sheaf_run_next.restype = lib.sheaf_run_counts.restype = POINTER(c_int)
lib.sheaf_log_read.restype, lib.sheaf_error.restype = c_ssize_t, c_char_p


def checked(pointer: object) -> c_void_p:
    if not isinstance(pointer, int):
        sys.exit(lib.sheaf_error(ctx).decode())
    return c_void_p(pointer)


lib.sheaf_host_read_defaults(ctx := c_void_p(lib.sheaf_host_new(None)))
flow = checked(lib.sheaf_workflow_new(ctx, b"from-python"))
for number, command in enumerate(sys.argv[1:], 1):
    task = lib.sheaf_task_add(flow, None, c_uint64(number))
    lib.sheaf_task_set_text(flow, task, TASK_COMMAND, command.encode())
lib.sheaf_workflow_finish(flow)
run = checked(lib.sheaf_run_start(ctx, flow, None))
log, stream, data = checked(lib.sheaf_log_open(run)), c_int(), c_void_p()
try:  # each call waits at most 0.2 s, so Ctrl-C works
    while (event := lib.sheaf_run_next(run, c_double(0.2))) and event[0] != EVENT_END:
        if event[0] == EVENT_TASK and lib.sheaf_log_seek(log, event[1]) == 0:
            while (length := lib.sheaf_log_read(log, byref(stream), byref(data))) > 0:
                sys.stdout.buffer.write(string_at(data, length))
    total, done = lib.sheaf_run_counts(run)[:2]
finally:
    lib.sheaf_log_close(log)
    lib.sheaf_run_close(run)
sys.exit(lib.sheaf_error(ctx).decode() or int(done < total))
