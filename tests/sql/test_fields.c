/*
 * test_fields.c: each field and enum value of each supported message is honoured or refused. An
 * honoured one must appear in a case, whose output is PostgreSQL's. Any other must raise 0A000.
 */
#include "engine/base/text_buffer.h"
#include "planner/parse/supported.h"
#include "tests/support/database.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The tables let these pass, so that the commands can give a better reason. */
static const char *const refused_by_their_commands[] = {
    "COPY (SELECT 1) TO 'file'",
    "COPY (SELECT 1) TO PROGRAM 'true'",
    "ROLLBACK TO SAVEPOINT s",
    "COMMIT PREPARED 'p'",
};

static List split_words(Arena *arena, const char *text)
{
    List words = {0};
    char *rest = arena_copy_string(arena, text);
    for (char *word = strtok_r(rest, " ", &rest); word != NULL; word = strtok_r(NULL, " ", &rest)) {
        list_append(arena, &words, word);
    }
    return words;
}

static bool has_word(const List *words, const char *wanted)
{
    list_for_each (const char, word, words) {
        if (strcmp(word, wanted) == 0) {
            return true;
        }
    }
    return false;
}

static void *member_at(const ProtobufCMessage *message, unsigned offset)
{
    return (char *)message + offset;
}

static ProtobufCMessage *empty_message(Arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    ProtobufCMessage *message = arena_allocate(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

/* A message in which only this field is set. `number` is the value of an enum or a scalar. */
static ProtobufCMessage *message_with(Arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                      const ProtobufCFieldDescriptor *field, int number)
{
    ProtobufCMessage *message = empty_message(arena, descriptor);
    void *member = member_at(message, field->offset);
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        const ProtobufCMessage *item = empty_message(arena, &pg_query__node__descriptor);
        *(void **)member = arena_copy(arena, &item, sizeof(item));
        *(size_t *)member_at(message, field->quantifier_offset) = 1;
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        *(void **)member = empty_message(arena, field->descriptor);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        *(const char **)member = "x";
    } else {
        *(int *)member = number;
    }
    if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0) {
        *(uint32_t *)member_at(message, field->quantifier_offset) = field->id;
    }
    return message;
}

static void assert_refused(Backend *backend, const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *nodes = &pg_query__node__descriptor;
    const ProtobufCFieldDescriptor *field = nodes->fields;
    while (field->descriptor != message->descriptor) {
        field++;
    }
    ProtobufCMessage *node = message_with(backend->arena, nodes, field, 0);
    *(const void **)member_at(node, field->offset) = message;
    assert_raises(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                  parse_refuse_unsupported(backend, (const PgQuery__Node *)node));
}

static void assert_unlisted_refused(Backend *backend, const SupportedMessage *entry)
{
    Arena *arena = backend->arena;
    List honoured = split_words(arena, entry->honoured);
    for (unsigned i = 0; i < entry->message->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &entry->message->fields[i];
        if (has_word(&honoured, field->name) || strcmp(field->name, "location") == 0) {
            continue;
        }
        if (field->type != PROTOBUF_C_TYPE_ENUM) {
            assert_refused(backend, message_with(arena, entry->message, field, 1));
            continue;
        }
        /* The first value stands for "undefined", which the parser never gives. */
        const ProtobufCEnumDescriptor *choices = field->descriptor;
        for (unsigned choice = 1; choice < choices->n_values; choice++) {
            const ProtobufCEnumValue *value = &choices->values[choice];
            if (!has_word(&honoured, value->name)) {
                assert_refused(backend, message_with(arena, entry->message, field, value->value));
            }
        }
    }
}

static const SupportedMessage *find_entry(const ProtobufCMessageDescriptor *message)
{
    for (const SupportedMessage *entry = supported_messages; entry->message; entry++) {
        if (entry->message == message) {
            return entry;
        }
    }
    return NULL;
}

