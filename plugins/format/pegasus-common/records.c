#include "records.h"
#include "words.h"
#include <errno.h>
#include <math.h>
#include <sheaf/cost.h>
#include <string.h>
#include <unistd.h>

static void add_profile(struct sheaf_text *series, const char *key, const char *value)
{
    add_string(series, key);
    add_string(series, value);
}

/* Names become parts of file names and of options, so _ replaces all but letters, digits and the
 * `others`. */
static void add_name(struct sheaf_text *series, const char *name, size_t length, const char *others)
{
    for (size_t i = 0; i < length; i++) {
        bool kept = is_alphanumeric(name[i]) || strchr(others, name[i]);
        sheaf_text_add_bytes(series, kept ? name + i : "_", 1);
    }
    add_string(series, "");
}

/* Pegasus's schemas allow one to three numbers, with dots between them. */
static bool is_version(const char *text)
{
    for (int numbers = 1; numbers <= 3; numbers++) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || text[digits] != '.')
            return digits > 0 && !text[digits];
        text += digits + 1;
    }
    return false;
}

/* Splits NAMESPACE::NAME:VERSION. */
static void add_transformation(struct records *records)
{
    static const char others[] = "-.+";
    const struct node *node = &records->nodes.node;
    const char *name = node->kind && *node->kind ? node->kind : "task";
    const char *colons = strstr(name, "::");
    if (colons && colons > name && colons[2]) {
        add_name(&records->part[RECORD_NAMESPACE], name, (size_t)(colons - name), others);
        name = colons + 2;
    }
    const char *colon = strrchr(name, ':');
    bool versioned = colon && colon > name && is_version(colon + 1);
    if (versioned)
        add_string(&records->part[RECORD_VERSION], colon + 1);
    add_name(&records->part[RECORD_NAME], name, versioned ? (size_t)(colon - name) : strlen(name),
             others);
}

/* A job that names its site and its program needs no entry in a catalog, and beats any. */
static void add_selector(struct records *records)
{
    const struct nodes *nodes = &records->nodes;
    const char *site = sheaf_task_text(nodes->flow, nodes->node.tasks.at[0], SHEAF_TASK_SITE);
    if (!site)
        site = sheaf_option_text(nodes->ctx, "site");
    records->site = site && *site ? site : "local";
    if (records->form == FROM_JOB_WITHOUT_SITE || is_subworkflow(records->form))
        return;
    add_profile(&records->part[RECORD_SELECTOR], "execution.site", records->site);
    if (records->program)
        add_profile(&records->part[RECORD_SELECTOR], "pfn", records->program);
}

