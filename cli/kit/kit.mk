kit_sources = cli/kit/kit.h cli/kit/new.c cli/kit/check/check.h cli/kit/check/clusterer.c \
	cli/kit/check/codec.c cli/kit/check/executor.c cli/kit/check/executor_runs.c \
	cli/kit/check/executor_runs.h \
	cli/kit/check/format.c cli/kit/check/locality.c \
	cli/kit/check/packer.c cli/kit/check/run.c cli/kit/check/script.c \
	cli/kit/check/script.h cli/kit/check/serializer.c \
	cli/kit/check/split.c cli/kit/check/support.c cli/kit/check/trace.c \
	cli/kit/check/workflows.c

noinst_LTLIBRARIES += cli/kit/libkit.la
cli_kit_libkit_la_SOURCES = $(kit_sources)
cli_kit_libkit_la_CPPFLAGS = $(core_cppflags)
cli_kit_libkit_la_LDFLAGS =

# Linked twice, as the command is.
pkglibexec_PROGRAMS += cli/kit/kit
cli_kit_kit_SOURCES = cli/kit/main.c
cli_kit_kit_CPPFLAGS = $(core_cppflags)
cli_kit_kit_LDFLAGS = $(host_ldflags)
cli_kit_kit_LDADD = cli/kit/libkit.la cli/libcli.la $(installed_ldadd)
noinst_PROGRAMS += libexec/kit
libexec_kit_SOURCES = $(cli_kit_kit_SOURCES)
libexec_kit_CPPFLAGS = $(core_cppflags)
libexec_kit_LDFLAGS = $(host_ldflags)
libexec_kit_LDADD = cli/kit/libkit.la cli/libcli.la $(uninstalled_ldadd)

# What `sheaf plugins new` writes is built into the kit.
starters = cli/kit/starters/clusterer.c cli/kit/starters/codec.c \
	cli/kit/starters/executor.c cli/kit/starters/format.c \
	cli/kit/starters/locality.c cli/kit/starters/packer.c \
	cli/kit/starters/plugin.make cli/kit/starters/serializer.c \
	cli/kit/starters/split.c cli/kit/starters/trace.c
nodist_cli_kit_libkit_la_SOURCES = cli/kit/starters.c
CLEANFILES += cli/kit/starters.c
cli/kit/starters.c: $(starters) cli/kit/kit.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
		echo '#include "cli/kit/kit.h"'; \
		echo 'const struct starter starters[] = {'; \
		for file in $(starters); do \
			stem=$${file##*/}; echo "{\"$${stem%.*}\","; \
			sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$file" || exit; echo '},'; \
		done; echo '};'; } >$@.tmp && mv $@.tmp $@
EXTRA_DIST += $(starters)
