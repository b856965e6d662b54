#include "executor/commands/objects/removal.h"

#include "engine/transaction/transaction.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/tables/columns.h"

enum {
    MOST_DEPENDENTS_LISTED = 100
};

typedef struct Dependent {
    DependRow use;     /* A foreign key has no such row, and gets one here. */
    const char *needs; /* Describes the object that has gone. */
} Dependent;

const char *removal_describe_relation(Backend *backend, const ClassRow *relation)
{
    return arena_format(backend->arena, "%s %s", relation_kind_name(relation->kind),
                        names_format_relation(backend, backend->arena, relation->oid));
}

const char *removal_describe_constraint(Backend *backend, const ConstraintRow *constraint)
{
    return arena_format(backend->arena, "constraint %s on table %s", constraint->name,
                        names_format_relation(backend, backend->arena, constraint->table));
}

const char *removal_describe_column(Backend *backend, Oid table, int column)
{
    return arena_format(backend->arena, "column %s of table %s",
                        rows_column(backend, table, column)->name,
                        names_format_relation(backend, backend->arena, table));
}

static void note_dependent(Removal *removal, DependRow use, const char *needs)
{
    Arena *arena = removal->backend->arena;
    Dependent dependent = {use, needs};
    list_append(arena, &removal->dependents, arena_copy(arena, &dependent, sizeof(dependent)));
}

void removal_note_finding(Removal *removal, const char *dependent, const char *needs)
{
    Arena *arena = removal->backend->arena;
    const char *line = removal->cascades
                           ? arena_format(arena, "drop cascades to %s", dependent)
                           : arena_format(arena, "%s depends on %s", dependent, needs);
    list_append(arena, &removal->findings, line);
}

/* Notes the foreign keys to a table that rely on `needed`, which is the table or an index of it. */
static void note_foreign_keys(Removal *removal, Oid table, const ClassRow *needed)
{
    List keys = rows_list(removal->backend, CONSTRAINT_BY_REFERENCED, table);
    const char *needs =
        keys.count == 0 ? NULL : removal_describe_relation(removal->backend, needed);
    list_for_each (const ConstraintRow, key, &keys) {
        if (needed->oid == table || needed->oid == key->index) {
            note_dependent(removal, (DependRow){.object = key->oid, .column = NO_COLUMN}, needs);
        }
    }
}

void removal_note_uses(Removal *removal, const List *uses, const char *needs)
{
    list_for_each (const DependRow, row, uses) {
        note_dependent(removal, *row, needs);
    }
}

static void delete_class(Removal *removal, const ClassRow *relation)
{
    Backend *backend = removal->backend;
    assert(lock_is_held(backend, relation->oid));
    List uses = rows_list(backend, DEPEND_BY_REFERENCED, relation->oid);
    const char *needs = uses.count == 0 ? NULL : removal_describe_relation(backend, relation);
    removal_note_uses(removal, &uses, needs);
    if (relation->is_partition) {
        catalog_delete_all(backend, key_oid(INHERITS_BY_CHILD, relation->oid));
    }
    catalog_delete_all(backend, key_oid(GRANT_BY_OBJECT, relation->oid));
    catalog_delete_all(backend, key_oid(DESCRIPTION_BY_OBJECT, relation->oid));
    catalog_delete(backend, PG_CLASS, relation);
    if (relation->file != INVALID_FILE) {
        transaction_drop_file_at_commit(backend, relation->file);
    }
}

void removal_drop_constraint(Backend *backend, Oid oid)
{
    const ConstraintRow *constraint = rows_find(backend, CONSTRAINT_BY_OID, oid);
    if (constraint == NULL) {
        return;
    }
    lock_relation(backend, constraint->table, LOCK_ACCESS_EXCLUSIVE);
    bool acts_at_referenced_end =
        constraint->kind == CONSTRAINT_FOREIGN_KEY &&
        (constraint->parent == INVALID_OID || constraint->is_referenced_copy);
    if (acts_at_referenced_end) {
        lock_relation(backend, constraint->referenced_table, LOCK_ACCESS_EXCLUSIVE);
    }
    constraint = rows_find(backend, CONSTRAINT_BY_OID, oid);
    if (constraint == NULL) {
        return;
    }
    List copies = rows_list(backend, CONSTRAINT_BY_PARENT, oid);
    list_for_each (const ConstraintRow, copy, &copies) {
        removal_drop_constraint(backend, copy->oid);
    }
    if (constraint->kind == CONSTRAINT_CHECK) {
        catalog_delete_all(backend, key_oid(DEPEND_BY_TABLE, oid));
    }
    catalog_delete_all(backend, key_oid(DESCRIPTION_BY_OBJECT, oid));
    catalog_delete(backend, PG_CONSTRAINT, constraint);
}

