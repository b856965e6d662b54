/*
 * block.c: when transactions begin and end, their modes, and the order of commit.
 *
 * The first statement opens a transaction, and the next sync commits it unless BEGIN has made it a
 * block. An error aborts it at once, so a failed block holds no transaction and no locks: it only
 * refuses statements until COMMIT or ROLLBACK.
 *
 * A commit first does all that can fail. Then it marks the transaction committed, sends its
 * invalidations, releases its locks and deletes its dropped files, in that order. Whoever read an
 * invalidation before the mark would cache the old catalog rows again, and whoever got a lock
 * before the invalidation would run a stale plan. Portals are closed before the locks go.
 */
#include "frontend/connection/block.h"

#include "engine/base/injection.h"
#include "engine/base/setting_text.h"
#include "engine/base/settings.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/command.h"
#include "executor/commands/common/reporting.h"
#include "frontend/connection/portal.h"
#include "planner/parse/parse_nodes.h"

#include <string.h>

#define KIND(name) PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_##name

/* Portals and scratch memory pin snapshots and relations, which must not outlast the locks. */
static void release_pins(Backend *backend)
{
    if (backend->connection != NULL) {
        portal_close_all(backend->connection);
    }
    arena_reset(backend->arena);
}

static void finish_transaction(Backend *backend, bool is_commit)
{
    assert(backend->connection == NULL || backend->connection->open_portals == NULL);
    assert(backend->memory.is_critical);
    phase_enter(backend, PHASE_RELEASE);
    lock_release_all(backend);
    transaction_drop_files(backend);
    transaction_end(backend);
    settings_end_transaction(backend, is_commit);
    backend->transaction_time = 0;
    backend->memory.is_critical = false;
}

void block_commit_transaction(Backend *backend)
{
    if (!backend->transaction->is_open) {
        return;
    }
    phase_enter(backend, PHASE_COMMIT);
    release_pins(backend);
    command_before_commit(backend);
    arena_reset(backend->arena);
    injection_point(backend, INJECTION_BEFORE_COMMIT);

    backend->memory.is_critical = true;
    transaction_commit(backend);
    invalidation_send(backend);
    finish_transaction(backend, true);
}

void block_abort_transaction(Backend *backend)
{
    if (!backend->transaction->is_open) {
        release_pins(backend);
        return;
    }
    phase_enter(backend, PHASE_COMMIT);
    backend->memory.is_critical = true;
    transaction_abort(backend);
    release_pins(backend);
    invalidation_undo(backend);
    finish_transaction(backend, false);
}

bool block_is_exit(const PgQuery__Node *tree)
{
    if (!NODE_IS(tree, TRANSACTION_STMT)) {
        return false;
    }
    PgQuery__TransactionStmtKind kind = tree->transaction_stmt->kind;
    return kind == KIND(COMMIT) || kind == KIND(ROLLBACK);
}

void block_enter(ExeclabConnection *connection, bool is_exit)
{
    Backend *backend = connection->backend;
    if (UNLIKELY(connection->block == BLOCK_FAILED)) {
        assert(!backend->transaction->is_open);
        if (!is_exit) {
            error_raise(backend, SQLSTATE_IN_FAILED_SQL_TRANSACTION,
                        "current transaction is aborted, commands ignored until end of "
                        "transaction block");
        }
    } else if (!backend->transaction->is_open) {
        assert(connection->block == BLOCK_NONE);
        transaction_begin(backend);
    }
}

bool block_is_open(const ExeclabConnection *connection)
{
    return connection->block != BLOCK_NONE || connection->is_implicit_block ||
           connection->do_depth > 0;
}

void block_commit_implicit(ExeclabConnection *connection)
{
    if (connection->block == BLOCK_NONE) {
        connection->sql = NULL;
        block_commit_transaction(connection->backend);
        connection->committed_session_role = connection->backend->session_role;
    }
}

static void roll_back(ExeclabConnection *connection)
{
    connection->sql = NULL;
    block_abort_transaction(connection->backend);
    connection->backend->session_role = connection->committed_session_role;
}

void execlab_abort(ExeclabConnection *connection)
{
    roll_back(connection);
    connection_end_statement(connection);
    if (connection->block == BLOCK_OPEN) {
        connection->block = BLOCK_FAILED;
    }
    connection_go_idle(connection);
}

