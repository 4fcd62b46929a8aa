engine_sources = engine/added/agenda.c engine/added/agenda.h engine/added/claiming.c \
	engine/added/coder.c engine/added/coder.h engine/added/docket.c engine/added/docket.h \
	engine/added/entry.c engine/added/entry.h engine/added/folder.c engine/added/holdings.c \
	engine/added/holdings.h engine/added/pack.c engine/added/pack.h engine/added/pages.c \
	engine/added/pages.h engine/added/replay.c engine/added/server.c engine/added/server.h \
	engine/added/server_state.h engine/added/tender.c engine/added/tender.h
engine_sources += engine/dispatch/background.c engine/dispatch/background.h engine/dispatch/batch.c \
	engine/dispatch/batch.h engine/dispatch/blame.c engine/dispatch/blame.h \
	engine/dispatch/campaign.c engine/dispatch/campaign.h engine/dispatch/campaign_end.c \
	engine/dispatch/candidates.c engine/dispatch/candidates.h engine/dispatch/census.c \
	engine/dispatch/census.h engine/dispatch/claimant.c engine/dispatch/claimant.h \
	engine/dispatch/claims.c engine/dispatch/claims.h engine/dispatch/fault.c \
	engine/dispatch/fault.h engine/dispatch/files.c engine/dispatch/files.h \
	engine/dispatch/finale.c engine/dispatch/finale.h engine/dispatch/forecast.c \
	engine/dispatch/forecast.h engine/dispatch/held_job.c engine/dispatch/held_job.h \
	engine/dispatch/idleness.c engine/dispatch/idleness.h engine/dispatch/job_table.c \
	engine/dispatch/job_table.h engine/dispatch/job_table_file.c engine/dispatch/lease.c \
	engine/dispatch/lease.h engine/dispatch/ledger.c engine/dispatch/ledger.h \
	engine/dispatch/outlook.c engine/dispatch/outlook.h engine/dispatch/reconcile.c \
	engine/dispatch/reconcile.h engine/dispatch/request.c engine/dispatch/request.h \
	engine/dispatch/segment_file.c engine/dispatch/segment_file.h engine/dispatch/shortfall.c \
	engine/dispatch/shortfall.h engine/dispatch/standby.c engine/dispatch/standby.h \
	engine/dispatch/takeover.c engine/dispatch/takeover.h engine/dispatch/worker.c \
	engine/dispatch/worker.h engine/dispatch/worker_source.c engine/dispatch/worker_source.h \
	engine/dispatch/workers.c engine/dispatch/workers.h
engine_sources += engine/exec/attempt.c engine/exec/bundle.c engine/exec/bundle.h \
	engine/exec/caller.c engine/exec/caller.h engine/exec/capture.c engine/exec/capture.h \
	engine/exec/spawn.c engine/exec/spawn.h \
	engine/exec/hook.c engine/exec/hook.h engine/exec/launch.c engine/exec/launch.h \
	engine/exec/loans.c engine/exec/order.c engine/exec/protocol.h engine/exec/queue.c \
	engine/exec/ready.c engine/exec/ready.h engine/exec/refresher.c engine/exec/refresher.h \
	engine/exec/resources.c engine/exec/resources.h engine/exec/runner.c engine/exec/runner.h \
	engine/exec/shepherd_client.c engine/exec/shepherd_client.h engine/exec/simple_line.c \
	engine/exec/simple_line.h engine/exec/state.h engine/exec/task_files.c \
	engine/exec/task_files.h engine/exec/variables.c engine/exec/variables.h
engine_sources += engine/kinds/clusterer.c engine/kinds/clusterer.h engine/kinds/detect.c \
	engine/kinds/detect.h engine/kinds/executor.c engine/kinds/executor.h engine/kinds/format.c \
	engine/kinds/format.h engine/kinds/locality.c engine/kinds/locality.h
engine_sources += engine/learn/learner.c engine/learn/learner.h engine/learn/past.c \
	engine/learn/past.h engine/learn/sample.c
