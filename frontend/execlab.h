/*
 * execlab.h: the engine as a library. The REPL, the server and the bench run all SQL through it.
 *
 * It follows PostgreSQL's protocol: run text with execlab_query, or prepare, bind, step and sync.
 * A connection belongs to one thread at a time; connections run in parallel. A call that fails
 * returns false or NULL, aborts the transaction, and leaves its report in execlab_error.
 *
 * Later releases only add to it, and no struct but ExeclabReport ever grows. Counters and injection
 * points come and go with the engine's code, so find them by name and never keep their numbers.
 */
#ifndef EXECLAB_H
#define EXECLAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ExeclabEngine ExeclabEngine;
typedef struct ExeclabConnection ExeclabConnection;
typedef struct ExeclabStatement ExeclabStatement;
typedef struct ExeclabPortal ExeclabPortal;

/* An error or a notice. Only the library makes one, and later releases may add fields. */
typedef struct ExeclabReport {
    const char *severity; /* "ERROR", "FATAL", "WARNING" or "NOTICE". */
    const char *sqlstate;
    const char *message;
    const char *detail; /* These three may be NULL. */
    const char *hint;
    const char *context;
    int position; /* The character in the SQL text, counted from 1; 0 for none. */

    /* What the error is about, as for a violated constraint. Each may be NULL. */
    const char *schema_name;
    const char *table_name;
    const char *column_name;
    const char *constraint_name;
} ExeclabReport;

const char *execlab_version(void);

/* A good stack for a thread that runs SQL. A smaller one only lowers the limit on nesting. */
#define EXECLAB_STACK_SIZE ((size_t)64 * 1024 * 1024)

/* Engines and connections. `settings` is NULL, or "name=value" strings that end with NULL. */

/*
 * Opens the database in `data_directory`, or a temporary one if that is NULL. On failure, returns
 * NULL and a report that the caller frees with execlab_free_report.
 */
ExeclabEngine *execlab_open(const char *data_directory, const char *const *settings,
                            ExeclabReport **error);

/* Call it after the last execlab_disconnect. These two, and execlab_free_report, accept NULL. */
void execlab_close(ExeclabEngine *engine);

/* Connects as `user`, or as postgres if that is NULL. Fails as execlab_open does. */
ExeclabConnection *execlab_connect(ExeclabEngine *engine, const char *user,
                                   const char *const *settings, ExeclabReport **error);

/* Rolls back an open transaction. */
void execlab_disconnect(ExeclabConnection *connection);

void execlab_free_report(ExeclabReport *report);

/* The last failure. It lasts until the next one. */
const ExeclabReport *execlab_error(const ExeclabConnection *connection);

/* 'I' outside a transaction block, 'T' in one, 'E' in one that has failed. */
char execlab_transaction_status(const ExeclabConnection *connection);

/* The number that pg_backend_pid() and pg_locks give for this connection. */
int execlab_process_id(const ExeclabConnection *connection);

/* What SHOW would give, or NULL for an unknown name. It lasts until the next call. */
const char *execlab_setting(ExeclabConnection *connection, const char *name);

/* Notices and COPY. A callback must not call the library on the same connection. */

typedef void (*ExeclabNoticeCallback)(void *context, const ExeclabReport *notice);
void execlab_on_notice(ExeclabConnection *connection, ExeclabNoticeCallback callback,
                       void *context);

typedef struct ExeclabCopyCallbacks {
    /* A COPY is starting: FROM STDIN if `is_input`, else TO STDOUT. */
    void (*begin)(void *context, bool is_input, int column_count);

    /*
     * Lends the next piece of input, cut anywhere, and returns its length, or 0 at the end. To
     * fail the COPY, it returns -1 and points *data at the reason.
     */
    ptrdiff_t (*read)(void *context, const char **data);

    /* Takes one line of output. Returns false to fail the COPY. */
    bool (*write)(void *context, const char *data, size_t length);
} ExeclabCopyCallbacks;

void execlab_on_copy(ExeclabConnection *connection, const ExeclabCopyCallbacks *callbacks,
                     void *context);

/* Statements and portals. The name "" is the unnamed one, which the next of its kind replaces. */

/*
 * Prepares one statement, or none for empty text. A parameter whose type OID is 0 or not given
 * is inferred. The names are those of PREPARE and DEALLOCATE. Its locks last until the next sync.
 */
ExeclabStatement *execlab_prepare(ExeclabConnection *connection, const char *name, const char *sql,
                                  const uint32_t *parameter_types, int parameter_count);

