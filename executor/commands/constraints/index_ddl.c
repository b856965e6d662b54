#include "executor/commands/constraints/index_ddl.h"

#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/constraint_ddl.h"

IndexRow *index_ddl_find_primary(Backend *backend, Oid table)
{
    List indexes = rows_list(backend, INDEX_BY_TABLE, table);
    list_for_each (IndexRow, index, &indexes) {
        if (index->is_primary) {
            return index;
        }
    }
    return NULL;
}

IndexRow *index_ddl_find_child(Backend *backend, Oid parent_index, Oid partition)
{
    List indexes = rows_list(backend, INDEX_BY_TABLE, partition);
    list_for_each (IndexRow, index, &indexes) {
        if (partition_tree_parent(backend, index->oid) == parent_index) {
            return index;
        }
    }
    return NULL;
}

ConstraintRow *index_ddl_find_constraint(Backend *backend, const IndexRow *index)
{
    if (!index->is_unique) {
        return NULL;
    }
    ConstraintRow *key =
        rows_find_constraint(backend, index->table, rows_class(backend, index->oid)->name);
    bool is_backed = key != NULL && key->kind != CONSTRAINT_FOREIGN_KEY && key->index == index->oid;
    return is_backed ? key : NULL;
}

static bool backs_constraint(Backend *backend, const IndexRow *index)
{
    return index->is_primary || index_ddl_find_constraint(backend, index) != NULL;
}

ColumnList index_ddl_find_columns(Backend *backend, const ClassRow *table, const List *names,
                                  const char *where, int key_count)
{
    if (key_count + names->count > INDEX_MAX_COLUMNS) {
        error_raise(backend, SQLSTATE_TOO_MANY_COLUMNS,
                    "cannot use more than %d columns in an index", INDEX_MAX_COLUMNS);
    }
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    int *numbers = ARENA_NEW_ARRAY(backend->arena, int, names->count);
    for (int i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const AttributeRow *column = rows_pick_column(&columns, name);
        if (column == NULL) {
            error_raise(backend, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\"%s does not exist", name,
                        where);
        }
        if (key_count == 0) {
            key_expressions_require_order(backend, column->type.id);
        }
        numbers[i] = column->number;
    }
    return (ColumnList){numbers, names->count};
}

int index_ddl_read_fill_factor(Backend *backend, PgQuery__Node *const *options, size_t count)
{
    ClassRow index = {.kind = RELATION_INDEX};
    relation_ddl_read_options(backend, &index, options, count, false);
    return index.fill_factor;
}

_Noreturn static void raise_duplicate(Backend *backend, const Relation *table, const Index *index,
                                      const Value *key)
{
    TextBuffer names = text_buffer(backend->arena);
    TextBuffer values = text_buffer(backend->arena);
    for (int i = 0; i < index->tree.key->column_count; i++) {
        const KeyColumn *part = &index->tree.key->columns[i];
        const char *separator = i == 0 ? "" : ", ";
        text_buffer_format(&names, "%s%s", separator,
                           computed_keys_describe(backend, table, part->column, part->expression));
        text_buffer_append(&values, separator);
        type_write_text(backend, part->type, key[i], &values);
    }
    report_violation(
        backend, SQLSTATE_UNIQUE_VIOLATION,
        names_error_subject(backend, table->schema, table->name, NULL, index->name),
        arena_format(backend->arena, "Key (%s)=(%s) is duplicated.", names.data, values.data),
        "could not create unique index \"%s\"", index->name);
}

void index_ddl_build(Backend *backend, const ClassRow *table, Oid index)
{
    if (!table_has_pages(backend, table)) {
        return;
    }
    Arena *arena = arena_create_child(backend->arena);
    const Relation *relation = relation_open(backend, arena, table->oid, LOCK_NONE);
    const Index *entry = relation->indexes;
    while (entry->oid != index) {
        entry++;
    }
    const Value *duplicate = index_build(backend, arena, &relation->heap, &entry->tree);
    if (duplicate != NULL) {
        raise_duplicate(backend, relation, entry, duplicate);
    }
    arena_destroy(arena);
}

