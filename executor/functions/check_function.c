/*
 * check_function.c: execlab_check(table), which reads every row of a table or a partition tree and
 * tests the indexes, constraints and bounds against it. It gives true, or raises XX001 for the
 * first fault. It shares no code with the executor's own enforcement. In PostgreSQL: amcheck.
 */
#include "engine/access/index.h"
#include "engine/base/sort.h"
#include "engine/catalog/partition_tree.h"
#include "engine/expression/builder.h"
#include "engine/expression/tree.h"
#include "executor/functions/function_groups.h"

typedef struct TableCheck {
    Backend *backend;
    Arena *arena;
    const Snapshot *snapshot;
    HeapScan *scan;
} TableCheck;

/* A foreign key's values at one end: arrays of Value, none of them NULL. */
typedef struct KeySet {
    int column_count;
    TypeId types[INDEX_MAX_COLUMNS];
    List keys;
} KeySet;

_Noreturn static void raise_fault(const TableCheck *check, const Relation *table, const char *what,
                                  const char *name)
{
    error_raise(check->backend, SQLSTATE_DATA_CORRUPTED, "a row of \"%s\" violates %s \"%s\"",
                table->name, what, name);
}

static List open_tree(const TableCheck *check, Oid root)
{
    List tables = {0};
    lock_relation(check->backend, root, LOCK_ACCESS_SHARE);
    if (relation_try_open(check->backend, check->arena, root, LOCK_NONE) == NULL) {
        error_raise(check->backend, SQLSTATE_UNDEFINED_TABLE, "table with OID %u does not exist",
                    root);
    }
    OidList members = partition_tree_members(check->backend, check->arena, root, LOCK_ACCESS_SHARE);
    for (int i = 0; i < members.count; i++) {
        list_append(check->arena, &tables,
                    relation_open(check->backend, check->arena, members.items[i], LOCK_NONE));
    }
    return tables;
}

/* Starts the scan, and returns room for its rows with the system columns before them. */
static Value *start_rows(const TableCheck *check, const Relation *leaf)
{
    heap_scan_start(check->scan, &leaf->heap);
    int count = SYSTEM_COLUMN_COUNT + leaf->shape->column_count;
    Value *row = ARENA_NEW_ARRAY(check->arena, Value, count) + SYSTEM_COLUMN_COUNT;
    row[COLUMN_TABLE_OID] = value_from_integer(leaf->oid);
    return row;
}

static bool next_row(const TableCheck *check, const Relation *leaf, Value *row)
{
    backend_check_interrupts(check->backend);
    RowId row_id;
    return heap_scan_next(check->scan, row, leaf->shape->column_count, &row_id);
}

static List list_valid_constraints(const TableCheck *check, const Relation *table,
                                   ConstraintKind kind)
{
    List valid = {0};
    List all = catalog_list(check->backend, check->arena, key_oid(CONSTRAINT_BY_TABLE, table->oid));
    list_for_each (const ConstraintRow, row, &all) {
        if (row->kind == kind && row->is_validated && !row->is_referenced_copy) {
            list_append(check->arena, &valid, row);
        }
    }
    return valid;
}

static void check_condition(const TableCheck *check, const Relation *leaf,
                            const ConstraintRow *rule)
{
    const Expression *condition =
        expression_deserialize(check->backend, check->arena, rule->condition);
    Value *row = start_rows(check, leaf);
    Evaluation evaluation = {
        .backend = check->backend,
        .arena = arena_create_nested(check->arena),
        .slots = (const Value *[]){row},
    };
    while (next_row(check, leaf, row)) {
        Value result = expression_evaluate(condition, &evaluation);
        if (!result.is_null && !value_is_true(result)) {
            raise_fault(check, leaf, "check constraint", rule->name);
        }
        arena_reset(evaluation.arena);
    }
}

static void check_leaf(const TableCheck *check, const Relation *leaf)
{
    Value *row = start_rows(check, leaf);
    while (next_row(check, leaf, row)) {
        for (int i = 0; i < leaf->shape->column_count; i++) {
            if (leaf->shape->columns[i].is_not_null && row[i].is_null) {
                raise_fault(check, leaf, "NOT NULL on column", leaf->shape->columns[i].name);
            }
        }
        if (!relation_partition_accepts(check->backend, leaf, row)) {
            raise_fault(check, leaf, "the bound of partition", leaf->name);
        }
    }
    List conditions = list_valid_constraints(check, leaf, CONSTRAINT_CHECK);
    list_for_each (const ConstraintRow, rule, &conditions) {
        check_condition(check, leaf, rule);
    }
    for (int i = 0; i < leaf->index_count; i++) {
        const Index *index = &leaf->indexes[i];
        const char *fault =
            index_check(check->backend, check->arena, &leaf->heap, &index->tree, check->snapshot);
        if (fault != NULL) {
            error_raise(check->backend, SQLSTATE_DATA_CORRUPTED, "index \"%s\": %s", index->name,
                        fault);
        }
    }
}

