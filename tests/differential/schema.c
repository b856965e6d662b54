/* schema.c: random partition trees, with holes, defaults and partitions of other layouts. */
#include "tests/differential/generator.h"

#include <string.h>

enum {
    MAX_LEVELS = 3,
    MAX_PARTITIONS = 4
};

typedef enum Method {
    METHOD_RANGE,
    METHOD_LIST,
    METHOD_HASH,
} Method;

typedef struct Scheme {
    Method method;
    int first_key;
    bool has_both_keys;
} Scheme;

/* A shuffled list may have a column "junk", which is to be dropped. */
static const char *column_list(Generator *generator, bool is_shuffled, bool has_junk)
{
    Arena *arena = generator->arena;
    const char *rule = generator->has_primary_keys ? " NOT NULL" : "";
    const char *columns[] = {
        arena_format(arena, "id int%s", rule),
        arena_format(arena, "a %s%s", generator->keys[0]->column_type, rule),
        arena_format(arena, "b %s%s", generator->keys[1]->column_type, rule),
        "v int DEFAULT 3",
        "note text",
        "junk bigint",
    };
    int count = ARRAY_LENGTH(columns) - (has_junk ? 0 : 1);
    TextBuffer list = text_buffer(arena);
    for (int i = 0; i < count; i++) {
        int chosen = is_shuffled ? i + pick(generator, count - i) : i;
        text_buffer_format(&list, "%s%s", i > 0 ? ", " : "", columns[chosen]);
        columns[chosen] = columns[i];
    }
    return list.data;
}

void choose_computed_keys(Generator *generator)
{
    for (int key = 0; key < KEY_COUNT; key++) {
        const KeyType *type = generator->keys[key];
        const char *column = key == 0 ? "@a" : "@b";
        const char *text;
        if (type->increment != NULL && strcmp(type->column_type, "timestamptz") != 0 &&
            chance(generator, 50)) {
            text = arena_format(generator->arena, "(%s + %s)", column, type->increment);
        } else if (chance(generator, 50)) {
            text = arena_format(generator->arena, "coalesce(%s, %s)", column,
                                key_literal(generator, key, pick(generator, KEY_VALUES)));
        } else {
            text = arena_format(generator->arena, "(CASE WHEN @v < 7 THEN %s END)", column);
        }
        generator->computed_keys[key] = text;
    }
}

const char *computed_key(Generator *generator, int key, const char *alias)
{
    TextBuffer text = text_buffer(generator->arena);
    for (const char *next = generator->computed_keys[key]; *next != '\0'; next++) {
        if (*next != '@') {
            text_buffer_append_character(&text, *next);
        } else if (alias != NULL) {
            text_buffer_format(&text, "%s.", alias);
        }
    }
    return text.data;
}

/* A table whose key has an expression can have no primary key. */
static const char *key_part(Generator *generator, int key)
{
    if (!generator->has_primary_keys && chance(generator, 25)) {
        return computed_key(generator, key, NULL);
    }
    return key == 0 ? "a" : "b";
}

static const char *partition_clause(Generator *generator, Scheme scheme)
{
    static const char *const methods[] = {"RANGE", "LIST", "HASH"};
    const char *first = key_part(generator, scheme.first_key);
    const char *second = scheme.has_both_keys ? key_part(generator, 1 - scheme.first_key) : "";
    return arena_format(generator->arena, " PARTITION BY %s (%s%s%s)", methods[scheme.method],
                        first, scheme.has_both_keys ? ", " : "", second);
}

/* A number outside the stored values gives MINVALUE or MAXVALUE. */
static const char *range_datum(Generator *generator, int key, int number)
{
    if (number < 0 || number >= KEY_VALUES) {
        return number < 0 ? "MINVALUE" : "MAXVALUE";
    }
    return key_literal(generator, key, number);
}

static const char *range_end(Generator *generator, Scheme scheme, int number)
{
    const char *first = range_datum(generator, scheme.first_key, number);
    if (!scheme.has_both_keys) {
        return first;
    }
    bool is_finite = number >= 0 && number < KEY_VALUES;
    int second = is_finite ? pick(generator, KEY_VALUES + 4) - 2 : number;
    return arena_format(generator->arena, "%s, %s", first,
                        range_datum(generator, 1 - scheme.first_key, second));
}

static void add_range_bounds(Generator *generator, Scheme scheme, int count, List *bounds)
{
    int number = pick(generator, 4) - 2;
    const char *lower = range_end(generator, scheme, number);
    for (int i = 0; i < count && number < KEY_VALUES; i++) {
        bool may_stay = scheme.has_both_keys && number >= 0;
        number += pick(generator, 2 * KEY_VALUES / count) + (may_stay ? 0 : 2);
        const char *upper = range_end(generator, scheme, number);
        list_append(generator->arena, bounds,
                    arena_format(generator->arena, "FOR VALUES FROM (%s) TO (%s)", lower, upper));
        lower = upper;
    }
}

