/* system_views.c: execlab_work, execlab_strategies, pg_settings and pg_locks. */
#include "engine/base/settings.h"
#include "engine/base/settings_table.h"
#include "engine/transaction/lock.h"
#include "executor/functions/function_groups.h"

static const NamedType WORK_COLUMNS[] = {
    {OUTPUT_COLUMN("counter", TYPE_TEXT)},
    {OUTPUT_COLUMN("last", TYPE_INT8)},
    {OUTPUT_COLUMN("total", TYPE_INT8)},
};

static void *list_work(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        Value row[] = {
            value_from_string(counter_name(counter)),
            value_from_integer((int64_t)counters_previous(call->backend, counter)),
            value_from_integer((int64_t)counters_total(call->backend, counter)),
        };
        row_set_add(set, row);
    }
    return set;
}

static const NamedType STRATEGY_COLUMNS[] = {
    {OUTPUT_COLUMN("study", TYPE_TEXT)},      {OUTPUT_COLUMN("setting", TYPE_TEXT)},
    {OUTPUT_COLUMN("value", TYPE_TEXT)},      {OUTPUT_COLUMN("description", TYPE_TEXT)},
    {OUTPUT_COLUMN("safe", TYPE_BOOL)},       {OUTPUT_COLUMN("is_default", TYPE_BOOL)},
    {OUTPUT_COLUMN("is_current", TYPE_BOOL)},
};

static void add_strategy(RowSet *set, const Setting *setting, const SettingChoice *choice,
                         const char *current)
{
    Value row[] = {
        value_from_string(setting->study),
        value_from_string(setting->name),
        value_from_string(choice->name),
        string_or_null(choice->description),
        value_from_boolean(!choice->is_unsafe),
        value_from_boolean(strcmp(choice->name, setting_default(setting)) == 0),
        value_from_boolean(strcmp(choice->name, current) == 0),
    };
    row_set_add(set, row);
}

/* A row for each value of a strategy. One that is a number has a row for its current value. */
static void *list_strategies(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (setting->study == NULL) {
            continue;
        }
        const char *current = settings_show(call->backend, call->arena, setting->name);
        for (int choice = 0; choice < setting->choice_count; choice++) {
            add_strategy(set, setting, &setting->choices[choice], current);
        }
        if (setting->choice_count == 0) {
            SettingChoice number = {.name = current, .description = setting->description};
            add_strategy(set, setting, &number, current);
        }
    }
    return set;
}

static const NamedType SETTING_COLUMNS[] = {
    {OUTPUT_COLUMN("name", TYPE_TEXT)},
    {OUTPUT_COLUMN("setting", TYPE_TEXT)},
    {OUTPUT_COLUMN("context", TYPE_TEXT)},
};

static const char *context_of(const Setting *setting)
{
    if (setting->kind == SETTING_FIXED) {
        return "internal";
    }
    if (setting->is_server) {
        return "postmaster";
    }
    return setting->study != NULL ? "superuser" : "user";
}

static void *list_settings(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        Value row[] = {
            value_from_string(setting->name),
            value_from_string(settings_show(call->backend, call->arena, setting->name)),
            value_from_string(context_of(setting)),
        };
        row_set_add(set, row);
    }
    return set;
}

static const NamedType LOCK_COLUMNS[] = {
    {OUTPUT_COLUMN("locktype", TYPE_TEXT)},
    {OUTPUT_COLUMN("database", TYPE_OID)},
    {OUTPUT_COLUMN("relation", TYPE_OID)},
    {OUTPUT_COLUMN("page", TYPE_INT4)},
    {OUTPUT_COLUMN("tuple", TYPE_INT2)},
    {OUTPUT_COLUMN("virtualxid", TYPE_TEXT)},
    {OUTPUT_COLUMN("transactionid", TYPE_INT8)},
    {OUTPUT_COLUMN("classid", TYPE_OID)},
    {OUTPUT_COLUMN("objid", TYPE_OID)},
    {OUTPUT_COLUMN("objsubid", TYPE_INT2)},
    {OUTPUT_COLUMN("virtualtransaction", TYPE_TEXT)},
    {OUTPUT_COLUMN("pid", TYPE_INT4)},
    {OUTPUT_COLUMN("mode", TYPE_TEXT)},
    {OUTPUT_COLUMN("granted", TYPE_BOOL)},
    {OUTPUT_COLUMN("fastpath", TYPE_BOOL)},
    {OUTPUT_COLUMN("waitstart", TYPE_TIMESTAMPTZ)},
};

