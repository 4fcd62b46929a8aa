kit_sources = cli/kit/new.c cli/kit/check/check.h cli/kit/check/clusterer.c \
	cli/kit/check/codec.c cli/kit/check/executor.c \
	cli/kit/check/format.c cli/kit/check/locality.c \
	cli/kit/check/packer.c cli/kit/check/run.c cli/kit/check/script.c \
	cli/kit/check/script.h cli/kit/check/serializer.c \
	cli/kit/check/split.c cli/kit/check/support.c cli/kit/check/trace.c \
	cli/kit/check/workflows.c

# What `sheaf plugins new` writes is built into the command.
starters = cli/kit/starters/clusterer.c cli/kit/starters/codec.c \
	cli/kit/starters/executor.c cli/kit/starters/format.c \
	cli/kit/starters/locality.c cli/kit/starters/packer.c \
	cli/kit/starters/plugin.make cli/kit/starters/serializer.c \
	cli/kit/starters/split.c cli/kit/starters/trace.c
nodist_cli_libcli_la_SOURCES = cli/kit/starters.c
CLEANFILES += cli/kit/starters.c
cli/kit/starters.c: $(starters)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
		echo '#include "cli/plugins.h"'; \
		echo 'const struct starter starters[] = {'; \
		for file in $(starters); do \
			stem=$${file##*/}; echo "{\"$${stem%.*}\","; \
			sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$file" || exit; echo '},'; \
		done; echo '};'; } >$@.tmp && mv $@.tmp $@
EXTRA_DIST += $(starters)