engine_sources += engine/plan/arguments.c engine/plan/arguments.h engine/plan/best.c \
	engine/plan/best.h engine/plan/by_site.c engine/plan/by_site.h engine/plan/choose.c \
	engine/plan/cluster.c engine/plan/cluster.h engine/plan/cost/bound.c engine/plan/cost/cost.h \
	engine/plan/cost/costing.c engine/plan/cost/fixed.c engine/plan/cost/predict.c \
	engine/plan/cost/pull.c engine/plan/cost/pull.h engine/plan/cost/staffing.c \
	engine/plan/derive.c engine/plan/derive.h engine/plan/export.c engine/plan/grouping.c \
	engine/plan/input.c engine/plan/kinds.c engine/plan/kinds.h engine/plan/own_files.c \
	engine/plan/own_files.h engine/plan/placement/blocks.c engine/plan/placement/blocks.h \
	engine/plan/placement/nodes.c engine/plan/placement/nodes.h engine/plan/placement/placement.c \
	engine/plan/placement/placement.h engine/plan/placement/readings.c \
	engine/plan/placement/readings.h engine/plan/placement/vote.c engine/plan/placement/vote.h \
	engine/plan/planner.c engine/plan/planner.h engine/plan/prepare.c engine/plan/prepare.h \
	engine/plan/steps/join.c engine/plan/steps/pipeline.c engine/plan/steps/pipeline.h \
	engine/plan/steps/sheets.c engine/plan/steps/sheets.h engine/plan/steps/step.c \
	engine/plan/steps/step.h engine/plan/steps/tasks.c engine/plan/steps/views.c \
	engine/plan/steps/views.h engine/plan/template/commands.c engine/plan/template/documents.c \
	engine/plan/template/fill.c engine/plan/template/pattern.h engine/plan/template/placeholder.c \
	engine/plan/template/placeholder.h engine/plan/template/scanner.h engine/plan/template/scope.c \
	engine/plan/template/scope.h engine/plan/template/template.c engine/plan/template/template.h \
	engine/plan/template/unfilled.c engine/plan/template/unfilled.h engine/plan/template/with.c \
	engine/plan/template/with.h engine/plan/template/words.c
engine_sources += engine/report/advice.c engine/report/budget.c engine/report/figures.c \
	engine/report/labels.c engine/report/slot_time.c engine/report/timeline.c \
	engine/report/timeline.h engine/report/trace.c engine/report/trace.h \
	engine/report/trace_reader.c engine/report/trace_writer.c
engine_sources += engine/resources/demand.c engine/resources/demand.h \
	engine/resources/file_index.c engine/resources/file_index.h engine/resources/folders.c \
	engine/resources/folders.h engine/resources/kind.c engine/resources/kind.h \
	engine/resources/need.c engine/resources/need.h engine/resources/offer.c \
	engine/resources/offer.h engine/resources/poll.c engine/resources/poll.h \
	engine/resources/pool.c engine/resources/pool.h engine/resources/sites.c \
	engine/resources/sites.h
engine_sources += engine/run/added/added.h engine/run/added/adder.c engine/run/added/adder.h \
	engine/run/added/awaiting.c engine/run/added/charter.c engine/run/added/charter.h \
	engine/run/added/draft.c engine/run/added/gates.c engine/run/added/growth.c \
	engine/run/added/lineage.c \
	engine/run/added/loan.c engine/run/added/members.c engine/run/added/opening.c \
	engine/run/added/pool.c engine/run/added/pool_worker.c engine/run/added/pool_worker.h \
	engine/run/added/resuming.c engine/run/added/staffing.c engine/run/added/view.c \
	engine/run/added/withdrawal.c engine/run/cancel.c engine/run/catalog.c engine/run/catalog.h \
	engine/run/events.c engine/run/follow.c engine/run/hints.c engine/run/inspect.c \
	engine/run/local.c engine/run/log.c engine/run/misfits.c engine/run/misfits.h \
	engine/run/naming.c engine/run/piped.c engine/run/planning.c engine/run/preview.c \
	engine/run/preview.h engine/run/printed.c engine/run/queue_text.c engine/run/queue_text.h \
	engine/run/reasons.c engine/run/reasons.h engine/run/remote.c engine/run/removal.c \
	engine/run/results.c engine/run/rows.c engine/run/selection.c engine/run/selection.h \
	engine/run/start.c engine/run/state.h