/* The places in LOCK_COLUMNS of those that have a meaning here. The rest are NULL. */
enum {
    LOCKS_TYPE = 0,
    LOCKS_RELATION = 2,
    LOCKS_TRANSACTION = 6,
    LOCKS_CLASS,
    LOCKS_OBJECT,
    LOCKS_OBJECT_PART,
    LOCKS_PID = 11,
    LOCKS_MODE,
    LOCKS_GRANTED,
    LOCKS_FAST_PATH,
};

static void describe_lock_target(const LockListing *lock, Value *row)
{
    static const char *const TYPES[] = {
        [LOCK_KIND_RELATION] = "relation",         [LOCK_KIND_OBJECT] = "object",
        [LOCK_KIND_ADVISORY] = "advisory",         [LOCK_KIND_USE] = "virtualxid",
        [LOCK_KIND_COVER] = "partitions",          [LOCK_KIND_ROW] = "tuple",
        [LOCK_KIND_TRANSACTION] = "transactionid",
    };
    row[LOCKS_TYPE] = value_from_string(TYPES[lock->kind]);
    Value id = value_from_integer((int64_t)lock->id);
    if (lock->kind == LOCK_KIND_RELATION) {
        row[LOCKS_RELATION] = id;
    } else if (lock->kind == LOCK_KIND_OBJECT || lock->kind == LOCK_KIND_COVER) {
        row[LOCKS_OBJECT] = id;
    } else if (lock->kind == LOCK_KIND_TRANSACTION) {
        row[LOCKS_TRANSACTION] = id;
    } else if (lock->kind == LOCK_KIND_ADVISORY) {
        row[LOCKS_CLASS] = value_from_integer((Oid)(lock->id >> 32));
        row[LOCKS_OBJECT] = value_from_integer((Oid)lock->id);
        row[LOCKS_OBJECT_PART] = value_from_integer(lock->key_parts);
    }
}

static void *list_locks(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    List locks = lock_list_all(call->backend, call->arena);
    list_for_each (const LockListing, lock, &locks) {
        Value row[ARRAY_LENGTH(LOCK_COLUMNS)];
        for (int i = 0; i < ARRAY_LENGTH(row); i++) {
            row[i] = value_null();
        }
        describe_lock_target(lock, row);
        row[LOCKS_PID] = value_from_integer(lock->process_id);
        row[LOCKS_MODE] = value_from_string(lock_mode_name(lock->mode));
        row[LOCKS_GRANTED] = value_from_boolean(lock->is_granted);
        row[LOCKS_FAST_PATH] = value_from_boolean(lock->is_fast_path);
        row_set_add(set, row);
    }
    return set;
}

const Function SYSTEM_VIEWS[] = {
    {"execlab_work", TYPE_VOID, {0}, VIEW_FROM(list_work, WORK_COLUMNS)},
    {"execlab_strategies", TYPE_VOID, {0}, VIEW_FROM(list_strategies, STRATEGY_COLUMNS)},
    {"pg_settings", TYPE_VOID, {0}, VIEW_FROM(list_settings, SETTING_COLUMNS)},
    {"pg_locks", TYPE_VOID, {0}, VIEW_FROM(list_locks, LOCK_COLUMNS)},
    {0},
};