/* Returns 1 the first time in this round that it is given a key, and 0 after that. */
static int take_key(struct records *records, const char *key, size_t length)
{
    uint32_t known = sheaf_names_count(records->keys);
    uint32_t code = sheaf_names_add(records->keys, key, length);
    if (code == SHEAF_NONE || SHEAF_RESERVE(records->nodes.ctx, records->key_round,
                                            records->key_capacity, (size_t)code + 1) < 0)
        return -1;
    bool is_new = code == known || records->key_round[code] != records->round;
    records->key_round[code] = records->round;
    return is_new;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether a key=value item can be a profile, by Pegasus's schema. */
static bool is_profile(const char *pair)
{
    const char *at = pair;
    while (is_alphanumeric(*at) || (*at && strchr("_.-", *at)))
        at++;
    return at > pair && *at == '=' && !starts_with(pair, "x-") && !starts_with(pair, ORIGIN_KEYS);
}

/* A table's other columns are the user's own, and one such as "style" would steer Pegasus. */
static bool is_clustering_profile(const char *pair)
{
    return is_profile(pair) && (starts_with(pair, "label=") || starts_with(pair, "clusters.") ||
                                starts_with(pair, "pmc_"));
}

/* Adds the lone task's wanted key=value items, but for the keys already seen in this round. The
 * last of a key wins, so they are taken backwards. */
static int add_pairs(struct records *records, enum sheaf_list_field field,
                     bool (*is_wanted)(const char *pair), struct sheaf_text *series)
{
    const struct sheaf_workflow *flow = records->nodes.flow;
    struct sheaf_span items = sheaf_task_list(flow, records->nodes.node.tasks.at[0], field);
    for (uint32_t i = items.count; i-- > 0;) {
        const char *pair = sheaf_list_text(flow, field, items.at[i]);
        if (!is_wanted(pair))
            continue;
        size_t length = strcspn(pair, "=");
        int is_new = take_key(records, pair, length);
        if (is_new < 0)
            return -1;
        if (is_new) {
            sheaf_text_add_bytes(series, pair, length);
            add_string(series, "");
            add_string(series, pair + length + 1);
        }
    }
    return 0;
}

static void add_runtime(struct sheaf_text *series, double seconds)
{
    int64_t microseconds = sheaf_microseconds(seconds);
    add_string(series, "runtime");
    sheaf_text_add(series, sheaf_show_integer(microseconds / SHEAF_SECOND).text);
    int64_t fraction = microseconds % SHEAF_SECOND;
    int digits = 6;
    for (; fraction > 0 && fraction % 10 == 0; digits--)
        fraction /= 10;
    if (fraction > 0)
        sheaf_text_printf(series, ".%0*d", digits, (int)fraction);
    add_string(series, "");
}

static int add_numbers_and_properties(struct records *records)
{
    static const char *const keys[] = {[SHEAF_TASK_RUNTIME] = "runtime",
                                       [SHEAF_TASK_CORES] = "cores",
                                       [SHEAF_TASK_MEMORY] = "memory",
                                       [SHEAF_TASK_GPUS] = "gpus"};
    const struct node *node = &records->nodes.node;
    struct sheaf_text *series = &records->part[RECORD_PEGASUS];
    records->round++;
    for (unsigned field = 0; field < sizeof keys / sizeof *keys; field++) {
        double value = node->number[field];
        if (take_key(records, keys[field], strlen(keys[field])) < 0)
            return -1;
        if (value < 0)
            continue;
        int64_t whole = field == SHEAF_TASK_MEMORY ? whole_megabytes(value) : (int64_t)ceil(value);
        if (field == SHEAF_TASK_RUNTIME)
            add_runtime(series, value);
        else
            add_profile(series, keys[field], sheaf_show_integer(whole).text);
    }
    if (node->number[SHEAF_TASK_TRIES] >= 1)
        add_profile(&records->part[RECORD_DAGMAN], "retry",
                    sheaf_show_integer((int64_t)node->number[SHEAF_TASK_TRIES] - 1).text);
    if (node->tasks.count > 1)
        return 0;
    bool from_pegasus = origin_of(records->nodes.flow, node->tasks.at[0]) != FROM_ELSEWHERE;
    return add_pairs(records, SHEAF_TASK_PROPERTIES,
                     from_pegasus ? is_profile : is_clustering_profile, series);
}

static int add_environment(struct records *records)
{
    records->round++;
    return add_pairs(records, SHEAF_TASK_ENV, is_profile, &records->part[RECORD_ENV]);
}

static bool is_utf8(const struct sheaf_text *series)
{
    for (size_t at = 0, length; at < series->length; at += length) {
        bool ascii = (uint8_t)series->data[at] < 0x80;
        length = ascii ? 1 : sheaf_utf8_length(series->data + at, series->length - at);
        if (length == 0)
            return false;
    }
    return true;
}

/* Makes a series ready to be written. Returns 1, or 0 if it is not UTF-8. */
static int escape_variables(struct records *records, struct sheaf_text *series)
{
    if (!sheaf_text_get(records->nodes.ctx, series))
        return -1;
    if (series->length == 0 || !memmem(series->data, series->length, "${", 2))
        return is_utf8(series);

    struct sheaf_text *escaped = &records->scratch;
    sheaf_text_clear(escaped);
    for (size_t at = 0; at < series->length; at++) {
        if (starts_with(series->data + at, "${"))
            sheaf_text_add(escaped, "\\");
        sheaf_text_add_bytes(escaped, series->data + at, 1);
    }
    struct sheaf_text unescaped = *series;
    *series = *escaped;
    *escaped = unescaped;
    return sheaf_text_get(records->nodes.ctx, series) ? is_utf8(series) : -1;
}

int records_get(struct records *records, uint32_t job)
{
    struct sheaf_text *part = records->part;
    for (unsigned i = 0; i < RECORD_PARTS; i++)
        sheaf_text_clear(&part[i]);
    if (nodes_select(&records->nodes, job) < 0 || add_record_command(records) < 0 ||
        add_numbers_and_properties(records) < 0 ||
        add_listed_files(records->staging, job, &part[RECORD_INPUTS], &part[RECORD_OUTPUTS]) < 0)
        return -1;
    if (records->form != FROM_ELSEWHERE && add_environment(records) < 0)
        return -1;
    if (!is_subworkflow(records->form))
        add_transformation(records);
    add_selector(records);
    for (unsigned i = 0; i < RECORD_PARTS; i++) {
        int valid = escape_variables(records, &part[i]);
        if (valid <= 0)
            return valid < 0 ? -1 : node_refuse(&records->nodes, "it has text that is not UTF-8");
    }
    return 0;
}

/* Catalogs. */

/* Adds the current job's transformation and site, if they are new to `seen`. */
static int add_entry(struct records *records, struct sheaf_names *seen)
{
    const char *entry[ENTRY_STRINGS] = {
        [ENTRY_SITE] = records->site, [ENTRY_PROGRAM] = records->program};
    for (unsigned i = ENTRY_NAMESPACE; i <= ENTRY_VERSION; i++)
        entry[i] = records->part[i].length > 0 ? records->part[i].data : "";
    struct sheaf_text *key = &records->scratch;
    sheaf_text_clear(key);
    for (unsigned i = ENTRY_NAMESPACE; i <= ENTRY_SITE; i++)
        sheaf_text_printf(key, "%s:", entry[i]);
    if (!sheaf_text_get(records->nodes.ctx, key))
        return -1;
    uint32_t known = sheaf_names_count(seen);
    uint32_t code = sheaf_names_add(seen, key->data, key->length);
    for (unsigned i = 0; code == known && i < ENTRY_STRINGS; i++)
        add_string(&records->transformations, entry[i]);
    return code == SHEAF_NONE ? -1 : 0;
}

/* The user's catalog must answer for these, so an entry here would mislead. */
static bool *find_kinds_without_program(const struct nodes *nodes)
{
    const struct sheaf_workflow *flow = nodes->flow;
    bool *found =
        sheaf_alloc(nodes->ctx, sheaf_text_code_limit(flow, SHEAF_TASK_KIND), sizeof *found);
    for (uint32_t task = 0; found && task < sheaf_task_count(flow); task++)
        if (needs_pegasus(origin_of(flow, task)) && !sheaf_task_property(flow, task, LOCATION_KEY))
            found[sheaf_task_text_code(flow, task, SHEAF_TASK_KIND)] = true;
    return found;
}

static int survey_job(struct records *records, uint32_t job, const bool *lacks_program,
                      struct sheaf_names *seen)
{
    const struct nodes *nodes = &records->nodes;
    const struct node *node = &nodes->node;
    if (records_get(records, job) < 0)
        return -1;
    uint32_t kind = sheaf_task_text_code(nodes->flow, node->tasks.at[0], SHEAF_TASK_KIND);
    if (node->tasks.count > 1 || !lacks_program[kind])
        return records->program ? add_entry(records, seen) : 0;
    if (!records->warned)
        sheaf_warn(nodes->ctx,
                   "Pegasus will need a transformation catalog: no program is known for \"%s\"",
                   node->kind ? node->kind : node->id);
    records->warned = true;
    return 0;
}

static int make_catalogs(struct records *records)
{
    struct sheaf_ctx *ctx = records->nodes.ctx;
    SHEAF_AUTOFREE bool *lacks_program = find_kinds_without_program(&records->nodes);
    struct sheaf_names *seen = lacks_program ? sheaf_names_new(ctx) : NULL;
    int result = seen ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < sheaf_job_count(records->nodes.plan); job++)
        result = survey_job(records, job, lacks_program, seen);
    sheaf_names_free(seen);
    if (result < 0 || escape_variables(records, &records->transformations) < 0 ||
        add_replicas(records->staging, records->directory, &records->replicas) < 0)
        return -1;
    int valid = escape_variables(records, &records->replicas);
    if (valid == 0)
        return sheaf_fail(ctx, "%s cannot hold the path of an input, which is not UTF-8",
                          sheaf_name(ctx));
    return valid < 0 ? -1 : 0;
}

