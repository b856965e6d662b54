/*
 * strategies.h: the rival designs. Each enum is one setting, each of its values one row in
 * settings_table.c and one function in the file named after the setting.
 */
#pragma once

typedef enum ModifyPlanStrategy {
    MODIFY_PLAN_PER_PARTITION,
    MODIFY_PLAN_SINGLE_SUBPLAN,
} ModifyPlanStrategy;

typedef enum ResultRelationsStrategy {
    RESULT_RELATIONS_EAGER,
    RESULT_RELATIONS_UNPRUNED,
    RESULT_RELATIONS_LAZY,
} ResultRelationsStrategy;

typedef enum ResultLookupStrategy {
    RESULT_LOOKUP_OID_HASH,
    RESULT_LOOKUP_ORDINAL,
} ResultLookupStrategy;

typedef enum PlanLockingStrategy {
    PLAN_LOCKING_ALL,
    PLAN_LOCKING_ON_OPEN,
    PLAN_LOCKING_AFTER_PRUNING,
} PlanLockingStrategy;

typedef enum PermissionCheckStrategy {
    PERMISSION_CHECK_RANGE_TABLE,
    PERMISSION_CHECK_NAMED_ONLY,
    PERMISSION_CHECK_DEFERRED,
} PermissionCheckStrategy;

typedef enum LockReleaseStrategy {
    LOCK_RELEASE_TABLE_SCAN,
    LOCK_RELEASE_HELD_LIST,
} LockReleaseStrategy;

typedef enum RunStateStrategy {
    RUN_STATE_DENSE,
    RUN_STATE_SPARSE,
} RunStateStrategy;

typedef enum GenericCostStrategy {
    GENERIC_COST_ALL_LEAVES,
    GENERIC_COST_PRUNED,
} GenericCostStrategy;

typedef enum IndexAncestorsStrategy {
    INDEX_ANCESTORS_CATALOG,
    INDEX_ANCESTORS_CACHED_LIST,
    INDEX_ANCESTORS_PARENT_LINK,
} IndexAncestorsStrategy;

typedef enum FkLookupStrategy {
    FK_LOOKUP_SEQSCAN,
    FK_LOOKUP_RANGE,
    FK_LOOKUP_BLOOM_RANGE,
    FK_LOOKUP_BLOOM_ALL,
    FK_LOOKUP_PROBE,
} FkLookupStrategy;

typedef enum CascadeLookupStrategy {
    CASCADE_LOOKUP_WHOLE_LIST,
    CASCADE_LOOKUP_NEW_ONLY,
} CascadeLookupStrategy;

typedef enum DropBuffersStrategy {
    DROP_BUFFERS_PER_RELATION,
    DROP_BUFFERS_BSEARCH,
    DROP_BUFFERS_BSEARCH_MEMCMP,
    DROP_BUFFERS_THRESHOLD,
    DROP_BUFFERS_OWN_PAGES,
} DropBuffersStrategy;

typedef enum SyncForgetStrategy {
    SYNC_FORGET_SCAN_FLAG,
    SYNC_FORGET_SCAN_DELETE,
    SYNC_FORGET_BY_SEGMENT,
    SYNC_FORGET_BY_RELATION,
} SyncForgetStrategy;

typedef enum SyncWithoutFsyncStrategy {
    SYNC_WITHOUT_FSYNC_QUEUE,
    SYNC_WITHOUT_FSYNC_CHECKPOINTER_DROPS,
    SYNC_WITHOUT_FSYNC_BACKEND_SKIPS,
} SyncWithoutFsyncStrategy;
