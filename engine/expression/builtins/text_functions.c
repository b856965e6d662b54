/* text_functions.c: the functions of text and bytea. In PostgreSQL: varlena.c and encode.c. */
#include "engine/expression/builtins/builtins.h"

#include <inttypes.h>
#include <md5.h>
#include <sha2.h>
#include <strings.h>

/* The variants of trimming and padding. */
enum {
    AT_START,
    AT_END,
    AT_BOTH,
};

static void append(const FunctionCall *call, TextBuffer *buffer, Value text)
{
    backend_check_interrupts(call->backend);
    text_check_length(call->backend, (uint64_t)buffer->length + text.length);
    text_buffer_append_bytes(buffer, text.bytes, text.length);
}

static Value join(const FunctionCall *call, Value left, Value right)
{
    size_t length = (size_t)left.length + right.length;
    text_check_length(call->backend, length);
    char *bytes = arena_allocate(call->arena, length);
    memcpy(bytes, left.bytes, left.length);
    memcpy(bytes + left.length, right.bytes, right.length);
    return value_from_bytes(bytes, length);
}

static Value concatenate(const FunctionCall *call)
{
    return join(call, call->arguments[0], call->arguments[1]);
}

static Value concatenate_any(const FunctionCall *call)
{
    return join(call, call_argument_as_text(call, 0), call_argument_as_text(call, 1));
}

static Value character_count(const FunctionCall *call)
{
    return value_from_integer((int64_t)text_character_count(call->arguments[0]));
}

static Value byte_count(const FunctionCall *call)
{
    return value_from_integer(call->arguments[0].length);
}

/* In the C locale only ASCII letters have a case. */
static Value change_case(const FunctionCall *call)
{
    bool raises_first = strcmp(call_function(call)->name, "lower") != 0;
    bool raises_rest = strcmp(call_function(call)->name, "upper") == 0;
    Value text = call->arguments[0];
    char *bytes = arena_allocate(call->arena, text.length);
    bool is_in_word = false;
    for (size_t i = 0; i < text.length; i++) {
        backend_check_interrupts(call->backend);
        char character = text.bytes[i];
        bool raises = is_in_word ? raises_rest : raises_first;
        bytes[i] = raises ? ascii_to_upper(character) : ascii_to_lower(character);
        is_in_word = ascii_is_letter(character) || ascii_is_digit(character);
    }
    return value_from_bytes(bytes, text.length);
}

/* Both take any count, and stay within the text. */
static Value first_characters(Value text, int64_t count)
{
    return text_slice(text, 0, text_prefix_length(text, count < 0 ? 0 : count));
}

static Value after_characters(Value text, int64_t count)
{
    return text_slice(text, first_characters(text, count).length, text.length);
}

static Value substring(const FunctionCall *call)
{
    Value text = call->arguments[0];
    int64_t skipped = call->arguments[1].integer - 1;
    if (call->argument_count > 2) {
        if (call->arguments[2].integer < 0) {
            error_raise(call->backend, SQLSTATE_SUBSTRING_ERROR,
                        "negative substring length not allowed");
        }
        text = first_characters(text, skipped + call->arguments[2].integer);
    }
    return after_characters(text, skipped);
}

static Value left_part(const FunctionCall *call)
{
    int64_t count = call->arguments[1].integer;
    return first_characters(call->arguments[0],
                            count < 0 ? character_count(call).integer + count : count);
}

static Value right_part(const FunctionCall *call)
{
    int64_t count = call->arguments[1].integer;
    return after_characters(call->arguments[0],
                            count < 0 ? -count : character_count(call).integer - count);
}

/* The byte offset of `part`, or -1. In UTF-8 a match cannot start inside a character. */
static int64_t find(Value text, Value part)
{
    const char *match = memmem(text.bytes, text.length, part.bytes, part.length);
    return match == NULL ? -1 : match - text.bytes;
}

static Value character_at(Value text, size_t offset)
{
    return text_slice(text, offset, offset + text_character_length(text.bytes[offset]));
}

/* What trimming removes and padding adds: the argument at `position`, or else a blank. */
static Value filler(const FunctionCall *call, int position)
{
    return call->argument_count > position ? call->arguments[position] : value_from_string(" ");
}

