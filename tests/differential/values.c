/* values.c: the key types, and random values for them. */
#include "tests/differential/generator.h"

#include <string.h>

#define ENUM_NAME "mood"

/* Steps reach a little beyond the stored values on both sides. */
enum {
    FIRST_STEP = -2,
    STEP_COUNT = 2 * KEY_VALUES + 4
};

static const char *whole_number(Arena *arena, int step)
{
    return arena_format(arena, "%d", step / 2 - 4);
}

/* Some are too wide for a narrower column, and would alias a stored value if they were cut. */
static const char *wide_number(Arena *arena, int step)
{
    return arena_format(arena, "%lld", step / 2 - 4 + (step % 8 == 1 ? 1LL << 32 : 0));
}

static const char *fraction(Arena *arena, int step)
{
    return arena_format(arena, "%.*f", 1 + (step + 3) % 3, step / 2.0 - 4);
}

static const char *word(Arena *arena, int step)
{
    static const char *const endings[] = {"", " ", "", "é"};
    return arena_format(arena, "%c%s", 'c' + step / 2, endings[(step + 4) % 4]);
}

static const char *day(Arena *arena, int step)
{
    int number = 22 + step / 2;
    return arena_format(arena, "2024-%02d-%02d", number > 29 ? 3 : 2, (number - 1) % 29 + 1);
}

static const char *moment(Arena *arena, int step)
{
    return arena_format(arena, "%s %s", day(arena, step), step % 2 == 0 ? "00:00" : "12:30:00.5");
}

static const char *zoned_moment(Arena *arena, int step)
{
    return arena_format(arena, "%s %s", day(arena, step), step % 2 == 0 ? "02:00+02" : "20:00-05");
}

static const char *duration(Arena *arena, int step)
{
    return arena_format(arena, "%d days %d hours", step / 2 - 4, step % 2 * 12);
}

static const char *truth(Arena *arena UNUSED, int step)
{
    return step >= KEY_VALUES ? "true" : "false";
}

static const char *identifier(Arena *arena, int step)
{
    return arena_format(arena, "%02x000000-0000-4000-8000-00000000000a", (step + 2) * 7);
}

static const char *bytes(Arena *arena, int step)
{
    return arena_format(arena, "%c%s", 'c' + step / 2, step % 2 == 0 ? "" : "é");
}

/* In the order of jsonb: numbers, then ever longer arrays. */
static const char *document(Arena *arena, int step)
{
    static const char *const formats[][2] = {{"", ""}, {"[", "]"}, {"[null, [", "]]"}};
    const char *const *format = formats[(step - FIRST_STEP) * ARRAY_LENGTH(formats) / STEP_COUNT];
    return arena_format(arena, "%s%s%s", format[0], fraction(arena, step), format[1]);
}

/* As text, they sort in another order. */
static const char *label(Arena *arena, int step)
{
    return arena_format(arena, "m%d", 50 - step);
}

void emit_enum_type(Generator *generator)
{
    emit(generator, "CREATE TYPE " ENUM_NAME " AS ENUM ('%s');",
         label(generator->arena, FIRST_STEP));
    for (int step = FIRST_STEP + STEP_COUNT - 1; step > FIRST_STEP; step--) {
        emit(generator, "ALTER TYPE " ENUM_NAME " ADD VALUE '%s' AFTER '%s';",
             label(generator->arena, step), label(generator->arena, FIRST_STEP));
    }
}

bool has_enum_key(const Generator *generator)
{
    return strcmp(generator->keys[0]->column_type, ENUM_NAME) == 0 ||
           strcmp(generator->keys[1]->column_type, ENUM_NAME) == 0;
}

static const ValueForm integers[] = {
    {"int", whole_number}, {"smallint", whole_number}, {"bigint", wide_number},
    {"numeric", fraction}, {"float8", fraction},
};
static const ValueForm numerics[] = {
    {"numeric", fraction}, {"int", whole_number}, {"float8", fraction}};
static const ValueForm floats[] = {
    {"float8", fraction}, {"int", whole_number}, {"numeric", fraction}};