void removal_drop_trigger(Backend *backend, const TriggerRow *trigger)
{
    OidList partitions =
        partition_tree_children(backend, backend->arena, trigger->table, LOCK_ACCESS_EXCLUSIVE);
    for (int i = 0; i < partitions.count; i++) {
        List triggers = rows_list(backend, TRIGGER_BY_TABLE, partitions.items[i]);
        list_for_each (const TriggerRow, copy, &triggers) {
            if (copy->parent == trigger->oid) {
                removal_drop_trigger(backend, copy);
            }
        }
    }
    catalog_delete_all(backend, key_oid(DESCRIPTION_BY_OBJECT, trigger->oid));
    catalog_delete(backend, PG_TRIGGER, trigger);
}

void removal_drop_index(Removal *removal, Oid oid)
{
    Backend *backend = removal->backend;
    const IndexRow *index = rows_find(backend, INDEX_BY_OID, oid);
    if (index == NULL) {
        return;
    }
    lock_relation(backend, index->table, LOCK_ACCESS_EXCLUSIVE);
    const ClassRow *relation = rows_lock_class(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    if (relation == NULL) {
        return;
    }
    index = rows_get(backend, INDEX_BY_OID, oid);
    if (index->is_unique) {
        note_foreign_keys(removal, index->table, relation);
    }
    List children = rows_list(backend, INHERITS_BY_PARENT, oid);
    list_for_each (const InheritsRow, link, &children) {
        removal_drop_index(removal, link->child);
    }
    const ConstraintRow *key = index_ddl_find_constraint(backend, index);
    if (key != NULL) {
        removal_drop_constraint(backend, key->oid);
    }
    catalog_delete(backend, PG_INDEX, index);
    delete_class(removal, relation);
}

/* Drops the sequences that a table owns, or with a column's number, those that the column owns. */
static void drop_owned_sequences(Removal *removal, Oid table, int column)
{
    Backend *backend = removal->backend;
    List sequences = rows_list(backend, SEQUENCE_BY_TABLE, table);
    list_for_each (const SequenceRow, listed, &sequences) {
        if (column != NO_COLUMN && listed->column != column) {
            continue;
        }
        lock_relation(backend, listed->oid, LOCK_ACCESS_EXCLUSIVE);
        const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, listed->oid);
        if (sequence != NULL && sequence->table == table) {
            removal_drop_relation(removal, sequence->oid);
        }
    }
}

/* Its partitions have gone already. */
static void drop_one_table(Removal *removal, const ClassRow *table)
{
    Backend *backend = removal->backend;
    List indexes = rows_list(backend, INDEX_BY_TABLE, table->oid);
    list_for_each (const IndexRow, index, &indexes) {
        removal_drop_index(removal, index->oid);
    }
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, table->oid);
    list_for_each (const ConstraintRow, constraint, &constraints) {
        removal_drop_constraint(backend, constraint->oid);
    }
    List triggers = rows_list(backend, TRIGGER_BY_TABLE, table->oid);
    list_for_each (const TriggerRow, trigger, &triggers) {
        removal_drop_trigger(backend, trigger);
    }
    catalog_delete_all(backend, key_oid(DEPEND_BY_TABLE, table->oid));
    drop_owned_sequences(removal, table->oid, NO_COLUMN);
    catalog_delete_all(backend, key_oid(PARTITIONED_TABLE_BY_OID, table->oid));
    catalog_delete_all(backend, key_oid(ATTRIBUTE_BY_TABLE, table->oid));
    delete_class(removal, table);
}

static void drop_table(Removal *removal, const ClassRow *table)
{
    Backend *backend = removal->backend;
    if (table->is_partition) {
        Oid parent = partition_tree_parent(backend, table->oid);
        lock_relation(backend, parent, LOCK_ACCESS_EXCLUSIVE);
        rows_lock_default_partition(backend, parent);
    }
    List tree = rows_tree(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const ClassRow, member, &tree) {
        note_foreign_keys(removal, member->oid, member);
    }
    for (int i = tree.count - 1; i >= 0; i--) {
        drop_one_table(removal, tree.items[i]);
    }
}

