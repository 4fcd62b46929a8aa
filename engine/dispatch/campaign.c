/* Making, finding and joining a campaign. */
#include "engine/dispatch/campaign.h"
#include "core/base/system.h"
#include "core/host/state.h"
#include "engine/dispatch/files.h"
#include "engine/rundir/layout.h"
#include "engine/settings/installation.h"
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
    sites_close(&campaign->sites);
    sheaf_close(campaign->executor);
    close_fd(&campaign->fd);
    sheaf_text_free(&campaign->about);
    sheaf_text_free(&campaign->environment_text);
    free(campaign->environment);
    free(campaign->executor_path);
    free(campaign->path);
    if (campaign->joined)
        sheaf_host_free(campaign->ctx);
    free(campaign);
}

/* Takes `path`, even on failure. */
static struct campaign *campaign_new(struct sheaf_ctx *ctx, char *path)
{
    struct campaign *campaign = path ? sheaf_alloc(ctx, 1, sizeof *campaign) : NULL;
    if (!campaign) {
        free(path);
        return NULL;
    }
    *campaign = (struct campaign){.ctx = ctx, .path = path, .fd = -1};
    if ((campaign->executor_path = sheaf_asprintf(ctx, "%s/scheduler", path)))
        return campaign;
    campaign_free(campaign);
    return NULL;
}

