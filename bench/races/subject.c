/*
 * A derived command is a pattern that is filled in with facts about one table. A missed rule shows
 * only if the statement breaks it. So each rule among the facts holds for the rows that the table
 * has, and fails for a row that the statement writes.
 */
#include "bench/races/subject.h"

#include "engine/base/sqlstate.h"
#include "engine/types/quote.h"
#include "frontend/script/sql_text.h"

#include <string.h>

typedef struct TableFacts {
    Arena *arena;
    SurveyedTable *table;
    const List *written; /* A row that the statement stores, or NULL. */
    const List *old;     /* One that it replaces or deletes, or else any. NULL if there is none. */
} TableFacts;

static void define(TableFacts *facts, const char *name, const char *value)
{
    definition_add(facts->arena, &facts->table->facts, name, value != NULL ? value : "");
}

static const SurveyedColumn *column_at(const TableFacts *facts, int position)
{
    return facts->table->columns.items[position];
}

static bool is_null(const char *literal)
{
    return strcmp(literal, "NULL") == 0;
}

static int count_value(const List *rows, int position, const char *literal)
{
    int count = 0;
    list_for_each (const List, row, rows) {
        count += strcmp(row->items[position], literal) == 0;
    }
    return count;
}

static bool has_duplicate(const List *rows, int position)
{
    list_for_each (const List, row, rows) {
        if (!is_null(row->items[position]) &&
            count_value(rows, position, row->items[position]) > 1) {
            return true;
        }
    }
    return false;
}

