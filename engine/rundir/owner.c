/* Ownership is the highest-numbered owner file. It passes by creating the next number, which only
 * one contender can do, and which says LEFT once its owner has. */
#include "engine/rundir/owner.h"
#include "core/base/context.h"
#include "core/base/system.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/process.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEFT "sheaf has left\n"
#define CANCEL "sheaf cancel\n"
#define BRIEF "brief\n"

enum field { HOST, BOOT, NAMESPACE, PID, BIRTH, DIRECTORY, FIELDS };
enum { FIELD_SIZE = 128, WRITING_PATIENCE = 2 * SHEAF_SECOND, WRITING_PAUSE = 5000 };
enum { BRIEF_PATIENCE = 60 * SHEAF_SECOND, BRIEF_PAUSE = SHEAF_SECOND / 20 };

/* An owner file has a line for each field, and then perhaps BRIEF. */
struct identity {
    char field[FIELDS][FIELD_SIZE];
    bool is_brief;
};

struct ownership {
    char *file, *cancel_file;
    int fd;
};

static void identify_self(const char *path, struct identity *self)
{
    struct stat namespace = {0}, directory = {0};
    struct process process = {0};
    *self = (struct identity){0};
    gethostname(self->field[HOST], FIELD_SIZE - 1);
    AUTOCLOSE_FD int boot = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    read_at(boot, self->field[BOOT], FIELD_SIZE - 1, 0);
    self->field[BOOT][strcspn(self->field[BOOT], "\n")] = '\0';
    stat("/proc/self/ns/pid", &namespace);
    stat(path, &directory);
    process_look_up(getpid(), &process);
    snprintf(self->field[NAMESPACE], FIELD_SIZE, "%ju", (uintmax_t) namespace.st_ino);
    snprintf(self->field[PID], FIELD_SIZE, "%d", (int)getpid());
    snprintf(self->field[BIRTH], FIELD_SIZE, "%" PRIu64, process.birth);
    /* Not the device, whose number differs between NFS clients. */
    snprintf(self->field[DIRECTORY], FIELD_SIZE, "%ju", (uintmax_t)directory.st_ino);
}

static bool parse_identity(const char *text, struct identity *identity)
{
    for (int field = 0; field < FIELDS; field++) {
        const char *end = strchr(text, '\n');
        if (!end)
            return false;
        snprintf(identity->field[field], FIELD_SIZE, "%.*s", (int)(end - text), text);
        text = end + 1;
    }
    identity->is_brief = strcmp(text, BRIEF) == 0;
    int64_t number;
    for (int field = NAMESPACE; field < DIRECTORY; field++)
        if (!sheaf_parse_integer(identity->field[field], &number))
            return false;
    return true;
}

/* Returns 1 if the file names an owner, 0 if it does not, or -1 with errno. */
static int read_identity(const char *file, struct identity *identity)
{
    char text[sizeof *identity] = "";
    AUTOCLOSE_FD int fd = fresh_open(AT_FDCWD, file);
    if (fd < 0)
        return errno == ENOENT ? 0 : -1;
    if (read_at(fd, text, sizeof text - 1, 0) < 0)
        return errno == EISDIR || errno == ESTALE ? 0 : -1; /* stale if just removed */
    return parse_identity(text, identity);
}

static bool is_owner_file(const char *file)
{
    struct identity identity;
    return file_begins_with(file, LEFT) || read_identity(file, &identity) > 0;
}

static bool is_cancel_file(const char *file)
{
    return file_begins_with(file, CANCEL);
}

static bool agree(const struct identity *a, const struct identity *b, enum field field)
{
    return strcmp(a->field[field], b->field[field]) == 0;
}

static enum owner_state judge(const struct identity *owner, const struct identity *self)
{
    if (!agree(owner, self, DIRECTORY))
        return OWNER_NONE; /* this is a copy */
    if (!agree(owner, self, BOOT))
        return agree(owner, self, HOST) ? OWNER_NONE : OWNER_UNSEEN;
    if (!agree(owner, self, NAMESPACE))
        return OWNER_UNSEEN;
    struct process process;
    bool alive = process_look_up((pid_t)strtol(owner->field[PID], NULL, 10), &process) &&
                 process.birth == strtoull(owner->field[BIRTH], NULL, 10);
    return alive ? OWNER_ALIVE : OWNER_NONE;
}

void owner_describe_self(const char *path, char identity[IDENTITY_SIZE])
{
    struct identity self;
    identify_self(path, &self);
    for (int field = 0, length = 0; field < FIELDS; field++)
        length += snprintf(identity + length, (size_t)(IDENTITY_SIZE - length), "%.*s\n",
                           field == HOST ? FIELD_SIZE : 40, self.field[field]);
}

static void describe_owner(const char *path, const struct identity *identity, struct owner *owner)
{
    struct identity self;
    identify_self(path, &self);
    owner->state = judge(identity, &self);
    owner->is_brief = identity->is_brief;
    owner->pid = strtol(identity->field[PID], NULL, 10);
    snprintf(owner->host, sizeof owner->host, "%s", identity->field[HOST]);
}