static Value trim(const FunctionCall *call)
{
    Value text = call->arguments[0];
    size_t start = text.length;
    size_t end = 0;
    for (size_t i = 0; i < text.length; i += character_at(text, i).length) {
        backend_check_interrupts(call->backend);
        if (find(filler(call, 1), character_at(text, i)) < 0) {
            start = i < start ? i : start;
            end = i + character_at(text, i).length;
        }
    }
    if (end == 0) {
        return value_from_string("");
    }
    int sides = call_function(call)->variant;
    return text_slice(text, sides == AT_END ? 0 : start, sides == AT_START ? text.length : end);
}

static Value repeated(const FunctionCall *call, Value text, int64_t count)
{
    uint64_t length = count < 0 ? 0 : (uint64_t)count * text.length;
    text_check_length(call->backend, length);
    char *bytes = arena_allocate(call->arena, length);
    for (uint64_t done = 0; done < length; done += text.length) {
        backend_check_interrupts(call->backend);
        memcpy(bytes + done, text.bytes, text.length);
    }
    return value_from_bytes(bytes, length);
}

static Value repeat(const FunctionCall *call)
{
    return repeated(call, call->arguments[0], call->arguments[1].integer);
}

static Value pad(const FunctionCall *call)
{
    Value kept = first_characters(call->arguments[0], call->arguments[1].integer);
    int64_t missing = call->arguments[1].integer - character_count(call).integer;
    Value fill = filler(call, 2);
    int64_t fill_count = (int64_t)text_character_count(fill);
    if (missing <= 0 || fill_count == 0) {
        return kept;
    }
    int64_t copies = missing / fill_count;
    size_t length = copies * fill.length + first_characters(fill, missing % fill_count).length;
    Value padding = text_slice(repeated(call, fill, copies + 1), 0, length);
    bool is_at_start = call_function(call)->variant == AT_START;
    return is_at_start ? join(call, padding, kept) : join(call, kept, padding);
}

static Value position(const FunctionCall *call)
{
    int64_t offset = find(call->arguments[0], call->arguments[1]);
    if (offset < 0) {
        return value_from_integer(0);
    }
    size_t before = text_character_count(text_slice(call->arguments[0], 0, offset));
    return value_from_integer((int64_t)before + 1);
}

static Value starts_with(const FunctionCall *call)
{
    return value_from_boolean(find(call->arguments[0], call->arguments[1]) == 0);
}

/* The pieces of the first argument between occurrences of the second. There is at least one. */
static ArrayBuilder split(const FunctionCall *call)
{
    ArrayBuilder pieces = {.arena = call->arena};
    Value rest = call->arguments[0];
    Value separator = call->arguments[1];
    for (int64_t at = find(rest, separator); at >= 0 && separator.length > 0;
         at = find(rest, separator)) {
        backend_check_interrupts(call->backend);
        array_builder_add(&pieces, text_slice(rest, 0, at));
        rest = text_slice(rest, at + separator.length, rest.length);
    }
    array_builder_add(&pieces, rest);
    return pieces;
}

static Value replace(const FunctionCall *call)
{
    ArrayBuilder pieces = split(call);
    TextBuffer result = text_buffer(call->arena);
    append(call, &result, pieces.elements[0]);
    for (int i = 1; i < pieces.count; i++) {
        append(call, &result, call->arguments[2]);
        append(call, &result, pieces.elements[i]);
    }
    return text_from_buffer(&result);
}

static Value split_part(const FunctionCall *call)
{
    int64_t number = call->arguments[2].integer;
    if (number == 0) {
        CALL_RAISE_INVALID(call, "field position must not be zero");
    }
    ArrayBuilder pieces = split(call);
    int64_t place = number < 0 ? pieces.count + number : number - 1;
    return place >= 0 && place < pieces.count ? pieces.elements[place] : value_from_string("");
}

/* A NULL separator splits into characters. */
static Value to_array(const FunctionCall *call)
{
    Value text = call->arguments[0];
    if (text.is_null) {
        return text;
    }
    ArrayBuilder pieces = {.arena = call->arena};
    if (call->arguments[1].is_null) {
        for (size_t i = 0; i < text.length; i += character_at(text, i).length) {
            backend_check_interrupts(call->backend);
            array_builder_add(&pieces, character_at(text, i));
        }
    } else if (text.length > 0) {
        pieces = split(call);
    }
    return array_builder_finish(&pieces, TYPE_TEXT);
}

