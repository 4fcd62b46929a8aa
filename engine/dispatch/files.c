#include "engine/dispatch/files.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/shared_fs.h"
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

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
    if (replace_file(campaign->fd, name, content->data, content->length, mode) < 0)
        return fail_on(campaign, name);
    return 0;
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
    if (fresh_read(campaign->fd, name, content) == 0)
        return 1;
    return errno == ENOENT || errno == ESTALE ? 0 : fail_on(campaign, name);
}

int file_get_fixed(struct campaign *campaign, const char *name, struct sheaf_text *content)
{
    AUTOCLOSE_FD int fd = fresh_open(campaign->fd, name);
    if (fd >= 0 && read_rest(fd, content) == 0)
        return 1;
    return errno == ENOENT || errno == ESTALE ? 0 : fail_on(campaign, name);
}

bool file_exists(const struct campaign *campaign, const char *name)
{
    return fresh_exists(campaign->fd, name) > 0;
}

int file_list(struct campaign *campaign, const char *directory, name_fn *see, void *data)
{
    DIR *stream = fresh_listing(campaign->fd, directory);
    if (!stream)
        return fail_on(campaign, directory);
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(stream)))
        if (isdigit((unsigned char)entry->d_name[0]))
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
