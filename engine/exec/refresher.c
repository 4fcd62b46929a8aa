#include "engine/exec/refresher.h"
#include "engine/rundir/shared_fs.h"
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_REMEMBERED = 4096,
    /* Most words name no directory, and to find that out costs a call. Those that do are mostly the
     * same in every task. */
    MOST_GUESSES = 32,
};

/* Where a word ends for the shell; and where a path may lie within one, as in --in=a/b. */
#define SHELL_BREAKS " \t\n;&|<>()`"
#define INNER_BREAKS SHELL_BREAKS "'\"=,:"

int refresher_doubt(struct refresher *refresher)
{
    sheaf_names_free(refresher->fresh);
    refresher->fresh = sheaf_names_new(refresher->ctx);
    refresher->guesses = MOST_GUESSES;
    return refresher->fresh ? 0 : -1;
}

void refresher_free(struct refresher *refresher)
{
    sheaf_names_free(refresher->fresh);
    sheaf_text_free(&refresher->word);
    sheaf_text_free(&refresher->path);
}

static bool is_fresh(const struct refresher *self, const char *path, size_t length)
{
    return sheaf_names_find(self->fresh, path, length) != SHEAF_NONE;
}

/* Returns false if it has just turned out to be no directory. */
static bool refresh_once(struct refresher *self, const char *path, size_t length)
{
    if (is_fresh(self, path, length))
        return true;
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%.*s", (int)length, path);
    sheaf_names_add(self->fresh, path, length);
    return refresh_directory(AT_FDCWD, directory) == 0;
}

/* From the top, since a directory's own name may be out of date. */
static void refresh_towards(struct refresher *self, const char *path)
{
    size_t length = path ? strlen(path) : 0;
    if (length == 0 || length >= PATH_MAX || *path == '-')
        return;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (!refresh_once(self, path, slash == path ? 1 : (size_t)(slash - path)))
            return;
    if (self->guesses > 0 && !is_fresh(self, path, length)) {
        self->guesses--;
        refresh_once(self, path, length);
    }
}

/* For a path as the task itself would take it. */
static void refresh_within(struct refresher *self, const char *path)
{
    if (self->directory && path && *path != '/') {
        sheaf_text_clear(&self->path);
        sheaf_text_printf(&self->path, "%s/%s", self->directory, path);
        path = sheaf_text_get(self->ctx, &self->path);
    }
    refresh_towards(self, path);
}

/* Adds the value of the $NAME or ${NAME} at `at`, and returns what follows it. */
static const char *add_variable(struct sheaf_text *word, const char *at)
{
    bool braced = at[1] == '{';
    const char *start = at + 1 + braced, *end = start;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
    const char *value = getenv(name);
    sheaf_text_add(word, value ? value : "$");
    return end + (braced && *end == '}');
}

/* Reads one word roughly as a shell would, and returns what follows it. A wrong reading costs only
 * a look at a directory that is not there. */
static const char *read_word(struct sheaf_text *word, const char *at, const char *breaks)
{
    if (at[0] == '~' && at[1] == '/') {
        add_variable(word, "$HOME");
        at++;
    }
    for (char quote = '\0'; *at && (quote || !strchr(breaks, *at));) {
        if (*at == quote) {
            quote = '\0';
            at++;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at++;
        } else if (*at == '$' && quote != '\'') {
            at = add_variable(word, at);
        } else {
            at += *at == '\\' && !quote && at[1];
            sheaf_text_add_bytes(word, at++, 1);
        }
    }
    return at;
}

static void refresh_words(struct refresher *self, const char *command, const char *breaks)
{
    for (const char *at = command; at && *(at += strspn(at, breaks));) {
        sheaf_text_clear(&self->word);
        at = read_word(&self->word, at, breaks);
        refresh_within(self, sheaf_text_get(self->ctx, &self->word));
    }
}

static void refresh_list(struct refresher *self, const struct sheaf_workflow *flow, uint32_t task,
                         enum sheaf_list_field field)
{
    struct sheaf_span paths = sheaf_task_list(flow, task, field);
    for (uint32_t i = 0; i < paths.count; i++)
        refresh_within(self, sheaf_list_text(flow, field, paths.at[i]));
}

int refresher_prepare(struct refresher *refresher, const char *home,
                      const struct sheaf_workflow *flow, uint32_t task)
{
    if (!refresher->fresh)
        return 0;
    if (sheaf_names_count(refresher->fresh) > MOST_REMEMBERED && refresher_doubt(refresher) < 0)
        return -1;
    const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
    const char *own = sheaf_task_text(flow, task, SHEAF_TASK_DIRECTORY);
    SHEAF_AUTOFREE char *whole =
        home && (!own || *own != '/')
            ? sheaf_asprintf(refresher->ctx, "%s/%s", home, own ? own : ".")
            : NULL;
    refresher->directory = whole ? whole : own;
    refresh_once(refresher, ".", 1);
    refresh_within(refresher, "");
    refresh_list(refresher, flow, task, SHEAF_TASK_INPUTS);
    refresh_words(refresher, command, SHELL_BREAKS);
    refresh_words(refresher, command, INNER_BREAKS);
    refresh_list(refresher, flow, task, SHEAF_TASK_OUTPUTS);
    for (enum sheaf_text_field stream = SHEAF_TASK_STDIN; stream <= SHEAF_TASK_STDERR; stream++)
        refresh_towards(refresher, sheaf_task_text(flow, task, stream));
    refresher->directory = NULL;
    return sheaf_fault(refresher->ctx) ? -1 : 0;
}
