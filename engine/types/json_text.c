/*
 * json_text.c: reads JSON with YAJL, and the type json. That library passes numbers on as they are
 * written and says where each token ends, so jsonb stays exact, and a member of json keeps its
 * spelling. In PostgreSQL: jsonapi.c and json.c.
 */
#include "engine/types/json.h"
#include "engine/types/methods.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

typedef enum Goal {
    GOAL_CHECK,
    GOAL_SPLIT,
    GOAL_JSONB,
} Goal;

/* An array or object that has not been closed yet. */
typedef struct Container {
    JsonParts parts;
    Value key; /* Of the member that is being read. */
    const char *start;
    struct Container *outer;
} Container;

typedef struct JsonReader {
    Backend *backend;
    Arena *arena;
    Goal goal;
    yajl_handle parser;
    const char *text;
    const char *token_end;
    Container *open;
    int depth;
    JsonParts root;
    Value jsonb;
} JsonReader;

_Noreturn static void raise_invalid(const JsonReader *reader, const char *detail)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_INVALID_TEXT_REPRESENTATION,
        .message = "invalid input syntax for type json",
        .detail = detail,
    };
    error_raise_report(reader->backend, &report);
}

void json_raise_too_deep(Backend *backend)
{
    error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                "JSON can be nested at most %d levels deep", JSON_MAX_DEPTH);
}

void json_parts_add(Arena *arena, JsonParts *parts, Value key, Value value)
{
    parts->members =
        arena_grow_array(arena, parts->members, parts->count, &parts->capacity, sizeof(JsonMember));
    parts->members[parts->count++] = (JsonMember){key, value};
}

Value json_parts_find(const JsonParts *parts, Value key)
{
    for (int i = parts->count - 1; parts->kind == JSON_OBJECT && i >= 0; i--) {
        if (value_is_identical(parts->members[i].key, key)) {
            return parts->members[i].value;
        }
    }
    return value_null();
}

/* Moves past the token that the library has just read, and returns where it starts. */
static const char *take_token(JsonReader *reader)
{
    backend_check_interrupts(reader->backend);
    const char *start = reader->token_end + strspn(reader->token_end, " \t\n\r,:");
    reader->token_end = reader->text + yajl_get_bytes_consumed(reader->parser);
    return start;
}

static int finish_value(JsonReader *reader, const JsonParts *parts, const char *start)
{
    Value value = reader->goal == GOAL_JSONB ? jsonb_join(reader->backend, reader->arena, parts)
                                             : value_from_bytes(start, reader->token_end - start);
    if (reader->open == NULL) {
        reader->root = *parts;
        reader->jsonb = value;
    } else if (reader->goal != GOAL_CHECK) {
        json_parts_add(reader->arena, &reader->open->parts, reader->open->key, value);
    }
    return true;
}

static int on_scalar(JsonReader *reader, JsonKind kind, Value scalar)
{
    return finish_value(reader, &(JsonParts){kind, .scalar = scalar}, take_token(reader));
}

static int on_null(void *reader)
{
    return on_scalar(reader, JSON_NULL, value_from_string(""));
}

static int on_boolean(void *reader, int is_true)
{
    return on_scalar(reader, JSON_BOOLEAN, value_from_string(is_true ? "true" : "false"));
}

static int on_number(void *context, const char *digits, size_t length)
{
    JsonReader *reader = context;
    Value number = value_from_string("");
    if (reader->goal == GOAL_JSONB) {
        Type numeric = type_plain(TYPE_NUMERIC);
        number = type_read_text(reader->backend, reader->arena, numeric, digits, length);
    }
    return on_scalar(reader, JSON_NUMBER, number);
}

/* The library decodes a zero, and makes something up for half a surrogate pair. */
static void check_escapes(const JsonReader *reader, const char *start)
{
    bool wants_low_half = false;
    for (const char *next = start; next < reader->token_end; next++) {
        uint32_t code = ' ';
        if (*next == '\\' && *++next == 'u') {
            char digits[] = {next[1], next[2], next[3], next[4], '\0'};
            code = strtoul(digits, NULL, 16);
            next += strlen(digits);
        }
        if (wants_low_half != (code >= 0xDC00 && code <= 0xDFFF)) {
            raise_invalid(reader, "A Unicode surrogate lacks its other half.");
        }
        if (code == 0) {
            error_raise(reader->backend, SQLSTATE_UNTRANSLATABLE_CHARACTER,
                        "unsupported Unicode escape sequence: text cannot hold \\u0000");
        }
        wants_low_half = code >= 0xD800 && code < 0xDC00;
    }
}

static Value keep_string(JsonReader *reader, const char *start, Value decoded)
{
    if (reader->goal == GOAL_CHECK) {
        return value_from_string("");
    }
    check_escapes(reader, start);
    return value_copy(reader->arena, decoded);
}