/* Whether the column is, by itself or with others, the table's partition key or an ancestor's. */
static bool is_partition_key(const TableFacts *facts, int position)
{
    for (const SurveyedTable *table = facts->table; table != NULL; table = table->parent) {
        char *rest = table->partition_key == NULL
                         ? NULL
                         : arena_copy_string(facts->arena, table->partition_key);
        while (rest != NULL) {
            if (strcmp(strsep(&rest, "(, )"), column_at(facts, position)->name) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* A column in which the written row has a value that no row had, best not a key; or -1. */
static int find_novel_column(const TableFacts *facts)
{
    int found = -1;
    for (int i = 0; facts->written != NULL && i < facts->written->count; i++) {
        if (count_value(&facts->table->before, i, facts->written->items[i]) == 0 &&
            (found < 0 || is_partition_key(facts, found))) {
            found = i;
        }
    }
    return found;
}

/* A column that the statement changes, or else the last. */
static int find_changed_column(const TableFacts *facts)
{
    int position = facts->table->columns.count - 1;
    for (int i = position; facts->written != NULL && facts->old != NULL && i >= 0; i--) {
        position = strcmp(facts->written->items[i], facts->old->items[i]) != 0 ? i : position;
    }
    return position;
}

/* The condition that a row has the values on which these two agree. */
static const char *match_rows(const TableFacts *facts, const List *row, const List *other)
{
    List tests = {0};
    for (int i = 0; i < row->count; i++) {
        const char *literal = row->items[i];
        if (strcmp(literal, other->items[i]) == 0) {
            const char *test = arena_format(facts->arena, "%s %s %s", column_at(facts, i)->name,
                                            is_null(literal) ? "IS" : "=", literal);
            list_append(facts->arena, &tests, test);
        }
    }
    return text_list_join(facts->arena, &tests, " AND ");
}

static void define_rules(TableFacts *facts)
{
    Arena *arena = facts->arena;
    int novel = find_novel_column(facts);
    const char *value = novel < 0 ? NULL : facts->written->items[novel];
    const char *rule = "true";
    if (value != NULL) {
        rule = arena_format(arena, "%s IS DISTINCT FROM %s", column_at(facts, novel)->name, value);
    } else if (facts->written != NULL) {
        rule = arena_format(arena, "NOT (%s)", match_rows(facts, facts->written, facts->written));
    }
    define(facts, "rule", rule);
    define(facts, "nulled", value != NULL && is_null(value) ? column_at(facts, novel)->name : NULL);

    int position = novel >= 0 ? novel : find_changed_column(facts);
    define(facts, "column", column_at(facts, position)->name);
    define(facts, "type", column_at(facts, position)->type);
    List values = {0};
    list_for_each (const List, row, &facts->table->before) {
        const char *literal = row->items[position];
        if (novel >= 0 && !is_null(literal)) {
            text_list_add_once(arena, &values, arena_format(arena, "(%s)", literal));
        }
    }
    define(facts, "values", text_list_join(arena, &values, ", "));
}

/* A column that the statement gives a duplicate, or else one that can be unique at all. */
static void define_unique(TableFacts *facts)
{
    const SurveyedTable *table = facts->table;
    int changed = find_changed_column(facts);
    int found = has_duplicate(&table->before, changed) ? -1 : changed;
    for (int i = 0; i < table->columns.count; i++) {
        if (!has_duplicate(&table->before, i) && (found < 0 || has_duplicate(&table->after, i))) {
            found = i;
        }
    }
    List names = {0};
    for (int i = 0; i < table->columns.count && found >= 0; i++) {
        if (i == found || (table->partition_key != NULL && is_partition_key(facts, i))) {
            list_append(facts->arena, &names, column_at(facts, i)->name);
        }
    }
    define(facts, "unique", text_list_join(facts->arena, &names, ", "));
}

static void define_key(TableFacts *facts)
{
    define(facts, "key", NULL);
    define(facts, "key_type", NULL);
    define(facts, "key_value", NULL);
    for (int i = facts->table->columns.count - 1; facts->old != NULL && i >= 0; i--) {
        if (column_at(facts, i)->is_key) {
            define(facts, "key", column_at(facts, i)->name);
            define(facts, "key_type", column_at(facts, i)->type);
            define(facts, "key_value", facts->old->items[i]);
        }
    }
}

static bool may_vary(const TableFacts *facts, int position)
{
    const SurveyedColumn *column = column_at(facts, position);
    return !column->is_constrained && !column->is_key && !is_partition_key(facts, position);
}

static bool is_integer(const SurveyedColumn *column)
{
    return strcmp(column->type, "integer") == 0 || strcmp(column->type, "bigint") == 0;
}

/* Another value of the column's type if we know of one, and else the same. */
static const char *vary(Arena *arena, const SurveyedColumn *column, const char *literal)
{
    if (strcmp(column->type, "text") == 0) {
        return is_null(literal) ? "'new'" : arena_format(arena, "'new %s", literal + 1);
    }
    return is_integer(column) && !is_null(literal) ? arena_format(arena, "%s + 1", literal)
                                                   : literal;
}

/* The table's rows for an INSERT, with other values where that breaks nothing. */
static void define_rows(TableFacts *facts)
{
    Arena *arena = facts->arena;
    List names = {0};
    list_for_each (const SurveyedColumn, column, &facts->table->columns) {
        list_append(arena, &names, column->name);
    }
    List rows = {0};
    list_for_each (const List, row, &facts->table->before) {
        List varied = {0};
        for (int i = 0; i < row->count; i++) {
            const char *literal = row->items[i];
            list_append(arena, &varied,
                        may_vary(facts, i) ? vary(arena, column_at(facts, i), literal) : literal);
        }
        list_append(arena, &rows, text_list_as_row(arena, &varied));
    }
    define(facts, "columns", text_list_as_row(arena, &names));
    define(facts, "rows", text_list_join(arena, &rows, ", "));
}

/* A bound for the key of the statement's row alone, and the condition that a row is within it. */
static void define_own_bound(TableFacts *facts)
{
    Arena *arena = facts->arena;
    const SurveyedTable *parent = facts->table->parent;
    const List *row = facts->written != NULL ? facts->written : facts->old;
    const char *key = parent != NULL ? parent->partition_key : NULL;
    const char *bound = NULL;
    const char *within = NULL;
    for (int i = 0; row != NULL && key != NULL && i < row->count; i++) {
        const SurveyedColumn *column = column_at(facts, i);
        const char *value = row->items[i];
        if (strcmp(strchr(key, '('), arena_format(arena, "(%s)", column->name)) == 0) {
            within = arena_format(arena, "%s = %s", column->name, value);
            bound = strncmp(key, "LIST", strlen("LIST")) == 0
                        ? arena_format(arena, "FOR VALUES IN (%s)", value)
                        : arena_format(arena, "FOR VALUES FROM (%s) TO (%s::%s + 1)", value, value,
                                       column->type);
        }
    }
    define(facts, "own_bound", bound);
    define(facts, "within_own_bound", within);
}

/* A bound for one more partition. A range goes first, which moves all the others along. */
static const char *find_free_bound(Arena *arena, const List *tables, const SurveyedTable *parent)
{
    static const char FROM[] = "FOR VALUES FROM ";
    list_for_each (const SurveyedTable, child, tables) {
        const char *end = child->bound == NULL ? NULL : strstr(child->bound, " TO (");
        if (child->parent == parent && end != NULL &&
            strncmp(child->bound, FROM, strlen(FROM)) == 0) {
            const char *lowest = definition_trim(arena, child->bound + strlen(FROM), end);
            return arena_format(arena, "%s(MINVALUE) TO %s", FROM, lowest);
        }
    }
    return "FOR VALUES IN (NULL)";
}

/* A row that the statement adds, with a key that no row had; or NULL. */
static const List *find_added_row(const TableFacts *facts)
{
    const SurveyedTable *table = facts->table;
    for (int i = 0; i < table->columns.count && table->after.count > table->before.count; i++) {
        list_for_each (const List, row, &table->after) {
            if (column_at(facts, i)->is_key && count_value(&table->before, i, row->items[i]) == 0) {
                return row;
            }
        }
    }
    return NULL;
}

static bool mentions(const char *sql, const char *words)
{
    return strcasestr(sql, words) != NULL;
}

/*
 * READ COMMITTED lets two writers end in a state that no serial order has, and SKIP LOCKED is meant
 * to. So these facts exist only where a write cannot cause that.
 */
static void define_writes(TableFacts *facts, const char *sql)
{
    const List *old = mentions(sql, "LOCKED") || mentions(sql, "NOWAIT") ? NULL : facts->old;
    const List *written = facts->written;
    bool is_root = facts->table->parent == NULL;
    define(facts, "row", old != NULL ? match_rows(facts, old, old) : NULL);
    bool is_replaced = old != NULL && written != NULL && is_root &&
                       facts->table->before.count == facts->table->after.count;
    define(facts, "same_row", is_replaced ? match_rows(facts, old, written) : NULL);

    const List *added = find_added_row(facts);
    define(facts, "added_row",
           added != NULL && is_root ? text_list_as_row(facts->arena, added) : NULL);

    bool only_reads = is_root && !mentions(sql, "UPDATE") && !mentions(sql, "DELETE") &&
                      !mentions(sql, "INSERT") && !mentions(sql, "SHARE");
    define(facts, "counter", NULL);
    for (int i = facts->table->columns.count - 1; only_reads && i >= 0; i--) {
        if (is_integer(column_at(facts, i)) && may_vary(facts, i)) {
            define(facts, "counter", column_at(facts, i)->name);
        }
    }
}

static void define_names(TableFacts *facts, const Subject *subject)
{
    const char *user = subject->scenario->user;
    Arena *arena = facts->arena;
    const SurveyedTable *table = facts->table;
    define(facts, "table", table->name);
    define(facts, "parent", table->parent != NULL ? table->parent->name : NULL);
    define(facts, "bound", table->bound);
    define(facts, "free_bound", find_free_bound(arena, &subject->tables, table));
    define(facts, "user", user != NULL ? quote_name(arena, user) : NULL);
    define(facts, "view_owner", NULL);
    list_for_each (const SurveyedTable, view, &subject->tables) {
        if (view->is_view && view->is_locked && view->owner != NULL) {
            define(facts, "view_owner", quote_name(arena, view->owner));
        }
    }
    define(facts, "key_constraint", table->key_constraint);
    define(facts, "indexes", text_list_join(arena, &table->indexes, ", "));
}

static void gather_facts(Arena *arena, const Subject *subject, SurveyedTable *table)
{
    TableFacts facts = {arena, table,
                        .written = survey_find_new_row(arena, &table->after, &table->before),
                        .old = survey_find_new_row(arena, &table->before, &table->after)};
    if (facts.old == NULL && table->before.count > 0) {
        facts.old = table->before.items[table->before.count - 1];
    }
    define_names(&facts, subject);
    if (table->columns.count == 0) {
        return;
    }
    define_rules(&facts);
    define_unique(&facts);
    define_key(&facts);
    define_rows(&facts);
    define_own_bound(&facts);
    define_writes(&facts, subject->statement->sql);
}

typedef struct Derivation {
    Venue *venue;
    Arena *arena;
    const Selection *selection;
    Subject *subject;
    List names; /* Of the commands so far. */
} Derivation;

RaceCommand *subject_shorten_command(Arena *arena, const RaceCommand *command, uint64_t omitted)
{
    TextBuffer kept = text_buffer(arena);
    uint64_t left = omitted;
    for (const char *sql = sql_text_find_start(command->sql); *sql != '\0'; left >>= 1) {
        const char *end = sql_text_find_end(sql + 1);
        if ((left & 1) == 0) {
            text_buffer_format(&kept, "%.*s;\n", (int)(end - sql), sql);
        }
        sql = sql_text_find_start(end);
    }
    RaceCommand shorter = *command;
    shorter.sql = kept.data;
    shorter.omitted = omitted;
    return kept.length == 0 || left != 0 ? NULL : arena_copy(arena, &shorter, sizeof(shorter));
}

/* Runs the command by itself, and rolls it back. Returns whether it is worth exploring. */
static bool try_alone(Derivation *derivation, RaceCommand *command, bool is_users)
{
    Venue *venue = derivation->venue;
    actor_run(venue->commander, "BEGIN");
    if (command->given != NULL) {
        actor_run(venue->commander, command->given); /* If this fails, so does the command. */
    }
    const Response *response =
        actor_do(venue->commander, (Job){.sql = command->sql, .ending = "ROLLBACK"});
    const char *sqlstate = response->sqlstate != NULL ? response->sqlstate : "";
    command->refuses_blocks = strcmp(sqlstate, SQLSTATE_ACTIVE_SQL_TRANSACTION) == 0;
    if (!command->is_derived || (is_users && strcmp(sqlstate, SQLSTATE_SYNTAX_ERROR) == 0)) {
        const char *what =
            arena_format(derivation->arena, "against %s: the command", command->name);
        venue_expect_sound(venue, what, response);
    }
    if (command->refuses_blocks) {
        return venue->server == NULL; /* There the command must hold a lock before it starts. */
    }
    if (is_users && strcasestr(command->sql, "COMMIT") != NULL) {
        venue_reset(venue, NULL);
    }
    return !command->is_derived || *sqlstate == '\0';
}

static void consider(Derivation *derivation, RaceCommand *command, bool is_users)
{
    Subject *subject = derivation->subject;
    const Selection *selection = derivation->selection;
    bool is_wanted = (is_users || subject->scenario->derives) &&
                     selection_admits(&selection->commands, command->name);
    list_append(derivation->arena, &derivation->names, command->name);
    if (!(is_wanted || command->is_opening) || !try_alone(derivation, command, is_users)) {
        return;
    }
    if (command->is_opening) {
        list_append(derivation->arena, &subject->openings, command);
    }
    if (selection->omitted != 0) {
        command = subject_shorten_command(derivation->arena, command, selection->omitted);
    }
    if (is_wanted && command != NULL) {
        list_append(derivation->arena, &subject->commands, command);
    }
}

/* The pattern's command for one table, or NULL if a fact is missing or the name is taken. */
static RaceCommand *instantiate(Derivation *derivation, const RaceCommand *pattern,
                                const SurveyedTable *table)
{
    Arena *arena = derivation->arena;
    RaceCommand command = *pattern;
    command.is_derived = true;
    command.name = arena_format(arena, "%s:%s", pattern->name, table->name);
    command.sql = scenario_fill_in(arena, pattern->sql, &table->facts);
    if (pattern->given != NULL) {
        command.given = scenario_fill_in(arena, pattern->given, &table->facts);
    }
    bool is_new = command.sql != NULL && (command.given != NULL) == (pattern->given != NULL) &&
                  !text_list_contains(&derivation->names, command.name);
    return is_new ? arena_copy(arena, &command, sizeof(command)) : NULL;
}

/* The most relevant tables come first, and only their commands are quick. */
static void apply_pattern(Derivation *derivation, const RaceCommand *pattern, bool is_users)
{
    const List *tables = &derivation->subject->tables;
    int first_count = derivation->names.count;
    for (unsigned relevance = 1; relevance <= pattern->relevance; relevance <<= 1) {
        bool is_first = derivation->names.count == first_count;
        list_for_each (const SurveyedTable, table, tables) {
            bool is_relevant = (table->relevance & pattern->relevance & relevance) != 0;
            RaceCommand *command = is_relevant ? instantiate(derivation, pattern, table) : NULL;
            if (command != NULL) {
                command->is_quick = pattern->is_quick && is_first;
                consider(derivation, command, is_users);
            }
        }
    }

    /* --command can name any table. */
    const List *named = &derivation->selection->commands;
    list_for_each (const SurveyedTable, table, tables) {
        RaceCommand *command = named->count > 0 ? instantiate(derivation, pattern, table) : NULL;
        if (command != NULL && text_list_contains(named, command->name)) {
            command->is_opening = false;
            consider(derivation, command, is_users);
        }
    }
}

const Subject *subject_create(Venue *venue, Arena *arena, const Selection *selection,
                              const RaceStatement *statement)
{
    const Scenario *scenario = venue->scenario;
    Subject *subject = ARENA_NEW(arena, Subject);
    *subject = (Subject){scenario, statement, .tables = survey_statement(venue, arena, statement)};
    Derivation derivation = {venue, arena, selection, .subject = subject};
    list_for_each (SurveyedTable, table, &subject->tables) {
        subject->touches_rows |= table->is_needed;
        subject->writes |= (table->relevance & RELEVANCE_WRITTEN) != 0;
        gather_facts(arena, subject, table);
    }
    list_for_each (const RaceCommand, command, &scenario->commands) {
        if (command->relevance != 0) {
            apply_pattern(&derivation, command, true);
        } else {
            consider(&derivation, arena_copy(arena, command, sizeof(RaceCommand)), true);
        }
    }
    list_for_each (const RaceCommand, pattern, &scenario->patterns) {
        apply_pattern(&derivation, pattern, false);
    }
    return subject;
}
