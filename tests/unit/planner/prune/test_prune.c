/* test_prune.c: survivors against brute force, and which values may prune at which moment. */
#include "engine/types/array.h"
#include "planner/prune/prune.h"
#include "tests/support/random_partitions.h"
#include "tests/support/testing.h"

/* A scan of a partitioned table in slot 0. */
typedef struct Scan {
    Backend *backend;
    Arena *arena;
    uint64_t *seed;
    SampleTable table;
    PartitionBounds *bounds;
    const Value *parameters;
    const Value *other_row; /* Slot 1. */
} Scan;

static void unpin(void *bounds)
{
    partition_bounds_unpin(bounds);
}

static Scan scan_of(Backend *backend, SampleTable table)
{
    Scan scan = {.backend = backend, .arena = backend->arena, .table = table};
    scan.bounds =
        partition_bounds_build(backend, &table.key, table.oids, table.bounds, table.count);
    arena_on_reset(scan.arena, unpin, scan.bounds);
    return scan;
}

static Scan random_scan(Backend *backend, uint64_t *seed)
{
    arena_reset(backend->arena);
    Scan scan = scan_of(backend, sample_table(backend->arena, seed));
    scan.seed = seed;
    return scan;
}

static SampleTable empty_table(Arena *arena, PartitionMethod method, TypeId id)
{
    static const int first_column = 0;
    Type type = type_plain(id);
    PartitionKey key = {.method = method, .column_count = 1, .columns = &first_column};
    key.types = arena_copy(arena, &type, sizeof type);
    return (SampleTable){.key = key};
}

/* One list partition for each value, and a default. */
static Scan list_scan(Backend *backend, TypeId type, const Value *values, int count)
{
    SampleTable table = empty_table(backend->arena, PARTITION_BY_LIST, type);
    for (int i = 0; i < count; i++) {
        table.bounds[i] = (BoundClause){.values = &values[i], .value_count = 1};
    }
    table.bounds[count].is_default = true;
    table.count = count + 1;
    return scan_of(backend, table);
}

static const Expression *key_column(const Scan *scan, int column)
{
    return expression_column(scan->arena, scan->table.key.types[column], 0, column);
}

static const Expression *integer(const Scan *scan, TypeId type, int64_t number)
{
    return expression_constant(scan->arena, type_plain(type), value_from_integer(number));
}

static const Expression *unary(const Scan *scan, ExpressionKind kind, const Expression *operand)
{
    return expression_unary(scan->arena, kind, type_plain(TYPE_BOOL), operand);
}

static const Expression *key_is(const Scan *scan, Comparison comparison, const Expression *value)
{
    return expression_compare(scan->arena, comparison, key_column(scan, 0), value);
}

static const Expression *compare_array(const Scan *scan, const Expression *column,
                                       Comparison comparison, bool needs_all,
                                       const Expression *array)
{
    Expression *node = expression_binary(scan->arena, EXPRESSION_COMPARE_ARRAY,
                                         type_plain(TYPE_BOOL), column, array);
    node->compare.comparison = comparison;
    node->compare.comparator = type_comparator(column->type.id, type_element_of(array->type.id));
    node->compare.needs_all = needs_all;
    return node;
}

static const PruneSteps *steps_for(const Scan *scan, const Expression *condition,
                                   PruneMoment moment)
{
    List conditions = {0};
    list_append(scan->arena, &conditions, condition);
    PruneRequest request = {
        .key = &scan->table.key,
        .key_columns = scan->table.key.columns,
        .conditions = &conditions,
        .moment = moment,
    };
    return prune_steps_build(scan->arena, &request);
}

static PartitionSet prune_at(const Scan *scan, const Expression *condition, PruneMoment moment)
{
    const PruneSteps *steps = steps_for(scan, condition, moment);
    assert_non_null(steps);
    const Value *slots[] = {NULL, scan->other_row};
    Evaluation evaluation = {.backend = scan->backend, .arena = scan->arena, .slots = slots};
    evaluation.parameters = scan->parameters;
    PartitionSet set = prune_partitions(steps, scan->bounds, &evaluation);
    for (int i = 0; i < set.run_count; i++) {
        assert_true(set.runs[i].first < set.runs[i].end);
        assert_true(i == 0 || set.runs[i - 1].end < set.runs[i].first);
    }
    return set;
}

/* These two give a bit for each position. */
static unsigned survivors_at(const Scan *scan, const Expression *condition, PruneMoment moment)
{
    if (steps_for(scan, condition, moment) == NULL) {
        return (1U << scan->table.count) - 1;
    }
    PartitionSet set = prune_at(scan, condition, moment);
    unsigned positions = 0;
    for (int i = 0; i < set.run_count; i++) {
        positions |= (1U << set.runs[i].end) - (1U << set.runs[i].first);
    }
    return positions;
}