static void test_whatever_is_not_listed_is_refused(void **state)
{
    Backend *backend = *state;
    for (unsigned i = 0; i < pg_query__node__descriptor.n_fields; i++) {
        const ProtobufCMessageDescriptor *message = pg_query__node__descriptor.fields[i].descriptor;
        const SupportedMessage *entry = find_entry(message);
        if (entry == NULL) {
            assert_refused(backend, empty_message(backend->arena, message));
        } else {
            assert_unlisted_refused(backend, entry);
        }
    }
}

static void note_use(TextBuffer *used, const ProtobufCMessageDescriptor *message, const char *part)
{
    const char *key = arena_format(used->arena, " %s.%s ", message->short_name, part);
    if (strstr(used->data, key) == NULL) {
        text_buffer_append(used, key);
    }
}

static void note_uses(TextBuffer *used, const ProtobufCMessage *message);

/* Returns whether the field is set. */
static bool note_field(TextBuffer *used, const ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field)
{
    const void *member = member_at(message, field->offset);
    const void *quantifier = member_at(message, field->quantifier_offset);
    if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0 &&
        *(const uint32_t *)quantifier != field->id) {
        return false;
    }
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        for (size_t i = 0; i < *(const size_t *)quantifier; i++) {
            note_uses(used, (*(ProtobufCMessage * *const *)member)[i]);
        }
        return *(const size_t *)quantifier > 0;
    }
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        note_uses(used, *(ProtobufCMessage *const *)member);
        return *(void *const *)member != NULL;
    }
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        return **(char *const *)member != '\0';
    }
    int number = *(const int *)member;
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        note_use(used, message->descriptor,
                 protobuf_c_enum_descriptor_get_value(field->descriptor, number)->name);
    }
    return number != 0;
}

static void note_uses(TextBuffer *used, const ProtobufCMessage *message)
{
    for (unsigned i = 0; message != NULL && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (note_field(used, message, field)) {
            note_use(used, message->descriptor, field->name);
        }
    }
}

/* Skips a line that is not whole statements, such as one of psql's commands. */
static void note_line(Backend *backend, TextBuffer *used, const char *line)
{
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return;
    }
    List statements = parse_sql(backend, backend->arena, line);
    list_for_each (const ParsedStatement, statement, &statements) {
        parse_refuse_unsupported(backend, statement->tree);
        note_uses(used, &statement->tree->base);
    }
    error_trap_pop(backend, &trap);
}

static const char *parts_used_in_cases(Backend *backend)
{
    TextBuffer used = text_buffer(backend->arena);
    for (int i = 0; i < ARRAY_LENGTH(refused_by_their_commands); i++) {
        note_line(backend, &used, refused_by_their_commands[i]);
    }
    glob_t cases;
    assert_int_equal(glob("cases/*.sql", 0, NULL, &cases), 0);
    char *line = NULL;
    size_t capacity = 0;
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        FILE *file = fopen(cases.gl_pathv[i], "r");
        assert_non_null(file);
        while (getline(&line, &capacity, file) >= 0) {
            note_line(backend, &used, line);
        }
        fclose(file);
    }
    free(line);
    globfree(&cases);
    return used.data;
}

static void test_whatever_is_listed_has_a_case(void **state)
{
    Backend *backend = *state;
    const char *used = parts_used_in_cases(backend);
    TextBuffer missing = text_buffer(backend->arena);
    for (const SupportedMessage *entry = supported_messages; entry->message; entry++) {
        List honoured = split_words(backend->arena, entry->honoured);
        list_for_each (const char, part, &honoured) {
            const char *key =
                arena_format(backend->arena, " %s.%s ", entry->message->short_name, part);
            if (strstr(used, key) == NULL) {
                text_buffer_append(&missing, key);
            }
        }
    }
    if (missing.length > 0) {
        fprintf(stderr, "No case uses:%s\n", missing.data);
        fail();
    }
}

