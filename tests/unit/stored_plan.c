/* Storing and loading a workflow and its plan. */
#include "core/kinds/split/split.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include "engine/rundir/store/stored.h"
#include "tests/unit/unit.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct sheaf_goal goal = {3, 2, 1.5, 600, SHEAF_DISPATCH_PULL};

static void add_fields(struct sheaf_workflow *flow, uint32_t task, uint64_t *seed)
{
    static const char *const words[] = {"", "a=1", "b=<\xFF>", "c d"};
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++)
        while (sheaf_random(seed) % 3 == 0)
            sheaf_task_set_text(flow, task, field, words[sheaf_random(seed) % 4]);
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++)
        if (field == SHEAF_TASK_RUNTIME || sheaf_random(seed) % 3 == 0)
            sheaf_task_set_number(
                flow, task, field,
                (double)(sheaf_random(seed) % (field == SHEAF_TASK_FILES ? 14 : 100)) / 7);
    for (enum sheaf_list_field field = 0; (size_t)field < LIST_FIELDS; field++)
        while (sheaf_random(seed) % 3 == 0)
            sheaf_task_append(flow, task, field, words[sheaf_random(seed) % 4]);
    while (task && sheaf_random(seed) % 2)
        sheaf_edge_add(flow, (uint32_t)(sheaf_random(seed) % task), task);
}

static struct sheaf_workflow *random_workflow(uint64_t seed)
{
    bool named = seed % 2;
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "input");
    struct sheaf_split_types *types = sheaf_split_types_new(ctx);
    if (named)
        sheaf_workflow_set_name(flow, "name");
    for (uint32_t task = 0, count = (uint32_t)seed % 12; task < count; task++) {
        sheaf_task_add(flow, named ? sheaf_show_integer(-1 - (int)task).text : NULL, 2 * task + 1);
        add_fields(flow, task, &seed);
        struct sheaf_extent extent = {"data", task, 10};
        while (sheaf_random(&seed) % 4 == 0)
            ck_ok(
                sheaf_task_set_split(flow, task, sheaf_split_new(types, "file", &extent, 1, NULL)));
    }
    sheaf_split_types_free(types);
    ck_ok(sheaf_workflow_finish(flow));
    return flow;
}

/* It leaves the first task out, as a resumed run's does. */
static struct sheaf_plan *plan_of(const struct sheaf_workflow *flow, uint64_t seed)
{
    struct sheaf_plan *plan = plan_new(ctx, flow, &goal);
    for (uint32_t task = 1; task < flow->count; task += 2)
        ck_ok(sheaf_job_add(plan, task % 3 && seed % 2 ? "same" : NULL,
                            (uint32_t[]){task, task + 1}, task + 1 < flow->count ? 2 : 1));
    ck_ok(plan_finish(plan));
    if (seed % 3 == 0)
        return plan;
    struct pairs hosts = {0};
    plan->host_names = sheaf_names_new(ctx);
    sheaf_names_add(plan->host_names, "unused", 6);
    for (uint32_t job = 0; job < plan->jobs.count; job++)
        ck_ok(pairs_add(ctx, &hosts, job, sheaf_names_add(plan->host_names, "node", 1 + job % 4)));
    ck_ok(pairs_group(ctx, &hosts, plan->jobs.count, &plan->hosts));
    plan->local_share = 0.75;
    ck_ok(plan_predict(ctx, plan));
    return plan;
}

static void describe_span(struct sheaf_text *text, struct sheaf_span span)
{
    for (uint32_t i = 0; i < span.count; i++)
        sheaf_text_printf(text, "%u ", span.at[i]);
    sheaf_text_add(text, ";");
}