static unsigned needed_partitions(const Scan *scan, const Expression *condition)
{
    Value row[2];
    const Value *slots[] = {row};
    Evaluation evaluation = {.backend = scan->backend, .arena = scan->arena, .slots = slots};
    unsigned positions = 0;
    for (int index = 0; index < sample_key_count(&scan->table.key); index++) {
        sample_key(&scan->table.key, index, row);
        int position = partition_bounds_route(scan->bounds, row);
        if (position != NO_PARTITION &&
            value_is_true(expression_evaluate(condition, &evaluation))) {
            positions |= 1U << position;
        }
    }
    return positions;
}

static unsigned survivors(const Scan *scan, const Expression *condition)
{
    return survivors_at(scan, condition, PRUNE_AT_PLANNING);
}

static int choose(const Scan *scan, int limit)
{
    return (int)random_below(scan->seed, limit);
}

static const Expression *random_constant(const Scan *scan, TypeId type)
{
    int number = choose(scan, 20) == 0 ? NULL_SAMPLE : sample_even_number(scan->seed);
    return expression_constant(scan->arena, type_plain(type), sample_value(type, number));
}

static const Expression *random_array(const Scan *scan, TypeId element_type)
{
    Type type = type_plain(type_array_of(element_type));
    int count = choose(scan, 4);
    Expression *constructed = expression_new(scan->arena, EXPRESSION_ARRAY, type, count);
    Value elements[3];
    for (int i = 0; i < count; i++) {
        constructed->arguments[i] = random_constant(scan, element_type);
        elements[i] = constructed->arguments[i]->constant;
    }
    if (count > 0 && choose(scan, 2) == 0) {
        return constructed;
    }
    return expression_constant(scan->arena, type,
                               array_build(scan->arena, element_type, elements, count));
}

/* A simple test is one that leaves a column a single interval. */
static const Expression *random_test(const Scan *scan, bool is_simple)
{
    const Expression *column = key_column(scan, choose(scan, scan->table.key.column_count));
    TypeId type =
        column->type.id == TYPE_INT4 && choose(scan, 3) == 0 ? TYPE_INT8 : column->type.id;
    Comparison comparison = choose(scan, is_simple ? COMPARE_NOT_EQUAL : COMPARE_NOT_EQUAL + 1);
    if (choose(scan, 4) == 0 || (is_simple && scan->table.key.method == PARTITION_BY_HASH)) {
        comparison = COMPARE_EQUAL;
    }
    switch (choose(scan, is_simple ? 9 : 12)) {
    case 0:
        return unary(scan, EXPRESSION_IS_NULL, column);
    case 1:
        return unary(scan, EXPRESSION_NOT, unary(scan, EXPRESSION_IS_NULL, column));
    case 2:
        return expression_compare(scan->arena, comparison, random_constant(scan, type), column);
    case 9:
    case 10:
    case 11:
        return compare_array(scan, column, comparison, choose(scan, 2), random_array(scan, type));
    default:
        return expression_compare(scan->arena, comparison, column, random_constant(scan, type));
    }
}

/* ANDs at odd depths and ORs at even ones. */
static const Expression *random_condition(const Scan *scan, int depth, bool is_simple)
{
    if (depth == 0 || choose(scan, 4) == 0) {
        return random_test(scan, is_simple);
    }
    ExpressionKind kind = depth % 2 == 1 ? EXPRESSION_AND : EXPRESSION_OR;
    Expression *node =
        expression_new(scan->arena, kind, type_plain(TYPE_BOOL), 2 + choose(scan, 2));
    for (int i = 0; i < node->argument_count; i++) {
        node->arguments[i] = random_condition(scan, depth - 1, is_simple);
    }
    return node;
}

static void test_no_needed_partition_is_pruned(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        Scan scan = random_scan(*state, &seed);
        for (int i = 0; i < 25; i++) {
            const Expression *condition = random_condition(&scan, choose(&scan, 4), false);
            assert_int_equal(needed_partitions(&scan, condition) & ~survivors(&scan, condition), 0);
        }
    }
}

static void test_unions_of_intervals_prune_exactly(void **state)
{
    uint64_t seed = 2;
    for (int round = 0; round < 500; round++) {
        Scan scan = random_scan(*state, &seed);
        if (scan.table.key.method == PARTITION_BY_HASH || scan.table.key.column_count > 1) {
            continue;
        }
        for (int i = 0; i < 40; i++) {
            const Expression *condition = random_condition(&scan, choose(&scan, 3), true);
            assert_int_equal(survivors(&scan, condition), needed_partitions(&scan, condition));
        }
    }
}

