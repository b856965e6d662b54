/*
 * json_functions.c: reading, testing, changing and building JSON. What builds it from SQL values
 * writes the text of json, which its namesake for jsonb then reads. In PostgreSQL: jsonfuncs.c.
 */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/json.h"

/* `value` has the type of the first argument. */
static JsonParts split(const FunctionCall *call, Value value)
{
    backend_check_interrupts(call->backend);
    return call_argument_type(call, 0) == TYPE_JSON
               ? json_text_split(call->backend, call->arena, value)
               : jsonb_split(call->arena, value);
}

/* As text, a string loses its quotes and a null is NULL. */
static Value as_result(const FunctionCall *call, Value value)
{
    if (value.is_null || call_result_type(call) != TYPE_TEXT) {
        return value;
    }
    JsonParts parts = split(call, value);
    if (parts.kind == JSON_NULL || parts.kind == JSON_STRING) {
        return parts.kind == JSON_NULL ? value_null() : parts.scalar;
    }
    TypeId type = call_argument_type(call, 0);
    return value_from_string(type_to_string(call->backend, call->arena, type, value));
}

/* A negative position counts from the end. */
static Value element_at(const JsonParts *array, int64_t position)
{
    position += position < 0 ? array->count : 0;
    bool exists = array->kind == JSON_ARRAY && position >= 0 && position < array->count;
    return exists ? array->members[position].value : value_null();
}

static bool read_position(const FunctionCall *call, Value step, int64_t *position)
{
    const char *cursor = value_to_string(call->arena, step);
    scan_spaces(&cursor);
    int sign = scan_sign(&cursor) ? -1 : 1;
    bool is_number = scan_digits(&cursor, position) > 0 && *cursor == '\0';
    *position *= sign;
    return is_number;
}

static Value field(const FunctionCall *call)
{
    JsonParts object = split(call, call->arguments[0]);
    return as_result(call, json_parts_find(&object, call->arguments[1]));
}

/* Where PostgreSQL wants an array, a jsonb scalar serves as one with itself as the element. */
static JsonParts as_array(const FunctionCall *call, Value value)
{
    JsonParts array = {.kind = JSON_ARRAY};
    json_parts_add(call->arena, &array, value_from_string(""), value);
    return array;
}

static Value element(const FunctionCall *call)
{
    JsonParts array = split(call, call->arguments[0]);
    if (array.kind < JSON_ARRAY && call_argument_type(call, 0) == TYPE_JSONB) {
        array = as_array(call, call->arguments[0]);
    }
    return as_result(call, element_at(&array, call->arguments[1].integer));
}

static Value follow_path(const FunctionCall *call)
{
    Value value = call->arguments[0];
    while (call_argument_type(call, 0) == TYPE_JSON &&
           ascii_is_space(value.bytes[value.length - 1])) {
        value.length--;
    }
    for (int i = 0; !value.is_null && i < array_length(call->arguments[1]); i++) {
        Value step = array_element(call->arguments[1], i);
        if (step.is_null) {
            return step;
        }
        JsonParts parts = split(call, value);
        int64_t position = 0;
        bool is_position = parts.kind == JSON_ARRAY && read_position(call, step, &position);
        value = is_position ? element_at(&parts, position) : json_parts_find(&parts, step);
    }
    return as_result(call, value);
}

static Value kind_name(const FunctionCall *call)
{
    static const char *const NAMES[] = {"null", "string", "number", "boolean", "array", "object"};
    return value_from_string(NAMES[split(call, call->arguments[0]).kind]);
}

static JsonParts split_array(const FunctionCall *call)
{
    JsonParts array = split(call, call->arguments[0]);
    if (array.kind != JSON_ARRAY) {
        CALL_RAISE_INVALID(call, "cannot get the elements of a non-array");
    }
    return array;
}

static Value element_count(const FunctionCall *call)
{
    return value_from_integer(split_array(call).count);
}

static void *start_elements(const FunctionCall *call)
{
    JsonParts array = split_array(call);
    for (int i = 0; i < array.count; i++) {
        array.members[i].value = as_result(call, array.members[i].value);
    }
    return arena_copy(call->arena, &array, sizeof array);
}

static bool next_element(void *state, Value *row)
{
    JsonParts *rest = state;
    if (rest->count == 0) {
        return false;
    }
    row[0] = rest->members->value;
    rest->members++;
    rest->count--;
    return true;
}

