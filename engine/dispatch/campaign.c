#include "engine/dispatch/campaign.h"
#include "core/base/system.h"
#include "core/host/state.h"
#include "engine/dispatch/files.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "sheaf-"
#define ERASED ".erased"
#define VERSION "1"
enum { TOKEN_DIGITS = 10 };

/* The file "about" is these texts, and then a section, key and value for each setting, each text
 * followed by a NUL. */
enum about { FORMAT, EXECUTOR, ALLOCATION, INODE, DIRECTORY, PROGRAM, ABOUT_FIELDS };

static void add_field(struct sheaf_text *text, const char *field)
{
    sheaf_text_add_bytes(text, field, strlen(field) + 1);
}

/* NULL after the last. */
static const char *next_field(const struct sheaf_text *text, const char *field)
{
    if (!field)
        return NULL;
    field += strlen(field) + 1;
    return field < text->data + text->length ? field : NULL;
}

void campaign_free(struct campaign *campaign)
{
    if (!campaign)
        return;
    sheaf_close(campaign->executor);
    close_fd(&campaign->fd);
    sheaf_text_free(&campaign->about);
    sheaf_text_free(&campaign->environment_text);
    free(campaign->environment);
    free(campaign->executor_path);
    free(campaign->path);
    free(campaign);
}

static struct campaign *open_directory(struct sheaf_ctx *ctx, const char *path)
{
    struct campaign *campaign = sheaf_alloc(ctx, 1, sizeof *campaign);
    if (!campaign)
        return NULL;
    campaign->ctx = ctx;
    campaign->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (campaign->fd < 0 || !(campaign->path = realpath(path, NULL)))
        sheaf_fail_system(ctx, errno, "%s", path);
    else if ((campaign->executor_path = sheaf_asprintf(ctx, "%s/scheduler", campaign->path))) {
        campaign->view.name = strrchr(campaign->path, '/') + 1;
        campaign->view.directory = campaign->executor_path;
        return campaign;
    }
    campaign_free(campaign);
    return NULL;
}

static struct sheaf_shown inode_of(const struct campaign *campaign)
{
    struct stat status = {0};
    fstat(campaign->fd, &status);
    return sheaf_show_integer((int64_t)status.st_ino);
}

/* Returns 0 if whoever began the campaign has not finished doing so. */
static int read_about(struct campaign *campaign)
{
    int found = file_get(campaign, "about", &campaign->about);
    if (found <= 0)
        return found;
    const char *field[ABOUT_FIELDS] = {campaign->about.data};
    for (enum about i = 1; i < ABOUT_FIELDS; i++)
        field[i] = next_field(&campaign->about, field[i - 1]);
    if (!field[PROGRAM] || strcmp(field[FORMAT], VERSION) != 0)
        return sheaf_fail_system(campaign->ctx, 0, "%s/about is damaged, or from a newer sheaf",
                                 campaign->path);
    campaign->executor_name = field[EXECUTOR];
    campaign->view.allocation = *field[ALLOCATION] ? field[ALLOCATION] : NULL;
    campaign->copied = strcmp(field[INODE], inode_of(campaign).text) != 0;
    campaign->directory = field[DIRECTORY];
    campaign->program = field[PROGRAM];
    campaign->settings = next_field(&campaign->about, field[PROGRAM]);
    return 1;
}

struct campaign *campaign_open(struct sheaf_ctx *ctx, const char *path)
{
    struct campaign *campaign = open_directory(ctx, path);
    if (campaign && read_about(campaign) > 0)
        return campaign;
    sheaf_fail(ctx, "%s is not a campaign's directory", path);
    campaign_free(campaign);
    return NULL;
}

/* What follows PREFIX and a token in a name, or NULL if it does not begin with them. */
static const char *after_token(const char *name)
{
    bool fits = strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
                strspn(name + strlen(PREFIX), "0123456789abcdef") == TOKEN_DIGITS;
    return fits ? name + strlen(PREFIX) + TOKEN_DIGITS : NULL;
}

/* A local run has no use for the folder's name, so a file of the user's may have it. */
static struct sheaf_names *list_campaigns(struct sheaf_ctx *ctx, const char *parent)
{
    struct stat status;
    if (stat(parent, &status) == 0 && !S_ISDIR(status.st_mode))
        return sheaf_names_new(ctx);
    return list_directory(ctx, parent);
}

