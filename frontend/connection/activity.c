/* activity.c: keeps a connection's activity, and lets SQL see and cancel connections. */
#include "frontend/connection/activity.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/roles.h"
#include "engine/transaction/transaction.h"
#include "engine/types/datetime.h"
#include "engine/types/text.h"
#include "executor/commands/common/reporting.h"
#include "executor/functions/function_groups.h"
#include "frontend/connection/connection.h"

void activity_show_name(ExeclabConnection *connection)
{
    Activity *activity = &connection->activity;
    spinlock_acquire(&activity->lock);
    activity->details.application_name[0] = '\0';
    strncat(activity->details.application_name, connection->backend->settings.application_name,
            NAME_SIZE - 1);
    spinlock_release(&activity->lock);
}

void activity_start(ExeclabConnection *connection)
{
    connection->activity.details.role = connection->login_role;
    connection->activity.details.connection_start = timestamp_now();
    activity_show_name(connection);
    activity_show_state(&connection->activity, BLOCK_NONE);

    pthread_mutex_lock(&connection->engine->mutex);
    connection->engine->connections[connection->backend->number] = connection;
    pthread_mutex_unlock(&connection->engine->mutex);
}

static void show_query(ExeclabConnection *connection, const char *sql, int64_t start)
{
    Activity *activity = &connection->activity;
    spinlock_acquire(&activity->lock);
    activity->details.query[0] = '\0';
    strncat(activity->details.query, sql, ACTIVITY_QUERY_SIZE - 1);
    activity->details.query_start = start;
    if (connection->block == BLOCK_NONE && !connection->backend->transaction->is_open) {
        activity->details.transaction_start = start;
    }
    spinlock_release(&activity->lock);
}

void activity_show_text(ExeclabConnection *connection, const char *sql)
{
    connection->activity.bound = NULL;
    connection->activity.repeated = NULL;
    show_query(connection, sql, timestamp_now());
    activity_show_state(&connection->activity, ACTIVITY_RUNNING);
}

void activity_show_statement(ExeclabConnection *connection, const ExeclabStatement *statement,
                             const char *sql)
{
    Activity *activity = &connection->activity;
    activity->repeated = statement == activity->bound ? statement : NULL;
    activity->bound = statement;
    show_query(connection, sql, activity->repeated == NULL ? timestamp_now() : 0);
}

/* A copy of what one connection shows. */
typedef struct Sighting {
    int process_id;
    int state;
    bool is_blocked;
    ActivityDetails details;
} Sighting;

/* False if no connection has that number. */
static bool observe(ExeclabEngine *engine, int number, Sighting *sighting)
{
    pthread_mutex_lock(&engine->mutex);
    ExeclabConnection *connection = engine->connections[number];
    if (connection != NULL) {
        sighting->process_id = connection->backend->process_id;
        sighting->state = atomic_load(&connection->activity.state);
        sighting->is_blocked = execlab_is_blocked(connection);
        spinlock_acquire(&connection->activity.lock);
        sighting->details = connection->activity.details;
        spinlock_release(&connection->activity.lock);
    }
    pthread_mutex_unlock(&engine->mutex);
    return connection != NULL;
}

/* Text was cut at any byte, and a query may not have been valid to begin with. */
static Value valid_text(Arena *arena, const char *text)
{
    return value_copy(arena, value_from_bytes(text, text_valid_length(text, strlen(text))));
}

static Value time_or_null(int64_t time)
{
    return time == 0 ? value_null() : value_from_integer(time);
}

static const char *const IDLE_STATES[] = {
    [BLOCK_NONE] = "idle",
    [BLOCK_OPEN] = "idle in transaction",
    [BLOCK_FAILED] = "idle in transaction (aborted)",
};

static const NamedType ACTIVITY_COLUMNS[] = {
    {OUTPUT_COLUMN("pid", TYPE_INT4)},
    {OUTPUT_COLUMN("usesysid", TYPE_OID)},
    {OUTPUT_COLUMN("application_name", TYPE_TEXT)},
    {OUTPUT_COLUMN("query", TYPE_TEXT)},
    {OUTPUT_COLUMN("backend_start", TYPE_TIMESTAMPTZ)},
    {OUTPUT_COLUMN("xact_start", TYPE_TIMESTAMPTZ)},
    {OUTPUT_COLUMN("query_start", TYPE_TIMESTAMPTZ)},
    {OUTPUT_COLUMN("wait_event_type", TYPE_TEXT)},
    {OUTPUT_COLUMN("state", TYPE_TEXT)},
};

