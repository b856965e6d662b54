/* settings.h: the settings' values, and SET, RESET and SHOW. In PostgreSQL: GUC. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

enum {
    MAX_STRATEGIES = 48
};

typedef enum PlanCacheMode {
    PLAN_CACHE_AUTO,
    PLAN_CACHE_FORCE_GENERIC,
    PLAN_CACHE_FORCE_CUSTOM,
} PlanCacheMode;

typedef enum IsolationLevel {
    ISOLATION_READ_COMMITTED,
    ISOLATION_REPEATABLE_READ,
} IsolationLevel;

/* A replica fires no triggers, and so enforces no foreign keys. */
typedef enum ReplicationRole {
    REPLICATION_ROLE_ORIGIN,
    REPLICATION_ROLE_REPLICA,
    REPLICATION_ROLE_LOCAL,
} ReplicationRole;

/* Plain values, so that a transaction can save and restore them all by assignment. */
typedef struct Settings {
    int strategies[MAX_STRATEGIES]; /* Read through strategies.h. */

    PlanCacheMode plan_cache_mode;
    bool enable_partition_pruning;
    int shared_buffers; /* In pages. */
    int memory_limit;   /* Likewise. 0 until the default has been worked out. */
    int max_connections;
    bool fsync;
    bool synchronous_commit;
    int deadlock_timeout; /* In milliseconds, as are the next two, which 0 turns off. */
    int lock_timeout;
    int statement_timeout;
    Severity client_min_messages;
    IsolationLevel default_transaction_isolation;
    ReplicationRole session_replication_role;
    const char *search_path;
    const char *application_name;
    bool check_function_bodies; /* pg_dump sets these three, which nothing here depends on. */
    bool row_security;
    int xmloption;

    Oid role; /* Whose rights apply. SET ROLE changes it, and rolls back like any SET. */
    bool is_superuser;

    /* Differs whenever a setting that shapes plans does, so a cached plan compares one number. */
    uint64_t planning_epoch;
} Settings;

/* What RESET, a rollback and the end of a SET LOCAL go back to. */
typedef struct SettingsHistory {
    Settings defaults;
    bool is_changed; /* In this transaction. The next two hold only then. */
    Settings after_abort;
    Settings after_commit;
    uint64_t last_planning_epoch;
    struct CustomSetting *custom; /* An application's own, each with its history. */
} SettingsHistory;

typedef enum SettingScope {
    SCOPE_SERVER,     /* At start: --set. */
    SCOPE_DEFAULT,    /* At connection: PGOPTIONS. */
    SCOPE_CONNECTION, /* SET */
    SCOPE_TRANSACTION /* SET LOCAL */
} SettingScope;

/* Gives the engine and the connection that starts it the built-in defaults. */
void settings_start(Backend *backend);

/*
 * Sets one setting, or resets it if `value` is NULL. Raises for an unknown name or value, listing
 * the valid ones, and for a missing right. Warns of an unsafe strategy.
 */
void settings_change(Backend *backend, const char *name, const char *value, SettingScope scope);

/* The same for text of the form "name=value". */
void settings_apply(Backend *backend, const char *assignment, SettingScope scope);

void settings_reset_all(Backend *backend);
void settings_change_role(Backend *backend, Oid role, bool is_superuser, SettingScope scope);

/* Whether it is built in, or is an application's own and has been set. */
bool settings_exists(const Backend *backend, const char *name);

/* The text that SHOW gives. Raises for an unknown name. */
const char *settings_show(Backend *backend, Arena *arena, const char *name);

/* Keeps or undoes the changes that the transaction made. */
void settings_end_transaction(Backend *backend, bool is_commit);
