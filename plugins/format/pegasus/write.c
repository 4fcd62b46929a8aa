/* Writing a plan as a Pegasus 5 workflow, through libyaml's emitter. */
#include "../pegasus-common/records.h"
#include "../pegasus-common/words.h"
#include "pegasus.h"
#include <errno.h>
#include <string.h>
#include <yaml.h>

/* After a failure the rest is dropped. Text is checked beforehand, so only memory can run out. */
struct emitter {
    yaml_emitter_t yaml;
    yaml_event_t event;
    bool failed;
};

/* `make` is the call that fills in the emitter's event. */
#define EMIT(self, make)                                                                           \
    ((self)->failed =                                                                              \
         (self)->failed || !(make) || !yaml_emitter_emit(&(self)->yaml, &(self)->event))

static int pass_on(void *out, unsigned char *bytes, size_t length)
{
    sheaf_output_write(out, bytes, length);
    return 1;
}

static void emit_scalar(struct emitter *self, const char *text, yaml_scalar_style_t style)
{
    EMIT(self, yaml_scalar_event_initialize(&self->event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1,
                                            style));
}

/* One of the format's own words. */
static void emit_word(struct emitter *self, const char *word)
{
    emit_scalar(self, word, YAML_PLAIN_SCALAR_STYLE);
}

/* Always quoted, so that no reader takes `no` or `007` for anything but text. Pegasus removes the
 * backslash of \${ before it parses, so that one must not be doubled, as double quotes would. */
