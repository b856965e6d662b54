/* generator.c: the course of a script: settings, tables, rows, then a random mix of steps. */
#include "tests/differential/generator.h"

#include "engine/base/settings_table.h"
#include "tests/differential/compare.h"
#include "tests/differential/peers.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
    SCRIPT_LINES = 400,
    FIRST_ROWS = 30,
    LAST_BLOCKS = 4 /* They come last, since the final queries show all that they did. */
};

int pick(Generator *generator, int limit)
{
    return (int)random_below(&generator->seed, limit);
}

bool chance(Generator *generator, int percent)
{
    return pick(generator, 100) < percent;
}

void emit(Generator *generator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *lines = arena_format_list(generator->arena, format, arguments);
    va_end(arguments);
    while (lines != NULL) {
        list_append(generator->arena, &generator->script, strsep(&lines, "\n"));
    }
}

static void emit_expanded(Generator *generator, const char *text)
{
    emit(generator, "%s;", expand(generator, text));
}

static const char *random_safe_value(Generator *generator, const Setting *strategy)
{
    if (strategy->kind != SETTING_CHOICE) {
        int value = strategy->minimum + pick(generator, 20);
        return arena_format(generator->arena, "%d",
                            value < strategy->maximum ? value : strategy->maximum);
    }
    const SettingChoice *choice;
    do {
        choice = &strategy->choices[pick(generator, strategy->choice_count)];
    } while (choice->is_unsafe);
    return choice->name;
}

/* Reads the table behind execlab_strategies, so a new strategy is tested by itself. */
static void emit_strategies(Generator *generator, bool for_server, int percent)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (setting->study == NULL || setting->kind == SETTING_PRESET ||
            setting->is_server != for_server || !chance(generator, percent)) {
            continue;
        }
        const char *value = random_safe_value(generator, setting);
        if (for_server) {
            emit(generator, SERVER_SETTING_MARK "%s=%s", setting->name, value);
        } else {
            emit(generator, "SET %s = '%s';", setting->name, value);
        }
    }
}

static void change_settings(Generator *generator)
{
    static const char *const modes[] = {"force_generic_plan", "force_generic_plan", "auto",
                                        "force_custom_plan"};
    emit(generator, "SET plan_cache_mode = %s;", modes[pick(generator, ARRAY_LENGTH(modes))]);
    emit_strategies(generator, false, 15);
}

/*
 * PostgreSQL proves more than pruning does in two places: it drops IS NULL tests on NOT NULL
 * columns, and under an inner default it refutes conditions by the bounds of all the levels above.
 */
static bool are_plans_comparable(const Generator *generator)
{
    const List *tables = &generator->tables[generator->tree];
    const Table *root = tables->items[0];
    list_for_each (const Table, table, tables) {
        if (table != root && table->parent != root->name && strcmp(table->bound, "DEFAULT") == 0) {
            return false;
        }
    }
    return !generator->has_primary_keys;
}

/* Notes in `kind` what may be checked besides the rows. */
static const char *random_statement(Generator *generator, Prepared *kind)
{
    if (chance(generator, 30)) {
        return expand(generator, "{composed}");
    }
    if (chance(generator, 30)) {
        kind->is_ordered = chance(generator, 50);
        return expand(generator, kind->is_ordered ? "{ordered_shape}" : "{joined_shape}");
    }
    int choice = pick(generator, 100);
    kind->is_explainable = choice < 20 && are_plans_comparable(generator);
    kind->is_ordered = choice >= 20 && choice < 27;
    if (choice < 27) {
        return expand(generator, kind->is_ordered ? "{sorted}" : "{scan}");
    }
    return expand(generator, choice < 50 ? "{query}" : "{change}");
}

static void emit_checked(Generator *generator, const char *sql, const Prepared *kind)
{
    emit(generator, "%s; %s", sql, kind->is_ordered ? ORDERED_MARK : ANY_FAULT_MARK);
    if (kind->is_explainable) {
        emit(generator, "EXPLAIN (COSTS OFF) %s;", sql);
    }
}

static void run_plain_statement(Generator *generator)
{
    Prepared kind = {0};
    emit_checked(generator, random_statement(generator, &kind), &kind);
}

static const char *slot_type(Generator *generator, const Slot *slot)
{
    if (slot->kind == SLOT_NUMBER) {
        return "int";
    }
    return arena_format(generator->arena, "%s%s", slot->form->type,
                        slot->kind == SLOT_ARRAY ? "[]" : "");
}