static Value translate(const FunctionCall *call)
{
    Value text = call->arguments[0];
    Value from = call->arguments[1];
    TextBuffer result = text_buffer(call->arena);
    for (size_t i = 0; i < text.length; i += character_at(text, i).length) {
        Value character = character_at(text, i);
        int64_t offset = find(from, character);
        if (offset >= 0) {
            int64_t place = (int64_t)text_character_count(text_slice(from, 0, offset));
            character = first_characters(after_characters(call->arguments[2], place), 1);
        }
        append(call, &result, character);
    }
    return text_from_buffer(&result);
}

static Value reverse(const FunctionCall *call)
{
    Value text = call->arguments[0];
    char *bytes = arena_allocate(call->arena, text.length);
    for (size_t i = 0; i < text.length; i += character_at(text, i).length) {
        backend_check_interrupts(call->backend);
        Value character = character_at(text, i);
        memcpy(bytes + text.length - i - character.length, character.bytes, character.length);
    }
    return value_from_bytes(bytes, text.length);
}

static Value first_code_point(const FunctionCall *call)
{
    Value text = call->arguments[0];
    return value_from_integer(text.length == 0 ? 0 : text_decode_character(text.bytes));
}

static Value from_code_point(const FunctionCall *call)
{
    int64_t code = call->arguments[0].integer;
    TextBuffer result = text_buffer(call->arena);
    if (!text_encode_character((uint32_t)code, &result)) {
        error_raise(call->backend,
                    code < 0 ? SQLSTATE_INVALID_PARAMETER_VALUE : SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "requested character not valid for encoding: %" PRId64, code);
    }
    return text_from_buffer(&result);
}

static Value bit_count(const FunctionCall *call)
{
    return integer_checked(call->backend, TYPE_INT4, (WideInteger)call->arguments[0].length * 8);
}

static Value overlay(const FunctionCall *call)
{
    Value text = call->arguments[0];
    Value placed = call->arguments[1];
    int64_t start = call->arguments[2].integer;
    int64_t replaced = call->argument_count > 3 ? call->arguments[3].integer
                                                : (int64_t)text_character_count(placed);
    if (start < 1) {
        error_raise(call->backend, SQLSTATE_SUBSTRING_ERROR,
                    "negative substring length not allowed");
    }
    int64_t resumed = integer_checked(call->backend, TYPE_INT4, start + replaced).integer;
    return join(call, join(call, first_characters(text, start - 1), placed),
                after_characters(text, resumed - 1));
}

static Value md5(const FunctionCall *call)
{
    Value data = call->arguments[0];
    char *digest = arena_allocate(call->arena, MD5_DIGEST_STRING_LENGTH);
    return value_from_string(MD5Data((const uint8_t *)data.bytes, data.length, digest));
}

static Value sha256(const FunctionCall *call)
{
    uint8_t *digest = arena_allocate(call->arena, SHA256_DIGEST_LENGTH);
    SHA2_CTX state;
    SHA256Init(&state);
    SHA256Update(&state, (const uint8_t *)call->arguments[0].bytes, call->arguments[0].length);
    SHA256Final(digest, &state);
    return value_from_bytes(digest, SHA256_DIGEST_LENGTH);
}

static void require_encoding(const FunctionCall *call, const char *supported)
{
    const char *name = value_to_string(call->arena, call->arguments[1]);
    if (strcasecmp(name, supported) != 0) {
        error_unsupported(call->backend, "%s with an encoding other than '%s'",
                          call_function(call)->name, supported);
    }
}

static Value encode(const FunctionCall *call)
{
    require_encoding(call, "hex");
    Value text = call_argument_as_text(call, 0);
    return text_slice(text, strlen("\\x"), text.length);
}

static Value decode(const FunctionCall *call)
{
    require_encoding(call, "hex");
    Value digits = call->arguments[0];
    const char *text = arena_format(call->arena, "\\x%.*s", (int)digits.length, digits.bytes);
    return type_read_text(call->backend, call->arena, type_plain(TYPE_BYTEA), text, strlen(text));
}

