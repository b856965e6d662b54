/* name_lookup.c: the types and relations that a parse tree names. In PostgreSQL: parse_type.c. */
#include "planner/analyze/name_lookup.h"

#include "engine/catalog/enum_types.h"
#include "engine/catalog/names.h"

enum {
    MAX_TYPE_MODIFIERS = 2,
};

static TypeId find_type(Backend *backend, const PgQuery__TypeName *type)
{
    /* PostgreSQL's own, which deserve a better answer than "does not exist". */
    static const char *const UNSUPPORTED[] = {
        "bit",       "box",       "cidr",     "daterange", "inet",     "int4range",
        "int8range", "macaddr",   "money",    "name",      "numrange", "point",
        "record",    "regproc",   "regrole",  "time",      "timetz",   "tsquery",
        "tsrange",   "tstzrange", "tsvector", "varbit",    "xid",      "xml",
    };
    QualifiedName name = node_qualified_name(backend, type->names, type->n_names);
    TypeId id = node_schema_is_built_in(name.schema) ? type_by_name(name.name) : TYPE_INVALID;
    if (id != TYPE_INVALID) {
        return id;
    }

    /* The lock keeps DROP TYPE from missing a column that is not committed yet. */
    const EnumTypeRow *own = enum_types_find(backend, name.schema, name.name);
    if (own != NULL) {
        lock_object(backend, own->oid, LOCK_ACCESS_SHARE);
        if (enum_types_format(backend, backend->arena, own->oid) != NULL) {
            return own->oid;
        }
    }
    if (!node_schema_is_built_in(name.schema)) {
        error_raise_at(backend, type->location, SQLSTATE_UNDEFINED_OBJECT,
                       "type \"%s.%s\" does not exist", name.schema, name.name);
    }
    if (name_is_among(name.name, UNSUPPORTED, ARRAY_LENGTH(UNSUPPORTED))) {
        error_raise_at(backend, type->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "type %s is not supported", name.name);
    }
    error_raise_at(backend, type->location, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" does not exist",
                   name.name);
}

static int32_t read_modifier(Backend *backend, const PgQuery__TypeName *type, TypeId id)
{
    if (type->n_typmods == 0) {
        return NO_MODIFIER;
    }
    if (type->n_typmods > MAX_TYPE_MODIFIERS) {
        error_raise_at(backend, type->location, SQLSTATE_INVALID_PARAMETER_VALUE,
                       "invalid type modifier");
    }
    int numbers[MAX_TYPE_MODIFIERS];
    for (size_t i = 0; i < type->n_typmods; i++) {
        const char *text = node_literal_text(backend->arena, type->typmods[i]);
        if (text == NULL) {
            error_raise_at(backend, type->location, SQLSTATE_SYNTAX_ERROR,
                           "type modifiers must be simple constants or identifiers");
        }
        Type integer = type_plain(TYPE_INT4);
        numbers[i] = type_read_text(backend, backend->arena, integer, text, strlen(text)).integer;
    }
    return type_encode_modifier(backend, id, numbers, (int)type->n_typmods);
}

Type analyze_type_name(Backend *backend, const PgQuery__TypeName *name)
{
    TypeId id = find_type(backend, name);
    Type type = {.id = id, .modifier = read_modifier(backend, name, id)};

    /* PostgreSQL too ignores how many dimensions are declared, and their sizes. */
    if (name->n_array_bounds > 0) {
        type.id = type_array_of(id);
        if (type.id == TYPE_INVALID) {
            error_raise_at(backend, name->location, SQLSTATE_UNDEFINED_OBJECT,
                           "could not find array type for data type %s", type_name(id));
        }
    }
    return type;
}

void analyze_collation_name(Backend *backend, PgQuery__Node *const *parts, size_t count)
{
    static const char *const NAMES_OF_C[] = {"C", "POSIX", "default"};
    QualifiedName name = node_qualified_name(backend, parts, count);
    if (!node_schema_is_built_in(name.schema) ||
        !name_is_among(name.name, NAMES_OF_C, ARRAY_LENGTH(NAMES_OF_C))) {
        error_unsupported(backend, "a collation other than C");
    }
}

QualifiedName analyze_relation_name(Backend *backend, const PgQuery__RangeVar *name)
{
    if (node_optional_string(name->catalogname) != NULL) {
        error_unsupported(backend, "a name that includes a database");
    }
    return (QualifiedName){.schema = node_optional_string(name->schemaname), .name = name->relname};
}

const Relation *analyze_open_relation(Backend *backend, Arena *owner, const PgQuery__RangeVar *name,
                                      LockMode mode)
{
    RelationName wanted = {name->schemaname, name->relname, name->location};
    return names_open_relation(backend, owner, &wanted, mode);
}
