/* supported.c: walks a parse tree by reflection, and refuses what the tables do not list. */
#include "planner/parse/supported.h"

#include "engine/base/text_buffer.h"
#include "engine/types/scan.h"
#include "planner/parse/parse.h"

#include <string.h>

static const SupportedSyntax *const SYNTAXES[] = {&supported_queries, &supported_commands};

static const char *honoured_parts(const ProtobufCMessageDescriptor *message)
{
    for (int i = 0; i < ARRAY_LENGTH(SYNTAXES); i++) {
        for (const SupportedMessage *entry = SYNTAXES[i]->messages; entry->message; entry++) {
            if (entry->message == message) {
                return entry->honoured;
            }
        }
    }
    return NULL;
}

static bool lists_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *found = strstr(words, word); found != NULL; found = strstr(found + 1, word)) {
        bool starts_word = found == words || found[-1] == ' ';
        if (starts_word && (found[length] == ' ' || found[length] == '\0')) {
            return true;
        }
    }
    return false;
}

static bool is_capital(char character)
{
    return ascii_to_lower(character) != character;
}

/* CreateFunctionStmt gives CREATE FUNCTION, AT_SetStorage SET STORAGE, and if_exists IF EXISTS. */
static const char *spell_out(Arena *arena, const char *name)
{
    const char *underscore = strchr(name, '_');
    bool has_prefix = is_capital(name[0]) && underscore != NULL;
    const char *start = has_prefix ? underscore + 1 : name;

    TextBuffer words = text_buffer(arena);
    for (const char *next = start; *next != '\0' && strcmp(next, "Stmt") != 0; next++) {
        if (next > start && is_capital(next[0]) && ascii_is_letter(next[-1]) &&
            !is_capital(next[-1])) {
            text_buffer_append_character(&words, ' ');
        }
        text_buffer_append_character(&words, *next == '_' ? ' ' : ascii_to_upper(*next));
    }
    return words.data;
}

/* The spelled-out name if it consists of SQL's keywords, and so means something to a user, or NULL.
 */
static const char *as_keywords(Backend *backend, const char *name)
{
    const char *words = spell_out(backend->arena, name);
    const PgQuery__ScanResult *scanned = parse_tokens(backend, backend->arena, words);
    for (size_t i = 0; i < scanned->n_tokens; i++) {
        if (scanned->tokens[i]->keyword_kind == PG_QUERY__KEYWORD_KIND__NO_KEYWORD) {
            return NULL;
        }
    }
    return words;
}

static const char *given_name(const char *part)
{
    const FeatureName *const lists[] = {supported_queries.refused, supported_commands.refused,
                                        feature_names};
    for (int i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (const FeatureName *entry = lists[i]; entry->part != NULL; entry++) {
            if (strcmp(entry->part, part) == 0) {
                return entry->name;
            }
        }
    }
    return NULL;
}

static const char *message_name(Backend *backend, const ProtobufCMessageDescriptor *message)
{
    const char *name = given_name(message->short_name);
    name = name != NULL ? name : as_keywords(backend, message->short_name);
    return name != NULL ? name : "this statement";
}

/* Refuses a field or an enum value. `key` is what a FeatureName would call it. */
_Noreturn static void refuse_part(Backend *backend, const ProtobufCMessageDescriptor *message,
                                  const char *key, const char *part)
{
    const char *name = given_name(key);
    if (name != NULL) {
        error_unsupported(backend, "%s", name);
    }
    const char *words = as_keywords(backend, part);
    error_unsupported(backend, "%s in %s", words != NULL ? words : "a clause",
                      message_name(backend, message));
}

static const void *member_at(const ProtobufCMessage *message, unsigned offset)
{
    return (const char *)message + offset;
}

static bool is_present(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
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

static void check_field(Backend *backend, const ProtobufCMessage *message,
                        const ProtobufCFieldDescriptor *field, const char *honoured)
{
    if (lists_word(honoured, field->name)) {
        return;
    }
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        int number = *(const int *)member_at(message, field->offset);
        const char *value = protobuf_c_enum_descriptor_get_value(field->descriptor, number)->name;
        if (!lists_word(honoured, value)) {
            refuse_part(backend, message->descriptor, value, value);
        }
    } else if (field->type != PROTOBUF_C_TYPE_INT32 || strcmp(field->name, "location") != 0) {
        const char *key =
            arena_format(backend->arena, "%s.%s", message->descriptor->short_name, field->name);
        refuse_part(backend, message->descriptor, key, field->name);
    }
}

static void check_message(Backend *backend, const ProtobufCMessage *message);

static void check_children(Backend *backend, const ProtobufCMessage *message,
                           const ProtobufCFieldDescriptor *field)
{
    const ProtobufCMessage *const *children = member_at(message, field->offset);
    size_t count = 1;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        children = *(const ProtobufCMessage *const *const *)member_at(message, field->offset);
        count = *(const size_t *)member_at(message, field->quantifier_offset);
    }
    for (size_t i = 0; i < count; i++) {
        check_message(backend, children[i]);
    }
}

static void check_message(Backend *backend, const ProtobufCMessage *message)
{
    backend_check_stack(backend);
    if (message->descriptor == &pg_query__node__descriptor) {
        message = node_content((const PgQuery__Node *)message);
        if (message == NULL) {
            return;
        }
    }

    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    const char *honoured = honoured_parts(descriptor);
    if (honoured == NULL) {
        error_unsupported(backend, "%s", message_name(backend, descriptor));
    }
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        if (!is_present(message, field)) {
            continue;
        }
        check_field(backend, message, field, honoured);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            check_children(backend, message, field);
        }
    }
}

void parse_refuse_unsupported(Backend *backend, const PgQuery__Node *tree)
{
    check_message(backend, &tree->base);
}
