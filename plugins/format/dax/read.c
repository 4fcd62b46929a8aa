/* Reading a DAX. Both spellings, before 3.2 and since, are taken whatever the file's version. */
#include "dax.h"
#include "document.h"
#include <string.h>

static int read_transformation_name(struct xml_reader *reader, struct transformation_name *name)
{
    if (read_attribute(reader, "namespace", &name->namespace) < 0 ||
        read_attribute(reader, "version", &name->version) < 0)
        return -1;
    return read_attribute(reader, "name", &name->name);
}

/* Jobs and edges. */

static int start_job(struct xml_reader *reader)
{
    struct document *self = reader->data;
    struct job *job = &self->draft->job;
    draft_begin_job(self->draft, &reader->source);
    if (read_attribute(reader, "id", &job->id) < 0 ||
        read_transformation_name(reader, &job->name) < 0 ||
        read_attribute(reader, "runtime", &self->text) < 0)
        return -1;
    /* Generated 2.x workflows carry this estimate, and some of theirs are negative. */
    double runtime;
    if (self->text.length > 0 && sheaf_parse_real(self->text.data, &runtime) && runtime >= 0)
        settings_add_number(&job->settings, SHEAF_TASK_RUNTIME, FALLBACK, runtime);
    return 0;
}

static int start_subworkflow(struct xml_reader *reader)
{
    struct job *job = &((struct document *)reader->data)->draft->job;
    if (start_job(reader) < 0)
        return -1;
    job->is_subworkflow = true;
    return read_attribute(reader, "file", &job->file);
}

static int start_dag(struct xml_reader *reader)
{
    int result = start_subworkflow(reader);
    ((struct document *)reader->data)->draft->job.is_condor_dag = true;
    return result;
}

static int end_job(struct xml_reader *reader)
{
    return draft_end_job(((struct document *)reader->data)->draft, &reader->source);
}

static int read_stream(struct xml_reader *reader, unsigned stream)
{
    return read_file_name(reader, &((struct document *)reader->data)->draft->job.streams[stream]);
}

static int start_stdin(struct xml_reader *reader)
{
    return read_stream(reader, 0);
}

static int start_stdout(struct xml_reader *reader)
{
    return read_stream(reader, 1);
}

static int start_stderr(struct xml_reader *reader)
{
    return read_stream(reader, 2);
}

static int start_uses(struct xml_reader *reader)
{
    struct document *self = reader->data;
    int linked = read_attribute(reader, "link", &self->link);
    if (linked < 0 || read_file_name(reader, &self->text) < 0)
        return -1;
    return draft_use_file(self->draft, &reader->source, text_of(&self->text),
                          linked ? text_of(&self->link) : "none");
}

static int start_child(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (require_attribute(reader, "child", "ref", &self->child) < 0)
        return -1;
    self->child_task = draft_find_shared(self->draft, self->child.data);
    return 0;
}

static int start_parent(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (require_attribute(reader, "parent", "ref", &self->text) < 0)
        return -1;
    struct sheaf_workflow *flow = self->draft->flow;
    uint32_t parent = sheaf_task_find(flow, self->text.data);
    if (parent != SHEAF_NONE && self->child_task != SHEAF_NONE)
        return file_edges_declare(&self->draft->edges, parent, self->child_task);
    return sheaf_edge_add_ids(flow, self->text.data, self->child.data, reader->source.line);
}

/* Catalogs. */

static int start_executable(struct xml_reader *reader)
{
    struct document *self = reader->data;
    settings_clear(&self->shared);
    reader->source.settings = &self->shared;
    if (read_transformation_name(reader, &self->executable) < 0)
        return -1;
    return self->executable.name.length ? 0
                                        : source_fail(&reader->source, "<executable> has no name");
}

static int end_executable(struct xml_reader *reader)
{
    struct document *self = reader->data;
    reader->source.settings = NULL;
    const char *kind = transformation_kind(reader->source.ctx, &self->executable, &self->text);
    return catalog_end_transformation(self->catalog, kind, &self->shared);
}

static int start_pfn(struct xml_reader *reader)
{
    struct document *self = reader->data;
    settings_clear(&self->entry);
    reader->source.settings = &self->entry;
    if (require_attribute(reader, "pfn", "url", &self->text) < 0)
        return -1;
    settings_add_text(&self->entry, SETTING_PROGRAM, self->text.data);
    return read_attribute(reader, "site", &self->site);
}

