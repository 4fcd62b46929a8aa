executor_LTLIBRARIES = plugins/executor/htcondor.la plugins/executor/local.la \
	plugins/executor/slurm.la

executor_tool = plugins/common/setup.c plugins/common/setup.h plugins/common/words.c \
	plugins/common/words.h
scheduler_tool = plugins/common/enclosing.c plugins/common/enclosing.h plugins/common/patience.c \
	plugins/common/patience.h $(executor_tool)

plugins_executor_local_la_SOURCES = plugins/executor/local.c $(executor_tool)
plugins_executor_local_la_LIBADD = -lm

plugins_executor_slurm_la_SOURCES = plugins/executor/slurm/accounting.c \
	plugins/executor/slurm/accounting.h plugins/executor/slurm/arrays.c \
	plugins/executor/slurm/arrays.h plugins/executor/slurm/call.c plugins/executor/slurm/memory.c \
	plugins/executor/slurm/nodes.c plugins/executor/slurm/tasks.c \
	plugins/executor/slurm/options.c plugins/executor/slurm/queue.c plugins/executor/slurm/room.c \
	plugins/executor/slurm/site.c plugins/executor/slurm/slurm.c plugins/executor/slurm/slurm.h \
	plugins/executor/slurm/states.c plugins/executor/slurm/step.c plugins/executor/slurm/submit.c \
	$(scheduler_tool)
plugins_executor_slurm_la_LIBADD = -lm

plugins_executor_htcondor_la_SOURCES = plugins/executor/htcondor/description.c \
	plugins/executor/htcondor/environment.c plugins/executor/htcondor/htcondor.c \
	plugins/executor/htcondor/htcondor.h plugins/executor/htcondor/pool.c \
	plugins/executor/htcondor/submit.c \
	plugins/executor/htcondor/userlog.c $(scheduler_tool)