static void describe_task(struct sheaf_text *text, const struct sheaf_workflow *flow, uint32_t task)
{
    sheaf_text_printf(text, "\n%s@%u", sheaf_task_id(flow, task), flow->line[task]);
    ck_assert_uint_eq(sheaf_task_find(flow, sheaf_task_id(flow, task)), task);
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++) {
        const char *value = sheaf_task_text(flow, task, field);
        sheaf_text_printf(text, "[%s]", value ? value : "unset");
    }
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++)
        sheaf_text_printf(text, " %a", sheaf_task_number(flow, task, field, -1));
    for (enum sheaf_list_field field = 0; (size_t)field < LIST_FIELDS; field++) {
        struct sheaf_span items = sheaf_task_list(flow, task, field);
        for (uint32_t i = 0; i < items.count; i++)
            sheaf_text_printf(text, "(%d %s)", field, sheaf_list_text(flow, field, items.at[i]));
    }
    describe_span(text, sheaf_task_parents(flow, task));
    describe_span(text, sheaf_task_children(flow, task));
    if (sheaf_task_split(flow, task))
        ck_ok(split_identify(ctx, sheaf_task_split(flow, task), text));
}

/* All that can be seen of a plan and its workflow. */
static void describe(struct sheaf_text *text, const struct sheaf_plan *plan)
{
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(plan);
    sheaf_text_printf(text, "%s %s %u %u %a %a %d %a", sheaf_workflow_name(plan->flow),
                      sheaf_workflow_source(plan->flow), plan->goal.slots, plan->goal.job_cores,
                      plan->goal.overhead, plan->goal.job_time, plan->goal.dispatch,
                      plan->local_share);
    if (prediction)
        sheaf_text_printf(text, " %a %a %a", prediction->makespan, prediction->lower_bound,
                          prediction->core_seconds);
    for (uint32_t task = 0; task < plan->flow->count; task++)
        describe_task(text, plan->flow, task);
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++) {
        struct sheaf_shown id;
        sheaf_text_printf(text, "\n%s %a", sheaf_job_id(plan, job, &id),
                          sheaf_job_runtime(plan, job));
        describe_span(text, sheaf_job_tasks(plan, job));
        describe_span(text, sheaf_job_parents(plan, job));
        for (uint32_t i = 0; i < sheaf_job_hosts(plan, job).count; i++)
            sheaf_text_add(text, sheaf_plan_host(plan, sheaf_job_hosts(plan, job).at[i]));
    }
}

static void store_and_free(const char *serializer, struct sheaf_workflow *flow,
                           struct sheaf_plan *plan, struct sheaf_text *bytes)
{
    struct sheaf_output *out = sheaf_output_memory(ctx, bytes);
    struct sheaf_writer *writer = sheaf_writer_open(ctx, serializer, out);
    ck_ok(workflow_store(ctx, writer, flow));
    ck_ok(plan_store(ctx, writer, plan));
    ck_ok(sheaf_writer_close(writer));
    ck_ok(sheaf_output_close(out));
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
}

static void store(const char *serializer, uint64_t seed, struct sheaf_text *bytes,
                  struct sheaf_text *description)
{
    struct sheaf_workflow *flow = random_workflow(seed);
    struct sheaf_plan *plan = plan_of(flow, seed);
    describe(description, plan);
    store_and_free(serializer, flow, plan, bytes);
}

static int load(const char *serializer, const struct sheaf_text *bytes,
                struct sheaf_text *description)
{
    struct sheaf_input *in = sheaf_input_memory(ctx, "stream", bytes->data, bytes->length);
    struct sheaf_reader *reader = sheaf_reader_open(ctx, serializer, in);
    struct sheaf_workflow *flow = workflow_load(ctx, reader, STORED_VERSION);
    struct sheaf_plan *plan = flow ? plan_load(ctx, reader, flow) : NULL;
    int result = plan ? 0 : -1;
    if (plan)
        describe(description, plan);
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
    sheaf_reader_close(reader);
    sheaf_input_close(in);
    return result;
}

