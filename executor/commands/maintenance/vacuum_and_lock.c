/* vacuum_and_lock.c: commands that change no definition: VACUUM, ANALYZE, LOCK and CHECKPOINT. */
#include "engine/access/index.h"
#include "engine/storage/checkpointer.h"
#include "engine/storage/storage.h"
#include "executor/commands/handlers.h"
#include "planner/analyze/view_definition.h"

/* The planner keeps no statistics and rows need no freezing, so none of these changes anything. */
static void check_vacuum_options(Backend *backend, const PgQuery__VacuumStmt *statement)
{
    for (size_t i = 0; i < statement->n_options; i++) {
        const PgQuery__DefElem *option = statement->options[i]->def_elem;
        bool is_harmless =
            strcmp(option->defname, "analyze") == 0 || strcmp(option->defname, "freeze") == 0;
        bool is_switch = is_harmless || strcmp(option->defname, "full") == 0 ||
                         strcmp(option->defname, "verbose") == 0;
        if (!is_switch || (node_option_boolean(backend, option) && !is_harmless)) {
            error_unsupported(backend, "the VACUUM or ANALYZE option \"%s\"", option->defname);
        }
    }
}

/*
 * Outside a block it holds the lock only meanwhile: PostgreSQL has a transaction for each table.
 * Returns false if the table has been dropped.
 */
static bool maintain_table(Backend *backend, const PgQuery__VacuumStmt *statement, Oid oid,
                           bool in_transaction_block)
{
    Arena *pins = arena_create_nested(backend->arena);
    const Relation *table = relation_try_open(backend, pins, oid, LOCK_SHARE_UPDATE_EXCLUSIVE);
    if (table == NULL) {
        return false;
    }
    if (statement->is_vacuumcmd && table->kind == RELATION_TABLE) {
        heap_vacuum(backend, &table->heap);
        for (int i = 0; i < table->index_count; i++) {
            index_vacuum(backend, &table->heap, &table->indexes[i].tree);
        }
    }
    arena_reset(pins);
    if (!in_transaction_block) {
        lock_release_relation(backend, oid, LOCK_SHARE_UPDATE_EXCLUSIVE);
    }
    return true;
}

static bool may_maintain(Backend *backend, const ClassRow *table)
{
    return (privileges_held_on_class(backend, table) & PRIVILEGE_MAINTAIN) != 0;
}

static OidList list_all_tables(Backend *backend)
{
    OidList tables = {0};
    Arena *scan_arena = arena_create_nested(backend->arena);
    CatalogScan *scan = catalog_scan_table(backend, scan_arena, PG_CLASS);
    for (const ClassRow *row; (row = catalog_scan_next(scan)) != NULL;) {
        bool is_foreign_temporary =
            row->persistence == PERSISTENCE_TEMPORARY && row->schema != schema_temporary(backend);
        if (row->kind == RELATION_TABLE && !is_foreign_temporary && may_maintain(backend, row)) {
            oid_list_append(backend->arena, &tables, row->oid);
        }
    }
    arena_reset(scan_arena);
    return tables;
}

static OidList list_named_tables(Backend *backend, const PgQuery__VacuumRelation *node,
                                 const char *verb)
{
    Target target = {
        .mode = LOCK_ACCESS_SHARE, .is_open_to_all = true, .allows_system_table = true};
    const ClassRow *table = target_lock(backend, node->relation, target);
    for (size_t i = 0; i < node->n_va_cols; i++) {
        rows_require_column(backend, table, node_string(node->va_cols[i]));
    }
    OidList tables = {0};
    if (!may_maintain(backend, table)) {
        report_warning(backend, SQLSTATE_WARNING, "permission denied to %s \"%s\", skipping it",
                       verb, table->name);
    } else if (!class_is_table(table)) {
        report_warning(backend, SQLSTATE_WARNING,
                       "skipping \"%s\" --- cannot %s non-tables or special system tables",
                       table->name, verb);
    } else {
        tables = partition_tree_members(backend, backend->arena, table->oid, LOCK_NONE);
    }
    lock_release_relation(backend, table->oid, target.mode);
    return tables;
}

