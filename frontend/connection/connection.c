/* connection.c: what surrounds every statement, its reports, and the small calls of execlab.h. */
#include "frontend/connection/connection.h"

#include "engine/base/injection.h"
#include "engine/storage/shared_memory.h"
#include "engine/transaction/lock.h"
#include "engine/types/text.h"

ExeclabReport connection_report(Severity severity, const ErrorReport *report, const char *sql)
{
    static const char *const NAMES[] = {
        [SEVERITY_DEBUG] = "DEBUG",     [SEVERITY_LOG] = "LOG",     [SEVERITY_NOTICE] = "NOTICE",
        [SEVERITY_WARNING] = "WARNING", [SEVERITY_ERROR] = "ERROR", [SEVERITY_INFO] = "INFO",
    };
    bool is_fatal = strcmp(report->sqlstate, SQLSTATE_ADMIN_SHUTDOWN) == 0;
    ExeclabReport converted = {
        .severity = is_fatal ? "FATAL" : NAMES[severity],
        .sqlstate = report->sqlstate,
        .message = report->message,
        .detail = report->detail,
        .hint = report->hint,
        .context = report->context,
        .schema_name = report->subject.schema,
        .table_name = report->subject.table,
        .column_name = report->subject.column,
        .constraint_name = report->subject.constraint,
    };
    if (sql != NULL && report->position > 0) {
        Value before = value_from_bytes(sql, strnlen(sql, report->position - 1));
        converted.position = (int)text_character_count(before) + 1;
    }
    return converted;
}

void connection_recover(ExeclabConnection *connection)
{
    connection->error =
        connection_report(SEVERITY_ERROR, &connection->backend->error, connection->sql);
    connection->sql = NULL;
    execlab_abort(connection);
}

void connection_forget_cancel(ExeclabConnection *connection)
{
    _Atomic Interrupt *interrupt = &connection->backend->interrupt;
    Interrupt cancel = INTERRUPT_CANCEL;
    if (UNLIKELY(atomic_load_explicit(interrupt, memory_order_relaxed) == cancel)) {
        atomic_compare_exchange_strong(interrupt, &cancel, INTERRUPT_NONE);
    }
}

void connection_begin_statement(ExeclabConnection *connection)
{
    Backend *backend = connection->backend;
    if (!connection->is_tallying) {
        connection->is_tallying = true;
        counters_begin_statement(backend);
    }
    int64_t timeout = backend->settings.statement_timeout;
    if (UNLIKELY(timeout != 0) && backend->statement_deadline == 0) {
        backend->statement_deadline = clock_now() + timeout * NANOSECONDS_PER_MILLISECOND;
    }
    backend_check_interrupts(backend);
}

void connection_end_statement(ExeclabConnection *connection)
{
    connection->is_tallying = false;
    connection->backend->statement_deadline = 0;
}

static void destroy_arena(void *arena)
{
    arena_destroy(arena);
}

Arena *connection_create_arena(ExeclabConnection *connection)
{
    Arena *arena = arena_create(connection->backend);
    arena_on_reset(connection->backend->connection_arena, destroy_arena, arena);
    return arena;
}

const ExeclabReport *execlab_error(const ExeclabConnection *connection)
{
    return &connection->error;
}

int execlab_process_id(const ExeclabConnection *connection)
{
    return connection->backend->process_id;
}

void execlab_on_copy(ExeclabConnection *connection, const ExeclabCopyCallbacks *callbacks,
                     void *context)
{
    connection->copy = (CopyChannel){.context = context};
    if (callbacks != NULL) {
        connection->copy.begin = callbacks->begin;
        connection->copy.read = callbacks->read;
        connection->copy.write = callbacks->write;
    }
}

const char *execlab_counter_name(int counter)
{
    return counter >= 0 && counter < COUNTER_COUNT ? counter_name(counter) : NULL;
}

uint64_t execlab_counter_last(const ExeclabConnection *connection, int counter)
{
    return execlab_counter_name(counter) ? counters_current(connection->backend, counter) : 0;
}

uint64_t execlab_counter_total(const ExeclabConnection *connection, int counter)
{
    return execlab_counter_name(counter) ? counters_total(connection->backend, counter) : 0;
}

void execlab_cancel(ExeclabConnection *connection)
{
    Interrupt none = INTERRUPT_NONE;
    atomic_compare_exchange_strong(&connection->backend->interrupt, &none, INTERRUPT_CANCEL);
}

void execlab_terminate(ExeclabConnection *connection)
{
    atomic_store(&connection->backend->interrupt, INTERRUPT_SHUTDOWN);
}

bool execlab_is_blocked(ExeclabConnection *connection)
{
    return lock_is_blocked(connection->backend);
}

const char *execlab_injection_name(int point)
{
    return injection_name(point);
}

bool execlab_injection_arm(ExeclabConnection *connection, const char *name, int occurrence)
{
    return injection_arm(connection->backend, name, occurrence);
}

const char *execlab_injection_paused_at(ExeclabConnection *connection)
{
    return injection_paused_at(connection->backend->engine, connection->backend->process_id);
}

void execlab_injection_resume(ExeclabConnection *connection)
{
    injection_resume(connection->backend->engine, connection->backend->process_id);
}
