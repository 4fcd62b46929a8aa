/* sheaf's own settings. Each part of the engine reads its struct once, and passes that down. Texts
 * are valid until their setting changes. */
#ifndef ENGINE_SETTINGS_SETTINGS_H
#define ENGINE_SETTINGS_SETTINGS_H

#include "core/host/host.h"

enum {
    SECTION_RUN = SECTION_PLUGINS + 1,
    SECTION_DISPATCH,
    SECTION_PLACEMENT,
    SECTION_KIND,
    SECTION_SITE,
    SECTION_COUNT
};
extern const struct section sections[SECTION_COUNT + 1];
#define DEFAULT_CLUSTERER "auto"

/* In the order of the setting's words. */
enum dispatch_choice { CHOOSE_DISPATCH, FIXED_DISPATCH, PULL_DISPATCH, BEST_DISPATCH };

/* A count, or else a fraction of some whole. Zeroes if it was not given. */
struct share {
    uint32_t count;
    double fraction;
};

/* A negative number was not given. */
struct plan_settings {
    const char *clusterer;
    bool clusterer_is_default; /* whatever its options */
    struct share slots;
    double job_cores, overhead, job_time;
    enum dispatch_choice dispatch;
    double budget;         /* from read_budget() */
    const char *best_flag; /* "--budget" or "--dispatch best", if the command line has it */
    double runtime, cores, memory, gpus; /* for tasks that state none */
};
struct plan_settings plan_settings(const struct sheaf_ctx *ctx);

/* INFINITY for none. */
int read_budget(struct sheaf_ctx *ctx, double *budget);

/* A sheaf_files, or -1 if that is left to the format. */
int files_setting(const struct sheaf_ctx *ctx);

struct placement_settings {
    bool weigh_bytes, ignore_outage, ignore_missing, short_names;
    const char *names;
};
struct placement_settings placement_settings(const struct sheaf_ctx *ctx);

struct learn_settings {
    const char *history;
    uint32_t sample;
};
struct learn_settings learn_settings(const struct sheaf_ctx *ctx);

struct need_settings {
    double margin, growth;
    int64_t max_memory; /* 0 if it was not given */
};
struct need_settings need_settings(const struct sheaf_ctx *ctx);

struct exec_settings {
    struct need_settings need;
    uint32_t retries;
    int64_t timeout; /* microseconds; 0 for none */
    int64_t delay;
    struct share max_failures; /* 1 under fail_fast */
    bool pipefail;
    const char *shell; /* NULL for the default */
    const char *on_finish;
};
struct exec_settings exec_settings(const struct sheaf_ctx *ctx);
/* How many failures stop a run of that many tasks; 0 if none do. */
uint32_t failure_limit(const struct exec_settings *settings, uint32_t tasks);
/* Whether the shell is one of the sh family. */
bool shell_is_sh(const struct sheaf_ctx *ctx);

struct dispatch_settings {
    uint32_t attempts, standbys;
    double poll, margin;
    bool demand_hosts, overhead_is_given;
};
struct dispatch_settings dispatch_settings(const struct sheaf_ctx *ctx);

#endif
