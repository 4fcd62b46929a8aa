/* Finds the longest Collatz sequence that starts at up to LIMIT, and survives being killed:
 * checkpoint DIRECTORY LIMIT [INI-FILE]
 *
 * cc checkpoint.c $(pkg-config --cflags --libs sheaf) -o checkpoint */
#include <inttypes.h>
#include <sheaf/checkpoint.h>
#include <sheaf/host.h>
#include <stdio.h>

enum { VERSION = 1, KEEP = 2, SAVE_EVERY = 10000 };

struct search {
    int64_t tried, best, best_steps;
};

static int save(struct sheaf_ctx *ctx, const char *directory, const struct search *search)
{
    struct sheaf_checkpoint *saved = sheaf_checkpoint_begin(ctx, directory, "search", VERSION, 0);
    if (!saved)
        return -1;
    sheaf_write_integer(saved->writer, "tried", search->tried);
    sheaf_write_integer(saved->writer, "best", search->best);
    sheaf_write_integer(saved->writer, "best_steps", search->best_steps);
    int result = sheaf_checkpoint_commit(saved, KEEP);
    sheaf_checkpoint_close(saved);
    return result;
}

static int restore(struct sheaf_ctx *ctx, const char *directory, struct search *search)
{
    struct sheaf_checkpoint *found = sheaf_checkpoint_restore(ctx, directory, "search", VERSION, 0);
    if (found && found->reader) {
        search->tried = sheaf_read_integer(found->reader, "tried");
        search->best = sheaf_read_integer(found->reader, "best");
        search->best_steps = sheaf_read_integer(found->reader, "best_steps");
        sheaf_note(ctx, "epoch %" PRIu64 " had tried %" PRId64, found->epoch, search->tried);
    }
    return sheaf_checkpoint_close(found);
}

static void try_next(struct search *search)
{
    int64_t steps = 0;
    for (int64_t n = ++search->tried; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        steps++;
    if (steps > search->best_steps)
        *search = (struct search){search->tried, search->tried, steps};
}

static int find_longest(struct sheaf_ctx *ctx, const char *directory, int64_t limit)
{
    struct search search = {.best = 1};
    if (restore(ctx, directory, &search) < 0)
        return -1;
    while (search.tried < limit) {
        try_next(&search);
        if (search.tried % SAVE_EVERY == 0 && save(ctx, directory, &search) < 0)
            return -1;
    }
    printf("%" PRId64 " takes %" PRId64 " steps\n", search.best, search.best_steps);
    return 0;
}

static void tell(void *data, bool warning, const char *text)
{
    (void)data;
    fprintf(stderr, "%s%s\n", warning ? "warning: " : "", text);
}

int main(int argc, char **argv)
{
    int64_t limit;
    if (argc < 3 || !sheaf_parse_integer(argv[2], &limit)) {
        fputs("usage: checkpoint DIRECTORY LIMIT [INI-FILE]\n", stderr);
        return SHEAF_FAULT_INPUT;
    }
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx)
        return SHEAF_FAULT_SYSTEM;
    sheaf_host_listen(ctx, tell, NULL);
    if ((argc > 3 && sheaf_host_read_config(ctx, argv[3]) < 0) || sheaf_host_check(ctx) < 0 ||
        find_longest(ctx, argv[1], limit) < 0)
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    int status = (int)sheaf_fault(ctx);
    sheaf_host_free(ctx);
    return status;
}
