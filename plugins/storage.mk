pkginclude_HEADERS += include/sheaf/serializer.h include/sheaf/codec.h
run_sources += core/run/store/stored.h
