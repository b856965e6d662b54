/* test_growth.c: the order of growth, on counts whose formulas are known. */
#include "bench/sweep/growth.h"
#include "tests/support/testing.h"

#include <math.h>

static const double SIZES[] = {0, 10, 100, 1000};

static void test_plain_curves_get_their_order(void **state UNUSED)
{
    assert_int_equal(growth_fit(SIZES, (double[]){2, 3, 3, 3}, 4), GROWTH_CONSTANT);
    assert_int_equal(growth_fit(SIZES, (double[]){2, 3}, 2), GROWTH_CONSTANT);
    assert_int_equal(growth_fit(SIZES, (double[]){2, 12, 102, 1002}, 4), GROWTH_LINEAR);
    assert_int_equal(growth_fit(SIZES, (double[]){0, 5, 185}, 3), GROWTH_LINEAR);
    assert_int_equal(growth_fit(SIZES, (double[]){0, 54, 5049, 500499}, 4), GROWTH_QUADRATIC);
    assert_int_equal(growth_fit(SIZES + 1, (double[]){2230, 49300, 3193000}, 3), GROWTH_QUADRATIC);
    assert_int_equal(growth_fit(SIZES + 1, (double[]){1100, 11000, 1001000}, 3), GROWTH_QUADRATIC);
    assert_int_equal(growth_fit(SIZES + 1, (double[]){1e3, 1e6, 1e9}, 3), GROWTH_QUADRATIC);
    assert_int_equal(growth_fit(SIZES + 1, (double[]){54, 5049}, 2), GROWTH_QUADRATIC);
    assert_int_equal(growth_fit((double[]){1, 10, 100}, (double[]){0, 45, 4950}, 3),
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
            assert_int_equal(growth_fit(sizes, values, count), GROWTH_LINEAR);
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
        cmocka_unit_test(test_plain_curves_get_their_order),
        cmocka_unit_test(test_a_threshold_is_not_quadratic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
