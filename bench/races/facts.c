/*
 * A missed rule shows only if the statement breaks it. So each rule here holds for the rows that
 * the table has, and fails for a row that the statement writes.
 */
#include "bench/races/facts.h"

#include "engine/base/text_buffer.h"
#include "engine/types/quote.h"

#include <string.h>

typedef struct Facts {
    Arena *arena;
    const SurveyedTable *table;
    const List *written; /* A row that the statement stores, or NULL. */
    const List *old;     /* One that it replaces or deletes, or else any. NULL if there is none. */
    List definitions;
} Facts;

static void define(Facts *facts, const char *name, const char *value)
{
    list_append(facts->arena, &facts->definitions,
                definition_create(facts->arena, name, value != NULL ? value : "", NULL));
}

static const SurveyedColumn *column_at(const Facts *facts, int position)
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
static bool is_partition_key(const Facts *facts, int position)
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
static int find_novel_column(const Facts *facts)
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
static int find_changed_column(const Facts *facts)
{
    int position = facts->table->columns.count - 1;
    for (int i = position; facts->written != NULL && facts->old != NULL && i >= 0; i--) {
        position = strcmp(facts->written->items[i], facts->old->items[i]) != 0 ? i : position;
    }
    return position;
}

/* The condition that a row has the values on which these two agree. */
static const char *match_rows(const Facts *facts, const List *row, const List *other)
{
    TextBuffer condition = text_buffer(facts->arena);
    for (int i = 0; i < row->count; i++) {
        const char *literal = row->items[i];
        if (strcmp(literal, other->items[i]) == 0) {
            text_buffer_format(&condition, "%s%s %s %s", condition.length == 0 ? "" : " AND ",
                               column_at(facts, i)->name, is_null(literal) ? "IS" : "=", literal);
        }
    }
    return condition.data;
}

static void define_rules(Facts *facts)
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
    TextBuffer values = text_buffer(arena);
    List seen = {0};
    list_for_each (const List, row, &facts->table->before) {
        const char *literal = row->items[position];
        if (novel >= 0 && !is_null(literal) && count_value(&seen, position, literal) == 0) {
            text_buffer_format(&values, "%s(%s)", values.length == 0 ? "" : ", ", literal);
            list_append(arena, &seen, row);
        }
    }
    define(facts, "values", values.data);
}

/* A column that the statement gives a duplicate, or else one that can be unique at all. */
static void define_unique(Facts *facts)
{
    const SurveyedTable *table = facts->table;
    int changed = find_changed_column(facts);
    int found = has_duplicate(&table->before, changed) ? -1 : changed;
    TextBuffer names = text_buffer(facts->arena);
    for (int i = 0; i < table->columns.count; i++) {
        if (!has_duplicate(&table->before, i) && (found < 0 || has_duplicate(&table->after, i))) {
            found = i;
        }
    }
    for (int i = 0; i < table->columns.count && found >= 0; i++) {
        if (i == found || (table->partition_key != NULL && is_partition_key(facts, i))) {
            text_buffer_format(&names, "%s%s", names.length == 0 ? "" : ", ",
                               column_at(facts, i)->name);
        }
    }
    define(facts, "unique", names.data);
}

static void define_key(Facts *facts)
{
    const SurveyedColumn *key = NULL;
    const char *value = NULL;
    for (int i = facts->table->columns.count - 1; facts->old != NULL && i >= 0; i--) {
        if (column_at(facts, i)->is_key) {
            key = column_at(facts, i);
            value = facts->old->items[i];
        }
    }
    define(facts, "key", key != NULL ? key->name : NULL);
    define(facts, "key_type", key != NULL ? key->type : NULL);
    define(facts, "key_value", value);
}

static bool may_vary(const Facts *facts, int position)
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
static void define_rows(Facts *facts)
{
    Arena *arena = facts->arena;
    List names = {0};
    list_for_each (const SurveyedColumn, column, &facts->table->columns) {
        list_append(arena, &names, column->name);
    }
    TextBuffer rows = text_buffer(arena);
    list_for_each (const List, row, &facts->table->before) {
        List varied = {0};
        for (int i = 0; i < row->count; i++) {
            const char *literal = row->items[i];
            list_append(arena, &varied,
                        may_vary(facts, i) ? vary(arena, column_at(facts, i), literal) : literal);
        }
        text_buffer_format(&rows, "%s%s", rows.length == 0 ? "" : ", ",
                           survey_format_row(arena, &varied));
    }
    define(facts, "columns", survey_format_row(arena, &names));
    define(facts, "rows", rows.data);
}

