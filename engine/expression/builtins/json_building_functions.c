/*
 * json_building_functions.c: JSON from SQL values. Each function writes the text of json, which
 * its namesake for jsonb then reads. In PostgreSQL: json.c and jsonb.c.
 */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/array.h"
#include "engine/types/json.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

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
        error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "argument list must have even number of elements");
    }
    TextBuffer output = text_buffer(call->arena);
    text_buffer_append(&output, "{");
    for (int i = 0; i < call->argument_count; i += 2) {
        TypeId type = call_argument_type(call, i);
        if (call->arguments[i].is_null || type_category(type) == CATEGORY_ARRAY ||
            type == TYPE_JSON || type == TYPE_JSONB) {
            error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                        "argument %d: key must be a scalar, and not null", i + 1);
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

#define STABLE .volatility = VOLATILITY_STABLE
#define TAKES_MANY .accepts_null = true, .is_variadic = true, STABLE

/* clang-format off */
#define BUILDERS_OF(type, prefix)                                                                  \
    {"to_" prefix, type, {TYPE_ANY}, .call = to_json, STABLE},                                     \
    {prefix "_build_array", type, .call = build_array},                                            \
    {prefix "_build_array", type, {TYPE_ANY}, .call = build_array, TAKES_MANY},                    \
    {prefix "_build_object", type, .call = build_object},                                          \
    {prefix "_build_object", type, {TYPE_ANY}, .call = build_object, TAKES_MANY},                  \
    {prefix "_agg", type, {TYPE_ANY}, .aggregate = &ELEMENTS, .accepts_null = true}
/* clang-format on */

static const Function FUNCTIONS[] = {
    BUILDERS_OF(TYPE_JSON, "json"),
    BUILDERS_OF(TYPE_JSONB, "jsonb"),
};

const FunctionSet json_building_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