static int choose_directory(struct records *records, struct sheaf_ctx *ctx)
{
    const char *option = sheaf_option_text(ctx, "directory");
    records->changes_directory = !option || strcmp(option, ".") != 0;
    if (option && records->changes_directory) {
        if (option[0] != '/')
            return sheaf_option_fail(ctx, "directory", "must be a whole path, or a dot");
        records->directory = sheaf_strdup(ctx, option);
        return records->directory ? 0 : -1;
    }
    records->directory = getcwd(NULL, 0);
    return records->directory ? 0 : sheaf_fail_system(ctx, errno, "the current directory");
}

int records_start(struct records *records, struct sheaf_ctx *ctx, const struct sheaf_plan *plan)
{
    *records = (struct records){.keys = sheaf_names_new(ctx)};
    if (!records->keys || nodes_start(&records->nodes, ctx, plan) < 0 ||
        choose_directory(records, ctx) < 0)
        return -1;
    const char *name = sheaf_workflow_name(records->nodes.flow);
    add_name(&records->workflow_name, name, strlen(name), "-");
    records->staging = staging_new(&records->nodes);
    if (!records->staging || !sheaf_text_get(ctx, &records->workflow_name))
        return -1;
    return make_catalogs(records);
}

void records_free(struct records *records)
{
    nodes_free(&records->nodes);
    for (unsigned part = 0; part < RECORD_PARTS; part++)
        sheaf_text_free(&records->part[part]);
    sheaf_text_free(&records->workflow_name);
    sheaf_text_free(&records->transformations);
    sheaf_text_free(&records->replicas);
    sheaf_text_free(&records->scratch);
    sheaf_text_free(&records->around.env);
    staging_free(records->staging);
    free(records->directory);
    sheaf_names_free(records->keys);
    free(records->key_round);
}
