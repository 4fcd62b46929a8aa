executor_LTLIBRARIES = plugins/executor/htcondor.la plugins/executor/local.la \
	plugins/executor/slurm.la

plugins_executor_local_la_LIBADD = -lm

executor_tool = plugins/common/tool.c plugins/common/tool.h

plugins_executor_slurm_la_SOURCES = plugins/executor/slurm/arrays.c \
	plugins/executor/slurm/arrays.h plugins/executor/slurm/call.c plugins/executor/slurm/queue.c \
	plugins/executor/slurm/site.c plugins/executor/slurm/slurm.c plugins/executor/slurm/slurm.h \
	plugins/executor/slurm/step.c plugins/executor/slurm/submit.c $(executor_tool)

plugins_executor_htcondor_la_SOURCES = plugins/executor/htcondor/htcondor.c \
	plugins/executor/htcondor/htcondor.h plugins/executor/htcondor/submit.c \
	plugins/executor/htcondor/userlog.c $(executor_tool)