void removal_drop_relation(Removal *removal, Oid oid)
{
    Backend *backend = removal->backend;
    const ClassRow *relation = rows_lock_class(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    if (relation == NULL) {
        return;
    }
    if (class_is_table(relation)) {
        drop_table(removal, relation);
    } else if (class_is_index(relation)) {
        removal_drop_index(removal, oid);
    } else if (relation->kind == RELATION_VIEW) {
        catalog_delete_all(backend, key_oid(VIEW_BY_OID, oid));
        drop_one_table(removal, relation);
    } else {
        catalog_delete_all(backend, key_oid(SEQUENCE_BY_OID, oid));
        delete_class(removal, relation);
    }
}

void removal_strip_column(Removal *removal, const AttributeRow *column)
{
    Backend *backend = removal->backend;
    const char *needs = removal_describe_column(backend, column->table, column->number);
    List keys = rows_list(backend, CONSTRAINT_BY_REFERENCED, column->table);
    list_for_each (const ConstraintRow, key, &keys) {
        if (column_list_contains(key->referenced_columns, column->number)) {
            note_dependent(removal, (DependRow){.object = key->oid, .column = NO_COLUMN}, needs);
        }
    }
    List uses = rows_list(backend, DEPEND_BY_REFERENCED, column->table);
    list_for_each (const DependRow, use, &uses) {
        if (use->referenced_column == column->number) {
            note_dependent(removal, *use, needs);
        }
    }
    List indexes = rows_list(backend, INDEX_BY_TABLE, column->table);
    list_for_each (const IndexRow, index, &indexes) {
        Bitset read = computed_keys_columns_of_index(backend, backend->arena, index);
        if (bitset_contains(&read, column->number) ||
            column_list_contains(index->included, column->number)) {
            removal_drop_index(removal, index->oid);
        }
    }
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, column->table);
    list_for_each (const ConstraintRow, constraint, &constraints) {
        if (column_list_contains(constraint->columns, column->number)) {
            removal_drop_constraint(backend, constraint->oid);
        }
    }
    catalog_delete_all(backend, key_oid_number(DEPEND_BY_TABLE, column->table, column->number));
    drop_owned_sequences(removal, column->table, column->number);
    catalog_delete_all(backend, key_oid_number(GRANT_BY_OBJECT, column->table, column->number));
    catalog_delete_all(backend,
                       key_oid_number(DESCRIPTION_BY_OBJECT, column->table, column->number));
}

/* Whether it will go along with a table of the same schema, and so needs no mention. */
static bool belongs_to_neighbour(Backend *backend, const ClassRow *relation)
{
    if (relation->kind == RELATION_SEQUENCE) {
        const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, relation->oid);
        return sequence == NULL || sequence->table != INVALID_OID;
    }
    if (class_is_table(relation) && relation->is_partition) {
        Oid parent = partition_tree_parent(backend, relation->oid);
        const ClassRow *row = rows_find(backend, CLASS_BY_OID, parent);
        return row != NULL && row->schema == relation->schema;
    }
    return class_is_index(relation);
}

void removal_drop_schema(Removal *removal, const NamespaceRow *schema)
{
    Backend *backend = removal->backend;
    const char *needs = arena_format(backend->arena, "schema %s", schema->name);

    /* Until it is empty: during a wait, a partition may be detached or a sequence disowned. */
    List relations = rows_list(backend, CLASS_BY_SCHEMA, schema->oid);
    while (relations.count > 0) {
        OidList tops = {0};
        list_for_each (const ClassRow, relation, &relations) {
            if (!belongs_to_neighbour(backend, relation)) {
                oid_list_append(backend->arena, &tops, relation->oid);
            }
        }
        oid_list_sort(&tops);
        for (int i = 0; i < tops.count; i++) {
            const ClassRow *relation =
                rows_lock_class(backend, tops.items[i], LOCK_ACCESS_EXCLUSIVE);
            if (relation != NULL) {
                removal_note_finding(removal, removal_describe_relation(backend, relation), needs);
                removal_drop_relation(removal, relation->oid);
            }
        }
        relations = rows_list(backend, CLASS_BY_SCHEMA, schema->oid);
    }
    catalog_delete_all(backend, key_oid(GRANT_BY_OBJECT, schema->oid));
    catalog_delete_all(backend, key_oid(DESCRIPTION_BY_OBJECT, schema->oid));
    catalog_delete(backend, PG_NAMESPACE, schema);
}