/* The columns from `query` on are only for those who have the rights of the connection's role. */
enum {
    ACTIVITY_QUERY_COLUMN = 3
};

static void add_activity(const FunctionCall *call, RowSet *set, const Sighting *seen)
{
    const ActivityDetails *details = &seen->details;
    bool is_in_transaction = seen->state == ACTIVITY_RUNNING || seen->state == BLOCK_OPEN;
    const char *awaited = seen->state == ACTIVITY_RUNNING ? NULL : "Client";
    Value row[] = {
        value_from_integer(seen->process_id),
        value_from_integer(details->role),
        valid_text(call->arena, details->application_name),
        valid_text(call->arena, details->query),
        value_from_integer(details->connection_start),
        time_or_null(is_in_transaction ? details->transaction_start : 0),
        time_or_null(details->query_start),
        string_or_null(seen->is_blocked ? "Lock" : awaited),
        value_from_string(seen->state == ACTIVITY_RUNNING ? "active" : IDLE_STATES[seen->state]),
    };
    if (!role_has_rights_of(call->backend, details->role)) {
        for (int i = ACTIVITY_QUERY_COLUMN; i < ARRAY_LENGTH(row); i++) {
            row[i] = value_null();
        }
        row[ACTIVITY_QUERY_COLUMN] = value_from_string("<insufficient privilege>");
    }
    row_set_add(set, row);
}

static void *list_activity(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    ExeclabConnection *own = call->backend->connection;
    activity_show_name(own);
    Sighting seen;
    for (int number = 0; number < call->backend->settings.max_connections; number++) {
        if (observe(own->engine, number, &seen)) {
            add_activity(call, set, &seen);
        }
    }
    return set;
}

/* The caller holds the engine's mutex. NULL if there is none. */
static ExeclabConnection *find_connection(const ExeclabEngine *engine, int process_id)
{
    for (int number = 0; number < engine->engine->settings.max_connections; number++) {
        ExeclabConnection *connection = engine->connections[number];
        if (connection != NULL && connection->backend->process_id == process_id) {
            return connection;
        }
    }
    return NULL;
}

Backend *activity_find_backend(ExeclabEngine *engine, int process_id)
{
    pthread_mutex_lock(&engine->mutex);
    const ExeclabConnection *connection = find_connection(engine, process_id);
    pthread_mutex_unlock(&engine->mutex);
    return connection != NULL ? connection->backend : NULL;
}

static Value call_cancel_backend(const FunctionCall *call)
{
    Backend *backend = call->backend;
    ExeclabEngine *engine = backend->connection->engine;
    int process_id = (int)call->arguments[0].integer;
    pthread_mutex_lock(&engine->mutex);
    ExeclabConnection *target = find_connection(engine, process_id);
    Oid owner = target != NULL ? target->login_role : INVALID_OID;
    pthread_mutex_unlock(&engine->mutex);
    if (target == NULL) {
        report_warning(backend, SQLSTATE_WARNING, "PID %d is not a PostgreSQL backend process",
                       process_id);
        return value_from_boolean(false);
    }

    const AuthidRow *role = catalog_find(backend, backend->arena, key_oid(AUTHID_BY_OID, owner));
    bool is_superuser = role != NULL && role->is_superuser;
    if (is_superuser ? !role_is_superuser(backend) : !role_has_rights_of(backend, owner)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied to cancel query");
    }

    /* The connection may have ended while the rights were checked, so it is looked for again. */
    pthread_mutex_lock(&engine->mutex);
    target = find_connection(engine, process_id);
    if (target != NULL) {
        execlab_cancel(target);
    }
    pthread_mutex_unlock(&engine->mutex);
    backend_check_interrupts(backend);
    return value_from_boolean(target != NULL);
}

static const Function FUNCTIONS[] = {
    {"execlab_activity", TYPE_VOID, {0}, ROWS_FROM(list_activity, ACTIVITY_COLUMNS)},
    {"pg_cancel_backend", TYPE_BOOL, {TYPE_INT4}, VOLATILE(call_cancel_backend)},
    {"pg_terminate_backend", .arguments = {TYPE_ANY}, .is_variadic = true},
};

void activity_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
