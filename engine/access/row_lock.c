/* row_lock.c: the engine's table of row locks. */
#include "engine/access/row_lock.h"

#include "engine/access/heap_page.h"

#include <pthread.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

typedef struct LockedRow {
    struct RowKey {
        uint64_t file;
        RowId row;
    } key;
    struct Holder *holders;
    UT_hash_handle hh;
} LockedRow;

typedef struct Holder {
    TransactionId transaction;
    int backend_number;
    RowLockMode mode;
    LockedRow *row;
    struct Holder *next;            /* On this row. */
    struct Holder *next_of_backend; /* Of this transaction. */
} Holder;

enum {
    BYTES_PER_LOCK =
        sizeof(Holder) + sizeof(LockedRow) + 48, /* With malloc's and uthash's share. */
    OUT_OF_MEMORY = -1,
};

typedef struct SharedAccess {
    /* Lets a writer skip the mutex. The page's latch orders it with the locks that matter. */
    atomic_size_t row_count;
    pthread_mutex_t mutex;
    LockedRow *rows;
    Holder **held_by_backend;
    size_t *charged_to_backend; /* Bytes. Each is read and written by its own connection alone. */
} SharedAccess;

static void destroy_mutex(void *mutex)
{
    pthread_mutex_destroy(mutex);
}

void access_start(Backend *boot)
{
    Engine *engine = boot->engine;
    SharedAccess *table = ARENA_NEW(engine->arena, SharedAccess);
    table->held_by_backend =
        ARENA_NEW_ARRAY(engine->arena, Holder *, engine->settings.max_connections);
    table->charged_to_backend =
        ARENA_NEW_ARRAY(engine->arena, size_t, engine->settings.max_connections);
    pthread_mutex_init(&table->mutex, NULL);
    arena_on_reset(engine->arena, destroy_mutex, &table->mutex);
    engine->access = table;
}

bool row_lock_modes_conflict(RowLockMode first, RowLockMode second)
{
    switch (first) {
    case ROW_LOCK_KEY_SHARE:
        return second == ROW_LOCK_UPDATE;
    case ROW_LOCK_SHARE:
        return second >= ROW_LOCK_NO_KEY_UPDATE;
    case ROW_LOCK_NO_KEY_UPDATE:
        return second >= ROW_LOCK_SHARE;
    case ROW_LOCK_UPDATE:
        break;
    }
    return true;
}

static bool is_empty(const SharedAccess *table)
{
    return atomic_load_explicit(&table->row_count, memory_order_relaxed) == 0;
}

/* From here to add_holder, the caller has the mutex. */
static LockedRow *find_row(const SharedAccess *table, FileNumber file, RowId row)
{
    struct RowKey key = {.file = file, .row = row_id_with_generation(row, 0)};
    LockedRow *found;
    HASH_FIND(hh, table->rows, &key, sizeof(key), found);
    return found;
}

static Holder *holders_of(const SharedAccess *table, FileNumber file, RowId row)
{
    const LockedRow *locked = find_row(table, file, row);
    return locked == NULL ? NULL : locked->holders;
}

static Holder *find_holder(Holder *holders, TransactionId transaction)
{
    Holder *holder;
    LL_SEARCH_SCALAR(holders, holder, transaction, transaction);
    return holder;
}

/* NULL if memory ran out. */
static LockedRow *add_row(SharedAccess *table, FileNumber file, RowId row)
{
    LockedRow *locked = calloc(1, sizeof(LockedRow));
    if (locked == NULL) {
        return NULL;
    }
    locked->key = (struct RowKey){.file = file, .row = row_id_with_generation(row, 0)};
    HASH_ADD(hh, table->rows, key, sizeof(locked->key), locked);
    if (locked->hh.tbl == NULL) {
        free(locked);
        return NULL;
    }
    atomic_fetch_add_explicit(&table->row_count, 1, memory_order_relaxed);
    return locked;
}

/* Gives a lock like `wanted`, or strengthens one. Returns how many it added, or OUT_OF_MEMORY. */
static int add_holder(SharedAccess *table, FileNumber file, RowId row, const Holder *wanted)
{
    LockedRow *locked = find_row(table, file, row);
    Holder *holder = locked == NULL ? NULL : find_holder(locked->holders, wanted->transaction);
    if (holder != NULL) {
        holder->mode = wanted->mode > holder->mode ? wanted->mode : holder->mode;
        return 0;
    }

    holder = malloc(sizeof(Holder));
    if (holder != NULL && locked == NULL) {
        locked = add_row(table, file, row);
    }
    if (holder == NULL || locked == NULL) {
        free(holder);
        return OUT_OF_MEMORY;
    }
    *holder = *wanted;
    holder->row = locked;
    LL_PREPEND(locked->holders, holder);
    LL_PREPEND2(table->held_by_backend[holder->backend_number], holder, next_of_backend);
    return 1;
}

