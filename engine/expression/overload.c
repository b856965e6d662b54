/*
 * overload.c: chooses among the functions or operators of one name, by the steps in the chapter
 * "Type Conversion" of PostgreSQL's manual. In PostgreSQL: func_select_candidate.
 */
#include "engine/expression/builtins/casts.h"
#include "engine/expression/coerce.h"

enum {
    MAX_ARGUMENTS = 100
};

typedef struct Call {
    const Builder *builder;
    const char *name;
    bool is_operator;
    int location;
    TypeId types[MAX_ARGUMENTS];
    int count;
} Call;

/* How well a candidate suits one argument. */
typedef bool (*Merit)(TypeId given, TypeId declared);

/* What TYPE_ELEMENT stands for in this call, or TYPE_INVALID if the arguments disagree. */
static TypeId element_type(const Call *call, const Function *function)
{
    TypeId element = TYPE_UNKNOWN;
    for (int i = 0; i < call->count && element != TYPE_INVALID; i++) {
        TypeId given = call->types[i];
        TypeId declared = function_declared_type(function, i);
        if (declared == TYPE_ARRAY && given != TYPE_UNKNOWN) {
            given = type_element_of(given);
        }
        if (declared == TYPE_ARRAY || declared == TYPE_ELEMENT) {
            bool is_usable = given != TYPE_INVALID && given != TYPE_VOID;
            element = is_usable ? coerce_common_type(element, given) : TYPE_INVALID;
        }
    }
    return element == TYPE_UNKNOWN ? TYPE_TEXT : element;
}

/* Replaces TYPE_ELEMENT and TYPE_ARRAY. May give TYPE_INVALID. */
static TypeId substitute(TypeId declared, TypeId element)
{
    if (declared == TYPE_ARRAY) {
        return type_array_of(element);
    }
    return declared == TYPE_ELEMENT ? element : declared;
}

/* The type that an argument gets, or TYPE_INVALID. */
static TypeId target_type(TypeId given, TypeId declared, TypeId element)
{
    if (declared != TYPE_ANY && declared != TYPE_ANY_SCALAR) {
        return substitute(declared, element);
    }
    if (declared == TYPE_ANY_SCALAR && type_category(given) == CATEGORY_ARRAY) {
        return TYPE_INVALID;
    }
    return given == TYPE_UNKNOWN ? TYPE_TEXT : given;
}

static bool accepts(const Function *function, const Call *call)
{
    int declared = function_declared_count(function);
    if (function->is_variadic ? call->count < declared : call->count != declared) {
        return false;
    }
    TypeId element = element_type(call, function);
    for (int i = 0; i < call->count; i++) {
        TypeId target = target_type(call->types[i], function_declared_type(function, i), element);
        if (target == TYPE_INVALID || !cast_exists(call->types[i], target, CAST_IMPLICIT)) {
            return false;
        }
    }
    return !function_is_cast(function) &&
           (function->result != TYPE_ARRAY || type_array_of(element) != TYPE_INVALID);
}

static List keep_accepting(const List *candidates, const Call *call)
{
    List kept = {0};
    list_for_each (const Function, candidate, candidates) {
        if (accepts(candidate, call)) {
            list_append(call->builder->arena, &kept, candidate);
        }
    }
    return kept;
}

static int count_merits(const Function *function, const Call *call, Merit merit)
{
    int merits = 0;
    for (int i = 0; i < call->count; i++) {
        merits += merit(call->types[i], function_declared_type(function, i));
    }
    return merits;
}

static void keep_best(List *candidates, const Call *call, Merit merit)
{
    int best = 0;
    int kept = 0;
    list_for_each (Function, candidate, candidates) {
        int merits = count_merits(candidate, call, merit);
        if (merits > best) {
            best = merits;
            kept = 0;
        }
        if (merits == best) {
            candidates->items[kept++] = candidate;
        }
    }
    candidates->count = kept;
}

static bool is_exact(TypeId given, TypeId declared)
{
    return given == declared;
}

static bool is_exact_or_preferred(TypeId given, TypeId declared)
{
    return given == declared ||
           (type_is_preferred(declared) && type_category(given) == type_category(declared));
}

/* A placeholder, such as TYPE_ANY, is no type. */
static TypeCategory declared_category(TypeId declared)
{
    return type_exists(declared) ? type_category(declared) : CATEGORY_OTHER;
}

static bool takes_unknown_as_string(TypeId given, TypeId declared)
{
    return given == TYPE_UNKNOWN && declared_category(declared) == CATEGORY_STRING;
}

static bool takes_unknown_as_preferred(TypeId given, TypeId declared)
{
    return given == TYPE_UNKNOWN && type_is_preferred(declared);
}

/* Each unknown argument needs a candidate that takes a string, or one category in all of them. */
static bool can_settle_unknowns(const List *candidates, const Call *call)
{
    for (int i = 0; i < call->count; i++) {
        TypeCategory first = declared_category(function_declared_type(candidates->items[0], i));
        bool has_string = false;
        bool agree = true;
        list_for_each (const Function, candidate, candidates) {
            TypeCategory category = declared_category(function_declared_type(candidate, i));
            has_string = has_string || category == CATEGORY_STRING;
            agree = agree && category == first;
        }
        if (call->types[i] == TYPE_UNKNOWN && !has_string && !agree) {
            return false;
        }
    }
    return true;
}

