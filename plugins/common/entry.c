#include "entry.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* bash takes no other name as a variable's. A function's is one of the others. */
static bool has_plain_name(const char *variable)
{
    size_t length =
        strspn(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
    return length > 0 && variable[length] == '=' && !strchr("0123456789", *variable);
}

static bool is_function(const char *variable)
{
    return strncmp(variable, "BASH_FUNC_", strlen("BASH_FUNC_")) == 0 && strchr(variable, '=');
}

static void add_exports(struct sheaf_text *script, const struct entry_script *entry,
                        char *const *environment, bool yielding)
{
    for (char *const *variable = environment; *variable; variable++) {
        if (!has_plain_name(*variable) || entry->yields(*variable) != yielding)
            continue;
        sheaf_text_add(script, "declare -x ");
        sheaf_text_add_word(script, *variable);
        sheaf_text_add(script, "\n");
    }
}

/* Values may be secrets, so they are set by builtins, and are in no process's arguments. */
static void write_script(struct sheaf_text *script, const struct entry_script *entry,
                         char *const *environment)
{
    sheaf_text_printf(script, "#!/bin/bash\n%ssheaf_given=$(export -p)\n", entry->first);
    add_exports(script, entry, environment, true);
    sheaf_text_add(script, "eval \"$sheaf_given\"\n");
    add_exports(script, entry, environment, false);
    sheaf_text_add(script, "exec /usr/bin/env");
    for (char *const *variable = environment; *variable; variable++) {
        if (!is_function(*variable))
            continue;
        sheaf_text_add(script, " ");
        sheaf_text_add_word(script, *variable);
    }
    sheaf_text_printf(script, " %s\n", entry->command);
}

/* Only those who can write to the directory may read or run it. Returns 0, or -1 with errno. */
static int fill(int fd, const char *directory, const struct sheaf_text *script)
{
    struct stat status;
    if (stat(directory, &status) < 0 || dprintf(fd, "%s", script->data) < 0)
        return -1;
    mode_t writers = status.st_mode & 0222;
    return fchmod(fd, writers | writers << 1 | writers >> 1) < 0 ? -1 : fsync(fd);
}

int write_entry_script(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       const struct entry_script *entry, char *const *environment)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" ENTRY_SCRIPT, campaign->directory);
    SHEAF_AUTOFREE char *temporary = path ? sheaf_asprintf(ctx, "%s.XXXXXX", path) : NULL;
    if (!temporary)
        return -1;
    if (access(path, F_OK) == 0)
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    write_script(&script, entry, environment);
    if (!sheaf_text_get(ctx, &script))
        return -1;
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return sheaf_fail_system(ctx, errno, "%s", path);
    int error = fill(fd, campaign->directory, &script) < 0 ? errno : 0;
    close(fd);
    if (!error && rename(temporary, path) == 0)
        return 0;
    sheaf_fail_system(ctx, error ? error : errno, "%s", path);
    unlink(temporary);
    return -1;
}
