/* While an attempt may be writing an output, a note in the run directory says what that file was
 * before. The note goes by the path, so it outlasts a kill, an edit of the task and a change of
 * host.
 */
#include "engine/exec/task_files.h"
#include "engine/resources/file_index.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/shared_fs.h"
#include "engine/settings/run_names.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define FAILED_SUFFIX ".failed"

struct name {
    char text[PATH_MAX + 32];
};

static const char *next(const char *string)
{
    return string + strlen(string) + 1;
}

static bool complain(const char *verb, const char *path)
{
    dprintf(STDERR_FILENO, "sheaf: cannot %s %s: %s\n", verb, path, strerror(errno));
    return false;
}

/* A path that could not be joined is one that does not exist. */
static const char *locate(const struct task_files *self, const char *path,
                          struct sheaf_text *buffer)
{
    path = path_within(self->directory, path, buffer);
    return path ? path : "";
}

static const char *plain_form(const char *path, struct sheaf_text *buffer)
{
    sheaf_text_clear(buffer);
    add_plain_path(buffer, path);
    return buffer->failed ? "" : buffer->data;
}

static int make_parent(const char *path)
{
    struct name parent;
    size_t length = strnlen(path, PATH_MAX);
    while (length > 0 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    snprintf(parent.text, sizeof parent.text, "%.*s", (int)length, path);
    return length == 0 || access(parent.text, F_OK) == 0 ? 0 : make_directories(parent.text);
}

static int write_file(const char *path, const char *bytes, size_t length)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0 && errno == ENOENT && make_parent(path) == 0)
        fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int result = fd < 0 ? -1 : write_all(fd, bytes, length);
    return fd >= 0 && close(fd) < 0 ? -1 : result;
}

/* Outputs. */

/* It lies beside the list of inputs. */
static struct name note_for(struct task_files *self, const char *output)
{
    const char *plain = plain_form(output, &self->plain);
    struct name note;
    snprintf(note.text, sizeof note.text, "%.*s/" NOTE_PREFIX "%016" PRIx64,
             (int)(strrchr(self->list, '/') - self->list), self->list,
             XXH3_64bits(plain, strlen(plain)));
    return note;
}

/* "" unless it is a regular file. */
static struct sheaf_shown describe(struct task_files *self, const char *output)
{
    struct sheaf_shown state = {""};
    struct stat status;
    if (stamper_stat(&self->stamper, output, &status) == 0 && lstat(output, &status) == 0 &&
        S_ISREG(status.st_mode))
        snprintf(state.text, sizeof state.text, "%08" PRIx64 " %" PRIx64 "\n",
                 stamp_by_time(&status) >> 32, (uint64_t)status.st_ino);
    return state;
}

/* Whether there is a note, and the output is a regular file that differs from it. */
static bool was_changed(struct task_files *self, const char *output, const char *note)
{
    SHEAF_AUTOTEXT struct sheaf_text before = {0};
    struct sheaf_shown now = describe(self, output);
    return *now.text && fresh_read(AT_FDCWD, note, &before) == 0 &&
           strcmp(now.text, before.length ? before.data : "") != 0;
}

static bool is_also_input(struct task_files *self, const char *output)
{
    char real[PATH_MAX], other[PATH_MAX];
    const char *input = self->first_input;
    for (uint32_t left = realpath(output, real) ? self->order.inputs : 0; left > 0;
         left--, input = next(input))
        if (realpath(locate(self, input, &self->other), other) && strcmp(real, other) == 0)
            return true;
    return false;
}

static bool set_aside(struct task_files *self, const char *output)
{
    struct name aside;
    struct stat status;
    snprintf(aside.text, sizeof aside.text, "%s" FAILED_SUFFIX, output);
    for (unsigned number = 2;
         stamper_stat(&self->stamper, aside.text, &status) == 0 || lstat(aside.text, &status) == 0;
         number++)
        snprintf(aside.text, sizeof aside.text, "%s" FAILED_SUFFIX ".%u", output, number);
    if (rename(output, aside.text) < 0)
        return complain("set aside the unfinished output", output);
    dprintf(STDERR_FILENO, "sheaf: an earlier attempt left %s unfinished; it is now %s\n", output,
            aside.text);
    return true;
}

static bool prepare_output(struct task_files *self, const char *output)
{
    if (make_parent(output) < 0)
        return complain("make the directory of", output);
    if (self->order.mode == SHEAF_FILES_IGNORE)
        return true;
    struct name note = note_for(self, output);
    if (was_changed(self, output, note.text) && !is_also_input(self, output) &&
        !set_aside(self, output))
        return false;
    struct sheaf_shown state = describe(self, output);
    return write_file(note.text, state.text, strlen(state.text)) == 0 ||
           complain("write", note.text);
}

