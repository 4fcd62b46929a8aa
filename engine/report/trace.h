/* A run as a trace: a rank is a slot on a host, and a context is an attempt at a task. */
#ifndef ENGINE_REPORT_TRACE_H
#define ENGINE_REPORT_TRACE_H

#include "engine/rundir/run.h"
#include <sheaf/trace.h>

/* Gives the listener a settled run's timelines, labels and figures. Whatever is still going is
 * taken to last until `now`, in microseconds since 1970. `is_going` if anything may yet
 * run a task, as a queued worker may. */
int run_trace(const struct run *run, const struct sheaf_counts *counts, bool is_going, int64_t now,
              const struct sheaf_listener *listener);

#endif
