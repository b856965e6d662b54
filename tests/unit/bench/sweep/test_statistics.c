/* test_statistics.c: intervals and verdicts, on worked figures and on simulated machines. */
#include "bench/base/random.h"
#include "bench/report/table.h"
#include "bench/sweep/statistics.h"
#include "tests/support/testing.h"

#include <math.h>

#define assert_near(actual, expected) assert_float_equal(actual, expected, 0.001)

/* Of 21 fair coins, 5 or fewer heads has probability 0.013, and 6 or fewer 0.039. */
static void test_the_interval_of_a_median_leaves_out_the_extremes(void **state UNUSED)
{
    double samples[21];
    for (int i = 0; i < 21; i++) {
        samples[i] = i == 0 ? 1e9 : 21 - i;
    }
    Estimate estimate = statistics_estimate(samples, 21);
    assert_near(estimate.value, 11);
    assert_near(estimate.low, 6);
    assert_near(estimate.high, 16);
}

static void test_six_samples_need_all_of_their_range(void **state UNUSED)
{
    Estimate estimate = statistics_estimate((double[]){6, 1, 5, 2, 4, 3}, 6);
    assert_near(estimate.value, 3.5);
    assert_near(estimate.low, 1);
    assert_near(estimate.high, 6);
}

/* The standard deviation is 1, or a factor of 2, so the margin is 4.303 / sqrt(3) of those. */
static void test_three_samples_take_students_interval(void **state UNUSED)
{
    Estimate estimate = statistics_estimate((double[]){1, -1, 0}, 3);
    assert_near(estimate.low, -2.484);
    assert_near(estimate.high, 2.484);
    estimate = statistics_estimate((double[]){2, 0.5, 1}, 3);
    assert_near(estimate.low, 1 / 5.596);
    assert_near(estimate.high, 5.596);
}

enum {
    GENERATIONS = 4,
    ROUNDS = 20,
    TRIALS = 2000
};

/* Standard deviations of the logarithm of a time. */
typedef struct Machine {
    double drift;  /* From round to round, and common to all points. */
    double layout; /* Of a point, from generation to generation. */
    double noise;
    double stall_share; /* Of samples, which take up to five times as long. */
} Machine;

static const Machine IDLE = {0.1, 0.015, 0.02, 0.02};
static const Machine UNLUCKY_MEMORY = {0.1, 0.08, 0.01, 0};
static const Machine BUSY = {0.3, 0.03, 0.25, 0.2};

static double draw_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(1 - random_fraction(state)));
    return radius * cos(2 * M_PI * random_fraction(state));
}

/* A sweep of two points, of which one truly takes `truth` times as long. */
static Estimate simulate_ratio(Machine machine, double truth, uint64_t *state)
{
    int generations[ROUNDS];
    double times[2][ROUNDS];
    double layouts[2] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        generations[round] = round * GENERATIONS / ROUNDS;
        double drift = machine.drift * draw_normal(state);
        for (int point = 0; point < 2; point++) {
            if (round % (ROUNDS / GENERATIONS) == 0) {
                layouts[point] = machine.layout * draw_normal(state);
            }
            bool stalls = random_fraction(state) < machine.stall_share;
            times[point][round] = exp(drift + layouts[point] + machine.noise * draw_normal(state)) *
                                  (stalls ? 1 + 4 * random_fraction(state) : 1);
        }
        times[0][round] *= truth;
    }
    return statistics_ratio(&(Rounds){ROUNDS, generations}, times[0], times[1]);
}

static double share_of_verdict(Machine machine, double truth, Verdict verdict)
{
    uint64_t state = 1;
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        count += statistics_judge(simulate_ratio(machine, truth, &state)) == verdict;
    }
    return (double)count / TRIALS;
}

static void test_a_ratios_interval_covers_the_truth(void **state UNUSED)
{
    const Machine machines[] = {IDLE, UNLUCKY_MEMORY, BUSY};
    for (int i = 0; i < ARRAY_LENGTH(machines); i++) {
        uint64_t random_state = 2;
        int covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Estimate ratio = simulate_ratio(machines[i], 1.1, &random_state);
            covered += ratio.low <= 1.1 && 1.1 <= ratio.high;
        }
        assert_in_range(covered, TRIALS * 0.94, TRIALS);
    }
}

static void test_noise_is_seldom_called_a_difference(void **state UNUSED)
{
    assert_true(share_of_verdict(IDLE, 1, VERDICT_DIFFERENT) < 0.005);
    assert_true(share_of_verdict(UNLUCKY_MEMORY, 1, VERDICT_DIFFERENT) < 0.04);
    assert_true(share_of_verdict(BUSY, 1, VERDICT_DIFFERENT) < 0.02);
}

