#include "engine/catalog/roles.h"

#include "engine/catalog/caches.h"

/* What the catalog says of a role. */
typedef struct KnownRole {
    Oid role; /* INVALID_OID once forgotten. */
    bool is_superuser;
    OidList inherited; /* Itself included. */
    Arena *arena;
} KnownRole;

enum {
    CURRENT_ROLE,
    OTHER_ROLE, /* Mostly a view's owner. */
    KNOWN_ROLE_COUNT,
};

void role_attach(Backend *backend)
{
    KnownRole *known = ARENA_NEW_ARRAY(backend->connection_arena, KnownRole, KNOWN_ROLE_COUNT);
    for (int i = 0; i < KNOWN_ROLE_COUNT; i++) {
        known[i].arena = arena_create_child(backend->connection_arena);
    }
    backend->catalog->known_roles = known;
}

void role_forget_known(Backend *backend)
{
    for (int i = 0; i < KNOWN_ROLE_COUNT; i++) {
        backend->catalog->known_roles[i].role = INVALID_OID;
    }
}

static const AuthidRow *find_by_name(Backend *backend, const char *name)
{
    return catalog_find(backend, backend->arena, key_name(AUTHID_BY_NAME, name));
}

static const AuthidRow *get_by_name(Backend *backend, const char *name, const char *sqlstate)
{
    const AuthidRow *row = find_by_name(backend, name);
    if (row == NULL) {
        error_raise(backend, sqlstate, "role \"%s\" does not exist", name);
    }
    return row;
}

static const AuthidRow *find_by_oid(Backend *backend, Oid role)
{
    return catalog_find(backend, backend->arena, key_oid(AUTHID_BY_OID, role));
}

static bool is_superuser(Backend *backend, Oid role)
{
    const AuthidRow *row = find_by_oid(backend, role);
    return row != NULL && row->is_superuser;
}

Oid role_find(Backend *backend, const char *name, bool is_optional)
{
    const AuthidRow *row = is_optional ? find_by_name(backend, name)
                                       : get_by_name(backend, name, SQLSTATE_UNDEFINED_OBJECT);
    return row == NULL ? INVALID_OID : row->oid;
}

const char *role_name(Backend *backend, Arena *arena, Oid role)
{
    const AuthidRow *row = catalog_find(backend, arena, key_oid(AUTHID_BY_OID, role));
    return row == NULL ? NULL : row->name;
}

/* The member itself, and the roles that it belongs to at any remove. */
static OidList list_memberships(Backend *backend, Arena *arena, Oid member, bool only_inherited)
{
    OidList roles = {0};
    oid_list_append(arena, &roles, member);
    for (int i = 0; i < roles.count; i++) {
        const AuthidRow *row = find_by_oid(backend, roles.items[i]);
        if (row == NULL || (only_inherited && !row->inherits)) {
            continue;
        }
        List links =
            catalog_list(backend, backend->arena, key_oid(AUTH_MEMBERS_BY_MEMBER, row->oid));
        list_for_each (const AuthMembersRow, link, &links) {
            if (!oid_list_contains(&roles, link->role)) {
                oid_list_append(arena, &roles, link->role);
            }
        }
    }
    return roles;
}

static const KnownRole *look_up(Backend *backend, int place, Oid role)
{
    KnownRole *known = &backend->catalog->known_roles[place];
    if (UNLIKELY(known->role != role)) {
        known->role = INVALID_OID;
        arena_reset(known->arena);
        known->is_superuser = is_superuser(backend, role);
        known->inherited = list_memberships(backend, known->arena, role, true);
        known->role = role;
    }
    return known;
}

static const KnownRole *current_role(Backend *backend)
{
    return look_up(backend, CURRENT_ROLE, backend->settings.role);
}

bool role_is_named_superuser(Backend *backend, Oid role)
{
    return role != PUBLIC_ROLE && look_up(backend, OTHER_ROLE, role)->is_superuser;
}

bool role_is_superuser(Backend *backend)
{
    backend->settings.is_superuser = current_role(backend)->is_superuser;
    return backend->settings.is_superuser;
}

bool role_has_rights_of(Backend *backend, Oid role)
{
    const KnownRole *current = current_role(backend);
    return current->is_superuser || oid_list_contains(&current->inherited, role);
}

bool role_inherits_from(Backend *backend, Oid member, Oid role)
{
    if (member == backend->settings.role) {
        return role_has_rights_of(backend, role);
    }
    if (member == PUBLIC_ROLE) {
        return role == PUBLIC_ROLE;
    }
    const KnownRole *known = look_up(backend, OTHER_ROLE, member);
    return known->is_superuser || oid_list_contains(&known->inherited, role);
}

bool role_is_member(Backend *backend, Oid member, Oid role)
{
    OidList roles = list_memberships(backend, backend->arena, member, false);
    return oid_list_contains(&roles, role);
}

void role_ensure_superuser(Backend *backend, const char *name)
{
    if (find_by_name(backend, name) == NULL) {
        role_create_superuser(backend, catalog_new_oid(backend), name);
    }
}

void role_create_superuser(Backend *backend, Oid oid, const char *name)
{
    AuthidRow row = {
        .oid = oid,
        .name = name,
        .is_superuser = true,
        .inherits = true,
        .can_create_roles = true,
        .can_login = true,
    };
    catalog_insert(backend, PG_AUTHID, &row);
}

void role_log_in(Backend *backend, const char *name)
{
    const AuthidRow *row = get_by_name(backend, name, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION);
    if (!row->can_login) {
        error_raise(backend, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                    "role \"%s\" is not permitted to log in", name);
    }
    backend->session_role = row->oid;
    settings_change_role(backend, row->oid, row->is_superuser, SCOPE_DEFAULT);
}

void role_set_current(Backend *backend, const char *name, SettingScope scope)
{
    Oid role = backend->session_role;
    if (name != NULL) {
        role = get_by_name(backend, name, SQLSTATE_INVALID_PARAMETER_VALUE)->oid;
        if (!is_superuser(backend, backend->session_role) &&
            !role_is_member(backend, backend->session_role, role)) {
            error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                        "permission denied to set role \"%s\"", name);
        }
    }
    settings_change_role(backend, role, is_superuser(backend, role), scope);
}