/* As in PostgreSQL, all names are resolved first, and a table may be gone when its turn comes. */
void command_vacuum(Backend *backend, const PgQuery__VacuumStmt *statement,
                    bool in_transaction_block)
{
    check_vacuum_options(backend, statement);
    OidList all = statement->n_rels == 0 ? list_all_tables(backend) : (OidList){0};
    for (int i = 0; i < all.count; i++) {
        maintain_table(backend, statement, all.items[i], in_transaction_block);
    }

    const char *verb = statement->is_vacuumcmd ? "vacuum" : "analyze";
    OidList *trees = ARENA_NEW_ARRAY(backend->arena, OidList, statement->n_rels);
    for (size_t i = 0; i < statement->n_rels; i++) {
        trees[i] = list_named_tables(backend, statement->rels[i]->vacuum_relation, verb);
    }
    for (size_t i = 0; i < statement->n_rels; i++) {
        for (int member = 0; member < trees[i].count; member++) {
            if (!maintain_table(backend, statement, trees[i].items[member], in_transaction_block) &&
                member == 0) {
                report_warning(backend, SQLSTATE_UNDEFINED_TABLE,
                               "skipping %s of \"%s\" --- relation no longer exists", verb,
                               statement->rels[i]->vacuum_relation->relation->relname);
            }
        }
    }
}

/* Any one of these will do. */
static unsigned privileges_to_lock(LockMode mode)
{
    unsigned privileges =
        PRIVILEGE_MAINTAIN | PRIVILEGE_UPDATE | PRIVILEGE_DELETE | PRIVILEGE_TRUNCATE;
    if (mode <= LOCK_ROW_EXCLUSIVE) {
        privileges |= PRIVILEGE_INSERT;
    }
    if (mode == LOCK_ACCESS_SHARE) {
        privileges |= PRIVILEGE_SELECT;
    }
    return privileges;
}

static void lock_at_once(Backend *backend, Oid relation, LockMode mode)
{
    if (!lock_relation_without_wait(backend, relation, mode)) {
        error_raise(backend, SQLSTATE_LOCK_NOT_AVAILABLE,
                    "could not obtain lock on relation \"%s\"",
                    rows_class(backend, relation)->name);
    }
}

static void lock_partitions(Backend *backend, Oid table, const Target *target)
{
    backend_check_stack(backend);
    OidList children = partition_tree_children(backend, backend->arena, table,
                                               target->never_waits ? LOCK_NONE : target->mode);
    for (int i = 0; i < children.count; i++) {
        Oid child = children.items[i];
        if (target->never_waits) {
            lock_at_once(backend, child, target->mode);
        }
        lock_partitions(backend, child, target);
    }
}

/* A view stands for the tables and views that it reads, locked with its owner's rights. */
static void lock_below_view(Backend *backend, Oid oid, const Target *target, OidList *visited)
{
    backend_check_stack(backend);
    oid_list_append(backend->arena, visited, oid);
    const Relation *view = relation_open(backend, backend->arena, oid, LOCK_NONE);
    Oid role = view->view->is_security_invoker ? backend->settings.role : view->owner;
    OidList relations = view_definition_relations(backend, view);
    for (int i = 0; i < relations.count; i++) {
        const ClassRow *below = rows_class(backend, relations.items[i]);
        if (below->kind == RELATION_SEQUENCE) {
            continue;
        }
        if ((privileges_held_by(backend, role, below->oid, below->owner, NO_COLUMN) &
             target->privileges) == 0) {
            error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                        relation_kind_name(below->kind), below->name);
        }
        if (target->never_waits) {
            lock_at_once(backend, below->oid, target->mode);
        }
        lock_relation(backend, below->oid, target->mode);
        lock_partitions(backend, below->oid, target);
        if (below->kind == RELATION_VIEW && !oid_list_contains(visited, below->oid)) {
            lock_below_view(backend, below->oid, target, visited);
        }
    }
}

void command_lock(Backend *backend, const PgQuery__LockStmt *statement)
{
    Target target = {
        .kind = TARGET_TABLE,
        .mode = (LockMode)statement->mode,
        .never_waits = statement->nowait,
        .allows_view = true,
        .privileges = privileges_to_lock((LockMode)statement->mode),
    };
    for (size_t i = 0; i < statement->n_relations; i++) {
        const PgQuery__RangeVar *name = statement->relations[i]->range_var;
        const ClassRow *table = target_lock(backend, name, target);
        if (table->kind == RELATION_VIEW) {
            lock_below_view(backend, table->oid, &target, &(OidList){0});
        } else if (name->inh) {
            lock_partitions(backend, table->oid, &target);
        }
    }
}

void command_checkpoint(Backend *backend)
{
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied to execute CHECKPOINT command");
    }
    storage_checkpoint(backend);
}
