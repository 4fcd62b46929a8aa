#include "draft.h"
#include "origin.h"
#include "words.h"
#include <string.h>
#include <strings.h>

int draft_start(struct draft *draft, struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    *draft = (struct draft){
        .ctx = ctx, .flow = flow, .catalog = catalog_new(ctx), .edges = {.ctx = ctx, .flow = flow}};
    if (sheaf_option_bool(ctx, "infer") && !(draft->edges.files = sheaf_names_new(ctx)))
        return -1;
    return draft->catalog ? 0 : -1;
}

static void for_each_text(struct job *job, void (*apply)(struct sheaf_text *text))
{
    struct sheaf_text *texts[] = {&job->id,         &job->file,       &job->arguments,
                                  &job->streams[0], &job->streams[1], &job->streams[2],
                                  &job->inputs,     &job->outputs};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i]->data)
            apply(texts[i]);
}

void draft_free(struct draft *draft)
{
    catalog_free(draft->catalog);
    settings_free(&draft->defaults);
    for_each_text(&draft->job, sheaf_text_free);
    transformation_name_free(&draft->job.name);
    settings_free(&draft->job.settings);
    sheaf_text_free(&draft->records);
    sheaf_text_free(&draft->replicas);
    sheaf_text_free(&draft->scratch);
    file_edges_free(&draft->edges);
}

void draft_begin_job(struct draft *draft, struct source *source)
{
    struct job *job = &draft->job;
    job->line = source->line;
    job->is_subworkflow = job->is_condor_dag = false;
    for_each_text(job, sheaf_text_clear);
    transformation_name_clear(&job->name);
    settings_clear(&job->settings);
    source->settings = &job->settings;
}

int draft_use_file(struct draft *draft, struct source *source, const char *name, const char *link)
{
    if (!*name)
        return source_fail(source, "a file that a job uses has no name");
    if (strcasecmp(link, "input") == 0) {
        add_string(&draft->job.inputs, name);
    } else if (strcasecmp(link, "output") == 0) {
        add_string(&draft->job.outputs, name);
    } else if (strcasecmp(link, "inout") == 0) {
        add_string(&draft->job.inputs, name);
        add_string(&draft->job.outputs, name);
    } else if (strcasecmp(link, "checkpoint") != 0 && strcasecmp(link, "none") != 0) {
        return source_fail(source,
                           "the file \"%s\" is used as \"%s\", not as input, output or "
                           "checkpoint",
                           name, link);
    }
    return 0;
}

static int add_files(struct draft *draft, uint32_t task, enum sheaf_list_field field,
                     const struct sheaf_text *names)
{
    if (!sheaf_text_get(draft->ctx, names))
        return -1;
    FOR_EACH_STRING (name, names)
        if (sheaf_task_append(draft->flow, task, field, name) < 0 ||
            file_edges_note_use(&draft->edges, task, field, name) < 0)
            return -1;
    return 0;
}

static int keep_arguments(struct draft *draft)
{
    struct job *job = &draft->job;
    struct word_reader words = {.at = job->arguments.data, .quoting = CLUSTER_QUOTING};
    sheaf_text_clear(&draft->scratch);
    add_remaining_words(&words, &draft->scratch);
    const char *quoted = sheaf_text_get(draft->ctx, &draft->scratch);
    if (!quoted)
        return -1;
    if (*quoted)
        settings_add_text(&job->settings, SETTING_ARGUMENTS, quoted);
    if (words.unclosed)
        settings_add_text(&job->settings, SETTING_OPEN_QUOTE, "");
    return 0;
}

/* Keeps what resolve_tasks() needs. */
static int keep_settings(struct draft *draft)
{
    struct job *job = &draft->job;
    if (job->is_subworkflow)
        settings_add_text(&job->settings, SETTING_SUBWORKFLOW, text_of(&job->file));
    if (job->is_condor_dag)
        settings_add_text(&job->settings, SETTING_CONDOR_DAG, "");
    if (job->arguments.length > 0 && keep_arguments(draft) < 0)
        return -1;
    const char *records = sheaf_text_get(draft->ctx, &job->settings.records);
    if (!records)
        return -1;
    sheaf_text_add_bytes(&draft->records, records, job->settings.records.length + 1);
    return sheaf_text_get(draft->ctx, &draft->records) ? 0 : -1;
}

