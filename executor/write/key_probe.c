/* key_probe.c: routes a key to partitions, and scans those for it. */
#include "executor/write/key_probe.h"

#include "engine/expression/builder.h"

/* What one column must equal. */
typedef struct Condition {
    const char *column_name;
    int column; /* In the relation being visited. */
    Value value;
    TypeId value_type;
    Comparator comparator;
    const Expression *column_cast; /* Applied first, to the only column of slot 0, unless NULL. */
} Condition;

struct KeyProbe {
    Backend *backend;
    Arena *arena;
    Arena *row_arena;
    KeyProbeRequest request;
    Condition *conditions;
    OidList pending; /* Relations still to visit, the next one last. */

    KeyMatch match;
    int value_capacity;
    HeapScan *heap_scan;
    IndexScan *index_scan;
    bool uses_index;
    KeyRange range;
    IndexLimit *limits;
};

static Value apply_cast(const KeyProbe *probe, Arena *arena, const Expression *cast, Value value)
{
    const Value *row = &value;
    Evaluation evaluation = {.backend = probe->backend, .arena = arena, .slots = &row};
    return expression_evaluate(cast, &evaluation);
}

static const Expression *build_cast(const KeyProbe *probe, TypeId from, TypeId to)
{
    Builder builder = {.backend = probe->backend, .arena = probe->arena};
    const Expression *source = expression_column(probe->arena, type_plain(from), 0, 0);
    return builder_cast(&builder, source, type_plain(to), CAST_IMPLICIT);
}

static Condition make_condition(const KeyProbe *probe, int position)
{
    const KeyProbeRequest *request = &probe->request;
    const Column *column = &request->table->shape->columns[request->columns[position]];
    TypeId column_type = column->type.id;
    TypeId key_type = key_column(&request->key, position)->type.id;
    Condition condition = {.column_name = column->name,
                           .value = request->key.values[position],
                           .value_type = key_type,
                           .comparator = type_comparator(column_type, key_type)};
    if (condition.comparator != NULL) {
        return condition;
    }

    if (request->is_key_referenced) {
        condition.column_cast = build_cast(probe, column_type, key_type);
    } else {
        const Expression *cast = build_cast(probe, key_type, column_type);
        condition.value = apply_cast(probe, probe->arena, cast, condition.value);
        condition.value_type = column_type;
    }
    condition.comparator = type_comparator(condition.value_type, condition.value_type);
    return condition;
}

KeyProbe *key_probe_start(Backend *backend, Arena *arena, const KeyProbeRequest *request)
{
    int count = request->key.count;
    KeyProbe *probe = ARENA_NEW(arena, KeyProbe);
    *probe = (KeyProbe){.backend = backend,
                        .arena = arena,
                        .row_arena = arena_create_nested(arena),
                        .request = *request,
                        .conditions = ARENA_NEW_ARRAY(arena, Condition, count),
                        .heap_scan = heap_scan_create(backend, arena, request->snapshot),
                        .index_scan = index_scan_create(backend, arena, request->snapshot),
                        .limits = ARENA_NEW_ARRAY(arena, IndexLimit, count)};
    for (int i = 0; i < count; i++) {
        probe->conditions[i] = make_condition(probe, i);
    }
    oid_list_append(arena, &probe->pending, request->table->oid);
    return probe;
}

/* A condition that compares the column as it is stored, or NULL. */
static const Condition *condition_on(const KeyProbe *probe, int column)
{
    for (int i = 0; i < probe->request.key.count; i++) {
        const Condition *condition = &probe->conditions[i];
        if (condition->column == column && condition->column_cast == NULL) {
            return condition;
        }
    }
    return NULL;
}

/* False unless the conditions give each column of the partition key a value that can be routed. */
static bool find_partition_key(const KeyProbe *probe, const PartitionKey *key, Value *values)
{
    for (int i = 0; i < key->column_count; i++) {
        const Condition *condition = condition_on(probe, key->columns[i]);
        TypeId type = key->types[i].id;
        if (condition == NULL || condition->comparator != type_comparator(type, type) ||
            !type_hashes_alike(type, condition->value_type)) {
            return false;
        }
        values[i] = condition->value;
    }
    return true;
}

