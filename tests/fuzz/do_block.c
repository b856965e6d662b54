/* do_block.c: parses any bytes as the text of a DO block. */
#include "engine/base/lifetime.h"
#include "engine/types/quote.h"
#include "planner/parse/procedure.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Backend *backend;
    if (backend == NULL) {
        backend = backend_create(engine_create(), 0);
    }
    Arena *arena = backend->arena;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) == 0) {
        const char *body = value_to_string(arena, value_from_bytes(data, size));
        const char *sql = arena_format(arena, "DO %s", quote_string(arena, body, '\''));
        const ParsedStatement *parsed = parse_sql(backend, arena, sql).items[0];
        procedure_parse(backend, arena, parsed->tree);
        error_trap_pop(backend, &trap);
    }
    arena_reset(arena);
    return 0;
}
