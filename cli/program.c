/* One run of a program: finds the subcommand, gathers its settings, and prints its failure. */
#include "cli/flags.h"
#include "engine/settings/choices.h"
#include "engine/settings/installation.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void hear(void *data, bool warning, const char *text)
{
    (void)data;
    say("%s%s", warning ? "warning: " : "", text);
}

static void refuse_command(struct sheaf_ctx *ctx, const struct command *const *table,
                           const char *name)
{
    SHEAF_AUTOFREE const char **names = NULL;
    size_t count = 0, capacity = 0;
    for (; *table; table++) {
        if (!(*table)->summary)
            continue;
        if (SHEAF_RESERVE(ctx, names, capacity, count + 1) < 0)
            return;
        names[count++] = (*table)->name;
    }
    const char *nearest = sheaf_nearest(name, names, count);
    if (nearest)
        sheaf_fail(ctx, "there is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        sheaf_fail(ctx, "there is no command \"%s\"; see sheaf --help", name);
}

static const struct command *find_command(struct sheaf_ctx *ctx, const struct command *const *table,
                                          const char *name)
{
    for (const struct command *const *command = table; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    refuse_command(ctx, table, name);
    return NULL;
}

static int check_operands(struct sheaf_ctx *ctx, const struct call *call)
{
    const struct command *command = call->command;
    if (call->operand_count < command->least_operands)
        return sheaf_fail(ctx, "%s needs %s; see sheaf %s --help", command->name, command->operands,
                          command->name);
    if (command->most_operands >= 0 && call->operand_count > command->most_operands)
        return sheaf_fail(ctx, "%s did not expect \"%s\"; see sheaf %s --help", command->name,
                          call->operands[command->most_operands], command->name);
    const char *output = flag_value(call, "output");
    struct stat from, to;
    if (output && call->operand_count && stat(call->operands[0], &from) == 0 &&
        stat(output, &to) == 0 && S_ISREG(to.st_mode) && from.st_dev == to.st_dev &&
        from.st_ino == to.st_ino)
        return sheaf_fail(ctx, "%s is the input, and would be overwritten; give another -o",
                          output);
    return 0;
}

/* Returns only on failure. */
static int become_helper(struct sheaf_ctx *ctx, const char *name, char **argv)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", installation.helpers, name);
    if (!path)
        return -1;
    execv(path, argv);
    if (errno == ENOENT)
        return sheaf_fail_system(ctx, 0, "%s, a part of sheaf, is missing; install sheaf again",
                                 path);
    return sheaf_fail_system(ctx, errno, "cannot start %s, a part of sheaf", path);
}

static int run_call(struct sheaf_ctx *ctx, const struct flag_set *set, const struct call *call,
                    char **argv)
{
    const struct command *command = call->command;
    if (flag_value(call, "help"))
        return print_help(ctx, command);
    if (check_operands(ctx, call) < 0)
        return -1;
    /* Before the settings are read, because a pipe given to -c can be read only once. */
    const char *helper = command->helper ? command->helper(call) : NULL;
    if (helper)
        return become_helper(ctx, helper, argv);
    if (configure(ctx, set, call) < 0)
        return -1;
    int status = command->run(ctx, call);
    if (status >= 0 && (command->takes & TAKES_SETTINGS))
        warn_of_missing_choices(ctx);
    return status;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run_command_line(struct sheaf_ctx *ctx, const struct command *const *table, int argc,
                            char **argv)
{
    if (argc < 2)
        return sheaf_fail(ctx, "a command is needed, such as sheaf run FILE; see sheaf --help");
    if (strcmp(argv[1], "--version") == 0)
        return print_version(ctx);
    if (asks_for_help(argv[1])) {
        if (argc == 2)
            return print_overview(ctx, table);
        const struct command *command = find_command(ctx, table, argv[2]);
        return command ? print_help(ctx, command) : -1;
    }
    struct call call = {.command = find_command(ctx, table, argv[1])};
    if (!call.command)
        return -1;
    struct flag_set set;
    int status = flags_of(ctx, call.command, &set);
    if (status == 0)
        status = parse_call(ctx, &set, argc - 2, argv + 2, &call);
    if (status == 0)
        status = run_call(ctx, &set, &call, argv);
    call_free(&call);
    free(set.at);
    return status;
}

/* A closed standard stream would lend its number to the next file opened. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int run_program(const struct command *const *table, int argc, char **argv)
{
    fill_standard_streams();
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx) {
        say("out of memory");
        return SHEAF_FAULT_SYSTEM;
    }
    sheaf_host_listen(ctx, hear, NULL);
    int status = run_command_line(ctx, table, argc, argv);
    if (status < 0) {
        say("%s", sheaf_error(ctx));
        status = sheaf_fault(ctx) ? (int)sheaf_fault(ctx) : SHEAF_FAULT_SYSTEM;
    }
    sheaf_host_free(ctx);
    return status;
}
