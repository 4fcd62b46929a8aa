/* Joining each job with the catalogs. For any one key the transformation catalog beats the site
 * catalog, which beats the job, which beats the workflow. */
#include "draft.h"
#include "origin.h"
#include "packed.h"
#include <string.h>

struct resolver {
    struct draft *draft;
    const char *records; /* of the next job */
    const char *site;    /* the option */
    struct sheaf_text command, obstacle;
    /* Alike jobs mostly come together, so the last answer is kept. */
    struct placement placement;
    const char *placed_kind, *placed_site;
};

static int place(struct resolver *self, const char *kind, const char *site)
{
    if (kind == self->placed_kind && site == self->placed_site)
        return 0;
    self->placed_kind = kind;
    self->placed_site = site;
    return catalog_place(self->draft->catalog, kind, site, &self->placement);
}

/* The path that a catalog's pfn stands for, or NULL if the program is on another machine. */
static const char *local_path(const char *pfn)
{
    if (strncmp(pfn, "file://", strlen("file://")) == 0)
        return pfn + strlen("file://");
    return pfn[0] != '/' && strstr(pfn, "://") ? NULL : pfn;
}

/* Says in `obstacle` why the task cannot run, if it cannot. */
static void find_obstacle(struct resolver *self, const char *kind, const struct outcome *outcome)
{
    const char *const *text = outcome->text;
    struct sheaf_text *why = &self->obstacle;
    sheaf_text_clear(why);
    if (sheaf_workflow_has_template(self->draft->flow))
        return;
    if (text[SETTING_SUBWORKFLOW])
        sheaf_text_printf(why, "it is the sub-workflow \"%s\", which sheaf does not expand",
                          text[SETTING_SUBWORKFLOW]);
    else if (text[SETTING_UNSET_VARIABLE])
        sheaf_text_printf(why, "it uses ${%s}, which is not set", text[SETTING_UNSET_VARIABLE]);
    else if (!text[SETTING_PROGRAM])
        sheaf_text_printf(why,
                          "no program is known for \"%s\" at site \"%s\"; name a transformation "
                          "catalog with --from %s,catalog=FILE",
                          kind, self->placement.site, sheaf_name(self->draft->ctx));
    else if (!local_path(text[SETTING_PROGRAM]))
        sheaf_text_printf(why, "its program is at %s, and sheaf does not fetch files",
                          text[SETTING_PROGRAM]);
    else if (text[SETTING_CONTAINER])
        sheaf_text_printf(why, "it needs the container \"%s\", and sheaf does not start containers",
                          text[SETTING_CONTAINER]);
    else if (text[SETTING_OPEN_QUOTE])
        sheaf_text_add(why, "its arguments leave a quote open");
}

/* Says what the task was, for the writers. Only Pegasus can run it if its program is all that
 * sheaf lacks. */
static void remember_origin(const struct resolver *self, uint32_t task,
                            const struct outcome *outcome)
{
    const char *const *text = outcome->text;
    struct sheaf_workflow *flow = self->draft->flow;
    const char *location = text[SETTING_SUBWORKFLOW];
    enum origin origin;
    if (self->obstacle.length == 0 || text[SETTING_UNSET_VARIABLE] || text[SETTING_CONTAINER] ||
        text[SETTING_OPEN_QUOTE]) {
        origin = FROM_JOB;
    } else if (location) {
        origin = text[SETTING_CONDOR_DAG] ? FROM_CONDOR_WORKFLOW : FROM_PEGASUS_WORKFLOW;
    } else {
        location = text[SETTING_PROGRAM];
        bool has_site = location || text[SETTING_SITE] || self->site;
        origin = has_site ? FROM_JOB_WITHOUT_PROGRAM : FROM_JOB_WITHOUT_SITE;
    }
    set_origin(flow, task, origin);
    if (location)
        sheaf_task_append_pair(flow, task, SHEAF_TASK_PROPERTIES, LOCATION_KEY, location);
}

