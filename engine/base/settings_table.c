/* settings_table.c: one row for each setting and each of its values, and the presets. */
#include "engine/base/settings_table.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

// clang-format off
static const SettingChoice MODIFY_PLAN[] = {
    [MODIFY_PLAN_PER_PARTITION] = {.name = "per_partition",
        .description = "a subplan for each leaf; UPDATE and DELETE do not prune at run time"},
    [MODIFY_PLAN_SINGLE_SUBPLAN] = {.name = "single_subplan",
        .description = "one Append under the UPDATE or DELETE, pruned at run time"},
};

static const SettingChoice RESULT_RELATIONS[] = {
    [RESULT_RELATIONS_EAGER] = {.name = "eager",
        .description = "build every result relation at start-up"},
    [RESULT_RELATIONS_UNPRUNED] = {.name = "unpruned",
        .description = "build those that survive start-up pruning"},
    [RESULT_RELATIONS_LAZY] = {.name = "lazy",
        .description = "build one when its first row arrives"},
};

static const SettingChoice RESULT_LOOKUP[] = {
    [RESULT_LOOKUP_OID_HASH] = {.name = "oid_hash",
        .description = "rows carry a table OID, and each execution builds a map"},
    [RESULT_LOOKUP_ORDINAL] = {.name = "ordinal",
        .description = "the scan emits the leaf's position, so there is no map"},
};

static const SettingChoice PLAN_LOCKING[] = {
    [PLAN_LOCKING_ALL] = {.name = "all",
        .description = "lock every relation in the plan"},
    [PLAN_LOCKING_ON_OPEN] = {.name = "on_open", .is_unsafe = true,
        .description = "lock a leaf when it is opened, with no second validity check"},
    [PLAN_LOCKING_AFTER_PRUNING] = {.name = "after_pruning",
        .description = "prune, lock the survivors, check validity again"},
};

static const SettingChoice PERMISSION_CHECK[] = {
    [PERMISSION_CHECK_RANGE_TABLE] = {.name = "range_table",
        .description = "visit every entry of the range table"},
    [PERMISSION_CHECK_NAMED_ONLY] = {.name = "named_only",
        .description = "visit a short list of the tables that the statement names"},
    [PERMISSION_CHECK_DEFERRED] = {.name = "deferred",
        .description = "check a table when it, or a leaf of it, is first opened"},
};

static const SettingChoice LOCK_RELEASE[] = {
    [LOCK_RELEASE_TABLE_SCAN] = {.name = "table_scan",
        .description = "walk every slot of the private lock table, which never shrinks"},
    [LOCK_RELEASE_HELD_LIST] = {.name = "held_list",
        .description = "walk a list of the locks held"},
};

static const SettingChoice RUN_STATE[] = {
    [RUN_STATE_DENSE] = {.name = "dense",
        .description = "arrays and bitmaps sized by the plan, set up for each execution"},
    [RUN_STATE_SPARSE] = {.name = "sparse",
        .description = "state only for the relations that the execution touches"},
};

static const SettingChoice GENERIC_COST[] = {
    [GENERIC_COST_ALL_LEAVES] = {.name = "all_leaves",
        .description = "price a generic plan as if no leaf were pruned"},
    [GENERIC_COST_PRUNED] = {.name = "pruned",
        .description = "price a generic plan by the leaves expected to survive"},
};

static const SettingChoice INDEX_ANCESTORS[] = {
    [INDEX_ANCESTORS_CATALOG] = {.name = "catalog",
        .description = "probe pg_inherits for each index and level"},
    [INDEX_ANCESTORS_CACHED_LIST] = {.name = "cached_list",
        .description = "cache the whole list; re-parenting invalidates the subtree"},
    [INDEX_ANCESTORS_PARENT_LINK] = {.name = "parent_link",
        .description = "cache only the parent; re-parenting invalidates one entry"},
};

static const SettingChoice FK_LOOKUP[] = {
    [FK_LOOKUP_SEQSCAN] = {.name = "seqscan",
        .description = "read all of pg_constraint"},
    [FK_LOOKUP_RANGE] = {.name = "range",
        .description = "one index scan from the lowest OID in the list to the highest"},
    [FK_LOOKUP_BLOOM_RANGE] = {.name = "bloom_range",
        .description = "that range scan, with a Bloom filter before the list"},
    [FK_LOOKUP_BLOOM_ALL] = {.name = "bloom_all",
        .description = "scan every foreign key, with a Bloom filter before the list"},
    [FK_LOOKUP_PROBE] = {.name = "probe",
        .description = "one index probe for each table in the list"},
};