static bool holds(const FunctionCall *call, Value whole, Value part)
{
    JsonParts outer = split(call, whole);
    JsonParts inner = split(call, part);
    if (outer.kind != inner.kind || inner.kind < JSON_ARRAY) {
        return type_comparator(TYPE_JSONB, TYPE_JSONB)(whole, part) == 0;
    }
    bool is_found = true;
    for (int i = 0; is_found && i < inner.count; i++) {
        is_found = false;
        for (int j = 0; !is_found && j < outer.count; j++) {
            is_found = value_is_identical(outer.members[j].key, inner.members[i].key) &&
                       holds(call, outer.members[j].value, inner.members[i].value);
        }
        backend_check_interrupts(call->backend);
    }
    return is_found;
}

/* Serves both @> and <@. Only at the top does an array contain its scalars. */
static Value contains(const FunctionCall *call)
{
    int side = call_function(call)->name[0] == '@' ? 0 : 1;
    Value whole = call->arguments[side];
    Value part = call->arguments[1 - side];
    if (split(call, whole).kind == JSON_ARRAY && split(call, part).kind < JSON_ARRAY) {
        JsonParts array = as_array(call, part);
        part = jsonb_join(call->backend, call->arena, &array);
    }
    return value_from_boolean(holds(call, whole, part));
}

static bool is_string(const FunctionCall *call, Value value, Value text)
{
    JsonParts parts = split(call, value);
    return parts.kind == JSON_STRING && value_is_identical(parts.scalar, text);
}

/* An object's members are named by their keys, and an array's strings by themselves. */
static bool is_named(const FunctionCall *call, const JsonParts *parts, int position, Value name)
{
    const JsonMember *member = &parts->members[position];
    return parts->kind == JSON_OBJECT ? value_is_identical(member->key, name)
                                      : is_string(call, member->value, name);
}

static Value has_key(const FunctionCall *call)
{
    JsonParts parts = split(call, call->arguments[0]);
    bool is_found = is_string(call, call->arguments[0], call->arguments[1]);
    for (int i = 0; !is_found && i < parts.count; i++) {
        is_found = is_named(call, &parts, i, call->arguments[1]);
    }
    return value_from_boolean(is_found);
}

static Value remove_key(const FunctionCall *call)
{
    JsonParts parts = split(call, call->arguments[0]);
    if (parts.kind < JSON_ARRAY) {
        CALL_RAISE_INVALID(call, "cannot delete from scalar");
    }
    JsonParts kept = {.kind = parts.kind};
    for (int i = 0; i < parts.count; i++) {
        if (!is_named(call, &parts, i, call->arguments[1])) {
            json_parts_add(call->arena, &kept, parts.members[i].key, parts.members[i].value);
        }
    }
    return jsonb_join(call->backend, call->arena, &kept);
}

/* Two objects merge. Otherwise, what is no array counts as an array of one. */
static Value concatenate(const FunctionCall *call)
{
    JsonParts sides[] = {split(call, call->arguments[0]), split(call, call->arguments[1])};
    bool merges = sides[0].kind == JSON_OBJECT && sides[1].kind == JSON_OBJECT;
    JsonParts joined = {.kind = merges ? JSON_OBJECT : JSON_ARRAY};
    for (int i = 0; i < ARRAY_LENGTH(sides); i++) {
        JsonParts side =
            sides[i].kind == joined.kind ? sides[i] : as_array(call, call->arguments[i]);
        for (int j = 0; j < side.count; j++) {
            json_parts_add(call->arena, &joined, side.members[j].key, side.members[j].value);
        }
    }
    return jsonb_join(call->backend, call->arena, &joined);
}

/* `value` is what the first `level` steps of the path lead to. Only the last step can add. */
static Value set_below(const FunctionCall *call, Value value, int level)
{
    Value path = call->arguments[1];
    if (level == array_length(path)) {
        return level == 0 ? value : call->arguments[2];
    }
    Value step = array_element(path, level);
    if (step.is_null) {
        error_raise(call->backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                    "path element at position %d is null", level + 1);
    }
    JsonParts parts = split(call, value);
    int64_t position = 0;
    if (parts.kind == JSON_ARRAY && !read_position(call, step, &position)) {
        error_raise(call->backend, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                    "path element at position %d is not an integer", level + 1);
    }
    Value old =
        parts.kind == JSON_ARRAY ? element_at(&parts, position) : json_parts_find(&parts, step);
    bool may_add = level == array_length(path) - 1 &&
                   (call->argument_count == 3 || value_is_true(call->arguments[3]));
    if (parts.kind < JSON_ARRAY || (old.is_null && !may_add)) {
        return value;
    }

    Value replacement = set_below(call, old, level + 1);
    if (parts.kind == JSON_ARRAY && !old.is_null) {
        parts.members[position < 0 ? position + parts.count : position].value = replacement;
    } else {
        json_parts_add(call->arena, &parts, step, replacement);
        if (position < 0) {
            memmove(parts.members + 1, parts.members, (parts.count - 1) * sizeof(JsonMember));
            parts.members[0].value = replacement;
        }
    }
    return jsonb_join(call->backend, call->arena, &parts);
}