static int set_command(struct resolver *self, uint32_t task, const char *kind,
                       const struct outcome *outcome)
{
    struct draft *draft = self->draft;
    const char *pfn = outcome->text[SETTING_PROGRAM];
    const char *path = pfn ? local_path(pfn) : NULL;
    sheaf_text_clear(&self->command);
    sheaf_text_add_word(&self->command, path ? path : kind);
    if (outcome->text[SETTING_ARGUMENTS]) {
        sheaf_text_add(&self->command, " ");
        sheaf_text_add(&self->command, outcome->text[SETTING_ARGUMENTS]);
    }
    find_obstacle(self, kind, outcome);
    int packing = unpack_job(draft->ctx, &self->command, draft->flow, task);
    if (packing < 0)
        return -1;
    if (packing != PACKED_WITH_DIRECTORY)
        remember_origin(self, task, outcome);
    const char *command = sheaf_text_get(draft->ctx, &self->command);
    const char *obstacle = sheaf_text_get(draft->ctx, &self->obstacle);
    if (!command || !obstacle)
        return -1;
    if (*obstacle)
        sheaf_task_set_text(draft->flow, task, SHEAF_TASK_OBSTACLE, obstacle);
    return sheaf_task_set_text(draft->flow, task, SHEAF_TASK_COMMAND, command);
}

/* An older name counts only where no place gives the newer one. */
static void apply_older_names(struct sheaf_workflow *flow, uint32_t task, const char *const *text)
{
    if (text[SETTING_COLLAPSE] && !text[SETTING_SIZE])
        sheaf_task_append_pair(flow, task, SHEAF_TASK_PROPERTIES, "clusters.size",
                               text[SETTING_COLLAPSE]);
    if (text[SETTING_BUNDLE] && !text[SETTING_NUM])
        sheaf_task_append_pair(flow, task, SHEAF_TASK_PROPERTIES, "clusters.num",
                               text[SETTING_BUNDLE]);
}

static int resolve_task(struct resolver *self, uint32_t task)
{
    struct sheaf_workflow *flow = self->draft->flow;
    const char *defaults = self->draft->defaults.records.data;
    const char *kind = sheaf_task_text(flow, task, SHEAF_TASK_KIND);
    struct outcome outcome = {0};
    settings_apply(defaults, &outcome, flow, task);
    self->records = settings_apply(self->records, &outcome, flow, task);

    /* The job alone may choose its site and, over the catalog, its program. */
    const char *site = outcome.text[SETTING_SITE] ? outcome.text[SETTING_SITE] : self->site;
    const char *own_program = outcome.text[SETTING_PROGRAM];
    if (place(self, kind, outcome.text[SETTING_SUBWORKFLOW] ? "local" : site) < 0)
        return -1;
    settings_apply(self->placement.site_records, &outcome, flow, task);
    settings_apply(self->placement.shared_records, &outcome, flow, task);
    settings_apply(self->placement.entry_records, &outcome, flow, task);
    if (own_program)
        outcome.text[SETTING_PROGRAM] = own_program;
    apply_older_names(flow, task, outcome.text);

    for (unsigned field = 0; field < NUMBER_FIELDS; field++)
        if (outcome.given[field])
            sheaf_task_set_number(flow, task, field, outcome.number[field]);
    sheaf_task_set_text(flow, task, SHEAF_TASK_SITE, self->placement.site);
    sheaf_task_bind(flow, task, "id", sheaf_task_id(flow, task));
    sheaf_task_bind(flow, task, "kind", kind);
    return set_command(self, task, kind, &outcome);
}

int resolve_tasks(struct draft *draft)
{
    struct resolver self = {.draft = draft,
                            .records = draft->records.data,
                            .site = sheaf_option_text(draft->ctx, "site")};
    int result = sheaf_text_get(draft->ctx, &draft->defaults.records) ? 0 : -1;
    uint32_t count = sheaf_task_count(draft->flow);
    for (uint32_t task = 0; result == 0 && task < count; task++)
        result = resolve_task(&self, task);
    sheaf_text_free(&self.command);
    sheaf_text_free(&self.obstacle);
    return result;
}
