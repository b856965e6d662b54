/* general_functions.c: functions of any type, random values and sleeping. In PostgreSQL: misc.c. */
#include "engine/expression/builtins/builtins.h"

#include <endian.h>
#include <math.h>
#include <time.h>

Comparator call_comparator(const FunctionCall *call, TypeId type)
{
    Comparator comparator = type_comparator(type, type);
    if (comparator == NULL) {
        error_raise(call->backend, SQLSTATE_UNDEFINED_FUNCTION,
                    "could not identify a comparison function for type %s", type_name(type));
    }
    return comparator;
}

/* The variant is -1 for the least, and 1 for the greatest. */
static Value extreme(const FunctionCall *call)
{
    int direction = call_function(call)->variant;
    TypeId type = call_result_type(call);
    Value best = value_null();
    for (int i = 0; i < call->argument_count; i++) {
        Value value = call->arguments[i];
        if (!value.is_null &&
            (best.is_null || call_comparator(call, type)(value, best) * direction > 0)) {
            best = value;
        }
    }
    return best;
}

static Value type_of(const FunctionCall *call)
{
    Type type = type_plain(call_argument_type(call, 0));
    return value_from_string(type_format(call->backend, call->arena, type));
}

/* SplitMix64. It is quick and even, and not meant for secrets. */
static uint64_t random_bits(Backend *backend)
{
    if (backend->random_state == 0) {
        backend->random_state = (uint64_t)clock_now() ^ (uint64_t)backend->process_id << 48;
    }
    backend->random_state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = backend->random_state;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static Value random_fraction(const FunctionCall *call)
{
    return value_from_real((double)(random_bits(call->backend) >> 11) * 0x1p-53);
}

static Value random_integer(const FunctionCall *call)
{
    WideInteger low = call->arguments[0].integer;
    WideInteger choices = call->arguments[1].integer - low + 1;
    if (choices < 1) {
        CALL_RAISE_INVALID(call, "lower bound must be less than or equal to upper bound");
    }
    return value_from_integer((int64_t)(low + random_bits(call->backend) % choices));
}

static Value make_uuid(const FunctionCall *call, uint64_t first_half, int version)
{
    uint64_t halves[] = {htobe64(first_half), random_bits(call->backend)};
    uint8_t *bytes = arena_copy(call->arena, halves, UUID_SIZE);
    bytes[6] = (bytes[6] & 0x0f) | version << 4;
    bytes[8] = (bytes[8] & 0x3f) | 0x80; /* The standard variant. */
    return value_from_bytes(bytes, UUID_SIZE);
}

static Value random_uuid(const FunctionCall *call)
{
    return make_uuid(call, random_bits(call->backend), 4);
}

/* It starts with 48 bits of milliseconds, and after the version has 12 bits of their fraction. */
static Value time_ordered_uuid(const FunctionCall *call)
{
    /* Waiting for the next microsecond makes each one greater than the last. */
    int64_t time = timestamp_now();
    while (timestamp_now() == time) {
    }
    if (call->argument_count > 0) {
        time =
            interval_add_to_timestamp(call->backend, time, interval_from_value(call->arguments[0]));
    }
    uint64_t microseconds = (uint64_t)time - (uint64_t)(UNIX_EPOCH_DATE * MICROSECONDS_PER_DAY);
    if (microseconds / 1000 >> 48 != 0) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    "timestamp out of range for UUID version 7");
    }
    return make_uuid(call, microseconds / 1000 << 16 | microseconds % 1000 * 4096 / 1000, 7);
}

static Value set_seed(const FunctionCall *call)
{
    double seed = call->arguments[0].real;
    if (!(fabs(seed) <= 1)) {
        CALL_RAISE_INVALID(call, "setseed parameter %g is out of allowed range [-1,1]", seed);
    }
    call->backend->random_state = (uint64_t)((seed + 2) * 0x1p52);
    return value_from_string("");
}

/* In short naps, so that it can be cancelled. */
static Value sleep_for_seconds(const FunctionCall *call)
{
    const double longest_nap = 5e6;
    double end = (double)clock_now() + call->arguments[0].real * 1e9;
    double left = end - (double)clock_now();
    while (left > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)fmin(left, longest_nap)}, NULL);
        backend_check_interrupts(call->backend);
        left = end - (double)clock_now();
    }
    return value_from_string("");
}

/* The variant says whether the NULLs are counted, or the others. */
static Value count_arguments(const FunctionCall *call)
{
    int count = 0;
    for (int i = 0; i < call->argument_count; i++) {
        count += call->arguments[i].is_null == call_function(call)->variant;
    }
    return value_from_integer(count);
}

static const Function FUNCTIONS[] = {
    {"greatest", TYPE_ELEMENT, {TYPE_ELEMENT}, .call = extreme, .variant = 1, TAKES_MANY},
    {"least", TYPE_ELEMENT, {TYPE_ELEMENT}, .call = extreme, .variant = -1, TAKES_MANY},
    {"pg_typeof", TYPE_TEXT, {TYPE_ANY}, .call = type_of, TAKES_NULL},
    {"random", TYPE_FLOAT8, .call = random_fraction, VOLATILE},
    {"random", TYPE_INT4, {TYPE_INT4, TYPE_INT4}, .call = random_integer, VOLATILE},
    {"random", TYPE_INT8, {TYPE_INT8, TYPE_INT8}, .call = random_integer, VOLATILE},
    {"gen_random_uuid, uuidv4", TYPE_UUID, .call = random_uuid, VOLATILE},
    {"uuidv7", TYPE_UUID, .call = time_ordered_uuid, VOLATILE},
    {"uuidv7", TYPE_UUID, {TYPE_INTERVAL}, .call = time_ordered_uuid, VOLATILE},
    {"setseed", TYPE_VOID, {TYPE_FLOAT8}, .call = set_seed, VOLATILE},
    {"pg_sleep", TYPE_VOID, {TYPE_FLOAT8}, .call = sleep_for_seconds, VOLATILE},
    {"num_nulls", TYPE_INT4, {TYPE_ANY}, .call = count_arguments, .variant = true, TAKES_MANY},
    {"num_nonnulls", TYPE_INT4, {TYPE_ANY}, .call = count_arguments, .variant = false, TAKES_MANY},
};

const FunctionSet general_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
