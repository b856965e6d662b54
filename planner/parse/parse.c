/* parse.c: calls libpg_query within safe limits. In PostgreSQL: raw_parser. */
#include "planner/parse/parse.h"

#include "engine/types/quote.h"
#include "engine/types/text.h"
#include "planner/parse/tokens.h"

#include <pg_query.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <string.h>

enum {
    /* The library recurses without a check. It was measured at 360 bytes for each level. */
    LIBRARY_STACK_PER_LEVEL = 512,
    LIBRARY_STACK_RESERVE = 64 * 1024,
    LIBRARY_ENCODING_UTF8 = 6,

    MAX_MISSING_ALIASES = 256, /* Each one costs another parse of the whole text. */
    ALIAS_LENGTH = sizeof(" unnamed_subquery_000 ") - 1,
};

/* The library exports these, but its header does not declare them. */
extern _Thread_local int pg_query_initialized;
void MemoryContextInit(void);
void SetDatabaseEncoding(int encoding);

/* Like the library's state, the key belongs to the process rather than to an engine. */
static pthread_once_t key_creation = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

static void free_thread_state(void *value UNUSED)
{
    pg_query_exit();
    pg_query_initialized = false;
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_thread_state) == 0;
}

/*
 * Does the work of pg_query_init. That function makes a new pthread key for each thread and never
 * deletes one, so a thousand connections would leave the process without keys.
 */
static void prepare_thread(void)
{
    if (pg_query_initialized) {
        return;
    }
    pg_query_initialized = true;
    MemoryContextInit();
    SetDatabaseEncoding(LIBRARY_ENCODING_UTF8);

    pthread_once(&key_creation, create_exit_key);
    if (has_exit_key) {
        pthread_setspecific(exit_key, &exit_key);
    }
}

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

/* The library reports no SQLSTATE, so it follows from the message. The first match counts. */
static const struct {
    const char *message_start;
    const char *sqlstate;
} LIBRARY_ERRORS[] = {
    {"invalid byte sequence", SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE},
    {"invalid Unicode escape ", SQLSTATE_SYNTAX_ERROR},
    {"invalid Unicode escape", SQLSTATE_INVALID_ESCAPE_SEQUENCE},
    {"precision for type float", SQLSTATE_INVALID_PARAMETER_VALUE},
    {"memory exhausted", SQLSTATE_STATEMENT_TOO_COMPLEX},
    {"out of memory", SQLSTATE_OUT_OF_MEMORY},
    {"role name", SQLSTATE_RESERVED_NAME},
    {"MATCH PARTIAL", SQLSTATE_FEATURE_NOT_SUPPORTED},
    {"CREATE ASSERTION", SQLSTATE_FEATURE_NOT_SUPPORTED},
    {"UNIQUE predicate", SQLSTATE_FEATURE_NOT_SUPPORTED},
    {"collations are not supported", SQLSTATE_FEATURE_NOT_SUPPORTED},
    {"unrecognized exception condition", SQLSTATE_UNDEFINED_OBJECT},
    {"cannot use RETURN", SQLSTATE_DATATYPE_MISMATCH},
};

static const char *sqlstate_of(const char *message)
{
    for (int i = 0; i < ARRAY_LENGTH(LIBRARY_ERRORS); i++) {
        const char *start = LIBRARY_ERRORS[i].message_start;
        if (strncmp(message, start, strlen(start)) == 0) {
            return LIBRARY_ERRORS[i].sqlstate;
        }
    }
    return SQLSTATE_SYNTAX_ERROR;
}

/* The library counts characters, from 1. */
static int location_of(const char *sql, const PgQueryError *error)
{
    if (error->cursorpos <= 0) {
        return -1;
    }
    return (int)text_prefix_length(value_from_string(sql), error->cursorpos - 1);
}

static const char *hint_for(const char *sql, const char *message)
{
    if (strstr(message, NO_BREAK_SPACE) != NULL) {
        return "That text holds a no-break space (U+00A0), as web pages and mail often do.";
    }
    bool is_at_all = strcasecmp(message, "syntax error at or near \"all\"") == 0;
    if (is_at_all && strcasestr(sql, "execlab.") != NULL) {
        return "ALL is a reserved word. As a setting's value, write 'all'.";
    }
    return NULL;
}

_Noreturn static void raise_library_error(Backend *backend, const char *sql,
                                          const PgQueryError *error, int location)
{
    ErrorReport report = {
        .sqlstate = sqlstate_of(error->message),
        .message = error->message,
        .hint = hint_for(sql, error->message),
        .position = location + 1,
    };
    error_raise_report(backend, &report);
}

typedef struct Unpacker {
    Backend *backend;
    Arena *arena;
} Unpacker;

/* protobuf-c recurses without a check too, but it allocates at every level and may be unwound. */
static void *allocate_unpacked(void *context, size_t size)
{
    Unpacker *unpacker = context;
    backend_check_stack(unpacker->backend);
    backend_check_interrupts(unpacker->backend);
    return arena_allocate(unpacker->arena, size);
}

