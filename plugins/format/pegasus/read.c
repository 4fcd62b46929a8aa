/* Reading a Pegasus 5 workflow. Keys may come in any order. */
#include "../pegasus-common/draft.h"
#include "../pegasus-common/words.h"
#include "../pegasus-common/yaml_reader.h"
#include "pegasus.h"
#include <strings.h>

struct document {
    struct draft draft;
    bool has_jobs;
    struct sheaf_text text, link;
    struct sheaf_text parent, children; /* of a dependency; each child and its NUL */
    struct sheaf_text site, url;        /* of one copy of a file */
    struct sheaf_text copies;           /* the site and URL of each, with their NULs */
};

static int read_argument(struct yaml_reader *reader, void *data)
{
    struct sheaf_text *arguments = data;
    if (reader->at != AT_SCALAR)
        return source_fail(&reader->source, "an argument must be text, not a list or a map");
    if (arguments->length > 0 && source_append(&reader->source, arguments, " ", 1) < 0)
        return -1;
    return source_expand(&reader->source, arguments, reader->text, reader->length);
}

static int read_use_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    if (key == 0)
        return read_text(reader, "lfn", &self->text);
    return key == 1 ? read_text(reader, "type", &self->link) : skip_value(reader);
}

static int read_use(struct yaml_reader *reader, void *data)
{
    static const char *const keys[] = {
        "lfn",         "type",     "stageOut",  "registerReplica", "optional",   "size", "bypass",
        "forPlanning", "metadata", "namespace", "version",         "executable", NULL};
    struct document *self = data;
    sheaf_text_clear(&self->text);
    sheaf_text_clear(&self->link);
    if (read_map(reader, "a file that a job uses", keys, read_use_member, self) < 0)
        return -1;
    return draft_use_file(&self->draft, &reader->source, text_of(&self->text),
                          text_of(&self->link));
}

static int read_job_type(struct yaml_reader *reader, struct document *self)
{
    if (read_text(reader, "type", &self->text) < 0)
        return -1;
    const char *type = text_of(&self->text);
    if (strcasecmp(type, "job") == 0)
        return 0;
    self->draft.job.is_subworkflow = true;
    self->draft.job.is_condor_dag = strcasecmp(type, "condorWorkflow") == 0;
    if (self->draft.job.is_condor_dag || strcasecmp(type, "pegasusWorkflow") == 0)
        return 0;
    return source_fail(&reader->source,
                       "a job's type is \"%s\", not job, pegasusWorkflow or condorWorkflow", type);
}

enum {
    ID,
    NAME,
    NAMESPACE,
    VERSION,
    FILE_,
    STDIN,
    STDOUT,
    STDERR,
    TYPE,
    ARGUMENTS,
    USES,
    PROFILES
};
static const char *const job_keys[] = {
    "id",   "name",      "namespace", "version",  "file",     "stdin", "stdout",    "stderr",
    "type", "arguments", "uses",      "profiles", "metadata", "hooks", "nodeLabel", NULL};

static int read_job_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    struct job *job = &self->draft.job;
    struct sheaf_text *const texts[] = {
        [ID] = &job->id,
        [NAME] = &job->name.name,
        [NAMESPACE] = &job->name.namespace,
        [VERSION] = &job->name.version,
        [FILE_] = &job->file,
        [STDIN] = &job->streams[0],
        [STDOUT] = &job->streams[1],
        [STDERR] = &job->streams[2],
    };
    switch (key) {
    case TYPE:
        return read_job_type(reader, self);
    case ARGUMENTS:
        return read_list(reader, "arguments", read_argument, &job->arguments);
    case USES:
        return read_list(reader, "uses", read_use, self);
    case PROFILES:
        return read_profiles(reader);
    default:
        return key <= STDERR ? read_text(reader, job_keys[key], texts[key]) : skip_value(reader);
    }
}

static int read_job(struct yaml_reader *reader, void *data)
{
    struct document *self = data;
    draft_begin_job(&self->draft, &reader->source);
    if (read_map(reader, "a job", job_keys, read_job_member, self) < 0)
        return -1;
    return draft_end_job(&self->draft, &reader->source);
}

static int read_child(struct yaml_reader *reader, void *data)
{
    struct document *self = data;
    if (read_text(reader, "a child", &self->text) < 0)
        return -1;
    add_string(&self->children, text_of(&self->text));
    return 0;
}

static int read_dependency_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    return key == 0 ? read_text(reader, "id", &self->parent)
                    : read_list(reader, "children", read_child, self);
}

static int read_dependency(struct yaml_reader *reader, void *data)
{
    static const char *const keys[] = {"id", "children", NULL};
    struct document *self = data;
    struct source *source = &reader->source;
    uint64_t line = source->line;
    sheaf_text_clear(&self->parent);
    sheaf_text_clear(&self->children);
    if (read_map(reader, "a dependency", keys, read_dependency_member, self) < 0)
        return -1;
    if (self->parent.length == 0)
        return sheaf_fail_at(source->ctx, source->name, line, "a dependency has no id");

    if (!sheaf_text_get(source->ctx, &self->children))
        return -1;
    struct sheaf_workflow *flow = self->draft.flow;
    uint32_t parent = draft_find_shared(&self->draft, self->parent.data);
    FOR_EACH_STRING (id, &self->children) {
        uint32_t child = parent == SHEAF_NONE ? SHEAF_NONE : sheaf_task_find(flow, id);
        if ((child == SHEAF_NONE ? sheaf_edge_add_ids(flow, self->parent.data, id, line)
                                 : file_edges_declare(&self->draft.edges, parent, child)) < 0)
            return -1;
    }
    return 0;
}

