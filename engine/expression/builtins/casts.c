/* casts.c: conversions between types. In PostgreSQL: pg_cast.dat and CoerceViaIO. */
#include "engine/expression/builtins/casts.h"

#include "engine/expression/builtins/builtins.h"
#include "engine/types/json.h"

#include <float.h>
#include <math.h>

static Value read_as_result(const FunctionCall *call, Value text)
{
    Type type = type_plain(call_result_type(call));
    return type_read_text(call->backend, call->arena, type, text.bytes, text.length);
}

Value call_argument_as_text(const FunctionCall *call, int position)
{
    TypeId type = call_argument_type(call, position);
    Value value = call->arguments[position];
    if (type == TYPE_BOOL) {
        return value_from_string(value_is_true(value) ? "true" : "false");
    }
    if (type == TYPE_BPCHAR) {
        return text_without_padding(value);
    }
    return value_from_string(type_to_string(call->backend, call->arena, type, value));
}

static Value convert_through_text(const FunctionCall *call)
{
    Value text = call_argument_as_text(call, 0);
    return type_category(call_result_type(call)) == CATEGORY_STRING ? text
                                                                    : read_as_result(call, text);
}

static Value convert_to_integer(const FunctionCall *call)
{
    Value value = call->arguments[0];
    WideInteger number = value.integer;
    TypeId from = call_argument_type(call, 0);
    if (from == TYPE_NUMERIC) {
        Decimal decimal = decimal_from_value(value);
        number = decimal_round(call->backend, decimal, 0, ROUND_TO_NEAREST).coefficient;
    } else if (type_hashes_alike(from, TYPE_FLOAT8)) {
        if (!(fabs(value.real) < 0x1p64)) {
            integer_raise_out_of_range(call->backend, call_result_type(call));
        }
        number = (WideInteger)rint(value.real);
    } else if ((from == TYPE_OID || type_is_object_name(from)) &&
               call_result_type(call) == TYPE_INT4) {
        number = (int32_t)value.integer;
    }
    return integer_checked(call->backend, call_result_type(call), number);
}

