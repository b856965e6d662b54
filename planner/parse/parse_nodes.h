/* parse_nodes.h: reading the small nodes of a parse tree. In PostgreSQL: value.h and define.c. */
#pragma once

#include "planner/parse/parse.h"

#include <pg_query/pg_query.pb-c.h>

/*
 * A Node holds one message, which its node_case names. An absent message is NULL, an absent string
 * is empty, and an absent item of a list is a Node that holds nothing. Results borrow from the
 * tree.
 */
#define NODE_IS(node, KIND) ((node) != NULL && (node)->node_case == PG_QUERY__NODE__NODE_##KIND)

/* The message that a Node holds, or NULL. */
const ProtobufCMessage *node_content(const PgQuery__Node *node);

/* For walking any tree: whether a field is set, the messages in it, and `location` or NULL. */
bool node_has_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field);
List node_children(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field);
int *node_location_field(const ProtobufCMessage *message);

/* Where the node starts in the SQL text, or -1. */
int node_location(const PgQuery__Node *node);

/* The text of a String node, such as one part of a name. */
const char *node_string(const PgQuery__Node *node);

/* The name in a column reference of one part. NULL for any other node. */
const char *node_bare_name(const PgQuery__Node *node);

/* A string field, with NULL for an absent one. */
const char *node_optional_string(const char *field);

/* The text of each String node. */
List node_strings(Arena *arena, PgQuery__Node *const *nodes, size_t count);

typedef struct QualifiedName {
    const char *schema; /* NULL if none was written. */
    const char *name;
} QualifiedName;

/* Reads `name` or `schema.name`. Raises for more parts. */
QualifiedName node_qualified_name(Backend *backend, PgQuery__Node *const *parts, size_t count);

/* Whether a name with this schema, which may be NULL or empty, can mean something built in. */
bool node_schema_is_built_in(const char *schema);

/* An A_Const, or a bare String, Integer, Float or Boolean, as text. NULL for any other node. */
const char *node_literal_text(Arena *arena, const PgQuery__Node *node);

/*
 * The value of an option such as `fillfactor = 90` or `HEADER`. Each raises 42601 if it is missing
 * or of another kind, except that a Boolean option without a value is true.
 */
const char *node_option_string(Backend *backend, const PgQuery__DefElem *option);
int64_t node_option_integer(Backend *backend, const PgQuery__DefElem *option);
bool node_option_boolean(Backend *backend, const PgQuery__DefElem *option);
