/*
 * memory_budget.h: one limit on the working memory of all connections together, which is the
 * setting execlab.memory_limit. PostgreSQL has none.
 *
 * Whatever can grow with a statement's text or data is charged to its connection, which gets 53200
 * past the limit. What cannot be refused (an error's report, a commit, the shared tables) is small,
 * and lives on the room that the limit leaves.
 */
#pragma once

#include "engine/base/identifiers.h"

#include <stdatomic.h>

typedef struct MemoryBudget {
    int64_t limit;            /* In bytes. 0 until the engine has started. */
    bool has_address_limit;   /* The process runs under ulimit -v. */
    _Atomic int64_t drawn;    /* By all connections. */
    _Atomic int64_t promised; /* The part of it that a library may yet allocate. */
} MemoryBudget;

/* A connection draws on the budget in steps, so that most charges touch nothing shared. */
typedef struct MemoryAccount {
    int64_t used;
    int64_t drawn;
    int64_t peak;
    bool is_client;   /* A background thread is never refused. */
    bool is_critical; /* Nor is a step that cannot be undone, such as ending a transaction. */
} MemoryAccount;

/* Once the shared memory is mapped. Works out the limit, unless one is set. */
void memory_budget_start(Engine *engine);

bool memory_can_refuse(const Backend *backend);

/* Raises 53200 past the limit, if it can refuse. */
void memory_charge(Backend *backend, size_t size);
void memory_refund(Backend *backend, size_t size);

/* The same around a call into a library that ends the process if malloc fails. */
void memory_promise(Backend *backend, size_t estimate);
void memory_end_promise(Backend *backend, size_t estimate);

/* malloc and free, charged. Without a backend they are not, and a failure stops the process. */
void *memory_allocate(Backend *backend, size_t size);
void memory_free(Backend *backend, void *memory, size_t size);

/* For when malloc has failed. */
_Noreturn void memory_raise(Backend *backend);

void memory_close_account(Backend *backend);

/* ulimit -v in bytes, or 0 if there is none. */
int64_t machine_address_limit(void);

/* Whether that much more could be mapped now. */
bool machine_has_addresses(int64_t size);