START_TEST(everything_comes_back)
{
    static const char *const serializers[] = {"binary", "writable", "xml"};
    for (uint64_t seed = 0; seed < 180; seed++) {
        SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
        SHEAF_AUTOTEXT struct sheaf_text before = {0};
        SHEAF_AUTOTEXT struct sheaf_text after = {0};
        store(serializers[seed / 60], seed, &bytes, &before);
        ck_ok(load(serializers[seed / 60], &bytes, &after));
        ck_assert_uint_eq(after.length, before.length);
        ck_assert_msg(memcmp(after.data, before.data, before.length) == 0, "seed %d", (int)seed);
    }
}

/* A checksum does not stop someone who edits a file on purpose. */
START_TEST(changed_bytes_give_a_usable_plan_or_a_refusal)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOTEXT struct sheaf_text description = {0};
    store("binary", 10, &bytes, &description);
    size_t refused = 0;
    for (size_t at = 0; at < bytes.length; at++) {
        for (int bit = 0; bit < 8; bit += 2) {
            sheaf_text_clear(&description);
            bytes.data[at] ^= (char)(1 << bit);
            bool failed = load("binary", &bytes, &description) < 0;
            ck_assert_int_eq(sheaf_fault(ctx), failed ? SHEAF_FAULT_INPUT : SHEAF_FAULT_NONE);
            sheaf_recover(ctx);
            refused += failed;
            bytes.data[at] ^= (char)(1 << bit);
        }
    }
    ck_assert_uint_gt(refused, bytes.length / 2);
}

static int load_with_extra_number_field(const char *field)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOTEXT struct sheaf_text edited = {0};
    SHEAF_AUTOTEXT struct sheaf_text description = {0};
    store("xml", 0, &bytes, &description);
    const char *list = strstr(bytes.data, "<list name=\"numbers\"");
    const char *content = strchr(list, '>') + 1, *end = strstr(list, "</list>");
    sheaf_text_printf(&edited, "%.*s<list count=\"%d\">%.*s%s%s", (int)(list - bytes.data),
                      bytes.data, NUMBER_FIELDS + 1, (int)(end - content), content, field, end);
    return load("xml", &edited, &description);
}

START_TEST(a_later_field_is_refused_only_if_it_is_used)
{
    ck_ok(load_with_extra_number_field("<present>false</present>"));
    ck_assert_int_eq(load_with_extra_number_field("<present>true</present><array count='0'/>"), -1);
    ck_failure("needs a newer sheaf");
}

START_TEST(a_time_that_no_plan_has_is_refused)
{
    const double times[] = {INFINITY, NAN, 1e300};
    for (size_t i = 0; i < 2 * SHEAF_COUNT_OF(times); i++) {
        struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "w");
        sheaf_task_add(flow, "a", 1);
        ck_ok(sheaf_workflow_finish(flow));
        struct sheaf_plan *plan = plan_cluster(ctx, flow, &(struct sheaf_goal){.slots = 1}, "none");
        plan->job_runtime = sheaf_alloc(ctx, 1, sizeof *plan->job_runtime);
        *(i % 2 ? plan->job_runtime : &plan->prediction.makespan) = times[i / 2];

        SHEAF_AUTOTEXT struct sheaf_text bytes = {0}, description = {0};
        store_and_free("binary", flow, plan, &bytes);
        ck_assert_int_eq(load("binary", &bytes, &description), -1);
        ck_failure("cannot be");
    }
}

/* libxml2 would print this itself. */
START_TEST(xml_that_cannot_be_decoded_prints_nothing)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0}, description = {0};
    sheaf_text_add(&bytes, "<?xml version=\"1.0\" encoding=\"EUC-JP\"?><a>\xFF\xFF\xFF\xFF</a>");
    ck_assert_ptr_nonnull(freopen("printed", "w", stderr));
    ck_assert_int_eq(load("xml", &bytes, &description), -1);
    ck_failure("conversion failed");
    ck_assert_int_eq(ftell(stderr), 0);
}

SUITE("stored_plan", a_time_that_no_plan_has_is_refused, xml_that_cannot_be_decoded_prints_nothing,
      everything_comes_back, changed_bytes_give_a_usable_plan_or_a_refusal,
      a_later_field_is_refused_only_if_it_is_used);
