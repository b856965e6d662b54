/*
 * backend.h: the state of one engine and of one connection to it. There are no globals, so one
 * process can hold many engines. Each layer hangs its own state here behind an opaque pointer.
 */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/counters.h"
#include "engine/base/error.h"
#include "engine/base/memory_budget.h"
#include "engine/base/setting_values.h"

#include <stdatomic.h>

/* Shared by all connections. In PostgreSQL: shared memory. */
struct Engine {
    SettingValues
        settings; /* The server's settings and each connection's defaults. Fixed at start. */
    struct CustomSetting *custom_settings; /* Likewise, an application's own. */
    Arena *arena; /* Lives as long as the engine. Only start-up allocates from it. */
    _Atomic uint64_t server_counters[COUNTER_COUNT];
    atomic_int last_process_id;
    MemoryBudget memory;

    struct InjectionRegistry *injection;
    struct FunctionRegistry *functions;
    const struct ObjectNames *relation_names;
    const struct ObjectNames *schema_names;
    const struct ObjectNames *type_names;
    const struct EnumLabels *enum_labels;
    struct Storage *storage;
    struct TransactionManager *transactions;
    struct LockManager *locks;
    struct InvalidationQueue *invalidations;
    struct SharedAccess *access;
    struct SharedCatalog *catalog;
};

typedef enum Interrupt {
    INTERRUPT_NONE,
    INTERRUPT_CANCEL,
    INTERRUPT_SHUTDOWN,
} Interrupt;

/* One connection, used by one thread at a time. Other threads touch only the atomic fields. */
struct Backend {
    Engine *engine;
    int number;     /* Its place in shared arrays: below max_connections, and reused. */
    int process_id; /* What clients and pg_locks call it. Never reused. */
    Oid session_role;

    MemoryAccount memory;
    Arena *connection_arena;
    Arena *transaction_arena; /* Reset when the transaction has ended. */
    Arena *arena;             /* Scratch: reset when the call into execlab.h returns. */

    ErrorTrap *trap;
    ErrorReport error;
    Arena *error_arena;
    NoticeHandler notice_handler;

    _Atomic Interrupt interrupt;
    atomic_bool injection_armed;
    int64_t statement_deadline; /* On clock_now's scale; 0 for none. */
    int64_t transaction_time;   /* What now() gives, as a timestamp; 0 until first asked. */
    uint64_t random_state;      /* Of random(); 0 until first used. */

    SettingValues settings;
    SettingsHistory settings_history;
    CounterValues counters;
    CounterValues at_statement_starts[2]; /* This statement's and the one before's, in turn. */
    int current_start;                    /* Which of them is this statement's. */
    struct PhaseClock *phase_clock;       /* NULL unless the phases are being timed. */

    struct InjectionState *injection;
    struct BackendStorage *storage;
    struct Transaction *transaction;
    struct BackendLocks *locks;
    struct BackendInvalidations *invalidations;
    struct BackendAccess *access;
    struct BackendCatalog *catalog;
    struct PlanCache *plan_cache;
    struct BackendFunctions *functions;
    struct ExeclabConnection *connection;
};

static inline void backend_count(Backend *backend, Counter counter, uint64_t amount)
{
    backend->counters.values[counter] += amount;
}

void backend_process_interrupts(Backend *backend);

/* Raises if cancelled, shut down or past statement_timeout. Every unbounded loop calls it. */
static inline void backend_check_interrupts(Backend *backend)
{
    Interrupt interrupt = atomic_load_explicit(&backend->interrupt, memory_order_relaxed);
    if (UNLIKELY(interrupt != INTERRUPT_NONE || backend->statement_deadline != 0)) {
        backend_process_interrupts(backend);
    }
}

/* Raises 54001 if this thread's stack is nearly full. Recursion over users' input calls it. */
void backend_check_stack(Backend *backend);

/* The bytes left on this thread's stack. */
size_t backend_stack_room(void);

/* Monotonic nanoseconds. */
int64_t clock_now(void);