static Value set_path(const FunctionCall *call)
{
    if (split(call, call->arguments[0]).kind < JSON_ARRAY) {
        CALL_RAISE_INVALID(call, "cannot set path in scalar");
    }
    return set_below(call, call->arguments[0], 0);
}

/* The usual text, except that a timestamp follows ISO 8601. */
static const char *scalar_text(const FunctionCall *call, TypeId type, Value value)
{
    if (type == TYPE_BOOL) {
        return value_is_true(value) ? "true" : "false";
    }
    char *text = type_to_string(call->backend, call->arena, type, value);
    char *blank = strchr(text, ' ');
    if ((type != TYPE_TIMESTAMP && type != TYPE_TIMESTAMPTZ) || blank == NULL) {
        return text;
    }
    *blank = 'T';
    int before_era = (int)strcspn(text, " ");
    return arena_format(call->arena, "%.*s%s%s", before_era, text,
                        type == TYPE_TIMESTAMPTZ ? ":00" : "", text + before_era);
}

static void append_value(const FunctionCall *call, TypeId type, Value value, TextBuffer *output)
{
    text_check_length(call->backend, output->length + value.length);
    if (value.is_null) {
        text_buffer_append(output, "null");
        return;
    }
    if (type_category(type) == CATEGORY_ARRAY) {
        text_buffer_append(output, "[");
        for (int i = 0; i < array_length(value); i++) {
            text_buffer_append(output, i > 0 ? "," : "");
            append_value(call, type_element_of(type), array_element(value, i), output);
        }
        text_buffer_append(output, "]");
        return;
    }
    const char *text = scalar_text(call, type, value);
    bool is_number = type_category(type) == CATEGORY_NUMBER && !type_hashes_alike(type, TYPE_OID) &&
                     ascii_is_digit(text[text[0] == '-']);
    if (is_number || type == TYPE_BOOL || type == TYPE_JSON || type == TYPE_JSONB) {
        text_buffer_append(output, text);
    } else {
        json_quote(value_from_string(text), output);
    }
}

static void append_argument(const FunctionCall *call, int position, TextBuffer *output)
{
    append_value(call, call_argument_type(call, position), call->arguments[position], output);
}

static Value finish(const FunctionCall *call, const TextBuffer *output, const char *end)
{
    Value json = value_from_string(arena_format(call->arena, "%s%s", output->data, end));
    bool is_jsonb = call_result_type(call) == TYPE_JSONB;
    return is_jsonb ? jsonb_from_text(call->backend, call->arena, json) : json;
}

static Value to_json(const FunctionCall *call)
{
    TextBuffer output = text_buffer(call->arena);
    append_argument(call, 0, &output);
    return finish(call, &output, "");
}

static Value build_array(const FunctionCall *call)
{
    TextBuffer output = text_buffer(call->arena);
    text_buffer_append(&output, "[");
    for (int i = 0; i < call->argument_count; i++) {
        text_buffer_append(&output, i > 0 ? ", " : "");
        append_argument(call, i, &output);
    }
    return finish(call, &output, "]");
}

static Value build_object(const FunctionCall *call)
{
    if (call->argument_count % 2 != 0) {
        CALL_RAISE_INVALID(call, "argument list must have even number of elements");
    }
    TextBuffer output = text_buffer(call->arena);
    text_buffer_append(&output, "{");
    for (int i = 0; i < call->argument_count; i += 2) {
        TypeId type = call_argument_type(call, i);
        if (call->arguments[i].is_null || type_category(type) == CATEGORY_ARRAY ||
            type == TYPE_JSON || type == TYPE_JSONB) {
            CALL_RAISE_INVALID(call, "argument %d: key must be a scalar, and not null", i + 1);
        }
        text_buffer_append(&output, i > 0 ? ", " : "");
        json_quote(value_from_string(scalar_text(call, type, call->arguments[i])), &output);
        text_buffer_append(&output, " : ");
        append_argument(call, i + 1, &output);
    }
    return finish(call, &output, "}");
}

