#include "executor/commands/tables/triggers.h"

#include "executor/commands/handlers.h"
#include "executor/commands/objects/removal.h"

/* The parser's bits. */
enum {
    TRIGGER_TIMING_BEFORE = 1 << 1,
    TRIGGER_EVENT_UPDATE = 1 << 4,
};

static TriggerRow *find_trigger(Backend *backend, Oid table, const char *name)
{
    return catalog_find(backend, backend->arena, key_oid_name(TRIGGER_BY_TABLE, table, name));
}

static void create_trigger(Backend *backend, const ClassRow *table, const char *name, Oid parent,
                           TriggerState state)
{
    if (find_trigger(backend, table->oid, name) != NULL) {
        error_raise(backend, SQLSTATE_DUPLICATE_OBJECT,
                    "trigger \"%s\" for relation \"%s\" already exists", name, table->name);
    }
    TriggerRow trigger = {
        .oid = catalog_new_oid(backend),
        .table = table->oid,
        .name = name,
        .parent = parent,
        .state = state,
    };
    catalog_insert(backend, PG_TRIGGER, &trigger);

    List edges = inheritance_below(backend, table, LOCK_SHARE_ROW_EXCLUSIVE);
    list_for_each (const Inheritance, edge, &edges) {
        triggers_inherit(backend, edge, &trigger);
    }
}

void triggers_inherit(Backend *backend, const Inheritance *edge, const TriggerRow *original)
{
    create_trigger(backend, edge->partition, original->name, original->oid, original->state);
}

void triggers_detach(Backend *backend, Oid partition)
{
    List triggers = rows_list(backend, TRIGGER_BY_TABLE, partition);
    list_for_each (const TriggerRow, trigger, &triggers) {
        if (trigger->parent != INVALID_OID) {
            removal_drop_trigger(backend, trigger);
        }
    }
}

TriggerRow *triggers_require(Backend *backend, const ClassRow *table, const char *name,
                             bool may_skip)
{
    TriggerRow *trigger = find_trigger(backend, table->oid, name);
    if (trigger == NULL && !may_skip) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT,
                    "trigger \"%s\" for table \"%s\" does not exist", name, table->name);
    }
    if (trigger == NULL) {
        error_notice(backend, "trigger \"%s\" for relation \"%s\" does not exist, skipping", name,
                     table->name);
    }
    return trigger;
}

static void set_state(Backend *backend, const ClassRow *table, TriggerRow *trigger,
                      TriggerState state, bool recurses)
{
    trigger->state = state;
    catalog_update(backend, PG_TRIGGER, trigger);
    if (!recurses) {
        return;
    }
    List edges = inheritance_below(backend, table, LOCK_SHARE_ROW_EXCLUSIVE);
    list_for_each (const Inheritance, edge, &edges) {
        TriggerRow *copy = find_trigger(backend, edge->partition->oid, trigger->name);
        set_state(backend, edge->partition, copy, state, true);
    }
}

/* A partition's copy follows its original, but a key declared on the partition does not. */
static void switch_copies(Backend *backend, Oid key, bool at_referenced_end, bool disables,
                          bool recurses)
{
    /* The two ends share the row, and each is switched under the lock of its own table alone. */
    lock_object(backend, key, LOCK_EXCLUSIVE);
    ConstraintRow *row = rows_get(backend, CONSTRAINT_BY_OID, key);
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied: the triggers of constraint \"%s\" are system triggers",
                    row->name);
    }
    if (at_referenced_end) {
        row->is_action_disabled = disables;
    } else {
        row->is_check_disabled = disables;
    }
    catalog_update(backend, PG_CONSTRAINT, row);

    List copies = recurses ? rows_list(backend, CONSTRAINT_BY_PARENT, key) : (List){0};
    list_for_each (const ConstraintRow, copy, &copies) {
        if (copy->is_referenced_copy == at_referenced_end) {
            lock_relation(backend, at_referenced_end ? copy->referenced_table : copy->table,
                          LOCK_SHARE_ROW_EXCLUSIVE);
            switch_copies(backend, copy->oid, at_referenced_end, disables, true);
        }
    }
}

/* In PostgreSQL, triggers at both ends enforce a foreign key, and ALL includes them. */
static void switch_foreign_keys(Backend *backend, Oid table, bool disables, bool recurses)
{
    List own = rows_list(backend, CONSTRAINT_BY_TABLE, table);
    list_for_each (const ConstraintRow, key, &own) {
        if (key->kind == CONSTRAINT_FOREIGN_KEY && !key->is_referenced_copy) {
            switch_copies(backend, key->oid, false, disables, recurses);
        }
    }
    List referencing = rows_list(backend, CONSTRAINT_BY_REFERENCED, table);
    list_for_each (const ConstraintRow, key, &referencing) {
        if (key->parent == INVALID_OID || key->is_referenced_copy) {
            switch_copies(backend, key->oid, true, disables, recurses);
        }
    }
}

void triggers_switch(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const ClassRow *table = alteration->table;
    PgQuery__AlterTableType form = alteration->command->subtype;
    bool disables_all = form == PG_QUERY__ALTER_TABLE_TYPE__AT_DisableTrigAll;
    bool disables = disables_all || form == PG_QUERY__ALTER_TABLE_TYPE__AT_DisableTrig ||
                    form == PG_QUERY__ALTER_TABLE_TYPE__AT_DisableTrigUser;
    if (disables_all || form == PG_QUERY__ALTER_TABLE_TYPE__AT_EnableTrigAll) {
        switch_foreign_keys(backend, table->oid, disables, alteration->recurses);
    }
    TriggerState state = disables ? TRIGGER_DISABLED : TRIGGER_ENABLED;
    const char *name = node_optional_string(alteration->command->name);
    if (name != NULL) {
        TriggerRow *named = triggers_require(backend, table, name, false);
        set_state(backend, table, named, state, alteration->recurses);
        return;
    }
    List triggers = rows_list(backend, TRIGGER_BY_TABLE, table->oid);
    list_for_each (TriggerRow, trigger, &triggers) {
        set_state(backend, table, trigger, state, alteration->recurses);
    }
}

void command_create_trigger(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateTrigStmt *statement = parsed->tree->create_trig_stmt;
    Target target = {
        .kind = TARGET_TABLE,
        .mode = LOCK_SHARE_ROW_EXCLUSIVE,
        .privileges = PRIVILEGE_TRIGGER,
    };
    const ClassRow *table = target_lock(backend, statement->relation, target);

    QualifiedName function =
        node_qualified_name(backend, statement->funcname, statement->n_funcname);
    if (strcmp(function.name, "suppress_redundant_updates_trigger") != 0 ||
        (function.schema != NULL && strcmp(function.schema, "pg_catalog") != 0)) {
        error_unsupported(backend, "a trigger function other than "
                                   "suppress_redundant_updates_trigger()");
    }
    if (statement->timing != TRIGGER_TIMING_BEFORE || statement->events != TRIGGER_EVENT_UPDATE ||
        !statement->row) {
        error_unsupported(backend, "a trigger other than BEFORE UPDATE ... FOR EACH ROW");
    }
    create_trigger(backend, table, statement->trigname, INVALID_OID, TRIGGER_ENABLED);
}
