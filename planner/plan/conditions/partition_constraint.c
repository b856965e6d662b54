#include "planner/plan/conditions/partition_constraint.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/partition_bound_table.h"

typedef struct ConstraintBuilder {
    Arena *arena;
    const PartitionKey *key;
    const Expression *const *keys;
    List parts;
} ConstraintBuilder;

static const Expression *join(Arena *arena, ExpressionKind kind, const Expression *left,
                              const Expression *right)
{
    return expression_binary(arena, kind, type_plain(TYPE_BOOL), left, right);
}

static const Expression *test(Arena *arena, ExpressionKind kind, const Expression *argument)
{
    return expression_unary(arena, kind, type_plain(TYPE_BOOL), argument);
}

static const Expression *compare(const ConstraintBuilder *builder, int column,
                                 Comparison comparison, Value value)
{
    const Expression *constant =
        expression_constant(builder->arena, builder->key->types[column], value);
    return expression_compare(builder->arena, comparison, builder->keys[column], constant);
}

/* That the key, from `column` on, lies at or above a lower edge, or below an upper one. */
static const Expression *is_inside(const ConstraintBuilder *builder, const RangeEdge *edges,
                                   int column, bool is_lower)
{
    Arena *arena = builder->arena;
    if (edges[column].kind != RANGE_EDGE_VALUE) {
        bool holds = (edges[column].kind == RANGE_EDGE_MINVALUE) == is_lower;
        return expression_constant(arena, type_plain(TYPE_BOOL), value_from_boolean(holds));
    }
    Value edge = edges[column].value;
    if (column == builder->key->column_count - 1) {
        return compare(builder, column, is_lower ? COMPARE_GREATER_OR_EQUAL : COMPARE_LESS, edge);
    }
    const Expression *on_edge =
        join(arena, EXPRESSION_AND, compare(builder, column, COMPARE_EQUAL, edge),
             is_inside(builder, edges, column + 1, is_lower));
    return join(arena, EXPRESSION_OR,
                compare(builder, column, is_lower ? COMPARE_GREATER : COMPARE_LESS, edge), on_edge);
}

static const Expression *for_range(ConstraintBuilder *builder, const BoundClause *bound)
{
    Arena *arena = builder->arena;
    for (int i = 0; i < builder->key->column_count; i++) {
        list_append(arena, &builder->parts,
                    test(arena, EXPRESSION_NOT, test(arena, EXPRESSION_IS_NULL, builder->keys[i])));
    }
    list_append(arena, &builder->parts, is_inside(builder, bound->lower, 0, true));
    list_append(arena, &builder->parts, is_inside(builder, bound->upper, 0, false));
    return expression_of_list(arena, EXPRESSION_AND, type_plain(TYPE_BOOL), &builder->parts);
}

static const Expression *for_list(ConstraintBuilder *builder, const BoundClause *bound)
{
    Arena *arena = builder->arena;
    for (int i = 0; i < bound->value_count; i++) {
        list_append(arena, &builder->parts,
                    bound->values[i].is_null
                        ? test(arena, EXPRESSION_IS_NULL, builder->keys[0])
                        : compare(builder, 0, COMPARE_EQUAL, bound->values[i]));
    }
    return expression_of_list(arena, EXPRESSION_OR, type_plain(TYPE_BOOL), &builder->parts);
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

static const Expression *for_hash(ConstraintBuilder *builder, const BoundClause *bound)
{
    static const Function SATISFIES = {.name = "satisfies_hash_partition",
                                       .result = TYPE_BOOL,
                                       .call = satisfies_hash_partition,
                                       .accepts_null = true};
    Arena *arena = builder->arena;
    Type integer = type_plain(TYPE_INT4);
    list_append(arena, &builder->parts,
                expression_constant(arena, integer, value_from_integer(bound->modulus)));
    list_append(arena, &builder->parts,
                expression_constant(arena, integer, value_from_integer(bound->remainder)));
    for (int i = 0; i < builder->key->column_count; i++) {
        list_append(arena, &builder->parts, builder->keys[i]);
    }
    Expression *call =
        expression_of_list(arena, EXPRESSION_FUNCTION, type_plain(TYPE_BOOL), &builder->parts);
    call->function = &SATISFIES;
    return call;
}

const Expression *partition_constraint_build(Backend *backend, Arena *arena,
                                             const PartitionKey *key, const Expression *const *keys,
                                             Oid partition)
{
    const ClassRow *row = catalog_find(backend, arena, key_oid(CLASS_BY_OID, partition));
    if (row == NULL || row->bound.is_null) {
        return NULL;
    }
    BoundClause bound = bound_clause_deserialize(arena, key, row->bound);
    if (bound.is_default) {
        return NULL;
    }
    ConstraintBuilder builder = {arena, key, keys, .parts = {0}};
    if (key->method == PARTITION_BY_HASH) {
        return for_hash(&builder, &bound);
    }
    return key->method == PARTITION_BY_LIST ? for_list(&builder, &bound)
                                            : for_range(&builder, &bound);
}