static Value convert_to_oid(const FunctionCall *call)
{
    int64_t number = call->arguments[0].integer;
    if (call_argument_type(call, 0) == TYPE_INT8 && number != (Oid)number) {
        error_raise(call->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range");
    }
    return value_from_integer((Oid)number);
}

static Value convert_to_boolean(const FunctionCall *call)
{
    return value_from_boolean(call->arguments[0].integer != 0);
}

static Value convert_to_numeric(const FunctionCall *call)
{
    Value value = call->arguments[0];
    TypeId from = call_argument_type(call, 0);
    if (type_hashes_alike(from, TYPE_FLOAT8)) {
        int digits = from == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG;
        const char *text = arena_format(call->arena, "%.*g", digits, value.real);
        return read_as_result(call, value_from_string(text));
    }
    return decimal_to_value(call->arena, decimal_from_integer(value.integer));
}

static Value convert_to_float(const FunctionCall *call)
{
    if (call_argument_type(call, 0) == TYPE_NUMERIC) {
        return convert_through_text(call);
    }
    int64_t integer = call->arguments[0].integer;
    return value_from_real(call_result_type(call) == TYPE_FLOAT4 ? (float)integer
                                                                 : (double)integer);
}

static Value convert_json_scalar(const FunctionCall *call)
{
    JsonParts parts = jsonb_split(call->arena, call->arguments[0]);
    TypeId to = call_result_type(call);
    if (parts.kind == JSON_NULL) {
        return value_null();
    }
    if (parts.kind != (to == TYPE_BOOL ? JSON_BOOLEAN : JSON_NUMBER)) {
        CALL_RAISE_INVALID(call, "cannot cast this kind of jsonb value to type %s", type_name(to));
    }
    if (type_hashes_alike(to, TYPE_INT4)) {
        Decimal whole =
            decimal_round(call->backend, decimal_from_value(parts.scalar), 0, ROUND_TO_NEAREST);
        return integer_checked(call->backend, to, whole.coefficient);
    }
    return convert_through_text(call);
}

static Value convert_to_date(const FunctionCall *call)
{
    return value_from_integer(date_from_timestamp(call->arguments[0].integer));
}

static Value convert_to_timestamp(const FunctionCall *call)
{
    return value_from_integer(timestamp_from_date(call->backend, call->arguments[0].integer));
}

static Value convert_elements(const FunctionCall *call)
{
    Expression source = {.type = type_plain(type_element_of(call_argument_type(call, 0)))};
    const Expression *sources[] = {&source};
    Expression target = {
        .type = type_plain(type_element_of(call_result_type(call))),
        .arguments = sources,
    };
    const Function *convert = cast_find(source.type.id, target.type.id).function;

    ArrayBuilder array = {.arena = call->arena};
    array_builder_add_all(&array, call->arguments[0]);
    for (int i = 0; i < array.count; i++) {
        FunctionCall inner = {call->backend, call->arena, &target, &array.elements[i], 1};
        if (!array.elements[i].is_null) {
            array.elements[i] = convert->call(&inner);
        }
    }
    return array_builder_finish(&array, target.type.id);
}

/* The variant says whether the cast is explicit. */
static Value apply_modifier(const FunctionCall *call)
{
    return type_apply_modifier(call->backend, call->arena, call->expression->type,
                               call->arguments[0], call_function(call)->variant);
}

typedef enum Conversion {
    UNCHANGED,
    THROUGH_TEXT,
    THROUGH_STABLE_TEXT,
    TO_INTEGER,
    TO_OID,
    TO_BOOLEAN,
    TO_NUMERIC,
    TO_FLOAT,
    TO_REAL,
    FROM_JSONB,
    TO_DATE,
    TO_TIMESTAMP,
    ELEMENTS,
    STABLE_ELEMENTS,
    FIT_MODIFIER,
    FORCE_MODIFIER,
} Conversion;

/* The names appear only in stored expressions. */
static const Function FUNCTIONS[] = {
    [UNCHANGED] = {":same", .call = call_first_argument},
    [THROUGH_TEXT] = {":text", .call = convert_through_text},
    [THROUGH_STABLE_TEXT] = {":stable text", .call = convert_through_text, STABLE},
    [TO_INTEGER] = {":integer", .call = convert_to_integer},
    [TO_OID] = {":oid", .call = convert_to_oid},
    [TO_BOOLEAN] = {":boolean", .call = convert_to_boolean},
    [TO_NUMERIC] = {":numeric", .call = convert_to_numeric},
    [TO_FLOAT] = {":float", .call = convert_to_float},
    [TO_REAL] = {":real", .call = float_narrow},
    [FROM_JSONB] = {":jsonb scalar", .call = convert_json_scalar},
    [TO_DATE] = {":date", .call = convert_to_date},
    [TO_TIMESTAMP] = {":timestamp", .call = convert_to_timestamp},
    [ELEMENTS] = {":array", .call = convert_elements},
    [STABLE_ELEMENTS] = {":stable array", .call = convert_elements, STABLE},
    [FIT_MODIFIER] = {":fit", .call = apply_modifier, .variant = false},
    [FORCE_MODIFIER] = {":force", .call = apply_modifier, .variant = true},
};

const FunctionSet cast_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};

enum {
    TYPES_PER_RULE = 7
};

#define INTEGER_TYPES TYPE_INT2, TYPE_INT4, TYPE_INT8
#define FLOAT_TYPES TYPE_FLOAT4, TYPE_FLOAT8
#define OID_TYPES TYPE_OID, TYPE_REGCLASS, TYPE_REGTYPE, TYPE_REGNAMESPACE