static void add_list_bounds(Generator *generator, Scheme scheme, int count, List *bounds)
{
    const char *lists[MAX_PARTITIONS + 1] = {0}; /* The one after the last is left out. */
    for (int number = 0; number <= KEY_VALUES; number++) {
        const char *value =
            number == KEY_VALUES ? "NULL" : key_literal(generator, scheme.first_key, number);
        const char **list = &lists[pick(generator, count + 1)];
        *list = *list == NULL ? value : arena_format(generator->arena, "%s, %s", *list, value);
    }
    for (int i = 0; i < count; i++) {
        if (lists[i] != NULL) {
            list_append(generator->arena, bounds,
                        arena_format(generator->arena, "FOR VALUES IN (%s)", lists[i]));
        }
    }
}

/* Some partitions are split in two, with twice the modulus. */
static void add_hash_bounds(Generator *generator, int count, List *bounds)
{
    for (int i = 0; i < count; i++) {
        int modulus = chance(generator, 20) ? 2 * count : count;
        for (int remainder = i; remainder < modulus; remainder += count) {
            list_append(generator->arena, bounds,
                        arena_format(generator->arena, "FOR VALUES WITH (MODULUS %d, REMAINDER %d)",
                                     modulus, remainder));
        }
    }
}

static List random_bounds(Generator *generator, Scheme scheme)
{
    List bounds = {0};
    int count = 1 + pick(generator, MAX_PARTITIONS);
    switch (scheme.method) {
    case METHOD_RANGE:
        add_range_bounds(generator, scheme, count, &bounds);
        break;
    case METHOD_LIST:
        add_list_bounds(generator, scheme, count, &bounds);
        break;
    case METHOD_HASH:
        add_hash_bounds(generator, count, &bounds);
        break;
    }
    if (scheme.method != METHOD_HASH && chance(generator, 75)) {
        list_append(generator->arena, &bounds, "DEFAULT");
    }
    return bounds;
}

void emit_attach(Generator *generator, const Table *partition)
{
    emit(generator, "ALTER TABLE %s ATTACH PARTITION %s %s;", partition->parent, partition->name,
         partition->bound);
}

static void emit_table(Generator *generator, const Table *table, const char *clause)
{
    if (table->parent != NULL && chance(generator, 60)) {
        emit(generator, "CREATE TABLE %s PARTITION OF %s %s%s;", table->name, table->parent,
             table->bound, clause);
        return;
    }
    bool has_junk = chance(generator, 40);
    emit(generator, "CREATE TABLE %s (%s)%s;", table->name,
         column_list(generator, chance(generator, 80), has_junk), clause);
    if (has_junk) {
        emit(generator, "ALTER TABLE %s DROP COLUMN junk;", table->name);
    }
    if (table->parent != NULL) {
        emit_attach(generator, table);
    }
}

static void emit_subtree(Generator *generator, int tree, Table table, int level)
{
    Arena *arena = generator->arena;
    table.is_partitioned = level < MAX_LEVELS && chance(generator, level == 0 ? 93 : 22);
    list_append(arena, &generator->tables[tree], arena_copy(arena, &table, sizeof table));
    if (!table.is_partitioned) {
        emit_table(generator, &table, "");
        return;
    }

    /* PostgreSQL hashes the OID of a label, so where such a row lands is not repeatable. */
    Method last_method = has_enum_key(generator) ? METHOD_LIST : METHOD_HASH;
    Scheme scheme = {.method = pick(generator, last_method + 1)};
    scheme.first_key = pick(generator, KEY_COUNT);
    scheme.has_both_keys = scheme.method != METHOD_LIST && chance(generator, 30);
    emit_table(generator, &table, partition_clause(generator, scheme));

    List bounds = random_bounds(generator, scheme);
    for (int i = 0; i < bounds.count; i++) {
        int chosen = i + pick(generator, bounds.count - i);
        Table child = {arena_format(arena, "%s_%d", table.name, i), table.name,
                       .bound = bounds.items[chosen]};
        bounds.items[chosen] = bounds.items[i];
        if (!chance(generator, 4)) {
            emit_subtree(generator, tree, child, level + 1);
        }
    }
}

void emit_partition_tree(Generator *generator, int tree)
{
    const char *name = arena_format(generator->arena, "t%d", tree);
    emit_subtree(generator, tree, (Table){.name = name}, 0);
    if (generator->has_primary_keys) {
        emit(generator, "ALTER TABLE %s ADD PRIMARY KEY (%s);", name,
             chance(generator, 50) ? "a, b, id" : "id, b, a");
    }
}
