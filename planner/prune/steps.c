/*
 * steps.c: picks out the conditions that can prune. In PostgreSQL: gen_partprune_steps. Throughout,
 * a NULL step stands for a condition that says nothing about the key.
 */
#include "planner/prune/steps.h"

#include "engine/expression/tree.h"

enum {
    NOT_A_KEY = -1
};

static const uint32_t ALL_COLUMNS = UINT32_MAX;

static const Step *build_step(Arena *arena, const PruneRequest *request,
                              const Expression *condition);

static int find_key_column(const PruneRequest *request, const Expression *node)
{
    for (int place = 0; request->key_expressions != NULL && place < request->key->column_count;
         place++) {
        const Expression *computed = request->key_expressions[place];
        if (computed != NULL && expression_equal(computed, node)) {
            return place;
        }
    }
    if (node->kind != EXPRESSION_COLUMN || node->column.slot != request->slot) {
        return NOT_A_KEY;
    }
    for (int column = 0; column < request->key->column_count; column++) {
        if (request->key_columns[column] == node->column.number) {
            return column;
        }
    }
    return NOT_A_KEY;
}

typedef struct MomentSearch {
    const PruneRequest *request;
    PruneMoment moment;
} MomentSearch;

static void wait_for(MomentSearch *search, PruneMoment moment)
{
    if (moment > search->moment) {
        search->moment = moment;
    }
}

/* Notes when the node can be evaluated. Returns true if that is never before the scan. */
static bool varies_by_row(const Expression *node, void *context)
{
    MomentSearch *search = context;
    const Bitset *unusable = search->request->unusable_subqueries;
    switch (node->kind) {
    case EXPRESSION_PARAMETER:
        wait_for(search, PRUNE_AT_START);
        return false;
    case EXPRESSION_FUNCTION:
        if (node->function->volatility == VOLATILITY_STABLE) {
            wait_for(search, PRUNE_AT_START);
        }
        return node->function->volatility == VOLATILITY_VOLATILE || node->function->call == NULL;
    case EXPRESSION_COLUMN:
        wait_for(search, PRUNE_AT_RESCAN);
        return node->column.slot == search->request->slot;
    case EXPRESSION_SUBQUERY:
        wait_for(search, PRUNE_AT_RESCAN);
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

/* Returns false if the child makes the junction useless. */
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
    if (child->moment > junction->moment) {
        junction->moment = child->moment;
    }
    if (junction->kind == STEP_AND) {
        junction->restricted_columns |= child->restricted_columns;
    } else {
        junction->restricted_columns &= child->restricted_columns;
    }
    return true;
}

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
        step->restricted_columns = ALL_COLUMNS; /* One NULL sends a row to the default. */
    }
    return step;
}

/* `column op value`, where `value_type` is that of the value or of its elements. */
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
        step->restricted_columns = 0; /* It can only reveal a contradiction. */
    }
    return step;
}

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
    if (column == NOT_A_KEY) {
        bool is_mirrored = find_key_column(request, right) != NOT_A_KEY;
        return is_mirrored
                   ? build_comparison(arena, request, comparison_mirror(comparison), right, left)
                   : NULL;
    }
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
        /* Taken one by one, the elements of an ALL that are known in time can still prune. */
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

static const Step *build_truth_or_null(Arena *arena, const PruneRequest *request,
                                       const Expression *operand, bool truth)
{
    if (find_key_column(request, operand) == NOT_A_KEY) {
        return NULL;
    }
    Step *either = new_junction(arena, STEP_OR);
    add_child(arena, either, build_truth(arena, request, operand, truth));
    add_child(arena, either, build_null_test(arena, request, operand, true));
    return either;
}

/* Simplifying has left NOT only where it cannot be pushed further down. */
static const Step *build_negation(Arena *arena, const PruneRequest *request,
                                  const Expression *negated)
{
    switch (negated->kind) {
    case EXPRESSION_COLUMN:
        return build_truth(arena, request, negated, false);
    case EXPRESSION_IS_NULL:
        return build_null_test(arena, request, negated->arguments[0], false);
    case EXPRESSION_IS_TRUE:
        return build_truth_or_null(arena, request, negated->arguments[0], false);
    case EXPRESSION_IS_FALSE:
        return build_truth_or_null(arena, request, negated->arguments[0], true);
    case EXPRESSION_IS_DISTINCT:
        return build_distinct_test(arena, request, negated, false);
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
    case EXPRESSION_COLUMN:
        return build_truth(arena, request, condition, true);
    case EXPRESSION_COMPARE:
        return build_comparison(arena, request, condition->compare.comparison, arguments[0],
                                arguments[1]);
    case EXPRESSION_COMPARE_ARRAY:
        return build_array_comparison(arena, request, condition);
    case EXPRESSION_IS_DISTINCT:
        return build_distinct_test(arena, request, condition, true);
    case EXPRESSION_AND:
        return build_junction(arena, request, STEP_AND, condition);
    case EXPRESSION_OR:
        return build_junction(arena, request, STEP_OR, condition);
    case EXPRESSION_NOT:
        return build_negation(arena, request, arguments[0]);
    case EXPRESSION_IS_NULL:
        return build_null_test(arena, request, arguments[0], true);
    case EXPRESSION_IS_TRUE:
        return build_truth(arena, request, arguments[0], true);
    case EXPRESSION_IS_FALSE:
        return build_truth(arena, request, arguments[0], false);
    default:
        return NULL;
    }
}

static uint32_t all_key_columns(const PartitionKey *key)
{
    return ALL_COLUMNS >> (PARTITION_MAX_KEY_COLUMNS - key->column_count);
}

/* Whether running the step for each execution or rescan is likely to be worth while. */
static bool can_narrow(const PartitionKey *key, const Step *root)
{
    uint32_t needed = key->method == PARTITION_BY_HASH ? all_key_columns(key) : 1;
    return (root->restricted_columns & needed) == needed;
}

static bool is_equality(const Step *step)
{
    return step->kind == STEP_COMPARE && step->comparison == COMPARE_EQUAL;
}

/* Whether the step is `key = value`, with a value that routing can take for the key's own. */
static bool is_routable(const PartitionKey *key, const Step *step)
{
    if (key->column_count > 1 || !is_equality(step)) {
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
