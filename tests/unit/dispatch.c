/* Claims, candidates and leases, as several processes would see one campaign. */
#include "core/base/system.h"
#include "core/model/plan.h"
#include "engine/dispatch/candidates.h"
#include "engine/dispatch/lease.h"
#include "engine/dispatch/workers.h"
#include "engine/plan/cluster.h"
#include "tests/unit/unit.h"
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { JOBS = 200, WORKERS = 5 };

struct scene {
    struct sheaf_workflow *flow;
    struct sheaf_plan *plan;
    struct campaign *campaign;
    struct job_table *table;
    struct requests requests[WORKERS];
    struct claims views[WORKERS];
    struct ticket tickets[WORKERS];
};

/* A job for each task. With a seed, tasks have random parents. */
static void scene_open(struct scene *scene, uint64_t seed)
{
    bool edges = seed != 0;
    scene->flow = sheaf_workflow_new(ctx, "test");
    for (uint32_t task = 0; task < JOBS; task++) {
        sheaf_task_add(scene->flow, NULL, task + 1);
        for (int i = 0; edges && task > 20 && i < 2; i++)
            ck_ok(sheaf_edge_add(scene->flow, (uint32_t)(sheaf_random(&seed) % task), task));
    }
    ck_ok(sheaf_workflow_finish(scene->flow));
    struct sheaf_goal goal = {.slots = WORKERS, .job_cores = 1, .dispatch = SHEAF_DISPATCH_PULL};
    scene->plan = plan_cluster(ctx, scene->flow, &goal, "none");
    ck_ok(sheaf_host_set(ctx, "plugins", "executor", "slurm", "test"));
    scene->campaign = campaign_create(ctx, "run", "slurm", NULL);
    ck_assert_msg(scene->plan && scene->campaign, "%s", sheaf_error(ctx));
    scene->table = job_table_make(scene->campaign, scene->plan, NULL);
    ck_assert(scene->table);
    for (uint32_t w = 0; w < WORKERS; w++) {
        scene->tickets[w] = (struct ticket){.worker = w, .id = "7"};
        snprintf(scene->tickets[w].runner, RUNNER_NAME_SIZE, "%016x", w);
        ck_ok(claims_init(&scene->views[w], scene->campaign, scene->table));
        ck_ok(requests_init(&scene->requests[w], &scene->views[w]));
        ck_ok(ticket_write(scene->campaign, &scene->tickets[w]));
    }
}

static void scene_close(struct scene *scene)
{
    for (uint32_t w = 0; w < WORKERS; w++) {
        claims_free(&scene->views[w]);
        requests_free(&scene->requests[w]);
    }
    job_table_free(scene->table);
    campaign_free(scene->campaign);
    sheaf_plan_free(scene->plan);
    sheaf_workflow_free(scene->flow);
}

static struct candidates candidates_of(struct scene *scene, uint32_t worker)
{
    return (struct candidates){.claims = &scene->views[worker],
                               .requests = &scene->requests[worker],
                               .self = {.job = SHEAF_NONE, .size.cores = 1},
                               .host = SHEAF_NONE,
                               .time_left = INFINITY};
}

START_TEST(a_round_has_one_holder_who_knows_its_own_link)
{
    struct scene s;
    scene_open(&s, 0);
    ck_assert_int_eq(claims_take(&s.views[0], 3, &s.tickets[0]), 1);
    ck_assert_int_eq(claims_take(&s.views[1], 3, &s.tickets[1]), 0);
    /* As when NFS repeats a call whose reply was lost. */
    ck_assert_int_eq(claims_take(&s.views[2], 3, &s.tickets[0]), 1);

    ck_ok(claims_mark(&s.views[0], 3, 0, CLAIM_LEFT));
    ck_ok(claims_refresh(&s.views[1]));
    ck_assert_int_eq(claims_take(&s.views[1], 3, &s.tickets[1]), 1);
    struct ticket holder;
    ck_assert_int_eq(ticket_read(&s.views[3], 3, 1, &holder), 1);
    ck_assert_uint_eq(holder.worker, 1);
    scene_close(&s);
}

START_TEST(a_job_that_was_done_stays_done_though_taken_for_lost)
{
    struct scene s;
    scene_open(&s, 0);
    ck_ok(claims_take(&s.views[0], 0, &s.tickets[0]));
    ck_ok(claims_mark(&s.views[0], 0, 0, CLAIM_DONE));
    ck_ok(claims_mark(&s.views[1], 0, 0, CLAIM_LOST));
    ck_assert_int_eq(claims_take(&s.views[1], 0, &s.tickets[1]), 1);
    for (uint32_t w = 1; w <= 2; w++) {
        ck_ok(claims_refresh(&s.views[w]));
        ck_assert_uint_eq(s.views[w].done, 1);
        ck_assert_uint_eq(s.views[w].held, 0);
    }
    scene_close(&s);
}