static int on_string(void *reader, const unsigned char *bytes, size_t length)
{
    const char *start = take_token(reader);
    Value text = keep_string(reader, start, value_from_bytes(bytes, length));
    return finish_value(reader, &(JsonParts){JSON_STRING, .scalar = text}, start);
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    JsonReader *reader = context;
    reader->open->key = keep_string(reader, take_token(reader), value_from_bytes(bytes, length));
    return true;
}

static int on_open(void *context)
{
    JsonReader *reader = context;
    if (++reader->depth > JSON_MAX_DEPTH) {
        json_raise_too_deep(reader->backend);
    }
    Container *container = ARENA_NEW(reader->arena, Container);
    container->start = take_token(reader);
    container->parts.kind = *container->start == '{' ? JSON_OBJECT : JSON_ARRAY;
    container->key = value_from_string("");
    container->outer = reader->open;
    reader->open = container;
    return true;
}

static int on_close(void *context)
{
    JsonReader *reader = context;
    const Container *closed = reader->open;
    reader->open = closed->outer;
    reader->depth--;
    take_token(reader);
    return finish_value(reader, &closed->parts, closed->start);
}

/* The library never checks for NULL, so it draws on an arena. Each block follows its size. */
static void *reallocate(void *arena, void *old, size_t size)
{
    size_t *block = arena_allocate(arena, sizeof(size_t) + size);
    *block++ = size;
    if (old != NULL) {
        size_t old_size = ((size_t *)old)[-1];
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

static void *allocate(void *arena, size_t size)
{
    return reallocate(arena, NULL, size);
}

static void leave_to_arena(UNUSED void *arena, UNUSED void *block)
{
}

/* The parser belongs to an arena, so an error may unwind through it. */
static JsonReader read_json(Backend *backend, Arena *arena, Goal goal, Value json)
{
    static const yajl_callbacks CALLBACKS = {
        on_null, on_boolean, NULL,     NULL,    on_number, on_string,
        on_open, on_key,     on_close, on_open, on_close,
    };
    /* The blank ends a last number within this text, where its position is still known. */
    char *text = arena_allocate(arena, json.length + sizeof " ");
    memcpy(mempcpy(text, json.bytes, json.length), " ", sizeof " ");
    JsonReader reader = {backend, arena, goal, .text = text, .token_end = text};
    Arena *owner = arena_create_child(arena);
    yajl_alloc_funcs memory = {allocate, reallocate, leave_to_arena, owner};
    reader.parser = yajl_alloc(&CALLBACKS, &memory, &reader);
    if (yajl_parse(reader.parser, (const unsigned char *)text, strlen(text)) != yajl_status_ok ||
        yajl_complete_parse(reader.parser) != yajl_status_ok) {
        const char *message = (const char *)yajl_get_error(reader.parser, false, NULL, 0);
        raise_invalid(&reader, arena_format(arena, "After byte %td, %.*s", reader.token_end - text,
                                            (int)strcspn(message, "\n"), message));
    }
    arena_destroy(owner);

    /* The library overlooks an unfinished token at the end, and takes more bytes for blanks. */
    const char *rest = reader.token_end + strspn(reader.token_end, " \t\n\r");
    if (*rest != '\0' || strpbrk(text, "\v\f") != NULL) {
        raise_invalid(&reader, "There are stray characters.");
    }
    return reader;
}

JsonParts json_text_split(Backend *backend, Arena *arena, Value json)
{
    return read_json(backend, arena, GOAL_SPLIT, json).root;
}

Value jsonb_from_text(Backend *backend, Arena *arena, Value text)
{
    return read_json(backend, arena, GOAL_JSONB, text).jsonb;
}

void json_quote(Value text, TextBuffer *output)
{
    static const char SPECIAL[] = "\"\\\b\f\n\r\t";
    static const char ESCAPED[] = "\"\\bfnrt";
    text_buffer_append_character(output, '"');
    for (size_t i = 0; i < text.length; i++) {
        const char *special = strchr(SPECIAL, text.bytes[i]);
        if (special != NULL) {
            text_buffer_format(output, "\\%c", ESCAPED[special - SPECIAL]);
        } else if ((uint8_t)text.bytes[i] < ' ') {
            text_buffer_format(output, "\\u%04x", text.bytes[i]);
        } else {
            text_buffer_append_character(output, text.bytes[i]);
        }
    }
    text_buffer_append_character(output, '"');
}

static Value read_json_text(const Input *input)
{
    Value json = value_from_bytes(input->bytes, input->length);
    read_json(input->backend, input->arena, GOAL_CHECK, json);
    return json;
}

const TypeMethods json_methods = {
    .read_text = read_json_text,
    .write_text = output_bytes,
    .read_binary = input_take_as_text,
    .write_binary = output_bytes,
};
