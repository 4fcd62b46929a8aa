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