START_TEST(picking_jumps_over_what_others_have_claimed)
{
    struct scene s;
    scene_open(&s, 0);
    struct candidates late = candidates_of(&s, 1);
    ck_ok(candidates_refresh(&late));
    for (uint32_t job = 0; job < 150; job++)
        ck_ok(claims_take(&s.views[0], job, &s.tickets[0]));
    ck_assert_uint_eq(candidates_next(&late), 150);
    ck_assert_uint_le(s.views[1].held, 16); /* the claims that it looked at */
    candidates_free(&late);
    scene_close(&s);
}

/* Workers act in random order on old listings, and hand some jobs back. */
START_TEST(each_job_is_done_once_and_after_its_parents)
{
    uint64_t seed = 42;
    struct scene s;
    scene_open(&s, seed);
    struct candidates candidates[WORKERS];
    uint32_t held[WORKERS], finished = 0;
    bool taken[JOBS] = {0}, done[JOBS] = {0};
    for (uint32_t w = 0; w < WORKERS; w++)
        candidates[w] = candidates_of(&s, w), held[w] = SHEAF_NONE;
    for (int steps = 0; finished < JOBS; steps++) {
        ck_assert_int_lt(steps, 100 * JOBS);
        uint32_t w = (uint32_t)(sheaf_random(&seed) % WORKERS), job = held[w];
        struct claims *claims = &s.views[w];
        if (job != SHEAF_NONE) {
            done[job] = sheaf_random(&seed) % 4 != 0;
            ck_ok(claims_mark(claims, job, claims->jobs[job].round,
                              done[job] ? CLAIM_DONE : CLAIM_LEFT));
            ck_ok(candidates_add_children(&candidates[w], job));
            finished += done[job];
            taken[job] = false;
            held[w] = SHEAF_NONE;
        } else if ((job = candidates_next(&candidates[w])) == SHEAF_NONE) {
            ck_ok(candidates_refresh(&candidates[w]));
        } else if (claims_take(claims, job, &s.tickets[w]) > 0) {
            ck_assert(!taken[job] && !done[job]);
            struct sheaf_span parents = sheaf_job_parents(s.plan, job);
            for (uint32_t i = 0; i < parents.count; i++)
                ck_assert(done[parents.at[i]]);
            taken[held[w] = job] = true;
        }
    }
    for (uint32_t w = 0; w < WORKERS; w++)
        candidates_free(&candidates[w]);
    scene_close(&s);
}

START_TEST(a_lease_passes_when_it_ends_or_lapses)
{
    struct scene s;
    scene_open(&s, 0);
    struct lease first = {.campaign = s.campaign}, second = first;
    ck_assert(lease_look(&first) == 0 && lease_take(&first) == 1);
    ck_assert(lease_look(&second) == 1 && lease_take(&second) == 0);
    ck_ok(lease_end(&first));
    ck_assert(lease_look(&second) == 0 && lease_take(&second) == 1);

    ck_assert(lease_look(&first) == 1 && lease_take(&first) == 0);
    first.since -= 30 * SHEAF_SECOND;
    ck_assert_int_eq(lease_take(&first), 1);
    ck_assert_int_eq(lease_is_kept(&second), 0);

    ck_assert(lease_is_kept(&first) == 1 && lease_look(&second) == 1);
    second.since -= 30 * SHEAF_SECOND;
    lease_beat(&first);
    ck_assert(lease_look(&second) == 0 && lease_take(&second) == 0);
    second.since -= 30 * SHEAF_SECOND;
    ck_assert(lease_look(&second) == 0 && lease_take(&second) == 1);
    scene_close(&s);
}

START_TEST(only_the_attempt_that_is_listed_is_alive)
{
    struct sheaf_worker listed[] = {
        {.number = 1, .state = SHEAF_WORKER_ENDED, .id = "7_1"},
        {.number = 2, .attempt = 1, .state = SHEAF_WORKER_RUNNING, .id = "7_2"},
        {.number = 3, .state = SHEAF_WORKER_QUEUED, .id = "7_3"}};
    struct workers workers = {.listed = {listed, SHEAF_COUNT_OF(listed), 0}};
    ck_assert(!workers_include(&workers, &(struct ticket){.worker = 0, .id = "7_0"}));
    ck_assert(!workers_include(&workers, &(struct ticket){.worker = 1, .id = "7_1"}));
    ck_assert(!workers_include(&workers, &(struct ticket){.worker = 2, .id = "7_2"}));
    ck_assert(workers_include(&workers, &(struct ticket){.worker = 2, .attempt = 1, .id = "7_2"}));
    ck_assert(workers_include(&workers, &(struct ticket){.worker = 3, .id = "7_3"}));
}

START_TEST(the_stored_environment_is_hidden_from_mere_readers)
{
    umask(022);
    struct scene s;
    scene_open(&s, 0);
    struct stat status;
    ck_assert_int_eq(fstatat(s.campaign->fd, "environment", &status, 0), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);
    scene_close(&s);
}

SUITE("dispatch", a_round_has_one_holder_who_knows_its_own_link,
      a_job_that_was_done_stays_done_though_taken_for_lost,
      picking_jumps_over_what_others_have_claimed, each_job_is_done_once_and_after_its_parents,
      a_lease_passes_when_it_ends_or_lapses, only_the_attempt_that_is_listed_is_alive,
      the_stored_environment_is_hidden_from_mere_readers);
