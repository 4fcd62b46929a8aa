# `make check` runs the Check suites. `./dev test` adds the tests of the command line.

unit_sources = tests/unit/base.c tests/unit/checkpoint.c tests/unit/codec.c tests/unit/dispatch.c tests/unit/journal.c \
	tests/unit/command.c tests/unit/main.c tests/unit/packers.c tests/unit/plan.c tests/unit/pool.c \
	tests/unit/serializer.c tests/unit/split.c tests/unit/stored.c tests/unit/stored_plan.c \
	tests/unit/run.c tests/unit/unit.h

check_PROGRAMS += tests/unit/core_alone
TESTS = tests/unit/core_alone
tests_unit_core_alone_CPPFLAGS = $(core_cppflags) -DBUILT_PLUGINS='"$(abs_builddir)/built-plugins"'
tests_unit_core_alone_LDFLAGS = -export-dynamic \
	-Wl,--whole-archive,core/.libs/libcore.a,--no-whole-archive
tests_unit_core_alone_LDADD = core/libcore.la

if HAVE_CHECK
check_PROGRAMS += tests/unit/unit
TESTS += tests/unit/unit
endif
tests_unit_unit_SOURCES = $(unit_sources)
tests_unit_unit_CPPFLAGS = $(core_cppflags) $(CHECK_CFLAGS) -DFIXTURES='"$(abs_srcdir)/tests/fixtures"'
tests_unit_unit_LDFLAGS = $(host_ldflags)
tests_unit_unit_LDADD = $(uninstalled_ldadd) $(CHECK_LIBS)

check_PROGRAMS += tests/support/staged_run
tests_support_staged_run_CPPFLAGS = $(core_cppflags)
tests_support_staged_run_LDFLAGS = $(host_ldflags)
tests_support_staged_run_LDADD = $(uninstalled_ldadd)

check-programs: $(check_PROGRAMS)

# The benchmarks ask for these.
EXTRA_PROGRAMS = tests/bench/parse_xml tests/bench/parse_yaml tests/bench/plan_phases \
	tests/bench/trace_bench
CLEANFILES += $(EXTRA_PROGRAMS)
tests_bench_parse_xml_LDFLAGS =
tests_bench_parse_xml_LDADD = $(XML_LIBS)
tests_bench_parse_yaml_LDFLAGS =
tests_bench_parse_yaml_LDADD = $(YAML_LIBS)
tests_bench_plan_phases_CPPFLAGS = $(core_cppflags)
tests_bench_plan_phases_LDFLAGS = $(host_ldflags)
tests_bench_plan_phases_LDADD = $(uninstalled_ldadd)
tests_bench_trace_bench_CPPFLAGS = $(core_cppflags)
tests_bench_trace_bench_LDFLAGS = $(host_ldflags)
tests_bench_trace_bench_LDADD = $(uninstalled_ldadd)

EXTRA_DIST += setup.cfg tests/conftest.py tests/support tests/cli tests/bench tests/fixtures
EXTRA_DIST += .clang-format .clang-tidy .ci/run tests/clusters tests/frozen tests/fuzz \
	tests/hdfs tests/install tests/lint tests/tsan

# For tests/lint/run, from the top of the source tree. Libraries' headers are not ours to lint.
print-lint-flags:
	@echo -std=c11 -D_GNU_SOURCE -DPACKAGE_VERSION=\"0\" -I. -Iinclude \
		-isystem $(abs_builddir) -isystem $(abs_builddir)/plugins/format/angel \
		$$(echo $(XML_CFLAGS) $(YAJL_CFLAGS) $(CURL_CFLAGS) | tr ' ' '\n' | sed -n 's|^-I/|-isystem /|p') \
		$$(for name in PLUGIN_DIRECTORY HELPER_DIRECTORY COMMAND_PATH SYSCONFDIR FIXTURES \
			BUILT_PLUGINS DEFAULT_CODEC CONFIGURED_PREFIX; do \
			echo "-D$$name=\"x\""; done)
.PHONY: check-programs print-lint-flags
