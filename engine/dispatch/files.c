#include "engine/dispatch/files.h"
#include "engine/rundir/disk.h"
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct file_name file_name(const char *format, ...)
{
    struct file_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

static int fail_on(struct campaign *campaign, const char *name)
{
    return sheaf_fail_system(campaign->ctx, errno, "%s/%s", campaign->path, name);
}

int file_put(struct campaign *campaign, const char *name, const struct sheaf_text *content,
             mode_t mode)
{
    if (!sheaf_text_get(campaign->ctx, content))
        return -1;
    struct file_name temporary = file_name("new-%016" PRIx64, unique_number());
    AUTOCLOSE_FD int fd =
        openat(campaign->fd, temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd >= 0 && write_all(fd, content->data, content->length) == 0 && fsync(fd) == 0 &&
        renameat(campaign->fd, temporary.text, campaign->fd, name) == 0)
        return 0;
    fail_on(campaign, name);
    unlinkat(campaign->fd, temporary.text, 0);
    return -1;
}

int file_mark(struct campaign *campaign, const char *name, const char *content)
{
    AUTOCLOSE_FD int fd = openat(campaign->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return 0;
    return fd >= 0 && write_all(fd, content, strlen(content)) == 0 ? 1 : fail_on(campaign, name);
}

int file_get(struct campaign *campaign, const char *name, struct sheaf_text *content)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(campaign->ctx, "%s/%s", campaign->path, name);
    if (!path)
        return -1;
    if (read_file(path, content) == 0)
        return 1;
    return errno == ENOENT || errno == ESTALE ? 0 : fail_on(campaign, name);
}

bool file_exists(const struct campaign *campaign, const char *name)
{
    return faccessat(campaign->fd, name, F_OK, 0) == 0;
}

int file_list(struct campaign *campaign, const char *directory, name_fn *see, void *data)
{
    int fd = openat(campaign->fd, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = fd >= 0 ? fdopendir(fd) : NULL;
    if (!stream) {
        close_fd(&fd);
        return fail_on(campaign, directory);
    }
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(stream)))
        if (see && isdigit((unsigned char)entry->d_name[0]))
            see(data, entry->d_name);
    int result = errno ? fail_on(campaign, directory) : 0;
    closedir(stream);
    return result;
}

uint32_t take_number(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return SHEAF_NONE;
    char *end;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end + (*end == '.' || *end == ' ');
    return number < SHEAF_NONE ? (uint32_t)number : SHEAF_NONE;
}
