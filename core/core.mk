pkginclude_HEADERS = include/sheaf/checkpoint.h include/sheaf/clusterer.h include/sheaf/codec.h \
	include/sheaf/collections.h include/sheaf/command.h \
	include/sheaf/context.h include/sheaf/cost.h \
	include/sheaf/executor.h include/sheaf/format.h include/sheaf/host.h include/sheaf/locality.h \
	include/sheaf/packer.h include/sheaf/plan.h include/sheaf/plugin.h include/sheaf/run.h \
	include/sheaf/scheduler.h \
	include/sheaf/serializer.h include/sheaf/split.h include/sheaf/stream.h include/sheaf/text.h \
	include/sheaf/trace.h include/sheaf/workflow.h

core_sources = core/base/collections.c core/base/command.c \
	core/base/context.c core/base/context.h core/base/input.c \
	core/base/input.h core/base/input_file.c core/base/memory.c core/base/names.c \
	core/base/names.h core/base/nearest.c core/base/output.c core/base/output_sinks.c \
	core/base/parse.c core/base/printable.c core/base/printable.h core/base/sequence.c \
	core/base/shell.c core/base/shell.h core/base/show.c core/base/stream.h core/base/system.c \
	core/base/system.h core/base/text.c
core_sources += core/host/host.c core/host/host.h core/host/instance.c core/host/kinds.c \
	core/host/module.c core/host/options.c core/host/search.c core/host/state.h
core_sources += core/kinds/checkpoint/container.h core/kinds/checkpoint/read.c \
	core/kinds/checkpoint/series.c core/kinds/checkpoint/stored.h core/kinds/checkpoint/write.c \
	core/kinds/codec.c core/kinds/locality.c core/kinds/locality.h core/kinds/packer.c \
	core/kinds/serializer/nesting.h core/kinds/serializer/reader.c \
	core/kinds/serializer/serializer.h core/kinds/serializer/writer.c core/kinds/split/feed.c \
	core/kinds/split/split.c core/kinds/split/split.h core/kinds/split/store.c \
	core/kinds/trace/legend.c core/kinds/trace/legend.h core/kinds/trace/packet.c \
	core/kinds/trace/packet.h core/kinds/trace/pool.c core/kinds/trace/pool.h \
	core/kinds/trace/worker.c
core_sources += core/model/check.c core/model/edges.c core/model/estimate.c core/model/graph.c \
	core/model/graph.h core/model/plan.c core/model/plan.h core/model/tasks.c \
	core/model/workflow.c core/model/workflow.h

noinst_LTLIBRARIES += core/libcore.la
core_libcore_la_SOURCES = $(core_sources)
core_libcore_la_CPPFLAGS = $(core_cppflags)
core_libcore_la_LDFLAGS =
core_libcore_la_LIBADD = $(core_libs)
# Or the archive would keep the object of a source that has left the list.
EXTRA_core_libcore_la_DEPENDENCIES = core/core.mk
