/* engine.c: opening an engine and connecting to it, layer by layer. In PostgreSQL: postinit.c. */
#include "engine/access/heap.h"
#include "engine/base/injection.h"
#include "engine/base/lifetime.h"
#include "engine/catalog/bootstrap.h"
#include "engine/catalog/cache_receiver.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/partition_tree.h"
#include "engine/catalog/roles.h"
#include "engine/expression/function.h"
#include "engine/storage/storage.h"
#include "engine/transaction/lock_late.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/command.h"
#include "executor/functions/function_groups.h"
#include "frontend/connection/block.h"
#include "frontend/connection/prepared.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

const char *execlab_version(void)
{
    return EXECLAB_VERSION;
}

typedef struct OwnedReport {
    ExeclabReport report;
    Arena *arena;
} OwnedReport;

/* A copy without a position. */
static ExeclabReport *report_copy(Severity severity, const ErrorReport *report)
{
    Arena *arena = arena_create(NULL);
    OwnedReport *owned = ARENA_NEW(arena, OwnedReport);
    owned->arena = arena;

    ExeclabReport *copy = &owned->report;
    *copy = connection_report(severity, report, NULL);
    const char **texts[] = {&copy->sqlstate,   &copy->message,     &copy->detail,
                            &copy->hint,       &copy->context,     &copy->schema_name,
                            &copy->table_name, &copy->column_name, &copy->constraint_name};
    for (int i = 0; i < ARRAY_LENGTH(texts); i++) {
        if (*texts[i] != NULL) {
            *texts[i] = arena_copy_string(arena, *texts[i]);
        }
    }
    return copy;
}

void execlab_free_report(ExeclabReport *report)
{
    if (report != NULL) {
        arena_destroy(((OwnedReport *)report)->arena);
    }
}

static void apply_settings(Backend *backend, const char *const *settings, SettingScope scope)
{
    for (; settings != NULL && *settings != NULL; settings++) {
        settings_apply(backend, *settings, scope);
    }
}

/* Hands the caller the report, and undoes whatever was begun. */
static void give_up(Backend *backend, const ErrorReport *report, ExeclabReport **error)
{
    if (error != NULL) {
        *error = report_copy(SEVERITY_ERROR, report);
        (*error)->severity = "FATAL";
    }
    if (backend != NULL && backend->transaction != NULL) {
        block_abort_transaction(backend);
    }
}

static void print_notice(UNUSED Backend *backend, Severity severity, const ErrorReport *report)
{
    fprintf(stderr, "%s:  %s\n", connection_report(severity, report, NULL).severity,
            report->message);
}

static void make_system_user_a_superuser(Backend *boot)
{
    char buffer[BUFSIZ];
    struct passwd record;
    struct passwd *found = NULL;
    if (getpwuid_r(geteuid(), &record, buffer, sizeof buffer, &found) == 0 && found != NULL) {
        role_ensure_superuser(boot, found->pw_name);
    }
}

static bool try_to_start(Backend *boot, const char *data_directory, const char *const *settings)
{
    ErrorTrap trap;
    error_trap_push(boot, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return false;
    }
    boot->notice_handler = print_notice;
    settings_change(boot, "fsync", data_directory != NULL ? "on" : "off", SCOPE_SERVER);
    apply_settings(boot, settings, SCOPE_SERVER);

    function_registry_create(boot->engine);
    storage_start(boot, data_directory);
    transaction_start(boot);
    storage_attach(boot);
    transaction_attach(boot);
    access_start(boot);
    catalog_start(boot);
    functions_start(boot);
    activity_register(boot->engine);
    prepared_register_view(boot->engine);

    transaction_begin(boot);
    catalog_open(boot);
    lock_start_late(boot->engine, partition_tree_parent);
    make_system_user_a_superuser(boot);
    command_drop_leftover_tables(boot);
    block_commit_transaction(boot);
    memory_budget_start(boot->engine);
    error_trap_pop(boot, &trap);
    return true;
}

ExeclabEngine *execlab_open(const char *data_directory, const char *const *settings,
                            ExeclabReport **error)
{
    Engine *engine = engine_create();
    Backend *boot = backend_create(engine, 0);
    if (!try_to_start(boot, data_directory, settings)) {
        give_up(boot, &boot->error, error);
        backend_destroy(boot);
        engine_destroy(engine);
        return NULL;
    }
    backend_destroy(boot);

    ExeclabEngine *handle = ARENA_NEW(engine->arena, ExeclabEngine);
    *handle = (ExeclabEngine){
        .engine = engine,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .is_number_taken = ARENA_NEW_ARRAY(engine->arena, bool, engine->settings.max_connections),
        .connections =
            ARENA_NEW_ARRAY(engine->arena, ExeclabConnection *, engine->settings.max_connections),
    };
    return handle;
}