int campaign_find(struct sheaf_ctx *ctx, const char *run_path, struct campaign **campaign)
{
    *campaign = NULL;
    SHEAF_AUTOFREE char *parent = sheaf_asprintf(ctx, "%s/dispatch", run_path);
    struct sheaf_names *names = parent ? list_campaigns(ctx, parent) : NULL;
    int found = names ? 0 : -1;
    for (uint32_t i = 0; found == 0 && i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i), *suffix = after_token(name);
        if (!suffix || *suffix)
            continue;
        SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", parent, name);
        struct campaign *candidate = path ? open_directory(ctx, path) : NULL;
        found = candidate ? read_about(candidate) : -1;
        if (found > 0)
            *campaign = candidate;
        else
            campaign_free(candidate);
    }
    sheaf_names_free(names);
    return found;
}

/* Its name, and its first file's first field, show that a directory is a campaign's. */
static int erase_if_ours(struct sheaf_ctx *ctx, const char *parent, const char *name)
{
    const char *suffix = after_token(name);
    if (!suffix || (*suffix && strcmp(suffix, ERASED) != 0))
        return 0;
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", parent, name);
    SHEAF_AUTOFREE char *about = sheaf_asprintf(ctx, "%s/%s/about", parent, name);
    SHEAF_AUTOFREE char *erased =
        sheaf_asprintf(ctx, "%s/%.*s" ERASED, parent, (int)(suffix - name), name);
    if (!path || !about || !erased)
        return -1;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (read_file(about, &text) < 0 || text.length <= sizeof VERSION ||
        strcmp(text.data, VERSION) != 0)
        return 0;
    /* Renamed first: a worker on its way out may still have files open, or add one. */
    if (rename(path, erased) < 0)
        return sheaf_fail_system(ctx, errno, "cannot remove %s", path);
    remove_tree(erased);
    return 0;
}

int campaign_erase(struct sheaf_ctx *ctx, const char *run_path)
{
    SHEAF_AUTOFREE char *parent = sheaf_asprintf(ctx, "%s/dispatch", run_path);
    struct sheaf_names *names = parent ? list_campaigns(ctx, parent) : NULL;
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(names); i++)
        result = erase_if_ours(ctx, parent, sheaf_names_text(names, i));
    sheaf_names_free(names);
    return result;
}

/* An environment may hold secrets, so only those who can write to the run may read it. */
static int write_environment(struct campaign *campaign)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    for (char **variable = environ; *variable; variable++)
        add_field(&text, *variable);
    struct stat status = {0};
    fstat(campaign->fd, &status);
    mode_t writers = status.st_mode & 0222;
    return file_put(campaign, "environment", &text, writers | writers << 1);
}

static int write_about(struct campaign *campaign, const char *executor, const char *allocation)
{
    SHEAF_AUTOFREE char *directory = getcwd(NULL, 0);
    SHEAF_AUTOFREE char *program = directory ? realpath("/proc/self/exe", NULL) : NULL;
    if (!program)
        return sheaf_fail_system(campaign->ctx, errno,
                                 "cannot find this directory or this program");
    struct sheaf_shown inode = inode_of(campaign);
    const char *field[ABOUT_FIELDS] = {
        [FORMAT] = VERSION,   [EXECUTOR] = executor,   [ALLOCATION] = allocation ? allocation : "",
        [INODE] = inode.text, [DIRECTORY] = directory, [PROGRAM] = program,
    };
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    for (enum about i = 0; i < ABOUT_FIELDS; i++)
        add_field(&text, field[i]);
    const struct host *host = campaign->ctx->host;
    for (const struct setting *s = host->settings; s < host->settings + host->setting_count; s++) {
        if (!s->key || strcmp(s->key, "keep_order") == 0) /* that is for whoever watches */
            continue;
        add_field(&text, s->section);
        add_field(&text, s->key);
        add_field(&text, s->value);
    }
    return file_put(campaign, "about", &text, 0666);
}