/* The parameters' types or values in parentheses, or nothing if there are none. */
static const char *parameter_list(Generator *generator, const Prepared *prepared,
                                  const char *(*write)(Generator *, const Slot *))
{
    TextBuffer list = text_buffer(generator->arena);
    list_for_each (const Slot, slot, &prepared->parameters) {
        text_buffer_format(&list, "%s%s", list.length == 0 ? "(" : ", ", write(generator, slot));
    }
    text_buffer_append(&list, list.length == 0 ? "" : ")");
    return list.data;
}

static void execute(Generator *generator, int number)
{
    const Prepared *prepared = generator->prepared.items[number];
    const char *values = parameter_list(generator, prepared, random_literal);
    emit_checked(generator, arena_format(generator->arena, "EXECUTE p%d%s", number, values),
                 prepared);
}

static void prepare(Generator *generator)
{
    Prepared *prepared = ARENA_NEW(generator->arena, Prepared);
    generator->preparing = prepared;
    const char *sql = random_statement(generator, prepared);
    generator->preparing = NULL;
    const char *types = chance(generator, 75) ? parameter_list(generator, prepared, slot_type) : "";
    emit(generator, "PREPARE p%d%s AS %s;", generator->prepared.count, types, sql);
    list_append(generator->arena, &generator->prepared, prepared);
    execute(generator, generator->prepared.count - 1);
}

/* Now and then often enough for plan_cache_mode = auto to consider a generic plan. */
static void execute_any(Generator *generator)
{
    int number = pick(generator, generator->prepared.count);
    for (int left = chance(generator, 10) ? 6 : 1; left > 0; left--) {
        execute(generator, number);
    }
}

static void execute_several(Generator *generator)
{
    for (int left = 1 + pick(generator, 3); left > 0; left--) {
        execute_any(generator);
    }
}

static void insert_row(Generator *generator)
{
    emit_expanded(generator, "INSERT INTO {root} (id, a, b, v, note) VALUES {row}");
}

static void select_expression(Generator *generator)
{
    emit_checked(generator, expand(generator, "SELECT {scalar}"), &(Prepared){0});
}

static void query_catalog(Generator *generator)
{
    emit_expanded(generator, "{catalog_query}");
}

/* Whether to compare the locks of the next command too. Older servers take some others. */
static const char *random_locks_mark(Generator *generator)
{
    bool compares = generator->is_recent && !generator->is_in_transaction && chance(generator, 30);
    return compares ? " " LOCKS_MARK : "";
}

static void emit_command(Generator *generator, const char *text)
{
    const char *sql = expand(generator, text);
    emit(generator, "%s;%s", sql, strchr(sql, '\n') == NULL ? random_locks_mark(generator) : "");
}

/*
 * PostgreSQL's trigger compares stored bytes, which an added column would make unpredictable. Its
 * foreign keys run SQL as a table's owner, which fails if that owner has given up its rights.
 */
static void run_command(Generator *generator)
{
    if (chance(generator, 15)) {
        emit_command(generator, "{schema_command}");
    } else if (chance(generator, 15)) {
        emit_command(generator, "{view_command}");
    } else if (chance(generator, 20)) {
        emit_command(generator, generator->has_triggers ? "{trigger_command}" : "{column_command}");
    } else if (chance(generator, 15)) {
        emit_command(generator, generator->has_primary_keys ? "{key_command}" : "{owner_command}");
    } else {
        emit_command(generator, "{command}");
    }
}

/* The CHECK that a concurrent detach leaves would let PostgreSQL's plans omit more than pruning. */
static void emit_detach(Generator *generator, const Table *table)
{
    const char *name = table->name;
    if (chance(generator, 60)) {
        emit(generator, "ALTER TABLE %s DETACH PARTITION %s;%s", table->parent, name,
             random_locks_mark(generator));
        return;
    }
    emit(generator, "ALTER TABLE %s DETACH PARTITION %s CONCURRENTLY;", table->parent, name);
    emit(generator,
         "ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s_check, DROP CONSTRAINT IF EXISTS %s_a_check, "
         "DROP CONSTRAINT IF EXISTS %s_b_check;",
         name, name, name, name);
}

