/* settings_table.c: one row for each setting. The strategies' rows come from strategies.def. */
#include "engine/base/settings_table.h"

#include "engine/base/strategies.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists and initializers.
static const SettingChoice PRESETS[PRESET_COUNT] = {
    {.name = "pg13", .description = "what PostgreSQL 13 does"},
    {.name = "pg14", .description = "what PostgreSQL 14 does"},
    {.name = "pg16", .description = "what PostgreSQL 16 does"},
    {.name = "pg18", .description = "what PostgreSQL 18 does"},
    {.name = "best", .description = "every default"},
};

/* Sets of presets, with a bit for each in the order above. */
enum { NO_PRESET = 0, PG13 = 1, PG14 = 2, PG16 = 4, PG18 = 8, BEST = 16, ALL_PRESETS = 31 };

/* The low byte sums a strategy's sets and the rest counts their members, to catch any overlap. */
#define MEMBERS(set) (!!((set) & PG13) + !!((set) & PG14) + !!((set) & PG16) + !!((set) & PG18) + \
    !!((set) & BEST))
#define VALUE(identifier, name, presets, description) (presets) + (MEMBERS(presets) << 8) +
#define UNSAFE_VALUE VALUE
#define STRATEGY(name, Type, study, scope, values) \
    static_assert((values 0) == ALL_PRESETS + (PRESET_COUNT << 8), \
                  "each preset must take exactly one value of " #name);
#define NUMBER_STRATEGY(...)
#include "engine/base/strategies.def"
#undef VALUE
#undef UNSAFE_VALUE
#undef STRATEGY
#undef NUMBER_STRATEGY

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

static const SettingChoice REPLICATION_ROLES[] = {
    [REPLICATION_ROLE_ORIGIN] = {.name = "origin"},
    [REPLICATION_ROLE_REPLICA] = {.name = "replica"},
    [REPLICATION_ROLE_LOCAL] = {.name = "local"},
};

static const SettingChoice XML_OPTIONS[] = {{.name = "content"}, {.name = "document"}};
static const SettingChoice UTF8[] = {{.name = "UTF8"}, {.name = "UNICODE"}, {.name = "SQL_ASCII"}};
static const SettingChoice ON[] = {{.name = "on"}, {.name = "true"}};
static const SettingChoice OFF[] = {{.name = "off"}, {.name = "false"}};
static const SettingChoice ZERO[] = {{.name = "0"}};
static const SettingChoice UNUSED_HERE[] = {{.name = "unused"}};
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
    .kind = (of_kind), .offset = offsetof(SettingValues, field), .default_value = (initially)
#define PLAIN(field, kind, initially) .name = #field, FIELD(field, kind, initially)
#define FIXED(text, table) .name = (text), .kind = SETTING_FIXED, CHOICES(table)
#define IGNORED(text, table) FIXED(text, table), .is_ignored = true
#define IGNORED_AT_START(text, table) IGNORED(text, table), .is_server = true

#define ANY_TIME .is_server = false
#define SHAPES_PLANS .shapes_plans = true
#define AT_SERVER_START .is_server = true
#define BY_PRESET(pg13, pg14, pg16, pg18, best) {#pg13, #pg14, #pg16, #pg18, #best}
#define VALUE(identifier, text, in_presets, about) \
    {.name = (text), .presets = (in_presets), .description = (about)},
#define UNSAFE_VALUE(identifier, text, in_presets, about) \
    {.name = (text), .presets = (in_presets), .description = (about), .is_unsafe = true},
#define STRATEGY_FIELD(field, of_study) .name = "execlab." #field, .study = (of_study), \
    .offset = offsetof(SettingValues, strategies[STRATEGY_##field])
#define STRATEGY(field, Type, study, scope, values) \
    {STRATEGY_FIELD(field, study), .kind = SETTING_CHOICE, scope, \
        .choices = (const SettingChoice[]){values}, \
        .choice_count = sizeof((SettingChoice[]){values}) / sizeof(SettingChoice)},
#define NUMBER_STRATEGY(field, study, at_most, by_preset, about) \
    {STRATEGY_FIELD(field, study), .kind = SETTING_INTEGER, .maximum = (at_most), \
        .preset_values = by_preset, .description = (about)},

static const Setting SETTINGS[] = {
    {.name = "execlab.preset", .kind = SETTING_PRESET, .study = "all", .default_value = "best",
        CHOICES(PRESETS)},
#include "engine/base/strategies.def"

    {PLAIN(plan_cache_mode, SETTING_CHOICE, "auto"), CHOICES(PLAN_CACHE_MODES)},
    {PLAIN(enable_partition_pruning, SETTING_BOOLEAN, "on"), .shapes_plans = true},
    {PLAIN(shared_buffers, SETTING_PAGES, "128MB"), .minimum = 16, .maximum = INT_MAX / 128,
        .is_server = true},
    {.name = "execlab.memory_limit", FIELD(memory_limit, SETTING_PAGES, "0"), .maximum = INT_MAX,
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
    {PLAIN(session_replication_role, SETTING_CHOICE, "origin"), CHOICES(REPLICATION_ROLES),
        .needs_superuser = true},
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

    /* PostgreSQL's tuning settings. Each shows what holds here. */
    {IGNORED("backend_flush_after", ZERO)},
    {IGNORED("commit_delay", ZERO)},
    {IGNORED("commit_siblings", UNUSED_HERE)},
    {IGNORED("compute_query_id", OFF)},
    {IGNORED("constraint_exclusion", OFF)},
    {IGNORED("cpu_index_tuple_cost", UNUSED_HERE)},
    {IGNORED("cpu_operator_cost", UNUSED_HERE)},
    {IGNORED("cpu_tuple_cost", UNUSED_HERE)},
    {IGNORED("cursor_tuple_fraction", UNUSED_HERE)},
    {IGNORED("debug_parallel_query", OFF)},
    {IGNORED("default_statistics_target", UNUSED_HERE)},
    {IGNORED("effective_cache_size", UNUSED_HERE)},
    {IGNORED("effective_io_concurrency", ZERO)},
    {IGNORED("enable_async_append", OFF)},
    {IGNORED("enable_bitmapscan", OFF)},
    {IGNORED("enable_distinct_reordering", OFF)},
    {IGNORED("enable_gathermerge", OFF)},
    {IGNORED("enable_group_by_reordering", OFF)},
    {IGNORED("enable_hashagg", ON)},
    {IGNORED("enable_hashjoin", ON)},
    {IGNORED("enable_incremental_sort", ON)},
    {IGNORED("enable_indexonlyscan", OFF)},
    {IGNORED("enable_indexscan", ON)},
    {IGNORED("enable_material", ON)},
    {IGNORED("enable_memoize", OFF)},
    {IGNORED("enable_mergejoin", OFF)},
    {IGNORED("enable_nestloop", ON)},
    {IGNORED("enable_parallel_append", OFF)},
    {IGNORED("enable_parallel_hash", OFF)},
    {IGNORED("enable_partitionwise_aggregate", OFF)},
    {IGNORED("enable_partitionwise_join", OFF)},
    {IGNORED("enable_presorted_aggregate", OFF)},
    {IGNORED("enable_self_join_elimination", OFF)},
    {IGNORED("enable_seqscan", ON)},
    {IGNORED("enable_sort", ON)},
    {IGNORED("enable_tidscan", ON)},
    {IGNORED("force_parallel_mode", OFF)},
    {IGNORED("from_collapse_limit", UNUSED_HERE)},
    {IGNORED("geqo", OFF)},
    {IGNORED("geqo_effort", UNUSED_HERE)},
    {IGNORED("geqo_threshold", UNUSED_HERE)},
    {IGNORED("hash_mem_multiplier", UNUSED_HERE)},
    {IGNORED("io_combine_limit", UNUSED_HERE)},
    {IGNORED("jit", OFF)},
    {IGNORED("jit_above_cost", UNUSED_HERE)},
    {IGNORED("jit_inline_above_cost", UNUSED_HERE)},
    {IGNORED("jit_optimize_above_cost", UNUSED_HERE)},
    {IGNORED("join_collapse_limit", UNUSED_HERE)},
    {IGNORED("log_duration", OFF)},
    {IGNORED("log_lock_waits", OFF)},
    {IGNORED("log_min_duration_statement", UNUSED_HERE)},
    {IGNORED("log_min_messages", UNUSED_HERE)},
    {IGNORED("log_statement", UNUSED_HERE)},
    {IGNORED("log_temp_files", UNUSED_HERE)},
    {IGNORED("maintenance_io_concurrency", ZERO)},
    {IGNORED("maintenance_work_mem", UNLIMITED)},
    {IGNORED("max_parallel_maintenance_workers", ZERO)},
    {IGNORED("max_parallel_workers", ZERO)},
    {IGNORED("max_parallel_workers_per_gather", ZERO)},
    {IGNORED("max_stack_depth", UNUSED_HERE)},
    {IGNORED("min_parallel_index_scan_size", UNUSED_HERE)},
    {IGNORED("min_parallel_table_scan_size", UNUSED_HERE)},
    {IGNORED("parallel_leader_participation", OFF)},
    {IGNORED("parallel_setup_cost", UNUSED_HERE)},
    {IGNORED("parallel_tuple_cost", UNUSED_HERE)},
    {IGNORED("random_page_cost", UNUSED_HERE)},
    {IGNORED("seq_page_cost", UNUSED_HERE)},
    {IGNORED("synchronize_seqscans", OFF)},
    {IGNORED("temp_buffers", UNUSED_HERE)},
    {IGNORED("temp_file_limit", UNLIMITED)},
    {IGNORED("track_counts", OFF)},
    {IGNORED("track_io_timing", OFF)},
    {IGNORED("vacuum_buffer_usage_limit", UNUSED_HERE)},
    {IGNORED("vacuum_cost_delay", ZERO)},
    {IGNORED("vacuum_cost_limit", UNUSED_HERE)},
    {IGNORED("vacuum_freeze_min_age", UNUSED_HERE)},
    {IGNORED("vacuum_freeze_table_age", UNUSED_HERE)},
    {IGNORED("wal_compression", OFF)},
    {IGNORED("work_mem", UNLIMITED)},

    {IGNORED_AT_START("autovacuum", OFF)},
    {IGNORED_AT_START("checkpoint_completion_target", UNUSED_HERE)},
    {IGNORED_AT_START("checkpoint_timeout", UNUSED_HERE)},
    {IGNORED_AT_START("full_page_writes", UNUSED_HERE)},
    {IGNORED_AT_START("huge_pages", UNUSED_HERE)},
    {IGNORED_AT_START("max_locks_per_transaction", UNLIMITED)},
    {IGNORED_AT_START("max_wal_size", UNUSED_HERE)},
    {IGNORED_AT_START("max_worker_processes", ZERO)},
    {IGNORED_AT_START("min_wal_size", UNUSED_HERE)},
    {IGNORED_AT_START("wal_buffers", UNUSED_HERE)},
    {IGNORED_AT_START("wal_level", UNUSED_HERE)},
};
// NOLINTEND(bugprone-macro-parentheses)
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
    for (int i = 0; i < strategy->choice_count; i++) {
        if (strategy->choices[i].presets & (1U << preset)) {
            return strategy->choices[i].name;
        }
    }
    return strategy->preset_values[preset];
}

const char *setting_default(const Setting *setting)
{
    bool follows_presets = setting->default_value == NULL && setting->study != NULL;
    return follows_presets ? setting_value_in_preset(setting, PRESET_COUNT - 1)
                           : setting->default_value;
}