static void leave_to_arena(void *context UNUSED, void *pointer UNUSED)
{
}

static const void *unpack(Backend *backend, Arena *arena, const ProtobufCMessageDescriptor *message,
                          PgQueryProtobuf packed)
{
    Unpacker unpacker = {.backend = backend, .arena = arena};
    ProtobufCAllocator allocator = {allocate_unpacked, leave_to_arena, &unpacker};
    const void *unpacked =
        protobuf_c_message_unpack(message, &allocator, packed.len, (uint8_t *)packed.data);
    if (unpacked == NULL) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "statement is too large to parse");
    }
    return unpacked;
}

static void free_scan_result(void *result)
{
    pg_query_free_scan_result(*(PgQueryScanResult *)result);
}

static void free_parse_result(void *result)
{
    pg_query_free_protobuf_parse_result(*(PgQueryProtobufParseResult *)result);
}

static int allowed_depth(void)
{
    size_t room = backend_stack_room();
    size_t usable = room > LIBRARY_STACK_RESERVE ? room - LIBRARY_STACK_RESERVE : 0;
    size_t levels = usable / LIBRARY_STACK_PER_LEVEL;
    return levels < PARSE_MAX_DEPTH ? (int)levels : PARSE_MAX_DEPTH;
}

const PgQuery__ScanResult *parse_tokens(Backend *backend, Arena *scratch, const char *sql)
{
    PgQueryScanResult *result = ARENA_NEW(scratch, PgQueryScanResult);
    arena_on_reset(scratch, free_scan_result, result);
    size_t estimate = tokens_memory_to_scan(sql);
    memory_promise(backend, estimate);
    *result = pg_query_scan(sql);
    memory_end_promise(backend, estimate);
    if (result->error != NULL) {
        raise_library_error(backend, sql, result->error, location_of(sql, result->error));
    }
    return unpack(backend, scratch, &pg_query__scan_result__descriptor, result->pbuf);
}

/* Scans the text, but only if the tokens could show something. Gives what parsing may allocate. */
static size_t check_tokens(Backend *backend, Arena *arena, const char *sql, size_t length)
{
    /* A level takes a token, and a token takes a byte. */
    int allowed = allowed_depth();
    if (length <= (size_t)allowed && !tokens_may_hold_long_name(sql)) {
        return tokens_memory_to_parse(length, NULL);
    }

    Arena *scratch = arena_create_child(arena);
    const PgQuery__ScanResult *tokens = parse_tokens(backend, scratch, sql);
    if (tokens_depth_bound(scratch, tokens) > allowed) {
        ErrorReport report = {
            .sqlstate = SQLSTATE_STATEMENT_TOO_COMPLEX,
            .message = "statement is nested too deeply",
            .detail = arena_format(scratch,
                                   "Brackets and chains of operators, joins or set operations may "
                                   "be at most %d tokens deep.",
                                   allowed),
        };
        error_raise_report(backend, &report);
    }
    tokens_announce_long_names(backend, scratch, sql, tokens);
    size_t estimate = tokens_memory_to_parse(length, tokens);
    arena_destroy(scratch);
    return estimate;
}

/*
 * A subquery in FROM needs no alias since PostgreSQL 16, but the library has the grammar of 15.
 * So aliases are written into a copy of the text, which is then parsed again.
 */
typedef struct AliasedText {
    const char *sql;
    List insertions; /* int: where each alias went, as offsets into the original text. */
} AliasedText;

static int find_end_of_brackets(const PgQuery__ScanResult *tokens, int location)
{
    int depth = 0;
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        const PgQuery__ScanToken *token = tokens->tokens[i];
        if (token->start < location) {
            continue;
        }
        if (token->token == PG_QUERY__TOKEN__ASCII_40) {
            depth++;
        } else if (token->token == PG_QUERY__TOKEN__ASCII_41 && --depth == 0) {
            return token->end;
        }
    }
    error_panic("the parser accepted a subquery whose brackets do not close");
}

/* Converts an offset into `text->sql` to one into the original text. */
static int original_location(const AliasedText *text, int location)
{
    list_for_each (const int, insertion, &text->insertions) {
        if (location > *insertion) {
            location = location - ALIAS_LENGTH > *insertion ? location - ALIAS_LENGTH : *insertion;
        }
    }
    return location;
}

static void restore_locations(Backend *backend, const AliasedText *text, ProtobufCMessage *message)
{
    if (text->insertions.count == 0) {
        return;
    }
    backend_check_stack(backend);
    int *location = node_location_field(message);
    if (location != NULL) {
        *location = original_location(text, *location);
    }
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        List children = node_children(message, &message->descriptor->fields[i]);
        list_for_each (ProtobufCMessage, child, &children) {
            restore_locations(backend, text, child);
        }
    }
}

