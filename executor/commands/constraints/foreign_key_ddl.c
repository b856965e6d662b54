#include "executor/commands/constraints/foreign_key_ddl.h"

#include "engine/expression/builder.h"
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/objects/removal.h"
#include "executor/write/foreign_key_queue.h"

/* It stops writers, who would not yet know of the key. */
#define KEY_LOCK LOCK_SHARE_ROW_EXCLUSIVE

static const char IN_KEY[] = " referenced in foreign key constraint";

void foreign_key_ddl_validate(Backend *backend, const ClassRow *table, const ConstraintRow *key)
{
    if (table_has_pages(backend, table)) {
        foreign_key_validate(backend, key);
    }
}

/* Copies for referenced partitions all belong to one table, so their names are numbered. */
typedef struct CopyNames {
    const ClassRow *table;
    const char *original;
    int last_number;
} CopyNames;

static void copy_to_referenced(Backend *backend, const Inheritance *edge, const ConstraintRow *key,
                               CopyNames *names)
{
    ConstraintRow copy = *key;
    copy.oid = catalog_new_oid(backend);
    copy.name = naming_choose_for_copy(backend, names->table, names->original, &names->last_number);
    copy.parent = key->oid;
    copy.is_local = false;
    copy.is_referenced_copy = true;
    copy.is_action_disabled = false;
    copy.referenced_table = edge->partition->oid;
    copy.referenced_columns = inheritance_map_columns(backend, edge, key->referenced_columns);
    copy.index = index_ddl_find_child(backend, key->index, edge->partition->oid)->oid;
    catalog_insert(backend, PG_CONSTRAINT, &copy);
    List edges = inheritance_below(backend, edge->partition, KEY_LOCK);
    list_for_each (const Inheritance, below, &edges) {
        copy_to_referenced(backend, below, &copy, names);
    }
}

static void copy_below_referenced(Backend *backend, const ClassRow *table, const ConstraintRow *key)
{
    CopyNames names = {.table = table, .original = key->name};
    List edges = inheritance_below(backend, rows_class(backend, key->referenced_table), KEY_LOCK);
    list_for_each (const Inheritance, edge, &edges) {
        copy_to_referenced(backend, edge, key, &names);
    }
}

static bool is_same_key(const ConstraintRow *left, const ConstraintRow *right)
{
    return left->kind == right->kind && left->referenced_table == right->referenced_table &&
           column_list_equal(left->columns, right->columns) &&
           column_list_equal(left->referenced_columns, right->referenced_columns) &&
           left->on_update == right->on_update && left->on_delete == right->on_delete &&
           left->is_match_full == right->is_match_full;
}

/* From now on the parent's key acts for the referenced end, so the partition's copies there go. */
static void adopt_key(Backend *backend, ConstraintRow *key, const ConstraintRow *parent)
{
    lock_relation(backend, key->referenced_table, LOCK_ACCESS_EXCLUSIVE);
    List copies = rows_list(backend, CONSTRAINT_BY_PARENT, key->oid);
    list_for_each (const ConstraintRow, copy, &copies) {
        if (copy->is_referenced_copy) {
            removal_drop_constraint(backend, copy->oid);
        }
    }
    inheritance_link_constraint(backend, key, parent->oid);
    if (parent->is_validated) {
        constraint_ddl_validate(backend, key);
    }
}

static void inherit_referencing(Backend *backend, const Inheritance *edge,
                                const ConstraintRow *original, bool is_attaching);

/*
 * Stores a key or a partition's copy of one, checks the rows, and goes on to the partitions. NOT
 * VALID excuses only the rows that the table had then, and none that an ATTACH brings.
 */
static void establish(Backend *backend, const ClassRow *table, ConstraintRow *key,
                      bool is_attaching)
{
    catalog_insert(backend, PG_CONSTRAINT, key);
    if (key->parent == INVALID_OID) {
        copy_below_referenced(backend, table, key);
    }
    if (key->is_validated || is_attaching) {
        foreign_key_ddl_validate(backend, table, key);
    }
    List edges = inheritance_below(backend, table, KEY_LOCK);
    list_for_each (const Inheritance, edge, &edges) {
        inherit_referencing(backend, edge, key, is_attaching);
    }
}

static void inherit_referencing(Backend *backend, const Inheritance *edge,
                                const ConstraintRow *original, bool is_attaching)
{
    ConstraintRow *copy = inheritance_copy_constraint(backend, edge, original);
    List candidates = rows_list(backend, CONSTRAINT_BY_TABLE, edge->partition->oid);
    list_for_each (ConstraintRow, candidate, &candidates) {
        if (candidate->parent == INVALID_OID && is_same_key(candidate, copy)) {
            adopt_key(backend, candidate, original);
            return;
        }
    }
    establish(backend, edge->partition, copy, is_attaching);
}

