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
