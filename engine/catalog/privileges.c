#include "engine/catalog/privileges.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/names.h"
#include "engine/catalog/roles.h"

/* What an owner holds while it has no row of its own in pg_grant, and a superuser always. */
enum {
    EVERY_PRIVILEGE = PRIVILEGES_OF_TABLE | PRIVILEGES_OF_SEQUENCE | PRIVILEGES_OF_SCHEMA
};

/* In the order of their bits. */
static const char *const PRIVILEGE_NAMES[] = {
    "INSERT",     "SELECT",  "UPDATE", "DELETE", "TRUNCATE",
    "REFERENCES", "TRIGGER", "USAGE",  "CREATE", "MAINTAIN",
};

unsigned privilege_from_name(const char *name)
{
    for (int bit = 0; bit < ARRAY_LENGTH(PRIVILEGE_NAMES); bit++) {
        if (strcasecmp(PRIVILEGE_NAMES[bit], name) == 0) {
            return 1U << bit;
        }
    }
    return 0;
}

const char *privilege_name(Privilege privilege)
{
    return PRIVILEGE_NAMES[__builtin_ctz(privilege)];
}

static unsigned granted_to(Backend *backend, Oid role, const List *grants, Oid owner, int column)
{
    unsigned held = 0;
    bool lists_owner = false;
    list_for_each (const GrantRow, grant, grants) {
        if (grant->column == NO_COLUMN && grant->grantee == owner) {
            lists_owner = true;
        }
        if ((grant->column == NO_COLUMN || grant->column == column) &&
            (grant->grantee == PUBLIC_ROLE || role_inherits_from(backend, role, grant->grantee))) {
            held |= grant->privileges;
        }
    }
    return !lists_owner && role_inherits_from(backend, role, owner) ? EVERY_PRIVILEGE : held;
}

static unsigned held_under(Backend *backend, const List *grants, Oid owner, int column)
{
    if (role_is_superuser(backend)) {
        return EVERY_PRIVILEGE;
    }
    return granted_to(backend, backend->settings.role, grants, owner, column);
}

static List read_grants(Backend *backend, Oid object)
{
    return catalog_list(backend, backend->arena, key_oid(GRANT_BY_OBJECT, object));
}

unsigned privileges_held(Backend *backend, const Relation *relation, int column)
{
    return held_under(backend, &relation->grants, relation->owner, column);
}

unsigned privileges_held_by(Backend *backend, Oid role, Oid object, Oid owner, int column)
{
    if (role_is_named_superuser(backend, role)) {
        return EVERY_PRIVILEGE;
    }
    List grants = read_grants(backend, object);
    return granted_to(backend, role, &grants, owner, column);
}

unsigned privileges_held_on_class(Backend *backend, const ClassRow *relation)
{
    List grants = read_grants(backend, relation->oid);
    return held_under(backend, &grants, relation->owner, NO_COLUMN);
}

unsigned privileges_held_on_schema(Backend *backend, Oid schema)
{
    if (role_is_superuser(backend) || schema == schema_temporary(backend)) {
        return PRIVILEGES_OF_SCHEMA;
    }
    const NamespaceRow *row =
        catalog_find(backend, backend->arena, key_oid(NAMESPACE_BY_OID, schema));
    List grants = read_grants(backend, schema);
    return row == NULL ? 0 : held_under(backend, &grants, row->owner, NO_COLUMN);
}

/* As privileges_held, for the role of a RequiredPrivileges. */
static unsigned held_by_role(Backend *backend, Oid role, const Relation *relation, int column)
{
    if (role == INVALID_OID) {
        return privileges_held(backend, relation, column);
    }
    if (role_is_named_superuser(backend, role)) {
        return EVERY_PRIVILEGE;
    }
    return granted_to(backend, role, &relation->grants, relation->owner, column);
}

/* `privilege` if it is held on all of the columns or, when there are none, on any one; else 0. */
static unsigned held_on_columns(Backend *backend, Oid role, const Relation *relation,
                                Privilege privilege, const Bitset *columns)
{
    if (bitset_is_empty(columns)) {
        unsigned held = 0;
        for (int i = 0; i < relation->shape->column_count && held == 0; i++) {
            if (!relation->shape->columns[i].is_dropped) {
                held = held_by_role(backend, role, relation, i) & privilege;
            }
        }
        return held;
    }
    unsigned held = privilege;
    for (int i = bitset_next(columns, -1); i >= 0 && held != 0; i = bitset_next(columns, i)) {
        held &= held_by_role(backend, role, relation, i);
    }
    return held;
}