static const ValueForm texts[] = {{"text", word}, {"varchar", word}, {"char(3)", word}};
static const ValueForm padded_texts[] = {{"bpchar", word}, {"varchar", word}, {"text", word}};
static const ValueForm dates[] = {
    {"date", day}, {"timestamp", moment}, {"timestamptz", zoned_moment}};
static const ValueForm moments[] = {
    {"timestamp", moment}, {"date", day}, {"timestamptz", zoned_moment}};
static const ValueForm zoned_moments[] = {
    {"timestamptz", zoned_moment}, {"date", day}, {"timestamp", moment}};
static const ValueForm durations[] = {{"interval", duration}};
static const ValueForm truths[] = {{"bool", truth}};
static const ValueForm identifiers[] = {{"uuid", identifier}};
static const ValueForm reals[] = {
    {"real", fraction}, {"float8", fraction}, {"int", whole_number}, {"numeric", fraction}};
static const ValueForm byte_strings[] = {{"bytea", bytes}};
static const ValueForm documents[] = {{"jsonb", document}};
static const ValueForm labels[] = {{ENUM_NAME, label}};

#define FORMS(array) array, ARRAY_LENGTH(array)

static const KeyType key_types[] = {
    {"int", FORMS(integers), "2"},
    {"int", FORMS(integers), "1"},
    {"smallint", FORMS(integers), "3"},
    {"bigint", FORMS(integers), "1"},
    {"numeric(6, 2)", FORMS(numerics), "0.5"},
    {"float8", FORMS(floats), "1.5"},
    {"text", FORMS(texts), NULL},
    {"varchar(4)", FORMS(texts), NULL},
    {"char(2)", FORMS(padded_texts), NULL},
    {"date", FORMS(dates), "2"},
    {"timestamp", FORMS(moments), "interval '36 hours'"},
    {"timestamptz", FORMS(zoned_moments), "interval '1 day'"},
    {"interval", FORMS(durations), "interval '2 days'"},
    {"bool", FORMS(truths), NULL},
    {"uuid", FORMS(identifiers), NULL},
    {"real", FORMS(reals), "1.5"},
    {"bytea", FORMS(byte_strings), NULL},
    {"jsonb", FORMS(documents), NULL},
    {ENUM_NAME, FORMS(labels), NULL},
};

const KeyType *random_key_type(Generator *generator)
{
    return &key_types[pick(generator, ARRAY_LENGTH(key_types))];
}

const char *key_literal(Generator *generator, int key, int number)
{
    const char *text = generator->keys[key]->forms[0].text(generator->arena, 2 * number);
    return arena_format(generator->arena, "'%s'", text);
}

static const char *random_array(Generator *generator, const ValueForm *form)
{
    TextBuffer array = text_buffer(generator->arena);
    int count = chance(generator, 10) ? 20 : pick(generator, 5);
    for (int i = 0; i < count; i++) {
        const char *text = form->text(generator->arena, FIRST_STEP + pick(generator, STEP_COUNT));
        text_buffer_append(&array, i > 0 ? "," : "");
        if (chance(generator, 5)) {
            text_buffer_append(&array, "NULL");
        } else {
            text_buffer_format(&array, "\"%s\"", text);
        }
    }
    return arena_format(generator->arena, "'{%s}'", array.data);
}

const char *random_literal(Generator *generator, const Slot *slot)
{
    if (slot->kind == SLOT_NUMBER) {
        return arena_format(generator->arena, "%d", pick(generator, 10));
    }
    if (chance(generator, 4)) {
        return "NULL";
    }
    if (slot->kind == SLOT_ARRAY) {
        return random_array(generator, slot->form);
    }
    int step = 2 * pick(generator, KEY_VALUES);
    if (slot->kind == SLOT_COMPARED && chance(generator, 40)) {
        step = FIRST_STEP + pick(generator, STEP_COUNT);
    }
    return arena_format(generator->arena, "'%s'", slot->form->text(generator->arena, step));
}
