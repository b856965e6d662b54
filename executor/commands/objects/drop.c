/* drop.c: DROP of relations, schemas, triggers and types. In PostgreSQL: dropcmds.c. */
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/handlers.h"
#include "executor/commands/objects/enum_ddl.h"
#include "executor/commands/tables/triggers.h"

/* Describes the object that a relation is part of and cannot be dropped without, or is NULL. */
static const char *find_whole(Backend *backend, const ClassRow *relation)
{
    if (class_is_index(relation)) {
        if (relation->is_partition) {
            Oid parent = partition_tree_parent(backend, relation->oid);
            return removal_describe_relation(backend, rows_class(backend, parent));
        }
        const ConstraintRow *key =
            index_ddl_find_constraint(backend, rows_get(backend, INDEX_BY_OID, relation->oid));
        return key == NULL ? NULL : removal_describe_constraint(backend, key);
    }
    if (relation->kind == RELATION_SEQUENCE) {
        const SequenceRow *sequence = rows_get(backend, SEQUENCE_BY_OID, relation->oid);
        if (sequence->is_identity) {
            return removal_describe_column(backend, sequence->table, sequence->column);
        }
    }
    return NULL;
}

static void report_no_relation(Backend *backend, const RelationName *name, TargetKind kind,
                               bool may_skip)
{
    if (name->schema != NULL && schema_find(backend, name->schema, true) == INVALID_OID) {
        report_missing(backend, may_skip, SQLSTATE_INVALID_SCHEMA_NAME,
                       "schema \"%s\" does not exist", name->schema);
        return;
    }
    report_missing(backend, may_skip,
                   kind == TARGET_INDEX ? SQLSTATE_UNDEFINED_OBJECT : SQLSTATE_UNDEFINED_TABLE,
                   "%s \"%s\" does not exist", target_kind_name(kind), name->name);
}

/* All names are resolved before anything goes, so a name may repeat or be a listed table's part. */
static List lock_relations(Backend *backend, const PgQuery__DropStmt *statement)
{
    Target target = {
        .kind = target_kind_of(statement->remove_type),
        .mode = LOCK_ACCESS_EXCLUSIVE,
        .table_mode = LOCK_ACCESS_EXCLUSIVE,
        .parent_mode = LOCK_ACCESS_EXCLUSIVE,
        .is_optional = true,
        .allows_schema_owner = true,
    };
    List relations = {0};
    for (size_t i = 0; i < statement->n_objects; i++) {
        const PgQuery__List *parts = statement->objects[i]->list;
        RelationName name = target_dotted_name(backend, parts->items, parts->n_items);
        const ClassRow *relation = target_lock_name(backend, name, target);
        if (relation == NULL) {
            report_no_relation(backend, &name, target.kind, statement->missing_ok);
        } else {
            list_append(backend->arena, &relations, relation);
        }
    }
    return relations;
}

/* A partitioned index may have adopted indexes that back their partitions' own constraints. */
static void note_adopted_keys(Removal *removal, const ClassRow *index)
{
    Backend *backend = removal->backend;
    const IndexRow *top = rows_get(backend, INDEX_BY_OID, index->oid);
    partition_tree_members(backend, backend->arena, top->table, LOCK_ACCESS_EXCLUSIVE);
    OidList members = partition_tree_members(backend, backend->arena, index->oid, LOCK_NONE);
    for (int i = 1; i < members.count; i++) {
        const ConstraintRow *key =
            index_ddl_find_constraint(backend, rows_get(backend, INDEX_BY_OID, members.items[i]));
        if (key != NULL && key->parent == INVALID_OID) {
            removal_note_finding(removal, removal_describe_constraint(backend, key),
                                 removal_describe_relation(backend, index));
        }
    }
}

