/* What each kind of task asked for, what it used, and what to ask for next time. */
#include "page.h"
#include <sheaf/run.h>
#include <string.h>

#define MEBIBYTE 1048576.0
/* As by default in a run: a quarter above a peak, and twice what proved too little. */
#define MARGIN 1.25
#define GROWTH 2
#define LEAST_MEBIBYTES 32

/* Of the values that were given; zeroes if none was. */
struct range {
    double least, most;
};

/* Over the latest attempts at one kind's tasks. */
struct usage {
    struct range memory, runtime, timeout; /* requested */
    double peak, longest;
    double starved, timed_out; /* the most bytes and seconds that were too few */
    double total;              /* seconds of the `done` */
    uint32_t done;
};

/* As an INI file takes them; empty where there is nothing to go by. */
struct suggestion {
    struct sheaf_shown memory, runtime, timeout;
};

static void widen(struct range *range, double value)
{
    if (value <= 0)
        return;
    range->least = range->most > 0 ? fmin(range->least, value) : value;
    range->most = fmax(range->most, value);
}

static void add_attempt(const struct model *model, const struct bar *bar, struct usage *usage)
{
    const struct sheaf_figures *run = model->legend->run;
    uint32_t context = bar->context;
    double seconds = bar->end - bar->begin;
    widen(&usage->memory, run->memory[context]);
    widen(&usage->runtime, run->expected[context]);
    widen(&usage->timeout, run->timeout[context]);
    usage->peak = fmax(usage->peak, run->peak_memory[context]);
    usage->longest = fmax(usage->longest, seconds);
    if (run->ending[context] == SHEAF_ENDING_MEMORY)
        usage->starved =
            fmax(usage->starved, fmaxf(run->memory[context], run->peak_memory[context]));
    if (run->ending[context] == SHEAF_ENDING_TIMEOUT)
        usage->timed_out = fmax(usage->timed_out, seconds);
    if (bar_complete(model, bar)) {
        usage->total += seconds;
        usage->done++;
    }
}

/* Rounds up to two significant digits, or else to a whole number. */
static struct sheaf_shown show_rounded_up(double value, const char *unit)
{
    struct sheaf_shown shown;
    double step = pow(10, fmax(0, floor(log10(fmax(value, 1))) - 1));
    snprintf(shown.text, sizeof shown.text, "%.0f%s", fmax(1, ceil(value / step - 1e-6)) * step,
             unit);
    return shown;
}

static struct sheaf_shown memory_setting(double bytes)
{
    double mebibytes = fmax(bytes / MEBIBYTE, LEAST_MEBIBYTES);
    return mebibytes < 8192 ? show_rounded_up(mebibytes, "M")
                            : show_rounded_up(mebibytes / 1024, "G");
}

static struct sheaf_shown time_setting(double seconds)
{
    if (seconds < 10)
        return show_rounded_up(seconds * 1000, "ms");
    return seconds < 600 ? show_rounded_up(seconds, "s") : show_rounded_up(seconds / 60, "m");
}

/* A task that failed early shows little of what it needs, so some must have ended well. */
static struct suggestion suggest(const struct usage *usage)
{
    struct suggestion next = {0};
    if ((usage->done && usage->peak > 0) || usage->starved > 0)
        next.memory = memory_setting(fmax(MARGIN * usage->peak, GROWTH * usage->starved));
    if (usage->done)
        next.runtime = time_setting(usage->total / usage->done);
    if (usage->timed_out > 0 || (usage->done && usage->timeout.most > 0))
        next.timeout = time_setting(fmax(GROWTH * usage->longest, 10));
    return next;
}

static struct cell show_range(struct range range, struct sheaf_shown (*show)(double))
{
    struct cell shown = {"–"};
    struct sheaf_shown least = show(range.least), most = show(range.most);
    if (strcmp(least.text, most.text) != 0)
        snprintf(shown.text, sizeof shown.text, "%s to %s", least.text, most.text);
    else if (range.most > 0)
        snprintf(shown.text, sizeof shown.text, "%s", most.text);
    return shown;
}

static void write_row(const struct model *model, uint32_t kind, const struct usage *usage,
                      struct sheaf_output *out)
{
    PART(out, "request", {"colour", INDEX(kind_colour(kind))},
         {"name", cell(model->kinds[kind].name).text},
         {"memory", show_range(usage->memory, sheaf_show_size).text},
         {"peak", usage->peak > 0 ? SIZE(usage->peak) : "–"},
         {"starved", usage->starved > 0 ? ", killed" : ""},
         {"memory_class", usage->starved > 0 ? "bad" : ""},
         {"runtime", show_range(usage->runtime, sheaf_show_duration).text},
         {"mean", usage->done ? DURATION(usage->total / usage->done) : "–"},
         {"timeout", show_range(usage->timeout, sheaf_show_duration).text},
         {"longest", DURATION(usage->longest)},
         {"timed_out", usage->timed_out > 0 ? ", timed out" : ""},
         {"time_class", usage->timed_out > 0 ? "bad" : ""});
}

static bool can_name_section(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("[];#", *at))
            return false;
    return strlen(name) <= CELL_SIZE && *name != ' ' && name[strlen(name) - 1] != ' ';
}

static void add_setting(struct sheaf_text *text, const char *key, const struct sheaf_shown *value)
{
    if (*value->text)
        sheaf_text_printf(text, "%s = %s\n", key, value->text);
}

static void add_section(struct sheaf_text *text, const char *kind, const struct usage *usage)
{
    struct suggestion next = suggest(usage);
    if (!can_name_section(kind) || !(*next.memory.text || *next.runtime.text || *next.timeout.text))
        return;
    sheaf_text_printf(text, "[kind.%s]\n", kind);
    add_setting(text, "memory", &next.memory);
    add_setting(text, "runtime", &next.runtime);
    add_setting(text, "timeout", &next.timeout);
}

int write_requests(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out)
{
    struct usage usages[KINDS_SHOWN] = {0};
    bool has_tasks[KINDS_SHOWN] = {0};
    for (const struct bar *bar = model->bars; bar != model->bars + model->count; bar++) {
        if (bar->kind >= KINDS_SHOWN || bar->context > model->legend->run->tasks)
            continue;
        has_tasks[bar->kind] = true;
        add_attempt(model, bar, &usages[bar->kind]);
    }
    SHEAF_AUTOTEXT struct sheaf_text settings = {0};
    PART(out, "requests");
    for (uint32_t kind = 0; kind < KINDS_SHOWN; kind++) {
        if (!has_tasks[kind])
            continue;
        write_row(model, kind, &usages[kind], out);
        add_section(&settings, model->kinds[kind].name, &usages[kind]);
    }
    PART(out, "table-end");
    if (!sheaf_text_get(ctx, &settings))
        return -1;
    if (settings.length)
        PART(out, "next-time", {"settings", settings.data},
             {"directory", model->legend->run->directory});
    PART(out, "section-end");
    return 0;
}
