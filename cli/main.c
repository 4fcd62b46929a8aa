/* The sheaf command: finds the subcommand, gathers its settings, and prints its failure. */
#include "cli/flags.h"
#include "engine/exec/shepherd.h"
#include "engine/settings/installation.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void hear(void *data, bool warning, const char *text)
{
    (void)data;
    say("%s%s", warning ? "warning: " : "", text);
}

static const struct command *find_command(struct sheaf_ctx *ctx, const char *name)
{
    const char *names[32];
    size_t count = 0;
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        if ((*command)->summary)
            names[count++] = (*command)->name;
    }
    const char *nearest = sheaf_nearest(name, names, count);
    if (nearest)
        sheaf_fail(ctx, "there is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        sheaf_fail(ctx, "there is no command \"%s\"; see sheaf --help", name);
    return NULL;
}

static int print_help(struct sheaf_ctx *ctx, const struct command *command, bool version)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    if (version)
        sheaf_output_printf(out, "sheaf %s\n", sheaf_version());
    else if (command)
        write_help(out, command);
    else
        write_overview(out);
    return sheaf_output_close(out);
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

static int run_command_line(struct sheaf_ctx *ctx, int argc, char **argv)
{
    if (argc < 2)
        return sheaf_fail(ctx, "a command is needed, such as sheaf run FILE; see sheaf --help");
    if (strcmp(argv[1], "--version") == 0)
        return print_help(ctx, NULL, true);
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (help && argc == 2)
        return print_help(ctx, NULL, false);
    struct call call = {.command = find_command(ctx, argv[help ? 2 : 1])};
    if (!call.command)
        return -1;
    struct flag_set set;
    flags_of(call.command, &set);
    int status = help ? 0 : parse_call(ctx, &set, argc - 2, argv + 2, &call);
    if (status == 0 && (help || flag_value(&call, "help")))
        status = print_help(ctx, call.command, false);
    else if (status == 0 && check_operands(ctx, &call) == 0 &&
             configure(ctx, installation.config, &set, &call) == 0)
        status = call.command->run(ctx, &call);
    else
        status = -1;
    call_free(&call);
    return status;
}

/* A closed standard stream would lend its number to the next file opened. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
    if (argc > 0 && strcmp(argv[0], SHEPHERD_NAME) == 0)
        return shepherd_main(argv + 1);
    fill_standard_streams();
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx) {
        say("out of memory");
        return SHEAF_FAULT_SYSTEM;
    }
    sheaf_host_listen(ctx, hear, NULL);
    int status = run_command_line(ctx, argc, argv);
    if (status < 0) {
        say("%s", sheaf_error(ctx));
        status = sheaf_fault(ctx) ? (int)sheaf_fault(ctx) : SHEAF_FAULT_SYSTEM;
    }
    sheaf_host_free(ctx);
    return status;
}
