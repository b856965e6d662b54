/* connection_functions.c: SQL functions on this connection's state, and on its rivals'. */
#include "engine/base/injection.h"
#include "engine/catalog/roles.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/transaction.h"
#include "engine/types/array.h"
#include "executor/functions/function_groups.h"

static Value call_current_user(const FunctionCall *call)
{
    return string_or_null(role_name(call->backend, call->arena, call->backend->settings.role));
}

static Value call_session_user(const FunctionCall *call)
{
    return string_or_null(role_name(call->backend, call->arena, call->backend->session_role));
}

/* There is one database, which clients may call by any name. */
static Value call_current_database(UNUSED const FunctionCall *call)
{
    return value_from_string("execlab");
}

static Value call_current_schema(const FunctionCall *call)
{
    const OidList *path = schema_search_path(call->backend);
    if (path->count == 0) {
        return value_null();
    }
    return string_or_null(schema_name(call->backend, call->arena, path->items[0]));
}

static Value call_current_schemas(const FunctionCall *call)
{
    Backend *backend = call->backend;
    bool has_implicit = value_is_true(call->arguments[0]);
    const OidList *path = has_implicit ? schema_search_order(backend) : schema_search_path(backend);
    Value *names = ARENA_NEW_ARRAY(call->arena, Value, path->count);
    for (int i = 0; i < path->count; i++) {
        names[i] = string_or_null(schema_name(backend, call->arena, path->items[i]));
    }
    return array_build(call->arena, TYPE_TEXT, names, path->count);
}

/* Drivers look here for the release of PostgreSQL whose SQL they may send. */
static Value call_version(const FunctionCall *call)
{
    const char *release = settings_show(call->backend, call->arena, "server_version");
    return value_from_string(arena_format(call->arena,
                                          "execlab " EXECLAB_VERSION ", speaking PostgreSQL %.*s",
                                          (int)strcspn(release, " "), release));
}

static Value call_encoding_to_char(const FunctionCall *call)
{
    enum {
        ENCODING_UTF8 = 6
    };
    if (call->arguments[0].integer != ENCODING_UTF8) {
        error_unsupported(call->backend, "an encoding other than UTF8");
    }
    return value_from_string("UTF8");
}

static Value call_backend_pid(const FunctionCall *call)
{
    return value_from_integer(call->backend->process_id);
}

static Value call_current_setting(const FunctionCall *call)
{
    const char *name = call_string(call, 0);
    const char *mode = transaction_show_mode(call->backend, name);
    if (mode != NULL) {
        return value_from_string(mode);
    }
    bool may_be_missing = call->argument_count == 2 && value_is_true(call->arguments[1]);
    if (may_be_missing && !settings_exists(call->backend, name)) {
        return value_null();
    }
    return value_from_string(settings_show(call->backend, call->arena, name));
}

static Value call_set_config(const FunctionCall *call)
{
    Backend *backend = call->backend;
    if (call->arguments[0].is_null) {
        error_raise(backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED, "SET requires parameter name");
    }
    const char *name = call_string(call, 0);
    const char *value = call->arguments[1].is_null ? NULL : call_string(call, 1);
    bool is_local = value_is_true(call->arguments[2]);
    role_is_superuser(backend); /* Brings the right to change a strategy up to date. */
    settings_change(backend, name, value, is_local ? SCOPE_TRANSACTION : SCOPE_CONNECTION);
    return value_from_string(settings_show(backend, call->arena, name));
}

static Value call_blocking_pids(const FunctionCall *call)
{
    int process_id = (int)call->arguments[0].integer;
    OidList blockers = lock_list_blockers(call->backend, call->arena, process_id);
    Value *elements = ARENA_NEW_ARRAY(call->arena, Value, blockers.count);
    for (int i = 0; i < blockers.count; i++) {
        elements[i] = value_from_integer(blockers.items[i]);
    }
    return array_build(call->arena, TYPE_INT4, elements, blockers.count);
}

/* As in PostgreSQL, a pause at an injection point counts as blocked. */
static Value call_is_blocked(const FunctionCall *call)
{
    int process_id = (int)call->arguments[0].integer;
    if (injection_paused_at(call->backend->engine, process_id) != NULL) {
        return value_from_boolean(true);
    }
    OidList blockers = lock_list_blockers(call->backend, call->arena, process_id);
    Value candidates = call->arguments[1];
    for (int i = 0; i < array_length(candidates); i++) {
        Value candidate = array_element(candidates, i);
        if (!candidate.is_null && oid_list_contains(&blockers, (Oid)candidate.integer)) {
            return value_from_boolean(true);
        }
    }
    return value_from_boolean(false);
}

