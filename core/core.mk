pkginclude_HEADERS += include/sheaf/clusterer.h include/sheaf/collections.h \
	include/sheaf/context.h include/sheaf/executor.h include/sheaf/format.h include/sheaf/host.h \
	include/sheaf/packer.h include/sheaf/plan.h include/sheaf/plugin.h include/sheaf/stream.h \
	include/sheaf/text.h include/sheaf/workflow.h

library_sources += core/base/collections.c core/base/context.c core/base/context.h \
	core/base/input.c core/base/input.h core/base/input_file.c core/base/input_text.c \
	core/base/memory.c core/base/names.c core/base/names.h core/base/nearest.c core/base/output.c \
	core/base/output_sinks.c core/base/parse.c core/base/printable.c core/base/printable.h \
	core/base/shell.c core/base/show.c core/base/stream.h core/base/system.c core/base/system.h \
	core/base/text.c
library_sources += core/host/detect.c core/host/detect.h core/host/host.c core/host/host.h \
	core/host/ini.c core/host/instance.c core/host/kinds.c core/host/module.c core/host/options.c \
	core/host/search.c core/host/sections.c core/host/state.h
library_sources += core/plan/check.c core/plan/cluster.c core/plan/derive.c core/plan/edges.c \
	core/plan/formats.c core/plan/formats.h core/plan/graph.c core/plan/graph.h core/plan/plan.c \
	core/plan/plan.h core/plan/planner.c core/plan/planner.h core/plan/tasks.c \
	core/plan/workflow.c core/plan/workflow.h

cli_sources += core/cli/cli.h core/cli/commands.c core/cli/config.c core/cli/configure.c \
	core/cli/flags.c core/cli/flags.h core/cli/help.c core/cli/input.c core/cli/plan.c \
	core/cli/terminal.c core/cli/terminal.h

executor_LTLIBRARIES += plugins/executor/local.la
plugins_executor_local_la_LIBADD = -lm

run_sources += core/run/adopt.c core/run/bytes.h core/run/checkpoint.c core/run/checkpoint.h \
	core/run/chunk.h core/run/describe.c core/run/frame.c core/run/frame.h core/run/journal.c \
	core/run/journal.h core/run/keys.c core/run/keys.h core/run/layout.c core/run/layout.h \
	core/run/open.c core/run/output.h core/run/output_read.c core/run/output_write.c \
	core/run/owner.c core/run/owner.h core/run/plan_file.c core/run/process.c core/run/process.h \
	core/run/queue.c core/run/replay.c core/run/run.c core/run/run.h core/run/runner.h \
	core/run/settle.c core/run/snapshot.c core/run/snapshot.h core/run/survivors.c \
	core/run/survivors.h
run_sources += core/run/exec/attempt.c core/run/exec/capture.c core/run/exec/jobs.c \
	core/run/exec/launch.c core/run/exec/launch.h core/run/exec/link.c core/run/exec/resources.c \
	core/run/exec/runner.c core/run/exec/shepherd.c core/run/exec/shepherd.h core/run/exec/state.h

cli_sources += core/cli/cancel.c core/cli/directory.c core/cli/directory.h core/cli/local.c \
	core/cli/local.h core/cli/logs.c core/cli/printer.c core/cli/printer.h core/cli/run.c core/cli/signals.c core/cli/signals.h \
	core/cli/status.c core/cli/summary.c core/cli/summary.h core/cli/task_table.c \
	core/cli/task_table.h core/cli/watch.c core/cli/watch.h
