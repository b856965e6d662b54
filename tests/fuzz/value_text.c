/*
 * value_text.c: reads any bytes as json, jsonb and bytea, and uses them as a regular expression.
 * Besides not crashing, a value must print as text that reads back as the same value.
 */
#include "engine/base/lifetime.h"
#include "engine/expression/builder.h"
#include "engine/types/json.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Value read_as(Backend *backend, TypeId type, Value text)
{
    return type_read_text(backend, backend->arena, type_plain(type), text.bytes, text.length);
}

static void read_back(Backend *backend, TypeId type, Value text)
{
    Value value = read_as(backend, type, text);
    Value printed = value_from_string(type_to_string(backend, backend->arena, type, value));
    Value again = read_as(backend, type, printed);
    if (!value_is_identical(value, again) || type_comparator(type, type)(value, again) != 0 ||
        type_hash(type, value, 1) != type_hash(type, again, 1)) {
        abort();
    }
}

/* Each member that is cut from the text of json must be what jsonb holds in its place. */
static void compare_members(Backend *backend, TypeId type, Value text)
{
    JsonParts parsed = jsonb_split(backend->arena, read_as(backend, TYPE_JSONB, text));
    JsonParts spelled = json_text_split(backend, backend->arena, read_as(backend, type, text));
    for (int i = 0; i < parsed.count; i++) {
        Value member = parsed.kind == JSON_ARRAY ? spelled.members[i].value
                                                 : json_parts_find(&spelled, parsed.members[i].key);
        if (!value_is_identical(read_as(backend, TYPE_JSONB, member), parsed.members[i].value)) {
            abort();
        }
    }
}

static void match(Backend *backend, TypeId type, Value text)
{
    Arena *arena = backend->arena;
    const Expression *pattern =
        expression_constant(arena, type_plain(type), read_as(backend, type, text));
    const Expression *subject =
        expression_constant(arena, type_plain(type), value_from_string("ab é_1"));
    expression_evaluate(builder_operator(&(Builder){.backend = backend, .arena = arena}, "~*",
                                         subject, pattern, -1),
                        &(Evaluation){.backend = backend, .arena = arena});
}

static void attempt(Backend *backend, void (*use)(Backend *, TypeId, Value), TypeId type,
                    Value text)
{
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) == 0) {
        use(backend, type, text);
        error_trap_pop(backend, &trap);
    }
    arena_reset(backend->arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Backend *backend;
    if (backend == NULL) {
        Engine *engine = engine_create();
        function_registry_create(engine);
        backend = backend_create(engine, 0);
    }
    Value text = value_from_bytes(data, size);
    attempt(backend, read_back, TYPE_JSONB, text);
    attempt(backend, read_back, TYPE_BYTEA, text);
    attempt(backend, compare_members, TYPE_JSON, text);
    attempt(backend, match, TYPE_TEXT, text);
    return 0;
}
