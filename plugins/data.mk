pkginclude_HEADERS += include/sheaf/split.h include/sheaf/locality.h

library_sources += core/host/placement_options.c \
	core/plan/split/split.c core/plan/split/split.h core/plan/split/feed.c \
	core/plan/placement/blocks.c core/plan/placement/blocks.h \
	core/plan/placement/nodes.c core/plan/placement/nodes.h \
	core/plan/placement/placement.c core/plan/placement/placement.h \
	core/plan/placement/readings.c core/plan/placement/readings.h \
	core/plan/placement/vote.c core/plan/placement/vote.h

locality_LTLIBRARIES += plugins/locality/none.la