static void collect_leaf_keys(const TableCheck *check, const Relation *top, const Relation *leaf,
                              ColumnList columns, KeySet *set)
{
    const int *map = relation_column_map(check->arena, leaf, top);
    Value *row = start_rows(check, leaf);
    while (next_row(check, leaf, row)) {
        Value *key = ARENA_NEW_ARRAY(check->arena, Value, columns.count);
        bool has_null = false;
        for (int i = 0; i < columns.count; i++) {
            int column = map == NULL ? columns.numbers[i] : map[columns.numbers[i]];
            key[i] = value_copy(check->arena, row[column]);
            has_null = has_null || key[i].is_null;
        }
        if (!has_null) {
            list_append(check->arena, &set->keys, key);
        }
    }
}

static KeySet collect_keys(const TableCheck *check, Oid root, ColumnList columns)
{
    List tables = open_tree(check, root);
    const Relation *top = tables.items[0];
    KeySet set = {.column_count = columns.count};
    for (int i = 0; i < columns.count; i++) {
        set.types[i] = top->shape->columns[columns.numbers[i]].type.id;
    }
    list_for_each (const Relation, table, &tables) {
        if (table->kind == RELATION_TABLE) {
            collect_leaf_keys(check, top, table, columns, &set);
        }
    }
    return set;
}

static void cast_column(const TableCheck *check, KeySet *set, int column, TypeId type)
{
    Builder builder = {.backend = check->backend, .arena = check->arena};
    const Expression *source =
        expression_column(check->arena, type_plain(set->types[column]), 0, column);
    const Expression *cast = builder_cast(&builder, source, type_plain(type), CAST_EXPLICIT);
    list_for_each (Value, key, &set->keys) {
        Evaluation evaluation = {
            .backend = check->backend,
            .arena = check->arena,
            .slots = (const Value *[]){key},
        };
        key[column] = expression_evaluate(cast, &evaluation);
    }
    set->types[column] = type;
}

static int compare_keys(const KeySet *left_set, const Value *left, const KeySet *right_set,
                        const Value *right)
{
    int order = 0;
    for (int i = 0; i < left_set->column_count && order == 0; i++) {
        order = type_comparator(left_set->types[i], right_set->types[i])(left[i], right[i]);
    }
    return order;
}

static int order_keys(const void *left, const void *right, void *set)
{
    return compare_keys(set, *(const Value *const *)left, set, *(const Value *const *)right);
}

static bool is_subset(const TableCheck *check, KeySet *part, KeySet *whole)
{
    sort_items(check->arena, part->keys.items, part->keys.count, sizeof(void *), order_keys, part);
    sort_items(check->arena, whole->keys.items, whole->keys.count, sizeof(void *), order_keys,
               whole);
    int position = 0;
    list_for_each (const Value, key, &part->keys) {
        backend_check_interrupts(check->backend);
        int order = 1;
        while (position < whole->keys.count && order > 0) {
            order = compare_keys(part, key, whole, whole->keys.items[position]);
            position += order > 0 ? 1 : 0;
        }
        if (order != 0) {
            return false;
        }
    }
    return true;
}

static void check_foreign_key(const TableCheck *check, const Relation *table,
                              const ConstraintRow *key)
{
    KeySet referencing = collect_keys(check, table->oid, key->columns);
    KeySet referenced = collect_keys(check, key->referenced_table, key->referenced_columns);
    for (int i = 0; i < key->columns.count; i++) {
        if (type_comparator(referencing.types[i], referenced.types[i]) == NULL) {
            cast_column(check, &referencing, i, referenced.types[i]);
        }
    }
    if (!is_subset(check, &referencing, &referenced)) {
        raise_fault(check, table, "foreign key", key->name);
    }
}

static Value call_check(const FunctionCall *call)
{
    Backend *backend = call->backend;
    TableCheck check = {.backend = backend, .arena = arena_create_child(call->arena)};
    List tables = open_tree(&check, call_oid(call, 0));
    const Relation *root = tables.items[0];
    privileges_check(backend, root, &(RequiredPrivileges){.privileges = PRIVILEGE_MAINTAIN});

    check.snapshot = snapshot_latest(backend, check.arena);
    check.scan = heap_scan_create(backend, check.arena, check.snapshot);
    list_for_each (const Relation, table, &tables) {
        if (table->kind == RELATION_TABLE) {
            check_leaf(&check, table);
        }
        /* A partition's copy of a key is covered by the original, unless the check starts below. */
        List keys = list_valid_constraints(&check, table, CONSTRAINT_FOREIGN_KEY);
        list_for_each (const ConstraintRow, key, &keys) {
            if (table == root || key->parent == INVALID_OID) {
                check_foreign_key(&check, table, key);
            }
        }
    }
    arena_destroy(check.arena);
    return value_from_boolean(true);
}

const Function CHECK_FUNCTIONS[] = {
    {"execlab_check", TYPE_BOOL, {TYPE_REGCLASS}, VOLATILE(call_check)},
    {0},
};
