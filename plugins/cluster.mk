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

EXTRA_DIST += tests/clusters
