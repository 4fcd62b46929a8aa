# `make check` runs the Check suites. `./dev test` adds the tests of the command line.

unit_sources += tests/unit/base.c tests/unit/journal.c tests/unit/main.c tests/unit/plan.c \
	tests/unit/unit.h

if HAVE_CHECK
check_PROGRAMS += tests/unit/unit
TESTS = tests/unit/unit
endif
tests_unit_unit_SOURCES = $(unit_sources)
tests_unit_unit_CPPFLAGS = $(core_cppflags) $(CHECK_CFLAGS) \
	-DOWN_PLUGINS='"$(abs_builddir)/built-plugins"' -DFIXTURES='"$(abs_srcdir)/tests/fixtures"'
tests_unit_unit_LDFLAGS = $(host_ldflags)
tests_unit_unit_LDADD = $(host_ldadd) $(CHECK_LIBS)

EXTRA_DIST += setup.cfg tests/conftest.py tests/support tests/cli tests/bench tests/fixtures
EXTRA_DIST += .clang-format .clang-tidy .ci/run tests/lint

# For tests/lint/run, from the top of the source tree. Libraries' headers are not ours to lint.
print-lint-flags:
	@echo -std=c11 -D_GNU_SOURCE -DPACKAGE_VERSION=\"0\" -DHAVE_INI_SETTINGS -I. -Iinclude \
		-isystem $(abs_builddir) -isystem $(abs_builddir)/plugins/format/angel \
		$$(echo $(XML_CFLAGS) $(YAJL_CFLAGS) $(CURL_CFLAGS) | tr ' ' '\n' | sed -n 's|^-I/|-isystem /|p') \
		$$(for name in PLUGINDIR OWN_PLUGINS SYSCONFDIR FIXTURES DEFAULT_CODEC; do \
			echo "-D$$name=\"x\""; done)
.PHONY: print-lint-flags
