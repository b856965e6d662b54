/* users.c: CREATE, ALTER and DROP ROLE, membership, and DROP OWNED. In PostgreSQL: user.c. */
#include "executor/commands/handlers.h"
#include "executor/commands/objects/enum_ddl.h"

/* Such commands also take turns, so that two of them cannot close a cycle of members together. */
static void begin_role_command(Backend *backend, const char *verb)
{
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied to %s role", verb);
    }
    lock_object(backend, BOOTSTRAP_SUPERUSER, LOCK_SHARE_UPDATE_EXCLUSIVE);
}

static AuthMembersRow *find_membership(Backend *backend, Oid role, Oid member)
{
    return catalog_find(backend, backend->arena,
                        key_oid_number(AUTH_MEMBERS_BY_ROLE, role, member));
}

static void add_member(Backend *backend, Oid role, Oid member)
{
    const char *name = role_name(backend, backend->arena, role);
    const char *member_name = role_name(backend, backend->arena, member);
    if (role_is_member(backend, role, member)) {
        error_raise(backend, SQLSTATE_INVALID_GRANT_OPERATION,
                    "role \"%s\" is a member of role \"%s\"", name, member_name);
    }
    if (find_membership(backend, role, member) != NULL) {
        error_notice(backend, "role \"%s\" has already been granted membership in role \"%s\"",
                     member_name, name);
        return;
    }
    catalog_insert(backend, PG_AUTH_MEMBERS, &(AuthMembersRow){.role = role, .member = member});
}

static void remove_member(Backend *backend, Oid role, Oid member)
{
    const AuthMembersRow *membership = find_membership(backend, role, member);
    if (membership != NULL) {
        catalog_delete(backend, PG_AUTH_MEMBERS, membership);
        return;
    }
    report_warning(
        backend, SQLSTATE_WARNING, "role \"%s\" has not been granted membership in role \"%s\"",
        role_name(backend, backend->arena, member), role_name(backend, backend->arena, role));
}

static void apply_option(Backend *backend, AuthidRow *role, const PgQuery__DefElem *option)
{
    const char *name = option->defname;
    if (strcmp(name, "superuser") == 0) {
        role->is_superuser = node_option_boolean(backend, option);
    } else if (strcmp(name, "inherit") == 0) {
        role->inherits = node_option_boolean(backend, option);
    } else if (strcmp(name, "canlogin") == 0) {
        role->can_login = node_option_boolean(backend, option);
    } else if (strcmp(name, "addroleto") == 0 || strcmp(name, "rolemembers") == 0) {
        bool joins_them = strcmp(name, "addroleto") == 0;
        for (size_t i = 0; i < option->arg->list->n_items; i++) {
            Oid other = target_role(backend, option->arg->list->items[i]->role_spec);
            add_member(backend, joins_them ? other : role->oid, joins_them ? role->oid : other);
        }
    } else if (!NODE_IS(option->arg, BOOLEAN) || option->arg->boolean->boolval) {
        /* No role has any other attribute, so NOCREATEDB and its kin hold already. */
        error_unsupported(backend, "the role option \"%s\"", name);
    }
}

static void apply_options(Backend *backend, AuthidRow *role, PgQuery__Node *const *options,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        apply_option(backend, role, options[i]->def_elem);
    }
    if (role->oid == BOOTSTRAP_SUPERUSER && !role->is_superuser) {
        report_error(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                     "The bootstrap superuser must have the SUPERUSER attribute.", NULL,
                     "permission denied to alter role");
    }
    catalog_update(backend, PG_AUTHID, role);
}

