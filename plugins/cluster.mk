run_sources += \
	core/run/dispatch/batch.c core/run/dispatch/batch.h \
	core/run/dispatch/board.c core/run/dispatch/board.h \
	core/run/dispatch/campaign.c core/run/dispatch/campaign.h \
	core/run/dispatch/census.c core/run/dispatch/census.h \
	core/run/dispatch/files.c core/run/dispatch/files.h \
	core/run/dispatch/handover.c core/run/dispatch/handover.h \
	core/run/dispatch/picker.c core/run/dispatch/picker.h \
	core/run/dispatch/request.c core/run/dispatch/request.h \
	core/run/dispatch/roster.c core/run/dispatch/roster.h \
	core/run/dispatch/source.c core/run/dispatch/source.h \
	core/run/dispatch/staffing.c core/run/dispatch/staffing.h \
	core/run/dispatch/steward.c core/run/dispatch/steward.h \
	core/run/dispatch/turn.c core/run/dispatch/turn.h \
	core/run/dispatch/worker.c core/run/dispatch/worker.h \
	core/run/learn/learner.c core/run/learn/learner.h core/run/learn/sample.c

cli_sources += core/cli/exec.c \
	core/cli/follow.c core/cli/follow.h \
	core/cli/overview.c core/cli/overview.h \
	core/cli/submit.c core/cli/submit.h

executor_tool = plugins/executor/tool.c plugins/executor/tool.h

executor_LTLIBRARIES += plugins/executor/slurm.la plugins/executor/htcondor.la
plugins_executor_slurm_la_SOURCES = $(executor_tool) \
	plugins/executor/slurm/arrays.c plugins/executor/slurm/arrays.h \
	plugins/executor/slurm/call.c \
	plugins/executor/slurm/queue.c \
	plugins/executor/slurm/site.c \
	plugins/executor/slurm/slurm.c plugins/executor/slurm/slurm.h \
	plugins/executor/slurm/step.c \
	plugins/executor/slurm/submit.c
plugins_executor_htcondor_la_SOURCES = $(executor_tool) \
	plugins/executor/htcondor/htcondor.c plugins/executor/htcondor/htcondor.h \
	plugins/executor/htcondor/submit.c \
	plugins/executor/htcondor/userlog.c

unit_sources += tests/unit/dispatch.c

EXTRA_DIST += tests/clusters
