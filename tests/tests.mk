# `make check` runs the Check suites. `./dev test` adds the tests of the command line.

unit_sources += tests/unit/main.c tests/unit/unit.h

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
