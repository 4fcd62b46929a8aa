executor_LTLIBRARIES = plugins/executor/gridengine.la plugins/executor/htcondor.la \
	plugins/executor/local.la plugins/executor/pbs.la plugins/executor/slurm.la \
	plugins/executor/ssh.la

# What executors share. Each plugin holds its own copy of the parts that it needs.
noinst_LTLIBRARIES += plugins/common/libshared.la plugins/common/libjob.la \
	plugins/common/liblease.la plugins/common/libscheduler.la
plugins_common_libshared_la_SOURCES = plugins/common/enclosing.c plugins/common/enclosing.h \
	plugins/common/entry.c plugins/common/entry.h plugins/common/patience.c \
	plugins/common/patience.h plugins/common/setup.c plugins/common/setup.h \
	plugins/common/share.c plugins/common/share.h plugins/common/words.c plugins/common/words.h
plugins_common_libshared_la_LDFLAGS =
plugins_common_libjob_la_SOURCES = plugins/common/job.c plugins/common/job.h \
	plugins/common/roll.c plugins/common/roll.h
plugins_common_libjob_la_LDFLAGS =
plugins_common_libjob_la_LIBADD = plugins/common/libshared.la
plugins_common_liblease_la_SOURCES = plugins/common/lease.h plugins/common/lease_holder.c \
	plugins/common/lease_watcher.c
plugins_common_liblease_la_LDFLAGS =
plugins_common_libscheduler_la_SOURCES = plugins/common/scheduler/ask.c \
	plugins/common/scheduler/operations.c plugins/common/scheduler/queue.c \
	plugins/common/scheduler/state.h plugins/common/scheduler/submit.c
plugins_common_libscheduler_la_LDFLAGS =
plugins_common_libscheduler_la_LIBADD = plugins/common/libjob.la

# The code behind <sheaf/scheduler.h>, for other people's plugins. Libtool installs no archive of
# position-independent objects by itself.
install-exec-local: plugins/common/libscheduler.la
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	$(INSTALL_DATA) plugins/common/.libs/libscheduler.a '$(DESTDIR)$(libdir)/libsheaf-scheduler.a'
uninstall-local:
	rm -f '$(DESTDIR)$(libdir)/libsheaf-scheduler.a'

plugins_executor_local_la_SOURCES = plugins/executor/local.c
plugins_executor_local_la_LIBADD = plugins/common/libshared.la -lm

plugins_executor_slurm_la_SOURCES = plugins/executor/slurm/accounting.c \
	plugins/executor/slurm/accounting.h plugins/executor/slurm/arrays.c \
	plugins/executor/slurm/arrays.h plugins/executor/slurm/call.c plugins/executor/slurm/memory.c \
	plugins/executor/slurm/nodes.c plugins/executor/slurm/tasks.c \
	plugins/executor/slurm/options.c plugins/executor/slurm/queue.c plugins/executor/slurm/room.c \
	plugins/executor/slurm/site.c plugins/executor/slurm/slurm.c plugins/executor/slurm/slurm.h \
	plugins/executor/slurm/states.c plugins/executor/slurm/step.c plugins/executor/slurm/submit.c
plugins_executor_slurm_la_LIBADD = plugins/common/libshared.la -lm

plugins_executor_htcondor_la_SOURCES = plugins/executor/htcondor/description.c \
	plugins/executor/htcondor/environment.c plugins/executor/htcondor/htcondor.c \
	plugins/executor/htcondor/htcondor.h plugins/executor/htcondor/pool.c \
	plugins/executor/htcondor/submit.c plugins/executor/htcondor/userlog.c
plugins_executor_htcondor_la_LIBADD = plugins/common/libshared.la

plugins_executor_gridengine_la_SOURCES = plugins/executor/gridengine/allocation.c \
	plugins/executor/gridengine/allocation.h plugins/executor/gridengine/gridengine.c
plugins_executor_gridengine_la_LIBADD = plugins/common/libscheduler.la plugins/common/liblease.la

plugins_executor_pbs_la_SOURCES = plugins/executor/pbs.c
plugins_executor_pbs_la_LIBADD = plugins/common/libscheduler.la

plugins_executor_ssh_la_SOURCES = plugins/executor/ssh/call.c plugins/executor/ssh/hosts.c \
	plugins/executor/ssh/ssh.c plugins/executor/ssh/ssh.h plugins/executor/ssh/submit.c
plugins_executor_ssh_la_LIBADD = plugins/common/libjob.la plugins/common/liblease.la
