
pkginclude_HEADERS += include/sheaf/cost.h
library_sources += core/plan/cost/cost.h core/plan/cost/bound.c core/plan/cost/estimate.c \
	core/plan/cost/predict.c core/plan/cost/simulate.c

clusterer_LTLIBRARIES += plugins/clusterer/auto.la plugins/clusterer/factoring.la
plugins_clusterer_auto_la_SOURCES = plugins/clusterer/auto/auto.c
plugins_clusterer_auto_la_LIBADD = -lm
