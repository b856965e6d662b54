#include "bench/races/survey.h"

#include "engine/types/quote.h"

#include <string.h>

enum {
    MOST_LEAVES = 2,  /* Of those that a statement needs in one tree, to derive commands for. */
    MOST_ROWS = 10000 /* In one table or tree. Each schedule builds and reads them all. */
};

static const char TABLES[] =
    "SELECT c.oid::regclass::text, pg_get_userbyid(relowner), relkind = 'v', "
    "pg_get_partkeydef(c.oid), pg_get_expr(relpartbound, c.oid), "
    "(SELECT inhparent::regclass::text FROM pg_inherits WHERE inhrelid = c.oid) "
    "FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'v') ORDER BY c.oid";

static const char COLUMNS[] =
    "SELECT attrelid::regclass::text, quote_ident(attname), format_type(atttypid, atttypmod), "
    "EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype <> 'n' "
    "AND attnum = ANY (conkey)) "
    "FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "JOIN pg_attribute ON attrelid = c.oid WHERE nspname = current_schema() "
    "AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

static const char INDEXES[] =
    "SELECT indrelid::regclass::text, c.oid::regclass::text, relispartition, indisunique, "
    "pg_get_indexdef(c.oid), (SELECT quote_ident(conname) FROM pg_constraint "
    "WHERE conrelid = indrelid AND conindid = c.oid AND contype IN ('p', 'u')) "
    "FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "JOIN pg_index ON indexrelid = c.oid WHERE nspname = current_schema() ORDER BY c.oid";

static bool is_true(const List *row, int column)
{
    return strcmp(row->items[column], "t") == 0;
}