static int furnish(struct campaign *campaign, const char *executor, const char *allocation)
{
    static const char *const folders[] = {"claims", "logs", "scheduler", "turns", "workers"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (mkdirat(campaign->fd, folders[i], 0777) < 0)
            return sheaf_fail_system(campaign->ctx, errno, "%s/%s", campaign->path, folders[i]);
    if (write_environment(campaign) < 0 || write_about(campaign, executor, allocation) < 0 ||
        read_about(campaign) <= 0)
        return -1;
    return campaign_join(campaign);
}

struct campaign *campaign_create(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                 const char *allocation)
{
    SHEAF_AUTOFREE char *path =
        sheaf_asprintf(ctx, "%s/dispatch/" PREFIX "%010" PRIx64, run_path, unique_number() >> 24);
    if (!path || campaign_erase(ctx, run_path) < 0)
        return NULL;
    if (make_directories(path) < 0) {
        sheaf_fail_system(ctx, errno, "%s", path);
        return NULL;
    }
    struct campaign *campaign = open_directory(ctx, path);
    if (campaign && furnish(campaign, executor, allocation) == 0)
        return campaign;
    campaign_free(campaign);
    return NULL;
}

static int use_executor(struct campaign *campaign, struct sheaf_ctx *executor)
{
    sheaf_close(campaign->executor);
    if (!(campaign->executor = executor))
        return -1;
    campaign->ops = plugin_ops(executor);
    if (!campaign->ops->submit)
        return sheaf_fail(campaign->ctx, "executor \"%s\" has no workers", sheaf_name(executor));
    return 0;
}

int campaign_visit(struct campaign *campaign)
{
    return use_executor(
        campaign, sheaf_open_named(campaign->ctx, SHEAF_KIND_EXECUTOR, campaign->executor_name));
}

static int read_environment(struct campaign *campaign)
{
    struct sheaf_text *text = &campaign->environment_text;
    if (file_get(campaign, "environment", text) < 0)
        return -1;
    size_t count = 0;
    for (const char *at = text->length ? text->data : NULL; at; at = next_field(text, at))
        count++;
    if (!(campaign->environment = sheaf_alloc(campaign->ctx, count + 1, sizeof(char *))))
        return -1;
    for (size_t i = 0, at = 0; i < count; at += strlen(text->data + at) + 1)
        campaign->environment[i++] = text->data + at;
    return 0;
}

int campaign_join(struct campaign *campaign)
{
    const struct sheaf_text *about = &campaign->about;
    for (const char *section = campaign->settings, *key, *value;
         (key = next_field(about, section)) && (value = next_field(about, key));
         section = next_field(about, value))
        if (sheaf_host_set(campaign->ctx, section, key, value, campaign->path) < 0)
            return -1;
    if (read_environment(campaign) < 0)
        return -1;
    return use_executor(campaign, sheaf_open_configured(campaign->ctx, SHEAF_KIND_EXECUTOR, NULL));
}

int campaign_cancel(struct campaign *campaign, const char *const *ids, size_t count)
{
    return plugin_result(campaign->executor,
                         campaign->ops->cancel(campaign->executor, &campaign->view, ids, count));
}

int campaign_stop(struct campaign *campaign, enum stop_cause cause, const char *reason)
{
    if (file_exists(campaign, "stopped"))
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%d %s", cause, reason);
    /* On a full disk an empty file may still fit. */
    if (file_put(campaign, "stopped", &text, 0666) == 0)
        return 0;
    return file_mark(campaign, "stopped", "") < 0 ? -1 : 0;
}

int campaign_stopped(struct campaign *campaign, struct sheaf_text *reason)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get(campaign, "stopped", &text);
    if (found <= 0)
        return found;
    const char *rest = text.length ? text.data : "a worker could not write to the run directory";
    uint32_t cause = take_number(&rest);
    if (reason)
        sheaf_text_add(reason, rest);
    return cause > STOP_NONE && cause < STOP_FAULT ? (int)cause : STOP_FAULT;
}

int campaign_close(struct campaign *campaign)
{
    return file_mark(campaign, "closed", "") < 0 ? -1 : 0;
}

bool campaign_closed(const struct campaign *campaign)
{
    return campaign->copied || file_exists(campaign, "closed");
}
