/*
 * steps.c: picks out the conditions that can prune. In PostgreSQL: gen_partprune_steps.
 *
 * A step must hold for every row that satisfies the condition that it came from, or pruning would
 * lose rows. It may hold for others too, since the scan tests the conditions again. A NULL step
 * holds for all rows, and stands for a condition that says nothing about the key. So an AND can
 * leave out such a part, while one such arm makes a whole OR useless.
 *
 * A step's value is evaluated before the scan, once for all rows. So it may not read the scanned
 * row or be volatile, and all that it does read must be known at the moment of the request.
 */
#include "planner/prune/steps.h"

#include "engine/expression/tree.h"

#include <sys/param.h>

enum {
    NOT_A_KEY = -1
};

static const uint32_t ALL_COLUMNS = UINT32_MAX;

static const Step *build_step(Arena *arena, const PruneRequest *request,
                              const Expression *condition);

/* Which part of the key the node is: a column of the scanned row, or the key's own expression. */
static int find_key_column(const PruneRequest *request, const Expression *node)
{
    bool is_own_column = node->kind == EXPRESSION_COLUMN && node->column.slot == request->slot;
    const Expression **computed = request->key_expressions;
    for (int i = 0; computed != NULL && i < request->key->column_count; i++) {
        if (computed[i] != NULL && expression_equal(computed[i], node)) {
            return i;
        }
    }
    for (int i = 0; is_own_column && i < request->key->column_count; i++) {
        if (request->key_columns[i] == node->column.number) {
            return i;
        }
    }
    return NOT_A_KEY;
}

typedef struct MomentSearch {
    const PruneRequest *request;
    PruneMoment moment;
} MomentSearch;

/* Puts off the moment until the node can be evaluated. Returns true if only the scan can do so. */
static bool varies_by_row(const Expression *node, void *context)
{
    MomentSearch *search = context;
    const Bitset *unusable = search->request->unusable_subqueries;
    switch (node->kind) {
    case EXPRESSION_PARAMETER:
        search->moment = MAX(search->moment, PRUNE_AT_START);
        return false;
    case EXPRESSION_FUNCTION:
        if (node->function->volatility == VOLATILITY_STABLE) {
            search->moment = MAX(search->moment, PRUNE_AT_START);
        }
        return node->function->volatility == VOLATILITY_VOLATILE || node->function->call == NULL;
    case EXPRESSION_COLUMN:
        search->moment = PRUNE_AT_RESCAN;
        return node->column.slot == search->request->slot;
    case EXPRESSION_SUBQUERY:
        search->moment = PRUNE_AT_RESCAN;
        return unusable != NULL && bitset_contains(unusable, node->subquery.number);
    default:
        return false;
    }
}

static Step *new_step(Arena *arena, StepKind kind, int column)
{
    Step *step = ARENA_NEW(arena, Step);
    step->kind = kind;
    step->column = column;
    step->restricted_columns = 1U << column;
    return step;
}

/* An AND or OR with no children yet. */
static Step *new_junction(Arena *arena, StepKind kind)
{
    Step *step = ARENA_NEW(arena, Step);
    step->kind = kind;
    step->restricted_columns = kind == STEP_AND ? 0 : ALL_COLUMNS;
    return step;
}

/* Returns false if the junction now holds for all rows, and so is of no use. */
static bool add_child(Arena *arena, Step *junction, const Step *child)
{
    if (child == NULL) {
        return junction->kind == STEP_AND;
    }
    if (child->kind == junction->kind) {
        list_append_all(arena, &junction->children, &child->children);
    } else {
        list_append(arena, &junction->children, child);
    }
    junction->moment = MAX(junction->moment, child->moment);
    if (junction->kind == STEP_AND) {
        junction->restricted_columns |= child->restricted_columns;
    } else {
        junction->restricted_columns &= child->restricted_columns;
    }
    return true;
}

/* An AND of nothing holds for all rows, and an OR of nothing for none. */
static const Step *finish_junction(const Step *junction)
{
    if (junction->children.count == 1) {
        return junction->children.items[0];
    }
    return junction->kind == STEP_AND && junction->children.count == 0 ? NULL : junction;
}

static const Step *build_null_test(Arena *arena, const PruneRequest *request,
                                   const Expression *operand, bool is_null)
{
    int column = find_key_column(request, operand);
    if (column == NOT_A_KEY) {
        return NULL;
    }
    Step *step = new_step(arena, is_null ? STEP_IS_NULL : STEP_IS_NOT_NULL, column);
    if (is_null && request->key->method == PARTITION_BY_RANGE) {
        step->restricted_columns = ALL_COLUMNS; /* A NULL anywhere means the default partition. */
    }
    return step;
}

