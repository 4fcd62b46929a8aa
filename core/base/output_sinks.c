/* Files and memory as sinks. */
#include "core/base/context.h"
#include "core/base/stream.h"
#include "core/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_sink {
    struct sheaf_ctx *ctx;
    int fd;
    char *path;
    char *temporary; /* renamed to `path` on success; NULL when writing in place */
};

static int write_file(void *state, const void *bytes, size_t length)
{
    struct file_sink *file = state;
    if (write_all(file->fd, bytes, length) < 0)
        return sheaf_fail_system(file->ctx, errno, "cannot write %s", file->path);
    return 0;
}

static int close_file(void *state, bool keep)
{
    struct file_sink *file = state;
    bool closed = file->fd >= 0 && close(file->fd) == 0;
    int result = 0;
    if (keep && (!closed || (file->temporary && rename(file->temporary, file->path) < 0)))
        result = sheaf_fail_system(file->ctx, errno, "cannot write %s", file->path);
    if (file->temporary && (!keep || result < 0))
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    free(file);
    return result;
}

static int open_file(struct file_sink *file)
{
    struct stat old;
    bool exists = lstat(file->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        /* Renaming would replace the link, pipe or device itself. */
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    } else {
        file->temporary = sheaf_asprintf(file->ctx, "%s.%08" PRIx32 ".tmp", file->path,
                                         (uint32_t)unique_number());
        if (!file->temporary)
            return -1;
        mode_t mode = exists ? old.st_mode & 0777 : 0666;
        file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (file->fd >= 0)
        return 0;
    if (errno == ENOSPC || errno == EDQUOT || errno == EIO)
        return sheaf_fail_system(file->ctx, errno, "cannot write %s", file->path);
    return sheaf_fail(file->ctx, "cannot write %s: %s", file->path, strerror(errno));
}

struct sheaf_output *sheaf_output_open(struct sheaf_ctx *ctx, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    struct file_sink *file = sheaf_alloc(ctx, 1, sizeof *file);
    if (!file)
        return NULL;
    *file = (struct file_sink){.ctx = ctx, .fd = -1};
    file->path = sheaf_strdup(ctx, standard ? "to stdout" : path);
    if (!file->path || (!standard && open_file(file) < 0)) {
        close_file(file, false);
        return NULL;
    }
    if (standard)
        file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return output_new(ctx, (struct sink){write_file, close_file, file});
}

struct memory_sink {
    struct sheaf_ctx *ctx;
    struct sheaf_text *text;
};

static int write_memory(void *state, const void *bytes, size_t length)
{
    struct memory_sink *memory = state;
    sheaf_text_add_bytes(memory->text, bytes, length);
    return sheaf_text_get(memory->ctx, memory->text) ? 0 : -1;
}

static int close_memory(void *state, bool keep)
{
    (void)keep;
    free(state);
    return 0;
}

struct sheaf_output *sheaf_output_memory(struct sheaf_ctx *ctx, struct sheaf_text *text)
{
    struct memory_sink *memory = sheaf_alloc(ctx, 1, sizeof *memory);
    if (!memory)
        return NULL;
    *memory = (struct memory_sink){ctx, text};
    return output_new(ctx, (struct sink){write_memory, close_memory, memory});
}