/* Takes a partition away, by DETACH or DROP, and later brings it back. */
static void replace_partition(Generator *generator)
{
    const List *tables = &generator->tables[generator->tree];
    if (tables->count == 1) {
        return;
    }
    const Table *table = tables->items[1 + pick(generator, tables->count - 1)];

    /* PostgreSQL's ATTACH misses rows in the default that belong to a list with NULL in it. */
    bool may_attach = strstr(table->bound, "NULL") == NULL;
    if (!table->is_partitioned && (!may_attach || chance(generator, 30))) {
        emit(generator, "DROP TABLE %s;", table->name);
        execute_several(generator);
        emit(generator, "CREATE TABLE %s PARTITION OF %s %s;", table->name, table->parent,
             table->bound);
    } else if (may_attach) {
        emit_detach(generator, table);
        execute_several(generator);
        emit_attach(generator, table);
    }
}

static void act_as_guest(Generator *generator)
{
    emit(generator, "SET ROLE " GUEST_ROLE ";");
    execute_several(generator);
    emit(generator, "RESET ROLE;");
}

static void run_transaction(Generator *generator);

static const struct {
    int weight;
    void (*emit)(Generator *generator);
} steps[] = {
    {28, execute_any},  {10, prepare},          {20, run_plain_statement}, {12, insert_row},
    {10, run_command},  {4, replace_partition}, {2, change_settings},      {2, act_as_guest},
    {2, query_catalog}, {8, select_expression}, {4, run_transaction},
};

/* Takes one of the first `choices` kinds of step. */
static void take_step(Generator *generator, int choices)
{
    int total = 0;
    for (int i = 0; i < choices; i++) {
        total += steps[i].weight;
    }
    int chosen = 0;
    for (int left = pick(generator, total); left >= steps[chosen].weight; chosen++) {
        left -= steps[chosen].weight;
    }
    generator->tree = pick(generator, TABLE_COUNT);
    steps[chosen].emit(generator);
}

/* It has no expression steps, since execlab may fail on one that PostgreSQL can compute. */
static void run_transaction(Generator *generator)
{
    emit(generator, "BEGIN%s;", chance(generator, 20) ? " ISOLATION LEVEL REPEATABLE READ" : "");
    generator->is_in_transaction = true;
    for (int left = 1 + pick(generator, 4); left > 0; left--) {
        take_step(generator, ARRAY_LENGTH(steps) - 2);
    }
    emit(generator, "%s;", chance(generator, 50) ? "COMMIT" : "ROLLBACK");
    generator->is_in_transaction = false;
}

List generate_script(Arena *arena, uint64_t seed, bool is_recent)
{
    Generator generator = {.arena = arena, .seed = seed, .is_recent = is_recent, .alias = "x"};
    emit(&generator, SERVER_SETTING_MARK "shared_buffers=%s",
         chance(&generator, 30) ? "256kB" : "8MB");
    emit_strategies(&generator, true, 50);
    emit_strategies(&generator, false, pick(&generator, 100));
    change_settings(&generator);

    generator.has_primary_keys = chance(&generator, 50);
    generator.has_triggers = chance(&generator, 25);
    for (int key = 0; key < KEY_COUNT; key++) {
        generator.keys[key] = random_key_type(&generator);
    }
    choose_computed_keys(&generator);
    if (has_enum_key(&generator)) {
        emit_enum_type(&generator);
    }
    for (int tree = 0; tree < TABLE_COUNT; tree++) {
        generator.tree = tree;
        emit_partition_tree(&generator, tree);
        for (int i = 0; i < FIRST_ROWS; i++) {
            insert_row(&generator);
        }
        if (chance(&generator, 10)) {
            emit_expanded(&generator, "{fill_pages}");
        }
        if (chance(&generator, 50)) {
            emit_expanded(&generator,
                          generator.has_primary_keys ? "{unique_index}" : "{computed_index}");
        }
        if (chance(&generator, 60)) {
            emit_expanded(&generator, "{shape_indexes}");
        }
    }
    for (int tree = 0; tree < TABLE_COUNT; tree++) {
        generator.tree = tree;
        emit_expanded(&generator, "{views}");
    }
    prepare(&generator);
    while (generator.script.count < SCRIPT_LINES) {
        take_step(&generator, ARRAY_LENGTH(steps));
    }
    for (int i = 0; i < LAST_BLOCKS; i++) {
        generator.tree = i % TABLE_COUNT;
        emit_checked(&generator, expand(&generator, "{block}"), &(Prepared){0});
    }
    emit(&generator, "SELECT tableoid::regclass, * FROM t0;");
    emit(&generator, "SELECT tableoid::regclass, * FROM t1;");
    return generator.script;
}
