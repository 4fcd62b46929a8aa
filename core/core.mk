pkginclude_HEADERS = include/sheaf/clusterer.h include/sheaf/codec.h \
	include/sheaf/collections.h include/sheaf/context.h include/sheaf/cost.h \
	include/sheaf/executor.h include/sheaf/format.h include/sheaf/host.h include/sheaf/locality.h \
	include/sheaf/packer.h include/sheaf/plan.h include/sheaf/plugin.h include/sheaf/serializer.h \
	include/sheaf/split.h include/sheaf/stream.h include/sheaf/text.h include/sheaf/trace.h \
	include/sheaf/workflow.h

library_sources = core/base/collections.c core/base/context.c core/base/context.h \
	core/base/input.c core/base/input.h core/base/input_file.c core/base/input_text.c \
	core/base/memory.c core/base/names.c core/base/names.h core/base/nearest.c core/base/output.c \
	core/base/output_sinks.c core/base/parse.c core/base/printable.c core/base/printable.h \
	core/base/shell.c core/base/show.c core/base/stream.h core/base/system.c core/base/system.h \
	core/base/text.c
library_sources += core/host/codec.c core/host/detect.c core/host/detect.h core/host/host.c \
	core/host/host.h core/host/ini.c core/host/instance.c core/host/kinds.c core/host/module.c \
	core/host/options.c core/host/packer.c core/host/search.c \
	core/host/sections.c core/host/state.h
library_sources += core/host/serializer/nesting.h core/host/serializer/reader.c \
	core/host/serializer/serializer.h core/host/serializer/writer.c
library_sources += core/plan/check.c core/plan/cluster.c core/plan/derive.c core/plan/edges.c \
	core/plan/formats.c core/plan/formats.h core/plan/graph.c core/plan/graph.h core/plan/plan.c \
	core/plan/plan.h core/plan/planner.c core/plan/planner.h core/plan/tasks.c \
	core/plan/workflow.c core/plan/workflow.h
library_sources += core/plan/cost/bound.c core/plan/cost/cost.h core/plan/cost/estimate.c \
	core/plan/cost/predict.c core/plan/cost/simulate.c
library_sources += core/plan/placement/blocks.c core/plan/placement/blocks.h \
	core/plan/placement/nodes.c core/plan/placement/nodes.h core/plan/placement/placement.c \
	core/plan/placement/placement.h core/plan/placement/readings.c core/plan/placement/readings.h \
	core/plan/placement/vote.c core/plan/placement/vote.h
library_sources += core/plan/split/feed.c core/plan/split/split.c core/plan/split/split.h \
	core/plan/split/store.c
library_sources += core/plan/template/commands.c core/plan/template/documents.c \
	core/plan/template/fill.c core/plan/template/pattern.h core/plan/template/placeholder.c \
	core/plan/template/placeholder.h core/plan/template/scanner.h core/plan/template/template.c \
	core/plan/template/template.h core/plan/template/with.c core/plan/template/with.h \
	core/plan/template/words.c
library_sources += core/trace/legend.c core/trace/legend.h core/trace/packet.c \
	core/trace/packet.h core/trace/pool.c core/trace/pool.h core/trace/read.c core/trace/worker.c \
	core/trace/write.c

run_sources = core/run/adopt.c core/run/bytes.h core/run/checkpoint.c core/run/checkpoint.h \
	core/run/chunk.h core/run/describe.c core/run/frame.c core/run/frame.h core/run/journal.c \
	core/run/journal.h core/run/keys.c core/run/keys.h core/run/layout.c core/run/layout.h \
	core/run/open.c core/run/output.h core/run/output_read.c core/run/output_write.c \
	core/run/owner.c core/run/owner.h core/run/plan_file.c core/run/process.c core/run/process.h \
	core/run/queue.c core/run/replay.c core/run/run.c core/run/run.h core/run/runner.h \
	core/run/settle.c core/run/snapshot.c core/run/snapshot.h core/run/survivors.c \
	core/run/survivors.h
