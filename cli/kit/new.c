/* Writing a directory with a working plugin and its Makefile. */
#include "cli/kit/kit.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char *starter(const char *stem)
{
    size_t i = 0;
    while (strcmp(starters[i].stem, stem) != 0)
        i++;
    return starters[i].text;
}

static int write_starter(struct sheaf_ctx *ctx, const char *path, const char *text,
                         enum sheaf_kind kind, const char *name)
{
    const struct {
        const char *mark, *text;
    } blanks[] = {
        {"@NAME@", name},
        {"@KIND@", kind_name(kind)},
        {"@LIBS@",
         kind == SHEAF_KIND_EXECUTOR ? " $$(pkg-config --variable=schedulerlib sheaf)" : ""},
    };
    struct sheaf_output *out = path ? sheaf_output_open(ctx, path) : NULL;
    if (!out)
        return -1;
    while (*text) {
        size_t i = 0;
        while (i < SHEAF_COUNT_OF(blanks) &&
               strncmp(text, blanks[i].mark, strlen(blanks[i].mark)) != 0)
            i++;
        if (i == SHEAF_COUNT_OF(blanks)) {
            sheaf_output_write(out, text++, 1);
        } else {
            sheaf_output_text(out, blanks[i].text);
            text += strlen(blanks[i].mark);
        }
    }
    return sheaf_output_close(out);
}

int plugins_new(struct sheaf_ctx *ctx, struct sheaf_output *out, enum sheaf_kind kind,
                const char *name)
{
    if (*name < 'a' || *name > 'z' || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
        return sheaf_fail(ctx,
                          "\"%s\" cannot name a plugin: begin with a lower-case letter, and use "
                          "only those, digits, - and _",
                          name);
    if (mkdir(name, 0777) < 0) {
        if (errno == EEXIST)
            return sheaf_fail(ctx, "%s is already there; choose another name", name);
        return sheaf_fail_system(ctx, errno, "cannot make %s", name);
    }
    SHEAF_AUTOFREE char *source = sheaf_asprintf(ctx, "%s/%s.c", name, name);
    SHEAF_AUTOFREE char *makefile = sheaf_asprintf(ctx, "%s/Makefile", name);
    if (write_starter(ctx, source, starter(kind_name(kind)), kind, name) < 0 ||
        write_starter(ctx, makefile, starter("plugin"), kind, name) < 0) {
        remove_tree(name);
        return -1;
    }
    sheaf_output_printf(out, "Wrote %s and %s. To build and check it:\n  make -C %s check\n",
                        source, makefile, name);
    return 0;
}