static void require_superuser(Backend *backend)
{
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "must be superuser to use injection points");
    }
}

_Noreturn static void raise_unknown_point(const FunctionCall *call, const char *name)
{
    TextBuffer hint = text_buffer(call->arena);
    for (int i = 0; injection_name(i) != NULL; i++) {
        text_buffer_format(&hint, "%s%s", i == 0 ? "Available points: " : ", ", injection_name(i));
    }
    text_buffer_append_character(&hint, '.');
    ErrorReport report = {
        .sqlstate = SQLSTATE_UNDEFINED_OBJECT,
        .message = arena_format(call->arena, "injection point \"%s\" does not exist", name),
        .hint = hint.data,
    };
    error_raise_report(call->backend, &report);
}

/* Arms this connection, and gives the process id by which another can resume it. */
static Value call_injection_arm(const FunctionCall *call)
{
    require_superuser(call->backend);
    const char *name = call_string(call, 0);
    int occurrence = call->argument_count == 2 ? (int)call->arguments[1].integer : 1;
    if (occurrence < 1) {
        error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "occurrences are counted from 1");
    }
    if (!injection_arm(call->backend, name, occurrence)) {
        raise_unknown_point(call, name);
    }
    return call_backend_pid(call);
}

static Value call_injection_paused_at(const FunctionCall *call)
{
    int process_id = (int)call->arguments[0].integer;
    return string_or_null(injection_paused_at(call->backend->engine, process_id));
}

static Value call_injection_resume(const FunctionCall *call)
{
    require_superuser(call->backend);
    int process_id = (int)call->arguments[0].integer;
    return value_from_boolean(injection_resume(call->backend->engine, process_id));
}

static Value call_injection_overflow(const FunctionCall *call)
{
    require_superuser(call->backend);
    invalidation_overflow(call->backend);
    return value_from_boolean(true);
}

const Function CONNECTION_FUNCTIONS[] = {
    {"current_user", TYPE_TEXT, {0}, STABLE(call_current_user)},
    {"session_user", TYPE_TEXT, {0}, STABLE(call_session_user)},
    {"current_database", TYPE_TEXT, {0}, STABLE(call_current_database)},
    {"current_schema", TYPE_TEXT, {0}, STABLE(call_current_schema)},
    {"current_schemas", TYPE_TEXT_ARRAY, {TYPE_BOOL}, STABLE(call_current_schemas)},
    {"version", TYPE_TEXT, {0}, STABLE(call_version)},
    {"pg_encoding_to_char", TYPE_TEXT, {TYPE_INT4}, STABLE(call_encoding_to_char)},
    {"pg_backend_pid", TYPE_INT4, {0}, STABLE(call_backend_pid)},
    {"current_setting", TYPE_TEXT, {TYPE_TEXT}, STABLE(call_current_setting)},
    {"current_setting", TYPE_TEXT, {TYPE_TEXT, TYPE_BOOL}, STABLE(call_current_setting)},
    {"set_config",
     TYPE_TEXT,
     {TYPE_TEXT, TYPE_TEXT, TYPE_BOOL},
     VOLATILE(call_set_config),
     .accepts_null = true},
    {"pg_blocking_pids", TYPE_INT4_ARRAY, {TYPE_INT4}, VOLATILE(call_blocking_pids)},
    {"pg_isolation_test_session_is_blocked",
     TYPE_BOOL,
     {TYPE_INT4, TYPE_INT4_ARRAY},
     VOLATILE(call_is_blocked)},
    {"execlab_injection_arm", TYPE_INT4, {TYPE_TEXT}, VOLATILE(call_injection_arm)},
    {"execlab_injection_arm", TYPE_INT4, {TYPE_TEXT, TYPE_INT4}, VOLATILE(call_injection_arm)},
    {"execlab_injection_overflow", TYPE_BOOL, {0}, VOLATILE(call_injection_overflow)},
    {"execlab_injection_paused_at", TYPE_TEXT, {TYPE_INT4}, VOLATILE(call_injection_paused_at)},
    {"execlab_injection_resume", TYPE_BOOL, {TYPE_INT4}, VOLATILE(call_injection_resume)},
    {0},
};