/* Each leaf's index enforces the key alone, so equal keys must meet in one leaf. */
static void check_covers_partition_key(Backend *backend, const ClassRow *table,
                                       const IndexDraft *definition)
{
    const PartitionedTableRow *key = rows_get(backend, PARTITIONED_TABLE_BY_OID, table->oid);
    const char *kind = definition->row.is_primary ? "PRIMARY KEY" : "UNIQUE";
    if (!key->expressions.is_null) {
        const char *detail = arena_format(
            backend->arena,
            "%s constraints cannot be used when partition keys include expressions.", kind);
        report_error(backend, SQLSTATE_FEATURE_NOT_SUPPORTED, detail, NULL,
                     "unsupported %s constraint with partition key definition", kind);
    }
    int missing = column_list_find_missing(definition->row.columns, key->columns);
    if (missing >= 0) {
        const char *detail = arena_format(
            backend->arena,
            "%s constraint on table \"%s\" lacks column \"%s\" which is part of the partition key.",
            kind, table->name,
            rows_column(backend, table->oid, key->columns.numbers[missing])->name);
        report_error(
            backend, SQLSTATE_FEATURE_NOT_SUPPORTED, detail, NULL,
            "unique constraint on partitioned table must include all partitioning columns");
    }
}

static void require_not_null_below(Backend *backend, const ClassRow *table, int number)
{
    List edges = inheritance_below(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const Inheritance, edge, &edges) {
        const AttributeRow *column =
            rows_column(backend, edge->partition->oid, edge->column_map[number]);
        if (!column->is_not_null) {
            error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                        "column \"%s\" of table \"%s\" is not marked NOT NULL", column->name,
                        edge->partition->name);
        }
    }
}

static const char *choose_name(Backend *backend, const ClassRow *table, const IndexRow *index,
                               bool has_constraint)
{
    unsigned of_both = NAME_OF_RELATION | NAME_OF_CONSTRAINT;
    if (index->is_primary) {
        return naming_choose(backend, table, (ColumnList){0}, "pkey", of_both);
    }
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    List words = computed_keys_name_parts(backend, backend->arena, index, &columns);
    if (has_constraint) {
        return naming_choose_from_words(backend, table, &words, "key", of_both);
    }
    return naming_choose_from_words(backend, table, &words, "idx", NAME_OF_RELATION);
}

static IndexRow *insert_rows(Backend *backend, const ClassRow *table, const IndexDraft *definition)
{
    IndexRow *index = arena_copy(backend->arena, &definition->row, sizeof(IndexRow));
    index->table = table->oid;
    index->is_valid = definition->recurses || !rows_has_partitions(backend, table);
    const char *name = definition->name;
    if (name == NULL) {
        name = choose_name(backend, table, index, definition->has_constraint);
    }
    RelationKind kind = table->kind == RELATION_TABLE ? RELATION_INDEX : RELATION_PARTITIONED_INDEX;
    ClassRow *relation = relation_ddl_propose_beside(backend, table, name, kind);
    relation->fill_factor = definition->fill_factor;
    relation_ddl_create(backend, relation);
    index->oid = relation->oid;
    catalog_insert(backend, PG_INDEX, index);

    if (definition->has_constraint) {
        ConstraintKind key_kind = index->is_primary ? CONSTRAINT_PRIMARY_KEY : CONSTRAINT_UNIQUE;
        ConstraintRow *key = constraint_ddl_propose(backend, table, key_kind, name, index->columns);
        key->index = index->oid;
        catalog_insert(backend, PG_CONSTRAINT, key);
    }
    return index;
}

Oid index_ddl_create(Backend *backend, const ClassRow *table, const IndexDraft *definition)
{
    if (definition->row.is_primary && index_ddl_find_primary(backend, table->oid) != NULL) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "multiple primary keys for table \"%s\" are not allowed", table->name);
    }
    if (table->kind == RELATION_PARTITIONED_TABLE && definition->row.is_unique) {
        check_covers_partition_key(backend, table, definition);
    }
    IndexRow *index = insert_rows(backend, table, definition);
    index_ddl_build(backend, table, index->oid);
    if (definition->recurses) {
        /* A key may go on to make columns NOT NULL, and a lock made stronger invites deadlock. */
        LockMode mode = definition->has_constraint ? LOCK_ACCESS_EXCLUSIVE : LOCK_SHARE;
        List edges = inheritance_below(backend, table, mode);
        bool is_complete = true;
        list_for_each (const Inheritance, edge, &edges) {
            is_complete &= index_ddl_inherit(backend, edge, index, false);
        }
        if (!is_complete) {
            index->is_valid = false;
            catalog_update(backend, PG_INDEX, index);
        }
    }
    return index->oid;
}

