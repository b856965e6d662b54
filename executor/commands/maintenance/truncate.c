/*
 * truncate.c: TRUNCATE. In PostgreSQL: ExecuteTruncate.
 *
 * A table is locked before the keys that reference it are looked up. Adding a key needs a lock on
 * the referenced table, so the look-up, which itself takes none, stays complete. In the other order
 * a new key could be missed, and its rows left referencing nothing. What the look-up finds is not
 * locked yet, and may go or gain partitions: CASCADE locks it, reads it again, and only then looks
 * up the next level. No file is replaced until the whole set is locked and checked.
 */
#include "executor/commands/maintenance/truncate.h"

#include "executor/commands/handlers.h"
#include "executor/commands/objects/sequence_ddl.h"

/* The tables that are to be emptied together. */
typedef struct Truncation {
    Backend *backend;
    OidList tables; /* In the order found. Each is locked. */
    OidList sorted; /* The same, to test membership. */
} Truncation;

static const Target TRUNCATED = {
    .kind = TARGET_TABLE,
    .mode = LOCK_ACCESS_EXCLUSIVE,
    .privileges = PRIVILEGE_TRUNCATE,
};

static void add_table(Truncation *truncation, Oid table)
{
    assert(lock_is_held(truncation->backend, table));
    OidList *sorted = &truncation->sorted;
    if (oid_list_search(sorted, table)) {
        return;
    }
    oid_list_append(truncation->backend->arena, &truncation->tables, table);
    oid_list_append(truncation->backend->arena, sorted, table);
    int place = sorted->count - 1;
    for (; place > 0 && sorted->items[place - 1] > table; place--) {
        sorted->items[place] = sorted->items[place - 1];
    }
    sorted->items[place] = table;
}

/* The right to truncate a partitioned table covers its partitions. */
static void add_named(Truncation *truncation, const PgQuery__RangeVar *name)
{
    Backend *backend = truncation->backend;
    const ClassRow *table = target_lock(backend, name, TRUNCATED);
    if (table->kind == RELATION_PARTITIONED_TABLE && !name->inh) {
        report_error(backend, SQLSTATE_WRONG_OBJECT_TYPE, NULL,
                     "Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions "
                     "directly.",
                     "cannot truncate only a partitioned table");
    }
    if (table->kind != RELATION_PARTITIONED_TABLE) {
        add_table(truncation, table->oid);
        return;
    }
    OidList members =
        partition_tree_present_members(backend, backend->arena, table->oid, LOCK_ACCESS_EXCLUSIVE);
    for (int i = 0; i < members.count; i++) {
        add_table(truncation, members.items[i]);
    }
}

static void add_cascaded(Truncation *truncation, Oid oid)
{
    Backend *backend = truncation->backend;
    if (oid_list_search(&truncation->sorted, oid)) {
        return;
    }
    const ClassRow *table = rows_lock_class(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    if (table == NULL) {
        return;
    }
    error_notice(backend, "truncate cascades to table \"%s\"", table->name);
    target_check(backend, table, &TRUNCATED);
    add_table(truncation, oid);
}

/* The look-up finds a referencing table's partitions too, but one may have come since it ran. */
static void add_late_partitions(Truncation *truncation, int first)
{
    Backend *backend = truncation->backend;
    for (int i = first; i < truncation->tables.count; i++) {
        OidList children = partition_tree_children(backend, backend->arena,
                                                   truncation->tables.items[i], LOCK_NONE);
        for (int j = 0; j < children.count; j++) {
            add_cascaded(truncation, children.items[j]);
        }
    }
}

static void add_referencing_tables(Truncation *truncation)
{
    int first_new = 0;
    while (first_new < truncation->tables.count) {
        OidList found = cascade_lookup(truncation->backend, &truncation->tables, first_new);
        first_new = truncation->tables.count;
        for (int i = 0; i < found.count; i++) {
            add_cascaded(truncation, found.items[i]);
        }
        add_late_partitions(truncation, first_new);
    }
}

_Noreturn static void raise_referenced(Backend *backend, const char *table, const char *referencing,
                                       bool is_on_commit)
{
    Arena *arena = backend->arena;
    const char *fact = arena_format(arena, "Table \"%s\" references \"%s\"", referencing, table);
    if (is_on_commit) {
        report_error(
            backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
            arena_format(arena, "%s, but they do not have the same ON COMMIT setting.", fact), NULL,
            "unsupported ON COMMIT and foreign key combination");
    }
    report_error(
        backend, SQLSTATE_FEATURE_NOT_SUPPORTED, arena_format(arena, "%s.", fact),
        arena_format(arena, "Truncate table \"%s\" at the same time, or use TRUNCATE ... CASCADE.",
                     referencing),
        "cannot truncate a table referenced in a foreign key constraint");
}

/* In PostgreSQL a foreign key puts triggers on both of its tables, and any trigger counts. */
static OidList keep_tables_with_triggers(Backend *backend, const OidList *tables)
{
    OidList kept = {0};
    Arena *pins = arena_create_nested(backend->arena);
    for (int i = 0; i < tables->count; i++) {
        const Relation *table = relation_open(backend, pins, tables->items[i], LOCK_NONE);
        if (table->has_foreign_keys || table->suppresses_redundant_updates ||
            table->kind == RELATION_PARTITIONED_TABLE) {
            oid_list_append(backend->arena, &kept, table->oid);
        }
        arena_reset(pins);
    }
    return kept;
}

void truncate_check_references(Backend *backend, const OidList *tables, bool is_on_commit)
{
    OidList suspects = keep_tables_with_triggers(backend, tables);
    if (suspects.count == 0 || fk_lookup(backend, backend->arena, &suspects).count == 0) {
        return;
    }
    /* One table at a time, to name the culprit. */
    for (int i = 0; i < suspects.count; i++) {
        OidList one = {.items = &suspects.items[i], .count = 1};
        OidList referencing = fk_lookup(backend, backend->arena, &one);
        for (int j = 0; j < referencing.count; j++) {
            const ClassRow *other = rows_find(backend, CLASS_BY_OID, referencing.items[j]);
            if (other != NULL && !oid_list_contains(&suspects, other->oid)) {
                raise_referenced(backend, rows_class(backend, suspects.items[i])->name, other->name,
                                 is_on_commit);
            }
        }
    }
}

void command_truncate(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__TruncateStmt *statement = parsed->tree->truncate_stmt;
    Truncation truncation = {.backend = backend};
    for (size_t i = 0; i < statement->n_relations; i++) {
        add_named(&truncation, statement->relations[i]->range_var);
    }
    if (statement->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE) {
        add_referencing_tables(&truncation);
    } else {
        truncate_check_references(backend, &truncation.tables, false);
    }
    for (int i = 0; i < truncation.tables.count; i++) {
        Oid table = truncation.tables.items[i];
        if (statement->restart_seqs) {
            sequence_ddl_restart_owned(backend, table);
        }
        relation_ddl_replace_files(backend, table);
    }
}
