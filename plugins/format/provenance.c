/* The XML in which Pegasus 4 recorded which tasks went into which job. */
#include "../clusterer/common/names.h"
#include "pegasus-common/xml_writer.h"
#include <sheaf/format.h>
#include <string.h>

struct provenance {
    struct xml_writer xml;
    const struct sheaf_plan *plan;
    const char *member_element, *aggregator;
    struct sheaf_text name;
};

static const char *plain_name(struct provenance *self, uint32_t task)
{
    sheaf_text_clear(&self->name);
    add_plain_name(&self->name, sheaf_plan_workflow(self->plan), task);
    const char *name = sheaf_text_get(self->xml.ctx, &self->name);
    self->xml.failed |= !name;
    return name ? name : "";
}

/* A clusterer may wrap a single task too, which then shows in the job's name. */
static bool is_merged(struct provenance *self, const char *id, struct sheaf_span tasks)
{
    return tasks.count > 1 || (strncmp(id, "merge_", strlen("merge_")) == 0 &&
                               strcmp(id, plain_name(self, tasks.at[0])) != 0);
}

static void write_job(struct provenance *self, uint32_t job)
{
    struct sheaf_shown buffer;
    const char *id = sheaf_job_id(self->plan, job, &buffer);
    struct sheaf_span tasks = sheaf_job_tasks(self->plan, job);
    if (!is_merged(self, id, tasks))
        return;
    const char *aggregator =
        sheaf_task_property(sheaf_plan_workflow(self->plan), tasks.at[0], "job.aggregator");
    xml_open(&self->xml, "clustered");
    xml_attribute(&self->xml, "job", id);
    xml_attribute(&self->xml, "type", aggregator ? aggregator : self->aggregator);
    for (uint32_t i = 0; i < tasks.count; i++) {
        xml_open(&self->xml, self->member_element);
        xml_attribute(&self->xml, "job", plain_name(self, tasks.at[i]));
        xml_close(&self->xml);
    }
    xml_close(&self->xml);
}

static int write_plan(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    struct provenance self = {
        .plan = plan,
        .member_element = sheaf_option_bool(ctx, "old_spelling") ? "constitutent" : "constituent",
        .aggregator = sheaf_option_text(ctx, "aggregator"),
    };
    xml_start(&self.xml, ctx, out);
    xml_open(&self.xml, "workflow");
    xml_attribute(&self.xml, "url", sheaf_workflow_source(sheaf_plan_workflow(plan)));
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++)
        write_job(&self, job);
    sheaf_text_free(&self.name);
    return xml_finish(&self.xml);
}

static const struct sheaf_option options[] = {
    {"old_spelling", SHEAF_BOOL, "no", "Write <constitutent>, as Pegasus did, for <constituent>"},
    {"aggregator", SHEAF_CHOICE, "seqexec|mpiexec",
     "The type that each bundle is given; a job.aggregator profile beats it"},
    {0},
};
static const struct sheaf_format operations = {.write = write_plan};
SHEAF_FORMAT(operations, .name = "provenance",
             .summary = "Pegasus's XML record of which tasks went into which bundle",
             .options = options);
