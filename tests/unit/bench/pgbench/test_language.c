/* test_language.c: pgbench's expressions and quoting, against its manual and reasoning. */
#include "bench/pgbench/formula.h"
#include "bench/pgbench/scatter.h"
#include "frontend/script/sql_text.h"
#include "tests/support/testing.h"

#include <string.h>

static void test_expressions_give_pgbenchs_values(void **state UNUSED)
{
    static const char *const CASES[][2] = {
        {"1 + 2 * 3 - -4", "11"},
        {"7 / 2 + 7 % 2 + .5", "4.5"},
        {"1 << 2 + 1", "8"},
        {"(1 | 2) + (1 # 3) + (1 & 3) + (8 >> 2) + (~1)", "6"},
        {"1 < 2 and not false", "true"},
        {"case when 0 then 1 when 2 >= 3 then 2 else 3 end", "3"},
        {"greatest(5, 4, 9, 2) + least(5, 4) + abs(-17)", "30"},
        {"least(5, 7.5) / 2", "2.5"},
        {"greatest(7, 2, 0.5) / 2", "3.5"},
        {"greatest(3) + least(7) / 2", "6"},
        {"-9223372036854775808 % -1", "0"},
        {"sqrt(-1) = sqrt(-1) or sqrt(-1) >= 0 or sqrt(-1) <= 0", "false"},
        {"pow(2.0, 10) + ln(exp(1)) + int(pi())", "1028"},
        {"hash(10, 5432)", "-5817877081768721676"},
        {"hash_fnv1a(10, 5432)", "-7793829335365542153"},
        {"random_zipfian(4, 4, 1.5) + permute(7, 1, 0)", "4"},
    };
    Arena *arena = arena_create(NULL);
    for (int i = 0; i < ARRAY_LENGTH(CASES); i++) {
        Calculation calculation = {0};
        PgbenchVariable result;
        const Formula *formula = formula_parse(arena, CASES[i][0], &(List){0}, "test");
        variable_set_number(&result, formula_evaluate(formula, &calculation));
        assert_null(calculation.error);
        assert_string_equal(variable_text(&result), CASES[i][1]);
    }
    arena_destroy(arena);
}

static void test_permute_takes_each_value_once(void **state UNUSED)
{
    for (uint64_t size = 1; size <= 70; size++) {
        bool is_taken[70] = {0};
        for (uint64_t value = 0; value < size; value++) {
            uint64_t place = scatter_permute(value, size, size);
            assert_true(place < size && !is_taken[place]);
            is_taken[place] = true;
        }
    }
}

/* The weights 1, 1/4 and 1/9 are 36, 9 and 4 in 49. */
static void test_zipfian_ranks_have_their_weights(void **state UNUSED)
{
    uint64_t random_state = 1;
    double counts[3] = {0};
    for (int i = 0; i < 49000; i++) {
        counts[(int)scatter_zipfian(&random_state, 3, 2) - 1]++;
    }
    assert_float_equal(counts[0], 36000, 300);
    assert_float_equal(counts[1], 9000, 300);
    assert_float_equal(counts[2], 4000, 300);
}

static void test_a_quoted_semicolon_ends_no_statement(void **state UNUSED)
{
    static const char *const SCRIPTS[] = {
        "SELECT ';''\\', \";\";", "SELECT E'\\';', date'\\';", "SELECT $$;$$, $a$ $$; $a$, $1;",
        "SELECT a$b$ -- ;'\n;",   "SELECT /* /* ; */ ; */ 1;",
    };
    for (int i = 0; i < ARRAY_LENGTH(SCRIPTS); i++) {
        assert_ptr_equal(sql_text_find_end(SCRIPTS[i]), strrchr(SCRIPTS[i], ';'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_expressions_give_pgbenchs_values),
        cmocka_unit_test(test_permute_takes_each_value_once),
        cmocka_unit_test(test_zipfian_ranks_have_their_weights),
        cmocka_unit_test(test_a_quoted_semicolon_ends_no_statement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
