/* expand.c: turns the grammar into SQL. The symbols that need the schema are functions here. */
#include "tests/differential/generator.h"

#include "engine/base/error.h"
#include "tests/differential/peers.h"

#include <string.h>

enum {
    MAX_DEPTH = 6
};

static const char *root(Generator *generator)
{
    return ((const Table *)generator->tables[generator->tree].items[0])->name;
}

static const char *other_root(Generator *generator)
{
    return ((const Table *)generator->tables[1 - generator->tree].items[0])->name;
}

static const char *any_table(Generator *generator)
{
    const List *tables = &generator->tables[generator->tree];
    return ((const Table *)tables->items[pick(generator, tables->count)])->name;
}

static const char *alias(Generator *generator)
{
    return generator->alias;
}

static const char *guest(Generator *generator UNUSED)
{
    return GUEST_ROLE;
}

static const char *same_key(Generator *generator)
{
    return generator->key == 0 ? "a" : "b";
}

/* Chooses the key that the following symbols speak of. */
static const char *new_key(Generator *generator)
{
    generator->key = pick(generator, KEY_COUNT);
    return same_key(generator);
}

static const char *other_key(Generator *generator)
{
    generator->key = 1 - generator->key;
    return same_key(generator);
}

/* The same key if PostgreSQL has min() and max() for its type. */
static const char *ranked_key(Generator *generator)
{
    const char *type = generator->keys[generator->key]->column_type;
    static const char *const without[] = {"uuid", "bool", "jsonb"};
    bool is_too_new = !generator->is_recent && strcmp(type, "bytea") == 0;
    return is_too_new || name_is_among(type, without, ARRAY_LENGTH(without)) ? "id"
                                                                             : same_key(generator);
}

static const char *aliased_computed_key(Generator *generator)
{
    new_key(generator);
    return computed_key(generator, generator->key, generator->alias);
}

static const char *bare_computed_key(Generator *generator)
{
    return computed_key(generator, pick(generator, KEY_COUNT), NULL);
}

static const char *first_key(Generator *generator)
{
    generator->key = 0;
    return "";
}

static const char *second_key(Generator *generator)
{
    generator->key = 1;
    return "";
}

static const char *fill(Generator *generator, Slot slot, const char *type)
{
    const char *value;
    if (generator->preparing != NULL && chance(generator, 75)) {
        List *parameters = &generator->preparing->parameters;
        list_append(generator->arena, parameters, arena_copy(generator->arena, &slot, sizeof slot));
        value = arena_format(generator->arena, "$%d", parameters->count);
    } else {
        value = random_literal(generator, &slot);
    }
    return type == NULL ? value : arena_format(generator->arena, "%s::%s", value, type);
}

static const char *number(Generator *generator)
{
    return fill(generator, (Slot){.kind = SLOT_NUMBER}, NULL);
}

static const char *stored_value(Generator *generator)
{
    return fill(generator, (Slot){SLOT_STORED, generator->keys[generator->key]->forms}, NULL);
}

static const ValueForm *random_form(Generator *generator)
{
    const KeyType *type = generator->keys[generator->key];
    return &type->forms[chance(generator, 50) ? 0 : pick(generator, type->form_count)];
}

static const char *typed_value(Generator *generator)
{
    const ValueForm *form = random_form(generator);
    return fill(generator, (Slot){SLOT_COMPARED, form}, form->type);
}

static const char *untyped_value(Generator *generator)
{
    return fill(generator, (Slot){SLOT_COMPARED, generator->keys[generator->key]->forms}, NULL);
}

static const char *array(Generator *generator)
{
    const ValueForm *form = random_form(generator);
    return fill(generator, (Slot){SLOT_ARRAY, form},
                arena_format(generator->arena, "%s[]", form->type));
}

static const char *increment(Generator *generator)
{
    const char *amount = generator->keys[generator->key]->increment;
    return amount == NULL ? "" : arena_format(generator->arena, " + %s", amount);
}

/* With a unique index, whether "a = a + 1" succeeds would depend on the order of the rows. */
static const char *safe_increment(Generator *generator)
{
    return generator->has_primary_keys ? "" : increment(generator);
}