static Value convert(const FunctionCall *call)
{
    require_encoding(call, "UTF8");
    text_check_encoding(call->backend, call->arguments[0].bytes, call->arguments[0].length);
    return call->arguments[0];
}

static const Function FUNCTIONS[] = {
    {"||", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = concatenate},
    {"||", TYPE_TEXT, {TYPE_TEXT, TYPE_ANY_SCALAR}, .call = concatenate_any, STABLE},
    {"||", TYPE_TEXT, {TYPE_ANY_SCALAR, TYPE_TEXT}, .call = concatenate_any, STABLE},
    {"length, char_length, character_length", TYPE_INT4, {TYPE_TEXT}, .call = character_count},
    {"octet_length", TYPE_INT4, {TYPE_TEXT}, .call = byte_count},
    {"octet_length", TYPE_INT4, {TYPE_BPCHAR}, .call = byte_count},
    {"length, octet_length", TYPE_INT4, {TYPE_BYTEA}, .call = byte_count},
    {"||", TYPE_BYTEA, {TYPE_BYTEA, TYPE_BYTEA}, .call = concatenate},
    {"upper, lower, initcap", TYPE_TEXT, {TYPE_TEXT}, .call = change_case},
    {"substring, substr", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = substring},
    {"substring, substr", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4, TYPE_INT4}, .call = substring},
    {"left", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = left_part},
    {"right", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = right_part},
    {"btrim", TYPE_TEXT, {TYPE_TEXT}, .call = trim, .variant = AT_BOTH},
    {"btrim", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = trim, .variant = AT_BOTH},
    {"ltrim", TYPE_TEXT, {TYPE_TEXT}, .call = trim, .variant = AT_START},
    {"ltrim", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = trim, .variant = AT_START},
    {"rtrim", TYPE_TEXT, {TYPE_TEXT}, .call = trim, .variant = AT_END},
    {"rtrim", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = trim, .variant = AT_END},
    {"lpad", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = pad, .variant = AT_START},
    {"lpad", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4, TYPE_TEXT}, .call = pad, .variant = AT_START},
    {"rpad", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = pad, .variant = AT_END},
    {"rpad", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4, TYPE_TEXT}, .call = pad, .variant = AT_END},
    {"repeat", TYPE_TEXT, {TYPE_TEXT, TYPE_INT4}, .call = repeat},
    {"position, strpos", TYPE_INT4, {TYPE_TEXT, TYPE_TEXT}, .call = position},
    {"starts_with, ^@", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = starts_with},
    {"replace", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, .call = replace},
    {"split_part", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT, TYPE_INT4}, .call = split_part},
    {"string_to_array", TYPE_TEXT_ARRAY, {TYPE_TEXT, TYPE_TEXT}, .call = to_array, TAKES_NULL},
    {"translate", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, .call = translate},
    {"reverse", TYPE_TEXT, {TYPE_TEXT}, .call = reverse},
    {"ascii", TYPE_INT4, {TYPE_TEXT}, .call = first_code_point},
    {"chr", TYPE_TEXT, {TYPE_INT4}, .call = from_code_point},
    {"bit_length", TYPE_INT4, {TYPE_TEXT}, .call = bit_count},
    {"overlay", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT, TYPE_INT4}, .call = overlay},
    {"overlay", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT, TYPE_INT4, TYPE_INT4}, .call = overlay},
    {"md5", TYPE_TEXT, {TYPE_TEXT}, .call = md5},
    {"md5", TYPE_TEXT, {TYPE_BYTEA}, .call = md5},
    {"sha256", TYPE_BYTEA, {TYPE_BYTEA}, .call = sha256},
    {"encode", TYPE_TEXT, {TYPE_BYTEA, TYPE_TEXT}, .call = encode},
    {"decode", TYPE_BYTEA, {TYPE_TEXT, TYPE_TEXT}, .call = decode},
    {"convert_to", TYPE_BYTEA, {TYPE_TEXT, TYPE_TEXT}, .call = convert},
    {"convert_from", TYPE_TEXT, {TYPE_BYTEA, TYPE_TEXT}, .call = convert},
};

const FunctionSet text_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
