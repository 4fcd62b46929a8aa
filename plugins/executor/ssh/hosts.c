/* The hosts that the user named. */
#include "ssh.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>

struct host *find_host(const struct ssh *ssh, const char *name)
{
    for (size_t i = 0; i < ssh->count; i++)
        if (strcmp(ssh->hosts[i].berth.host, name) == 0)
            return &ssh->hosts[i];
    return NULL;
}

/* What is wrong with a name, or NULL. It goes into scripts, and ssh may give it to a shell. */
static const char *flaw_of(const struct ssh *ssh, const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._@:/";
    if (!*name || *name == '-' || name[strspn(name, allowed)])
        return "is not the name of a host";
    if (!name[strspn(name, "0123456789")])
        return "is not the name of a host; give a port in ~/.ssh/config, and cores in a file";
    /* Other tools' files have HOST:PORT, HOST:CORES and CORES/HOST. An IPv6 address has more
     * colons. */
    const char *colon = strchr(name, ':');
    if (strncmp(name, "ssh://", strlen("ssh://")) != 0 &&
        (strchr(name, '/') || (colon && colon == strrchr(name, ':'))))
        return "is not the name of a host; an @FILE has lines of HOST [CORES] or ssh://HOST:PORT "
               "[CORES]";
    if (strlen(name) >= sizeof ssh->hosts->berth.host)
        return "is too long; give it a short name in ~/.ssh/config";
    return find_host(ssh, name) ? "is named twice" : NULL;
}

static int add_host(struct sheaf_ctx *ctx, const char *name, uint32_t cores)
{
    struct ssh *ssh = sheaf_state(ctx);
    if (SHEAF_RESERVE(ctx, ssh->hosts, ssh->capacity, ssh->count + 1) < 0)
        return -1;
    struct host *host = &ssh->hosts[ssh->count++];
    *host = (struct host){.stated_cores = cores};
    snprintf(host->berth.host, sizeof host->berth.host, "%s", name);
    return 0;
}

static int read_line(struct sheaf_ctx *ctx, const struct sheaf_input *in, char *line)
{
    const char *path = sheaf_input_name(in);
    uint64_t number = sheaf_input_line_number(in);
    char *rest = sheaf_trim(strsep(&line, "#"));
    const char *name = strsep(&rest, " \t"), *flaw = flaw_of(sheaf_state(ctx), name);
    int64_t cores = 0;
    if (!*name)
        return 0;
    if (flaw)
        return sheaf_fail_at(ctx, path, number, "\"%s\" %s", name, flaw);
    if (rest &&
        (!sheaf_parse_integer(rest = sheaf_trim(rest), &cores) || cores < 1 || cores > UINT16_MAX))
        return sheaf_fail_at(ctx, path, number, "\"%s\" is not a number of cores", rest);
    return add_host(ctx, name, (uint32_t)cores);
}

static int read_file(struct sheaf_ctx *ctx, const char *directory, const char *name)
{
    if (!*name || strcmp(name, "-") == 0)
        return sheaf_option_fail(ctx, "hosts", "needs a file after the @, which workers can read");
    SHEAF_AUTOFREE char *path = directory && *name != '/'
                                    ? sheaf_asprintf(ctx, "%s/%s", directory, name)
                                    : sheaf_strdup(ctx, name);
    struct sheaf_input *in = path ? sheaf_input_open(ctx, path) : NULL;
    char *line;
    int result = in ? 1 : -1;
    while (result > 0 && (result = sheaf_input_line(in, &line)) > 0)
        result = read_line(ctx, in, line) < 0 ? -1 : 1;
    sheaf_input_close(in);
    if (result == 0 && ((struct ssh *)sheaf_state(ctx))->count == 0)
        return sheaf_fail_at(ctx, path, 0, "it names no host");
    return result;
}

static int read_list(struct sheaf_ctx *ctx, const char *list)
{
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, list);
    for (char *rest = copy, *name; (name = strsep(&rest, ":"));) {
        const char *flaw = flaw_of(sheaf_state(ctx), name);
        if (flaw)
            return sheaf_option_fail(ctx, "hosts", "\"%s\" %s", name, flaw);
        if (add_host(ctx, name, 0) < 0)
            return -1;
    }
    return copy ? 0 : -1;
}

int read_hosts(struct sheaf_ctx *ctx, const char *directory)
{
    struct ssh *ssh = sheaf_state(ctx);
    const char *hosts = sheaf_option_text(ctx, "hosts");
    if (ssh->count > 0)
        return 0;
    if (!hosts)
        return sheaf_fail(ctx, "executor \"ssh\" needs hosts: --executor ssh,hosts=a:b:c, or "
                               "ssh,hosts=@FILE");
    int result = *hosts == '@' ? read_file(ctx, directory, hosts + 1) : read_list(ctx, hosts);
    if (result < 0)
        ssh->count = 0;
    return result;
}