static const char *boolean_key(Generator *generator)
{
    const char *key = new_key(generator);
    if (strcmp(generator->keys[generator->key]->column_type, "bool") != 0) {
        return expand(generator, "({same} {operator} {value})");
    }
    return arena_format(generator->arena, "%s.%s", generator->alias, key);
}

static const char *condition_on_y(Generator *generator)
{
    const char *outer = generator->alias;
    generator->alias = "y";
    const char *condition = expand(generator, "({condition})");
    generator->alias = outer;
    return condition;
}

static const char *key_type(Generator *generator)
{
    return generator->keys[generator->key]->column_type;
}

/* Without an arbiter, and without rights on the view, either error would be right. */
static const char *view_conflict(Generator *generator)
{
    return generator->has_primary_keys ? expand(generator, "{view_upsert}") : "";
}

static const char *recent_change(Generator *generator)
{
    return expand(generator, generator->is_recent ? "{recent_change}" : "{with_change}");
}

static const struct {
    const char *symbol;
    const char *(*text)(Generator *generator);
} terminals[] = {
    {"root", root},
    {"other", other_root},
    {"any_table", any_table},
    {"alias", alias},
    {"guest", guest},
    {"new_key", new_key},
    {"same_key", same_key},
    {"other_key", other_key},
    {"computed", aliased_computed_key},
    {"own_computed", bare_computed_key},
    {"ranked_key", ranked_key},
    {"use_a", first_key},
    {"use_b", second_key},
    {"number", number},
    {"stored", stored_value},
    {"typed", typed_value},
    {"untyped", untyped_value},
    {"array", array},
    {"increment", increment},
    {"safe_increment", safe_increment},
    {"boolean", boolean_key},
    {"on_y", condition_on_y},
    {"key_type", key_type},
    {"recent", recent_change},
    {"view_conflict", view_conflict},
};

static const Rule *const subjects[] = {shape_grammar, write_grammar, schema_grammar, block_grammar};

/* A rule's text holds its alternatives, with " | " between them. */
static const char *random_alternative(Generator *generator, const char *text)
{
    static const char separator[] = " | ";
    List alternatives = {0};
    for (const char *end = strstr(text, separator); end != NULL; end = strstr(text, separator)) {
        list_append(generator->arena, &alternatives,
                    arena_copy_substring(generator->arena, text, end - text));
        text = end + strlen(separator);
    }
    list_append(generator->arena, &alternatives, text);
    return alternatives
        .items[generator->depth > MAX_DEPTH ? 0 : pick(generator, alternatives.count)];
}

static const char *expand_symbol(Generator *generator, const char *symbol)
{
    for (int i = 0; i < ARRAY_LENGTH(terminals); i++) {
        if (strcmp(terminals[i].symbol, symbol) == 0) {
            return terminals[i].text(generator);
        }
    }
    for (int i = 0; i < grammar_size; i++) {
        if (strcmp(grammar[i].symbol, symbol) == 0) {
            return expand(generator, random_alternative(generator, grammar[i].text));
        }
    }
    for (int i = 0; i < ARRAY_LENGTH(subjects); i++) {
        for (const Rule *rule = subjects[i]; rule->symbol != NULL; rule++) {
            if (strcmp(rule->symbol, symbol) == 0) {
                return expand(generator, random_alternative(generator, rule->text));
            }
        }
    }
    error_panic("the grammar has no symbol \"%s\"", symbol);
}

const char *expand(Generator *generator, const char *text)
{
    TextBuffer sql = text_buffer(generator->arena);
    generator->depth++;
    for (const char *open = strchr(text, '{'); open != NULL; open = strchr(text, '{')) {
        size_t length = strcspn(open + 1, "}");
        text_buffer_append_bytes(&sql, text, open - text);
        text_buffer_append(&sql, expand_symbol(generator, arena_copy_substring(generator->arena,
                                                                               open + 1, length)));
        text = open + length + strlen("{}");
    }
    generator->depth--;
    text_buffer_append(&sql, text);
    return sql.data;
}