static void release_own_locks(void *resource)
{
    Backend *backend = resource;
    SharedAccess *table = backend->engine->access;
    pthread_mutex_lock(&table->mutex);
    Holder *holder = table->held_by_backend[backend->number];
    table->held_by_backend[backend->number] = NULL;
    while (holder != NULL) {
        LockedRow *locked = holder->row;
        LL_DELETE(locked->holders, holder);
        if (locked->holders == NULL) {
            HASH_DEL(table->rows, locked);
            free(locked);
            atomic_fetch_sub_explicit(&table->row_count, 1, memory_order_relaxed);
        }
        Holder *next = holder->next_of_backend;
        free(holder);
        holder = next;
    }
    pthread_mutex_unlock(&table->mutex);
    memory_refund(backend, table->charged_to_backend[backend->number]);
    table->charged_to_backend[backend->number] = 0;
}

/* Charges for locks that the transaction adds, be they its own or others' that it passes on. */
static void charge(Backend *backend, int lock_count)
{
    size_t *charged = &backend->engine->access->charged_to_backend[backend->number];
    if (*charged == 0) {
        arena_on_reset(backend->transaction_arena, release_own_locks, backend);
    }
    memory_charge(backend, (size_t)lock_count * BYTES_PER_LOCK);
    *charged += (size_t)lock_count * BYTES_PER_LOCK;
}

TransactionId row_lock_find_rival(Backend *backend, FileNumber file, RowId row, RowLockMode *mode)
{
    SharedAccess *table = backend->engine->access;
    if (is_empty(table)) {
        return INVALID_TRANSACTION;
    }

    TransactionId rival = INVALID_TRANSACTION;
    pthread_mutex_lock(&table->mutex);
    for (const Holder *holder = holders_of(table, file, row); holder != NULL;
         holder = holder->next) {
        if (transaction_is_current(backend, holder->transaction)) {
            *mode = holder->mode > *mode ? holder->mode : *mode;
            continue;
        }

        /* Waiters wake a moment before an ended transaction takes its locks away. */
        if (row_lock_modes_conflict(holder->mode, *mode) &&
            transaction_status(backend, holder->transaction) == TRANSACTION_IN_PROGRESS) {
            rival = holder->transaction;
        }
    }
    pthread_mutex_unlock(&table->mutex);
    return rival;
}

bool row_lock_is_held(Backend *backend, FileNumber file, RowId row)
{
    SharedAccess *table = backend->engine->access;
    pthread_mutex_lock(&table->mutex);
    bool is_held = find_holder(holders_of(table, file, row), backend->transaction->id) != NULL;
    pthread_mutex_unlock(&table->mutex);
    return is_held;
}

void row_lock_add(Backend *backend, FileNumber file, RowId row, RowLockMode mode)
{
    SharedAccess *table = backend->engine->access;
    Holder wanted = {
        .transaction = backend->transaction->id, .backend_number = backend->number, .mode = mode};

    charge(backend, 1);
    pthread_mutex_lock(&table->mutex);
    int added = add_holder(table, file, row, &wanted);
    pthread_mutex_unlock(&table->mutex);
    if (added == OUT_OF_MEMORY) {
        memory_raise(backend);
    }
    if (added == 0) {
        table->charged_to_backend[backend->number] -= BYTES_PER_LOCK;
        memory_refund(backend, BYTES_PER_LOCK);
    }
}

void row_lock_pass_on(Backend *backend, FileNumber file, RowId old_row, RowId new_row)
{
    SharedAccess *table = backend->engine->access;
    if (is_empty(table)) {
        return;
    }

    int total = 0;
    int added = 0;
    pthread_mutex_lock(&table->mutex);
    for (const Holder *holder = holders_of(table, file, old_row);
         holder != NULL && added != OUT_OF_MEMORY; holder = holder->next) {
        added = add_holder(table, file, new_row, holder);
        total += added;
    }
    pthread_mutex_unlock(&table->mutex);
    if (added == OUT_OF_MEMORY) {
        memory_raise(backend);
    }
    if (total > 0) {
        charge(backend, total);
    }
}
