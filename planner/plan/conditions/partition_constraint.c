#include "planner/plan/conditions/partition_constraint.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/partition_bound_table.h"

#include <stdlib.h>

typedef struct ConstraintBuilder {
    Backend *backend;
    Arena *arena;
    const PartitionKey *key;
    const Expression *const *keys;
    const Relation
        *shown_parent; /* Set if the result is for printing, and will not be evaluated. */
    List bounds;       /* BoundClause: the key is to lie in one of them. */
} ConstraintBuilder;

static const Expression *join(Arena *arena, ExpressionKind kind, const List *conditions)
{
    if (conditions->count == 1) {
        return conditions->items[0];
    }
    return expression_of_list(arena, kind, type_plain(TYPE_BOOL), conditions);
}

static const Expression *is_null(const ConstraintBuilder *builder, int column)
{
    return expression_unary(builder->arena, EXPRESSION_IS_NULL, type_plain(TYPE_BOOL),
                            builder->keys[column]);
}

static const Expression *is_not_null(const ConstraintBuilder *builder, int column)
{
    return expression_unary(builder->arena, EXPRESSION_NOT, type_plain(TYPE_BOOL),
                            is_null(builder, column));
}

static const Expression *compare(const ConstraintBuilder *builder, int column,
                                 Comparison comparison, Value value)
{
    const Expression *constant =
        expression_constant(builder->arena, builder->key->types[column], value);
    return expression_compare(builder->arena, comparison, builder->keys[column], constant);
}

/* The key's columns from `first` on lie at or above a lower edge, or below an upper one. */
static void add_edge(const ConstraintBuilder *builder, const RangeEdge *edge, int first,
                     bool is_lower, List *all)
{
    Arena *arena = builder->arena;
    int count = builder->key->column_count;
    List arms = {0};
    for (int column = first; column < count && edge[column].kind == RANGE_EDGE_VALUE; column++) {
        RangeEdgeKind next = column + 1 < count ? edge[column + 1].kind : RANGE_EDGE_MINVALUE;
        Comparison above = next == RANGE_EDGE_MINVALUE ? COMPARE_GREATER_OR_EQUAL : COMPARE_GREATER;
        Comparison below = next == RANGE_EDGE_MAXVALUE ? COMPARE_LESS_OR_EQUAL : COMPARE_LESS;
        List arm = {0};
        for (int earlier = first; earlier < column; earlier++) {
            list_append(arena, &arm, compare(builder, earlier, COMPARE_EQUAL, edge[earlier].value));
        }
        list_append(arena, &arm,
                    compare(builder, column, is_lower ? above : below, edge[column].value));
        list_append(arena, &arms, join(arena, EXPRESSION_AND, &arm));
    }
    if (arms.count > 0) {
        list_append(arena, all, join(arena, EXPRESSION_OR, &arms));
    }
}

static void add_range(const ConstraintBuilder *builder, const BoundClause *bound, List *all)
{
    int column = 0;
    for (; column < builder->key->column_count - 1; column++) {
        RangeEdge lower = bound->lower[column];
        RangeEdge upper = bound->upper[column];
        TypeId type = builder->key->types[column].id;
        if (lower.kind != RANGE_EDGE_VALUE || upper.kind != RANGE_EDGE_VALUE ||
            type_comparator(type, type)(lower.value, upper.value) != 0) {
            break;
        }
        list_append(builder->arena, all, compare(builder, column, COMPARE_EQUAL, lower.value));
    }
    add_edge(builder, bound->lower, column, true, all);
    add_edge(builder, bound->upper, column, false, all);
}

static List for_ranges(const ConstraintBuilder *builder)
{
    Arena *arena = builder->arena;
    List all = {0};
    for (int column = 0; column < builder->key->column_count; column++) {
        list_append(arena, &all, is_not_null(builder, column));
    }
    if (builder->bounds.count == 1) {
        add_range(builder, builder->bounds.items[0], &all);
        return all;
    }
    List arms = {0};
    list_for_each (const BoundClause, bound, &builder->bounds) {
        List arm = {0};
        add_range(builder, bound, &arm);
        list_append(arena, &arms, join(arena, EXPRESSION_AND, &arm));
    }
    list_append(arena, &all, join(arena, EXPRESSION_OR, &arms));
    return all;
}

static int compare_constants(const void *left, const void *right)
{
    const Expression *one = *(const Expression *const *)left;
    const Expression *other = *(const Expression *const *)right;
    return type_comparator(one->type.id, other->type.id)(one->constant, other->constant);
}

/* Several values are shown as = ANY of an array, which has no type so that it gets no cast. */
static void add_equalities(const ConstraintBuilder *builder, const List *constants, List *arms)
{
    Arena *arena = builder->arena;
    if (builder->shown_parent != NULL && constants->count > 1) {
        const Expression *array =
            expression_of_list(arena, EXPRESSION_ARRAY, type_plain(TYPE_UNKNOWN), constants);
        Expression *test = expression_binary(arena, EXPRESSION_COMPARE_ARRAY, type_plain(TYPE_BOOL),
                                             builder->keys[0], array);
        test->compare.comparison = COMPARE_EQUAL;
        list_append(arena, arms, test);
        return;
    }
    list_for_each (const Expression, value, constants) {
        list_append(arena, arms, expression_compare(arena, COMPARE_EQUAL, builder->keys[0], value));
    }
}

