/* setting_values.h: the values of the settings, as an engine and each connection hold them. */
#pragma once

#include "engine/base/identifiers.h"
#include "engine/base/sqlstate.h"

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
typedef struct SettingValues {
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
} SettingValues;

/* What RESET, a rollback and the end of a SET LOCAL go back to. */
typedef struct SettingsHistory {
    SettingValues defaults;
    bool is_changed; /* In this transaction. The next two hold only then. */
    SettingValues after_abort;
    SettingValues after_commit;
    uint64_t last_planning_epoch;
    struct CustomSetting *custom; /* An application's own, each with its history. */
} SettingsHistory;
