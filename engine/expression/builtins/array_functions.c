/* array_functions.c: the operators and functions of arrays. In PostgreSQL: array_userfuncs.c. */
#include "engine/expression/builtins/builtins.h"

static Value subscript(const FunctionCall *call)
{
    Value array = call->arguments[0];
    int64_t number = call->arguments[1].integer;
    if (number < 1 || number > array_length(array)) {
        return value_null();
    }
    return array_element(array, (int)number - 1);
}

static Value cardinality(const FunctionCall *call)
{
    return value_from_integer(array_length(call->arguments[0]));
}

/* An empty array has no dimension. */
static Value dimension_length(const FunctionCall *call)
{
    Value length = cardinality(call);
    return length.integer == 0 || call->arguments[1].integer != 1 ? value_null() : length;
}

/* Each side is an array, of which NULL adds nothing, or an element. */
static Value concatenate(const FunctionCall *call)
{
    text_check_length(call->backend,
                      (uint64_t)call->arguments[0].length + call->arguments[1].length);
    ArrayBuilder result = {.arena = call->arena};
    bool is_null = true;
    for (int i = 0; i < call->argument_count; i++) {
        if (call_function(call)->arguments[i] == TYPE_ELEMENT) {
            array_builder_add(&result, call->arguments[i]);
            is_null = false;
        } else if (!call->arguments[i].is_null) {
            array_builder_add_all(&result, call->arguments[i]);
            is_null = false;
        }
    }
    TypeId element_type = type_element_of(call_result_type(call));
    return is_null ? value_null() : array_builder_finish(&result, element_type);
}

static Value lower_bound(const FunctionCall *call)
{
    return dimension_length(call).is_null ? value_null() : value_from_integer(1);
}

/* Here a NULL is the same as another. */
static bool are_same(const FunctionCall *call, Value left, Value right)
{
    if (left.is_null || right.is_null) {
        return left.is_null == right.is_null;
    }
    TypeId type = type_element_of(call_argument_type(call, 0));
    return call_comparator(call, type)(left, right) == 0;
}

static Value find_element(const FunctionCall *call, Value array, Value sought)
{
    for (int i = 0; !array.is_null && i < array_length(array); i++) {
        if (are_same(call, array_element(array, i), sought)) {
            return value_from_integer(i + 1);
        }
    }
    return value_null();
}

static Value position(const FunctionCall *call)
{
    return find_element(call, call->arguments[0], call->arguments[1]);
}

static Value remove_element(const FunctionCall *call)
{
    Value array = call->arguments[0];
    if (array.is_null) {
        return array;
    }
    ArrayBuilder kept = {.arena = call->arena};
    for (int i = 0; i < array_length(array); i++) {
        if (!are_same(call, array_element(array, i), call->arguments[1])) {
            array_builder_add(&kept, array_element(array, i));
        }
    }
    return array_builder_finish(&kept, type_element_of(call_result_type(call)));
}

/* How many elements of one argument are equal to some element of the other. */
static int count_shared(const FunctionCall *call, int side)
{
    int count = 0;
    for (int i = 0; i < array_length(call->arguments[side]); i++) {
        backend_check_interrupts(call->backend);
        Value element = array_element(call->arguments[side], i);
        count +=
            !element.is_null && !find_element(call, call->arguments[1 - side], element).is_null;
    }
    return count;
}

/* Serves both @> and <@. */
static Value contains(const FunctionCall *call)
{
    int part = call_function(call)->name[0] == '@' ? 1 : 0;
    return value_from_boolean(count_shared(call, part) == array_length(call->arguments[part]));
}

static Value overlaps(const FunctionCall *call)
{
    return value_from_boolean(count_shared(call, 0) > 0);
}

typedef struct Unnesting {
    const Value *arrays;
    int count;
    int position;
} Unnesting;

static void *start_unnesting(const FunctionCall *call)
{
    Unnesting state = {call->arguments, call->argument_count, 0};
    return arena_copy(call->arena, &state, sizeof state);
}

/* Goes through several arrays side by side, and pads the shorter ones with NULLs. */
static bool next_element(void *opaque_state, Value *row)
{
    Unnesting *state = opaque_state;
    bool has_row = false;
    for (int i = 0; i < state->count; i++) {
        Value array = state->arrays[i];
        bool has_element = !array.is_null && state->position < array_length(array);
        row[i] = has_element ? array_element(array, state->position) : value_null();
        has_row = has_row || has_element;
    }
    state->position++;
    return has_row;
}

static const TableFunctionMethods unnest = {.start = start_unnesting, .next = next_element};
static const TableFunctionMethods zip = {
    .zips_arrays = true, .start = start_unnesting, .next = next_element};

static const Function FUNCTIONS[] = {
    {"[]", TYPE_ELEMENT, {TYPE_ARRAY, TYPE_INT8}, .call = subscript},
    {"cardinality", TYPE_INT4, {TYPE_ARRAY}, .call = cardinality},
    {"array_length, array_upper", TYPE_INT4, {TYPE_ARRAY, TYPE_INT4}, .call = dimension_length},
    {"array_lower", TYPE_INT4, {TYPE_ARRAY, TYPE_INT4}, .call = lower_bound},
    {"||, array_cat", TYPE_ARRAY, {TYPE_ARRAY, TYPE_ARRAY}, .call = concatenate, TAKES_NULL},
    {"||, array_append", TYPE_ARRAY, {TYPE_ARRAY, TYPE_ELEMENT}, .call = concatenate, TAKES_NULL},
    {"||, array_prepend", TYPE_ARRAY, {TYPE_ELEMENT, TYPE_ARRAY}, .call = concatenate, TAKES_NULL},
    {"array_position", TYPE_INT4, {TYPE_ARRAY, TYPE_ELEMENT}, .call = position, TAKES_NULL},
    {"array_remove", TYPE_ARRAY, {TYPE_ARRAY, TYPE_ELEMENT}, .call = remove_element, TAKES_NULL},
    {"@>, <@", TYPE_BOOL, {TYPE_ARRAY, TYPE_ARRAY}, .call = contains},
    {"&&", TYPE_BOOL, {TYPE_ARRAY, TYPE_ARRAY}, .call = overlaps},
    {"unnest", TYPE_ELEMENT, {TYPE_ARRAY}, .table = &unnest},
    {"unnest", TYPE_VOID, {TYPE_ANY, TYPE_ANY}, .table = &zip, TAKES_MANY},
};

const FunctionSet array_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