static void test_a_whole_key_leaves_only_its_partition(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 500; round++) {
        Scan scan = random_scan(*state, &seed);
        const PartitionKey *key = &scan.table.key;
        Value row[2];
        sample_key(key, choose(&scan, sample_key_count(key)), row);
        Expression *all =
            expression_new(scan.arena, EXPRESSION_AND, type_plain(TYPE_BOOL), key->column_count);
        for (int i = 0; i < key->column_count; i++) {
            const Expression *column = key_column(&scan, i);
            const Expression *value = expression_constant(scan.arena, column->type, row[i]);
            all->arguments[i] = row[i].is_null
                                    ? unary(&scan, EXPRESSION_IS_NULL, column)
                                    : expression_compare(scan.arena, COMPARE_EQUAL, column, value);
        }
        assert_int_equal(survivors(&scan, all), needed_partitions(&scan, all));
    }
}

static void test_implied_conditions_describe_their_partition(void **state)
{
    uint64_t seed = 4;
    for (int round = 0; round < 300; round++) {
        Scan scan = random_scan(*state, &seed);
        for (int position = 0; position < scan.table.count; position++) {
            List implied = {0};
            prune_add_implied_conditions(scan.arena, scan.bounds, position, key_column(&scan, 0),
                                         &implied);
            Value row[2];
            const Value *slots[] = {row};
            Evaluation evaluation = {.backend = scan.backend, .arena = scan.arena, .slots = slots};
            bool is_exact = implied.count > 0 && scan.table.key.column_count == 1;
            for (int index = 0; index < sample_key_count(&scan.table.key); index++) {
                sample_key(&scan.table.key, index, row);
                bool is_inside = partition_bounds_route(scan.bounds, row) == position;
                if (is_inside || is_exact) {
                    assert_int_equal(expression_all_true(&implied, &evaluation), is_inside);
                }
            }
        }
    }
}

static void test_boolean_keys(void **state)
{
    enum {
        NO = 1,
        YES = 2,
        BLANK = 4
    };
    Value values[] = {value_from_boolean(false), value_from_boolean(true), value_null()};
    Scan scan = list_scan(*state, TYPE_BOOL, values, 3);
    const Expression *key = key_column(&scan, 0);
    const Expression *is_true = unary(&scan, EXPRESSION_IS_TRUE, key);
    const Expression *is_false = unary(&scan, EXPRESSION_IS_FALSE, key);
    const Expression *truth = integer(&scan, TYPE_BOOL, 1);
    assert_int_equal(survivors(&scan, key), YES);
    assert_int_equal(survivors(&scan, unary(&scan, EXPRESSION_NOT, key)), NO);
    assert_int_equal(survivors(&scan, is_true), YES);
    assert_int_equal(survivors(&scan, is_false), NO);
    assert_int_equal(survivors(&scan, unary(&scan, EXPRESSION_NOT, is_true)), NO | BLANK);
    assert_int_equal(survivors(&scan, unary(&scan, EXPRESSION_NOT, is_false)), YES | BLANK);
    assert_int_equal(survivors(&scan, key_is(&scan, COMPARE_NOT_EQUAL, truth)), NO);
    assert_int_equal(survivors(&scan, integer(&scan, TYPE_BOOL, 0)), 0);
}

static void test_values_of_another_type_are_not_narrowed(void **state)
{
    enum {
        FIRST = 1,
        SECOND = 2,
        REST = 4
    };
    Value values[] = {value_from_integer(1), value_from_integer(2)};
    Scan small = list_scan(*state, TYPE_INT2, values, 2);
    const Expression *wide = integer(&small, TYPE_INT8, (INT64_C(1) << 32) + 1);
    assert_int_equal(survivors(&small, key_is(&small, COMPARE_EQUAL, wide)), REST);

    const int64_t day = INT64_C(86400000000);
    Scan dates = list_scan(*state, TYPE_DATE, values, 2);
    const Expression *midnight = integer(&dates, TYPE_TIMESTAMP, 2 * day);
    const Expression *later = integer(&dates, TYPE_TIMESTAMP, 2 * day + 1);
    assert_int_equal(survivors(&dates, key_is(&dates, COMPARE_EQUAL, midnight)), SECOND);
    assert_int_equal(survivors(&dates, key_is(&dates, COMPARE_LESS, midnight)), FIRST | REST);
    assert_int_equal(survivors(&dates, key_is(&dates, COMPARE_LESS, later)), FIRST | SECOND | REST);
}

