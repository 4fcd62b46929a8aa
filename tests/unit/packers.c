/* The packers against their textbook definitions, and the host's checks around them. */
#include "tests/unit/unit.h"
#include <sheaf/packer.h>

enum { MOST_ITEMS = 200, ROUNDS = 300 };

struct problem {
    size_t count;
    int64_t capacity, weight[MOST_ITEMS];
    uint32_t order[MOST_ITEMS]; /* heaviest first */
};

/* Small capacities make ties, zeroes and exact fits common. */
static struct problem random_problem(uint64_t *seed)
{
    struct problem problem = {.count = 1 + sheaf_random(seed) % MOST_ITEMS};
    problem.capacity = 1 + (int64_t)(sheaf_random(seed) % (sheaf_random(seed) % 2 ? 20 : 100000));
    uint64_t heaviest = (uint64_t)problem.capacity / (1 + sheaf_random(seed) % 4);
    for (uint32_t i = 0; i < problem.count; i++) {
        problem.weight[i] = (int64_t)(sheaf_random(seed) % (heaviest + 1));
        uint32_t place = i;
        for (; place > 0 && problem.weight[problem.order[place - 1]] < problem.weight[i]; place--)
            problem.order[place] = problem.order[place - 1];
        problem.order[place] = i;
    }
    return problem;
}

static struct sheaf_ctx *open_packer(const char *name)
{
    struct sheaf_ctx *packer = sheaf_open(ctx, SHEAF_KIND_PACKER, name);
    ck_assert_msg(packer, "%s", sheaf_error(ctx));
    return packer;
}

static uint32_t fit_by_scanning(const struct problem *problem, bool best, uint32_t *bin)
{
    int64_t load[MOST_ITEMS] = {0};
    uint32_t used = 0;
    for (size_t i = 0; i < problem->count; i++) {
        uint32_t item = problem->order[i];
        uint32_t chosen = used;
        for (uint32_t other = 0; other < used; other++)
            if (load[other] + problem->weight[item] <= problem->capacity &&
                (chosen == used || (best && load[other] > load[chosen])))
                chosen = other;
        used += chosen == used;
        load[chosen] += problem->weight[item];
        bin[item] = chosen;
    }
    return used;
}

static void check_fit(const char *name, bool best)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *packer = open_packer(name);
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct problem problem = random_problem(&seed);
        uint32_t bin[MOST_ITEMS] = {0};
        uint32_t expected[MOST_ITEMS] = {0};
        int64_t used =
            sheaf_pack_fill(packer, problem.capacity, problem.count, problem.weight, bin);
        ck_assert_int_eq(used, fit_by_scanning(&problem, best, expected));
        ck_assert_mem_eq(bin, expected, sizeof bin);
    }
}

START_TEST(ffd_is_first_fit)
{
    check_fit("ffd", false);
}

START_TEST(bfd_is_best_fit)
{
    check_fit("bfd", true);
}

START_TEST(lpt_takes_a_lightest_bin_and_uses_them_all)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *packer = open_packer("lpt");
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        struct problem problem = random_problem(&seed);
        uint32_t bins = 1 + (uint32_t)(sheaf_random(&seed) % 30);
        uint32_t bin[MOST_ITEMS];
        int64_t used = sheaf_pack_balance(packer, bins, problem.count, problem.weight, bin);
        ck_assert_int_eq(used, bins < problem.count ? bins : (int64_t)problem.count);

        int64_t load[MOST_ITEMS] = {0};
        bool always_lightest = true;
        for (size_t i = 0; i < problem.count; i++) {
            uint32_t item = problem.order[i];
            for (int64_t other = 0; other < used; other++)
                always_lightest &= load[bin[item]] <= load[other];
            load[bin[item]] += problem.weight[item];
        }
        ck_assert(always_lightest);
    }
}

START_TEST(the_other_problem_is_refused)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *ffd = open_packer("ffd");
    SHEAF_AUTOCLOSE struct sheaf_ctx *lpt = open_packer("lpt");
    uint32_t bin[1];
    ck_assert_int_eq(sheaf_pack_balance(ffd, 1, 1, (int64_t[]){1}, bin), -1);
    ck_failure("packer \"ffd\" cannot balance a fixed number of bins");
    ck_assert_int_eq(sheaf_pack_fill(lpt, 1, 1, (int64_t[]){1}, bin), -1);
    ck_failure("packer \"lpt\" cannot fill bins of a fixed capacity");
}

START_TEST(bad_questions_never_reach_a_packer)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *ffd = open_packer("ffd");
    SHEAF_AUTOCLOSE struct sheaf_ctx *lpt = open_packer("lpt");
    uint32_t bin[2];
    ck_assert_int_eq(sheaf_pack_fill(ffd, 5, 0, NULL, NULL), 0);
    ck_assert_int_eq(sheaf_pack_balance(lpt, 5, 0, NULL, NULL), 0);
    ck_assert_int_eq(sheaf_pack_fill(ffd, 5, 2, (int64_t[]){5, 6}, bin), -1);
    ck_failure("item 1 weighs 6");
    ck_assert_int_eq(sheaf_pack_balance(lpt, 1, 1, (int64_t[]){-1}, bin), -1);
    ck_failure("item 0 weighs -1");
    ck_assert_int_eq(sheaf_pack_balance(lpt, 1, 2, (int64_t[]){INT64_MAX, 1}, bin), -1);
    ck_failure("weigh too much");
    ck_assert_int_eq(sheaf_pack_balance(lpt, 0, 1, (int64_t[]){1}, bin), -1);
    ck_failure("0 bins");
}

SUITE("packers", ffd_is_first_fit, bfd_is_best_fit, lpt_takes_a_lightest_bin_and_uses_them_all,
      the_other_problem_is_refused, bad_questions_never_reach_a_packer);
