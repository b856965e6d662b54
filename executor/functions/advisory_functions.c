/* advisory_functions.c: pg_advisory_lock and its kin, whose names say what they ask for. */
#include "engine/transaction/advisory_lock.h"
#include "executor/functions/function_groups.h"

static bool name_has(const FunctionCall *call, const char *part)
{
    return strstr(call->expression->function->name, part) != NULL;
}

static AdvisoryRequest read_request(const FunctionCall *call)
{
    uint64_t key = (uint64_t)call->arguments[0].integer;
    return (AdvisoryRequest){
        .key = call->argument_count == 1 ? key : key << 32 | (uint32_t)call->arguments[1].integer,
        .key_parts = call->argument_count,
        .mode = name_has(call, "_shared") ? LOCK_SHARE : LOCK_EXCLUSIVE,
        .outlasts_transaction = !name_has(call, "_xact_"),
    };
}

static Value call_lock(const FunctionCall *call)
{
    advisory_lock_acquire(call->backend, read_request(call), true);
    return value_from_string("");
}

static Value call_try_lock(const FunctionCall *call)
{
    return value_from_boolean(advisory_lock_acquire(call->backend, read_request(call), false));
}

static Value call_unlock(const FunctionCall *call)
{
    AdvisoryRequest request = read_request(call);
    if (advisory_lock_release(call->backend, request)) {
        return value_from_boolean(true);
    }
    ErrorReport report = {
        .sqlstate = SQLSTATE_WARNING,
        .message = arena_format(call->arena, "you don't own a lock of type %s",
                                lock_mode_name(request.mode)),
    };
    error_notify(call->backend, SEVERITY_WARNING, &report);
    return value_from_boolean(false);
}

static Value call_unlock_all(const FunctionCall *call)
{
    advisory_lock_release_all(call->backend);
    return value_from_string("");
}

/* Each takes either kind of key, and has a form that shares. */
// clang-format off
#define FOUR_FORMS(name, result, function)                                                         \
    {name, result, {TYPE_INT8}, VOLATILE(function)},                                               \
    {name, result, {TYPE_INT4, TYPE_INT4}, VOLATILE(function)},                                    \
    {name "_shared", result, {TYPE_INT8}, VOLATILE(function)},                                     \
    {name "_shared", result, {TYPE_INT4, TYPE_INT4}, VOLATILE(function)}
// clang-format on

const Function ADVISORY_FUNCTIONS[] = {
    FOUR_FORMS("pg_advisory_lock", TYPE_VOID, call_lock),
    FOUR_FORMS("pg_advisory_xact_lock", TYPE_VOID, call_lock),
    FOUR_FORMS("pg_try_advisory_lock", TYPE_BOOL, call_try_lock),
    FOUR_FORMS("pg_try_advisory_xact_lock", TYPE_BOOL, call_try_lock),
    FOUR_FORMS("pg_advisory_unlock", TYPE_BOOL, call_unlock),
    {"pg_advisory_unlock_all", TYPE_VOID, {0}, VOLATILE(call_unlock_all)},
    {0},
};