static void emit_text(struct emitter *self, const char *text)
{
    bool has_escape = strstr(text, "${");
    emit_scalar(self, text,
                has_escape ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static void emit_member(struct emitter *self, const char *key, const char *text)
{
    emit_word(self, key);
    emit_text(self, text);
}

static void open_map(struct emitter *self, yaml_mapping_style_t style)
{
    EMIT(self, yaml_mapping_start_event_initialize(&self->event, NULL, NULL, 1, style));
}

static void close_map(struct emitter *self)
{
    EMIT(self, yaml_mapping_end_event_initialize(&self->event));
}

static void open_list(struct emitter *self, const char *key, yaml_sequence_style_t style)
{
    emit_word(self, key);
    EMIT(self, yaml_sequence_start_event_initialize(&self->event, NULL, NULL, 1, style));
}

static void close_list(struct emitter *self)
{
    EMIT(self, yaml_sequence_end_event_initialize(&self->event));
}

/* Of the parts that hold one string. */
static const char *const keys[] = {"namespace", "name",   "version", "file",
                                   "stdin",     "stdout", "stderr"};

static void emit_uses(struct emitter *self, const struct sheaf_text *names, bool output)
{
    FOR_EACH_STRING (name, names) {
        open_map(self, YAML_FLOW_MAPPING_STYLE);
        emit_member(self, "lfn", name);
        emit_word(self, "type");
        emit_word(self, output ? "output" : "input");
        if (output) { /* or else Pegasus might prune the job */
            emit_word(self, "stageOut");
            emit_word(self, "true");
        }
        close_map(self);
    }
}

static void emit_profiles(struct emitter *self, const struct sheaf_text *part)
{
    static const char *const namespaces[] = {"selector", "pegasus", "dagman", "env"};
    size_t length = 0;
    for (unsigned i = RECORD_SELECTOR; i <= RECORD_ENV; i++)
        length += part[i].length;
    if (length == 0)
        return;
    emit_word(self, "profiles");
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    for (unsigned i = 0; i < sizeof namespaces / sizeof *namespaces; i++) {
        if (part[RECORD_SELECTOR + i].length == 0)
            continue;
        emit_word(self, namespaces[i]);
        open_map(self, YAML_FLOW_MAPPING_STYLE);
        FOR_EACH_STRING (string, &part[RECORD_SELECTOR + i])
            emit_text(self, string);
        close_map(self);
    }
    close_map(self);
}

static const char *type_of(const struct records *records)
{
    if (records->form == FROM_PEGASUS_WORKFLOW)
        return "pegasusWorkflow";
    return records->form == FROM_CONDOR_WORKFLOW ? "condorWorkflow" : "job";
}

static void emit_job(struct emitter *self, const struct records *records)
{
    const struct sheaf_text *part = records->part;
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    emit_word(self, "type");
    emit_word(self, type_of(records));
    emit_member(self, "id", records->nodes.node.id);
    for (unsigned i = RECORD_NAMESPACE; i <= RECORD_FILE; i++)
        if (part[i].length > 0)
            emit_member(self, keys[i], part[i].data);

    bool merged = records->nodes.node.tasks.count > 1;
    open_list(self, "arguments", merged ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
    FOR_EACH_STRING (word, &part[RECORD_ARGUMENTS])
        emit_text(self, word);
    close_list(self);
    open_list(self, "uses", YAML_BLOCK_SEQUENCE_STYLE);
    emit_uses(self, &part[RECORD_INPUTS], false);
    emit_uses(self, &part[RECORD_OUTPUTS], true);
    close_list(self);
    /* After `uses`, because Pegasus forgets a stdin that comes before it. */
    for (unsigned i = RECORD_STDIN; i <= RECORD_STDERR; i++)
        if (part[i].length > 0)
            emit_member(self, keys[i], part[i].data);
    emit_profiles(self, part);
    close_map(self);
}

static void emit_children(struct emitter *self, const struct nodes *nodes, uint32_t job)
{
    struct sheaf_span children = sheaf_job_children(nodes->plan, job);
    if (children.count == 0)
        return;
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    emit_member(self, "id", node_id(nodes, job));
    open_list(self, "children", YAML_FLOW_SEQUENCE_STYLE);
    for (uint32_t i = 0; i < children.count; i++)
        emit_text(self, node_id(nodes, children.at[i]));
    close_list(self);
    close_map(self);
}

static void emit_transformations(struct emitter *self, const struct sheaf_text *entries)
{
    emit_word(self, "transformationCatalog");
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    open_list(self, "transformations", YAML_BLOCK_SEQUENCE_STYLE);
    const char *entry[ENTRY_STRINGS];
    for (size_t at = 0; take_strings(entries, &at, entry, ENTRY_STRINGS);) {
        open_map(self, YAML_BLOCK_MAPPING_STYLE);
        for (unsigned i = ENTRY_NAMESPACE; i <= ENTRY_VERSION; i++)
            if (*entry[i])
                emit_member(self, keys[i], entry[i]);
        open_list(self, "sites", YAML_FLOW_SEQUENCE_STYLE);
        open_map(self, YAML_FLOW_MAPPING_STYLE);
        emit_member(self, "name", entry[ENTRY_SITE]);
        emit_member(self, "pfn", entry[ENTRY_PROGRAM]);
        emit_member(self, "type", entry[ENTRY_PROGRAM][0] == '/' ? "installed" : "stageable");
        close_map(self);
        close_list(self);
        close_map(self);
    }
    close_list(self);
    close_map(self);
}

static void emit_replicas(struct emitter *self, const struct sheaf_text *replicas)
{
    emit_word(self, "replicaCatalog");
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    open_list(self, "replicas", YAML_BLOCK_SEQUENCE_STYLE);
    const char *replica[REPLICA_STRINGS];
    for (size_t at = 0; take_strings(replicas, &at, replica, REPLICA_STRINGS);) {
        open_map(self, YAML_BLOCK_MAPPING_STYLE);
        emit_member(self, "lfn", replica[REPLICA_NAME]);
        open_list(self, "pfns", YAML_FLOW_SEQUENCE_STYLE);
        open_map(self, YAML_FLOW_MAPPING_STYLE);
        emit_member(self, "site", replica[REPLICA_SITE]);
        emit_member(self, "pfn", replica[REPLICA_URL]);
        close_map(self);
        close_list(self);
        close_map(self);
    }
    close_list(self);
    close_map(self);
}

static int emit_workflow(struct emitter *self, struct records *records)
{
    uint32_t count = sheaf_job_count(records->nodes.plan);
    EMIT(self, yaml_stream_start_event_initialize(&self->event, YAML_UTF8_ENCODING));
    EMIT(self, yaml_document_start_event_initialize(&self->event, NULL, NULL, NULL, 1));
    open_map(self, YAML_BLOCK_MAPPING_STYLE);
    emit_member(self, "pegasus", "5.0");
    emit_member(self, "name", records->workflow_name.data);
    if (records->replicas.length > 0)
        emit_replicas(self, &records->replicas);
    if (records->transformations.length > 0)
        emit_transformations(self, &records->transformations);
    open_list(self, "jobs", YAML_BLOCK_SEQUENCE_STYLE);
    for (uint32_t job = 0; job < count; job++) {
        if (records_get(records, job) < 0)
            return -1;
        emit_job(self, records);
    }
    close_list(self);
    open_list(self, "jobDependencies", YAML_BLOCK_SEQUENCE_STYLE);
    for (uint32_t job = 0; job < count; job++)
        emit_children(self, &records->nodes, job);
    close_list(self);
    close_map(self);
    EMIT(self, yaml_document_end_event_initialize(&self->event, 1));
    EMIT(self, yaml_stream_end_event_initialize(&self->event));
    return 0;
}

int pegasus_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out)
{
    struct emitter self = {0};
    if (!yaml_emitter_initialize(&self.yaml))
        return sheaf_fail_system(ctx, ENOMEM, "cannot write YAML");
    yaml_emitter_set_output(&self.yaml, pass_on, out);
    yaml_emitter_set_unicode(&self.yaml, 1);
    yaml_emitter_set_width(&self.yaml, -1);

    struct records records;
    int result = records_start(&records, ctx, plan) < 0 ? -1 : emit_workflow(&self, &records);
    records_free(&records);
    yaml_emitter_delete(&self.yaml);
    return self.failed ? sheaf_fail_system(ctx, ENOMEM, "cannot write YAML") : result;
}