/* Replicas matter only to a writer, so what has another shape is passed over. */
static int read_replica_part(struct yaml_reader *reader, const char *const *keys,
                             member_fn *read_member, void *data)
{
    return reader->at == AT_MAP ? read_map(reader, "a replica", keys, read_member, data)
                                : skip_value(reader);
}

static int read_copy_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    if (reader->at != AT_SCALAR)
        return skip_value(reader);
    return read_text(reader, "a replica", key == 0 ? &self->site : &self->url);
}

static int read_copy(struct yaml_reader *reader, void *data)
{
    static const char *const keys[] = {"site", "pfn", NULL};
    struct document *self = data;
    sheaf_text_clear(&self->site);
    sheaf_text_clear(&self->url);
    if (read_replica_part(reader, keys, read_copy_member, self) < 0)
        return -1;
    add_string(&self->copies, text_of(&self->site));
    add_string(&self->copies, text_of(&self->url));
    return sheaf_text_get(reader->source.ctx, &self->copies) ? 0 : -1;
}

static int read_replica_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    if (key == 0 && reader->at == AT_SCALAR)
        return read_text(reader, "lfn", &self->text);
    if (key == 1 && reader->at == AT_LIST)
        return read_list(reader, "pfns", read_copy, self);
    return skip_value(reader);
}

static int read_replica(struct yaml_reader *reader, void *data)
{
    static const char *const keys[] = {"lfn",      "pfns", "regex", "checksum",
                                       "metadata", "pfn",  "site",  NULL};
    struct document *self = data;
    sheaf_text_clear(&self->text);
    sheaf_text_clear(&self->copies);
    if (read_replica_part(reader, keys, read_replica_member, self) < 0)
        return -1;
    FOR_EACH_STRING (string, &self->copies) {
        const char *site = string;
        string = next_string(string);
        draft_add_replica(&self->draft, text_of(&self->text), site, string);
    }
    return 0;
}

static int read_replica_catalog_member(struct yaml_reader *reader, unsigned key, void *data)
{
    if (key == 0 && reader->at == AT_LIST)
        return read_list(reader, "replicas", read_replica, data);
    return skip_value(reader);
}

static int read_version(struct yaml_reader *reader, struct document *self)
{
    if (read_text(reader, "pegasus", &self->text) < 0)
        return -1;
    const char *version = text_of(&self->text);
    if (version[0] == '5' && (version[1] == '.' || version[1] == '\0'))
        return 0;
    return source_fail(&reader->source, "this is for Pegasus \"%s\", but only 5.x is read",
                       version);
}

enum { PEGASUS, TITLE, JOBS, DEPENDENCIES, TRANSFORMATIONS, SITES, DEFAULTS, REPLICAS };
static const char *const replica_catalog_keys[] = {"replicas", "pegasus", NULL};
static const char *const workflow_keys[] = {
    "pegasus",     "name",     "jobs",           "jobDependencies", "transformationCatalog",
    "siteCatalog", "profiles", "replicaCatalog", "metadata",        "hooks",
    NULL};

static int read_workflow_member(struct yaml_reader *reader, unsigned key, void *data)
{
    struct document *self = data;
    reader->source.settings = key == DEFAULTS ? &self->draft.defaults : NULL;
    switch (key) {
    case PEGASUS:
        return read_version(reader, self);
    case TITLE:
        if (read_text(reader, "name", &self->text) < 0)
            return -1;
        return self->text.length ? sheaf_workflow_set_name(self->draft.flow, self->text.data) : 0;
    case JOBS:
        self->has_jobs = true;
        return read_list(reader, "jobs", read_job, self);
    case DEPENDENCIES:
        return read_list(reader, "jobDependencies", read_dependency, self);
    case TRANSFORMATIONS:
    case SITES:
        return read_yaml_catalog(reader, self->draft.catalog);
    case REPLICAS:
        return read_replica_part(reader, replica_catalog_keys, read_replica_catalog_member, self);
    case DEFAULTS:
        return read_profiles(reader);
    default:
        return skip_value(reader);
    }
}

static int read_workflow(struct yaml_reader *reader, void *data)
{
    struct document *self = data;
    if (read_map(reader, "a Pegasus workflow", workflow_keys, read_workflow_member, self) < 0)
        return -1;
    if (!self->has_jobs)
        return sheaf_fail_at(reader->source.ctx, reader->source.name, 0,
                             "there is no \"jobs\" key, so this is not a Pegasus workflow");
    return 0;
}

int pegasus_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct document self = {0};
    int result = draft_start(&self.draft, ctx, flow);
    if (result == 0)
        result = read_yaml_document(ctx, in, read_workflow, &self);
    if (result == 0)
        result = draft_finish(&self.draft, NULL);
    draft_free(&self.draft);
    sheaf_text_free(&self.text);
    sheaf_text_free(&self.link);
    sheaf_text_free(&self.parent);
    sheaf_text_free(&self.children);
    sheaf_text_free(&self.site);
    sheaf_text_free(&self.url);
    sheaf_text_free(&self.copies);
    return result;
}