static void inherit_keys_from_parent(Backend *backend, const Inheritance *edge)
{
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, edge->parent->oid);
    list_for_each (const ConstraintRow, listed, &constraints) {
        if (listed->kind != CONSTRAINT_FOREIGN_KEY || listed->is_referenced_copy) {
            continue;
        }
        if (listed->referenced_table == edge->partition->oid) {
            error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "cannot attach table \"%s\" as a partition because it is referenced by "
                        "foreign key \"%s\"",
                        edge->partition->name, listed->name);
        }
        const ConstraintRow *key =
            rows_lock_constraint(backend, listed, listed->referenced_table, KEY_LOCK);
        if (key == NULL) {
            continue;
        }
        /* Nobody may delete a referenced row, even by naming its partition. */
        rows_tree(backend, rows_class(backend, key->referenced_table), KEY_LOCK);
        inherit_referencing(backend, edge, key, true);
    }
}

void foreign_key_ddl_inherit(Backend *backend, const Inheritance *edge)
{
    inherit_keys_from_parent(backend, edge);

    List keys = rows_list(backend, CONSTRAINT_BY_REFERENCED, edge->parent->oid);
    list_for_each (const ConstraintRow, listed, &keys) {
        if (listed->parent != INVALID_OID && !listed->is_referenced_copy) {
            continue; /* That of a referencing partition, whose parent's key stands for it. */
        }
        const ConstraintRow *key = rows_lock_constraint(backend, listed, listed->table, KEY_LOCK);
        if (key != NULL) {
            CopyNames names = {.table = rows_class(backend, key->table), .original = key->name};
            copy_to_referenced(backend, edge, key, &names);
        }
    }
}

/* Raises if rows of the partition are referenced. Returns the keys' copies for the partition. */
static OidList check_unreferenced(Backend *backend, const ClassRow *partition, LockMode mode)
{
    OidList copies = {0};
    List keys = rows_list(backend, CONSTRAINT_BY_REFERENCED, partition->oid);
    list_for_each (const ConstraintRow, listed, &keys) {
        if (!listed->is_referenced_copy) {
            continue;
        }
        const ConstraintRow *copy = rows_lock_constraint(backend, listed, listed->table, mode);
        if (copy != NULL) {
            rows_tree(backend, rows_class(backend, copy->table), LOCK_ACCESS_SHARE);
            foreign_key_check_detach(backend, copy);
            oid_list_append(backend->arena, &copies, copy->oid);
        }
    }
    return copies;
}

void foreign_key_ddl_detach_referenced(Backend *backend, const ClassRow *partition)
{
    OidList copies = check_unreferenced(backend, partition, LOCK_ACCESS_EXCLUSIVE);
    for (int i = 0; i < copies.count; i++) {
        removal_drop_constraint(backend, copies.items[i]);
    }
}

void foreign_key_ddl_begin_detach(Backend *backend, const ClassRow *partition)
{
    check_unreferenced(backend, partition, LOCK_SHARE);
    foreign_key_ddl_detach_referencing(backend, partition);
}

void foreign_key_ddl_detach_referencing(Backend *backend, const ClassRow *partition)
{
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, partition->oid);
    list_for_each (const ConstraintRow, listed, &constraints) {
        if (listed->kind != CONSTRAINT_FOREIGN_KEY || listed->is_referenced_copy ||
            listed->parent == INVALID_OID) {
            continue;
        }
        ConstraintRow *key =
            rows_lock_constraint(backend, listed, listed->referenced_table, KEY_LOCK);
        if (key != NULL) {
            inheritance_link_constraint(backend, key, INVALID_OID);
            copy_below_referenced(backend, partition, key);
        }
    }
}

static const ClassRow *lock_referenced_table(Backend *backend, const ClassRow *table,
                                             const PgQuery__RangeVar *name)
{
    Target target = {.mode = KEY_LOCK, .is_open_to_all = true};
    const ClassRow *referenced = target_lock(backend, name, target);
    if (!class_is_table(referenced)) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                    "referenced relation \"%s\" is not a table", referenced->name);
    }
    if (table->persistence == PERSISTENCE_UNLOGGED) {
        if (referenced->persistence == PERSISTENCE_TEMPORARY) {
            error_raise(
                backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                "constraints on unlogged tables may reference only permanent or unlogged tables");
        }
    } else if (referenced->persistence != table->persistence) {
        const char *kind = table->persistence == PERSISTENCE_TEMPORARY ? "temporary" : "permanent";
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "constraints on %s tables may reference only %s tables", kind, kind);
    }
    return referenced;
}