/*
 * `column op value`, where `value_type` is that of the value or of its elements. NULL if the value
 * is not known in time, or cannot be compared with the bounds, or would hash unlike an equal key.
 */
static Step *build_limit(Arena *arena, const PruneRequest *request, int column,
                         Comparison comparison, const Expression *value, TypeId value_type)
{
    TypeId key_type = request->key->types[column].id;
    Comparator comparator = type_comparator(key_type, value_type);
    if (comparator == NULL) {
        return NULL;
    }
    bool is_hashed = request->key->method == PARTITION_BY_HASH;
    if (is_hashed && !type_hashes_alike(key_type, value_type)) {
        return NULL;
    }
    MomentSearch search = {.request = request, .moment = PRUNE_AT_PLANNING};
    if (expression_visit(value, varies_by_row, &search) || search.moment > request->moment) {
        return NULL;
    }
    Step *step = new_step(arena, STEP_COMPARE, column);
    step->comparison = comparison;
    step->value = value;
    step->value_type = value_type;
    step->comparator = comparator;
    step->moment = search.moment;
    if (is_hashed && comparison != COMPARE_EQUAL) {
        /* Hashing keeps no order, so this can prune only by contradicting another step. */
        step->restricted_columns = 0;
    }
    return step;
}

/* `operand = truth`, for a Boolean key. */
static const Step *build_truth(Arena *arena, const PruneRequest *request, const Expression *operand,
                               bool truth)
{
    int column = find_key_column(request, operand);
    if (column == NOT_A_KEY) {
        return NULL;
    }
    const Expression *value =
        expression_constant(arena, type_plain(TYPE_BOOL), value_from_boolean(truth));
    return build_limit(arena, request, column, COMPARE_EQUAL, value, TYPE_BOOL);
}

static const Step *build_comparison(Arena *arena, const PruneRequest *request,
                                    Comparison comparison, const Expression *left,
                                    const Expression *right)
{
    int column = find_key_column(request, left);
    if (column == NOT_A_KEY && find_key_column(request, right) != NOT_A_KEY) {
        return build_comparison(arena, request, comparison_mirror(comparison), right, left);
    }
    if (column == NOT_A_KEY) {
        return NULL;
    }
    /* Cells do not know that a Boolean has just two values, so `<> true` becomes `= false`. */
    if (comparison == COMPARE_NOT_EQUAL && right->type.id == TYPE_BOOL &&
        right->kind == EXPRESSION_CONSTANT && !right->constant.is_null) {
        return build_truth(arena, request, left, !value_is_true(right->constant));
    }
    return build_limit(arena, request, column, comparison, right, right->type.id);
}

static const Step *build_array_comparison(Arena *arena, const PruneRequest *request,
                                          const Expression *condition)
{
    const Expression *left = condition->arguments[0];
    const Expression *array = condition->arguments[1];
    Comparison comparison = condition->compare.comparison;
    int column = find_key_column(request, left);
    if (column == NOT_A_KEY) {
        return NULL;
    }
    if (array->kind == EXPRESSION_ARRAY) {
        /* Each element gets a step, so an ALL can prune even if only some are known in time. */
        Step *junction = new_junction(arena, condition->compare.needs_all ? STEP_AND : STEP_OR);
        for (int i = 0; i < array->argument_count; i++) {
            const Step *child =
                build_comparison(arena, request, comparison, left, array->arguments[i]);
            if (!add_child(arena, junction, child)) {
                return NULL;
            }
        }
        return finish_junction(junction);
    }
    TypeId element_type = type_element_of(array->type.id);
    Step *step = build_limit(arena, request, column, comparison, array, element_type);
    if (step != NULL) {
        step->kind = STEP_COMPARE_ARRAY;
        step->needs_all = condition->compare.needs_all;
    }
    return step;
}

/* As in PostgreSQL, IS [NOT] DISTINCT FROM prunes only as a way to write a test for NULL. */
static const Step *build_distinct_test(Arena *arena, const PruneRequest *request,
                                       const Expression *test, bool is_distinct)
{
    for (int side = 0; side < 2; side++) {
        const Expression *other = test->arguments[1 - side];
        if (other->kind == EXPRESSION_CONSTANT && other->constant.is_null) {
            return build_null_test(arena, request, test->arguments[side], !is_distinct);
        }
    }
    return NULL;
}

/* IS TRUE or IS FALSE. Where such a test fails, the key has the other value or is NULL. */
static const Step *build_truth_test(Arena *arena, const PruneRequest *request,
                                    const Expression *operand, bool truth, bool holds)
{
    const Step *equality = build_truth(arena, request, operand, holds ? truth : !truth);
    if (holds || equality == NULL) {
        return equality;
    }
    Step *either = new_junction(arena, STEP_OR);
    add_child(arena, either, equality);
    add_child(arena, either, build_null_test(arena, request, operand, true));
    return either;
}

