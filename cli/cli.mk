cli_sources = cli/add.c cli/answer.c cli/answer.h cli/call.c cli/cancel.c cli/cli.h cli/compare.c \
	cli/compare_best.c cli/compare_best.h cli/config.c cli/configure.c cli/figures.h cli/flags.c \
	cli/flags.h cli/help.c cli/idle_flags.c cli/input.c cli/json.h cli/kinds.c cli/kinds.h \
	cli/locate.c cli/logs.c cli/open.c cli/plan.c cli/plugins.c cli/plugins.h cli/printer.c \
	cli/printer.h cli/program.c cli/relay.c cli/relay.h cli/report.c cli/results.c cli/run.c \
	cli/runs.c cli/shell.c cli/signals.c cli/signals.h cli/status.c cli/stream.c cli/stream.h \
	cli/summary.c cli/summary.h cli/terminal.c cli/terminal.h cli/trace.c cli/wait.c cli/watch.c \
	cli/watch.h cli/worker.c

noinst_LTLIBRARIES += cli/libcli.la
cli_libcli_la_SOURCES = $(cli_sources)
cli_libcli_la_CPPFLAGS = $(core_cppflags)
cli_libcli_la_LDFLAGS =

# Two links of one program, which differ in where they look for its other parts.
bin_PROGRAMS = cli/sheaf
cli_sheaf_SOURCES = cli/main.c
cli_sheaf_CPPFLAGS = $(core_cppflags)
cli_sheaf_LDFLAGS = $(host_ldflags)
cli_sheaf_LDADD = cli/libcli.la $(installed_ldadd)
noinst_PROGRAMS += sheaf
sheaf_SOURCES = $(cli_sheaf_SOURCES)
sheaf_CPPFLAGS = $(core_cppflags)
sheaf_LDFLAGS = $(host_ldflags)
sheaf_LDADD = cli/libcli.la $(uninstalled_ldadd)

# Under this name it is a shell for make.
CLEANFILES += sheaf-sh
sheaf-sh: | sheaf$(EXEEXT)
	$(AM_V_GEN)$(LN_S) -f sheaf $@
install-exec-hook:
	cd '$(DESTDIR)$(bindir)' && $(LN_S) -f sheaf sheaf-sh
uninstall-hook:
	rm -f '$(DESTDIR)$(bindir)/sheaf-sh'

include cli/kit/kit.mk
