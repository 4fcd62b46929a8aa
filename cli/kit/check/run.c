/* Running the checks, each in a child process, so that a crash or a hang is one more verdict. */
#include "cli/cli.h"
#include "cli/kit/check/check.h"
#include "cli/kit/kit.h"
#include "core/host/state.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

static const struct check *const checks_of[] = {
    [SHEAF_KIND_FORMAT] = format_checks,       [SHEAF_KIND_SERIALIZER] = serializer_checks,
    [SHEAF_KIND_CLUSTERER] = clusterer_checks, [SHEAF_KIND_PACKER] = packer_checks,
    [SHEAF_KIND_SPLIT] = split_checks,         [SHEAF_KIND_LOCALITY] = locality_checks,
    [SHEAF_KIND_CODEC] = codec_checks,         [SHEAF_KIND_TRACE] = trace_checks,
    [SHEAF_KIND_EXECUTOR] = executor_checks,
};

/* In memory that the child shares. */
struct verdict {
    bool finished;
    int result;
    char reason[MESSAGE_SIZE];
};

struct session {
    struct subject subject;
    const struct module *module;
    struct sheaf_output *out;
    struct verdict *verdict;
    unsigned passed, failed, skipped;
    bool refused, worked; /* in any check */
};

static int describes_itself(const struct subject *subject)
{
    const struct module *module = module_find(subject->ctx, subject->kind, subject->name);
    if (!module)
        return -1;
    if (!*module->entry.summary || strchr(module->entry.summary, '\n'))
        return sheaf_fail(subject->ctx, "it needs a summary of one line");
    for (const struct sheaf_option *option = module->options; option->key; option++) {
        if (!*option->key || strpbrk(option->key, "=,.+ \t"))
            return sheaf_fail(subject->ctx, "no user can write the key \"%s\"", option->key);
        if (!*option->help)
            return sheaf_fail(subject->ctx, "option \"%s\" has no help", option->key);
        for (const struct sheaf_option *other = module->options; other < option; other++)
            if (strcasecmp(other->key, option->key) == 0)
                return sheaf_fail(subject->ctx, "option \"%s\" is repeated", option->key);
    }
    struct options defaults = {0};
    int result = options_init(subject->ctx, &defaults, module->section, module->options);
    options_free(&defaults);
    return result;
}

static int opens_twice(const struct subject *subject)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *second =
        sheaf_open_named(subject->ctx, subject->kind, subject->name);
    return second ? 0 : -1;
}

static const struct check common_checks[] = {
    {"describes itself and its options", describes_itself, 0, OF_CONDUCT},
    {"can be open twice at once", opens_twice, 0, OF_CONDUCT},
    {0},
};

/* A plugin may need an option that has no default. */
static int explain_unopened(struct sheaf_ctx *ctx, const struct module *module)
{
    const struct sheaf_option *option = module->options;
    while (option->key && option->preset)
        option++;
    if (!option->key || !was_refusal(ctx))
        return -1;
    sheaf_fail_within(ctx, "it needs -s %s.KEY=VALUE", module->section);
    return CHECK_REFUSED;
}

static int run_with_instance(struct subject *subject, const struct module *module,
                             const struct check *check)
{
    subject->plugin = sheaf_open_named(subject->ctx, subject->kind, subject->name);
    if (!subject->plugin)
        return explain_unopened(subject->ctx, module);
    int result = check->run(subject);
    sheaf_close(subject->plugin);
    return result;
}

static void run_in_child(const struct session *session, const struct check *check, int output)
{
    struct subject subject = session->subject;
    struct sheaf_ctx *ctx = subject.ctx;
    subject.variant = check->variant;
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    sheaf_host_listen(ctx, NULL, NULL);
    signal(SIGPIPE, SIG_IGN);
    alarm(PATIENCE_SECONDS);

    int result;
    if (check->run == describes_itself)
        result = describes_itself(&subject);
    else
        result = run_with_instance(&subject, session->module, check);
    *session->verdict = (struct verdict){.finished = true, .result = result};
    snprintf(session->verdict->reason, MESSAGE_SIZE, "%s", sheaf_error(ctx));
    exit(EXIT_SUCCESS);
}

