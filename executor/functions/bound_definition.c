/*
 * bound_definition.c: a partition's bound, and its ancestors', written as one condition. It is
 * only for people to read. In PostgreSQL: get_qual_from_partbound.
 */
#include "executor/functions/definition_writer.h"

#include <stdlib.h>

/* One level of the tree. Conditions are gathered as text, in lists that stand for their AND. */
typedef struct Level {
    DefinitionWriter *writer; /* For the parent. */
    const PartitionKey *key;
    List parts; /* Expression: the key. */
} Level;

static const char *print(const Level *level, const Expression *tree)
{
    level->writer->output = text_buffer(level->writer->arena);
    definition_write_expression(level->writer, tree);
    return level->writer->output.data;
}

static const char *join(Arena *arena, const List *conditions, const char *connective)
{
    TextBuffer text = text_buffer(arena);
    list_for_each (const char, condition, conditions) {
        text_buffer_format(&text, "%s%s", text.length > 0 ? connective : "", condition);
    }
    return conditions->count > 1 ? arena_format(arena, "(%s)", text.data) : text.data;
}

static const Expression *constant(const Level *level, int column, Value value)
{
    return expression_constant(level->writer->arena, level->key->types[column], value);
}

static const char *compare(const Level *level, int column, Comparison comparison, Value value)
{
    return print(level,
                 expression_compare(level->writer->arena, comparison, level->parts.items[column],
                                    constant(level, column, value)));
}

static const char *test_null(const Level *level, int column, const char *test)
{
    return arena_format(level->writer->arena, "(%s %s)", print(level, level->parts.items[column]),
                        test);
}

/* The key's columns from `first` on lie above a lower edge, or below an upper one. */
static void add_edge(const Level *level, const RangeEdge *edge, int first, bool is_lower, List *all)
{
    Arena *arena = level->writer->arena;
    int count = level->key->column_count;
    List arms = {0};
    List equal_so_far = {0};
    for (int column = first; column < count && edge[column].kind == RANGE_EDGE_VALUE; column++) {
        RangeEdgeKind next = column + 1 < count ? edge[column + 1].kind : RANGE_EDGE_MINVALUE;
        Comparison above = next == RANGE_EDGE_MINVALUE ? COMPARE_GREATER_OR_EQUAL : COMPARE_GREATER;
        Comparison below = next == RANGE_EDGE_MAXVALUE ? COMPARE_LESS_OR_EQUAL : COMPARE_LESS;
        List arm = {0};
        list_append_all(arena, &arm, &equal_so_far);
        list_append(arena, &arm,
                    compare(level, column, is_lower ? above : below, edge[column].value));
        list_append(arena, &arms, join(arena, &arm, " AND "));
        list_append(arena, &equal_so_far,
                    compare(level, column, COMPARE_EQUAL, edge[column].value));
    }
    if (arms.count > 0) {
        list_append(arena, all, join(arena, &arms, " OR "));
    }
}

static void add_range(const Level *level, const BoundClause *bound, List *all)
{
    int column = 0;
    for (; column < level->key->column_count - 1; column++) {
        RangeEdge lower = bound->lower[column];
        RangeEdge upper = bound->upper[column];
        TypeId type = level->key->types[column].id;
        if (lower.kind != RANGE_EDGE_VALUE || upper.kind != RANGE_EDGE_VALUE ||
            type_comparator(type, type)(lower.value, upper.value) != 0) {
            break;
        }
        list_append(level->writer->arena, all, compare(level, column, COMPARE_EQUAL, lower.value));
    }
    add_edge(level, bound->lower, column, true, all);
    add_edge(level, bound->upper, column, false, all);
}

/* The key lies in one of the ranges. */
static void add_ranges(const Level *level, const List *bounds, List *all)
{
    Arena *arena = level->writer->arena;
    for (int column = 0; column < level->key->column_count; column++) {
        list_append(arena, all, test_null(level, column, "IS NOT NULL"));
    }
    if (bounds->count == 1) {
        add_range(level, bounds->items[0], all);
        return;
    }
    List arms = {0};
    list_for_each (const BoundClause, bound, bounds) {
        List arm = {0};
        add_range(level, bound, &arm);
        list_append(arena, &arms, join(arena, &arm, " AND "));
    }
    list_append(arena, all, join(arena, &arms, " OR "));
}

static int compare_constants(const void *left, const void *right)
{
    const Expression *one = *(const Expression *const *)left;
    const Expression *other = *(const Expression *const *)right;
    return type_comparator(one->type.id, other->type.id)(one->constant, other->constant);
}