bool execlab_sync(ExeclabConnection *connection)
{
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return false;
    }
    connection->backend->statement_deadline = 0;
    block_commit_implicit(connection);
    connection_go_idle(connection);
    connection_return(connection, &trap);
    return true;
}

char execlab_transaction_status(const ExeclabConnection *connection)
{
    static const char LETTERS[] = {[BLOCK_NONE] = 'I', [BLOCK_OPEN] = 'T', [BLOCK_FAILED] = 'E'};
    return LETTERS[connection->block];
}

static void set_isolation(Backend *backend, const char *value)
{
    if (strcasecmp(value, "serializable") == 0) {
        error_unsupported(backend, "isolation level SERIALIZABLE");
    }
    const Setting *levels = setting_find("default_transaction_isolation");
    IsolationLevel level = strcasecmp(value, "read uncommitted") == 0
                               ? ISOLATION_READ_COMMITTED
                               : (IsolationLevel)setting_parse(backend, levels, value);
    if (level != backend->transaction->isolation && backend->transaction->has_snapshot) {
        error_raise(backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                    "SET TRANSACTION ISOLATION LEVEL must be called before any query");
    }
    backend->transaction->isolation = level;
}

static void set_read_only(Backend *backend, const char *value)
{
    Setting flag = {.name = "transaction_read_only", .kind = SETTING_BOOLEAN};
    bool is_read_only = setting_parse(backend, &flag, value) != 0;
    if (!is_read_only && backend->transaction->is_read_only && backend->transaction->has_snapshot) {
        error_raise(backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                    "transaction read-write mode must be set before any query");
    }
    backend->transaction->is_read_only = is_read_only;
}

bool block_set_mode(Backend *backend, const char *name, const char *value)
{
    if (strcmp(name, "transaction_isolation") == 0) {
        set_isolation(backend, value != NULL ? value : "read committed");
        return true;
    }
    if (strcmp(name, "transaction_read_only") == 0) {
        set_read_only(backend, value != NULL ? value : "off");
        return true;
    }
    /* DEFERRABLE has a meaning only under SERIALIZABLE. */
    return strcmp(name, "transaction_deferrable") == 0;
}

static void begin_block(ExeclabConnection *connection, const PgQuery__TransactionStmt *statement)
{
    Backend *backend = connection->backend;
    if (connection->block == BLOCK_OPEN) {
        report_warning(backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                       "there is already a transaction in progress");
    }
    for (size_t i = 0; i < statement->n_options; i++) {
        const PgQuery__DefElem *mode = statement->options[i]->def_elem;
        block_set_mode(backend, mode->defname, node_literal_text(backend->arena, mode->arg));
    }
    connection->block = BLOCK_OPEN;
}

static const char *end_block(ExeclabConnection *connection, bool wants_commit, bool chains)
{
    Backend *backend = connection->backend;
    if (connection->block == BLOCK_NONE && chains) {
        error_raise(backend, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                    "%s AND CHAIN can only be used in transaction blocks",
                    wants_commit ? "COMMIT" : "ROLLBACK");
    }
    if (connection->block == BLOCK_NONE) {
        report_warning(backend, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                       "there is no transaction in progress");
    }

    IsolationLevel isolation = backend->transaction->isolation;
    bool is_read_only = backend->transaction->is_read_only;
    bool commits = wants_commit && connection->block != BLOCK_FAILED;
    connection->block = BLOCK_NONE;
    if (commits) {
        block_commit_implicit(connection);
    } else {
        roll_back(connection);
    }

    if (chains) {
        transaction_begin(backend);
        backend->transaction->isolation = isolation;
        backend->transaction->is_read_only = is_read_only;
        connection->block = BLOCK_OPEN;
    }
    return commits ? "COMMIT" : "ROLLBACK";
}

const char *block_run(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    const PgQuery__TransactionStmt *statement = tree->transaction_stmt;
    switch (statement->kind) {
    case KIND(BEGIN):
    case KIND(START):
        begin_block(connection, statement);
        return statement->kind == KIND(BEGIN) ? "BEGIN" : "START TRANSACTION";
    case KIND(COMMIT):
    case KIND(ROLLBACK):
        return end_block(connection, statement->kind == KIND(COMMIT), statement->chain);
    case KIND(SAVEPOINT):
    case KIND(RELEASE):
    case KIND(ROLLBACK_TO):
        error_unsupported(connection->backend, "SAVEPOINT");
    default:
        error_unsupported(connection->backend, "two-phase commit");
    }
}
