/* set.c: the statements on a connection's settings, and the few settings that live up here. */
#include "frontend/connection/set.h"

#include "engine/base/settings_table.h"
#include "engine/catalog/roles.h"
#include "engine/catalog/sequence.h"
#include "engine/transaction/advisory_lock.h"
#include "engine/transaction/transaction.h"
#include "engine/types/quote.h"
#include "executor/commands/command.h"
#include "executor/commands/common/reporting.h"
#include "frontend/connection/block.h"
#include "frontend/connection/prepared.h"
#include "planner/parse/parse_nodes.h"

#define KIND(name) PG_QUERY__VARIABLE_SET_KIND__VAR_##name

static void set_session_role(ExeclabConnection *connection, const char *name, SettingScope scope)
{
    Backend *backend = connection->backend;
    if (scope == SCOPE_TRANSACTION) {
        error_unsupported(backend, "SET LOCAL SESSION AUTHORIZATION");
    }
    Oid role = name != NULL ? role_find(backend, name, true) : connection->login_role;
    if (role == INVALID_OID) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "role \"%s\" does not exist", name);
    }
    if (role != connection->login_role && !connection->has_superuser_login) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied to set session authorization \"%s\"", name);
    }
    backend->session_role = role;
    role_set_current(backend, NULL, scope);
}

/* A NULL value resets. */
static void set_one(ExeclabConnection *connection, const char *name, const char *value,
                    SettingScope scope)
{
    Backend *backend = connection->backend;
    if (strcmp(name, "role") == 0) {
        role_set_current(backend, value != NULL && strcmp(value, "none") != 0 ? value : NULL,
                         scope);
    } else if (strcmp(name, "session_authorization") == 0) {
        set_session_role(connection, value, scope);
    } else if (!block_set_mode(backend, name, value)) {
        settings_change(backend, name, value, scope);
    }
}

static const char *show_one(Backend *backend, Arena *arena, const char *name)
{
    if (strcmp(name, "is_superuser") == 0) {
        return backend->settings.is_superuser ? "on" : "off";
    }
    const char *mode = transaction_show_mode(backend, name);
    return mode != NULL ? mode : settings_show(backend, arena, name);
}

static const char *flatten_arguments(Backend *backend, const PgQuery__VariableSetStmt *statement)
{
    bool takes_names = strcasecmp(statement->name, "search_path") == 0;
    if (statement->n_args > 1 && !takes_names && strcasecmp(statement->name, "datestyle") != 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument",
                    statement->name);
    }
    TextBuffer value = text_buffer(backend->arena);
    for (size_t i = 0; i < statement->n_args; i++) {
        const char *text = node_literal_text(backend->arena, statement->args[i]);
        if (text == NULL) {
            error_unsupported(backend, "this form of value for %s", statement->name);
        }
        text_buffer_append(&value, i > 0 ? ", " : "");
        text_buffer_append(&value, takes_names ? quote_name(backend->arena, text) : text);
    }
    return value.data;
}

static void warn_if_outside_block(ExeclabConnection *connection, const char *command)
{
    if (!block_is_open(connection)) {
        report_warning(connection->backend, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                       "%s can only be used in transaction blocks", command);
    }
}

/* SET TRANSACTION and SET SESSION CHARACTERISTICS, whose modes are named like settings. */
static void set_modes(ExeclabConnection *connection, const PgQuery__VariableSetStmt *statement,
                      SettingScope scope)
{
    Arena *arena = connection->backend->arena;
    bool is_default = strcmp(statement->name, "SESSION CHARACTERISTICS") == 0;
    if (!is_default && strcmp(statement->name, "TRANSACTION") != 0) {
        error_unsupported(connection->backend, "SET %s", statement->name);
    }
    if (!is_default) {
        warn_if_outside_block(connection, "SET TRANSACTION");
    }
    for (size_t i = 0; i < statement->n_args; i++) {
        const PgQuery__DefElem *mode = statement->args[i]->def_elem;
        const char *value = node_literal_text(arena, mode->arg);
        if (!is_default) {
            block_set_mode(connection->backend, mode->defname, value);
        } else if (strcmp(mode->defname, "transaction_isolation") == 0) {
            set_one(connection, "default_transaction_isolation", value, scope);
        } else if (strcmp(value, "0") != 0) {
            error_unsupported(connection->backend, "READ ONLY or DEFERRABLE as a default");
        }
    }
}

