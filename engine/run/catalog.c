#include "engine/run/catalog.h"
#include "engine/run/state.h"
#include "engine/rundir/layout.h"
#include <fts.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    struct sheaf_ctx *ctx;
    struct sheaf_names *found, *real; /* the same directories, the second without links */
};

/* Most directories are ruled out without being listed. */
static bool holds_run(struct sheaf_ctx *ctx, const char *path, bool is_likely)
{
    char journals[PATH_MAX];
    struct stat status;
    snprintf(journals, sizeof journals, "%s/%s", path, is_likely ? "." : JOURNALS);
    struct isolated quiet;
    return stat(journals, &status) == 0 && S_ISDIR(status.st_mode) &&
           highest_numbered(context_isolate(&quiet, ctx), path, OWNER_PREFIX, UINT64_MAX) > 0;
}

static void add_if_run(struct search *self, const char *path, bool is_likely)
{
    char real[PATH_MAX];
    uint32_t known = sheaf_names_count(self->real);
    if (path && holds_run(self->ctx, path, is_likely) && realpath(path, real) &&
        sheaf_names_add(self->real, real, strlen(real)) == known)
        sheaf_names_add(self->found, path, strlen(path));
}

static void add_runs_in(struct search *self, const char *prefix)
{
    struct sheaf_names *names = list_directory(self->ctx, *prefix ? prefix : ".");
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        SHEAF_AUTOFREE char *path = sheaf_asprintf(self->ctx, "%s%s", prefix, name);
        if (strcmp(name, "..") != 0)
            add_if_run(self, path, *prefix);
    }
    sheaf_names_free(names);
}

static void add_all(struct search *self)
{
    struct isolated quiet;
    add_runs_in(self, RUNS "/");
    add_runs_in(self, "");
    SHEAF_AUTOFREE char *latest = sheaf_run_latest(context_isolate(&quiet, self->ctx));
    add_if_run(self, latest, true);
}

/* Under .sheaf/, only one that is named like the input's own need be opened. */
static bool is_of_input(struct sheaf_ctx *ctx, const char *path, const char *own, const char *input)
{
    size_t label = (size_t)(strrchr(own, '-') - own);
    if (strcmp(path, own) == 0)
        return true;
    if (strncmp(path, RUNS "/", strlen(RUNS "/")) == 0 && strncmp(path, own, label) != 0)
        return false;
    struct isolated quiet;
    struct run *run = run_open(context_isolate(&quiet, ctx), path, 0);
    bool is_its = run && run->origin == origin_of(input);
    run_free(run);
    return is_its;
}

static struct sheaf_names *oldest_first(struct search *self, const char *input)
{
    struct sheaf_ctx *ctx = self->ctx;
    SHEAF_AUTOFREE char *own = input ? directory_for(ctx, input, NULL) : NULL;
    SHEAF_AUTOFREE char *one_liner = input ? directory_for(ctx, NO_INPUT, input) : NULL;
    struct sheaf_heap by_time = {0};
    for (uint32_t i = 0; !sheaf_fault(ctx) && i < sheaf_names_count(self->found); i++) {
        const char *path = sheaf_names_text(self->found, i);
        struct stat status;
        bool is_wanted = !own || !one_liner || strcmp(path, one_liner) == 0 ||
                         is_of_input(ctx, path, own, input);
        if (is_wanted && stat(path, &status) == 0)
            sheaf_heap_push(ctx, &by_time,
                            status.st_mtim.tv_sec * SHEAF_SECOND + status.st_mtim.tv_nsec / 1000,
                            i);
    }
    struct sheaf_names *sorted = sheaf_names_new(ctx);
    while (sorted && by_time.count > 0) {
        const char *path = sheaf_names_text(self->found, sheaf_heap_pop(&by_time).item);
        sheaf_names_add(sorted, path, strlen(path));
    }
    free(by_time.entries);
    if (!sheaf_fault(ctx))
        return sorted;
    sheaf_names_free(sorted);
    return NULL;
}

struct sheaf_names *catalog_list(struct sheaf_ctx *ctx, const char *input)
{
    struct search self = {ctx, sheaf_names_new(ctx), sheaf_names_new(ctx)};
    struct sheaf_names *sorted = NULL;
    if (self.found && self.real) {
        add_if_run(&self, input, true);
        if (sheaf_names_count(self.found) > 0)
            input = NULL;
        else
            add_all(&self);
        sorted = oldest_first(&self, input);
    }
    sheaf_names_free(self.found);
    sheaf_names_free(self.real);
    return sorted;
}

char *sheaf_run_find(struct sheaf_ctx *ctx, const char *input, const char *command)
{
    if (command)
        return directory_for(ctx, input ? input : NO_INPUT, command);
    struct sheaf_names *runs = catalog_list(ctx, input);
    uint32_t count = sheaf_names_count(runs);
    char *latest = count ? sheaf_strdup(ctx, sheaf_names_text(runs, count - 1)) : NULL;
    if (runs && count == 0)
        sheaf_fail(ctx, "there is no run of \"%s\" here; sheaf list shows those that there are",
                   input ? input : "anything");
    sheaf_names_free(runs);
    return latest;
}

/* The user's own folders in it are not entered. */
struct footprint catalog_measure(const char *directory)
{
    struct footprint footprint = {.age = INFINITY};
    double now = (double)wall_clock() / SHEAF_SECOND;
    FTS *tree = fts_open((char *[]){(char *)directory, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        const char *name = entry->fts_path + strlen(directory);
        name += strspn(name, "/");
        char inside[PATH_MAX];
        snprintf(inside, sizeof inside, "%.256s/0000000000000000", name);
        if (entry->fts_info == FTS_D && entry->fts_level == 1 && !is_name_in_run(inside))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info != FTS_F || !is_name_in_run(name))
            continue;
        footprint.bytes += entry->fts_statp->st_size;
        footprint.age = fmin(footprint.age, fmax(0, now - (double)entry->fts_statp->st_mtime));
    }
    if (tree)
        fts_close(tree);
    footprint.age = isfinite(footprint.age) ? footprint.age : 0;
    return footprint;
}

const char *catalog_template(const struct sheaf_run *run)
{
    return run->run->template;
}