static void test_contradictions_leave_nothing(void **state)
{
    uint64_t seed = 5;
    for (int round = 0; round < 100; round++) {
        Scan scan = random_scan(*state, &seed);
        const Expression *column = key_column(&scan, scan.table.key.column_count - 1);
        TypeId type = column->type.id;
        Value values[] = {sample_value(type, 2), sample_value(type, 4)};
        const Expression *array = expression_constant(scan.arena, type_plain(type_array_of(type)),
                                                      array_build(scan.arena, type, values, 2));
        const Expression *above = compare_array(&scan, column, COMPARE_GREATER, true, array);
        const Expression *below = compare_array(&scan, column, COMPARE_LESS, false, array);
        const Expression *both =
            expression_binary(scan.arena, EXPRESSION_AND, type_plain(TYPE_BOOL), above, below);
        assert_int_equal(survivors(&scan, both), 0);
        assert_int_equal(survivors(&scan, compare_array(&scan, column, COMPARE_EQUAL, true, array)),
                         0);
    }
}

static Value give_one(const FunctionCall *call UNUSED)
{
    return value_from_integer(1);
}

/* The one moment at which `key = value` prunes to the first partition, or -1. */
static int moment_of(const Scan *scan, const Expression *value)
{
    const Expression *condition = key_is(scan, COMPARE_EQUAL, value);
    int found = -1;
    for (int moment = PRUNE_AT_PLANNING; moment <= PRUNE_AT_RESCAN; moment++) {
        if (steps_for(scan, condition, moment) != NULL) {
            assert_int_equal(found, -1);
            assert_int_equal(survivors_at(scan, condition, moment), 1);
            found = moment;
        }
    }
    return found;
}

static void test_each_value_prunes_at_its_moment(void **state)
{
    Value one = value_from_integer(1);
    Scan scan = list_scan(*state, TYPE_INT4, &one, 1);
    scan.parameters = &one;
    scan.other_row = &one;
    Type type = type_plain(TYPE_INT4);
    assert_int_equal(moment_of(&scan, integer(&scan, TYPE_INT4, 1)), PRUNE_AT_PLANNING);
    assert_int_equal(moment_of(&scan, expression_new(scan.arena, EXPRESSION_PARAMETER, type, 0)),
                     PRUNE_AT_START);
    assert_int_equal(moment_of(&scan, expression_column(scan.arena, type, 1, 0)), PRUNE_AT_RESCAN);
    assert_int_equal(moment_of(&scan, expression_column(scan.arena, type, 0, 1)), -1);

    Function function = {.name = "one", .call = give_one, .volatility = VOLATILITY_STABLE};
    Expression *call = expression_new(scan.arena, EXPRESSION_FUNCTION, type, 0);
    call->function = &function;
    assert_int_equal(moment_of(&scan, call), PRUNE_AT_START);
    function.volatility = VOLATILITY_VOLATILE;
    assert_int_equal(moment_of(&scan, call), -1);
}

static void test_long_lists(void **state)
{
    enum {
        COUNT = 20000
    };
    Backend *backend = *state;
    Scan scan = scan_of(backend, empty_table(backend->arena, PARTITION_BY_LIST, TYPE_INT4));
    Value *evens = ARENA_NEW_ARRAY(scan.arena, Value, COUNT);
    Expression *any = expression_new(scan.arena, EXPRESSION_OR, type_plain(TYPE_BOOL), COUNT);
    for (int i = 0; i < COUNT; i++) {
        Value value = value_from_integer(i);
        BoundClause bound = {.values = &value, .value_count = 1};
        assert_ptr_equal(partition_bounds_add(backend, scan.bounds, i + 1, &bound), scan.bounds);
        evens[i] = value_from_integer(2 * (i * 7 % COUNT));
        any->arguments[i] = key_is(&scan, COMPARE_EQUAL, integer(&scan, TYPE_INT4, 2 * i));
    }
    Value packed = array_build(scan.arena, TYPE_INT4, evens, COUNT);
    const Expression *array = expression_constant(scan.arena, type_plain(TYPE_INT4_ARRAY), packed);
    const Expression *key = key_column(&scan, 0);
    const Expression *conditions[] = {
        any,
        compare_array(&scan, key, COMPARE_EQUAL, false, array),
        compare_array(&scan, key, COMPARE_NOT_EQUAL, true, array),
    };
    for (int i = 0; i < ARRAY_LENGTH(conditions); i++) {
        PartitionSet set = prune_at(&scan, conditions[i], PRUNE_AT_PLANNING);
        assert_int_equal(set.run_count, COUNT / 2);
        assert_int_equal(set.runs[0].first, i == 2 ? 1 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_needed_partition_is_pruned),
        cmocka_unit_test(test_unions_of_intervals_prune_exactly),
        cmocka_unit_test(test_a_whole_key_leaves_only_its_partition),
        cmocka_unit_test(test_implied_conditions_describe_their_partition),
        cmocka_unit_test(test_boolean_keys),
        cmocka_unit_test(test_values_of_another_type_are_not_narrowed),
        cmocka_unit_test(test_contradictions_leave_nothing),
        cmocka_unit_test(test_each_value_prunes_at_its_moment),
        cmocka_unit_test(test_long_lists),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
