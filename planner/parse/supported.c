/* supported.c: walks a parse tree by reflection, and refuses what the tables do not list. */
#include "planner/parse/supported.h"

#include "engine/base/text_buffer.h"
#include "engine/types/scan.h"

#include <string.h>

static const char *honoured_parts(const ProtobufCMessageDescriptor *message)
{
    const SupportedMessage *entry = supported_messages;
    while (entry->message != NULL && entry->message != message) {
        entry++;
    }
    return entry->honoured;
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

/* The spelled-out name, or `otherwise` if that is not all keywords and would puzzle a user. */
static const char *as_keywords(Backend *backend, const char *name, const char *otherwise)
{
    const char *words = spell_out(backend->arena, name);
    const PgQuery__ScanResult *scanned = parse_tokens(backend, backend->arena, words);
    for (size_t i = 0; i < scanned->n_tokens; i++) {
        if (scanned->tokens[i]->keyword_kind == PG_QUERY__KEYWORD_KIND__NO_KEYWORD) {
            return otherwise;
        }
    }
    return words;
}

static const char *given_name(const char *part)
{
    const FeatureName *entry = feature_names;
    while (entry->part != NULL && strcmp(entry->part, part) != 0) {
        entry++;
    }
    return entry->name;
}

static const char *message_name(Backend *backend, const ProtobufCMessageDescriptor *message)
{
    const char *name = given_name(message->short_name);
    return name != NULL ? name : as_keywords(backend, message->short_name, "this statement");
}

/* Refuses a field or an enum value. `key` is what a FeatureName would call it. */
_Noreturn static void refuse_part(Backend *backend, const ProtobufCMessageDescriptor *message,
                                  const char *key, const char *part)
{
    const char *name = given_name(key);
    if (name != NULL) {
        error_unsupported(backend, "%s", name);
    }
    error_unsupported(backend, "%s in %s", as_keywords(backend, part, "a clause"),
                      message_name(backend, message));
}

static void check_field(Backend *backend, const ProtobufCMessage *message,
                        const ProtobufCFieldDescriptor *field, const char *honoured)
{
    if (lists_word(honoured, field->name)) {
        return;
    }
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        int number = *(const int *)((const char *)message + field->offset);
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
        if (!node_has_field(message, field)) {
            continue;
        }
        check_field(backend, message, field, honoured);
        List children = node_children(message, field);
        list_for_each (const ProtobufCMessage, child, &children) {
            check_message(backend, child);
        }
    }
}

void parse_refuse_unsupported(Backend *backend, const PgQuery__Node *tree)
{
    check_message(backend, &tree->base);
}