static struct campaign *open_directory(struct sheaf_ctx *ctx, const char *path)
{
    refresh_path(path);
    struct campaign *campaign = campaign_new(ctx, realpath(path, NULL));
    if (campaign && (campaign->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
        return campaign;
    sheaf_fail_system(ctx, errno, "%s", path);
    campaign_free(campaign);
    return NULL;
}

static struct sheaf_shown inode_of(const struct campaign *campaign)
{
    struct stat status = {0};
    fstat(campaign->fd, &status);
    return sheaf_show_integer((int64_t)status.st_ino);
}

static int parse_about(struct campaign *campaign)
{
    const char *field[ABOUT_FIELDS] = {campaign->about.data};
    for (enum about i = 1; i < ABOUT_FIELDS; i++)
        field[i] = next_field(&campaign->about, field[i - 1]);
    if (!field[PROGRAM] || strcmp(field[FORMAT], VERSION) != 0)
        return sheaf_fail_system(campaign->ctx, 0, "%s/about is damaged, or from a newer sheaf",
                                 campaign->path);
    campaign->executor_name = field[EXECUTOR];
    campaign->allocation = *field[ALLOCATION] ? field[ALLOCATION] : NULL;
    campaign->copied = strcmp(field[INODE], inode_of(campaign).text) != 0;
    campaign->directory = field[DIRECTORY];
    campaign->program = field[PROGRAM];
    campaign->stored_settings = next_field(&campaign->about, field[PROGRAM]);
    return 0;
}

/* Returns 1, or 0 if whoever began the campaign has not finished doing so. */
static int read_about(struct campaign *campaign)
{
    int found = file_get(campaign, "about", &campaign->about);
    if (found <= 0)
        return found;
    return parse_about(campaign) < 0 ? -1 : 1;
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
    if (fresh_read(AT_FDCWD, about, &text) < 0 || text.length <= sizeof VERSION ||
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

static void add_setting(struct sheaf_text *about, const char *section, const char *key,
                        const char *value)
{
    add_field(about, section);
    add_field(about, key);
    add_field(about, value);
}

/* A worker is the command, which knows nothing of another program's own directory of plugins. */
static void add_plugin_directory(struct campaign *campaign)
{
    const char *own = campaign->ctx->host->plugin_directory;
    const char *path = sheaf_host_get(campaign->ctx, "plugins", "path");
    if (strcmp(own, installation.plugins) == 0)
        return;
    SHEAF_AUTOFREE char *both = sheaf_asprintf(campaign->ctx, "%s:%s", path ? path : "", own);
    if (both)
        add_setting(&campaign->about, "plugins", "path", both);
}

/* Fills in `about` from this process. */
static int describe(struct campaign *campaign, const char *executor, const char *allocation)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    SHEAF_AUTOFREE char *directory = getcwd(NULL, 0);
    if (!directory)
        return sheaf_fail_system(ctx, errno, "cannot find this directory");
    struct sheaf_shown inode = inode_of(campaign);
    const char *field[ABOUT_FIELDS] = {
        [FORMAT] = VERSION,   [EXECUTOR] = executor,   [ALLOCATION] = allocation ? allocation : "",
        [INODE] = inode.text, [DIRECTORY] = directory, [PROGRAM] = installation.command,
    };
    for (enum about i = 0; i < ABOUT_FIELDS; i++)
        add_field(&campaign->about, field[i]);
    const struct host *host = ctx->host;
    for (const struct setting *s = host->settings; s < host->settings + host->setting_count; s++)
        if (s->key)
            add_setting(&campaign->about, s->section, s->key, s->value);
    add_plugin_directory(campaign);
    if (sheaf_fault(ctx) || !sheaf_text_get(ctx, &campaign->about))
        return -1;
    return parse_about(campaign);
}

int campaign_describe(struct sheaf_ctx *ctx, const char *executor, const char *allocation,
                      struct sheaf_text *about)
{
    struct campaign campaign = {.ctx = ctx, .path = "", .fd = -1, .about = *about};
    int result = describe(&campaign, executor, allocation);
    *about = campaign.about;
    return result;
}

struct campaign *campaign_from(struct sheaf_ctx *ctx, char *path, const struct sheaf_text *about,
                               const struct sheaf_text *environment)
{
    struct campaign *campaign = campaign_new(ctx, path);
    if (!campaign)
        return NULL;
    sheaf_text_add_bytes(&campaign->about, about->length ? about->data : "", about->length);
    sheaf_text_add_bytes(&campaign->environment_text, environment->length ? environment->data : "",
                         environment->length);
    if (sheaf_text_get(ctx, &campaign->about) && sheaf_text_get(ctx, &campaign->environment_text) &&
        parse_about(campaign) == 0)
        return campaign;
    campaign_free(campaign);
    return NULL;
}

static int use_executor(struct campaign *campaign, struct sheaf_ctx *executor)
{
    sheaf_close(campaign->executor);
    if (!(campaign->executor = executor))
        return -1;
    if (campaign->fd >= 0 && !executor_has_workers(executor))
        return sheaf_fail(campaign->ctx, "executor \"%s\" has no workers", sheaf_name(executor));
    return 0;
}

int campaign_visit(struct campaign *campaign)
{
    return use_executor(
        campaign, sheaf_open_named(campaign->ctx, SHEAF_KIND_EXECUTOR, campaign->executor_name));
}

static int split_environment(struct campaign *campaign)
{
    struct sheaf_text *text = &campaign->environment_text;
    size_t count = 0;
    for (const char *at = text->length ? text->data : NULL; at; at = next_field(text, at))
        count++;
    if (!(campaign->environment = sheaf_alloc(campaign->ctx, count + 1, sizeof(char *))))
        return -1;
    for (size_t i = 0, at = 0; i < count; at += strlen(text->data + at) + 1)
        campaign->environment[i++] = text->data + at;
    return 0;
}

/* In a host of its own, so that nothing that has been configured since can reach a worker. */
static int take_on_settings(struct campaign *campaign)
{
    struct sheaf_ctx *ctx =
        host_new(sections, campaign->ctx->host->plugin_directory, campaign->ctx);
    if (!ctx)
        return sheaf_fail_memory(campaign->ctx);
    campaign->ctx = ctx;
    campaign->joined = true;
    const struct sheaf_text *about = &campaign->about;
    for (const char *section = campaign->stored_settings, *key, *value;
         (key = next_field(about, section)) && (value = next_field(about, key));
         section = next_field(about, value))
        if (sheaf_host_set(ctx, section, key, value, campaign->path) < 0)
            return -1;
    campaign->settings = dispatch_settings(ctx);
    if (use_executor(campaign, sheaf_open_configured(ctx, SHEAF_KIND_EXECUTOR, NULL)) < 0)
        return -1;
    return sites_open(ctx, &campaign->sites, campaign->executor);
}

int campaign_join(struct campaign *campaign)
{
    if ((campaign->fd >= 0 && file_get(campaign, "environment", &campaign->environment_text) < 0) ||
        take_on_settings(campaign) < 0)
        return -1;
    return split_environment(campaign);
}

/* Joins a new campaign, which keeps what its workers will need of this process. */
static int begin(struct campaign *campaign, const char *executor, const char *allocation)
{
    if (describe(campaign, executor, allocation) < 0 || take_on_settings(campaign) < 0)
        return -1;
    for (char **variable = environ; *variable; variable++)
        if (allocation || !executor_withholds(campaign->executor, *variable))
            add_field(&campaign->environment_text, *variable);
    if (!sheaf_text_get(campaign->ctx, &campaign->environment_text))
        return -1;
    return split_environment(campaign);
}

static int write_files(struct campaign *campaign)
{
    static const char *const folders[] = {"claims", "logs", "scheduler", "turns", "workers"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(folders); i++)
        if (mkdirat(campaign->fd, folders[i], 0777) < 0)
            return sheaf_fail_system(campaign->ctx, errno, "%s/%s", campaign->path, folders[i]);
    /* An environment may hold secrets, so only those who can write to the run may read it. */
    struct stat status = {0};
    fstat(campaign->fd, &status);
    mode_t writers = status.st_mode & 0222;
    if (file_put(campaign, "environment", &campaign->environment_text, writers | writers << 1) < 0)
        return -1;
    return file_put(campaign, "about", &campaign->about, 0666);
}

struct campaign *campaign_create(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                 const char *allocation)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/dispatch/" PREFIX "%0*" PRIx64, run_path,
                                               TOKEN_DIGITS, unique_number() >> 24);
    if (!path || campaign_erase(ctx, run_path) < 0)
        return NULL;
    if (make_directories(path) < 0) {
        sheaf_fail_system(ctx, errno, "%s", path);
        return NULL;
    }
    struct campaign *campaign = open_directory(ctx, path);
    if (campaign && begin(campaign, executor, allocation) == 0 && write_files(campaign) == 0)
        return campaign;
    campaign_free(campaign);
    return NULL;
}

struct campaign *campaign_imagine(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                  const char *allocation)
{
    SHEAF_AUTOFREE char *here = getcwd(NULL, 0);
    if (!here) {
        sheaf_fail_system(ctx, errno, "cannot find this directory");
        return NULL;
    }
    bool relative = *run_path != '/';
    struct campaign *campaign =
        campaign_new(ctx, sheaf_asprintf(ctx, "%s%s%s/dispatch/" PREFIX "preview",
                                         relative ? here : "", relative ? "/" : "", run_path));
    if (campaign && begin(campaign, executor, allocation) == 0)
        return campaign;
    campaign_free(campaign);
    return NULL;
}

char *campaign_run_path(const struct campaign *campaign)
{
    char *path = sheaf_strdup(campaign->ctx, campaign->path);
    for (int levels = 0; path && levels < 2 && strrchr(path, '/') > path; levels++)
        *strrchr(path, '/') = '\0';
    return path;
}

bool campaign_is_displaced(const struct campaign *campaign)
{
    return is_displaced(campaign->fd, campaign->path);
}

struct sheaf_campaign campaign_view(const struct campaign *campaign, enum patience patience)
{
    return (struct sheaf_campaign){.name = strrchr(campaign->path, '/') + 1,
                                   .directory = campaign->executor_path,
                                   .allocation = campaign->allocation,
                                   .hurried = patience == HURRIED,
                                   .working_directory = campaign->directory};
}

int campaign_identify(struct campaign *campaign, struct sheaf_self *self)
{
    struct sheaf_campaign view = campaign_view(campaign, HURRIED);
    campaign->in_worker = true;
    return executor_identify(campaign->executor, &view, self);
}

/* An executor behaves otherwise in a worker, and each instance must be told. */
struct sheaf_ctx *campaign_executor_at(struct campaign *campaign, uint32_t site)
{
    struct sheaf_ctx *executor = campaign->sites.at[site].executor;
    struct sheaf_campaign view = campaign_view(campaign, HURRIED);
    struct sheaf_self unused;
    if (site > 0 && campaign->in_worker && executor_identify(executor, &view, &unused) < 0)
        return NULL;
    return executor;
}

int campaign_restore_environment(const struct campaign *campaign)
{
    const char *given = getenv(SHEAF_BEFORE_SETUP);
    SHEAF_AUTOFREE char *arrived = sheaf_asprintf(campaign->ctx, " %s ", given ? given : "");
    unsetenv(SHEAF_BEFORE_SETUP);
    for (char **variable = campaign->environment; arrived && *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        SHEAF_AUTOFREE char *word = sheaf_asprintf(campaign->ctx, " %.*s ", (int)length, *variable);
        if (!word)
            return -1;
        if (length == 0 || !(*variable)[length] || strstr(arrived, word))
            continue;
        const char *name = sheaf_trim(word);
        if (setenv(name, *variable + length + 1, false) < 0)
            return sheaf_fail_system(campaign->ctx, errno, "cannot set %s", name);
    }
    return arrived ? 0 : -1;
}