/* The first rule that lists both types applies. */
static const struct {
    TypeId from[TYPES_PER_RULE];
    TypeId to[TYPES_PER_RULE];
    CastContext context;
    Conversion conversion;
} RULES[] = {
    {{TYPE_INT2, TYPE_INT4}, {TYPE_INT4, TYPE_INT8}, CAST_IMPLICIT, UNCHANGED},
    {{INTEGER_TYPES}, {TYPE_NUMERIC}, CAST_IMPLICIT, TO_NUMERIC},
    {{INTEGER_TYPES, TYPE_NUMERIC}, {FLOAT_TYPES}, CAST_IMPLICIT, TO_FLOAT},
    {{TYPE_FLOAT4}, {TYPE_FLOAT8}, CAST_IMPLICIT, UNCHANGED},
    {{TYPE_FLOAT8}, {TYPE_FLOAT4}, CAST_ASSIGNMENT, TO_REAL},
    {{TYPE_INT4, TYPE_INT8, TYPE_NUMERIC, FLOAT_TYPES},
     {INTEGER_TYPES},
     CAST_ASSIGNMENT,
     TO_INTEGER},
    {{FLOAT_TYPES}, {TYPE_NUMERIC}, CAST_ASSIGNMENT, TO_NUMERIC},
    {{INTEGER_TYPES}, {OID_TYPES}, CAST_IMPLICIT, TO_OID},
    {{OID_TYPES}, {OID_TYPES}, CAST_IMPLICIT, UNCHANGED},
    {{OID_TYPES}, {TYPE_INT4, TYPE_INT8}, CAST_ASSIGNMENT, TO_INTEGER},
    {{TYPE_INT4}, {TYPE_BOOL}, CAST_EXPLICIT, TO_BOOLEAN},
    {{TYPE_BOOL}, {TYPE_INT4}, CAST_EXPLICIT, UNCHANGED},
    {{TYPE_TEXT, TYPE_VARCHAR}, {TYPE_TEXT, TYPE_VARCHAR, TYPE_BPCHAR}, CAST_IMPLICIT, UNCHANGED},
    {{TYPE_CHAR}, {TYPE_TEXT}, CAST_IMPLICIT, UNCHANGED},
    {{TYPE_BPCHAR}, {TYPE_TEXT, TYPE_VARCHAR}, CAST_IMPLICIT, THROUGH_TEXT},
    {{TYPE_TEXT, TYPE_VARCHAR}, {TYPE_REGCLASS}, CAST_IMPLICIT, THROUGH_STABLE_TEXT},
    {{TYPE_DATE}, {TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ}, CAST_IMPLICIT, TO_TIMESTAMP},
    {{TYPE_TIMESTAMP}, {TYPE_TIMESTAMPTZ}, CAST_IMPLICIT, UNCHANGED},
    {{TYPE_TIMESTAMPTZ}, {TYPE_TIMESTAMP}, CAST_ASSIGNMENT, UNCHANGED},
    {{TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ}, {TYPE_DATE}, CAST_ASSIGNMENT, TO_DATE},
    {{TYPE_JSON, TYPE_JSONB}, {TYPE_JSON, TYPE_JSONB}, CAST_ASSIGNMENT, THROUGH_TEXT},
    {{TYPE_JSONB},
     {TYPE_BOOL, INTEGER_TYPES, TYPE_NUMERIC, FLOAT_TYPES},
     CAST_EXPLICIT,
     FROM_JSONB},
};

static bool is_listed(const TypeId *types, TypeId wanted)
{
    for (int i = 0; i < TYPES_PER_RULE; i++) {
        if (types[i] == wanted) {
            return true;
        }
    }
    return false;
}

/* A relation or a label can be renamed, and "today" moves on. */
static bool has_changing_text(TypeId type)
{
    TypeId element = type_element_of(type);
    TypeId scalar = element != TYPE_INVALID ? element : type;
    return type_is_object_name(scalar) || type_is_enum(scalar) ||
           type_category(scalar) == CATEGORY_DATETIME;
}

static Cast find_cast_through_text(TypeId from, TypeId to)
{
    bool is_stable = has_changing_text(from) || has_changing_text(to);
    const Function *function = &FUNCTIONS[is_stable ? THROUGH_STABLE_TEXT : THROUGH_TEXT];
    if (from == TYPE_UNKNOWN) {
        return (Cast){function, CAST_IMPLICIT};
    }
    if (type_category(to) == CATEGORY_STRING) {
        return (Cast){function, CAST_ASSIGNMENT};
    }
    return (Cast){type_category(from) == CATEGORY_STRING ? function : NULL, CAST_EXPLICIT};
}

Cast cast_find(TypeId from, TypeId to)
{
    for (int i = 0; i < ARRAY_LENGTH(RULES); i++) {
        if (is_listed(RULES[i].from, from) && is_listed(RULES[i].to, to)) {
            return (Cast){&FUNCTIONS[RULES[i].conversion], RULES[i].context};
        }
    }
    if (type_category(from) != CATEGORY_ARRAY || type_category(to) != CATEGORY_ARRAY) {
        return find_cast_through_text(from, to);
    }
    Cast cast = cast_find(type_element_of(from), type_element_of(to));
    if (cast.function != NULL) {
        bool is_stable = cast.function->volatility == VOLATILITY_STABLE;
        cast.function = &FUNCTIONS[is_stable ? STABLE_ELEMENTS : ELEMENTS];
    }
    return cast;
}

bool cast_exists(TypeId from, TypeId to, CastContext context)
{
    if (from == to) {
        return true;
    }
    Cast cast = cast_find(from, to);
    return cast.function != NULL && cast.context <= context;
}

const Function *cast_to_modifier(CastContext context)
{
    return &FUNCTIONS[context == CAST_EXPLICIT ? FORCE_MODIFIER : FIT_MODIFIER];
}

bool cast_changes_nothing(TypeId from, TypeId to)
{
    return from == to || cast_find(from, to).function == &FUNCTIONS[UNCHANGED];
}