void command_create_role(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateRoleStmt *statement = parsed->tree->create_role_stmt;
    begin_role_command(backend, "create");
    if (strncmp(statement->role, "pg_", strlen("pg_")) == 0) {
        report_error(backend, SQLSTATE_RESERVED_NAME,
                     "Role names starting with \"pg_\" are reserved.", NULL,
                     "role name \"%s\" is reserved", statement->role);
    }
    if (role_find(backend, statement->role, true) != INVALID_OID) {
        error_raise(backend, SQLSTATE_DUPLICATE_OBJECT, "role \"%s\" already exists",
                    statement->role);
    }
    AuthidRow role = {
        .oid = catalog_new_oid(backend),
        .name = statement->role,
        .inherits = true,
        .can_login = statement->stmt_type == PG_QUERY__ROLE_STMT_TYPE__ROLESTMT_USER,
    };
    catalog_insert(backend, PG_AUTHID, &role);
    apply_options(backend, &role, statement->options, statement->n_options);
}

void command_alter_role(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterRoleStmt *statement = parsed->tree->alter_role_stmt;
    begin_role_command(backend, "alter");
    if (statement->action < 0) {
        error_unsupported(backend, "ALTER GROUP ... DROP USER");
    }
    AuthidRow *role = rows_get(backend, AUTHID_BY_OID, target_role(backend, statement->role));
    apply_options(backend, role, statement->options, statement->n_options);
}

void command_grant_role(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__GrantRoleStmt *statement = parsed->tree->grant_role_stmt;
    begin_role_command(backend, statement->is_grant ? "grant" : "revoke");
    for (size_t i = 0; i < statement->n_granted_roles; i++) {
        const PgQuery__AccessPriv *granted = statement->granted_roles[i]->access_priv;
        if (granted->n_cols > 0) {
            error_raise(backend, SQLSTATE_INVALID_GRANT_OPERATION,
                        "column names cannot be included in GRANT/REVOKE ROLE");
        }
        Oid role = role_find(backend, granted->priv_name, false);
        for (size_t j = 0; j < statement->n_grantee_roles; j++) {
            Oid member = target_role(backend, statement->grantee_roles[j]->role_spec);
            if (statement->is_grant) {
                add_member(backend, role, member);
            } else {
                remove_member(backend, role, member);
            }
        }
    }
}

static const char *describe_object(Backend *backend, Oid object)
{
    const ClassRow *relation = rows_find(backend, CLASS_BY_OID, object);
    if (relation != NULL) {
        return removal_describe_relation(backend, relation);
    }
    if (rows_find(backend, ENUM_TYPE_BY_OID, object) != NULL) {
        return arena_format(backend->arena, "type %s", type_describe(backend, object));
    }
    const char *schema = schema_name(backend, backend->arena, object);
    return arena_format(backend->arena, "schema %s", schema == NULL ? "that has gone" : schema);
}

/* The role's tables and sequences, then its types, and then its schemas. No index finds them. */
static OidList list_owned(Backend *backend, Oid role)
{
    OidList owned = {0};
    CatalogScan *relations = catalog_scan_table(backend, backend->arena, PG_CLASS);
    for (const ClassRow *row; (row = catalog_scan_next(relations)) != NULL;) {
        if (row->owner == role && !class_is_index(row)) {
            oid_list_append(backend->arena, &owned, row->oid);
        }
    }
    oid_list_sort(&owned);
    CatalogScan *types = catalog_scan_table(backend, backend->arena, PG_ENUM_TYPE);
    for (const EnumTypeRow *row; (row = catalog_scan_next(types)) != NULL;) {
        if (row->owner == role) {
            oid_list_append(backend->arena, &owned, row->oid);
        }
    }
    CatalogScan *schemas = catalog_scan_table(backend, backend->arena, PG_NAMESPACE);
    for (const NamespaceRow *row; (row = catalog_scan_next(schemas)) != NULL;) {
        if (row->owner == role) {
            oid_list_append(backend->arena, &owned, row->oid);
        }
    }
    return owned;
}