run_sources += core/run/dispatch/batch.c core/run/dispatch/batch.h core/run/dispatch/board.c \
	core/run/dispatch/board.h core/run/dispatch/campaign.c core/run/dispatch/campaign.h \
	core/run/dispatch/census.c core/run/dispatch/census.h core/run/dispatch/files.c \
	core/run/dispatch/files.h core/run/dispatch/handover.c core/run/dispatch/handover.h \
	core/run/dispatch/picker.c core/run/dispatch/picker.h core/run/dispatch/request.c \
	core/run/dispatch/request.h core/run/dispatch/roster.c core/run/dispatch/roster.h \
	core/run/dispatch/source.c core/run/dispatch/source.h core/run/dispatch/staffing.c \
	core/run/dispatch/staffing.h core/run/dispatch/steward.c core/run/dispatch/steward.h \
	core/run/dispatch/turn.c core/run/dispatch/turn.h core/run/dispatch/worker.c \
	core/run/dispatch/worker.h
run_sources += core/run/exec/attempt.c core/run/exec/capture.c core/run/exec/jobs.c \
	core/run/exec/launch.c core/run/exec/launch.h core/run/exec/link.c core/run/exec/resources.c \
	core/run/exec/runner.c core/run/exec/shepherd.c core/run/exec/shepherd.h core/run/exec/state.h
run_sources += core/run/learn/learner.c core/run/learn/learner.h core/run/learn/sample.c
run_sources += core/run/store/columns.c core/run/store/columns.h core/run/store/container.h \
	core/run/store/plan.c core/run/store/read.c core/run/store/stored.h core/run/store/workflow.c \
	core/run/store/write.c
run_sources += core/run/timeline/advice.c core/run/timeline/figures.c \
	core/run/timeline/history.c core/run/timeline/history.h core/run/timeline/labels.c \
	core/run/timeline/slot_time.c core/run/timeline/timeline.c core/run/timeline/timeline.h

cli_sources = core/cli/cancel.c core/cli/cli.h core/cli/commands.c core/cli/compare.c \
	core/cli/comparison.c core/cli/comparison.h core/cli/config.c core/cli/configure.c \
	core/cli/directory.c core/cli/directory.h core/cli/exec.c core/cli/flags.c core/cli/flags.h \
	core/cli/follow.c core/cli/follow.h core/cli/help.c core/cli/input.c core/cli/local.c \
	core/cli/local.h core/cli/locate.c core/cli/logs.c core/cli/overview.c core/cli/overview.h \
	core/cli/plan.c core/cli/plugins.c core/cli/printer.c core/cli/printer.h core/cli/report.c \
	core/cli/run.c core/cli/signals.c core/cli/signals.h core/cli/status.c core/cli/submit.c \
	core/cli/submit.h core/cli/summary.c core/cli/summary.h core/cli/task_table.c \
	core/cli/task_table.h core/cli/terminal.c core/cli/terminal.h core/cli/trace.c \
	core/cli/trace.h core/cli/watch.c core/cli/watch.h
cli_sources += core/cli/plugins/list.c core/cli/plugins/new.c core/cli/plugins/plugins.h
cli_sources += core/cli/plugins/check/check.h core/cli/plugins/check/clusterer.c \
	core/cli/plugins/check/codec.c core/cli/plugins/check/executor.c \
	core/cli/plugins/check/format.c core/cli/plugins/check/locality.c \
	core/cli/plugins/check/packer.c core/cli/plugins/check/run.c core/cli/plugins/check/script.c \
	core/cli/plugins/check/script.h core/cli/plugins/check/serializer.c \
	core/cli/plugins/check/split.c core/cli/plugins/check/support.c core/cli/plugins/check/trace.c \
	core/cli/plugins/check/workflows.c

# What `sheaf plugins new` writes is built into the command.
starters = core/cli/plugins/starters/clusterer.c core/cli/plugins/starters/codec.c \
	core/cli/plugins/starters/executor.c core/cli/plugins/starters/format.c \
	core/cli/plugins/starters/locality.c core/cli/plugins/starters/packer.c \
	core/cli/plugins/starters/plugin.make core/cli/plugins/starters/serializer.c \
	core/cli/plugins/starters/split.c core/cli/plugins/starters/trace.c
nodist_core_libcli_la_SOURCES = core/cli/plugins/starters.c
CLEANFILES += core/cli/plugins/starters.c
core/cli/plugins/starters.c: $(starters)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
		echo '#include "core/cli/plugins/plugins.h"'; \
		echo 'const struct starter starters[] = {'; \
		for file in $(starters); do \
			stem=$${file##*/}; echo "{\"$${stem%.*}\","; \
			sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$file" || exit; echo '},'; \
		done; echo '};'; } >$@.tmp && mv $@.tmp $@
EXTRA_DIST += $(starters)
