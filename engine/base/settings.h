/* settings.h: every setting's value and declaration. In PostgreSQL: GUC. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/base/strategies.h"

typedef enum PlanCacheMode {
    PLAN_CACHE_AUTO,
    PLAN_CACHE_FORCE_GENERIC,
    PLAN_CACHE_FORCE_CUSTOM,
} PlanCacheMode;

typedef enum IsolationLevel {
    ISOLATION_READ_COMMITTED,
    ISOLATION_REPEATABLE_READ,
} IsolationLevel;

/* Plain values, so that a transaction can save and restore them all by assignment. */
typedef struct Settings {
    ModifyPlanStrategy modify_plan;
    ResultRelationsStrategy result_relations;
    ResultLookupStrategy result_lookup;
    PlanLockingStrategy plan_locking;
    PermissionCheckStrategy permission_check;
    LockReleaseStrategy lock_release;
    RunStateStrategy run_state;
    int fast_path_slots;
    GenericCostStrategy generic_cost;
    IndexAncestorsStrategy index_ancestors;
    FkLookupStrategy fk_lookup;
    CascadeLookupStrategy cascade_lookup;
    DropBuffersStrategy drop_buffers;
    int drop_threshold;
    SyncForgetStrategy sync_forget;
    SyncWithoutFsyncStrategy sync_without_fsync;

    PlanCacheMode plan_cache_mode;
    bool enable_partition_pruning;
    int shared_buffers; /* In pages. */
    int max_connections;
    bool fsync;
    bool synchronous_commit;
    int deadlock_timeout; /* In milliseconds, as are the next two, which 0 turns off. */
    int lock_timeout;
    int statement_timeout;
    Severity client_min_messages;
    IsolationLevel default_transaction_isolation;
    const char *search_path;
    const char *application_name;

    Oid role; /* Whose rights apply. SET ROLE changes it, and rolls back like any SET. */

    /* Differs whenever a setting that shapes plans does, so a cached plan compares one number. */
    uint64_t planning_epoch;
} Settings;
