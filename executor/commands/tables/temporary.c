/* temporary.c: the ends of temporary tables. In PostgreSQL: PreCommit_on_commit_actions. */
#include "engine/access/index.h"
#include "engine/storage/file.h"
#include "executor/commands/command.h"
#include "executor/commands/maintenance/truncate.h"
#include "executor/commands/objects/removal.h"

/* It was empty when the transaction began, so a rollback would have nothing to restore. */
static void empty_in_place(Backend *backend, Oid oid)
{
    Arena *pins = arena_create_nested(backend->arena);
    const Relation *table = relation_open(backend, pins, oid, LOCK_NONE);
    if (table->kind == RELATION_TABLE && file_block_count(backend, table->heap.file) > 0) {
        for (int i = 0; i < table->index_count; i++) {
            file_empty(backend, table->indexes[i].tree.file);
        }
        file_empty(backend, table->heap.file);
    }
    arena_reset(pins);
}

static void run_on_commit_actions(Backend *backend)
{
    OidList emptied = {0};
    OidList dropped = {0};
    List relations = rows_list(backend, CLASS_BY_SCHEMA, schema_temporary(backend));
    list_for_each (const ClassRow, relation, &relations) {
        if (relation->on_commit != ON_COMMIT_PRESERVE_ROWS) {
            lock_relation(backend, relation->oid, LOCK_ACCESS_EXCLUSIVE);
            oid_list_append(backend->arena,
                            relation->on_commit == ON_COMMIT_DROP ? &dropped : &emptied,
                            relation->oid);
        }
    }
    truncate_check_references(backend, &emptied, true);
    for (int i = 0; i < emptied.count; i++) {
        empty_in_place(backend, emptied.items[i]);
    }
    Removal removal = {.backend = backend, .cascades = true, .is_quiet = true};
    for (int i = 0; i < dropped.count; i++) {
        removal_drop_relation(&removal, dropped.items[i]);
    }
    removal_finish(&removal, NULL);
}

void command_before_commit(Backend *backend)
{
    if (UNLIKELY(relation_take_temporary_use(backend))) {
        run_on_commit_actions(backend);
        relation_take_temporary_use(backend); /* The actions themselves do not count. */
    }
}

static void drop_temporary_schema(Backend *backend, Oid oid)
{
    lock_object(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    Removal removal = {.backend = backend, .cascades = true, .is_quiet = true};
    removal_drop_schema(&removal, rows_get(backend, NAMESPACE_BY_OID, oid));
    removal_finish(&removal, NULL);
}

void command_drop_temporary_tables(Backend *backend)
{
    Oid schema = schema_temporary(backend);
    if (schema != INVALID_OID) {
        drop_temporary_schema(backend, schema);
    }
}

void command_drop_leftover_tables(Backend *backend)
{
    OidList schemas = schema_list_temporary(backend, backend->arena);
    for (int i = 0; i < schemas.count; i++) {
        drop_temporary_schema(backend, schemas.items[i]);
    }
}