engine_sources += engine/rundir/adopt.c engine/rundir/adopt.h engine/rundir/bytes.h \
	engine/rundir/checkpoint.c engine/rundir/checkpoint.h engine/rundir/chunk.h \
	engine/rundir/compact.c engine/rundir/compact.h engine/rundir/describe.c engine/rundir/disk.c \
	engine/rundir/disk.h engine/rundir/excerpt.c engine/rundir/excerpt.h engine/rundir/frame.c \
	engine/rundir/frame.h engine/rundir/journal.c engine/rundir/journal.h engine/rundir/keys.c \
	engine/rundir/keys.h engine/rundir/layout.c engine/rundir/layout.h engine/rundir/match.c \
	engine/rundir/match.h engine/rundir/measures.c engine/rundir/measures.h engine/rundir/open.c \
	engine/rundir/output.h engine/rundir/output_file.c engine/rundir/output_file.h \
	engine/rundir/output_read.c engine/rundir/output_write.c engine/rundir/owner.c \
	engine/rundir/owner.h engine/rundir/plan_file.c engine/rundir/process.c \
	engine/rundir/process.h engine/rundir/prune.c engine/rundir/prune.h engine/rundir/replay.c \
	engine/rundir/retired.c engine/rundir/retired.h engine/rundir/room.c engine/rundir/room.h \
	engine/rundir/run.c engine/rundir/run.h engine/rundir/segment.c engine/rundir/segment.h \
	engine/rundir/settle.c engine/rundir/shared_fs.c engine/rundir/shared_fs.h \
	engine/rundir/snapshot.c engine/rundir/snapshot.h engine/rundir/snapshot_stamps.c \
	engine/rundir/stamp.c engine/rundir/stamp.h engine/rundir/store/columns.c \
	engine/rundir/store/columns.h engine/rundir/store/plan.c engine/rundir/store/stored.h \
	engine/rundir/store/workflow.c engine/rundir/survey.c engine/rundir/survey.h \
	engine/rundir/survivors.c engine/rundir/survivors.h engine/rundir/table.c \
	engine/rundir/table.h engine/rundir/traits.c engine/rundir/traits.h
engine_sources += engine/settings/choices.c engine/settings/choices.h engine/settings/host.c \
	engine/settings/ini.c engine/settings/installation.h engine/settings/named.c \
	engine/settings/named.h engine/settings/run_names.c engine/settings/run_names.h \
	engine/settings/sections.c engine/settings/settings.c engine/settings/settings.h

noinst_LTLIBRARIES += engine/libengine.la
engine_libengine_la_SOURCES = $(engine_sources)
engine_libengine_la_CPPFLAGS = $(core_cppflags)
engine_libengine_la_LDFLAGS =

# Where sheaf's other parts are, once installed and in the build tree.
noinst_LTLIBRARIES += engine/libinstalled.la engine/libuninstalled.la
if RELOCATABLE
engine_libinstalled_la_SOURCES = engine/settings/relocatable.c
else
engine_libinstalled_la_SOURCES = engine/settings/installation.c
endif
engine_libinstalled_la_CPPFLAGS = $(core_cppflags) -DPLUGIN_DIRECTORY='"$(plugindir)"' \
	-DHELPER_DIRECTORY='"$(pkglibexecdir)"' -DCOMMAND_PATH='"$(bindir)/sheaf"' -DCONFIGURED_PREFIX='"$(prefix)"'
engine_libinstalled_la_LDFLAGS =
engine_libuninstalled_la_SOURCES = engine/settings/installation.c
engine_libuninstalled_la_CPPFLAGS = $(core_cppflags) \
	-DPLUGIN_DIRECTORY='"$(abs_builddir)/built-plugins"' \
	-DHELPER_DIRECTORY='"$(abs_builddir)/libexec"' -DCOMMAND_PATH='"$(abs_builddir)/sheaf"'
engine_libuninstalled_la_LDFLAGS =

lib_LTLIBRARIES = libsheaf.la
libsheaf_la_SOURCES = engine/settings/library.c
EXTRA_libsheaf_la_DEPENDENCIES = core/libsheaf.map
libsheaf_la_CPPFLAGS = $(core_cppflags)
libsheaf_la_LIBADD = engine/libengine.la engine/libinstalled.la core/libcore.la
libsheaf_la_LDFLAGS = -version-info 2:0:1 -no-undefined $(core_exports)
pkgconfig_DATA = sheaf.pc

pkglibexec_PROGRAMS += libexec/shepherd
libexec_shepherd_SOURCES = engine/exec/shepherd/main.c
libexec_shepherd_CPPFLAGS = $(core_cppflags)
libexec_shepherd_LDFLAGS = -Wl,--as-needed
libexec_shepherd_LDADD = engine/libengine.la core/libcore.la

# A program that holds its own copy of the library, and exports the public part to plugins. That
# keeps private functions out of libsheaf's ABI, and lets build/sheaf run without a wrapper. The
# archives are whole, because plugins call functions that the program itself does not.
host_ldflags = -export-dynamic $(core_exports) \
	-Wl,--whole-archive,core/.libs/libcore.a,engine/.libs/libengine.a,--no-whole-archive
installed_ldadd = engine/libengine.la engine/libinstalled.la core/libcore.la
uninstalled_ldadd = engine/libengine.la engine/libuninstalled.la core/libcore.la
