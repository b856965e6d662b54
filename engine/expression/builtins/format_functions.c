/* format_functions.c: text built from values of any type. In PostgreSQL: varlena.c and quote.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/array.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

static const char *printed(const FunctionCall *call, int position)
{
    return type_to_string(call->backend, call->arena, call_argument_type(call, position),
                          call->arguments[position]);
}

/* Doubles any backslash, so that the literal reads alike whatever the server's settings. */
static const char *as_literal(Arena *arena, Value text)
{
    TextBuffer escaped = text_buffer(arena);
    for (size_t i = 0; i < text.length; i++) {
        text_buffer_append(&escaped, text.bytes[i] == '\\' ? "\\" : "");
        text_buffer_append_character(&escaped, text.bytes[i]);
    }
    TextBuffer literal = text_buffer(arena);
    text_buffer_append(&literal, escaped.length > text.length ? "E" : "");
    quote_text(text_from_buffer(&escaped), &literal);
    return literal.data;
}

static Value quote_as_name(const FunctionCall *call)
{
    const char *name = value_to_string(call->arena, call->arguments[0]);
    return value_from_string(quote_name(call->arena, name));
}

static Value quote_as_literal(const FunctionCall *call)
{
    if (call->arguments[0].is_null) {
        return value_from_string("NULL");
    }
    return value_from_string(as_literal(call->arena, call_argument_as_text(call, 0)));
}

_Noreturn static void raise_bad_format(const FunctionCall *call, const char *message)
{
    error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static const char *converted(const FunctionCall *call, int64_t position, char conversion)
{
    if (position >= call->argument_count) {
        raise_bad_format(call, "too few arguments for format()");
    }
    bool is_null = call->arguments[position].is_null;
    const char *text = is_null ? "" : printed(call, (int)position);
    if (conversion == 'L') {
        return is_null ? "NULL" : as_literal(call->arena, value_from_string(text));
    }
    if (conversion == 'I' && is_null) {
        error_raise(call->backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                    "null values cannot be formatted as an SQL identifier");
    }
    return conversion == 'I' ? quote_name(call->arena, text) : text;
}

static void append_blanks(const FunctionCall *call, TextBuffer *result, int64_t count)
{
    for (; count > 0; count--) {
        backend_check_interrupts(call->backend);
        text_buffer_append_character(result, ' ');
    }
}

/* Reads what follows a "%": [position$][-][width] and s, I or L. `position` was used last. */
static void format_one(const FunctionCall *call, const char **cursor, int64_t *position,
                       TextBuffer *result)
{
    const char *ahead = *cursor;
    int64_t number;
    if (scan_digits(&ahead, &number) > 0 && scan_character(&ahead, '$')) {
        if (number == 0) {
            raise_bad_format(call,
                             "format specifies argument 0, but arguments are numbered from 1");
        }
        *position = number;
        *cursor = ahead;
    } else {
        (*position)++;
    }
    bool aligns_left = scan_character(cursor, '-');
    int64_t width;
    scan_digits(cursor, &width);
    text_check_length(call->backend, (uint64_t)width + result->length);
    char conversion = *(*cursor)++;
    if (conversion == '*') {
        error_unsupported(call->backend, "a width of \"*\" in format()");
    }
    if (conversion != 's' && conversion != 'I' && conversion != 'L') {
        raise_bad_format(call, conversion == '\0' ? "unterminated format() type specifier"
                                                  : "unrecognized format() type specifier");
    }
    const char *text = converted(call, *position, conversion);
    int64_t missing = width - (int64_t)text_character_count(value_from_string(text));
    append_blanks(call, result, aligns_left ? 0 : missing);
    text_buffer_append(result, text);
    append_blanks(call, result, aligns_left ? missing : 0);
}

static Value format(const FunctionCall *call)
{
    if (call->arguments[0].is_null) {
        return value_null();
    }
    const char *cursor = value_to_string(call->arena, call->arguments[0]);
    TextBuffer result = text_buffer(call->arena);
    int64_t position = 0;
    while (*cursor != '\0') {
        backend_check_interrupts(call->backend);
        if (scan_character(&cursor, '%') && *cursor != '%') {
            format_one(call, &cursor, &position, &result);
        } else {
            text_buffer_append_character(&result, *cursor++);
        }
    }
    return text_from_buffer(&result);
}

/* Joins values, leaving out the NULLs. */
typedef struct Joiner {
    Backend *backend;
    Value separator;
    TextBuffer result;
    bool has_started;
} Joiner;

static void join_value(Joiner *joiner, TypeId type, Value value)
{
    if (value.is_null) {
        return;
    }
    if (joiner->has_started) {
        text_buffer_append_bytes(&joiner->result, joiner->separator.bytes,
                                 joiner->separator.length);
    }
    backend_check_interrupts(joiner->backend);
    joiner->has_started = true;
    type_write_text(joiner->backend, type, value, &joiner->result);
    text_check_length(joiner->backend, joiner->result.length);
}

static Value join_arguments(const FunctionCall *call, int first, Value separator)
{
    Joiner joiner = {call->backend, separator, text_buffer(call->arena), false};
    for (int i = first; i < call->argument_count; i++) {
        join_value(&joiner, call_argument_type(call, i), call->arguments[i]);
    }
    return text_from_buffer(&joiner.result);
}

static Value concat(const FunctionCall *call)
{
    return join_arguments(call, 0, value_from_string(""));
}

static Value concat_with_separator(const FunctionCall *call)
{
    return call->arguments[0].is_null ? value_null() : join_arguments(call, 1, call->arguments[0]);
}

static Value array_to_string(const FunctionCall *call)
{
    Value array = call->arguments[0];
    Joiner joiner = {call->backend, call->arguments[1], text_buffer(call->arena), false};
    for (int i = 0; i < array_length(array); i++) {
        join_value(&joiner, type_element_of(call_argument_type(call, 0)), array_element(array, i));
    }
    return text_from_buffer(&joiner.result);
}

/* Printing is stable, not immutable, because a regclass prints as its current name. */
#define PRINTS .volatility = VOLATILITY_STABLE
#define PRINTS_MANY PRINTS, .accepts_null = true, .is_variadic = true

static const Function FUNCTIONS[] = {
    {"quote_ident", TYPE_TEXT, {TYPE_TEXT}, .call = quote_as_name},
    {"quote_literal", TYPE_TEXT, {TYPE_ANY}, .call = quote_as_literal, PRINTS},
    {"quote_nullable",
     TYPE_TEXT,
     {TYPE_ANY},
     .call = quote_as_literal,
     PRINTS,
     .accepts_null = true},
    {"format", TYPE_TEXT, {TYPE_TEXT}, .call = format},
    {"format", TYPE_TEXT, {TYPE_TEXT, TYPE_ANY}, .call = format, PRINTS_MANY},
    {"concat", TYPE_TEXT, {TYPE_ANY}, .call = concat, PRINTS_MANY},
    {"concat_ws", TYPE_TEXT, {TYPE_TEXT, TYPE_ANY}, .call = concat_with_separator, PRINTS_MANY},
    {"array_to_string", TYPE_TEXT, {TYPE_ARRAY, TYPE_TEXT}, .call = array_to_string, PRINTS},
};

const FunctionSet format_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