static void drop_role(Backend *backend, Oid role, const char *name)
{
    if (role == backend->settings.role || role == backend->session_role) {
        error_raise(backend, SQLSTATE_OBJECT_IN_USE, "%s user cannot be dropped",
                    role == backend->settings.role ? "current" : "session");
    }
    if (role == BOOTSTRAP_SUPERUSER) {
        error_raise(backend, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                    "cannot drop role %s because it is required by the database system", name);
    }
    lock_object(backend, role, LOCK_ACCESS_EXCLUSIVE);
    OidList owned = list_owned(backend, role);
    const GrantRow *grant = rows_find(backend, GRANT_BY_GRANTEE, role);
    if (owned.count > 0 || grant != NULL) {
        const char *need = arena_format(
            backend->arena, owned.count > 0 ? "owner of %s" : "privileges for %s",
            describe_object(backend, owned.count > 0 ? owned.items[0] : grant->object));
        report_error(backend, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST, need, NULL,
                     "role \"%s\" cannot be dropped because some objects depend on it", name);
    }
    catalog_delete_all(backend, key_oid(AUTH_MEMBERS_BY_MEMBER, role));
    catalog_delete_all(backend, key_oid(AUTH_MEMBERS_BY_ROLE, role));
    catalog_delete_all(backend, key_oid(AUTHID_BY_OID, role));
}

void command_drop_role(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__DropRoleStmt *statement = parsed->tree->drop_role_stmt;
    begin_role_command(backend, "drop");
    for (size_t i = 0; i < statement->n_roles; i++) {
        const PgQuery__RoleSpec *named = statement->roles[i]->role_spec;
        if (named->roletype != PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_CSTRING) {
            error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                        "cannot use special role specifier in DROP ROLE");
        }
        Oid role = role_find(backend, named->rolename, true);
        if (role == INVALID_OID) {
            report_missing(backend, statement->missing_ok, SQLSTATE_UNDEFINED_OBJECT,
                           "role \"%s\" does not exist", named->rolename);
        } else {
            drop_role(backend, role, named->rolename);
        }
    }
}

/* It may have gone, or changed hands, before the lock is granted. */
static void drop_if_owned(Removal *removal, Oid object, Oid role)
{
    Backend *backend = removal->backend;
    if (rows_find(backend, CLASS_BY_OID, object) != NULL) {
        const ClassRow *relation = rows_lock_class(backend, object, LOCK_ACCESS_EXCLUSIVE);
        if (relation != NULL && relation->owner == role) {
            target_check(backend, relation, &(Target){0});
            removal_drop_relation(removal, object);
        }
        return;
    }
    lock_object(backend, object, LOCK_ACCESS_EXCLUSIVE);
    const NamespaceRow *schema = rows_find(backend, NAMESPACE_BY_OID, object);
    if (schema != NULL && schema->owner == role) {
        removal_drop_schema(removal, schema);
        enum_ddl_drop_in_schema(removal, schema);
    }
    const EnumTypeRow *type = rows_find(backend, ENUM_TYPE_BY_OID, object);
    if (type != NULL && type->owner == role) {
        enum_ddl_drop(removal, object);
    }
}

void command_drop_owned(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__DropOwnedStmt *statement = parsed->tree->drop_owned_stmt;
    Removal removal = {
        .backend = backend,
        .cascades = statement->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE,
    };
    for (size_t i = 0; i < statement->n_roles; i++) {
        Oid role = target_role(backend, statement->roles[i]->role_spec);
        if (!role_has_rights_of(backend, role)) {
            error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                        "permission denied to drop objects");
        }
        if (role == BOOTSTRAP_SUPERUSER) {
            error_raise(backend, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                        "cannot drop objects owned by role %s because they are required by the "
                        "database system",
                        role_name(backend, backend->arena, role));
        }
        OidList owned = list_owned(backend, role);
        for (int j = 0; j < owned.count; j++) {
            drop_if_owned(&removal, owned.items[j], role);
        }
        catalog_delete_all(backend, key_oid(GRANT_BY_GRANTEE, role));
    }
    removal_finish(&removal, NULL);
}