static const SettingChoice CASCADE_LOOKUP[] = {
    [CASCADE_LOOKUP_WHOLE_LIST] = {.name = "whole_list",
        .description = "look up the whole, growing list at each level"},
    [CASCADE_LOOKUP_NEW_ONLY] = {.name = "new_only",
        .description = "look up only the tables that the last level added"},
};

static const SettingChoice DROP_BUFFERS[] = {
    [DROP_BUFFERS_PER_RELATION] = {.name = "per_relation",
        .description = "one pass over the pool for each relation"},
    [DROP_BUFFERS_BSEARCH] = {.name = "bsearch",
        .description = "one pass for the batch, with a binary search"},
    [DROP_BUFFERS_BSEARCH_MEMCMP] = {.name = "bsearch_memcmp",
        .description = "the same, comparing with memcmp"},
    [DROP_BUFFERS_THRESHOLD] = {.name = "threshold",
        .description = "one pass; binary search only above drop_threshold relations"},
    [DROP_BUFFERS_OWN_PAGES] = {.name = "own_pages",
        .description = "look up each block of the relation's known size"},
};

static const SettingChoice SYNC_FORGET[] = {
    [SYNC_FORGET_SCAN_FLAG] = {.name = "scan_flag",
        .description = "scan the pending table and flag the matches"},
    [SYNC_FORGET_SCAN_DELETE] = {.name = "scan_delete",
        .description = "scan the pending table and remove the matches"},
    [SYNC_FORGET_BY_SEGMENT] = {.name = "by_segment",
        .description = "one look-up for each segment"},
    [SYNC_FORGET_BY_RELATION] = {.name = "by_relation",
        .description = "one look-up for the relation"},
};

static const SettingChoice SYNC_WITHOUT_FSYNC[] = {
    [SYNC_WITHOUT_FSYNC_QUEUE] = {.name = "queue",
        .description = "queue and keep sync requests even with fsync off"},
    [SYNC_WITHOUT_FSYNC_CHECKPOINTER_DROPS] = {.name = "checkpointer_drops",
        .description = "with fsync off, the checkpointer discards them"},
    [SYNC_WITHOUT_FSYNC_BACKEND_SKIPS] = {.name = "backend_skips",
        .description = "with fsync off, connections do not send them"},
};

enum { PG13, PG14, PG16, PG18, BEST };

static const SettingChoice PRESETS[] = {
    [PG13] = {.name = "pg13", .description = "what PostgreSQL 13 does"},
    [PG14] = {.name = "pg14", .description = "what PostgreSQL 14 does"},
    [PG16] = {.name = "pg16", .description = "what PostgreSQL 16 does"},
    [PG18] = {.name = "pg18", .description = "what PostgreSQL 18 does"},
    [BEST] = {.name = "best", .description = "every default"},
};

/* A preset takes the first row that covers it, and the default where none does. */
static const struct {
    const char *name;
    const char *value;
    int last_preset;
} RELEASE_VALUES[] = {
    {"execlab.modify_plan",      "per_partition", PG13},
    {"execlab.result_relations", "eager",         PG16},
    {"execlab.result_relations", "unpruned",      PG18},
    {"execlab.result_lookup",    "oid_hash",      PG18},
    {"execlab.plan_locking",     "all",           PG18},
    {"execlab.permission_check", "range_table",   PG14},
    {"execlab.permission_check", "named_only",    PG18},
    {"execlab.lock_release",     "table_scan",    PG18},
    {"execlab.run_state",        "dense",         PG18},
    {"execlab.fast_path_slots",  "16",            PG16},
    {"execlab.generic_cost",     "all_leaves",    PG18},
    {"execlab.index_ancestors",  "catalog",       PG18},
    {"execlab.fk_lookup",        "seqscan",       PG18},
    {"execlab.cascade_lookup",   "whole_list",    PG18},
    {"execlab.drop_buffers",     "threshold",     PG18},
    {"execlab.sync_forget",      "by_segment",    PG18},
};

static const SettingChoice PLAN_CACHE_MODES[] = {
    [PLAN_CACHE_AUTO] = {.name = "auto"},
    [PLAN_CACHE_FORCE_GENERIC] = {.name = "force_generic_plan"},
    [PLAN_CACHE_FORCE_CUSTOM] = {.name = "force_custom_plan"},
};

static const SettingChoice SEVERITIES[] = {
    [SEVERITY_DEBUG] = {.name = "debug"},
    [SEVERITY_LOG] = {.name = "log"},
    [SEVERITY_NOTICE] = {.name = "notice"},
    [SEVERITY_WARNING] = {.name = "warning"},
    [SEVERITY_ERROR] = {.name = "error"},
};

