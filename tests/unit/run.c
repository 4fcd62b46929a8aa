/* <sheaf/run.h> and <sheaf/host.h>, as a program that is not the command uses them. */
#include "tests/unit/unit.h"
#include <pthread.h>
#include <sheaf/run.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The commands end with NULL. With `chained`, each is the parent of the next. */
static struct sheaf_workflow *build(bool chained, const char *const *commands)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "test");
    for (uint32_t task = 0; commands[task]; task++) {
        sheaf_task_add(flow, NULL, task + 1);
        sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, commands[task]);
        if (chained && task > 0)
            sheaf_edge_add(flow, task - 1, task);
    }
    ck_ok(sheaf_workflow_finish(flow));
    return flow;
}

static struct sheaf_run *start(struct sheaf_workflow *flow)
{
    struct sheaf_run_options options = {.size = sizeof options, .directory = "run"};
    struct sheaf_run *run = sheaf_run_start(ctx, flow, &options);
    ck_assert_msg(run, "%s", sheaf_error(ctx));
    sheaf_workflow_free(flow);
    return run;
}
#define START(chained, ...) start(build(chained, (const char *[]){__VA_ARGS__, NULL}))

static void step_until_file(struct sheaf_run *run, const char *path)
{
    while (access(path, F_OK) < 0)
        ck_assert_int_ne(sheaf_run_next(run, 0.01)->type, SHEAF_EVENT_END);
}

START_TEST(events_results_and_output_agree)
{
    struct sheaf_run *run = START(true, "echo out; echo err >&2", "exit 3", "true");
    for (uint32_t task = 0; task < 2; task++) {
        const struct sheaf_event *event = sheaf_run_next(run, -1);
        if (event->type == SHEAF_EVENT_START && event->task == task)
            event = sheaf_run_next(run, -1);
        ck_assert(event->type == SHEAF_EVENT_TASK && event->task == task);
    }
    for (int again = 0; again < 2; again++) {
        const struct sheaf_event *event = sheaf_run_next(run, -1);
        ck_assert(event->type == SHEAF_EVENT_END && event->outcome == SHEAF_RUN_ENDED);
    }
    const struct sheaf_result *result = sheaf_run_result(run, 1);
    ck_assert(result->state == SHEAF_FAILED && result->status == 3 && !result->has_output);
    ck_assert_int_eq(sheaf_run_result(run, 2)->state, SHEAF_BLOCKED);
    ck_assert_ptr_null(sheaf_run_result(run, 3));
    ck_failure("no task number 3");

    struct sheaf_log *log = sheaf_log_open(run);
    int stream;
    const char *bytes;
    ck_ok(sheaf_log_seek(log, 0));
    ck_assert(sheaf_log_read(log, &stream, &bytes) == 4 && stream == 1 && !memcmp(bytes, "out", 3));
    ck_assert(sheaf_log_read(log, &stream, &bytes) == 4 && stream == 2 && !memcmp(bytes, "err", 3));
    ck_assert_int_eq(sheaf_log_read(log, &stream, &bytes), 0);
    sheaf_log_close(log);
    sheaf_run_close(run);
}

START_TEST(a_second_start_resumes_and_a_third_has_nothing_to_do)
{
    const enum sheaf_outcome outcomes[] = {SHEAF_RUN_ENDED, SHEAF_RUN_ENDED, SHEAF_RUN_UP_TO_DATE};
    for (uint32_t i = 0; i < SHEAF_COUNT_OF(outcomes); i++) {
        struct sheaf_run *run = START(false, "true", "test -e ready");
        ck_assert_int_eq(sheaf_run_wait(run), outcomes[i]);
        ck_assert_uint_eq(sheaf_run_counts(run)->done, i == 0 ? 1 : 2);
        ck_assert_uint_eq(sheaf_run_result(run, 0)->attempts, 1);
        sheaf_run_close(run);
        write_file("ready", "");
    }
}

static void *stop_it(void *run)
{
    sheaf_run_stop(run);
    return NULL;
}

START_TEST(another_thread_can_stop_it)
{
    struct sheaf_run *run = START(true, "true", "touch began; sleep 100");
    step_until_file(run, "began");
    struct sheaf_run *opened = sheaf_run_open(ctx, "run");
    ck_assert(sheaf_run_wait(opened) == SHEAF_RUN_GOING && sheaf_run_counts(opened)->running == 1);
    sheaf_run_close(opened);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, stop_it, run), 0);
    ck_assert_int_eq(sheaf_run_wait(run), SHEAF_RUN_STOPPED);
    pthread_join(thread, NULL);
    ck_assert_int_eq(sheaf_run_result(run, 0)->state, SHEAF_DONE);
    ck_assert_int_eq(sheaf_run_result(run, 1)->ending, SHEAF_ENDING_INTERRUPTED);
    sheaf_run_close(run);
}

