#include "fuzz.h"
#include "engine/settings/installation.h"
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct sheaf_ctx *host;
static int file;
static char path[32];

void trial_abort(const struct sheaf_ctx *ctx, const char *condition)
{
    fprintf(stderr, "not true: %s\nfailure: %s\n", condition, sheaf_error(ctx));
    abort();
}

void trial_save(const void *bytes, size_t length)
{
    REQUIRE(host, pwrite(file, bytes, length, 0) == (ssize_t)length);
    REQUIRE(host, ftruncate(file, (off_t)length) == 0);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    if (!(host = sheaf_host_new(NULL)))
        abort();
    REQUIRE(host, (file = memfd_create("trial", MFD_CLOEXEC)) >= 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    /* libFuzzer follows only the code that is loaded when it starts, and that must then stay. */
    glob_t plugins;
    SHEAF_AUTOFREE char *pattern = sheaf_asprintf(host, "%s/*/*.so", installation.plugins);
    REQUIRE(host, pattern && glob(pattern, 0, NULL, &plugins) == 0);
    for (size_t i = 0; i < plugins.gl_pathc; i++)
        if (!dlopen(plugins.gl_pathv[i], RTLD_NOW | RTLD_NODELETE))
            trial_abort(host, dlerror());
    globfree(&plugins);
    return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    const struct parser *parser = parsers;
    while (parser->letter && (size == 0 || parser->letter != data[0]))
        parser++;
    if (!parser->letter)
        return 0;

    SHEAF_AUTOFREE char *bytes = sheaf_alloc(host, size, 1);
    REQUIRE(host, bytes);
    struct trial trial = {host, memcpy(bytes, data + 1, size - 1), size - 1, path};
    trial_save(trial.bytes, trial.length);

    /* Whatever the input, it is either accepted or refused in one line, as bad input. */
    bool failed = parser->parse(&trial, parser->choice) < 0;
    REQUIRE(host, sheaf_fault(host) == (failed ? SHEAF_FAULT_INPUT : SHEAF_FAULT_NONE));
    REQUIRE(host, !strpbrk(sheaf_error(host), "\r\n\x1B"));
    sheaf_recover(host);
    return 0;
}