static const char *test_membership(const Level *level, const List *constants)
{
    Arena *arena = level->writer->arena;
    const Expression *part = level->parts.items[0];
    if (constants->count == 1) {
        return print(level, expression_compare(arena, COMPARE_EQUAL, part, constants->items[0]));
    }
    /* The array is given no type, so that it is printed with no cast. */
    Expression *test = expression_binary(
        arena, EXPRESSION_COMPARE_ARRAY, type_plain(TYPE_BOOL), part,
        expression_of_list(arena, EXPRESSION_ARRAY, type_plain(TYPE_UNKNOWN), constants));
    test->compare.comparison = COMPARE_EQUAL;
    return print(level, test);
}

/* The key is in one of the lists. */
static void add_lists(const Level *level, const List *bounds, bool is_sorted, List *all)
{
    Arena *arena = level->writer->arena;
    List constants = {0};
    List arms = {0};
    list_for_each (const BoundClause, bound, bounds) {
        for (int i = 0; i < bound->value_count; i++) {
            if (!bound->values[i].is_null) {
                list_append(arena, &constants, constant(level, 0, bound->values[i]));
            } else if (arms.count == 0) {
                list_append(arena, &arms, test_null(level, 0, "IS NULL"));
            }
        }
    }
    if (arms.count == 0) {
        list_append(arena, all, test_null(level, 0, "IS NOT NULL"));
    }
    if (constants.count > 0) {
        qsort(constants.items, is_sorted ? constants.count : 0, sizeof(void *), compare_constants);
        list_append(arena, &arms, test_membership(level, &constants));
    }
    list_append(arena, all, join(arena, &arms, " OR "));
}

static void add_hash(const Level *level, const BoundClause *bound, List *all)
{
    TextBuffer call = text_buffer(level->writer->arena);
    text_buffer_format(&call, "satisfies_hash_partition('%u'::oid, %d, %d",
                       level->writer->table->oid, bound->modulus, bound->remainder);
    list_for_each (const Expression, part, &level->parts) {
        text_buffer_format(&call, ", %s", print(level, part));
    }
    text_buffer_append(&call, ")");
    list_append(call.arena, all, call.data);
}

static void add_bounds(const Level *level, const List *bounds, bool is_for_default, List *all)
{
    switch (level->key->method) {
    case PARTITION_BY_RANGE:
        add_ranges(level, bounds, all);
        break;
    case PARTITION_BY_LIST:
        add_lists(level, bounds, is_for_default, all);
        break;
    case PARTITION_BY_HASH:
        add_hash(level, bounds->items[0], all);
        break;
    }
}

/* Appends the partition's bound, unless it is the default or has gone. */
static void read_bound(const Level *level, Oid partition, List *bounds)
{
    Arena *arena = level->writer->arena;
    const ClassRow *class =
        catalog_find(level->writer->backend, arena, key_oid(CLASS_BY_OID, partition));
    if (class != NULL && !class->bound.is_null) {
        BoundClause bound = bound_clause_deserialize(arena, level->key, class->bound);
        if (!bound.is_default) {
            list_append(arena, bounds, arena_copy(arena, &bound, sizeof bound));
        }
    }
}

/* Appends the conditions of the ancestors, from the top down, and then the partition's own. */
static void add_partition(const FunctionCall *call, const Relation *partition, List *all)
{
    Backend *backend = call->backend;
    Arena *arena = call->arena;
    backend_check_stack(backend);
    if (partition->parent == INVALID_OID) {
        return;
    }
    const Relation *parent = relation_open(backend, arena, partition->parent, LOCK_ACCESS_SHARE);
    add_partition(call, parent, all);

    const PartitionedTableRow *key =
        catalog_get(backend, arena, key_oid(PARTITIONED_TABLE_BY_OID, parent->oid));
    Level level = {.writer = definition_writer_create(call, parent->oid),
                   .key = parent->partition_key};
    level.parts = definition_key(level.writer, key->columns, key->expressions);
    List bounds = {0};
    read_bound(&level, partition->oid, &bounds);
    if (bounds.count > 0) {
        add_bounds(&level, &bounds, false, all);
        return;
    }

    const PartitionBounds *siblings = relation_bounds(backend, arena, parent);
    for (int i = 0; i < partition_bounds_count(siblings); i++) {
        backend_check_interrupts(backend);
        read_bound(&level, partition_bounds_oid(siblings, i), &bounds);
    }
    if (bounds.count > 0) {
        List others = {0};
        add_bounds(&level, &bounds, true, &others);
        list_append(arena, all, arena_format(arena, "(NOT %s)", join(arena, &others, " AND ")));
    }
}

static Value call_get_partition_constraintdef(const FunctionCall *call)
{
    const Relation *table = definition_open_table(call, call_oid(call, 0));
    List all = {0};
    if (table != NULL) {
        add_partition(call, table, &all);
    }
    return string_or_null(all.count == 0 ? NULL : join(call->arena, &all, " AND "));
}

static const Function FUNCTIONS[] = {
    {"pg_get_partition_constraintdef",
     TYPE_TEXT,
     {TYPE_OID},
     STABLE(call_get_partition_constraintdef)},
};

void partition_constraint_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