enum owner_state owner_judge(const char *path, const char *identity, struct owner *owner)
{
    struct identity parsed;
    *owner = (struct owner){0};
    if (parse_identity(identity, &parsed))
        describe_owner(path, &parsed, owner);
    return owner->state;
}

static int find_below(struct sheaf_ctx *ctx, const char *path, uint64_t limit, struct owner *owner)
{
    *owner = (struct owner){0};
    /* Files of the series that name no owner are passed over: they may be the user's own. */
    int64_t number = highest_numbered(ctx, path, OWNER_PREFIX, limit);
    for (owner->latest = (uint64_t)number; number > 0;
         number = highest_numbered(ctx, path, OWNER_PREFIX, (uint64_t)number)) {
        SHEAF_AUTOFREE char *file =
            sheaf_asprintf(ctx, "%s/" OWNER_PREFIX "%" PRId64, path, number);
        struct identity identity;
        int found = file ? read_identity(file, &identity) : -1;
        if (found < 0)
            return sheaf_fail_system(ctx, errno, "cannot read %s", file ? file : path);
        if (found == 0)
            continue;
        owner->generation = (uint64_t)number;
        describe_owner(path, &identity, owner);
        return 0;
    }
    return (int)number;
}

int owner_find(struct sheaf_ctx *ctx, const char *path, struct owner *owner)
{
    return find_below(ctx, path, UINT64_MAX, owner);
}

static bool is_empty_file(const char *file)
{
    char byte;
    AUTOCLOSE_FD int fd = fresh_open(AT_FDCWD, file);
    return fd >= 0 && read_at(fd, &byte, 1, 0) == 0;
}

/* As owner_find(), for one who means to follow. An owner file is empty for a moment after it is
 * made; or for good, if its maker died then. */
static int find_predecessor(struct sheaf_ctx *ctx, const char *path, struct owner *owner)
{
    int64_t deadline = steady_clock() + WRITING_PATIENCE;
    for (uint64_t awaited = 0;;) {
        if (owner_find(ctx, path, owner) < 0)
            return -1;
        if (owner->latest == owner->generation || owner->latest == awaited)
            return 0;
        char file[PATH_MAX];
        awaited = owner->latest;
        snprintf(file, sizeof file, "%s/" OWNER_PREFIX "%" PRIu64, path, awaited);
        while (is_empty_file(file) && steady_clock() < deadline)
            usleep(WRITING_PAUSE);
    }
}

/* Returns 1 if this generation's file is now ours, or 0 if another contender was faster. */
static int try_generation(struct sheaf_ctx *ctx, const char *path, uint64_t generation,
                          bool is_brief, struct ownership *self)
{
    if (!(self->file = sheaf_asprintf(ctx, "%s/" OWNER_PREFIX "%" PRIu64, path, generation)) ||
        !(self->cancel_file =
              sheaf_asprintf(ctx, "%s/" CANCEL_PREFIX "%" PRIu64, path, generation)))
        return -1;
    struct identity identity;
    char text[sizeof identity + sizeof BRIEF], *end = text;
    identify_self(path, &identity);
    for (int field = 0; field < FIELDS; field++) {
        end = stpcpy(end, identity.field[field]);
        *end++ = '\n';
    }
    size_t length = (size_t)(stpcpy(end, is_brief ? BRIEF : "") - text);
    self->fd = create_once(AT_FDCWD, self->file, text, length);
    /* Those before it have been found to give way, and the room of one is enough. */
    if (self->fd < 0 && is_lack_of_room(errno) &&
        remove_numbered(ctx, path, OWNER_PREFIX, 0, generation, is_owner_file) == 0)
        self->fd = create_once(AT_FDCWD, self->file, text, length);
    if (self->fd >= 0)
        return 1;
    return errno == EEXIST ? 0 : sheaf_fail_system(ctx, errno, "cannot write %s", self->file);
}

/* A slow contender can create a number that has been passed and pruned, or be passed over while its
 * file is empty. Each writes its file before it looks at the others, so of two at least one sees
 * that it is not alone. `judged` is the owner that was found to give way. */
static int is_unrivalled(struct sheaf_ctx *ctx, const char *path, uint64_t generation,
                         const struct owner *judged)
{
    struct owner below;
    int64_t highest = highest_numbered(ctx, path, OWNER_PREFIX, UINT64_MAX);
    if (highest < 0 || find_below(ctx, path, generation, &below) < 0)
        return -1;
    return (uint64_t)highest <= generation &&
           (below.state == OWNER_NONE || below.generation == judged->generation);
}

static int refuse(struct sheaf_ctx *ctx, const char *path, const struct owner *owner)
{
    return sheaf_fail_system(
        ctx, 0, "%s is in use by pid %ld on host %s; %s", path, owner->pid, owner->host,
        owner->state == OWNER_ALIVE ? "wait for it, or stop it with sheaf cancel"
                                    : "if you know that it has gone, add --take-over");
}