/* Sets the key's referenced columns, and the unique index that they must have. */
static void find_referenced_key(Backend *backend, const ClassRow *referenced,
                                const PgQuery__Constraint *clause, ConstraintRow *key)
{
    if (clause->n_pk_attrs == 0) {
        const IndexRow *primary = index_ddl_find_primary(backend, referenced->oid);
        if (primary == NULL || !primary->is_valid) {
            error_raise(backend, SQLSTATE_UNDEFINED_OBJECT,
                        "there is no primary key for referenced table \"%s\"", referenced->name);
        }
        key->referenced_columns = primary->columns;
        key->index = primary->oid;
        return;
    }
    List names = node_strings(backend->arena, clause->pk_attrs, clause->n_pk_attrs);
    ColumnList columns = index_ddl_find_columns(backend, referenced, &names, IN_KEY, 0);
    if (column_list_find_repeat(columns) >= 0) {
        error_raise(backend, SQLSTATE_INVALID_FOREIGN_KEY,
                    "foreign key referenced-columns list must not contain duplicates");
    }
    List indexes = rows_list(backend, INDEX_BY_TABLE, referenced->oid);
    list_for_each (const IndexRow, index, &indexes) {
        if (index->is_unique && index->is_valid && index->predicate.is_null &&
            index->columns.count == columns.count &&
            column_list_find_missing(index->columns, columns) < 0) {
            key->referenced_columns = columns;
            key->index = index->oid;
            return;
        }
    }
    error_raise(backend, SQLSTATE_INVALID_FOREIGN_KEY,
                "there is no unique constraint matching given keys for referenced table \"%s\"",
                referenced->name);
}

static void check_may_reference(Backend *backend, const ClassRow *referenced, ColumnList columns)
{
    if ((privileges_held_on_class(backend, referenced) & PRIVILEGE_REFERENCES) != 0) {
        return;
    }
    const Relation *relation = relation_open(backend, backend->arena, referenced->oid, LOCK_NONE);
    for (int i = 0; i < columns.count; i++) {
        if ((privileges_held(backend, relation, columns.numbers[i]) & PRIVILEGE_REFERENCES) == 0) {
            error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for table %s",
                        referenced->name);
        }
    }
}

static void check_comparable(Backend *backend, const ConstraintRow *key)
{
    if (key->columns.count != key->referenced_columns.count) {
        error_raise(backend, SQLSTATE_INVALID_FOREIGN_KEY,
                    "number of referencing and referenced columns for foreign key disagree");
    }
    for (int i = 0; i < key->columns.count; i++) {
        const AttributeRow *from = rows_column(backend, key->table, key->columns.numbers[i]);
        const AttributeRow *to =
            rows_column(backend, key->referenced_table, key->referenced_columns.numbers[i]);
        if (type_comparator(from->type.id, to->type.id) == NULL &&
            !cast_exists(from->type.id, to->type.id, CAST_IMPLICIT)) {
            const char *detail = arena_format(
                backend->arena,
                "Key columns \"%s\" of the referencing table and \"%s\" of the referenced table "
                "are of incompatible types: %s and %s.",
                from->name, to->name, type_name(from->type.id), type_name(to->type.id));
            report_error(backend, SQLSTATE_DATATYPE_MISMATCH, detail, NULL,
                         "foreign key constraint \"%s\" cannot be implemented", key->name);
        }
    }
}

static ColumnList read_columns_set_on_delete(Backend *backend, const ClassRow *table,
                                             const PgQuery__Constraint *clause,
                                             ColumnList key_columns)
{
    List names = node_strings(backend->arena, clause->fk_del_set_cols, clause->n_fk_del_set_cols);
    ColumnList columns = index_ddl_find_columns(backend, table, &names, IN_KEY, 0);
    int missing = column_list_find_missing(key_columns, columns);
    if (missing >= 0) {
        error_raise(backend, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "column \"%s\" referenced in ON DELETE SET action must be part of foreign key",
                    (const char *)names.items[missing]);
    }
    return columns;
}

void foreign_key_ddl_add(Backend *backend, const ClassRow *table, const PgQuery__Constraint *clause,
                         bool recurses, bool is_new_table)
{
    const char *name = node_optional_string(clause->conname);
    if (name != NULL) {
        naming_check_constraint(backend, table, name);
    }
    const ClassRow *referenced = lock_referenced_table(backend, table, clause->pktable);
    if (!recurses && table->kind == RELATION_PARTITIONED_TABLE) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                    "cannot use ONLY for foreign key on partitioned table \"%s\" referencing "
                    "relation \"%s\"",
                    table->name, referenced->name);
    }
    List names = node_strings(backend->arena, clause->fk_attrs, clause->n_fk_attrs);
    ColumnList columns = index_ddl_find_columns(backend, table, &names, IN_KEY, 0);
    if (name == NULL) {
        name = naming_choose(backend, table, columns, "fkey", NAME_OF_CONSTRAINT);
    }

    ConstraintRow *key =
        constraint_ddl_propose(backend, table, CONSTRAINT_FOREIGN_KEY, name, columns);
    key->referenced_table = referenced->oid;
    key->on_update = (ReferentialAction)clause->fk_upd_action[0];
    key->on_delete = (ReferentialAction)clause->fk_del_action[0];
    key->columns_set_on_delete = read_columns_set_on_delete(backend, table, clause, columns);
    key->is_match_full = clause->fk_matchtype[0] == 'f';
    key->is_validated = is_new_table || !clause->skip_validation;
    find_referenced_key(backend, referenced, clause, key);
    check_may_reference(backend, referenced, key->referenced_columns);
    check_comparable(backend, key);
    establish(backend, table, key, false);
}