void index_ddl_add_key(Backend *backend, const ClassRow *table, const IndexDraft *key)
{
    privileges_check_schema(backend, table->schema, PRIVILEGE_CREATE);
    if (key->recurses) {
        /* The whole tree is locked, even below a partition whose own key will be adopted. */
        partition_tree_members(backend, backend->arena, table->oid, LOCK_ACCESS_EXCLUSIVE);
    }
    index_ddl_create(backend, table, key);
    for (int i = 0; key->row.is_primary && i < key->row.columns.count; i++) {
        int column = key->row.columns.numbers[i];
        if (!rows_column(backend, table->oid, column)->is_not_null) {
            if (!key->recurses) {
                require_not_null_below(backend, table, column);
            }
            checks_add_not_null(backend, table, column, NULL);
        }
    }
}

IndexDraft index_ddl_translate(Backend *backend, const Inheritance *edge, const IndexRow *original)
{
    IndexRow row = *original;
    row.columns = inheritance_map_columns(backend, edge, original->columns);
    row.expressions = inheritance_map_expression(backend, edge, original->expressions);
    row.predicate = inheritance_map_expression(backend, edge, original->predicate);
    row.included = inheritance_map_columns(backend, edge, original->included);
    return (IndexDraft){
        .row = row,
        .has_constraint = backs_constraint(backend, original),
        .fill_factor = rows_class(backend, original->oid)->fill_factor,
        .recurses = true,
    };
}

static bool predicate_implies(Backend *backend, Value known, Value wanted)
{
    if (known.is_null || wanted.is_null) {
        return wanted.is_null;
    }
    Arena *arena = backend->arena;
    List conditions = {0};
    list_append(arena, &conditions, computed_keys_prepare_predicate(backend, arena, known));
    return expression_is_implied(backend, &conditions,
                                 computed_keys_prepare_predicate(backend, arena, wanted));
}

static bool has_same_key(Backend *backend, const IndexRow *index, const IndexRow *wanted)
{
    return index->is_unique == wanted->is_unique &&
           column_list_equal(index->columns, wanted->columns) &&
           column_list_equal(index->included, wanted->included) &&
           value_is_identical(index->expressions, wanted->expressions) &&
           predicate_implies(backend, index->predicate, wanted->predicate) &&
           predicate_implies(backend, wanted->predicate, index->predicate);
}

/* Links a locked index, and the key that it backs, to the parent's. NULL unlinks them. */
static void set_parent(Backend *backend, const IndexRow *index, const IndexRow *parent)
{
    partition_tree_set_parent(backend, index->oid, parent == NULL ? INVALID_OID : parent->oid,
                              value_null());
    ConstraintRow *key = index_ddl_find_constraint(backend, index);
    if (key != NULL) {
        const ConstraintRow *above =
            parent == NULL ? NULL : index_ddl_find_constraint(backend, parent);
        inheritance_link_constraint(backend, key, above == NULL ? INVALID_OID : above->oid);
    }
}

/* Two CREATE INDEX commands can run on one table at once, and only one may adopt an index. */
static bool claim_orphan(Backend *backend, Oid index, bool is_attaching)
{
    if (partition_tree_parent(backend, index) != INVALID_OID) {
        return false;
    }
    lock_relation(backend, index, is_attaching ? LOCK_ACCESS_SHARE : LOCK_SHARE);
    return !relation_ddl_reserve_row(backend, index)->is_partition;
}

bool index_ddl_inherit(Backend *backend, const Inheritance *edge, const IndexRow *original,
                       bool is_attaching)
{
    IndexDraft wanted = index_ddl_translate(backend, edge, original);
    List candidates = rows_list(backend, INDEX_BY_TABLE, edge->partition->oid);
    list_for_each (const IndexRow, candidate, &candidates) {
        if ((is_attaching && !candidate->is_valid) ||
            !has_same_key(backend, candidate, &wanted.row)) {
            continue;
        }
        bool is_of_kind = !is_attaching || candidate->is_primary == original->is_primary;
        if ((!wanted.has_constraint || (is_of_kind && backs_constraint(backend, candidate))) &&
            claim_orphan(backend, candidate->oid, is_attaching)) {
            set_parent(backend, candidate, original);
            return candidate->is_valid;
        }
    }
    const IndexRow *created =
        rows_get(backend, INDEX_BY_OID, index_ddl_create(backend, edge->partition, &wanted));
    set_parent(backend, created, original);
    return created->is_valid;
}