static void test_refusals_name_the_feature(void **state)
{
    static const char *const examples[][2] = {
        {"WITH RECURSIVE w AS (SELECT 1) SELECT 1", "WITH RECURSIVE"},
        {"DELETE FROM t WHERE a IN (WITH RECURSIVE w AS (SELECT 1) SELECT 1)", "WITH RECURSIVE"},
        {"SELECT rank() OVER ()", "a window function"},
        {"SELECT 1 ORDER BY 1 FETCH FIRST ROW WITH TIES", "WITH TIES"},
        {"SELECT 1 FROM a FULL JOIN b ON true", "FULL JOIN"},
        {"SELECT 1 GROUP BY ROLLUP (a)", "GROUPING SETS, ROLLUP or CUBE"},
        {"SELECT 1 ORDER BY 1 FETCH FIRST 1 ROW WITH TIES", "WITH TIES"},
        {"UPDATE t SET a[1] = 1", "assignment to a part of a column"},
        {"SELECT B'101'", "a bit string"},
        {"SELECT a[1:2]", "an array slice"},
        {"CREATE MATERIALIZED VIEW m AS SELECT 1", "a materialized view"},
        {"CREATE DATABASE d", "CREATE DATABASE"},
        {"DROP DOMAIN d", "DOMAIN in DROP"},
        {"ALTER TABLE t ALTER a TYPE int", "ALTER COLUMN TYPE in ALTER TABLE"},
        {"CREATE UNIQUE INDEX ON t (a) NULLS NOT DISTINCT", "NULLS NOT DISTINCT in CREATE INDEX"},
        {"CREATE FUNCTION f() RETURNS int RETURN 1", "CREATE FUNCTION"},
    };
    Backend *backend = *state;
    for (int i = 0; i < ARRAY_LENGTH(examples); i++) {
        const ParsedStatement *parsed = parse_sql(backend, backend->arena, examples[i][0]).items[0];
        assert_raises(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      parse_refuse_unsupported(backend, parsed->tree));
        assert_string_equal(backend->error.message,
                            arena_format(backend->arena, "%s is not supported", examples[i][1]));
    }
}

static bool names_part_of(const ProtobufCMessageDescriptor *message, const char *key)
{
    size_t length = strlen(message->short_name);
    if (strncmp(key, message->short_name, length) == 0 &&
        (key[length] == '\0' ||
         (key[length] == '.' &&
          protobuf_c_message_descriptor_get_field_by_name(message, key + length + 1) != NULL))) {
        return true;
    }
    for (unsigned i = 0; i < message->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->fields[i];
        if (field->type == PROTOBUF_C_TYPE_ENUM &&
            protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, key) != NULL) {
            return true;
        }
    }
    return false;
}

/* A misspelled key would never be found, and its refusal would say less than it should. */
static void test_each_feature_name_is_for_a_part_of_the_grammar(void **state UNUSED)
{
    const ProtobufCMessageDescriptor *nodes = &pg_query__node__descriptor;
    for (const FeatureName *entry = feature_names; entry->part != NULL; entry++) {
        bool exists = false;
        for (unsigned node = 0; node < nodes->n_fields; node++) {
            exists = exists || names_part_of(nodes->fields[node].descriptor, entry->part);
        }
        assert_string_equal(exists ? entry->part : "nothing", entry->part);
    }
}

static void test_commands_refuse_the_rest(void **state UNUSED)
{
    Client *client = open_database(NULL, NULL);
    for (int i = 0; i < ARRAY_LENGTH(refused_by_their_commands); i++) {
        assert_sql_fails(client, refused_by_their_commands[i], SQLSTATE_FEATURE_NOT_SUPPORTED);
    }
    close_database(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_whatever_is_not_listed_is_refused),
        cmocka_unit_test(test_whatever_is_listed_has_a_case),
        cmocka_unit_test(test_refusals_name_the_feature),
        cmocka_unit_test(test_each_feature_name_is_for_a_part_of_the_grammar),
        cmocka_unit_test(test_commands_refuse_the_rest),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
