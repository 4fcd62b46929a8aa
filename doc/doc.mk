dist_doc_DATA = README.md
manualdir = $(docdir)/doc
dist_manual_DATA = doc/benchmarks.md doc/checkpoints.md doc/clusters.md doc/coming-from.md \
	doc/configuration.md doc/data.md doc/estimates.md doc/formats.md doc/glossary.md doc/guide.md \
	doc/library.md doc/limits.md doc/one-liners.md doc/open-runs.md doc/pegasus.md \
	doc/pipelines.md doc/plugins.md doc/report.md doc/report.png doc/resources.md \
	doc/run-directory.md doc/strategies.md doc/sweeps.md doc/tour.md doc/traces.md
internalsdir = $(manualdir)/internals
dist_internals_DATA = doc/internals/added-tasks.md doc/internals/architecture.md \
	doc/internals/auto.md doc/internals/dispatch.md doc/internals/run-files.md \
	doc/internals/stored-files.md
dist_man_MANS = doc/man/sheaf.1 doc/man/sheaf.ini.5

# Not under sysconfdir, where installing would overwrite a site's own file.
dist_pkgdata_DATA = conf/gridengine.ini conf/htcondor.ini conf/pbs.ini conf/pegasus.ini \
	conf/sheaf.ini conf/slurm.ini conf/slurm-whole-nodes.ini conf/ssh.ini

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = doc/sheaf.bash

EXTRA_DIST += README doc/examples/demo doc/generate.py doc/man/sheaf.1.in doc/man/sheaf.ini.5.in
EXTRA_DIST += doc/examples/add.c doc/examples/run.c doc/examples/run.py
EXTRA_DIST += doc/examples/embed.c doc/examples/nextfit/Makefile \
	doc/examples/nextfit/nextfit.c
EXTRA_DIST += doc/examples/checkpoint.c doc/examples/swap doc/examples/variants