static void drop_relations(Removal *removal, const PgQuery__DropStmt *statement)
{
    Backend *backend = removal->backend;
    List relations = lock_relations(backend, statement);
    const char *subject =
        relations.count == 1 ? removal_describe_relation(backend, relations.items[0]) : NULL;

    List parts = {0};
    List wholes = {0};
    list_for_each (const ClassRow, relation, &relations) {
        bool is_whole = find_whole(backend, relation) == NULL;
        list_append(backend->arena, is_whole ? &wholes : &parts, relation);
        if (is_whole && relation->kind == RELATION_PARTITIONED_INDEX) {
            note_adopted_keys(removal, relation);
        }
    }
    list_for_each (const ClassRow, relation, &wholes) {
        removal_drop_relation(removal, relation->oid);
    }
    list_for_each (const ClassRow, relation, &parts) {
        if (rows_find(backend, CLASS_BY_OID, relation->oid) != NULL) {
            removal_raise_required(backend, removal_describe_relation(backend, relation),
                                   find_whole(backend, relation));
        }
    }
    removal_finish(removal, subject);
}

static void drop_schemas(Removal *removal, const PgQuery__DropStmt *statement)
{
    Backend *backend = removal->backend;
    List schemas = {0};
    for (size_t i = 0; i < statement->n_objects; i++) {
        const char *name = node_string(statement->objects[i]);
        const NamespaceRow *schema =
            target_lock_own_schema(backend, name, LOCK_ACCESS_EXCLUSIVE, statement->missing_ok);
        if (schema == NULL) {
            error_notice(backend, "schema \"%s\" does not exist, skipping", name);
        } else {
            list_append(backend->arena, &schemas, schema);
        }
    }
    const char *subject = NULL;
    list_for_each (const NamespaceRow, schema, &schemas) {
        if (rows_find(backend, NAMESPACE_BY_OID, schema->oid) != NULL) {
            removal_drop_schema(removal, schema);
            enum_ddl_drop_in_schema(removal, schema);
        }
        if (schemas.count == 1) {
            subject = arena_format(backend->arena, "schema %s", schema->name);
        }
    }
    removal_finish(removal, subject);
}

static void drop_trigger(Backend *backend, const PgQuery__DropStmt *statement)
{
    /* The table's name, and then the trigger's. */
    const PgQuery__List *parts = statement->objects[0]->list;
    RelationName table_name = target_dotted_name(backend, parts->items, parts->n_items - 1);
    const char *name = node_string(parts->items[parts->n_items - 1]);
    Target target = {.mode = LOCK_ACCESS_EXCLUSIVE, .is_optional = statement->missing_ok};
    const ClassRow *table = target_lock_name(backend, table_name, target);
    if (table == NULL) {
        report_no_relation(backend, &table_name, TARGET_ANY, true);
        return;
    }
    const TriggerRow *trigger = triggers_require(backend, table, name, statement->missing_ok);
    if (trigger == NULL) {
        lock_release_relation(backend, table->oid, target.mode);
        return;
    }
    if (trigger->parent != INVALID_OID) {
        const ClassRow *parent = rows_class(backend, partition_tree_parent(backend, table->oid));
        removal_raise_required(backend,
                               arena_format(backend->arena, "trigger %s on %s", name,
                                            removal_describe_relation(backend, table)),
                               arena_format(backend->arena, "trigger %s on %s", name,
                                            removal_describe_relation(backend, parent)));
    }
    removal_drop_trigger(backend, trigger);
}

void command_drop(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__DropStmt *statement = parsed->tree->drop_stmt;
    Removal removal = {
        .backend = backend,
        .cascades = statement->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE,
    };
    if (statement->remove_type == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA) {
        drop_schemas(&removal, statement);
    } else if (statement->remove_type == PG_QUERY__OBJECT_TYPE__OBJECT_TRIGGER) {
        drop_trigger(backend, statement);
    } else if (statement->remove_type == PG_QUERY__OBJECT_TYPE__OBJECT_TYPE) {
        enum_ddl_drop_named(&removal, statement);
    } else {
        drop_relations(&removal, statement);
    }
}
