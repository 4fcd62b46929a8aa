# Pegasus's clusterers, the bin packers that they use, and its formats.

library_sources += core/host/packer.c

job_names = plugins/clusterer/common/names.c plugins/clusterer/common/names.h
peer_groups = plugins/clusterer/common/peers.c plugins/clusterer/common/peers.h $(job_names)
clusterer_LTLIBRARIES += plugins/clusterer/none.la plugins/clusterer/whole.la \
	plugins/clusterer/horizontal.la plugins/clusterer/runtime.la plugins/clusterer/label.la
plugins_clusterer_horizontal_la_SOURCES = plugins/clusterer/horizontal.c $(peer_groups)
plugins_clusterer_runtime_la_SOURCES = plugins/clusterer/runtime.c $(peer_groups)
plugins_clusterer_label_la_SOURCES = plugins/clusterer/label.c $(job_names)

decreasing = plugins/packer/common/decreasing.c plugins/packer/common/decreasing.h
packer_LTLIBRARIES += plugins/packer/ffd.la plugins/packer/bfd.la plugins/packer/lpt.la
plugins_packer_ffd_la_SOURCES = plugins/packer/ffd.c $(decreasing)
plugins_packer_bfd_la_SOURCES = plugins/packer/bfd.c $(decreasing)
plugins_packer_lpt_la_SOURCES = plugins/packer/lpt.c $(decreasing)

pegasus_nodes = \
	plugins/format/pegasus-common/nodes.c plugins/format/pegasus-common/nodes.h \
	plugins/format/pegasus-common/node_words.c plugins/format/pegasus-common/settings.h \
	plugins/format/pegasus-common/words.c plugins/format/pegasus-common/words.h
pegasus_workflows = $(pegasus_nodes) \
	plugins/format/pegasus-common/catalog.c plugins/format/pegasus-common/catalog.h \
	plugins/format/pegasus-common/catalog_text.c plugins/format/pegasus-common/draft.c \
	plugins/format/pegasus-common/draft.h plugins/format/pegasus-common/record_files.c \
	plugins/format/pegasus-common/records.c plugins/format/pegasus-common/records.h \
	plugins/format/pegasus-common/resolve.c plugins/format/pegasus-common/settings.c \
	plugins/format/pegasus-common/source.c plugins/format/pegasus-common/source.h
pegasus_xml = plugins/format/pegasus-common/xml_errors.h \
	plugins/format/pegasus-common/xml_writer.c plugins/format/pegasus-common/xml_writer.h
pegasus_yaml = \
	plugins/format/pegasus-common/catalog_yaml.c plugins/format/pegasus-common/yaml_events.c \
	plugins/format/pegasus-common/yaml_reader.c plugins/format/pegasus-common/yaml_reader.h

format_LTLIBRARIES += plugins/format/dax.la plugins/format/pmc.la plugins/format/seqexec.la \
	plugins/format/provenance.la
plugins_format_dax_la_SOURCES = $(pegasus_workflows) $(pegasus_xml) \
	plugins/format/dax/dax.c plugins/format/dax/dax.h \
	plugins/format/dax/read.c plugins/format/dax/write.c \
	plugins/format/dax/document.h plugins/format/dax/values.c \
	plugins/format/dax/xml_parser.c plugins/format/dax/xml_parser.h \
	plugins/format/dax/xml_reader.c plugins/format/dax/xml_reader.h
plugins_format_dax_la_LIBADD = $(XML_LIBS) $(YAML_LIBS) -lm
plugins_format_pmc_la_SOURCES = $(pegasus_nodes) \
	plugins/format/pmc/pmc.c plugins/format/pmc/pmc.h \
	plugins/format/pmc/read.c plugins/format/pmc/write.c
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
plugins_format_pegasus_la_SOURCES = $(pegasus_workflows) $(pegasus_yaml) \
	plugins/format/pegasus/pegasus.c plugins/format/pegasus/pegasus.h \
	plugins/format/pegasus/read.c plugins/format/pegasus/write.c
plugins_format_pegasus_la_LIBADD = $(YAML_LIBS) -lm

unit_sources += tests/unit/packers.c

# tests/bench/bench_pegasus.py asks for these.
EXTRA_PROGRAMS += tests/bench/plan_phases tests/bench/parse_xml tests/bench/parse_yaml
tests_bench_plan_phases_CPPFLAGS = $(core_cppflags) -DOWN_PLUGINS='"$(abs_builddir)/built-plugins"'
tests_bench_plan_phases_LDFLAGS = $(host_ldflags)
tests_bench_plan_phases_LDADD = core/libcore.la
tests_bench_parse_xml_LDFLAGS =
tests_bench_parse_xml_LDADD = $(XML_LIBS)
tests_bench_parse_yaml_LDFLAGS =
tests_bench_parse_yaml_LDADD = $(YAML_LIBS)
