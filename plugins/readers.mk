format_LTLIBRARIES += plugins/format/lines.la plugins/format/range.la plugins/format/json.la \
	plugins/format/dot.la

if HAVE_CSV
format_LTLIBRARIES += plugins/format/table.la
endif
plugins_format_table_la_SOURCES = plugins/format/table/table.c \
	plugins/format/table/columns.c plugins/format/table/columns.h \
	plugins/format/table/layout.c plugins/format/table/layout.h \
	plugins/format/table/numbers.c plugins/format/table/numbers.h \
	plugins/format/table/rows.c plugins/format/table/rows.h
plugins_format_table_la_LIBADD = $(CSV_LIBS)

if HAVE_YAJL
format_LTLIBRARIES += plugins/format/wfformat.la
endif
plugins_format_wfformat_la_SOURCES = plugins/format/wfformat/wfformat.c \
	plugins/format/wfformat/schema.c plugins/format/wfformat/schema.h \
	plugins/format/wfformat/tasks.c plugins/format/wfformat/tasks.h
plugins_format_wfformat_la_LIBADD = $(YAJL_LIBS)

library_sources += core/plan/template/template.c core/plan/template/template.h \
	core/plan/template/with.c core/plan/template/with.h \
	core/plan/template/placeholder.c core/plan/template/placeholder.h \
	core/plan/template/pattern.h core/plan/template/fill.c \
	core/plan/template/scanner.h core/plan/template/commands.c core/plan/template/words.c \
	core/plan/template/documents.c

EXTRA_DIST += tests/fuzz