static const SettingChoice ISOLATION_LEVELS[] = {
    [ISOLATION_READ_COMMITTED] = {.name = "read committed"},
    [ISOLATION_REPEATABLE_READ] = {.name = "repeatable read"},
};

static const SettingChoice XML_OPTIONS[] = {{.name = "content"}, {.name = "document"}};
static const SettingChoice UTF8[] = {
    {.name = "UTF8"}, {.name = "UTF-8"}, {.name = "UNICODE"}, {.name = "SQL_ASCII"}};
static const SettingChoice ON[] = {{.name = "on"}, {.name = "true"}};
static const SettingChoice OFF[] = {{.name = "off"}, {.name = "false"}};
static const SettingChoice ZERO[] = {{.name = "0"}};
static const SettingChoice UNLIMITED[] = {{.name = "unlimited"}};
static const SettingChoice EMPTY[] = {{.name = ""}};
static const SettingChoice HEAP[] = {{.name = "heap"}};
static const SettingChoice ISO_DATES[] = {{.name = "ISO, MDY"}, {.name = "ISO"}, {.name = "ISO, YMD"}};
static const SettingChoice INTERVAL_STYLE[] = {{.name = "postgres"}};
static const SettingChoice UTC[] = {{.name = "UTC"}, {.name = "Etc/UTC"}, {.name = "GMT"}};
static const SettingChoice SHORTEST_FLOATS[] = {{.name = "1"}, {.name = "2"}, {.name = "3"}};
static const SettingChoice VERSION[] = {{.name = "15.0 (execlab " EXECLAB_VERSION ")"}};
static const SettingChoice VERSION_NUMBER[] = {{.name = "150000"}};

#define CHOICES(table) .choices = (table), .choice_count = ARRAY_LENGTH(table)
#define FIELD(field, of_kind, initially) \
    .kind = (of_kind), .offset = offsetof(Settings, field), .default_value = (initially)
#define PLAIN(field, kind, initially) .name = #field, FIELD(field, kind, initially)
#define STRATEGY(of_study, field, table, initially) \
    .name = "execlab." #field, .study = (of_study), FIELD(field, SETTING_CHOICE, initially), \
    CHOICES(table)
#define NUMBER_STRATEGY(of_study, field, initially) \
    .name = "execlab." #field, .study = (of_study), FIELD(field, SETTING_INTEGER, initially)
#define FIXED(text, table) .name = (text), .kind = SETTING_FIXED, CHOICES(table)
#define IGNORED(text, table) FIXED(text, table), .is_ignored = true