/* Overrules the check if the plugin crashed, hung, exited or printed. */
static void judge_conduct(struct verdict *verdict, int status, int output)
{
    char printed[200] = "";
    ssize_t length = read_at(output, printed, sizeof printed - 1, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        snprintf(verdict->reason, MESSAGE_SIZE, "it took over %d seconds", PATIENCE_SECONDS);
    else if (WIFSIGNALED(status))
        snprintf(verdict->reason, MESSAGE_SIZE, "it crashed: %s", strsignal(WTERMSIG(status)));
    else if (length > 0)
        snprintf(verdict->reason, MESSAGE_SIZE, "a plugin must not print, but it did: %s", printed);
    else if (!verdict->finished || WEXITSTATUS(status))
        snprintf(verdict->reason, MESSAGE_SIZE, "a plugin must not exit, but it did");
    else
        return;
    verdict->result = -1;
}

/* `reason` is NULL for a pass. */
static void write_line(struct sheaf_output *out, const char *word, const char *title,
                       const char *reason)
{
    sheaf_output_printf(out, "%-8s%s", word, title);
    if (reason) {
        sheaf_output_text(out, ": ");
        sheaf_output_printable(out, reason);
    }
    sheaf_output_text(out, "\n");
}

static void report(struct session *session, const struct check *check)
{
    const struct verdict *verdict = session->verdict;
    if (verdict->result < 0) {
        session->failed++;
        write_line(session->out, "FAILED", check->title, verdict->reason);
    } else if (verdict->result == 0) {
        session->passed++;
        session->worked |= check->evidence != OF_CONDUCT;
        write_line(session->out, "ok", check->title, NULL);
    } else if (verdict->result != CHECK_NOT_APPLICABLE) {
        session->skipped++;
        session->refused |= verdict->result == CHECK_REFUSED;
        write_line(session->out, "skipped", check->title, verdict->reason);
    }
}

static bool has_only_refused(const struct session *session)
{
    return session->refused && !session->worked;
}

static int run_checks(struct session *session, const struct check *check)
{
    struct sheaf_ctx *ctx = session->subject.ctx;
    for (; check->title; check++) {
        if (check->evidence == OF_WORK_AT_LAST && !has_only_refused(session))
            continue;
        *session->verdict = (struct verdict){0};
        AUTOCLOSE_FD int output = (int)syscall(SYS_memfd_create, "output", MFD_CLOEXEC);
        pid_t child = output < 0 ? -1 : fork();
        if (child == 0)
            run_in_child(session, check, output);
        int status;
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
            return sheaf_fail_system(ctx, errno, "cannot start a check");
        judge_conduct(session->verdict, status, output);
        report(session, check);
        if (sheaf_output_flush(session->out) < 0)
            return -1;
    }
    return 0;
}

/* Puts the file first on the search path, so that the checks can use it as a run would. */
static int put_first(const struct subject *subject, const char *file)
{
    struct sheaf_ctx *ctx = subject->ctx;
    const char *others = sheaf_option_text(settings(ctx, SECTION_PLUGINS), "path");
    SHEAF_AUTOFREE char *link = sheaf_asprintf(ctx, "%s/%s.so", subject->scratch, subject->name);
    SHEAF_AUTOFREE char *path =
        sheaf_asprintf(ctx, "%s:%s", subject->scratch, others ? others : "");
    SHEAF_AUTOFREE char *target = realpath(file, NULL);
    if (!link || !path || !target || symlink(target, link) < 0)
        return sheaf_fail_system(ctx, errno, "cannot link to %s", file);
    return sheaf_host_set(ctx, "plugins", "path", path, "plugins check");
}

static int check_in_scratch(struct session *session, const char *file)
{
    const struct subject *subject = &session->subject;
    if (put_first(subject, file) < 0 || run_checks(session, common_checks) < 0 ||
        run_checks(session, checks_of[subject->kind]) < 0)
        return -1;
    if (has_only_refused(session)) {
        session->failed++;
        write_line(session->out, "FAILED", "does some work",
                   "it refused all that it was asked; give it what it needs with --sample or -s");
    }
    sheaf_output_printf(session->out, "%s/%s: %u passed, %u failed, %u skipped\n",
                        kind_name(subject->kind), subject->name, session->passed, session->failed,
                        session->skipped);
    return session->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int plugins_check(struct sheaf_ctx *ctx, struct sheaf_output *out, const char *file,
                  const char *const *samples, bool may_submit)
{
    const char *suffix = strrchr(file, '.');
    if (!suffix || strcmp(suffix, ".so") != 0)
        return sheaf_fail(ctx,
                          "plugins check needs a built plugin, NAME.so, not \"%s\"; "
                          "`sheaf plugins KIND/NAME` shows an installed one's file",
                          file);
    const struct module *module = module_load(ctx, file);
    if (!module)
        return -1;
    const char *name = module->entry.name, *base = strrchr(module->path, '/') + 1;
    if (strncmp(base, name, strlen(name)) != 0 || strcmp(base + strlen(name), ".so") != 0)
        return sheaf_fail(ctx, "%s calls itself \"%s\", so its file must be %s.so", file, name,
                          name);

    const char *temporary = getenv("TMPDIR");
    if (!temporary || *temporary != '/')
        temporary = "/tmp";
    SHEAF_AUTOFREE char *scratch = sheaf_asprintf(ctx, "%s/sheaf-check-XXXXXX", temporary);
    if (!scratch || !mkdtemp(scratch))
        return sheaf_fail_system(ctx, errno, "cannot make a temporary directory");
    struct session session = {
        .subject = {ctx, NULL, module->entry.kind, name, scratch, samples, may_submit, 0},
        .module = module,
        .out = out,
        .verdict = mmap(NULL, sizeof(struct verdict), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0),
    };
    int status = -1;
    if (session.verdict == MAP_FAILED) {
        sheaf_fail_memory(ctx);
    } else {
        status = check_in_scratch(&session, file);
        munmap(session.verdict, sizeof(struct verdict));
    }
    remove_tree(scratch);
    return status;
}