const char *set_run(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    Backend *backend = connection->backend;
    const PgQuery__VariableSetStmt *statement = tree->variable_set_stmt;
    const char *name = statement->name;
    SettingScope scope = statement->is_local ? SCOPE_TRANSACTION : SCOPE_CONNECTION;
    if (statement->is_local) {
        warn_if_outside_block(connection, "SET LOCAL");
    }
    role_is_superuser(backend); /* ALTER ROLE may have changed it. */

    switch (statement->kind) {
    case KIND(SET_VALUE):
        set_one(connection, name, flatten_arguments(backend, statement), scope);
        return "SET";
    case KIND(SET_CURRENT):
        set_one(connection, name, show_one(backend, backend->arena, name), scope);
        return "SET";
    case KIND(SET_MULTI):
        set_modes(connection, statement, scope);
        return "SET";
    case KIND(RESET_ALL):
        settings_reset_all(backend);
        return "RESET";
    default:
        set_one(connection, name, NULL, scope);
        return statement->kind == KIND(RESET) ? "RESET" : "SET";
    }
}

const char *set_run_discard(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    Backend *backend = connection->backend;
    switch (tree->discard_stmt->target) {
    case PG_QUERY__DISCARD_MODE__DISCARD_ALL:
        if (block_is_open(connection)) {
            error_raise(backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                        "DISCARD ALL cannot run inside a transaction block");
        }
        set_session_role(connection, NULL, SCOPE_CONNECTION);
        settings_reset_all(backend);
        prepared_drop_all(connection);
        advisory_lock_release_all(backend);
        command_drop_temporary_tables(backend);
        sequence_discard_values(backend);
        return "DISCARD ALL";
    case PG_QUERY__DISCARD_MODE__DISCARD_PLANS:
        plan_cache_discard_plans(backend);
        return "DISCARD PLANS";
    case PG_QUERY__DISCARD_MODE__DISCARD_TEMP:
        command_drop_temporary_tables(backend);
        return "DISCARD TEMP";
    default:
        sequence_discard_values(backend);
        return "DISCARD SEQUENCES";
    }
}

static const char *show_role(Backend *backend, Arena *arena, bool is_session_role)
{
    if (!is_session_role && backend->settings.role == backend->session_role) {
        return "none";
    }
    Oid role = is_session_role ? backend->session_role : backend->settings.role;
    const char *name = role_name(backend, arena, role);
    return name != NULL ? name : "";
}

List set_run_show(Backend *backend, Arena *arena, const PgQuery__Node *tree)
{
    const char *name = tree->variable_show_stmt->name;
    List rows = {0};
    if (strcmp(name, "all") != 0) {
        bool is_session_role = strcmp(name, "session_authorization") == 0;
        bool is_role = is_session_role || strcmp(name, "role") == 0;
        Value value = value_from_string(is_role ? show_role(backend, arena, is_session_role)
                                                : show_one(backend, arena, name));
        list_append(arena, &rows, arena_copy(arena, &value, sizeof value));
        return rows;
    }
    for (int i = 0; setting_at(i) != NULL; i++) {
        Value *row = ARENA_NEW_ARRAY(arena, Value, 2);
        row[0] = value_from_string(setting_at(i)->name);
        row[1] = value_from_string(show_one(backend, arena, setting_at(i)->name));
        list_append(arena, &rows, row);
    }
    return rows;
}

const char *execlab_setting(ExeclabConnection *connection, const char *name)
{
    if (!settings_exists(connection->backend, name) && strcmp(name, "is_superuser") != 0) {
        return NULL;
    }
    arena_reset(connection->setting_arena);
    return show_one(connection->backend, connection->setting_arena, name);
}
