# If pkg-config does not find sheaf, add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH.
CFLAGS = -O2 -g -Wall -Wextra
SHEAF = sheaf
plugindir = $$(pkg-config --variable=plugindir sheaf)

nextfit.so: nextfit.c
	$(CC) -shared -fPIC -fvisibility=hidden $$(pkg-config --cflags sheaf) $(CFLAGS) \
		-o $@ nextfit.c $(LDFLAGS) $(LDLIBS)

check: nextfit.so
	$(SHEAF) plugins check nextfit.so

install: nextfit.so
	install -D nextfit.so "$(DESTDIR)$(plugindir)/packer/nextfit.so"

clean:
	rm -f nextfit.so

.PHONY: check install clean
