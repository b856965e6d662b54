#include "executor/commands/common/target.h"

#include "engine/catalog/partition_tree.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/roles.h"
#include "executor/commands/common/rows.h"
#include "planner/analyze/name_lookup.h"

RelationName target_name(Backend *backend, const PgQuery__RangeVar *name)
{
    QualifiedName parts = analyze_relation_name(backend, name);
    return (RelationName){.schema = parts.schema, .name = parts.name, .location = -1};
}

RelationName target_dotted_name(Backend *backend, PgQuery__Node *const *parts, size_t count)
{
    QualifiedName name = node_qualified_name(backend, parts, count);
    return (RelationName){.schema = name.schema, .name = name.name, .location = -1};
}

TargetKind target_kind_of(PgQuery__ObjectType type)
{
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX) {
        return TARGET_INDEX;
    }
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_VIEW) {
        return TARGET_VIEW;
    }
    return type == PG_QUERY__OBJECT_TYPE__OBJECT_SEQUENCE ? TARGET_SEQUENCE : TARGET_TABLE;
}

const char *target_kind_name(TargetKind kind)
{
    static const char *const NAMES[] = {
        [TARGET_ANY] = "relation", [TARGET_TABLE] = "table",       [TARGET_VIEW] = "view",
        [TARGET_INDEX] = "index",  [TARGET_SEQUENCE] = "sequence",
    };
    return NAMES[kind];
}

static TargetKind kind_of_relation(const ClassRow *relation, const Target *target)
{
    if (relation->kind == RELATION_VIEW) {
        return target->allows_view ? TARGET_TABLE : TARGET_VIEW;
    }
    if (class_is_table(relation)) {
        return TARGET_TABLE;
    }
    return class_is_index(relation) ? TARGET_INDEX : TARGET_SEQUENCE;
}

static void check_rights(Backend *backend, const ClassRow *relation, const Target *target)
{
    const NamespaceRow *schema =
        target->allows_schema_owner ? rows_find(backend, NAMESPACE_BY_OID, relation->schema) : NULL;
    if (target->is_open_to_all || (schema != NULL && role_has_rights_of(backend, schema->owner))) {
        return;
    }
    if (target->privileges == 0) {
        privileges_check_owner(backend, relation);
    } else if ((privileges_held_on_class(backend, relation) & target->privileges) == 0) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                    relation_kind_name(relation->kind), relation->name);
    }
}

void target_check(Backend *backend, const ClassRow *relation, const Target *target)
{
    if (target->kind != TARGET_ANY && target->kind != kind_of_relation(relation, target)) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not %s %s", relation->name,
                    target->kind == TARGET_INDEX ? "an" : "a", target_kind_name(target->kind));
    }
    check_rights(backend, relation, target);
    if (relation->oid < FIRST_USER_OID && !target->allows_system_table) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied: \"%s\" is a system catalog", relation->name);
    }
    if (relation->persistence == PERSISTENCE_TEMPORARY &&
        relation->schema != schema_temporary(backend)) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot access temporary tables of other sessions");
    }
}

/* Runs before the wait for the relation's lock, which so comes after those above it. */
static void vet_relation(Backend *backend, const ClassRow *relation, void *context)
{
    const Target *target = context;
    target_check(backend, relation, target);
    if (class_is_index(relation) && target->table_mode != LOCK_NONE) {
        const IndexRow *index = rows_find(backend, INDEX_BY_OID, relation->oid);
        if (index != NULL) {
            lock_relation(backend, index->table, target->table_mode);
        }
    } else if (class_is_table(relation) && target->parent_mode != LOCK_NONE) {
        Oid parent = partition_tree_parent(backend, relation->oid);
        if (parent != INVALID_OID) {
            lock_relation(backend, parent, target->parent_mode);
        }
    }
}

void target_note_use(Backend *backend, const ClassRow *relation)
{
    if (relation->persistence == PERSISTENCE_TEMPORARY && class_is_table(relation)) {
        relation_open(backend, backend->arena, relation->oid, LOCK_NONE);
    }
}

ClassRow *target_lock_name(Backend *backend, RelationName name, Target target)
{
    NameLookup lookup = {
        .mode = target.mode,
        .is_optional = target.is_optional,
        .never_waits = target.never_waits,
        .vet = vet_relation,
        .context = &target,
    };
    Oid oid = names_find_relation(backend, &name, &lookup);
    if (oid == INVALID_OID) {
        return NULL;
    }
    ClassRow *relation = rows_class(backend, oid);
    target_note_use(backend, relation);
    return relation;
}

ClassRow *target_lock(Backend *backend, const PgQuery__RangeVar *name, Target target)
{
    return target_lock_name(backend, target_name(backend, name), target);
}

ClassRow *target_lock_to_alter(Backend *backend, const PgQuery__RangeVar *name, Target target)
{
    ClassRow *relation = target_lock(backend, name, target);
    if (relation == NULL) {
        error_notice(backend, "relation \"%s\" does not exist, skipping", name->relname);
    }
    return relation;
}

static void check_schema_is_own(Backend *backend, const NamespaceRow *schema)
{
    if (schema == NULL) {
        return;
    }
    if (!role_has_rights_of(backend, schema->owner)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of schema %s",
                    schema->name);
    }
    if (strncmp(schema->name, "pg_", strlen("pg_")) == 0) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied: \"%s\" is a system schema", schema->name);
    }
}

NamespaceRow *target_lock_schema(Backend *backend, const char *name, LockMode mode,
                                 bool is_optional)
{
    Oid locked = INVALID_OID;
    for (;;) {
        Oid found = schema_find(backend, name, is_optional);
        if (found == INVALID_OID) {
            return NULL;
        }
        if (found == locked) {
            return rows_get(backend, NAMESPACE_BY_OID, found);
        }
        lock_object(backend, found, mode);
        locked = found;
    }
}

NamespaceRow *target_lock_own_schema(Backend *backend, const char *name, LockMode mode,
                                     bool is_optional)
{
    CatalogKey key = key_name(NAMESPACE_BY_NAME, name);
    check_schema_is_own(backend, catalog_find(backend, backend->arena, key));
    NamespaceRow *schema = target_lock_schema(backend, name, mode, is_optional);
    check_schema_is_own(backend, schema);
    return schema;
}

void target_hold_role(Backend *backend, Oid role)
{
    if (role == BOOTSTRAP_SUPERUSER) {
        return; /* It cannot be dropped. */
    }
    lock_object(backend, role, LOCK_ACCESS_SHARE);
    if (rows_find(backend, AUTHID_BY_OID, role) == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT, "role %u was concurrently dropped", role);
    }
}

Oid target_role(Backend *backend, const PgQuery__RoleSpec *role)
{
    Oid oid = backend->settings.role;
    if (role->roletype == PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_CSTRING) {
        oid = role_find(backend, role->rolename, false);
    } else if (role->roletype == PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_SESSION_USER) {
        oid = backend->session_role;
    } else if (role->roletype == PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_PUBLIC) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT, "role \"public\" does not exist");
    }
    target_hold_role(backend, oid);
    return oid;
}

Oid target_new_owner(Backend *backend, const PgQuery__RoleSpec *role)
{
    Oid owner = target_role(backend, role);
    if (!role_is_superuser(backend) && !role_is_member(backend, backend->settings.role, owner)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be able to SET ROLE \"%s\"",
                    role_name(backend, backend->arena, owner));
    }
    return owner;
}
