/* coerce.c: adds casts and finds common types. In PostgreSQL: parse_coerce.c. */
#include "engine/expression/coerce.h"

#include "engine/expression/builtins/casts.h"

/* Reads an unknown literal, and points any error at it. */
static Value read_literal(const Builder *builder, const Expression *literal, TypeId type)
{
    Backend *backend = builder->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        ErrorReport report = backend->error;
        report.position = literal->location + 1;
        error_raise_report(backend, &report);
    }
    Value value = type_read_text(backend, builder->arena, type_plain(type), literal->constant.bytes,
                                 literal->constant.length);
    error_trap_pop(backend, &trap);
    if (type == TYPE_REGCLASS && builder->named_relations != NULL) {
        oid_list_append(builder->arena, builder->named_relations, (Oid)value.integer);
    }
    return value;
}

static void settle_parameter(const Builder *builder, const Expression *node, TypeId type)
{
    TypeId *settled = &builder->parameter_types[node->parameter];
    if (*settled != TYPE_UNKNOWN && *settled != TYPE_INVALID && *settled != type) {
        ErrorReport report = {
            .sqlstate = SQLSTATE_AMBIGUOUS_PARAMETER,
            .message = arena_format(builder->arena, "inconsistent types deduced for parameter $%d",
                                    node->parameter + 1),
            .detail = arena_format(builder->arena, "%s versus %s",
                                   type_describe(builder->backend, *settled),
                                   type_describe(builder->backend, type)),
            .position = node->location + 1,
        };
        error_raise_report(builder->backend, &report);
    }
    *settled = type;
}

static Expression *with_type(const Builder *builder, const Expression *leaf, TypeId type)
{
    Expression *copy = expression_copy_node(builder->arena, leaf);
    copy->type = type_plain(type);
    return copy;
}

static const Expression *wrap(const Builder *builder, const Expression *source,
                              const Function *function, Type type)
{
    Expression *node = expression_unary(builder->arena, EXPRESSION_FUNCTION, type, source);
    node->function = function;
    node->location = source->location;
    return node;
}

static const Expression *convert(const Builder *builder, const Expression *source, TypeId to)
{
    TypeId from = source->type.id;
    if (from == TYPE_UNKNOWN && source->kind == EXPRESSION_CONSTANT) {
        Expression *constant = with_type(builder, source, to);
        if (!source->constant.is_null) {
            constant->constant = read_literal(builder, source, to);
            if (builder->read_literals != NULL) {
                list_append(builder->arena, builder->read_literals, constant);
            }
        }
        return constant;
    }
    if (from == TYPE_UNKNOWN && source->kind == EXPRESSION_PARAMETER) {
        settle_parameter(builder, source, to);
        return with_type(builder, source, to);
    }
    bool is_leaf = source->kind == EXPRESSION_COLUMN || source->kind == EXPRESSION_OPERAND;
    if (is_leaf && type_hashes_alike(from, TYPE_TEXT) && type_hashes_alike(to, TYPE_TEXT)) {
        return with_type(builder, source, to);
    }
    return wrap(builder, source, cast_find(from, to).function, type_plain(to));
}

const Expression *builder_cast(const Builder *builder, const Expression *source, Type target,
                               CastContext context)
{
    if (!cast_exists(source->type.id, target.id, context)) {
        error_raise_at(builder->backend, source->location, SQLSTATE_CANNOT_COERCE,
                       "cannot cast type %s to %s",
                       type_describe(builder->backend, source->type.id),
                       type_describe(builder->backend, target.id));
    }
    if (source->type.id != target.id) {
        source = convert(builder, source, target.id);
    }
    if (target.modifier == NO_MODIFIER || target.modifier == source->type.modifier) {
        return source;
    }
    return wrap(builder, source, cast_to_modifier(context), target);
}

const Expression *coerce_implicitly(const Builder *builder, const Expression *source, TypeId type)
{
    return builder_cast(builder, source, type_plain(type), CAST_IMPLICIT);
}

TypeId coerce_common_type(TypeId first, TypeId second)
{
    if (first == second || second == TYPE_UNKNOWN) {
        return first;
    }
    if (first == TYPE_UNKNOWN) {
        return second;
    }
    if (type_category(first) != type_category(second)) {
        return TYPE_INVALID;
    }
    bool second_is_wider =
        cast_exists(first, second, CAST_IMPLICIT) && !cast_exists(second, first, CAST_IMPLICIT);
    return second_is_wider && !type_is_preferred(first) ? second : first;
}

static Type no_common_type(const Builder *builder, const char *construct, TypeId chosen,
                           const Expression *other)
{
    if (construct != NULL) {
        error_raise_at(builder->backend, other->location, SQLSTATE_DATATYPE_MISMATCH,
                       "%s types %s and %s cannot be matched", construct,
                       type_describe(builder->backend, chosen),
                       type_describe(builder->backend, other->type.id));
    }
    return type_plain(TYPE_INVALID);
}

Type builder_common_type(const Builder *builder, const char *construct, const List *expressions)
{
    TypeId chosen = TYPE_UNKNOWN;
    list_for_each (const Expression, expression, expressions) {
        TypeId better = coerce_common_type(chosen, expression->type.id);
        if (better == TYPE_INVALID) {
            return no_common_type(builder, construct, chosen, expression);
        }
        chosen = better;
    }
    if (chosen == TYPE_UNKNOWN) {
        return type_plain(TYPE_TEXT);
    }
    int32_t modifier = ((const Expression *)expressions->items[0])->type.modifier;
    list_for_each (const Expression, expression, expressions) {
        if (!cast_exists(expression->type.id, chosen, CAST_IMPLICIT)) {
            return no_common_type(builder, construct, chosen, expression);
        }
        if (expression->type.id != chosen || expression->type.modifier != modifier) {
            modifier = NO_MODIFIER;
        }
    }
    return (Type){chosen, modifier};
}

const Expression *builder_array(const Builder *builder, const List *elements, TypeId element_type,
                                int location)
{
    CastContext context = element_type == TYPE_INVALID ? CAST_IMPLICIT : CAST_EXPLICIT;
    if (element_type == TYPE_INVALID) {
        if (elements->count == 0) {
            error_raise_at(builder->backend, location, SQLSTATE_INDETERMINATE_DATATYPE,
                           "cannot determine type of empty array");
        }
        element_type = builder_common_type(builder, "ARRAY", elements).id;
    }
    Type type = type_plain(type_array_of(element_type));
    if (type.id == TYPE_INVALID) {
        error_unsupported(builder->backend, "an array of %s",
                          type_describe(builder->backend, element_type));
    }
    Expression *node = expression_of_list(builder->arena, EXPRESSION_ARRAY, type, elements);
    node->location = location;
    for (int i = 0; i < node->argument_count; i++) {
        node->arguments[i] =
            builder_cast(builder, node->arguments[i], type_plain(element_type), context);
    }
    return node;
}