void index_ddl_detach(Backend *backend, Oid partition)
{
    List indexes = rows_list(backend, INDEX_BY_TABLE, partition);
    list_for_each (const IndexRow, index, &indexes) {
        if (partition_tree_parent(backend, index->oid) != INVALID_OID) {
            lock_relation(backend, index->oid, LOCK_ACCESS_EXCLUSIVE);
            set_parent(backend, index, NULL);
        }
    }
}

static bool every_partition_has_child(Backend *backend, const IndexRow *index)
{
    Arena *arena = arena_create_child(backend->arena);
    const Relation *table = relation_open(backend, arena, index->table, LOCK_ACCESS_SHARE);
    const PartitionBounds *bounds = relation_bounds(backend, arena, table);

    /* Indexes are mostly attached in order, so starting from the last finds a miss at once. */
    bool is_complete = true;
    for (int i = partition_bounds_count(bounds) - 1; i >= 0 && is_complete; i--) {
        const IndexRow *child =
            index_ddl_find_child(backend, index->oid, partition_bounds_oid(bounds, i));
        is_complete = child != NULL && child->is_valid;
    }
    arena_destroy(arena);
    return is_complete;
}

static void validate_upwards(Backend *backend, Oid oid)
{
    while (oid != INVALID_OID) {
        lock_relation(backend, oid, LOCK_SHARE_UPDATE_EXCLUSIVE);
        IndexRow *index = rows_find(backend, INDEX_BY_OID, oid);
        if (index == NULL || index->is_valid || !every_partition_has_child(backend, index)) {
            return;
        }
        index->is_valid = true;
        catalog_update(backend, PG_INDEX, index);
        oid = partition_tree_parent(backend, oid);
    }
}

static void check_may_attach(Backend *backend, const IndexRow *index, const IndexRow *parent)
{
    Arena *arena = backend->arena;
    const ClassRow *own = rows_class(backend, index->oid);
    const char *parent_name = rows_class(backend, parent->oid)->name;
    Inheritance edge = inheritance_between(backend, rows_class(backend, parent->table),
                                           rows_class(backend, index->table));
    const char *sqlstate = SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    const char *reason = NULL;
    if (index_ddl_find_child(backend, parent->oid, index->table) != NULL) {
        reason = arena_format(arena, "Another index is already attached for partition \"%s\".",
                              edge.partition->name);
    } else if (own->is_partition) {
        reason =
            arena_format(arena, "Index \"%s\" is already attached to another index.", own->name);
    } else if (partition_tree_parent(backend, index->table) != parent->table) {
        reason =
            arena_format(arena, "Index \"%s\" is not an index on any partition of table \"%s\".",
                         own->name, edge.parent->name);
    } else {
        sqlstate = SQLSTATE_INVALID_OBJECT_DEFINITION;
        IndexDraft wanted = index_ddl_translate(backend, &edge, parent);
        if (!has_same_key(backend, index, &wanted.row)) {
            reason = "The index definitions do not match.";
        } else if (wanted.has_constraint && !backs_constraint(backend, index)) {
            reason = arena_format(arena,
                                  "The index \"%s\" belongs to a constraint in table \"%s\" but no "
                                  "constraint exists for index \"%s\".",
                                  parent_name, edge.parent->name, own->name);
        }
    }
    if (reason != NULL) {
        report_error(backend, sqlstate, reason, NULL,
                     "cannot attach index \"%s\" as a partition of index \"%s\"", own->name,
                     parent_name);
    }
}

void index_ddl_attach(Backend *backend, const ClassRow *parent, const PgQuery__RangeVar *name)
{
    Target target = {
        .kind = TARGET_INDEX,
        .mode = LOCK_ACCESS_EXCLUSIVE,
        .table_mode = LOCK_ACCESS_SHARE,
    };
    const ClassRow *child = target_lock(backend, name, target);
    if (partition_tree_parent(backend, child->oid) != parent->oid) {
        const IndexRow *index = rows_get(backend, INDEX_BY_OID, child->oid);
        const IndexRow *parent_index = rows_get(backend, INDEX_BY_OID, parent->oid);
        check_may_attach(backend, index, parent_index);
        set_parent(backend, index, parent_index);
    }
    validate_upwards(backend, parent->oid);
}
