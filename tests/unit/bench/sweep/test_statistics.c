/* test_statistics.c: intervals and growth fits, against figures worked out by hand. */
#include "bench/sweep/statistics.h"
#include "tests/support/testing.h"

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

static void test_intervals_that_touch_are_alike(void **state UNUSED)
{
    Estimate low = {100, 95, 105};
    assert_true(statistics_are_alike(low, (Estimate){110, 104, 120}, 0));
    assert_false(statistics_are_alike(low, (Estimate){110, 107, 120}, 0));
    assert_true(statistics_are_alike((Estimate){110, 107, 120}, low, 0.03));
}

static void test_growth_is_fitted(void **state UNUSED)
{
    const double sizes[] = {0, 10, 100, 1000};
    assert_int_equal(statistics_fit_growth(sizes, (double[]){2, 3, 3, 3}, 4), GROWTH_CONSTANT);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){2, 3}, 2), GROWTH_CONSTANT);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){2, 12, 102, 1002}, 4), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){0, 5, 185}, 3), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){0, 0, 0, 938}, 4), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){0, 0, 38, 938}, 4), GROWTH_LINEAR);
    assert_int_equal(statistics_fit_growth(sizes, (double[]){0, 54, 5049, 500499}, 4),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(sizes + 1, (double[]){2230, 49300, 3193000}, 3),
                     GROWTH_QUADRATIC);
    assert_int_equal(statistics_fit_growth(sizes + 1, (double[]){54, 5049}, 2), GROWTH_QUADRATIC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_interval_of_a_median_leaves_out_the_extremes),
        cmocka_unit_test(test_six_samples_need_all_of_their_range),
        cmocka_unit_test(test_three_samples_take_students_interval),
        cmocka_unit_test(test_intervals_that_touch_are_alike),
        cmocka_unit_test(test_growth_is_fitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