/* Both fail if there is none of that name. */
ExeclabStatement *execlab_find_statement(ExeclabConnection *connection, const char *name);
ExeclabPortal *execlab_find_portal(ExeclabConnection *connection, const char *name);

/* Both do nothing if there is none of that name. */
void execlab_close_statement(ExeclabConnection *connection, const char *name);
void execlab_close_portal(ExeclabConnection *connection, const char *name);

int execlab_parameter_count(const ExeclabStatement *statement);
uint32_t execlab_parameter_type(const ExeclabStatement *statement, int parameter);

typedef struct ExeclabColumn {
    const char *name;
    uint32_t type; /* PostgreSQL's OID, typmod and typlen. */
    int32_t type_modifier;
    int16_t type_length;
} ExeclabColumn;

/* Both return the number of columns, or -1 for a statement that returns no rows. */
int execlab_describe_statement(const ExeclabStatement *statement, const ExeclabColumn **columns);
int execlab_describe_portal(const ExeclabPortal *portal, const ExeclabColumn **columns);

typedef enum ExeclabFormat {
    EXECLAB_TEXT,
    EXECLAB_BINARY, /* PostgreSQL's wire format. */
} ExeclabFormat;

typedef struct ExeclabValue {
    const char *data; /* NULL for SQL's NULL. A result in text also ends in a zero byte. */
    size_t length;
    ExeclabFormat format;
} ExeclabValue;

/* Copies the parameters. The portal ends with its transaction, or when replaced or closed. */
ExeclabPortal *execlab_bind(ExeclabConnection *connection, const char *portal_name,
                            ExeclabStatement *statement, const ExeclabValue *parameters,
                            int parameter_count);

typedef enum ExeclabStep {
    EXECLAB_ROW,
    EXECLAB_DONE,
    EXECLAB_FAILED,
} ExeclabStep;

/* Runs until the next row. After EXECLAB_FAILED the portal is gone. */
ExeclabStep execlab_step(ExeclabPortal *portal);

/* A column of the current row. It lasts until the next step, which fails if this did. */
ExeclabValue execlab_value(ExeclabPortal *portal, int column, ExeclabFormat format);

/* Tells a value that failed, for want of memory, from a NULL. */
bool execlab_has_failed(const ExeclabPortal *portal);

/* After EXECLAB_DONE: "UPDATE 1", or "" for an empty statement; and the number in that tag. */
const char *execlab_command_tag(ExeclabPortal *portal);
uint64_t execlab_row_count(const ExeclabPortal *portal);

/* Outside a transaction block, commits what was done since the last sync. */
bool execlab_sync(ExeclabConnection *connection);

/* Fails the transaction as an error would, for a fault that the caller found itself. */
void execlab_abort(ExeclabConnection *connection);

/* Called for each statement of a query, to step its portal. What it leaves is run unseen. */
typedef void (*ExeclabQueryCallback)(void *context, ExeclabPortal *portal);

/*
 * Runs any number of statements as one implicit transaction, and stops at the first failure. The
 * last one's EXECLAB_DONE comes only after the commit. `callback` may be NULL.
 */
bool execlab_query(ExeclabConnection *connection, const char *sql, ExeclabQueryCallback callback,
                   void *context);

/* Counters, numbered from 0. The name is NULL past the last. */

const char *execlab_counter_name(int counter);
uint64_t execlab_counter_last(const ExeclabConnection *connection, int counter);
uint64_t execlab_counter_total(const ExeclabConnection *connection, int counter);

/* Control from other threads. */

/* Fails the running statement, if any, with 57014. Safe in a signal handler. */
void execlab_cancel(ExeclabConnection *connection);

/* Fails the running statement and every later one with 57P01. */
void execlab_terminate(ExeclabConnection *connection);

/* Whether it waits for a lock that has not been granted yet. */
bool execlab_is_blocked(ExeclabConnection *connection);

/* Injection points, numbered from 0. The name is NULL past the last. */
const char *execlab_injection_name(int point);

/*
 * Pauses the connection when it passes the named point, or any if that is NULL, for the
 * `occurrence`-th time from now, counted from 1. Returns false for an unknown name.
 */
bool execlab_injection_arm(ExeclabConnection *connection, const char *name, int occurrence);

/* The point where it is paused, or NULL. */
const char *execlab_injection_paused_at(ExeclabConnection *connection);

/* Lets a paused connection go on, with whatever was armed meanwhile; else disarms it. */
void execlab_injection_resume(ExeclabConnection *connection);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