OUT_OF_LINE static unsigned held_through_columns(Backend *backend, const Relation *relation,
                                                 const RequiredPrivileges *required)
{
    Oid role = required->role;
    return held_on_columns(backend, role, relation, PRIVILEGE_SELECT, &required->selected_columns) |
           held_on_columns(backend, role, relation, PRIVILEGE_INSERT, &required->inserted_columns) |
           held_on_columns(backend, role, relation, PRIVILEGE_UPDATE, &required->updated_columns);
}

void privileges_check(Backend *backend, const Relation *relation,
                      const RequiredPrivileges *required)
{
    unsigned missing =
        required->privileges & ~held_by_role(backend, required->role, relation, NO_COLUMN);
    if (missing != 0 && (missing & ~held_through_columns(backend, relation, required)) != 0) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                    relation_kind_name(relation->kind), relation->name);
    }
}

void privileges_check_schema(Backend *backend, Oid schema, Privilege privilege)
{
    if ((privileges_held_on_schema(backend, schema) & privilege) == 0) {
        const char *name = schema_name(backend, backend->arena, schema);
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for schema %s",
                    name == NULL ? "that was just dropped" : name);
    }
}

void privileges_check_owner(Backend *backend, const ClassRow *relation)
{
    if (!role_has_rights_of(backend, relation->owner)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of %s %s",
                    relation_kind_name(relation->kind), relation->name);
    }
}

/* Changes one grantee's row. A row that says no more than its absence would is not kept. */
static void change_grant(Backend *backend, const GrantTarget *target, Oid grantee, unsigned added,
                         unsigned removed)
{
    CatalogKey key = key_oid_number(GRANT_BY_OBJECT, target->object, target->column);
    key.values[key.count++] = value_from_integer(grantee);
    const GrantRow *old_row = catalog_find(backend, backend->arena, key);

    bool is_owner = grantee == target->owner && target->column == NO_COLUMN;
    unsigned implied = is_owner ? EVERY_PRIVILEGE : 0;
    unsigned before = old_row == NULL ? implied : old_row->privileges;
    GrantRow row = {
        .object = target->object,
        .column = target->column,
        .grantee = grantee,
        .privileges = (before | added) & ~removed,
        .is_on_schema = target->is_schema,
    };
    if (old_row != NULL) {
        catalog_delete(backend, PG_GRANT, old_row);
    }
    if (row.privileges != implied) {
        catalog_insert(backend, PG_GRANT, &row);
    }
}

void privileges_grant(Backend *backend, const GrantTarget *target, Oid grantee, unsigned privileges)
{
    change_grant(backend, target, grantee, privileges, 0);
}

void privileges_revoke(Backend *backend, const GrantTarget *target, Oid grantee,
                       unsigned privileges)
{
    change_grant(backend, target, grantee, 0, privileges);
    if (target->column != NO_COLUMN) {
        return;
    }
    List grants = read_grants(backend, target->object);
    list_for_each (const GrantRow, grant, &grants) {
        if (grant->grantee == grantee && grant->column != NO_COLUMN) {
            GrantTarget column = *target;
            column.column = grant->column;
            change_grant(backend, &column, grantee, 0, privileges);
        }
    }
}

void privileges_change_owner(Backend *backend, Oid object, Oid old_owner, Oid new_owner)
{
    if (old_owner == new_owner) {
        return;
    }
    List grants = read_grants(backend, object);
    bool lists_old_owner = false;
    list_for_each (const GrantRow, grant, &grants) {
        if (grant->grantee == old_owner) {
            lists_old_owner = lists_old_owner || grant->column == NO_COLUMN;
            catalog_delete(backend, PG_GRANT, grant);
            GrantTarget target = {object, old_owner, grant->column, grant->is_on_schema};
            change_grant(backend, &target, new_owner, grant->privileges, 0);
        }
    }

    /* The old owner held everything, which a row for the new one would now narrow. */
    if (!lists_old_owner) {
        CatalogKey key = key_oid_number(GRANT_BY_OBJECT, object, NO_COLUMN);
        key.values[key.count++] = value_from_integer(new_owner);
        catalog_delete_all(backend, key);
    }
}