static SurveyedTable *find_table(const List *tables, const char *name)
{
    list_for_each (SurveyedTable, table, tables) {
        if (name != NULL && strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}

static const char *find_role(const Venue *venue, const char *owner)
{
    list_for_each (const char, role, &venue->scenario->roles) {
        const char *alias = definition_find(&venue->aliases, role);
        if (strcmp(alias != NULL ? alias : role, owner) == 0) {
            return role;
        }
    }
    return NULL;
}

static List read_tables(Venue *venue, Arena *arena)
{
    List tables = {0};
    List rows = venue_ask(venue, arena, TABLES);
    list_for_each (const List, row, &rows) {
        SurveyedTable table = {
            .name = row->items[0],
            .owner = find_role(venue, row->items[1]),
            .is_view = is_true(row, 2),
            .partition_key = row->items[3],
            .bound = row->items[4],
        };
        list_append(arena, &tables, arena_copy(arena, &table, sizeof(table)));
    }
    for (int i = 0; i < tables.count; i++) {
        SurveyedTable *table = tables.items[i];
        table->parent = find_table(&tables, ((const List *)rows.items[i])->items[5]);
    }
    return tables;
}

static void note_index(Arena *arena, SurveyedTable *table, const List *row)
{
    bool is_inherited = is_true(row, 2);
    if (!is_inherited && row->items[5] == NULL) {
        list_append(arena, &table->indexes, row->items[1]);
    } else if (!is_inherited) {
        table->key_constraint = row->items[5];
    }
    list_for_each (SurveyedColumn, column, &table->columns) {
        const char *alone = arena_format(arena, "btree (%s)", column->name);
        column->is_key |= is_true(row, 3) && strstr(row->items[4], alone) != NULL;
    }
}

List survey_schema(Venue *venue, Arena *arena)
{
    List tables = read_tables(venue, arena);
    List rows = venue_ask(venue, arena, COLUMNS);
    list_for_each (const List, row, &rows) {
        SurveyedColumn column = {
            .name = row->items[1], .type = row->items[2], .is_constrained = is_true(row, 3)};
        list_append(arena, &find_table(&tables, row->items[0])->columns,
                    arena_copy(arena, &column, sizeof(column)));
    }
    rows = venue_ask(venue, arena, INDEXES);
    list_for_each (const List, row, &rows) {
        SurveyedTable *table = find_table(&tables, row->items[0]);
        if (table != NULL) {
            note_index(arena, table, row);
        }
    }
    return tables;
}

List survey_rows(Venue *venue, Arena *arena, const SurveyedTable *table, const char *clauses)
{
    const char *sql = arena_format(arena, "SELECT * FROM %s %s", table->name, clauses);
    List rows = table->is_view ? (List){0} : venue_ask(venue, arena, sql);
    list_for_each (List, row, &rows) {
        for (int i = 0; i < row->count; i++) {
            const char *text = row->items[i];
            row->items[i] =
                text == NULL ? arena_copy_string(arena, "NULL") : quote_string(arena, text, '\'');
        }
    }
    return rows;
}

const List *survey_find_new_row(Arena *arena, const List *rows, const List *others)
{
    List known = {0};
    list_for_each (const List, row, others) {
        list_append(arena, &known, text_list_as_row(arena, row));
    }
    list_for_each (const List, row, rows) {
        if (!text_list_contains(&known, text_list_as_row(arena, row))) {
            return row;
        }
    }
    return NULL;
}

static SurveyedTable *root_of(SurveyedTable *table)
{
    while (table->parent != NULL) {
        table = table->parent;
    }
    return table;
}

static void note_locked_trees(Venue *venue, Arena *arena, const List *tables,
                              const RaceStatement *statement)
{
    venue_expect(venue, "the statement", actor_prepare(venue->worker, statement->sql));
    actor_run(venue->worker, "BEGIN");
    actor_do(venue->worker, (Job){.parameters = &statement->parameters});
    List locks = venue_list_locks(venue, arena);
    list_for_each (const List, lock, &locks) {
        SurveyedTable *table = find_table(tables, lock->items[0]);
        if (table != NULL) {
            root_of(table)->is_locked = true;
        }
    }
    actor_run(venue->worker, "ROLLBACK");
    list_for_each (SurveyedTable, table, tables) {
        table->is_locked = root_of(table)->is_locked;
    }
}

/* The statement's answer in a transaction that begins with `prelude`, and is rolled back. */
static const char *answer_after(Venue *venue, Arena *arena, const RaceStatement *statement,
                                const char *prelude)
{
    Actor *referee = venue->referees[0];
    const char *sql = arena_format(arena, "BEGIN; RESET ROLE; %s; %s", prelude, venue->become_user);
    venue_expect(venue, prelude, actor_run(referee, sql));
    Job job = {.parameters = &statement->parameters, .ending = "ROLLBACK"};
    return actor_answer(arena, actor_do(referee, job)).result;
}

/* A table is read if the answer changes when it is emptied, with the foreign keys switched off. */
static void note_needed_tables(Venue *venue, Arena *arena, const List *tables,
                               const RaceStatement *statement)
{
    const char *answer = answer_after(venue, arena, statement, "");
    list_for_each (SurveyedTable, table, tables) {
        if (table->is_locked && table->partition_key == NULL && table->before.count > 0) {
            const char *emptying =
                arena_format(arena,
                             "SET LOCAL session_replication_role = replica; DELETE FROM %s; "
                             "SET LOCAL session_replication_role = origin",
                             table->name);
            table->is_needed = strcmp(answer, answer_after(venue, arena, statement, emptying)) != 0;
        }
    }
}

static bool is_written(Arena *arena, const SurveyedTable *table)
{
    return table->partition_key == NULL &&
           (table->before.count != table->after.count ||
            survey_find_new_row(arena, &table->after, &table->before) != NULL);
}

/* How many tables in the same tree have that relevance already. */
static int count_relevant(const List *tables, SurveyedTable *member, Relevance relevance)
{
    int count = 0;
    list_for_each (SurveyedTable, table, tables) {
        count += root_of(table) == root_of(member) && (table->relevance & relevance) != 0;
    }
    return count;
}

static void choose_leaf(const List *tables, SurveyedTable *table, unsigned relevance)
{
    if (table->parent == NULL) {
        table->relevance |= relevance & RELEVANCE_WRITTEN;
    } else if (count_relevant(tables, table, RELEVANCE_LEAF) < MOST_LEAVES) {
        table->relevance |= relevance;
        for (SurveyedTable *above = table->parent; above != NULL; above = above->parent) {
            above->relevance |= RELEVANCE_PARENT;
        }
    }
}

static unsigned relevance_by_kind(const List *tables, SurveyedTable *table)
{
    if (table->parent == NULL) {
        unsigned unpartitioned = table->is_view ? RELEVANCE_VIEW : RELEVANCE_PLAIN;
        return table->partition_key != NULL ? RELEVANCE_PARENT : unpartitioned;
    }
    if (table->bound != NULL && strcmp(table->bound, "DEFAULT") == 0) {
        return RELEVANCE_DEFAULT;
    }
    bool is_spared = !table->is_needed && table->partition_key == NULL;
    return is_spared && count_relevant(tables, table, RELEVANCE_PRUNED) == 0 ? RELEVANCE_PRUNED : 0;
}

/* Written leaves come first. Of those that are read, the last is the likeliest to be missed. */
static void judge_relevance(Arena *arena, const List *tables)
{
    list_for_each (SurveyedTable, table, tables) {
        if (is_written(arena, table)) {
            table->is_needed = true;
            choose_leaf(tables, table, RELEVANCE_LEAF | RELEVANCE_WRITTEN);
        }
    }
    for (int i = tables->count - 1; i >= 0; i--) {
        SurveyedTable *table = tables->items[i];
        if (table->is_needed) {
            choose_leaf(tables, table, RELEVANCE_LEAF);
        }
    }
    list_for_each (SurveyedTable, table, tables) {
        table->relevance |= table->is_locked ? relevance_by_kind(tables, table) : 0;
    }
}

List survey_statement(Venue *venue, Arena *arena, const RaceStatement *statement)
{
    List tables = survey_schema(venue, arena);
    list_for_each (SurveyedTable, table, &tables) {
        table->before =
            survey_rows(venue, arena, table, arena_format(arena, "LIMIT %d", MOST_ROWS + 1));
        if (table->before.count > MOST_ROWS) {
            venue_fail(
                venue, table->name,
                arena_format(arena, "it has more than %d rows; a few are enough", MOST_ROWS));
            return (List){0};
        }
    }
    note_locked_trees(venue, arena, &tables, statement);
    Actor *referee = venue->referees[0];
    venue_expect(venue, "the statement", actor_prepare(referee, statement->sql));
    note_needed_tables(venue, arena, &tables, statement);

    venue_expect_sound(venue, "the statement",
                       actor_do(referee, (Job){.parameters = &statement->parameters}));
    if (actor_is_in_transaction(referee)) {
        venue_fail(venue, "the statement", "it leaves a transaction open");
    }
    list_for_each (SurveyedTable, table, &tables) {
        table->after = survey_rows(venue, arena, table, "");
    }
    judge_relevance(arena, &tables);
    venue_reset(venue, NULL);
    return tables;
}
