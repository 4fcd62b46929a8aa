#include "records.h"
#include "words.h"
#include <math.h>
#include <sheaf/cost.h>
#include <string.h>

void record_add(struct sheaf_text *series, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (const char *found; (found = memmem(bytes, (size_t)(end - bytes), "${", 2));) {
        sheaf_text_add_bytes(series, bytes, (size_t)(found - bytes));
        sheaf_text_add(series, "\\${");
        bytes = found + 2;
    }
    sheaf_text_add_bytes(series, bytes, (size_t)(end - bytes));
    add_string(series, "");
}

static void add_text(struct sheaf_text *series, const char *text)
{
    record_add(series, text, strlen(text));
}

static void add_profile(struct sheaf_text *series, const char *key, const char *value)
{
    add_text(series, key);
    add_text(series, value);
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

int records_start(struct records *records, struct sheaf_ctx *ctx, const struct sheaf_plan *plan)
{
    *records = (struct records){.keys = sheaf_names_new(ctx)};
    if (!records->keys || nodes_start(&records->nodes, ctx, plan, true) < 0)
        return -1;
    const char *name = sheaf_workflow_name(records->nodes.flow);
    sheaf_text_add_printable(&records->scratch, name, strlen(name));
    if (!(name = sheaf_text_get(ctx, &records->scratch)))
        return -1;
    add_text(&records->workflow_name, name);
    return sheaf_text_get(ctx, &records->workflow_name) ? find_writers(records) : -1;
}

void records_free(struct records *records)
{
    nodes_free(&records->nodes);
    for (unsigned part = 0; part < RECORD_PARTS; part++)
        sheaf_text_free(&records->part[part]);
    sheaf_text_free(&records->workflow_name);
    sheaf_text_free(&records->scratch);
    sheaf_names_free(records->keys);
    free(records->key_round);
    free(records->writer_of_output);
    free(records->writer_of_input);
    free(records->output_listed);
    free(records->input_listed);
}

/* Splits NAMESPACE::NAME:VERSION so that joining the parts gives it back. */
static void add_transformation(struct records *records)
{
    const struct node *node = &records->nodes.node;
    const char *name = node->kind && *node->kind ? node->kind : "task";
    const char *colons = strstr(name, "::");
    if (colons && colons > name && colons[2]) {
        record_add(&records->part[RECORD_NAMESPACE], name, (size_t)(colons - name));
        name = colons + 2;
    }
    const char *colon = strrchr(name, ':');
    bool versioned = colon && colon > name && colon[1];
    if (versioned)
        add_text(&records->part[RECORD_VERSION], colon + 1);
    record_add(&records->part[RECORD_NAME], name,
               versioned ? (size_t)(colon - name) : strlen(name));
}

static int add_command(struct records *records)
{
    const struct nodes *nodes = &records->nodes;
    const struct node *node = &nodes->node;
    const char *site = sheaf_task_text(nodes->flow, node->tasks.at[0], SHEAF_TASK_SITE);
    /* A pfn is a whole path; env finds any other program. */
    const char *program = node->words.data;
    bool whole_path = program[0] == '/' && (uint8_t)strchr(program, '\0')[-1] > ' ';
    add_profile(&records->part[RECORD_SELECTOR], "execution.site", site ? site : "local");
    add_profile(&records->part[RECORD_SELECTOR], "pfn", whole_path ? program : "/usr/bin/env");

    FOR_EACH_STRING (word, &node->words) {
        if (word == program && whole_path)
            continue;
        sheaf_text_clear(&records->scratch);
        sheaf_text_add_word(&records->scratch, word);
        if (!sheaf_text_get(nodes->ctx, &records->scratch))
            return -1;
        add_text(&records->part[RECORD_ARGUMENTS], records->scratch.data);
    }
    if (records->part[RECORD_ARGUMENTS].length > SHEAF_MAX_LINE)
        return node_refuse(nodes, "its arguments would be over %s long; make smaller jobs",
                           sheaf_show_size(SHEAF_MAX_LINE).text);
    return 0;
}

/* Returns 1 the first time in this round that it is given a key, and 0 after that. */
static int is_new_key(struct records *records, const char *key, size_t length)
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

/* Adds the lone task's key=value items, but for the keys already seen in this round. The last of a
 * key wins, so they are taken backwards. */
static int add_pairs(struct records *records, enum sheaf_list_field field,
                     struct sheaf_text *series)
{
    const struct sheaf_workflow *flow = records->nodes.flow;
    struct sheaf_span items = sheaf_task_list(flow, records->nodes.node.tasks.at[0], field);
    for (uint32_t i = items.count; i-- > 0;) {
        const char *pair = sheaf_list_text(flow, field, items.at[i]);
        size_t length = strcspn(pair, "=");
        int is_new = is_new_key(records, pair, length);
        if (is_new < 0)
            return -1;
        if (is_new && length > 0 && pair[length]) {
            record_add(series, pair, length);
            add_text(series, pair + length + 1);
        }
    }
    return 0;
}

static void add_runtime(struct sheaf_text *series, double seconds)
{
    int64_t microseconds = sheaf_microseconds(seconds);
    add_text(series, "runtime");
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
        if (is_new_key(records, keys[field], strlen(keys[field])) < 0)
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
    return node->tasks.count == 1 ? add_pairs(records, SHEAF_TASK_PROPERTIES, series) : 0;
}

static int add_environment_and_streams(struct records *records)
{
    const struct nodes *nodes = &records->nodes;
    for (unsigned stream = 0; stream < 3; stream++) {
        const char *file =
            sheaf_task_text(nodes->flow, nodes->node.tasks.at[0], SHEAF_TASK_STDIN + stream);
        if (file)
            add_text(&records->part[RECORD_STDIN + stream], file);
    }
    records->round++;
    return add_pairs(records, SHEAF_TASK_ENV, &records->part[RECORD_ENV]);
}

int records_get(struct records *records, uint32_t job)
{
    for (unsigned part = 0; part < RECORD_PARTS; part++)
        sheaf_text_clear(&records->part[part]);
    if (nodes_get(&records->nodes, job) < 0 || add_command(records) < 0 ||
        add_numbers_and_properties(records) < 0 ||
        (records->nodes.node.uses_fields && add_environment_and_streams(records) < 0))
        return -1;
    add_transformation(records);
    add_record_files(records);
    for (unsigned part = 0; part < RECORD_PARTS; part++) {
        if (!sheaf_text_get(records->nodes.ctx, &records->part[part]))
            return -1;
        if (!is_utf8(&records->part[part]))
            return node_refuse(&records->nodes, "it has text that is not UTF-8");
    }
    return 0;
}
