/* test_builder.c: the shape of trees. tests/differential covers their values. */
#include "engine/expression/builder.h"
#include "engine/expression/tree.h"
#include "tests/support/testing.h"

static int set_up_builder(void **state)
{
    set_up_bare_backend(state);
    Backend *backend = *state;
    function_registry_create(backend->engine);
    Builder *builder = ARENA_NEW(backend->arena, Builder);
    builder->backend = backend;
    builder->arena = backend->arena;
    *state = builder;
    return 0;
}

static int tear_down_builder(void **state)
{
    *state = ((Builder *)*state)->backend;
    return tear_down_bare_backend(state);
}

static const Expression *column(const Builder *builder, TypeId type)
{
    return expression_column(builder->arena, type_plain(type), 0, 0);
}

static const Expression *literal(const Builder *builder, const char *text)
{
    return expression_constant(builder->arena, type_plain(TYPE_UNKNOWN), value_from_string(text));
}

static void name_column(const Expression *node UNUSED, void *context UNUSED, TextBuffer *output)
{
    text_buffer_append(output, "c");
}

/* Also checks that the tree survives the catalog's stored form. */
static const char *printed(const Builder *builder, const Expression *tree)
{
    Value stored = expression_serialize(builder->backend, builder->arena, tree);
    const Expression *copy = expression_deserialize(builder->backend, builder->arena, stored);
    assert_true(expression_equal(tree, copy));
    TextBuffer text = text_buffer(builder->arena);
    expression_print(builder->backend, copy, name_column, NULL, &text);
    return text.data;
}

static const char *compared(const Builder *builder, TypeId left, TypeId right)
{
    const Expression *test =
        builder_compare(builder, COMPARE_LESS, column(builder, left), column(builder, right), -1);
    return printed(builder, test);
}

static void test_a_comparison_casts_only_where_postgresql_hides_the_column(void **state)
{
    const Builder *builder = *state;
    assert_string_equal(compared(builder, TYPE_INT2, TYPE_INT8), "(c < c)");
    assert_string_equal(compared(builder, TYPE_DATE, TYPE_TIMESTAMPTZ), "(c < c)");
    assert_string_equal(compared(builder, TYPE_INT4, TYPE_NUMERIC), "((c)::numeric < c)");
    assert_string_equal(compared(builder, TYPE_BPCHAR, TYPE_TEXT), "((c)::text < c)");
    assert_string_equal(compared(builder, TYPE_BPCHAR, TYPE_VARCHAR), "(c < (c)::bpchar)");
    assert_raises(builder->backend, "42883", compared(builder, TYPE_INT4, TYPE_TEXT));

    /* As in PostgreSQL, a varchar is printed with a cast, but it stays a bare column. */
    const Expression *mixed = builder_compare(builder, COMPARE_LESS, column(builder, TYPE_VARCHAR),
                                              column(builder, TYPE_TEXT), -1);
    assert_string_equal(printed(builder, mixed), "((c)::text < c)");
    assert_int_equal(mixed->arguments[0]->kind, EXPRESSION_COLUMN);

    const Expression *as_text =
        builder_cast(builder, column(builder, TYPE_VARCHAR), type_plain(TYPE_TEXT), CAST_EXPLICIT);
    assert_int_equal(as_text->kind, EXPRESSION_COLUMN);
}

static void test_a_parameter_gets_one_type(void **state)
{
    TypeId types[] = {TYPE_UNKNOWN};
    Builder builder = *(Builder *)*state;
    builder.parameter_types = types;
    const Expression *parameter =
        expression_new(builder.arena, EXPRESSION_PARAMETER, type_plain(TYPE_UNKNOWN), 0);
    builder_operator(&builder, "+", column(&builder, TYPE_INT8), parameter, -1);
    assert_int_equal(types[0], TYPE_INT8);
    assert_raises(builder.backend, "42P08",
                  builder_operator(&builder, "=", column(&builder, TYPE_DATE), parameter, -1));
}

static const Expression *simplified(const Builder *builder, const Expression *tree)
{
    return expression_simplify(builder->backend, builder->arena, tree, NULL);
}

static void test_simplifying_folds_constants_and_pushes_not_down(void **state)
{
    const Builder *builder = *state;
    Type boolean = type_plain(TYPE_BOOL);
    const Expression *one =
        expression_constant(builder->arena, type_plain(TYPE_INT4), value_from_integer(1));
    const Expression *sum = builder_operator(builder, "+", one, literal(builder, "2"), -1);
    const Expression *below = builder_operator(builder, "<", column(builder, TYPE_INT4), sum, -1);
    const Expression *among = builder_compare_array(
        builder, COMPARE_EQUAL, false, column(builder, TYPE_INT4), literal(builder, "{7,8}"), -1);
    const Expression *either =
        expression_binary(builder->arena, EXPRESSION_OR, boolean, below, among);
    const Expression *neither = expression_unary(builder->arena, EXPRESSION_NOT, boolean, either);
    assert_string_equal(printed(builder, neither),
                        "(NOT ((c < (1 + 2)) OR (c = ANY ('{7,8}'::integer[]))))");
    assert_string_equal(printed(builder, simplified(builder, neither)),
                        "((c >= 3) AND (c <> ALL ('{7,8}'::integer[])))");

    const Expression *now = builder_call(builder, "now", &(List){0}, -1);
    assert_string_equal(printed(builder, simplified(builder, now)), "now()");
    assert_int_equal(expression_volatility(now), VOLATILITY_STABLE);
}

static void test_a_long_list_is_sorted_for_searching(void **state)
{
    const Builder *builder = *state;
    List items = {0};
    for (int i = 0; i < 1000; i++) {
        const char *even = arena_format(builder->arena, "%d", i * 37 % 1000 * 2);
        list_append(builder->arena, &items, literal(builder, even));
    }
    const Expression *test = simplified(
        builder, builder_in_list(builder, false, column(builder, TYPE_INT4), &items, -1));
    assert_true(test->compare.is_sorted);

    Value row;
    const Value *slots[] = {&row};
    Evaluation evaluation = {.backend = builder->backend, .arena = builder->arena, .slots = slots};
    for (int i = -2; i < 2002; i++) {
        row = value_from_integer(i);
        assert_int_equal(value_is_true(expression_evaluate(test, &evaluation)),
                         i >= 0 && i < 2000 && i % 2 == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_comparison_casts_only_where_postgresql_hides_the_column),
        cmocka_unit_test(test_a_parameter_gets_one_type),
        cmocka_unit_test(test_simplifying_folds_constants_and_pushes_not_down),
        cmocka_unit_test(test_a_long_list_is_sorted_for_searching),
    };
    return cmocka_run_group_tests(tests, set_up_builder, tear_down_builder);
}