static void test_a_difference_is_found_and_never_called_the_same(void **state UNUSED)
{
    assert_true(share_of_verdict(IDLE, 1.1, VERDICT_DIFFERENT) > 0.85);
    assert_true(share_of_verdict(BUSY, 15, VERDICT_DIFFERENT) == 1);
    assert_true(share_of_verdict(BUSY, 27.0 / 8, VERDICT_DIFFERENT) > 0.9);
    assert_true(share_of_verdict(IDLE, 1.1, VERDICT_SAME) == 0);
    assert_true(share_of_verdict(BUSY, 1.1, VERDICT_SAME) == 0);
}

static void test_there_are_three_verdicts(void **state UNUSED)
{
    assert_int_equal(statistics_judge((Estimate){1.01, 0.97, 1.04}), VERDICT_SAME);
    assert_int_equal(statistics_judge((Estimate){1.01, 0.9, 1.1}), VERDICT_TOO_NOISY);
    assert_int_equal(statistics_judge((Estimate){0.9, 0.85, 0.95}), VERDICT_DIFFERENT);
    assert_int_equal(statistics_judge((Estimate){3, 3, 3}), VERDICT_TOO_NOISY);
}

static void test_drift_between_sweeps_gives_no_verdict(void **state UNUSED)
{
    Estimate doubled = {2, 1.9, 2.1};
    Estimate level = {1, 0.95, 1.05};
    assert_int_equal(statistics_judge_across(doubled, level), VERDICT_DIFFERENT);
    assert_int_equal(statistics_judge_across(doubled, doubled), VERDICT_TOO_NOISY);
    assert_int_equal(statistics_judge_across(level, level), VERDICT_SAME);
    assert_int_equal(statistics_judge_across(level, doubled), VERDICT_TOO_NOISY);
}

/* One plan in 4000 operations, which the median of the rounds would call none. */
static void test_a_rare_event_keeps_its_rate(void **state UNUSED)
{
    Rounds rounds = {5, (int[]){0, 0, 0, 1, 1}};
    Estimate rate = statistics_mean(&rounds, (double[]){0, 0.001, 0, NAN, 0},
                                    (double[]){1000, 1000, 1000, 0, 1000});
    Arena *arena = arena_create(NULL);
    assert_string_equal(table_format_number(arena, rate.value), "0.00025");
    arena_destroy(arena);
}

static const double SIZES[] = {0, 10, 100, 1000};

static void test_plain_curves_get_their_order(void **state UNUSED)
{
    assert_int_equal(statistics_fit_growth(SIZES, (double[]){2, 3, 3, 3}, 4), GROWTH_CONSTANT);
    assert_int_equal(statistics_fit_growth(SIZES, (double[]){2, 3}, 2), GROWTH_CONSTANT);
    assert_int_equal(statistics_fit_growth(SIZES, (double[]){2, 12, 102, 1002}, 4), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(SIZES, (double[]){0, 5, 185}, 3), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(SIZES, (double[]){0, 54, 5049, 500499}, 4),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(SIZES + 1, (double[]){2230, 49300, 3193000}, 3),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(SIZES + 1, (double[]){1100, 11000, 1001000}, 3),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(SIZES + 1, (double[]){1e3, 1e6, 1e9}, 3),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(SIZES + 1, (double[]){54, 5049}, 2), GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth((double[]){1, 10, 100}, (double[]){0, 45, 4950}, 3),
                     GROWTH_QUADRATIC);
}

static void assert_linear_past_any_threshold(const double *sizes, int count)
{
    for (int threshold = 0; threshold < sizes[count - 1] - 3; threshold++) {
        for (int base = 0; base <= 3; base++) {
            double values[8];
            for (int i = 0; i < count; i++) {
                values[i] = base + fmax(sizes[i] - threshold, 0);
            }
            assert_int_equal(statistics_fit_growth(sizes, values, count), GROWTH_LINEAR);
        }
    }
}

static void test_a_threshold_is_not_quadratic(void **state UNUSED)
{
    assert_linear_past_any_threshold(SIZES, 4);
    assert_linear_past_any_threshold((double[]){1, 10, 100, 1000}, 4);
    assert_linear_past_any_threshold((double[]){16, 32, 64, 128, 256}, 5);
    assert_linear_past_any_threshold((double[]){50, 100, 200}, 3);
    assert_linear_past_any_threshold((double[]){70, 100, 150}, 3);
    assert_linear_past_any_threshold((double[]){8, 32, 128}, 3);
    assert_linear_past_any_threshold((double[]){100, 1000}, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_interval_of_a_median_leaves_out_the_extremes),
        cmocka_unit_test(test_six_samples_need_all_of_their_range),
        cmocka_unit_test(test_three_samples_take_students_interval),
        cmocka_unit_test(test_a_ratios_interval_covers_the_truth),
        cmocka_unit_test(test_noise_is_seldom_called_a_difference),
        cmocka_unit_test(test_a_difference_is_found_and_never_called_the_same),
        cmocka_unit_test(test_there_are_three_verdicts),
        cmocka_unit_test(test_drift_between_sweeps_gives_no_verdict),
        cmocka_unit_test(test_a_rare_event_keeps_its_rate),
        cmocka_unit_test(test_plain_curves_get_their_order),
        cmocka_unit_test(test_a_threshold_is_not_quadratic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
