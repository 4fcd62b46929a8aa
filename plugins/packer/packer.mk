packer_LTLIBRARIES = plugins/packer/bfd.la plugins/packer/ffd.la plugins/packer/lpt.la \
	plugins/packer/tight.la

plugins_packer_tight_la_SOURCES = plugins/packer/tight/balance.c plugins/packer/tight/bins.c \
	plugins/packer/tight/bins.h plugins/packer/tight/fill.c plugins/packer/tight/tight.c \
	$(decreasing)
plugins_packer_tight_la_LIBADD = -lm

decreasing = plugins/packer/common/decreasing.c plugins/packer/common/decreasing.h

plugins_packer_ffd_la_SOURCES = plugins/packer/ffd.c $(decreasing)
plugins_packer_bfd_la_SOURCES = plugins/packer/bfd.c $(decreasing)
plugins_packer_lpt_la_SOURCES = plugins/packer/lpt.c $(decreasing)