/* A directory that holds no run, but names that sheaf uses, is most likely a slip. */
static int check_not_foreign(struct sheaf_ctx *ctx, const char *path)
{
    static const char *const prefixes[] = {PLAN_PREFIX, SNAPSHOT_PREFIX};
    SHEAF_AUTOFREE char *journals = sheaf_asprintf(ctx, "%s/" JOURNALS, path);
    for (size_t i = 0; journals && i < SHEAF_COUNT_OF(prefixes); i++) {
        int64_t number = highest_numbered(ctx, path, prefixes[i], UINT64_MAX);
        if (number < 0)
            return -1;
        if (number > 0 && fresh_exists(AT_FDCWD, journals) == 0)
            return sheaf_fail(
                ctx,
                "%s/%s%" PRId64
                " is not part of a run, but has a name that sheaf uses; give another -d",
                path, prefixes[i], number);
    }
    return journals ? 0 : -1;
}

/* One that a file of the user's would not seem to cancel. */
static uint64_t unused_generation(const char *path, uint64_t latest)
{
    char file[PATH_MAX];
    do
        snprintf(file, sizeof file, "%s/" CANCEL_PREFIX "%" PRIu64, path, ++latest);
    while (access(file, F_OK) == 0 && !is_cancel_file(file));
    return latest;
}

static struct ownership *claim(struct sheaf_ctx *ctx, const char *path, bool take_over,
                               bool is_brief, bool is_patient)
{
    int64_t deadline = steady_clock() + BRIEF_PATIENCE;
    for (int won = 0; won == 0;) {
        struct owner owner;
        if (check_not_foreign(ctx, path) < 0 || find_predecessor(ctx, path, &owner) < 0)
            return NULL;
        if (owner.state == OWNER_ALIVE || (owner.state == OWNER_UNSEEN && !take_over)) {
            if (owner.is_brief && is_patient && steady_clock() < deadline) {
                usleep(BRIEF_PAUSE);
                continue;
            }
            refuse(ctx, path, &owner);
            return NULL;
        }
        struct ownership *self = sheaf_alloc(ctx, 1, sizeof *self);
        if (!self)
            return NULL;
        self->fd = -1;
        uint64_t generation = unused_generation(path, owner.latest);
        won = try_generation(ctx, path, generation, is_brief, self);
        if (won > 0)
            won = is_unrivalled(ctx, path, generation, &owner);
        if (won > 0 &&
            remove_numbered(ctx, path, OWNER_PREFIX, 0, generation, is_owner_file) == 0 &&
            (is_brief ||
             remove_numbered(ctx, path, CANCEL_PREFIX, 0, generation, is_cancel_file) == 0))
            return self;
        owner_release(self);
    }
    return NULL;
}

struct ownership *owner_claim(struct sheaf_ctx *ctx, const char *path, bool take_over)
{
    refresh_path(path);
    if (make_directories(path) == 0)
        return claim(ctx, path, take_over, false, true);
    sheaf_fail_system(ctx, errno, "cannot make the run directory %s", path);
    return NULL;
}

struct ownership *owner_claim_briefly(struct sheaf_ctx *ctx, const char *path)
{
    return claim(ctx, path, false, true, false);
}

struct ownership *owner_claim_patiently(struct sheaf_ctx *ctx, const char *path)
{
    return claim(ctx, path, false, true, true);
}

void owner_release(struct ownership *ownership)
{
    if (!ownership)
        return;
    /* If this fails, the owner is still seen to be dead from its own host. */
    if (ownership->fd >= 0 && pwrite(ownership->fd, LEFT, strlen(LEFT), 0) > 0)
        (void)!ftruncate(ownership->fd, strlen(LEFT));
    close_fd(&ownership->fd);
    free(ownership->file);
    free(ownership->cancel_file);
    free(ownership);
}

bool owner_is_deposed(const struct ownership *ownership)
{
    return fresh_exists(AT_FDCWD, ownership->file) == 0;
}

bool owner_must_stop(const struct ownership *ownership)
{
    /* In this order, since the first has just refreshed the directory's names. */
    return owner_is_deposed(ownership) || access(ownership->cancel_file, F_OK) == 0;
}

int owner_ask_to_stop(struct sheaf_ctx *ctx, const char *path, const struct owner *owner)
{
    SHEAF_AUTOFREE char *file =
        sheaf_asprintf(ctx, "%s/" CANCEL_PREFIX "%" PRIu64, path, owner->generation);
    if (!file)
        return -1;
    AUTOCLOSE_FD int fd = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return 0;
    if (fd < 0)
        return sheaf_fail_system(ctx, errno, "cannot write %s", file);
    /* On a full disk the name alone must do. */
    write_all(fd, CANCEL, strlen(CANCEL));
    return 0;
}

bool owner_was_cancelled(struct sheaf_ctx *ctx, const char *path)
{
    return highest_numbered(ctx, path, CANCEL_PREFIX, UINT64_MAX) > 0;
}

void owner_vanish(struct sheaf_ctx *ctx, const char *path, struct ownership *ownership)
{
    close_fd(&ownership->fd); /* NFS would keep an open file under another name */
    unlink(ownership->file);
    remove_numbered(ctx, path, CANCEL_PREFIX, 0, UINT64_MAX, is_cancel_file);
    owner_release(ownership);
}