static bool has_outputs(struct task_files *self)
{
    const char *output = self->first_output;
    for (uint32_t i = 0; i < self->order.outputs; i++, output = next(output)) {
        struct stat status;
        if (is_local_path(output) &&
            stamper_stat(&self->stamper, locate(self, output, &self->path), &status) < 0) {
            dprintf(STDERR_FILENO, "sheaf: the task did not make its output %s\n", output);
            return false;
        }
    }
    return true;
}

static void withdraw_notes(struct task_files *self, bool succeeded)
{
    const char *output = self->first_output;
    for (uint32_t i = 0; i < self->order.outputs; i++, output = next(output)) {
        const char *path = locate(self, output, &self->path);
        struct name note = note_for(self, path);
        if (succeeded || !was_changed(self, path, note.text))
            unlink(note.text);
    }
}

/* Inputs. */

static void stamp_input(struct task_files *self, uint32_t place, const char *input)
{
    bool by_content = self->order.mode == SHEAF_FILES_CONTENT;
    self->stamps[place] =
        is_local_path(input)
            ? file_stamp(&self->stamper, locate(self, input, &self->path), by_content)
            : STAMP_OF_NOTHING;
}

/* What a task changes itself, in place or in a directory that it reads, counts as it left it. */
static void stamp_own_changes(struct task_files *self)
{
    struct sheaf_names *changed = sheaf_names_new(self->ctx);
    const char *output = self->first_output, *input = self->first_input;
    for (uint32_t i = 0; changed && i < self->order.outputs; i++, output = next(output)) {
        const char *plain = plain_form(locate(self, output, &self->path), &self->plain);
        for (size_t length = strlen(plain); length > 0; length--)
            if (plain[length] == '/' || !plain[length])
                sheaf_names_add(changed, plain, length);
        if (path_is_within(plain, "."))
            sheaf_names_add(changed, ".", 1);
    }
    for (uint32_t i = 0; changed && i < self->order.inputs; i++, input = next(input)) {
        const char *plain = plain_form(locate(self, input, &self->path), &self->plain);
        if (sheaf_names_find(changed, plain, strlen(plain)) != SHEAF_NONE)
            stamp_input(self, i, input);
    }
    sheaf_names_free(changed);
}

static bool write_list(struct task_files *self)
{
    SHEAF_AUTOTEXT struct sheaf_text lines = {0};
    const char *input = self->first_input;
    for (uint32_t i = 0; i < self->order.listed; i++, input = next(input)) {
        sheaf_text_add(&lines, input);
        sheaf_text_add(&lines, "\n");
    }
    errno = ENOMEM;
    return (!lines.failed && write_file(self->list, lines.data, lines.length) == 0) ||
           complain("write", self->list);
}

bool task_files_prepare(struct task_files *files, struct file_order order, const char *strings)
{
    files->order = order;
    files->list = strings;
    files->directory = next(files->list);
    const char *at = files->first_input = next(files->directory);
    for (uint32_t i = 0; i < order.inputs; i++)
        at = next(at);
    files->first_output = at;
    if (SHEAF_RESERVE(files->ctx, files->stamps, files->stamp_capacity, order.inputs) < 0)
        return complain("look at", "the inputs");
    for (uint32_t i = 0; i < order.outputs; i++, at = next(at)) {
        if (is_local_path(at) && !prepare_output(files, locate(files, at, &files->path))) {
            files->order.outputs = i; /* the notes on the rest are an earlier attempt's */
            return false;
        }
    }
    at = files->first_input;
    for (uint32_t i = 0; i < order.inputs; i++, at = next(at))
        stamp_input(files, i, at);
    return write_list(files);
}

bool task_files_finish(struct task_files *files, bool exited_well)
{
    bool is_checked = files->order.mode != SHEAF_FILES_IGNORE;
    bool succeeded = exited_well && (!is_checked || has_outputs(files));
    unlink(files->list);
    if (is_checked || succeeded)
        withdraw_notes(files, succeeded);
    if (succeeded && files->order.inputs > 0 && files->order.outputs > 0)
        stamp_own_changes(files);
    return succeeded;
}

void task_files_free(struct task_files *files)
{
    free(files->stamps);
    sheaf_text_free(&files->path);
    sheaf_text_free(&files->other);
    sheaf_text_free(&files->plain);
}