/* A copy cannot go alone, so the constraint as it was declared is what depends on the object. */
static void settle_constraint(Removal *removal, const Dependent *dependent, OidList *reported)
{
    Backend *backend = removal->backend;
    const ConstraintRow *key = rows_find(backend, CONSTRAINT_BY_OID, dependent->use.object);
    while (key != NULL && key->parent != INVALID_OID) {
        key = rows_find(backend, CONSTRAINT_BY_OID, key->parent);
    }
    if (key == NULL || oid_list_contains(reported, key->oid)) {
        return;
    }
    oid_list_append(backend->arena, reported, key->oid);
    removal_note_finding(removal, removal_describe_constraint(backend, key), dependent->needs);
    if (removal->cascades) {
        removal_drop_constraint(backend, key->oid);
    }
}

/* It is dropped even without CASCADE, to find the views on it: the error then undoes that. */
static void settle_view(Removal *removal, const Dependent *dependent)
{
    Backend *backend = removal->backend;
    const ClassRow *view = rows_lock_class(backend, dependent->use.object, LOCK_ACCESS_EXCLUSIVE);
    if (view != NULL) {
        removal_note_finding(removal, removal_describe_relation(backend, view), dependent->needs);
        removal_drop_relation(removal, view->oid);
    }
}

static void settle_default(Removal *removal, const Dependent *dependent)
{
    Backend *backend = removal->backend;
    const DependRow *noted = &dependent->use;
    lock_relation(backend, noted->object,
                  removal->cascades ? LOCK_ACCESS_EXCLUSIVE : LOCK_ACCESS_SHARE);
    CatalogKey key = key_oid_number(DEPEND_BY_TABLE, noted->object, noted->column);
    List current = catalog_list(backend, backend->arena, key);
    list_for_each (const DependRow, row, &current) {
        if (row->referenced == noted->referenced) {
            const char *column = removal_describe_column(backend, row->object, row->column);
            removal_note_finding(removal,
                                 arena_format(backend->arena, "default value for %s", column),
                                 dependent->needs);
            if (removal->cascades) {
                columns_store_default(backend, rows_column(backend, row->object, row->column),
                                      IDENTITY_NONE, NULL);
            }
            return;
        }
    }
}

void removal_raise_required(Backend *backend, const char *part, const char *whole)
{
    report_error(backend, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST, NULL,
                 arena_format(backend->arena, "You can drop %s instead.", whole),
                 "cannot drop %s because %s requires it", part, whole);
}

static const char *join_findings(Arena *arena, const List *findings)
{
    TextBuffer detail = text_buffer(arena);
    for (int i = 0; i < findings->count && i < MOST_DEPENDENTS_LISTED; i++) {
        text_buffer_format(&detail, "%s%s", i == 0 ? "" : "\n", (const char *)findings->items[i]);
    }
    if (findings->count > MOST_DEPENDENTS_LISTED) {
        text_buffer_format(&detail, "\nand %d more", findings->count - MOST_DEPENDENTS_LISTED);
    }
    return detail.data;
}

void removal_finish(Removal *removal, const char *subject)
{
    Backend *backend = removal->backend;
    OidList reported = {0};
    /* The list grows when a view is dropped that has dependents of its own. */
    for (int i = 0; i < removal->dependents.count; i++) {
        const Dependent *dependent = removal->dependents.items[i];
        if (dependent->use.column != NO_COLUMN) {
            settle_default(removal, dependent);
        } else if (rows_find(backend, VIEW_BY_OID, dependent->use.object) != NULL) {
            settle_view(removal, dependent);
        } else {
            settle_constraint(removal, dependent, &reported);
        }
    }
    if (removal->findings.count == 0 || removal->is_quiet) {
        return;
    }
    const char *detail = join_findings(backend->arena, &removal->findings);
    if (!removal->cascades) {
        report_error(backend, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST, detail,
                     "Use DROP ... CASCADE to drop the dependent objects too.",
                     "cannot drop %s because other objects depend on %s",
                     subject == NULL ? "desired object(s)" : subject,
                     subject == NULL ? "them" : "it");
    }
    ErrorReport notice = {.sqlstate = SQLSTATE_SUCCESSFUL_COMPLETION, .message = detail};
    if (removal->findings.count > 1) {
        notice.detail = detail;
        notice.message = arena_format(backend->arena, "drop cascades to %d other objects",
                                      removal->findings.count);
    }
    error_notify(backend, SEVERITY_NOTICE, &notice);
}
