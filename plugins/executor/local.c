/* This machine. It submits nothing, so the host runs the tasks itself, within what is found here.
 */
#include "../common/enclosing.h"
#include "../common/setup.h"
#include "../common/share.h"
#include "../common/words.h"
#include <glob.h>
#include <math.h>
#include <sched.h>
#include <sheaf/command.h>
#include <sheaf/executor.h>
#include <sheaf/text.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, MOST_GPUS = 1024, PATH_SIZE = 4096 };

struct local {
    struct sheaf_text gpus;
    struct sheaf_text variables; /* as `setup` left them, each followed by a NUL */
    char **environment;          /* into those, or without `setup` into this process's */
};

/* Reads up to two numbers from a cgroup's file. "max", -1 and a missing file all give infinity. */
static void read_limits(const char *directory, const char *name, double limits[2])
{
    char path[PATH_SIZE + 64], line[64] = "", *at = line;
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    for (int i = 0; i < 2; i++) {
        long long number = strtoll(at, &at, 10);
        limits[i] = number > 0 ? (double)number : INFINITY;
    }
}

struct allowance {
    double cpus, memory;
};

/* Version 2's files and version 1's: a directory holds only its own. */
static void tighten(struct allowance *allowance, const char *directory)
{
    double quota[2], period[2], memory[2];
    read_limits(directory, "cpu.max", quota);
    if (isfinite(quota[1]))
        allowance->cpus = fmin(allowance->cpus, quota[0] / quota[1]);
    read_limits(directory, "cpu.cfs_quota_us", quota);
    read_limits(directory, "cpu.cfs_period_us", period);
    if (isfinite(period[0]))
        allowance->cpus = fmin(allowance->cpus, quota[0] / period[0]);
    read_limits(directory, "memory.max", memory);
    allowance->memory = fmin(allowance->memory, memory[0]);
    read_limits(directory, "memory.limit_in_bytes", memory);
    allowance->memory = fmin(allowance->memory, memory[0]);
}

/* A limit on any cgroup above ours binds us too. */
static void apply_cgroups(struct allowance *allowance, const char *root)
{
    char line[PATH_SIZE], directory[PATH_SIZE];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        char *controllers = strchr(line, ':'),
             *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        group[strcspn(group, "\n")] = '\0';
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            if (snprintf(directory, PATH_SIZE, "%s/%s%s", root, controllers, group) < PATH_SIZE)
                tighten(allowance, directory);
        }
    }
    if (groups)
        fclose(groups);
}

static const char *list_gpus(struct sheaf_ctx *ctx)
{
    struct sheaf_text *list = &((struct local *)sheaf_state(ctx))->gpus;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    size_t count = (size_t)sheaf_option_integer(ctx, "gpus");
    glob_t devices = {0};
    if (!sheaf_option_given(ctx, "gpus")) {
        if (visible)
            return visible;
        count = glob("/dev/nvidia[0-9]*", GLOB_NOSORT, NULL, &devices) == 0 ? devices.gl_pathc : 0;
        globfree(&devices);
    }
    if (count > MOST_GPUS) {
        sheaf_option_fail(ctx, "gpus", "is above the limit of %d", MOST_GPUS);
        return NULL;
    }
    sheaf_text_clear(list);
    for (size_t i = 0; i < count; i++)
        sheaf_text_printf(list, "%s%zu", i ? "," : "", i);
    return sheaf_text_get(ctx, list);
}

static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    bool known = sched_getaffinity(0, sizeof allowed, allowed) == 0;
    struct allowance allowance = {
        .cpus = known ? CPU_COUNT_S(sizeof allowed, allowed) : 1,
        .memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
    };
    apply_cgroups(&allowance, sheaf_option_text(ctx, "cgroups"));
    /* Those schedulers often leave it to a job to keep within its cores. */
    uint32_t given = enclosing_cores(ctx);
    site->shares_signals = given > 0;
    site->slots = (uint32_t)ceil(given ? fmin(allowance.cpus, given) : allowance.cpus);
    site->memory = sheaf_option_given(ctx, "memory") ? sheaf_option_integer(ctx, "memory")
                                                     : (int64_t)allowance.memory;
    site->gpus = list_gpus(ctx);
    return site->gpus ? 0 : -1;
}

/* What the line itself prints goes with its errors, which are shown only if it fails. */
static int run_setup(struct sheaf_ctx *ctx, struct sheaf_command *bash)
{
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    sheaf_text_add(&script, "sheaf_here=$PWD\nexec {sheaf_out}>&1 >&2\n");
    add_setup(ctx, &script);
    sheaf_text_add(&script, "test $? = 0 && builtin cd -- \"$sheaf_here\" &&\n"
                            "exec /usr/bin/env -0 >&\"$sheaf_out\"\n");
    if (!sheaf_text_get(ctx, &script))
        return -1;
    SHEAF_COMMAND_ADD(bash, "/bin/bash", "-c", script.data);
    if (sheaf_command_run(ctx, bash) < 0)
        return -1;
    if (bash->status == 0 && bash->output.length > 0)
        return 0;
    sheaf_command_fail(ctx, bash, SHEAF_FAULT_SYSTEM);
    return sheaf_fail_within(ctx, bash->status ? "the setup line failed"
                                               : "the setup line ended its shell");
}

/* Under PBS, each task would otherwise start as many threads as the whole job has cores. */
static char *const *prepare(struct sheaf_ctx *ctx)
{
    struct local *local = sheaf_state(ctx);
    if (!sheaf_option_text(ctx, "setup")) {
        free(local->environment);
        return local->environment = environment_without(ctx, counts_threads_of_pbs_job);
    }
    if (local->environment)
        return local->environment;
    SHEAF_AUTOFREE char **before = environment_without(ctx, counts_threads_of_pbs_job);
    SHEAF_AUTOCOMMAND struct sheaf_command bash = {.environment = before};
    if (!before || run_setup(ctx, &bash) < 0 ||
        !(local->environment = split_at_nuls(ctx, &bash.output)))
        return NULL;
    local->variables = bash.output;
    bash.output = (struct sheaf_text){0};
    return local->environment;
}

static void close_local(struct sheaf_ctx *ctx)
{
    struct local *local = sheaf_state(ctx);
    sheaf_text_free(&local->gpus);
    sheaf_text_free(&local->variables);
    free(local->environment);
}

static const struct sheaf_option options[] = {
    {"memory", SHEAF_SIZE, NULL,
     "Memory that tasks share; by default the machine's or the cgroup's"},
    {"gpus", SHEAF_INTEGER, NULL,
     "GPUs that tasks share; by default those in CUDA_VISIBLE_DEVICES, else all"},
    {"cgroups", SHEAF_TEXT, "/sys/fs/cgroup", "Where the cgroup file systems are mounted"},
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before the tasks, such as module load"},
    {0},
};

static const struct sheaf_executor ops = {.describe = describe, .prepare = prepare};

SHEAF_EXECUTOR(ops, .name = "local", .summary = "Run tasks on this machine", .options = options,
               .state_size = sizeof(struct local), .close = close_local);