static const Setting SETTINGS[] = {
    {.name = "execlab.preset", .kind = SETTING_PRESET, .study = "all", .default_value = "best",
        CHOICES(PRESETS)},
    {STRATEGY("partitions", modify_plan, MODIFY_PLAN, "single_subplan"), .shapes_plans = true},
    {STRATEGY("partitions", result_relations, RESULT_RELATIONS, "lazy")},
    {STRATEGY("partitions", result_lookup, RESULT_LOOKUP, "ordinal")},
    {STRATEGY("partitions", plan_locking, PLAN_LOCKING, "after_pruning")},
    {STRATEGY("partitions", permission_check, PERMISSION_CHECK, "deferred")},
    {STRATEGY("partitions", lock_release, LOCK_RELEASE, "held_list")},
    {STRATEGY("partitions", run_state, RUN_STATE, "sparse")},
    {NUMBER_STRATEGY("partitions", fast_path_slots, "64"), .maximum = 16384,
        .description = "how many weak locks a connection can hold outside the shared table"},
    {STRATEGY("partitions", generic_cost, GENERIC_COST, "pruned"), .shapes_plans = true},
    {STRATEGY("upsert", index_ancestors, INDEX_ANCESTORS, "parent_link"), .is_server = true},
    {STRATEGY("truncate-fk", fk_lookup, FK_LOOKUP, "probe")},
    {STRATEGY("truncate-fk", cascade_lookup, CASCADE_LOOKUP, "new_only")},
    {STRATEGY("drop-tables", drop_buffers, DROP_BUFFERS, "own_pages")},
    {NUMBER_STRATEGY("drop-tables", drop_threshold, "20"), .maximum = INT_MAX,
        .description = "the largest batch that drop_buffers = threshold searches linearly"},
    {STRATEGY("sync-queue", sync_forget, SYNC_FORGET, "by_relation"), .is_server = true},
    {STRATEGY("sync-queue", sync_without_fsync, SYNC_WITHOUT_FSYNC, "queue"), .is_server = true},

    {PLAIN(plan_cache_mode, SETTING_CHOICE, "auto"), CHOICES(PLAN_CACHE_MODES)},
    {PLAIN(enable_partition_pruning, SETTING_BOOLEAN, "on"), .shapes_plans = true},
    {PLAIN(shared_buffers, SETTING_PAGES, "128MB"), .minimum = 16, .maximum = INT_MAX / 128,
        .is_server = true},
    {PLAIN(max_connections, SETTING_INTEGER, "256"), .minimum = 1, .maximum = 4096,
        .is_server = true},
    {PLAIN(fsync, SETTING_BOOLEAN, "off"), .is_server = true},
    {PLAIN(synchronous_commit, SETTING_BOOLEAN, "on")},
    {PLAIN(deadlock_timeout, SETTING_MILLISECONDS, "1s"), .minimum = 1, .maximum = INT_MAX},
    {PLAIN(lock_timeout, SETTING_MILLISECONDS, "0"), .maximum = INT_MAX},
    {PLAIN(statement_timeout, SETTING_MILLISECONDS, "0"), .maximum = INT_MAX},
    {PLAIN(client_min_messages, SETTING_CHOICE, "notice"), CHOICES(SEVERITIES)},
    {PLAIN(default_transaction_isolation, SETTING_CHOICE, "read committed"),
        CHOICES(ISOLATION_LEVELS)},
    {PLAIN(search_path, SETTING_STRING, "\"$user\", public"), .shapes_plans = true},
    {PLAIN(application_name, SETTING_STRING, "")},
    {PLAIN(check_function_bodies, SETTING_BOOLEAN, "on")},
    {PLAIN(row_security, SETTING_BOOLEAN, "on")},
    {PLAIN(xmloption, SETTING_CHOICE, "content"), CHOICES(XML_OPTIONS)},

    {FIXED("client_encoding", UTF8)},
    {FIXED("DateStyle", ISO_DATES)},
    {FIXED("default_table_access_method", HEAP)},
    {FIXED("default_tablespace", EMPTY)},
    {FIXED("default_transaction_read_only", OFF)},
    {FIXED("default_with_oids", OFF)},
    {FIXED("extra_float_digits", SHORTEST_FLOATS)},
    {FIXED("idle_in_transaction_session_timeout", ZERO)},
    {FIXED("integer_datetimes", ON)},
    {FIXED("IntervalStyle", INTERVAL_STYLE)},
    {FIXED("server_encoding", UTF8)},
    {FIXED("server_version", VERSION)},
    {FIXED("server_version_num", VERSION_NUMBER)},
    {FIXED("standard_conforming_strings", ON)},
    {FIXED("TimeZone", UTC)},
    {FIXED("transaction_timeout", ZERO)},

    {IGNORED("constraint_exclusion", OFF)},
    {IGNORED("enable_bitmapscan", OFF)},
    {IGNORED("enable_hashagg", ON)},
    {IGNORED("enable_hashjoin", ON)},
    {IGNORED("enable_indexonlyscan", OFF)},
    {IGNORED("enable_indexscan", ON)},
    {IGNORED("enable_material", ON)},
    {IGNORED("enable_memoize", OFF)},
    {IGNORED("enable_mergejoin", OFF)},
    {IGNORED("enable_nestloop", ON)},
    {IGNORED("enable_partitionwise_aggregate", OFF)},
    {IGNORED("enable_partitionwise_join", OFF)},
    {IGNORED("enable_seqscan", ON)},
    {IGNORED("enable_sort", ON)},
    {IGNORED("jit", OFF)},
    {IGNORED("max_parallel_workers_per_gather", ZERO)},
    {IGNORED("work_mem", UNLIMITED)},
};
// clang-format on

const Setting *setting_at(int position)
{
    return position < ARRAY_LENGTH(SETTINGS) ? &SETTINGS[position] : NULL;
}

const Setting *setting_find(const char *name)
{
    for (int i = 0; i < ARRAY_LENGTH(SETTINGS); i++) {
        if (strcasecmp(SETTINGS[i].name, name) == 0) {
            return &SETTINGS[i];
        }
    }
    return NULL;
}

const char *setting_value_in_preset(const Setting *strategy, int preset)
{
    for (int i = 0; i < ARRAY_LENGTH(RELEASE_VALUES); i++) {
        bool covers = preset <= RELEASE_VALUES[i].last_preset;
        if (covers && strcmp(RELEASE_VALUES[i].name, strategy->name) == 0) {
            return RELEASE_VALUES[i].value;
        }
    }
    return strategy->default_value;
}
