
pkginclude_HEADERS += include/sheaf/cost.h
library_sources += core/plan/cost/cost.h core/plan/cost/bound.c core/plan/cost/estimate.c \
	core/plan/cost/predict.c core/plan/cost/simulate.c

clusterer_LTLIBRARIES += plugins/clusterer/auto.la plugins/clusterer/factoring.la
plugins_clusterer_auto_la_SOURCES = plugins/clusterer/auto/anneal.c \
	plugins/clusterer/auto/anneal.h plugins/clusterer/auto/auto.c plugins/clusterer/auto/build.c \
	plugins/clusterer/auto/classes.c plugins/clusterer/auto/greedy.c \
	plugins/clusterer/auto/homes.c \
	plugins/clusterer/auto/levels.c plugins/clusterer/auto/moves.c plugins/clusterer/auto/pack.c \
	plugins/clusterer/auto/phases.c plugins/clusterer/auto/pieces.c \
	plugins/clusterer/auto/problem.c plugins/clusterer/auto/problem.h \
	plugins/clusterer/auto/recipe.h plugins/clusterer/auto/schedule.c \
	plugins/clusterer/auto/schedule.h plugins/clusterer/auto/search.c \
	plugins/clusterer/auto/search.h plugins/clusterer/auto/seeds.c \
	plugins/clusterer/auto/simulate.c
plugins_clusterer_auto_la_LIBADD = -lm

packer_LTLIBRARIES += plugins/packer/tight.la
plugins_packer_tight_la_SOURCES = plugins/packer/tight/balance.c plugins/packer/tight/bins.c \
	plugins/packer/tight/bins.h plugins/packer/tight/fill.c plugins/packer/tight/tight.c \
	$(decreasing)
plugins_packer_tight_la_LIBADD = -lm

cli_sources += core/cli/compare.c core/cli/comparison.c core/cli/comparison.h