void execlab_close(ExeclabEngine *engine)
{
    if (engine != NULL) {
        engine_destroy(engine->engine);
    }
}

/* The lowest free one, which keeps shared arrays short to scan; -1 if there is none. */
static int take_number(ExeclabEngine *engine)
{
    pthread_mutex_lock(&engine->mutex);
    bool *is_taken =
        memchr(engine->is_number_taken, false, engine->engine->settings.max_connections);
    if (is_taken != NULL) {
        *is_taken = true;
    }
    pthread_mutex_unlock(&engine->mutex);
    return is_taken != NULL ? (int)(is_taken - engine->is_number_taken) : -1;
}

static void destroy_connection(ExeclabConnection *connection)
{
    ExeclabEngine *engine = connection->engine;
    int number = connection->backend->number;
    pthread_mutex_lock(&engine->mutex);
    engine->connections[number] = NULL;
    pthread_mutex_unlock(&engine->mutex);

    execlab_on_notice(connection, NULL, NULL);
    backend_destroy(connection->backend);

    pthread_mutex_lock(&engine->mutex);
    engine->is_number_taken[number] = false;
    pthread_mutex_unlock(&engine->mutex);
}

static void send_notice(Backend *backend, Severity severity, const ErrorReport *report)
{
    ExeclabConnection *connection = backend->connection;
    if (connection->is_connecting) {
        ExeclabReport *copy = report_copy(severity, report);
        list_append(backend->connection_arena, &connection->early_notices, copy);
    } else if (connection->on_notice != NULL) {
        ExeclabReport notice = connection_report(severity, report, connection->sql);
        connection->on_notice(connection->notice_context, &notice);
    }
}

void execlab_on_notice(ExeclabConnection *connection, ExeclabNoticeCallback callback, void *context)
{
    connection->on_notice = callback;
    connection->notice_context = context;
    list_for_each (ExeclabReport, notice, &connection->early_notices) {
        if (callback != NULL) {
            callback(context, notice);
        }
        execlab_free_report(notice);
    }
    connection->early_notices.count = 0;
}

static bool try_to_log_in(ExeclabConnection *connection, const char *user,
                          const char *const *settings)
{
    Backend *backend = connection->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return false;
    }
    storage_attach(backend);
    transaction_attach(backend);
    catalog_attach(backend);
    plan_cache_attach(backend);
    backend->memory.is_client = true;

    transaction_begin(backend);
    role_log_in(backend, user != NULL ? user : "postgres");
    block_commit_transaction(backend);
    apply_settings(backend, settings, SCOPE_DEFAULT);
    connection_return(connection, &trap);
    return true;
}

ExeclabConnection *execlab_connect(ExeclabEngine *engine, const char *user,
                                   const char *const *settings, ExeclabReport **error)
{
    int number = take_number(engine);
    if (number < 0) {
        ErrorReport report = {
            .sqlstate = SQLSTATE_TOO_MANY_CONNECTIONS,
            .message = "sorry, too many clients already",
            .hint = "The limit is max_connections, which is set at start.",
        };
        give_up(NULL, &report, error);
        return NULL;
    }

    Backend *backend = backend_create(engine->engine, number);
    ExeclabConnection *connection = ARENA_NEW(backend->connection_arena, ExeclabConnection);
    *connection = (ExeclabConnection){.backend = backend, .engine = engine, .is_connecting = true};
    backend->connection = connection;
    backend->notice_handler = send_notice;
    if (!try_to_log_in(connection, user, settings)) {
        give_up(backend, &backend->error, error);
        destroy_connection(connection);
        return NULL;
    }

    connection->is_connecting = false;
    connection->login_role = backend->session_role;
    connection->committed_session_role = backend->session_role;
    connection->has_superuser_login = backend->settings.is_superuser;
    connection->query_arena = connection_create_arena(connection);
    connection->setting_arena = connection_create_arena(connection);
    activity_start(connection);
    return connection;
}

/* If this fails, the tables stay until the engine is next opened. */
static void drop_temporary_tables(Backend *backend)
{
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        block_abort_transaction(backend);
        return;
    }
    atomic_store(&backend->interrupt, INTERRUPT_NONE);
    injection_resume(backend->engine, backend->process_id);
    backend->settings.lock_timeout = 0;
    transaction_begin(backend);
    command_drop_temporary_tables(backend);
    block_commit_transaction(backend);
    error_trap_pop(backend, &trap);
}

void execlab_disconnect(ExeclabConnection *connection)
{
    if (connection != NULL) {
        execlab_on_notice(connection, NULL, NULL);
        execlab_abort(connection);
        prepared_drop_all(connection);
        drop_temporary_tables(connection->backend);
        destroy_connection(connection);
    }
}
