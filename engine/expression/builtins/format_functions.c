/* format_functions.c: text built from other values. In PostgreSQL: varlena.c, formatting.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/quote.h"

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

static const char *converted(const FunctionCall *call, int64_t position, char conversion)
{
    if (position >= call->argument_count) {
        CALL_RAISE_INVALID(call, "too few arguments for format()");
    }
    Value value = call->arguments[position];
    TypeId type = call_argument_type(call, (int)position);
    const char *text = value.is_null ? "" : type_to_string(call->backend, call->arena, type, value);
    if (conversion == 'L') {
        return value.is_null ? "NULL" : as_literal(call->arena, value_from_string(text));
    }
    if (conversion == 'I' && value.is_null) {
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
            CALL_RAISE_INVALID(call,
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
        CALL_RAISE_INVALID(call, conversion == '\0' ? "unterminated format() type specifier"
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

/* Leaves out the NULLs. Joins the arguments from `first` on, or else the elements of the first. */
static Value join(const FunctionCall *call, Value separator, int first, bool of_elements)
{
    TypeId element_type = of_elements ? type_element_of(call_argument_type(call, 0)) : TYPE_INVALID;
    int count = of_elements ? array_length(call->arguments[0]) : call->argument_count;
    TextBuffer result = text_buffer(call->arena);
    Value before = value_from_string("");
    for (int i = first; i < count; i++) {
        backend_check_interrupts(call->backend);
        Value value = of_elements ? array_element(call->arguments[0], i) : call->arguments[i];
        if (!value.is_null) {
            TypeId type = of_elements ? element_type : call_argument_type(call, i);
            text_buffer_append_bytes(&result, before.bytes, before.length);
            type_write_text(call->backend, type, value, &result);
            text_check_length(call->backend, result.length);
            before = separator;
        }
    }
    return text_from_buffer(&result);
}

static Value concat(const FunctionCall *call)
{
    return join(call, value_from_string(""), 0, false);
}

static Value concat_ws(const FunctionCall *call)
{
    return call->arguments[0].is_null ? value_null() : join(call, call->arguments[0], 1, false);
}

static Value array_to_string(const FunctionCall *call)
{
    return join(call, call->arguments[1], 0, true);
}

static const char *rounded_text(const FunctionCall *call)
{
    Value number = call->arguments[0];
    TypeId type = call_argument_type(call, 0);
    if (type == TYPE_NUMERIC) {
        Decimal whole =
            decimal_round(call->backend, decimal_from_value(number), 0, ROUND_TO_NEAREST);
        number = decimal_to_value(call->arena, whole);
    }
    return type_to_string(call->backend, call->arena, type, number);
}

/* A 9 is a digit or a blank, and from the first 0 on there are no blanks. FM leaves them out. */
static Value format_number(const FunctionCall *call)
{
    const char *format = value_to_string(call->arena, call->arguments[1]);
    bool is_unpadded = strncmp(format, "FM", 2) == 0 || strncmp(format, "fm", 2) == 0;
    format += is_unpadded ? 2 : 0;
    if (!ascii_is_digit(format[0]) || format[strspn(format, "09,")] != '\0') {
        error_unsupported(call->backend, "a number pattern other than FM, 0, 9 and commas");
    }
    int places = 0;
    for (const char *next = format; *next != '\0'; next++) {
        places += *next != ',';
    }

    const char *digits = rounded_text(call);
    const char *blank = is_unpadded ? "" : " ";
    const char *sign = scan_character(&digits, '-') ? "-" : blank;
    int spare = places - (int)strlen(digits);
    bool overflows = spare < 0;
    bool has_started = false;
    TextBuffer output = text_buffer(call->arena);
    for (; *format != '\0'; format++) {
        if (!has_started && *format != ',' && (spare <= 0 || *format == '0')) {
            text_buffer_append(&output, sign);
            has_started = true;
        }
        if (!has_started) {
            text_buffer_append(&output, blank);
        } else if (*format == ',' || overflows) {
            text_buffer_append_character(&output, *format == ',' ? ',' : '#');
        } else {
            text_buffer_append_character(&output, spare > 0 ? '0' : *digits++);
        }
        spare -= *format != ',';
    }
    return text_from_buffer(&output);
}

/* Printing is stable, not immutable, because a regclass prints as its current name. */
static const Function FUNCTIONS[] = {
    {"quote_ident", TYPE_TEXT, {TYPE_TEXT}, .call = quote_as_name},
    {"quote_literal", TYPE_TEXT, {TYPE_ANY}, .call = quote_as_literal, STABLE},
    {"quote_nullable", TYPE_TEXT, {TYPE_ANY}, .call = quote_as_literal, STABLE, TAKES_NULL},
    {"format", TYPE_TEXT, {TYPE_TEXT}, .call = format},
    {"format", TYPE_TEXT, {TYPE_TEXT, TYPE_ANY}, .call = format, STABLE, TAKES_MANY},
    {"concat", TYPE_TEXT, {TYPE_ANY}, .call = concat, STABLE, TAKES_MANY},
    {"concat_ws", TYPE_TEXT, {TYPE_TEXT, TYPE_ANY}, .call = concat_ws, STABLE, TAKES_MANY},
    {"array_to_string", TYPE_TEXT, {TYPE_ARRAY, TYPE_TEXT}, .call = array_to_string, STABLE},
    {"to_char", TYPE_TEXT, {TYPE_INT2, TYPE_TEXT}, .call = format_number, STABLE},
    {"to_char", TYPE_TEXT, {TYPE_INT4, TYPE_TEXT}, .call = format_number, STABLE},
    {"to_char", TYPE_TEXT, {TYPE_INT8, TYPE_TEXT}, .call = format_number, STABLE},
    {"to_char", TYPE_TEXT, {TYPE_NUMERIC, TYPE_TEXT}, .call = format_number, STABLE},
    {"to_char", .arguments = {TYPE_FLOAT8, TYPE_TEXT}},
    {"to_number", .arguments = {TYPE_TEXT, TYPE_TEXT}},
};

const FunctionSet format_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
