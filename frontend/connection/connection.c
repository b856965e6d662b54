/* connection.c: what surrounds every statement, and the small calls of execlab.h. */
#include "frontend/connection/connection.h"

#include "engine/base/injection.h"
#include "engine/storage/shared_memory.h"
#include "engine/transaction/lock.h"
#include "frontend/connection/public_report.h"

void connection_recover(ExeclabConnection *connection)
{
    connection->error =
        report_convert(SEVERITY_ERROR, &connection->backend->error, connection->sql);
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