/* The tests that prune under a NOT too. Simplifying has folded any NOT above a comparison. */
static const Step *build_test(Arena *arena, const PruneRequest *request, const Expression *test,
                              bool holds)
{
    switch (test->kind) {
    case EXPRESSION_COLUMN:
        return build_truth(arena, request, test, holds);
    case EXPRESSION_IS_NULL:
        return build_null_test(arena, request, test->arguments[0], holds);
    case EXPRESSION_IS_TRUE:
        return build_truth_test(arena, request, test->arguments[0], true, holds);
    case EXPRESSION_IS_FALSE:
        return build_truth_test(arena, request, test->arguments[0], false, holds);
    case EXPRESSION_IS_DISTINCT:
        return build_distinct_test(arena, request, test, holds);
    default:
        return NULL;
    }
}

/* A key such as `(deleted_at IS NULL)` is a condition itself, which may be tested either way. */
static const Step *build_computed_truth(Arena *arena, const PruneRequest *request,
                                        const Expression *condition)
{
    if (request->key_expressions == NULL) {
        return NULL;
    }
    const Step *step = build_truth(arena, request, condition, true);
    return step != NULL ? step
                        : build_truth(arena, request, expression_negate(arena, condition), false);
}

static const Step *build_junction(Arena *arena, const PruneRequest *request, StepKind kind,
                                  const Expression *condition)
{
    Step *junction = new_junction(arena, kind);
    for (int i = 0; i < condition->argument_count; i++) {
        if (!add_child(arena, junction, build_step(arena, request, condition->arguments[i]))) {
            return NULL;
        }
    }
    return finish_junction(junction);
}

static const Step *build_step(Arena *arena, const PruneRequest *request,
                              const Expression *condition)
{
    const Step *computed_truth = build_computed_truth(arena, request, condition);
    if (computed_truth != NULL) {
        return computed_truth;
    }
    const Expression **arguments = condition->arguments;
    switch (condition->kind) {
    case EXPRESSION_CONSTANT:
        return value_is_true(condition->constant) ? NULL : new_junction(arena, STEP_OR);
    case EXPRESSION_COMPARE:
        return build_comparison(arena, request, condition->compare.comparison, arguments[0],
                                arguments[1]);
    case EXPRESSION_COMPARE_ARRAY:
        return build_array_comparison(arena, request, condition);
    case EXPRESSION_AND:
        return build_junction(arena, request, STEP_AND, condition);
    case EXPRESSION_OR:
        return build_junction(arena, request, STEP_OR, condition);
    case EXPRESSION_NOT:
        return build_test(arena, request, arguments[0], false);
    default:
        return build_test(arena, request, condition, true);
    }
}

/*
 * Whether running the step for each execution or rescan is likely to be worth while. A hash needs
 * every column of the key, and a search of the bounds needs at least the first.
 */
static bool can_narrow(const PartitionKey *key, const Step *root)
{
    uint32_t whole_key = ALL_COLUMNS >> (PARTITION_MAX_KEY_COLUMNS - key->column_count);
    uint32_t needed = key->method == PARTITION_BY_HASH ? whole_key : 1;
    return (root->restricted_columns & needed) == needed;
}

/* Whether the step is `key = value`, and the value can be routed as if it had the key's type. */
static bool is_routable(const PartitionKey *key, const Step *step)
{
    if (key->column_count > 1 || step->kind != STEP_COMPARE || step->comparison != COMPARE_EQUAL) {
        return false;
    }
    TypeId key_type = key->types[0].id;
    if (key->method == PARTITION_BY_HASH) {
        return step->value_type == key_type;
    }
    return step->comparator == type_comparator(key_type, key_type);
}

const PruneSteps *prune_steps_build(Arena *arena, const PruneRequest *request)
{
    Step *conjunction = new_junction(arena, STEP_AND);
    list_for_each (const Expression, condition, request->conditions) {
        add_child(arena, conjunction, build_step(arena, request, condition));
    }
    const Step *root = finish_junction(conjunction);
    /* Steps whose values were all known at an earlier moment have done their pruning then. */
    if (root == NULL || root->moment != request->moment) {
        return NULL;
    }
    if (request->moment != PRUNE_AT_PLANNING && !can_narrow(request->key, root)) {
        return NULL;
    }
    PruneSteps *steps = ARENA_NEW(arena, PruneSteps);
    steps->only_key = is_routable(request->key, root) ? root->value : NULL;
    steps->root = root;
    return steps;
}