static void add_partitions(KeyProbe *probe, const Relation *parent)
{
    const PartitionBounds *bounds = relation_bounds(probe->backend, probe->arena, parent);
    Value values[PARTITION_MAX_KEY_COLUMNS];
    if (find_partition_key(probe, parent->partition_key, values)) {
        int position = partition_bounds_route(bounds, values);
        if (position != NO_PARTITION) {
            oid_list_append(probe->arena, &probe->pending, partition_bounds_oid(bounds, position));
        }
        return;
    }
    for (int position = partition_bounds_count(bounds) - 1; position >= 0; position--) {
        oid_list_append(probe->arena, &probe->pending, partition_bounds_oid(bounds, position));
    }
}

/* How many of the index's first columns have a condition. A partial index may lack the row. */
static int usable_columns(const KeyProbe *probe, const KeyLayout *key)
{
    int count = 0;
    while (key->predicate == NULL && count < key->column_count &&
           count < probe->request.key.count &&
           condition_on(probe, key->columns[count].column) != NULL) {
        count++;
    }
    return count;
}

static void start_leaf(KeyProbe *probe, const Relation *leaf)
{
    probe->match.leaf = leaf;
    if (leaf->shape->column_count > probe->value_capacity) {
        probe->value_capacity = leaf->shape->column_count;
        probe->match.values = ARENA_NEW_ARRAY(probe->arena, Value, probe->value_capacity);
    }

    const Btree *best = NULL;
    probe->range = (KeyRange){.equal = probe->limits};
    for (int i = 0; i < leaf->index_count; i++) {
        int count = usable_columns(probe, leaf->indexes[i].tree.key);
        if (count > probe->range.equal_count) {
            best = &leaf->indexes[i].tree;
            probe->range.equal_count = count;
        }
    }
    probe->uses_index = best != NULL;
    if (best == NULL) {
        heap_scan_start(probe->heap_scan, &leaf->heap);
        return;
    }

    for (int i = 0; i < probe->range.equal_count; i++) {
        const Condition *condition = condition_on(probe, best->key->columns[i].column);
        probe->limits[i] = (IndexLimit){condition->value, condition->comparator, true};
    }
    index_scan_start(probe->index_scan, &leaf->heap, best, &probe->range);
}

static void visit(KeyProbe *probe, Oid oid)
{
    const KeyProbeRequest *request = &probe->request;
    const Relation *relation = request->table;
    if (oid != relation->oid) {
        relation = relation_try_open(probe->backend, probe->arena, oid, request->mode);

        /* An old snapshot may still see a departing partition, but no key may rely on its rows. */
        if (relation == NULL || relation->is_departing || relation->parent == INVALID_OID) {
            return;
        }
    }

    for (int i = 0; i < request->key.count; i++) {
        Condition *condition = &probe->conditions[i];
        condition->column = relation->shape == request->table->shape
                                ? request->columns[i]
                                : relation_find_column(relation, condition->column_name);
    }
    if (relation->kind == RELATION_PARTITIONED_TABLE) {
        add_partitions(probe, relation);
    } else {
        start_leaf(probe, relation);
    }
}

static bool row_matches(const KeyProbe *probe)
{
    for (int i = 0; i < probe->request.key.count; i++) {
        const Condition *condition = &probe->conditions[i];
        Value value = probe->match.values[condition->column];
        if (value.is_null) {
            return false;
        }
        if (condition->column_cast != NULL) {
            value = apply_cast(probe, probe->row_arena, condition->column_cast, value);
        }
        if (condition->comparator(value, condition->value) != 0) {
            return false;
        }
    }
    return true;
}

static bool read_row(KeyProbe *probe)
{
    KeyMatch *match = &probe->match;
    int count = match->leaf->shape->column_count;
    arena_reset(probe->row_arena);
    if (probe->uses_index) {
        return index_scan_next(probe->index_scan, match->values, count, &match->row);
    }
    return heap_scan_next(probe->heap_scan, match->values, count, &match->row);
}

KeyMatch *key_probe_next(KeyProbe *probe)
{
    for (;;) {
        while (probe->match.leaf != NULL && read_row(probe)) {
            if (row_matches(probe)) {
                return &probe->match;
            }
        }
        probe->match.leaf = NULL;
        if (probe->pending.count == 0) {
            return NULL;
        }
        visit(probe, probe->pending.items[--probe->pending.count]);
    }
}

bool key_probe_recheck(KeyProbe *probe)
{
    KeyMatch *match = &probe->match;
    heap_read(probe->backend, probe->row_arena, &match->leaf->heap, match->row, match->values);
    return row_matches(probe);
}
