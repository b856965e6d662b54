/* grant.c: GRANT and REVOKE of privileges. There is no grant option, so only an owner can. */
#include "executor/commands/handlers.h"

typedef struct Grant {
    Backend *backend;
    const PgQuery__GrantStmt *statement;
    OidList grantees;
} Grant;

/* What privileges are granted on. */
typedef struct Grantable {
    const char *kind; /* For messages. */
    const char *name;
    GrantTarget target;
    unsigned possible;
    unsigned held;            /* By the current role. */
    const ClassRow *relation; /* NULL for a schema. */
} Grantable;

static bool has_table_privileges(const ClassRow *relation)
{
    return class_is_table(relation) || relation->kind == RELATION_VIEW;
}

/* The privilege of that name, which must be one of `possible`. No name means ALL. */
static unsigned read_privilege(Backend *backend, const char *name, unsigned possible,
                               const char *kind)
{
    if (name[0] == '\0') {
        return possible;
    }
    unsigned privilege = privilege_from_name(name);
    if (privilege == 0) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "unrecognized privilege type \"%s\"", name);
    }
    if ((privilege & possible) == 0) {
        error_raise(backend, SQLSTATE_INVALID_GRANT_OPERATION, "invalid privilege type %s for %s",
                    privilege_name(privilege), kind);
    }
    return privilege;
}

static void apply(const Grant *grant, const Grantable *object, int column, unsigned privileges)
{
    GrantTarget target = object->target;
    target.column = column;
    for (int i = 0; i < grant->grantees.count; i++) {
        if (grant->statement->is_grant) {
            privileges_grant(grant->backend, &target, grant->grantees.items[i], privileges);
        } else {
            privileges_revoke(grant->backend, &target, grant->grantees.items[i], privileges);
        }
    }
}

static void apply_to_columns(const Grant *grant, const Grantable *object,
                             const PgQuery__AccessPriv *clause)
{
    Backend *backend = grant->backend;
    if (object->relation == NULL || !has_table_privileges(object->relation)) {
        error_raise(backend, SQLSTATE_INVALID_GRANT_OPERATION,
                    "column privileges are only valid for relations");
    }
    unsigned privileges =
        read_privilege(backend, clause->priv_name, PRIVILEGES_OF_COLUMN, "column");
    for (size_t i = 0; i < clause->n_cols; i++) {
        const char *name = node_string(clause->cols[i]);
        apply(grant, object, rows_require_column(backend, object->relation, name)->number,
              privileges);
    }
}

/* Somebody who holds a privilege gets a warning instead of an error, as the standard asks. */
static void turn_down(const Grant *grant, const Grantable *object)
{
    if (object->held == 0) {
        error_raise(grant->backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                    object->kind, object->name);
    }
    if (grant->statement->is_grant) {
        report_warning(grant->backend, SQLSTATE_PRIVILEGE_NOT_GRANTED,
                       "no privileges were granted for \"%s\"", object->name);
    } else {
        report_warning(grant->backend, SQLSTATE_PRIVILEGE_NOT_REVOKED,
                       "no privileges could be revoked for \"%s\"", object->name);
    }
}

static void apply_clauses(const Grant *grant, const Grantable *object)
{
    Backend *backend = grant->backend;
    if (!role_has_rights_of(backend, object->target.owner)) {
        turn_down(grant, object);
        return;
    }
    /* Two grants on one object take turns. No query takes this lock. */
    lock_object(backend, object->target.object, LOCK_SHARE_UPDATE_EXCLUSIVE);
    if (grant->statement->n_privileges == 0) {
        apply(grant, object, NO_COLUMN, object->possible);
    }
    for (size_t i = 0; i < grant->statement->n_privileges; i++) {
        const PgQuery__AccessPriv *clause = grant->statement->privileges[i]->access_priv;
        if (clause->n_cols > 0) {
            apply_to_columns(grant, object, clause);
        } else {
            apply(grant, object, NO_COLUMN,
                  read_privilege(backend, clause->priv_name, object->possible, object->kind));
        }
    }
}

static void grant_on_relation(const Grant *grant, const ClassRow *relation)
{
    if (class_is_index(relation)) {
        error_raise(grant->backend, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is an index",
                    relation->name);
    }
    Grantable object = {
        .kind = relation_kind_name(relation->kind),
        .name = relation->name,
        .target = {relation->oid, relation->owner, .is_schema = false},
        .possible = has_table_privileges(relation) ? PRIVILEGES_OF_TABLE : PRIVILEGES_OF_SEQUENCE,
        .held = privileges_held_on_class(grant->backend, relation),
        .relation = relation,
    };
    apply_clauses(grant, &object);
}

static void grant_on_schema(const Grant *grant, const NamespaceRow *schema)
{
    Grantable object = {
        .kind = "schema",
        .name = schema->name,
        .target = {schema->oid, schema->owner, .is_schema = true},
        .possible = PRIVILEGES_OF_SCHEMA,
        .held = privileges_held_on_schema(grant->backend, schema->oid),
    };
    apply_clauses(grant, &object);
}

/* ON ALL TABLES IN SCHEMA, and ON ALL SEQUENCES. */
static void grant_on_contents(const Grant *grant, const NamespaceRow *schema, bool on_sequences)
{
    Backend *backend = grant->backend;
    List relations = rows_list(backend, CLASS_BY_SCHEMA, schema->oid);
    list_for_each (const ClassRow, listed, &relations) {
        if (on_sequences ? listed->kind != RELATION_SEQUENCE : !has_table_privileges(listed)) {
            continue;
        }
        const ClassRow *relation = rows_lock_class(backend, listed->oid, LOCK_ACCESS_SHARE);
        if (relation != NULL) {
            target_check(backend, relation, &(Target){.is_open_to_all = true});
            grant_on_relation(grant, relation);
        }
    }
}

static void grant_on_named(const Grant *grant, const PgQuery__Node *name)
{
    Backend *backend = grant->backend;
    PgQuery__ObjectType type = grant->statement->objtype;
    bool on_sequences = type == PG_QUERY__OBJECT_TYPE__OBJECT_SEQUENCE;
    if (NODE_IS(name, RANGE_VAR)) {
        Target target = {
            .kind = on_sequences ? TARGET_SEQUENCE : TARGET_ANY,
            .mode = LOCK_ACCESS_SHARE,
            .is_open_to_all = true,
        };
        grant_on_relation(grant, target_lock(backend, name->range_var, target));
        return;
    }
    const NamespaceRow *schema =
        target_lock_schema(backend, node_string(name), LOCK_ACCESS_SHARE, false);
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA) {
        grant_on_schema(grant, schema);
    } else {
        grant_on_contents(grant, schema, on_sequences);
    }
}

void command_grant(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__GrantStmt *statement = parsed->tree->grant_stmt;
    Grant grant = {.backend = backend, .statement = statement};
    for (size_t i = 0; i < statement->n_grantees; i++) {
        const PgQuery__RoleSpec *role = statement->grantees[i]->role_spec;
        bool is_public = role->roletype == PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_PUBLIC;
        oid_list_append(backend->arena, &grant.grantees,
                        is_public ? PUBLIC_ROLE : target_role(backend, role));
    }
    for (size_t i = 0; i < statement->n_objects; i++) {
        grant_on_named(&grant, statement->objects[i]);
    }
}