/* A bound for the key of the statement's row alone, and the condition that a row is within it. */
static void define_own_bound(Facts *facts)
{
    Arena *arena = facts->arena;
    const SurveyedTable *parent = facts->table->parent;
    const List *row = facts->written != NULL ? facts->written : facts->old;
    const char *bound = NULL;
    const char *within = NULL;
    for (int i = 0;
         row != NULL && parent != NULL && parent->partition_key != NULL && i < row->count; i++) {
        const SurveyedColumn *column = column_at(facts, i);
        const char *value = row->items[i];
        if (strcmp(strchr(parent->partition_key, '('), arena_format(arena, "(%s)", column->name)) ==
            0) {
            within = arena_format(arena, "%s = %s", column->name, value);
            bound = strncmp(parent->partition_key, "LIST", strlen("LIST")) == 0
                        ? arena_format(arena, "FOR VALUES IN (%s)", value)
                        : arena_format(arena, "FOR VALUES FROM (%s) TO (%s::%s + 1)", value, value,
                                       column->type);
        }
    }
    define(facts, "own_bound", bound);
    define(facts, "within_own_bound", within);
}

/* A bound for one more partition. A range goes first, which moves all the others along. */
static const char *find_free_bound(Arena *arena, const SurveyedTable *table)
{
    static const char FROM[] = "FOR VALUES FROM ";
    list_for_each (const SurveyedTable, child, &table->children) {
        const char *end = child->bound == NULL ? NULL : strstr(child->bound, " TO (");
        if (end != NULL && strncmp(child->bound, FROM, strlen(FROM)) == 0) {
            const char *lowest = definition_trim(arena, child->bound + strlen(FROM), end);
            return arena_format(arena, "%s(MINVALUE) TO %s", FROM, lowest);
        }
    }
    return "FOR VALUES IN (NULL)";
}

/* A row that the statement adds, with a key that no row had; or NULL. */
static const List *find_added_row(const Facts *facts)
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
static void define_writes(Facts *facts, const char *sql)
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
           added != NULL && is_root ? survey_format_row(facts->arena, added) : NULL);

    bool only_reads = is_root && !mentions(sql, "UPDATE") && !mentions(sql, "DELETE") &&
                      !mentions(sql, "INSERT") && !mentions(sql, "SHARE");
    define(facts, "counter", NULL);
    for (int i = facts->table->columns.count - 1; only_reads && i >= 0; i--) {
        if (is_integer(column_at(facts, i)) && may_vary(facts, i)) {
            define(facts, "counter", column_at(facts, i)->name);
        }
    }
}

static void define_names(Facts *facts, const Scenario *scenario, const List *all_tables)
{
    Arena *arena = facts->arena;
    const SurveyedTable *table = facts->table;
    define(facts, "table", table->name);
    define(facts, "parent", table->parent != NULL ? table->parent->name : NULL);
    define(facts, "bound", table->bound);
    define(facts, "free_bound", find_free_bound(arena, table));
    define(facts, "user", scenario->user != NULL ? quote_name(arena, scenario->user) : NULL);
    define(facts, "view_owner", NULL);
    list_for_each (const SurveyedTable, view, all_tables) {
        if (view->is_view && view->is_locked && view->owner != NULL) {
            define(facts, "view_owner", quote_name(arena, view->owner));
        }
    }
    define(facts, "key_constraint", table->key_constraint);
    const char *indexes = survey_format_row(arena, &table->indexes);
    define(facts, "indexes", arena_copy_substring(arena, indexes + 1, strlen(indexes) - 2));
}

List facts_gather(Arena *arena, const Scenario *scenario, const RaceStatement *statement,
                  const SurveyedTable *table, const List *all_tables)
{
    Facts facts = {arena, table,
                   .written = survey_find_new_row(arena, &table->after, &table->before),
                   .old = survey_find_new_row(arena, &table->before, &table->after)};
    if (facts.old == NULL && table->before.count > 0) {
        facts.old = table->before.items[table->before.count - 1];
    }
    define_names(&facts, scenario, all_tables);
    if (table->columns.count == 0) {
        return facts.definitions;
    }
    define_rules(&facts);
    define_unique(&facts);
    define_key(&facts);
    define_rows(&facts);
    define_own_bound(&facts);
    define_writes(&facts, statement->sql);
    return facts.definitions;
}
