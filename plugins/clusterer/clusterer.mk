clusterer_LTLIBRARIES = plugins/clusterer/auto.la plugins/clusterer/factoring.la \
	plugins/clusterer/horizontal.la plugins/clusterer/label.la plugins/clusterer/none.la \
	plugins/clusterer/runtime.la plugins/clusterer/whole.la

plugins_clusterer_auto_la_SOURCES = plugins/clusterer/auto/anneal.c \
	plugins/clusterer/auto/anneal.h plugins/clusterer/auto/auto.c plugins/clusterer/auto/build.c \
	plugins/clusterer/auto/classes.c plugins/clusterer/auto/greedy.c \
	plugins/clusterer/auto/homes.c plugins/clusterer/auto/levels.c plugins/clusterer/auto/moves.c \
	plugins/clusterer/auto/pack.c plugins/clusterer/auto/phases.c plugins/clusterer/auto/pieces.c \
	plugins/clusterer/auto/problem.c plugins/clusterer/auto/problem.h \
	plugins/clusterer/auto/recipe.h plugins/clusterer/auto/schedule.c \
	plugins/clusterer/auto/schedule.h plugins/clusterer/auto/search.c \
	plugins/clusterer/auto/search.h plugins/clusterer/auto/seeds.c \
	plugins/clusterer/auto/simulate.c
plugins_clusterer_auto_la_LIBADD = -lm

job_names = plugins/clusterer/common/names.c plugins/clusterer/common/names.h
peer_groups = plugins/clusterer/common/peers.c plugins/clusterer/common/peers.h $(job_names)

plugins_clusterer_horizontal_la_SOURCES = plugins/clusterer/horizontal.c $(peer_groups)
plugins_clusterer_runtime_la_SOURCES = plugins/clusterer/runtime.c $(peer_groups)
plugins_clusterer_label_la_SOURCES = plugins/clusterer/label.c $(job_names)
