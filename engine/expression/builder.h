/*
 * builder.h: builds expressions from parts of any types, choosing among overloads and adding
 * casts by PostgreSQL's rules. In PostgreSQL: parse_coerce.c, parse_func.c and parse_oper.c.
 *
 * A constant of TYPE_UNKNOWN is read as soon as its type is settled, and an error in it points at
 * its location. `location` is given to the new node and to errors. No argument is changed.
 */
#pragma once

#include "engine/expression/expression.h"

typedef struct Builder {
    Backend *backend;
    Arena *arena; /* For the new nodes. */

    /*
     * By parameter number; NULL if there are none. When a PARAMETER node of TYPE_UNKNOWN gets a
     * type, that is noted here. A second, different type raises 42P08.
     */
    TypeId *parameter_types;

    OidList *named_relations; /* Unless NULL, gets each relation that a literal names. */
    List *read_literals;      /* Unless NULL, gets each quoted literal once it has a type. */
} Builder;

/* Each allows the casts of those before it. */
typedef enum CastContext {
    CAST_IMPLICIT,
    CAST_ASSIGNMENT,
    CAST_EXPLICIT,
} CastContext;

bool cast_exists(TypeId from, TypeId to, CastContext context);

/*
 * Gives `source` the type `target`, and applies the modifier if there is one. Returns `source`
 * itself if nothing is to be done. Raises 42846 unless cast_exists. A column stays a bare column
 * when it goes between varchar and text.
 */
const Expression *builder_cast(const Builder *builder, const Expression *source, Type target,
                               CastContext context);

/*
 * The type to which all of `expressions` are to be cast implicitly: text if all are unknown, and
 * with a modifier if all share it. Raises 42804, naming `construct` ("CASE", "UNION"). If that is
 * NULL, it gives TYPE_INVALID instead.
 */
Type builder_common_type(const Builder *builder, const char *construct, const List *expressions);

/*
 * A FUNCTION node for a function, aggregate or table function; count(*) has no arguments. Raises
 * 42883 or 42725. Besides the names that the parser gives, there are "greatest", "least",
 * "current_date", "localtimestamp", "now", and "[]" for an array's subscript.
 */
const Expression *builder_call(const Builder *builder, const char *name, const List *arguments,
                               int location);

/* Any operator by its symbol, including the comparisons and "~~". `left` is NULL for a prefix. */
const Expression *builder_operator(const Builder *builder, const char *symbol,
                                   const Expression *left, const Expression *right, int location);

/* Casts neither side if type_comparator serves, so that pruning and indexes see a bare column. */
Expression *builder_compare(const Builder *builder, Comparison comparison, const Expression *left,
                            const Expression *right, int location);

/* IS DISTINCT FROM, with the same casts. */
const Expression *builder_is_distinct(const Builder *builder, const Expression *left,
                                      const Expression *right, int location);

/* `left op ANY (array)`, or ALL. */
const Expression *builder_compare_array(const Builder *builder, Comparison comparison,
                                        bool needs_all, const Expression *left,
                                        const Expression *array, int location);

/* `left [NOT] IN (items)`: an array for the items that read no column, and an OR for the rest. */
const Expression *builder_in_list(const Builder *builder, bool is_negated, const Expression *left,
                                  const List *items, int location);

/* ARRAY[elements]. `element_type` is that of an enclosing cast, or else TYPE_INVALID. */
const Expression *builder_array(const Builder *builder, const List *elements, TypeId element_type,
                                int location);
