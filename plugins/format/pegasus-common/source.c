#include "source.h"
#include <inttypes.h>
#include <math.h>
#include <sheaf/stream.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_VARIABLE = 255 };

int source_append(struct source *source, struct sheaf_text *value, const char *bytes, size_t length)
{
    if (value->length + length > SHEAF_MAX_LINE)
        return source_fail(source, "a value is longer than the limit of %s",
                           sheaf_show_size(SHEAF_MAX_LINE).text);
    sheaf_text_add_bytes(value, bytes, length);
    return value->failed && !sheaf_text_get(source->ctx, value) ? -1 : 0;
}

/* Adds what the text at `start`, which begins with "${", stands for. Returns how many bytes of it
 * that took, or -1. */
static ssize_t expand_reference(struct source *source, struct sheaf_text *value, const char *start,
                                size_t available)
{
    char name[LONGEST_VARIABLE + 1] = "";
    const char *inside = start + 2;
    const char *close =
        memchr(inside, '}', available - 2 < sizeof name ? available - 2 : sizeof name);
    if (!close || close == inside)
        return source_append(source, value, start, 2) < 0 ? -1 : 2;

    memcpy(name, inside, (size_t)(close - inside));
    ssize_t taken = close + 1 - start;
    const char *replacement = getenv(name);
    if (replacement)
        return source_append(source, value, replacement, strlen(replacement)) < 0 ? -1 : taken;
    if (source->settings)
        settings_add_text(source->settings, SETTING_UNSET_VARIABLE, name);
    return source_append(source, value, start, (size_t)taken) < 0 ? -1 : taken;
}

int source_expand(struct source *source, struct sheaf_text *value, const char *bytes, size_t length)
{
    if (source->literal || !memchr(bytes, '$', length))
        return source_append(source, value, bytes, length);

    const char *end = bytes + length;
    for (const char *start; (start = memmem(bytes, (size_t)(end - bytes), "${", 2));) {
        bool escaped = start > bytes && start[-1] == '\\';
        if (source_append(source, value, bytes, (size_t)(start - bytes) - escaped) < 0)
            return -1;
        /* Two bytes are too few to hold a name, so they are added as they are. */
        ssize_t taken = expand_reference(source, value, start, escaped ? 2 : (size_t)(end - start));
        if (taken < 0)
            return -1;
        bytes = start + taken;
    }
    return source_append(source, value, bytes, (size_t)(end - bytes));
}

static const struct number_profile {
    const char *namespace, *key;
    enum sheaf_number_field field;
    enum strength strength;
    const char *expected; /* NULL where HTCondor allows an expression, which is passed over */
} number_profiles[] = {
    {"pegasus", "runtime", SHEAF_TASK_RUNTIME, OUTRIGHT, "a number of seconds"},
    {"pegasus", "job.runtime", SHEAF_TASK_RUNTIME, FALLBACK, "a number of seconds"},
    {"pegasus", "cores", SHEAF_TASK_CORES, OUTRIGHT, "a whole number"},
    {"pegasus", "memory", SHEAF_TASK_MEMORY, OUTRIGHT, "a number of megabytes"},
    {"pegasus", "gpus", SHEAF_TASK_GPUS, OUTRIGHT, "a whole number"},
    {"dagman", "retry", SHEAF_TASK_TRIES, OUTRIGHT, "a whole number"},
    {"condor", "request_cpus", SHEAF_TASK_CORES, FALLBACK, NULL},
    {"condor", "request_memory", SHEAF_TASK_MEMORY, FALLBACK, NULL},
    {"condor", "request_gpus", SHEAF_TASK_GPUS, FALLBACK, NULL},
};

/* Negative if the text is not such a number. */
static double parse_number(enum sheaf_number_field field, const char *text)
{
    double real;
    int64_t whole;
    if (field == SHEAF_TASK_RUNTIME)
        return sheaf_parse_real(text, &real) || sheaf_parse_duration(text, &real) ? real : -1;
    if (field == SHEAF_TASK_MEMORY && sheaf_parse_real(text, &real))
        return real < 0 ? -1 : ceil(real) * MEGABYTE;
    if (field == SHEAF_TASK_MEMORY)
        return sheaf_parse_size(text, &whole) ? (double)whole : -1;
    if (!sheaf_parse_integer(text, &whole) || whole < 0)
        return -1;
    return (double)whole + (field == SHEAF_TASK_TRIES);
}

static int add_number(struct source *source, const struct number_profile *profile, const char *text)
{
    if (profile->field == SHEAF_TASK_RUNTIME && profile->strength == FALLBACK &&
        !source->warned_of_alias) {
        source->warned_of_alias = true;
        sheaf_warn(source->ctx, "%s:%" PRIu64 ": the profile job.runtime is now called runtime",
                   source->name, source->line);
    }
    double value = parse_number(profile->field, text);
    if (value >= 0)
        settings_add_number(source->settings, profile->field, profile->strength, value);
    else if (profile->expected && !strstr(text, "${")) /* an unset variable does not stop a plan */
        return source_fail(source, "the profile %s is \"%s\", which is not %s", profile->key, text,
                           profile->expected);
    return 0;
}

static void note_clustering_profile(struct settings *settings, const char *key, const char *value)
{
    static const char *const keys[] = {"clusters.size", "clusters.num", "collapse", "bundle"};
    for (unsigned i = 0; i < sizeof keys / sizeof *keys; i++)
        if (same_word(key, keys[i]))
            settings_add_text(settings, SETTING_SIZE + i, value);
}

int source_profile(struct source *source, const char *namespace, const char *key, const char *value)
{
    struct settings *settings = source->settings;
    if (++settings->profiles > MAX_PROFILES)
        return source_fail(source, "more than the limit of %d profiles in one place", MAX_PROFILES);
    if (!*key)
        return source_fail(source, "a profile has no key");
    for (size_t i = 0; i < sizeof number_profiles / sizeof *number_profiles; i++)
        if ((*key | 0x20) == *number_profiles[i].key && /* its first letter, in lower case */
            strcasecmp(key, number_profiles[i].key) == 0 &&
            strcasecmp(namespace, number_profiles[i].namespace) == 0)
            return add_number(source, &number_profiles[i], value);

    bool is_property = strcasecmp(namespace, "pegasus") == 0;
    if (is_property || strcasecmp(namespace, "env") == 0) {
        if (strchr(key, '='))
            return source_fail(source, "the profile key \"%s\" holds an equals sign", key);
        settings_add_pair(settings, is_property ? SETTING_PROPERTY : SETTING_ENV, key, value);
        if (is_property)
            note_clustering_profile(settings, key, value);
    } else if (strcasecmp(namespace, "selector") == 0 || strcasecmp(namespace, "hints") == 0) {
        if (strcmp(key, "execution.site") == 0)
            settings_add_text(settings, SETTING_SITE, value);
        else if (strcmp(key, "pfn") == 0)
            settings_add_text(settings, SETTING_PROGRAM, value);
    }
    return 0;
}

int source_unknown(struct source *source, const char *what, const char *word,
                   const char *const *known, size_t count)
{
    const char *nearest = sheaf_nearest(word, known, count);
    if (nearest)
        return source_fail(source, "unknown %s \"%s\"; did you mean \"%s\"?", what, word, nearest);
    if (!source->warned_of_unknown)
        sheaf_warn(source->ctx, "%s:%" PRIu64 ": ignoring the unknown %s \"%s\"", source->name,
                   source->line, what, word);
    source->warned_of_unknown = true;
    return 0;
}