/* If all known arguments have one type, gives it to the unknown ones. */
static Call assume_same_type(const Call *call)
{
    TypeId known = TYPE_UNKNOWN;
    for (int i = 0; i < call->count; i++) {
        if (call->types[i] != TYPE_UNKNOWN && known != TYPE_UNKNOWN && call->types[i] != known) {
            return *call;
        }
        known = call->types[i] == TYPE_UNKNOWN ? known : call->types[i];
    }
    Call assumed = *call;
    for (int i = 0; i < call->count; i++) {
        assumed.types[i] = known;
    }
    return assumed;
}

static const char *describe(const Call *call)
{
    Backend *backend = call->builder->backend;
    TextBuffer text = text_buffer(call->builder->arena);
    if (call->is_operator) {
        if (call->count == 2) {
            text_buffer_format(&text, "%s ", type_describe(backend, call->types[0]));
        }
        text_buffer_format(&text, "%s %s", call->name,
                           type_describe(backend, call->types[call->count - 1]));
        return text.data;
    }
    text_buffer_format(&text, "%s(", call->name);
    for (int i = 0; i < call->count; i++) {
        text_buffer_format(&text, "%s%s", i > 0 ? ", " : "",
                           type_describe(backend, call->types[i]));
    }
    text_buffer_append(&text, ")");
    return text.data;
}

_Noreturn static void raise_no_choice(const Call *call, bool is_ambiguous)
{
    Arena *arena = call->builder->arena;
    const char *problem = is_ambiguous ? "is not unique" : "does not exist";
    ErrorReport report = {
        .sqlstate = is_ambiguous ? SQLSTATE_AMBIGUOUS_FUNCTION : SQLSTATE_UNDEFINED_FUNCTION,
        .message = call->is_operator
                       ? arena_format(arena, "operator %s: %s", problem, describe(call))
                       : arena_format(arena, "function %s %s", describe(call), problem),
        .hint = "You might need to add explicit type casts.",
        .position = call->location + 1,
    };
    error_raise_report(call->builder->backend, &report);
}

void coerce_raise_no_operator(const Builder *builder, TypeId left, const char *symbol, TypeId right,
                              int location)
{
    raise_no_choice(&(Call){builder, symbol, true, location, {left, right}, 2}, false);
}

static const Function *choose(const Call *call)
{
    const List *overloads = function_overloads(call->builder->backend->engine, call->name);
    List candidates = keep_accepting(overloads != NULL ? overloads : &(List){0}, call);
    if (candidates.count == 0) {
        raise_no_choice(call, false);
    }
    Call assumed = assume_same_type(call);
    list_for_each (const Function, candidate, &candidates) {
        if (count_merits(candidate, call->is_operator ? &assumed : call, is_exact) == call->count) {
            return candidate;
        }
    }
    keep_best(&candidates, call, is_exact);
    keep_best(&candidates, call, is_exact_or_preferred);
    if (can_settle_unknowns(&candidates, call)) {
        keep_best(&candidates, call, takes_unknown_as_string);
        keep_best(&candidates, call, takes_unknown_as_preferred);
    }
    if (candidates.count > 1) {
        candidates = keep_accepting(&candidates, &assumed);
    }
    if (candidates.count != 1) {
        raise_no_choice(call, true);
    }
    return candidates.items[0];
}

static const Expression *build(Call *call, const List *arguments)
{
    const Builder *builder = call->builder;
    list_for_each (const Expression, argument, arguments) {
        call->types[call->count++] = argument->type.id;
    }
    const Function *function = choose(call);
    if (function->call == NULL && function->aggregate == NULL && function->table == NULL) {
        error_unsupported(builder->backend, "%s %s", call->is_operator ? "operator" : "function",
                          describe(call));
    }
    TypeId element = element_type(call, function);
    Type result = type_plain(substitute(function->result, element));
    Expression *node = expression_of_list(builder->arena, EXPRESSION_FUNCTION, result, arguments);
    node->function = function;
    node->location = call->location;
    for (int i = 0; i < call->count; i++) {
        TypeId target = target_type(call->types[i], function_declared_type(function, i), element);
        if (!cast_changes_nothing(call->types[i], target)) {
            node->arguments[i] = coerce_implicitly(builder, node->arguments[i], target);
        }
    }
    return node;
}

const Expression *builder_call(const Builder *builder, const char *name, const List *arguments,
                               int location)
{
    if (arguments->count > MAX_ARGUMENTS) {
        error_raise_at(builder->backend, location, SQLSTATE_TOO_MANY_ARGUMENTS,
                       "cannot pass more than %d arguments to a function", MAX_ARGUMENTS);
    }

    /* A type's name, as in date(now()), is a cast. */
    TypeId type = type_by_name(name);
    if (type != TYPE_INVALID && arguments->count == 1) {
        const Expression *source = arguments->items[0];
        if (cast_exists(source->type.id, type, CAST_EXPLICIT)) {
            return builder_cast(builder, source, type_plain(type), CAST_EXPLICIT);
        }
    }
    return build(&(Call){.builder = builder, .name = name, .location = location}, arguments);
}

const Expression *builder_operator(const Builder *builder, const char *symbol,
                                   const Expression *left, const Expression *right, int location)
{
    Comparison comparison;
    if (left != NULL && comparison_from_symbol(symbol, &comparison)) {
        return builder_compare(builder, comparison, left, right, location);
    }
    List arguments = {0};
    if (left != NULL) {
        list_append(builder->arena, &arguments, left);
    }
    list_append(builder->arena, &arguments, right);
    Call call = {.builder = builder, .name = symbol, .is_operator = true, .location = location};
    return build(&call, &arguments);
}