int draft_end_job(struct draft *draft, struct source *source)
{
    struct job *job = &draft->job;
    source->settings = NULL;
    if (job->id.length == 0)
        return sheaf_fail_at(draft->ctx, source->name, job->line, "a job has no id");
    uint32_t task = sheaf_task_add(draft->flow, job->id.data, job->line);
    if (task == SHEAF_NONE)
        return -1;

    /* A sub-workflow's kind is its own, so that nothing is merged with it for being alike. */
    const char *kind = job->id.data;
    if (!job->is_subworkflow && job->name.name.length == 0)
        return sheaf_task_fail(draft->ctx, draft->flow, task, "has no name");
    if (!job->is_subworkflow &&
        !(kind = transformation_kind(draft->ctx, &job->name, &draft->scratch)))
        return -1;
    for (unsigned stream = 0; stream < STREAMS; stream++)
        if (job->streams[stream].length > 0)
            sheaf_task_set_text(draft->flow, task, SHEAF_TASK_STDIN + stream,
                                job->streams[stream].data);
    if (sheaf_task_set_text(draft->flow, task, SHEAF_TASK_KIND, kind) < 0 ||
        add_files(draft, task, SHEAF_TASK_INPUTS, &job->inputs) < 0 ||
        add_files(draft, task, SHEAF_TASK_OUTPUTS, &job->outputs) < 0)
        return -1;
    return keep_settings(draft);
}

void draft_add_replica(struct draft *draft, const char *name, const char *site, const char *url)
{
    bool has_unset_variable = strstr(url, "${");
    if (!*url || has_unset_variable || strchr(name, '\n') || strchr(site, '\n'))
        return;
    sheaf_text_printf(&draft->replicas, "%s\n%s\n", name, *site ? site : "local");
    add_string(&draft->replicas, url);
}

static int keep_replicas(struct draft *draft)
{
    if (!sheaf_text_get(draft->ctx, &draft->replicas))
        return -1;
    if (sheaf_task_count(draft->flow) == 0)
        return 0;
    FOR_EACH_STRING (replica, &draft->replicas)
        if (sheaf_task_append_pair(draft->flow, 0, SHEAF_TASK_PROPERTIES, REPLICA_KEY, replica) < 0)
            return -1;
    return 0;
}

uint32_t draft_find_shared(struct draft *draft, const char *id)
{
    /* Lists mostly follow the order of the jobs, and looking there spares a miss in the cache. */
    uint32_t task = draft->next_shared;
    if (task >= sheaf_task_count(draft->flow) || !same_word(id, sheaf_task_id(draft->flow, task)))
        task = sheaf_task_find(draft->flow, id);
    draft->next_shared = task + 1;
    return task;
}

static bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && (text[length] == ' ' || text[length] == '\t');
}

static int read_catalog(struct draft *draft, struct sheaf_input *in, catalog_reader *read_xml)
{
    const char *bytes;
    ssize_t length = sheaf_input_expect_text(in) < 0 ? -1 : sheaf_input_peek(in, 1 << 16, &bytes);
    SHEAF_AUTOFREE char *head =
        length < 0 ? NULL : sheaf_asprintf(draft->ctx, "%.*s", (int)length, length ? bytes : "");
    if (!head)
        return -1;
    const char *start = first_statement(head);
    if (!*start || starts_with_word(start, "tr") || starts_with_word(start, "cont"))
        return catalog_read_text(draft->ctx, in, draft->catalog);
    if (*start != '<')
        return catalog_read_yaml(draft->ctx, in, draft->catalog);
    if (read_xml)
        return read_xml(draft->ctx, in, draft->catalog);
    return sheaf_fail_at(draft->ctx, sheaf_input_name(in), 0,
                         "a catalog in XML goes with a DAX; this workflow needs one in YAML");
}

static int read_catalog_option(struct draft *draft, const char *key, catalog_reader *read_xml)
{
    const char *path = sheaf_option_text(draft->ctx, key);
    if (!path || !*path)
        return 0;
    struct sheaf_input *in = sheaf_input_open(draft->ctx, path);
    if (!in)
        return -1;
    int result = read_catalog(draft, in, read_xml);
    sheaf_input_close(in);
    return result;
}

int draft_finish(struct draft *draft, catalog_reader *read_xml)
{
    if (read_catalog_option(draft, "catalog", read_xml) < 0 ||
        read_catalog_option(draft, "sites", read_xml) < 0 || file_edges_infer(&draft->edges) < 0 ||
        keep_replicas(draft) < 0)
        return -1;
    /* Commands are about to take as much room again. */
    file_edges_free(&draft->edges);
    return resolve_tasks(draft);
}
