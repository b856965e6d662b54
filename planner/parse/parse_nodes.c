/* parse_nodes.c: reading the small nodes of a parse tree. In PostgreSQL: value.h and define.c. */
#include "planner/parse/parse_nodes.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

const ProtobufCMessage *node_content(const PgQuery__Node *node)
{
    if (node == NULL || NODE_IS(node, _NOT_SET)) {
        return NULL;
    }
    /* The members of the union are all pointers to messages, so any of them serves. */
    return &node->alias->base;
}

static void *member_at(const ProtobufCMessage *message, unsigned offset)
{
    return (char *)message + offset;
}

bool node_has_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return *(const size_t *)member_at(message, field->quantifier_offset) > 0;
    }
    if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0) {
        return *(const uint32_t *)member_at(message, field->quantifier_offset) == field->id;
    }
    const void *member = member_at(message, field->offset);
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return *(const ProtobufCMessage *const *)member != NULL;
    case PROTOBUF_C_TYPE_STRING:
        return **(const char *const *)member != '\0';
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return *(const uint64_t *)member != 0;
    default:
        return *(const uint32_t *)member != 0;
    }
}

List node_children(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    if (field->type != PROTOBUF_C_TYPE_MESSAGE || !node_has_field(message, field)) {
        return (List){0};
    }
    void **member = member_at(message, field->offset);
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        return (List){.items = member, .count = 1};
    }
    const size_t *count = member_at(message, field->quantifier_offset);
    return (List){.items = *member, .count = (int)*count};
}

int *node_location_field(const ProtobufCMessage *message)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "location");
    bool is_offset = field != NULL && field->type == PROTOBUF_C_TYPE_INT32;
    return is_offset ? member_at(message, field->offset) : NULL;
}

int node_location(const PgQuery__Node *node)
{
    const ProtobufCMessage *message = node_content(node);
    const int *location = message == NULL ? NULL : node_location_field(message);
    return location == NULL ? -1 : *location;
}

const char *node_string(const PgQuery__Node *node)
{
    assert(NODE_IS(node, STRING));
    return node->string->sval;
}

const char *node_bare_name(const PgQuery__Node *node)
{
    if (!NODE_IS(node, COLUMN_REF) || node->column_ref->n_fields != 1) {
        return NULL;
    }
    const PgQuery__Node *only = node->column_ref->fields[0];
    return NODE_IS(only, STRING) ? node_string(only) : NULL;
}

const char *node_optional_string(const char *field)
{
    return field[0] == '\0' ? NULL : field;
}

List node_strings(Arena *arena, PgQuery__Node *const *nodes, size_t count)
{
    List strings = {0};
    for (size_t i = 0; i < count; i++) {
        list_append(arena, &strings, node_string(nodes[i]));
    }
    return strings;
}

QualifiedName node_qualified_name(Backend *backend, PgQuery__Node *const *parts, size_t count)
{
    if (count > 3) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "improper qualified name (too many dotted names)");
    }
    if (count == 3) {
        error_unsupported(backend, "a name that includes a database");
    }
    return (QualifiedName){
        .schema = count == 2 ? node_string(parts[0]) : NULL,
        .name = node_string(parts[count - 1]),
    };
}

bool node_schema_is_built_in(const char *schema)
{
    return schema == NULL || *schema == '\0' || strcmp(schema, "pg_catalog") == 0;
}

const char *node_literal_text(Arena *arena, const PgQuery__Node *node)
{
    /* Like a Node, an A_Const holds its value in a union of pointers to messages. */
    const void *value = NODE_IS(node, A_CONST) ? (void *)node->a_const->ival : node_content(node);
    const void *kind = value == NULL ? NULL : ((const ProtobufCMessage *)value)->descriptor;
    if (kind == &pg_query__integer__descriptor) {
        return arena_format(arena, "%d", ((const PgQuery__Integer *)value)->ival);
    }
    if (kind == &pg_query__float__descriptor) {
        return ((const PgQuery__Float *)value)->fval;
    }
    if (kind == &pg_query__boolean__descriptor) {
        return ((const PgQuery__Boolean *)value)->boolval ? "true" : "false";
    }
    return kind == &pg_query__string__descriptor ? ((const PgQuery__String *)value)->sval : NULL;
}

/* The grammar reads a bare word, as in WITH (autovacuum_enabled = off), as the name of a type. */
static const char *option_text(Backend *backend, const PgQuery__DefElem *option)
{
    if (NODE_IS(option->arg, TYPE_NAME) && option->arg->type_name->n_names == 1) {
        return node_string(option->arg->type_name->names[0]);
    }
    return node_literal_text(backend->arena, option->arg);
}

const char *node_option_string(Backend *backend, const PgQuery__DefElem *option)
{
    const char *text = option_text(backend, option);
    if (text == NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "%s requires a parameter", option->defname);
    }
    return text;
}

int64_t node_option_integer(Backend *backend, const PgQuery__DefElem *option)
{
    const char *text = node_option_string(backend, option);
    char *end = NULL;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end != '\0') {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "%s requires an integer value",
                    option->defname);
    }
    if (errno != 0) {
        error_raise(backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "value \"%s\" is out of range for type bigint", text);
    }
    return value;
}

bool node_option_boolean(Backend *backend, const PgQuery__DefElem *option)
{
    static const char *const SPELLINGS[][2] = {{"false", "true"}, {"off", "on"}, {"0", "1"}};
    if (option->arg == NULL) {
        return true;
    }
    const char *text = option_text(backend, option);
    for (int i = 0; text != NULL && i < ARRAY_LENGTH(SPELLINGS); i++) {
        if (strcasecmp(text, SPELLINGS[i][false]) == 0) {
            return false;
        }
        if (strcasecmp(text, SPELLINGS[i][true]) == 0) {
            return true;
        }
    }
    error_raise(backend, SQLSTATE_SYNTAX_ERROR, "%s requires a Boolean value", option->defname);
}
