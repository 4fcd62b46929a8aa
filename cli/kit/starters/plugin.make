# If pkg-config does not find sheaf, add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH.
CFLAGS = -O2 -g -Wall -Wextra
SHEAF = sheaf
plugindir = $$(pkg-config --variable=plugindir sheaf)

@NAME@.so: @NAME@.c
	$(CC) -shared -fPIC -fvisibility=hidden $$(pkg-config --cflags sheaf) $(CFLAGS) \
		-o $@ @NAME@.c@LIBS@ $(LDFLAGS) $(LDLIBS)

check: @NAME@.so
	$(SHEAF) plugins check @NAME@.so

install: @NAME@.so
	install -D @NAME@.so "$(DESTDIR)$(plugindir)/@KIND@/@NAME@.so"

clean:
	rm -f @NAME@.so

.PHONY: check install clean