static void add_element(AggregateState *state, const FunctionCall *call)
{
    if (state->count++ == 0) {
        state->more = ARENA_NEW(call->arena, TextBuffer);
        *(TextBuffer *)state->more = text_buffer(call->arena);
    }
    bool is_array = type_category(call_argument_type(call, 0)) == CATEGORY_ARRAY;
    const char *separator = is_array && !call->arguments[0].is_null ? ", \n " : ", ";
    text_buffer_append(state->more, state->count == 1 ? "[" : separator);
    append_argument(call, 0, state->more);
}

static Value finish_elements(const AggregateState *state, const FunctionCall *call)
{
    return state->count == 0 ? value_null() : finish(call, state->more, "]");
}

static const AggregateMethods ELEMENTS = {add_element, finish_elements};

static const NamedType JSON_VALUE = {"value", {TYPE_JSON, NO_MODIFIER}};
static const NamedType JSONB_VALUE = {"value", {TYPE_JSONB, NO_MODIFIER}};
static const NamedType TEXT_VALUE = {"value", {TYPE_TEXT, NO_MODIFIER}};

#define ELEMENTS_AS(column)                                                                        \
    .table = (&(const TableFunctionMethods){&(column), 1, .start = start_elements,                 \
                                            .next = next_element})

/* clang-format off */
#define FUNCTIONS_OF(type, prefix, column)                                                         \
    {"->", type, {type, TYPE_TEXT}, .call = field},                                                \
    {"->", type, {type, TYPE_INT4}, .call = element},                                              \
    {"#>", type, {type, TYPE_TEXT_ARRAY}, .call = follow_path},                                    \
    {"->>", TYPE_TEXT, {type, TYPE_TEXT}, .call = field},                                          \
    {"->>", TYPE_TEXT, {type, TYPE_INT4}, .call = element},                                        \
    {"#>>", TYPE_TEXT, {type, TYPE_TEXT_ARRAY}, .call = follow_path},                              \
    {prefix "_typeof", TYPE_TEXT, {type}, .call = kind_name},                                      \
    {prefix "_array_length", TYPE_INT4, {type}, .call = element_count},                            \
    {prefix "_array_elements", type, {type}, ELEMENTS_AS(column)},                                 \
    {prefix "_array_elements_text", TYPE_TEXT, {type}, ELEMENTS_AS(TEXT_VALUE)},                   \
    {"to_" prefix, type, {TYPE_ANY}, .call = to_json, STABLE},                                     \
    {prefix "_build_array", type, .call = build_array},                                            \
    {prefix "_build_array", type, {TYPE_ANY}, .call = build_array, TAKES_MANY, STABLE},            \
    {prefix "_build_object", type, .call = build_object},                                          \
    {prefix "_build_object", type, {TYPE_ANY}, .call = build_object, TAKES_MANY, STABLE},          \
    {prefix "_agg", type, {TYPE_ANY}, .aggregate = &ELEMENTS, TAKES_NULL}
/* clang-format on */

static const Function FUNCTIONS[] = {
    FUNCTIONS_OF(TYPE_JSON, "json", JSON_VALUE),
    FUNCTIONS_OF(TYPE_JSONB, "jsonb", JSONB_VALUE),
    {"@>, <@", TYPE_BOOL, {TYPE_JSONB, TYPE_JSONB}, .call = contains},
    {"?", TYPE_BOOL, {TYPE_JSONB, TYPE_TEXT}, .call = has_key},
    {"-", TYPE_JSONB, {TYPE_JSONB, TYPE_TEXT}, .call = remove_key},
    {"||", TYPE_JSONB, {TYPE_JSONB, TYPE_JSONB}, .call = concatenate},
    {"jsonb_set", TYPE_JSONB, {TYPE_JSONB, TYPE_TEXT_ARRAY, TYPE_JSONB}, .call = set_path},
    {"jsonb_set",
     TYPE_JSONB,
     {TYPE_JSONB, TYPE_TEXT_ARRAY, TYPE_JSONB, TYPE_BOOL},
     .call = set_path},
    {"-", .arguments = {TYPE_JSONB, TYPE_INT4}},
    {"-, #-, ?|, ?&", .arguments = {TYPE_JSONB, TYPE_TEXT_ARRAY}},
};

const FunctionSet json_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
