# A plugin that is one file, NAME.c, needs only its name here.
format_LTLIBRARIES = plugins/format/dax.la plugins/format/dot.la plugins/format/json.la \
	plugins/format/lines.la plugins/format/parfor.la plugins/format/pmc.la \
	plugins/format/provenance.la plugins/format/range.la plugins/format/seqexec.la \
	plugins/format/splits.la plugins/format/steps.la plugins/format/csv.la plugins/format/tsv.la

plugins_format_lines_la_SOURCES = plugins/format/lines/advice.c plugins/format/lines/advice.h \
	plugins/format/lines/lines.c plugins/format/lines/syntax.c plugins/format/lines/syntax.h

path_words_sources = plugins/common/path_words.c plugins/common/path_words.h
plugins_format_steps_la_SOURCES = plugins/format/steps/entries.c plugins/format/steps/entries.h \
	plugins/format/steps/steps.c $(path_words_sources)

plugins_format_splits_la_SOURCES = plugins/format/splits/listing.c \
	plugins/format/splits/listing.h plugins/format/splits/records.c \
	plugins/format/splits/records.h plugins/format/splits/splits.c $(split_task_sources) \
	$(paths_sources)

plugins_format_parfor_la_SOURCES = plugins/format/parfor.c $(parfor_task_sources)

angel_generated = plugins/format/angel/angel.pb-c.c plugins/format/angel/angel.pb-c.h
EXTRA_DIST += plugins/format/angel/angel.proto
CLEANFILES += $(angel_generated)

if HAVE_PROTOBUF
format_LTLIBRARIES += plugins/format/angel.la
BUILT_SOURCES += $(angel_generated)
endif

plugins_format_angel_la_SOURCES = plugins/format/angel/angel.c $(split_task_sources)
nodist_plugins_format_angel_la_SOURCES = $(angel_generated)
plugins_format_angel_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem plugins/format/angel
plugins_format_angel_la_LIBADD = $(PROTOBUF_LIBS)

plugins/format/angel/angel.pb-c.h: plugins/format/angel/angel.pb-c.c
plugins/format/angel/angel.pb-c.c: plugins/format/angel/angel.proto
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(PROTOC_C) --proto_path=$(srcdir)/plugins/format/angel --c_out=$(@D) angel.proto

pegasus_nodes = plugins/format/pegasus-common/node_words.c \
	plugins/format/pegasus-common/nodes.c plugins/format/pegasus-common/nodes.h \
	plugins/format/pegasus-common/settings.h plugins/format/pegasus-common/words.c \
	plugins/format/pegasus-common/words.h
pegasus_workflows = plugins/format/pegasus-common/catalog.c \
	plugins/format/pegasus-common/catalog.h plugins/format/pegasus-common/catalog_text.c \
	plugins/format/pegasus-common/draft.c plugins/format/pegasus-common/draft.h \
	plugins/format/pegasus-common/file_edges.c plugins/format/pegasus-common/file_edges.h \
	plugins/format/pegasus-common/origin.c plugins/format/pegasus-common/origin.h \
	plugins/format/pegasus-common/packed.c plugins/format/pegasus-common/packed.h \
	plugins/format/pegasus-common/record_command.c plugins/format/pegasus-common/records.c \
	plugins/format/pegasus-common/records.h plugins/format/pegasus-common/resolve.c \
	plugins/format/pegasus-common/settings.c plugins/format/pegasus-common/source.c \
	plugins/format/pegasus-common/source.h plugins/format/pegasus-common/staging.c \
	plugins/format/pegasus-common/staging.h $(pegasus_nodes)
pegasus_xml = plugins/common/xml_errors.h \
	plugins/format/pegasus-common/xml_writer.c plugins/format/pegasus-common/xml_writer.h
pegasus_yaml = plugins/format/pegasus-common/catalog_yaml.c \
	plugins/format/pegasus-common/yaml_events.c plugins/format/pegasus-common/yaml_reader.c \
	plugins/format/pegasus-common/yaml_reader.h

plugins_format_dax_la_SOURCES = plugins/format/dax/dax.c plugins/format/dax/dax.h \
	plugins/format/dax/document.h plugins/format/dax/read.c plugins/format/dax/values.c \
	plugins/format/dax/write.c plugins/format/dax/xml_reader.c plugins/format/dax/xml_reader.h \
	$(pegasus_workflows) $(pegasus_xml)
plugins_format_dax_la_LIBADD = $(XML_LIBS) $(YAML_LIBS) -lm

plugins_format_pmc_la_SOURCES = plugins/format/pmc/pmc.c plugins/format/pmc/pmc.h \
	plugins/format/pmc/read.c plugins/format/pmc/write.c $(pegasus_nodes)
plugins_format_pmc_la_LIBADD = -lm
plugins_format_seqexec_la_SOURCES = plugins/format/seqexec.c $(pegasus_nodes)
plugins_format_seqexec_la_LIBADD = -lm
plugins_format_provenance_la_SOURCES = plugins/format/provenance.c $(pegasus_xml) $(job_names)
plugins_format_provenance_la_LIBADD = $(XML_LIBS)

if HAVE_YAML
format_LTLIBRARIES += plugins/format/pegasus.la
plugins_format_dax_la_SOURCES += $(pegasus_yaml)
else
plugins_format_dax_la_SOURCES += plugins/format/pegasus-common/catalog_no_yaml.c
endif

plugins_format_pegasus_la_SOURCES = plugins/format/pegasus/pegasus.c \
	plugins/format/pegasus/pegasus.h plugins/format/pegasus/read.c plugins/format/pegasus/write.c \
	$(pegasus_workflows) $(pegasus_yaml)
plugins_format_pegasus_la_LIBADD = $(YAML_LIBS) -lm

if HAVE_CSV
format_LTLIBRARIES += plugins/format/table.la
endif

plugins_format_table_la_SOURCES = plugins/format/table/columns.c plugins/format/table/columns.h \
	plugins/format/table/glance.c plugins/format/table/layout.c plugins/format/table/layout.h \
	plugins/format/table/numbers.c plugins/format/table/numbers.h plugins/format/table/parents.c \
	plugins/format/table/parents.h plugins/format/table/quantities.c \
	plugins/format/table/quantities.h plugins/format/table/rehearsal.c \
	plugins/format/table/rehearsal.h plugins/format/table/rows.c plugins/format/table/rows.h \
	plugins/format/table/table.c $(path_words_sources)
plugins_format_table_la_LIBADD = $(CSV_LIBS)

if HAVE_YAJL
format_LTLIBRARIES += plugins/format/wfformat.la
endif

plugins_format_wfformat_la_SOURCES = plugins/format/wfformat/schema.c \
	plugins/format/wfformat/schema.h plugins/format/wfformat/tasks.c \
	plugins/format/wfformat/tasks.h plugins/format/wfformat/wfformat.c
plugins_format_wfformat_la_LIBADD = $(YAJL_LIBS)