static int end_pfn(struct xml_reader *reader)
{
    struct document *self = reader->data;
    reader->source.settings = &self->shared;
    return catalog_add_entry(self->catalog, text_of(&self->site), &self->entry);
}

static int start_replica(struct xml_reader *reader)
{
    struct document *self = reader->data;
    return read_attribute(reader, "name", &self->replica);
}

static int start_copy(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (read_attribute(reader, "url", &self->text) < 0 ||
        read_attribute(reader, "site", &self->site) < 0)
        return -1;
    draft_add_replica(self->draft, text_of(&self->replica), text_of(&self->site),
                      text_of(&self->text));
    return 0;
}

static int start_site(struct xml_reader *reader)
{
    struct document *self = reader->data;
    settings_clear(&self->entry);
    reader->source.settings = &self->entry;
    return require_attribute(reader, "site", "handle", &self->site);
}

static int end_site(struct xml_reader *reader)
{
    struct document *self = reader->data;
    return catalog_add_site(self->catalog, self->site.data, &self->entry);
}

static int start_adag(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (read_attribute(reader, "version", &self->text) < 0)
        return -1;
    reader->source.literal = self->text.length > 0 && strcmp(self->text.data, "3.2") < 0;
    if (read_attribute(reader, "name", &self->text) < 0)
        return -1;
    return self->text.length ? sheaf_workflow_set_name(self->draft->flow, self->text.data) : 0;
}

/* The grammar. */

#define PROFILE                                                                                    \
    {                                                                                              \
        "profile", start_profile, end_profile, in_text, .has_text = true                           \
    }

static const struct element in_job[] = {
    {"uses", .start = start_uses},
    {"argument", start_argument, add_piece, in_text, .has_text = true},
    PROFILE,
    {"stdin", .start = start_stdin},
    {"stdout", .start = start_stdout},
    {"stderr", .start = start_stderr},
    {.name = "metadata"},
    {.name = "invoke"},
    {0},
};
static const struct element in_child[] = {{"parent", .start = start_parent}, {0}};
static const struct element in_pfn[] = {PROFILE, {0}};
static const struct element in_executable[] = {{"pfn", start_pfn, end_pfn, .children = in_pfn},
                                               PROFILE,
                                               {.name = "metadata"},
                                               {.name = "invoke"},
                                               {0}};
static const struct element in_file[] = {
    {"pfn", .start = start_copy}, {.name = "profile"}, {.name = "metadata"}, {0}};
static const struct element in_adag[] = {
    {"job", start_job, end_job, .children = in_job},
    {"child", start_child, .children = in_child},
    {"dax", start_subworkflow, end_job, .children = in_job},
    {"dag", start_dag, end_job, .children = in_job},
    {"executable", start_executable, end_executable, .children = in_executable},
    {"file", start_replica, .children = in_file},
    {.name = "filename"},
    {.name = "transformation"},
    {.name = "metadata"},
    {.name = "invoke"},
    {0},
};
static const struct element adag = {"adag", start_adag, .children = in_adag};

static const struct element in_site[] = {PROFILE,
                                         {.name = "directory"},
                                         {.name = "grid"},
                                         {.name = "replica-catalog"},
                                         {.name = "head-fs"},
                                         {.name = "worker-fs"},
                                         {.name = "metadata"},
                                         {0}};
static const struct element in_sitecatalog[] = {{"site", start_site, end_site, .children = in_site},
                                                {0}};
static const struct element sitecatalog = {"sitecatalog", .children = in_sitecatalog};

static int read_document(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct element *root,
                         struct document self)
{
    int result = read_xml(ctx, in, root, &self);
    struct sheaf_text *texts[] = {&self.text, &self.link,  &self.child, &self.namespace,
                                  &self.key,  &self.value, &self.site,  &self.replica};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        sheaf_text_free(texts[i]);
    transformation_name_free(&self.executable);
    settings_free(&self.shared);
    settings_free(&self.entry);
    return result;
}

static int read_site_catalog(struct sheaf_ctx *ctx, struct sheaf_input *in, struct catalog *catalog)
{
    return read_document(ctx, in, &sitecatalog, (struct document){.catalog = catalog});
}

int dax_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct draft draft;
    int result = draft_start(&draft, ctx, flow);
    if (result == 0)
        result = read_document(ctx, in, &adag,
                               (struct document){.draft = &draft, .catalog = draft.catalog});
    if (result == 0)
        result = draft_finish(&draft, read_site_catalog);
    draft_free(&draft);
    return result;
}