/* Names the subquery that opens at `location`. The parser meets them in ascending order. */
static void insert_alias(Backend *backend, Arena *arena, AliasedText *text,
                         const PgQuery__ScanResult *tokens, int location)
{
    if (text->insertions.count == MAX_MISSING_ALIASES) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "at most %d subqueries in FROM can lack an alias", MAX_MISSING_ALIASES);
    }
    int end = find_end_of_brackets(tokens, location);
    int original_end = original_location(text, end);
    list_append(arena, &text->insertions, arena_copy(arena, &original_end, sizeof(int)));
    text->sql = arena_format(arena, "%.*s unnamed_subquery_%03d %s", end, text->sql,
                             text->insertions.count, text->sql + end);
}

/* Returns NULL if the text lacked an alias, which it now has. */
static const PgQuery__ParseResult *try_parser(Backend *backend, Arena *arena, AliasedText *text,
                                              size_t estimate)
{
    Arena *scratch = arena_create_child(arena);
    PgQueryProtobufParseResult *result = ARENA_NEW(scratch, PgQueryProtobufParseResult);
    arena_on_reset(scratch, free_parse_result, result);
    memory_promise(backend, estimate);
    *result = pg_query_parse_protobuf(text->sql);
    memory_end_promise(backend, estimate);

    const PgQueryError *error = result->error;
    const PgQuery__ParseResult *trees = NULL;
    if (error == NULL) {
        trees = unpack(backend, arena, &pg_query__parse_result__descriptor, result->parse_tree);
    } else if (strcmp(error->message, "subquery in FROM must have an alias") == 0 ||
               strcmp(error->message, "VALUES in FROM must have an alias") == 0) {
        insert_alias(backend, arena, text, parse_tokens(backend, scratch, text->sql),
                     location_of(text->sql, error));
    } else {
        int location = original_location(text, location_of(text->sql, error));
        raise_library_error(backend, text->sql, error, location);
    }
    arena_destroy(scratch);
    return trees;
}

List parse_sql(Backend *backend, Arena *arena, const char *sql)
{
    size_t length = strlen(sql);
    if (length > PARSE_MAX_BYTES) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "statement is too long: %zu bytes, and the limit is %d", length,
                    PARSE_MAX_BYTES);
    }
    text_check_encoding(backend, sql, length);
    prepare_thread();
    size_t estimate = check_tokens(backend, arena, sql, length);

    AliasedText text = {.sql = sql};
    const PgQuery__ParseResult *trees;
    while ((trees = try_parser(backend, arena, &text, estimate)) == NULL) {
        backend_check_interrupts(backend);
    }

    List statements = {0};
    for (size_t i = 0; i < trees->n_stmts; i++) {
        const PgQuery__RawStmt *raw = trees->stmts[i];
        ParsedStatement *statement = ARENA_NEW(arena, ParsedStatement);
        statement->tree = raw->stmt;
        statement->sql = sql;
        restore_locations(backend, &text, &raw->stmt->base);
        statement->offset = original_location(&text, raw->stmt_location);

        /* A last statement without a semicolon has no length. */
        int end = original_location(&text, raw->stmt_location + raw->stmt_len);
        statement->length = (raw->stmt_len > 0 ? end : (int)length) - statement->offset;
        list_append(arena, &statements, statement);
    }
    return statements;
}

static void free_procedure_result(void *result)
{
    pg_query_free_plpgsql_parse_result(*(PgQueryPlpgsqlParseResult *)result);
}

/* The library loses one byte in each of these calls, which LeakSanitizer is told to overlook. */
#pragma weak __lsan_disable
#pragma weak __lsan_enable

static PgQueryPlpgsqlParseResult call_procedure_parser(const char *sql)
{
    if (__lsan_disable == NULL) {
        return pg_query_parse_plpgsql(sql);
    }
    __lsan_disable();
    PgQueryPlpgsqlParseResult result = pg_query_parse_plpgsql(sql);
    __lsan_enable();
    return result;
}

Value parse_procedure_as_json(Backend *backend, Arena *arena, const char *body)
{
    TextBuffer sql = text_buffer(arena);
    text_buffer_append(&sql, "DO ");
    quote_text(value_from_string(body), &sql);

    PgQueryPlpgsqlParseResult *result = ARENA_NEW(arena, PgQueryPlpgsqlParseResult);
    arena_on_reset(arena, free_procedure_result, result);
    size_t estimate = tokens_memory_to_parse(sql.length, NULL);
    memory_promise(backend, estimate);
    *result = call_procedure_parser(sql.data);
    memory_end_promise(backend, estimate);
    if (result->error == NULL) {
        return value_from_string(result->plpgsql_funcs);
    }

    /* The library knows no types, and so takes every variable for a plain one. */
    const char *message = result->error->message;
    if (strstr(message, "refcursor") != NULL) {
        error_unsupported(backend, "a cursor in a DO block");
    }
    if (strstr(message, "is not a known variable") != NULL && strchr(message, '.') != NULL) {
        error_unsupported(backend, "assignment to a field in a DO block");
    }
    raise_library_error(backend, body, result->error, -1);
}
