/* test_layout.c: the race explorer must get the strategies that a sweep has timed. */
#include "bench/database/database.h"
#include "bench/sweep/sweep.h"
#include "tests/support/testing.h"

/* `settings` are as a variant would give them, separated by commas. */
static void expect_late_locking(const char *variant, const char *settings, const char *expected)
{
    Arena *arena = arena_create(NULL);
    SweepOptions options = {0};
    definition_add(arena, &options.sizes, "1", NULL);
    definition_add(arena, &options.variants, variant, NULL);
    List assignments = {0};
    definition_split_list(arena, settings, &assignments);
    list_for_each (const char, assignment, &assignments) {
        list_append(arena, &options.settings, definition_parse(arena, assignment, "test"));
    }
    Experiment experiment = {.operations = "1", .axis = "n", .unit = ""};
    const Point *point = layout_sweep(arena, &(Study){0}, &experiment, &options)->points.items[0];

    const List *timed_and_explored[] = {&point->engine_settings, &point->curve->settings};
    for (int i = 0; i < ARRAY_LENGTH(timed_and_explored); i++) {
        Link *link = database_connect(database_open_execlab(arena, timed_and_explored[i], false));
        Result result;
        assert_true(link_query(link, "SHOW execlab.late_locking", arena, &result));
        assert_string_equal(result_cell(&result, 0, 0), expected);
    }
    arena_destroy(arena);
}

static void test_a_preset_that_is_set_leaves_server_strategies_alone(void **state UNUSED)
{
    expect_late_locking("best", "execlab.preset=pg18", "parent_cover");
    expect_late_locking("pg18", "execlab.preset=best", "never");
    expect_late_locking("best", "execlab.late_locking=first_visit, execlab.preset=best",
                        "first_visit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_preset_that_is_set_leaves_server_strategies_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
