/* Only in the shared library. */
#include "engine/settings/installation.h"
#include <dlfcn.h>

/* Plugins find the library's functions among the global symbols, but Python, for one, loads a
 * library's privately. */
__attribute__((constructor)) static void make_symbols_global(void)
{
    Dl_info self;
    if (dladdr(&installation, &self))
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}
