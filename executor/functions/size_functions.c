/* size_functions.c: how much room relations take. In PostgreSQL: dbsize.c. */
#include "engine/storage/file.h"
#include "engine/storage/page.h"
#include "engine/transaction/lock.h"
#include "engine/types/decimal.h"
#include "executor/functions/function_groups.h"

#include <inttypes.h>

/* NULL if it has gone. An index's file is safe from TRUNCATE and DROP while its table is locked. */
static Value size_of(const FunctionCall *call, Oid relation)
{
    Backend *backend = call->backend;
    const IndexRow *index = call_find(call, INDEX_BY_OID, relation);
    Oid guard = index == NULL ? relation : index->table;
    lock_relation(backend, guard, LOCK_ACCESS_SHARE);

    Value size = value_null();
    const ClassRow *class = call_find(call, CLASS_BY_OID, relation);
    if (class != NULL) {
        int64_t blocks = class->file == INVALID_FILE ? 0 : file_block_count(backend, class->file);
        size = value_from_integer(blocks * PAGE_BYTES);
    }
    lock_release_relation(backend, guard, LOCK_ACCESS_SHARE);
    return size;
}

static Value call_relation_size(const FunctionCall *call)
{
    return size_of(call, call_oid(call, 0));
}

static Value call_total_relation_size(const FunctionCall *call)
{
    Value total = call_relation_size(call);
    List indexes = call_list(call, INDEX_BY_TABLE, call_oid(call, 0));
    list_for_each (const IndexRow, index, &indexes) {
        total.integer += size_of(call, index->oid).integer;
    }
    return total;
}

/* Every name means the one database. */
static Value call_database_size(const FunctionCall *call)
{
    int64_t total = 0;
    List relations = catalog_list(call->backend, call->arena, (CatalogKey){.index = CLASS_BY_OID});
    list_for_each (const ClassRow, relation, &relations) {
        backend_check_interrupts(call->backend);
        total += size_of(call, relation->oid).integer;
    }
    return value_from_integer(total);
}

/* The first unit in which the size, rounded, is below ten of the next unit. */
static Value size_in_words(Arena *arena, int64_t bytes)
{
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    uint64_t magnitude = bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes;
    uint64_t amount = magnitude;
    int unit = 0;
    while (amount >= 10 * UINT64_C(1024) && unit < ARRAY_LENGTH(UNITS) - 1) {
        unit++;
        amount = ((magnitude >> (10 * unit - 1)) + 1) / 2;
    }
    return value_from_string(
        arena_format(arena, "%s%" PRIu64 " %s", bytes < 0 ? "-" : "", amount, UNITS[unit]));
}

static Value call_size_pretty(const FunctionCall *call)
{
    return size_in_words(call->arena, call->arguments[0].integer);
}

/* A sum of sizes is a numeric. */
static Value call_numeric_size_pretty(const FunctionCall *call)
{
    Decimal size = decimal_from_value(call->arguments[0]);
    if (size.scale != 0 || size.coefficient != (int64_t)size.coefficient) {
        error_unsupported(call->backend, "pg_size_pretty of a number that is no bigint");
    }
    return size_in_words(call->arena, (int64_t)size.coefficient);
}

const Function SIZE_FUNCTIONS[] = {
    {"pg_relation_size", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_relation_size)},
    {"pg_table_size", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_relation_size)},
    {"pg_total_relation_size", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_total_relation_size)},
    {"pg_database_size", TYPE_INT8, {TYPE_TEXT}, VOLATILE(call_database_size)},
    {"pg_size_pretty", TYPE_TEXT, {TYPE_INT8}, .call = call_size_pretty},
    {"pg_size_pretty", TYPE_TEXT, {TYPE_NUMERIC}, .call = call_numeric_size_pretty},
    {0},
};