START_TEST(cancelling_and_closing_leave_no_task)
{
    for (int cancels = 0; cancels <= 1; cancels++) {
        struct sheaf_run *run = START(false, "exec flock lock sh -c 'touch began; sleep 100'");
        step_until_file(run, "began");
        if (cancels) {
            ck_assert_int_eq(sheaf_run_cancel(run), 1);
            ck_assert_int_eq(sheaf_run_wait(run), SHEAF_RUN_CANCELLED);
            ck_assert_int_eq(sheaf_run_cancel(run), 0);
        }
        sheaf_run_close(run);
        ck_assert_int_eq(system("flock -n lock rm began"), 0);
    }
}

/* The program has SIGPIPE's default, which would kill it. */
START_TEST(a_task_may_stop_reading_its_split)
{
    signal(SIGPIPE, SIG_DFL);
    ck_assert_int_eq(system("seq 500000 > data"), 0);
    struct sheaf_read_options options = {
        .size = sizeof options, .format = "splits", .command = "head -n 1"};
    struct sheaf_run *run = start(sheaf_workflow_read_with(ctx, "data", &options));
    ck_assert_int_eq(sheaf_run_wait(run), SHEAF_RUN_ENDED);
    ck_assert_uint_eq(sheaf_run_counts(run)->done, sheaf_run_counts(run)->total);
    sheaf_run_close(run);
}

START_TEST(a_workflow_must_be_finished_and_then_stays_so)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "test");
    sheaf_task_set_text(flow, sheaf_task_add(flow, "a", 0), SHEAF_TASK_COMMAND, "true");
    ck_assert_ptr_null(sheaf_run_start(ctx, flow, NULL));
    ck_failure("sheaf_workflow_finish()");
    ck_ok(sheaf_workflow_finish(flow));
    ck_assert_uint_eq(sheaf_task_add(flow, "b", 0), SHEAF_NONE);
    ck_failure("after the finish");
    sheaf_workflow_free(flow);
}

START_TEST(planning_heeds_history_and_leaves_its_input_alone)
{
    struct sheaf_run *run = START(false, "true");
    ck_assert_int_eq(sheaf_run_wait(run), SHEAF_RUN_ENDED);
    double measured = sheaf_run_result(run, 0)->runtime;
    sheaf_run_close(run);

    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "test");
    sheaf_task_set_text(flow, sheaf_task_add(flow, "a", 0), SHEAF_TASK_COMMAND, "true");
    sheaf_task_set_number(flow, 0, SHEAF_TASK_RUNTIME, 1000);
    ck_ok(sheaf_workflow_finish(flow));
    ck_ok(sheaf_host_set(ctx, "run", "history", "run", "test"));
    ck_ok(sheaf_host_set(ctx, "run", "memory", "1M", "test"));
    struct sheaf_plan *plan = sheaf_plan_make(ctx, flow);
    ck_assert_double_eq_tol(sheaf_plan_prediction(plan)->makespan, measured, 1e-5);
    ck_assert_double_eq(sheaf_task_number(sheaf_plan_workflow(plan), 0, SHEAF_TASK_MEMORY, -1),
                        1 << 20);
    ck_assert_double_eq(sheaf_task_number(flow, 0, SHEAF_TASK_RUNTIME, -1), 1000);
    ck_assert_double_eq(sheaf_task_number(flow, 0, SHEAF_TASK_MEMORY, -1), -1);
    sheaf_workflow_free(flow);
    sheaf_plan_free(plan);
}

START_TEST(slips_of_a_program_are_refused)
{
    struct sheaf_workflow *flow = build(false, (const char *[]){"true", NULL});
    ck_assert_ptr_null(sheaf_run_start(ctx, flow, &(struct sheaf_run_options){.directory = "run"}));
    ck_failure("size of struct sheaf_run_options");
    struct sheaf_run *run = sheaf_run_start(ctx, flow, NULL);
    ck_assert_int_eq(sheaf_task_set_text(flow, 0, SHEAF_TASK_COMMAND, "false"), -1);
    ck_failure("cannot change while its run is open");
    ck_assert_int_eq(sheaf_run_wait(run), SHEAF_RUN_ENDED);
    ck_assert_uint_eq(sheaf_run_counts(run)->done, 1);
    sheaf_run_close(run);
    ck_ok(sheaf_task_set_text(flow, 0, SHEAF_TASK_COMMAND, "false"));
    sheaf_workflow_free(flow);
}
END_TEST

START_TEST(an_empty_run_has_nothing_to_cancel)
{
    struct sheaf_run *run = start(build(false, (const char *[]){NULL}));
    ck_assert_int_eq(sheaf_run_cancel(run), 0);
    sheaf_run_close(run);
}
END_TEST

SUITE("run", slips_of_a_program_are_refused, an_empty_run_has_nothing_to_cancel,
      events_results_and_output_agree, a_second_start_resumes_and_a_third_has_nothing_to_do,
      another_thread_can_stop_it, cancelling_and_closing_leave_no_task,
      a_task_may_stop_reading_its_split, a_workflow_must_be_finished_and_then_stays_so,
      planning_heeds_history_and_leaves_its_input_alone);