static List for_lists(const ConstraintBuilder *builder, bool sorts)
{
    Arena *arena = builder->arena;
    List constants = {0};
    List arms = {0};
    list_for_each (const BoundClause, bound, &builder->bounds) {
        for (int i = 0; i < bound->value_count; i++) {
            if (!bound->values[i].is_null) {
                list_append(arena, &constants,
                            expression_constant(arena, builder->key->types[0], bound->values[i]));
            } else if (arms.count == 0) {
                list_append(arena, &arms, is_null(builder, 0));
            }
        }
    }
    if (sorts && constants.count > 0) {
        qsort(constants.items, constants.count, sizeof(void *), compare_constants);
    }

    /* The text may become a CHECK, which a NULL key would pass without this test. */
    List all = {0};
    if (builder->shown_parent != NULL && arms.count == 0) {
        list_append(arena, &all, is_not_null(builder, 0));
    }
    add_equalities(builder, &constants, &arms);
    list_append(arena, &all, join(arena, EXPRESSION_OR, &arms));
    return all;
}

/* The arguments are the modulus, the remainder and the key. */
static Value satisfies_hash_partition(const FunctionCall *call)
{
    uint64_t hash = 0;
    for (int i = 2; i < call->argument_count; i++) {
        hash =
            partition_hash_add(hash, call->expression->arguments[i]->type.id, call->arguments[i]);
    }
    uint64_t modulus = call->arguments[0].integer;
    return value_from_boolean(hash % modulus == (uint64_t)call->arguments[1].integer);
}

static void add_integer(Arena *arena, List *arguments, TypeId type, int64_t number)
{
    list_append(arena, arguments,
                expression_constant(arena, type_plain(type), value_from_integer(number)));
}

/* PostgreSQL's call starts with the parent's OID, which only the printed form has here. */
static List for_hash(const ConstraintBuilder *builder)
{
    static const Function SATISFIES = {"satisfies_hash_partition",
                                       TYPE_BOOL,
                                       {TYPE_INT4, TYPE_INT4},
                                       .call = satisfies_hash_partition,
                                       .accepts_null = true};
    Arena *arena = builder->arena;
    const BoundClause *bound = builder->bounds.items[0];
    List arguments = {0};
    if (builder->shown_parent != NULL) {
        add_integer(arena, &arguments, TYPE_OID, builder->shown_parent->oid);
    }
    add_integer(arena, &arguments, TYPE_INT4, bound->modulus);
    add_integer(arena, &arguments, TYPE_INT4, bound->remainder);
    for (int i = 0; i < builder->key->column_count; i++) {
        list_append(arena, &arguments, builder->keys[i]);
    }
    Expression *call =
        expression_of_list(arena, EXPRESSION_FUNCTION, type_plain(TYPE_BOOL), &arguments);
    call->function = &SATISFIES;
    List all = {0};
    list_append(arena, &all, call);
    return all;
}

static List build_conditions(const ConstraintBuilder *builder, bool is_for_default)
{
    if (builder->bounds.count == 0) {
        return (List){0};
    }
    if (builder->key->method == PARTITION_BY_HASH) {
        return for_hash(builder);
    }
    return builder->key->method == PARTITION_BY_LIST ? for_lists(builder, is_for_default)
                                                     : for_ranges(builder);
}

/* Returns false, and adds nothing, if the partition is the default or has gone. */
static bool add_bound(ConstraintBuilder *builder, Oid partition)
{
    Arena *arena = builder->arena;
    const ClassRow *row = catalog_find(builder->backend, arena, key_oid(CLASS_BY_OID, partition));
    if (row == NULL || row->bound.is_null) {
        return false;
    }
    BoundClause bound = bound_clause_deserialize(arena, builder->key, row->bound);
    if (!bound.is_default) {
        list_append(arena, &builder->bounds, arena_copy(arena, &bound, sizeof(bound)));
    }
    return !bound.is_default;
}

const Expression *partition_constraint_build(Backend *backend, Arena *arena,
                                             const PartitionKey *key, const Expression *const *keys,
                                             Oid partition)
{
    ConstraintBuilder builder = {backend, arena, key, .keys = keys};
    if (!add_bound(&builder, partition)) {
        return NULL;
    }
    List conditions = build_conditions(&builder, false);
    return join(arena, EXPRESSION_AND, &conditions);
}

List partition_constraint_show(Backend *backend, Arena *arena, const Relation *parent,
                               const Expression *const *keys, Oid partition, bool *is_default)
{
    ConstraintBuilder builder = {backend, arena, parent->partition_key, keys,
                                 .shown_parent = parent};
    *is_default = !add_bound(&builder, partition);
    if (*is_default) {
        const PartitionBounds *siblings = relation_bounds(backend, arena, parent);
        for (int i = 0; i < partition_bounds_count(siblings); i++) {
            backend_check_interrupts(backend);
            add_bound(&builder, partition_bounds_oid(siblings, i));
        }
    }
    return build_conditions(&builder, *is_default);
}
