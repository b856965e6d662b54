/* describe.c: \dt, \di and \d, from the system tables. In PostgreSQL: psql/describe.c. */
#include "frontend/repl/own_commands.h"

#include "engine/types/quote.h"
#include "engine/types/scan.h"

#include <string.h>

/* Folds to lower case outside double quotes, and makes * and ? into LIKE's wildcards. */
static const char *like_pattern(Arena *arena, const char *pattern)
{
    TextBuffer like = text_buffer(arena);
    bool is_quoted = false;
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '"') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && (*pattern == '*' || *pattern == '?')) {
            text_buffer_append_character(&like, *pattern == '*' ? '%' : '_');
        } else {
            text_buffer_append(&like, strchr("%_\\", *pattern) != NULL ? "\\" : "");
            text_buffer_append_character(&like, is_quoted ? *pattern : ascii_to_lower(*pattern));
        }
    }
    return quote_string(arena, like.data, '\'');
}

#define KIND_NAME                                                                                  \
    "CASE c.relkind WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned table' WHEN 'i' THEN 'index'" \
    " WHEN 'I' THEN 'partitioned index' ELSE 'sequence' END"

/* The FROM and WHERE of the relations that a pattern means; without one, the user's own. */
static const char *matching_relations(Arena *arena, const List *arguments)
{
    const char *condition = "n.nspname <> 'pg_catalog' AND pg_table_is_visible(c.oid)";
    if (arguments->count > 0) {
        const char *like = like_pattern(arena, arguments->items[0]);
        const char *subject = strchr(like, '.') != NULL
                                  ? "n.nspname || '.' || c.relname"
                                  : "pg_table_is_visible(c.oid) AND c.relname";
        condition = arena_format(arena, "%s LIKE %s", subject, like);
    }
    return arena_format(
        arena, "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE %s", condition);
}

static bool list_relations(Script *script, Arena *arena, const List *arguments, const char *kinds)
{
    const char *sql =
        arena_format(arena,
                     "SELECT n.nspname AS \"Schema\", c.relname AS \"Name\", " KIND_NAME
                     " AS \"Type\", pg_get_userbyid(c.relowner) AS \"Owner\" %s"
                     " AND c.relkind IN (%s) ORDER BY 1, 2",
                     matching_relations(arena, arguments), kinds);
    Result result;
    if (!script_fetch(script, arena, sql, &result)) {
        return false;
    }
    if (result.row_count == 0) {
        script_say(script, "Did not find any relations.\n");
    } else {
        script_print(script, "List of relations", &result);
    }
    return true;
}

bool describe_tables(Script *script, Arena *scratch, const List *arguments)
{
    return list_relations(script, scratch, arguments, "'r', 'p'");
}

bool describe_indexes(Script *script, Arena *scratch, const List *arguments)
{
    return list_relations(script, scratch, arguments, "'i', 'I'");
}

/* In these queries, the relation's OID follows the text of `select`. */
typedef struct Section {
    const char *heading; /* NULL for lines that speak for themselves. */
    const char *select;
    const char *order;
} Section;

static const Section COLUMNS = {
    NULL,
    "SELECT attname AS \"Column\", format_type(atttypid, atttypmod) AS \"Type\","
    " CASE WHEN attnotnull THEN 'not null' END AS \"Nullable\","
    " pg_get_expr(attdefault, attrelid) AS \"Default\""
    " FROM ONLY pg_attribute WHERE NOT attisdropped AND attrelid = ",
    "ORDER BY attnum",
};

static const Section FOOTERS[] = {
    {NULL, "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indexrelid = ", ""},
    {NULL,
     "SELECT format('Partition of: %s %s', inhparent::regclass, pg_get_expr(relpartbound, oid))"
     " FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhrelid = ",
     ""},
    {NULL,
     "SELECT 'Partition key: ' || pg_get_partkeydef(partrelid) FROM pg_partitioned_table"
     " WHERE partrelid = ",
     ""},
    {NULL, "SELECT 'Number of partitions: ' || count(*) FROM pg_inherits WHERE inhparent = ",
     "HAVING count(*) > 0"},
    {"Indexes:", "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = ",
     "ORDER BY 1"},
    {"Constraints:",
     "SELECT format('%I %s', conname, pg_get_constraintdef(oid)) FROM pg_constraint"
     " WHERE contype <> 'n' AND NOT confcopy AND conrelid = ",
     "ORDER BY 1"},
    {"Referenced by:",
     "SELECT format('TABLE %s CONSTRAINT %I %s', conrelid::regclass, conname,"
     " pg_get_constraintdef(oid)) FROM pg_constraint"
     " WHERE (conparentid = 0 OR confcopy) AND confrelid = ",
     "ORDER BY 1"},
    {"Triggers:", "SELECT pg_get_triggerdef(tgrelid, tgname) FROM pg_trigger WHERE tgrelid = ",
     "ORDER BY 1"},
};

static bool fetch_section(Script *script, Arena *arena, const Section *section, const char *oid,
                          Result *result)
{
    const char *sql = arena_format(arena, "%s%s %s", section->select, oid, section->order);
    return script_fetch(script, arena, sql, result);
}

static bool describe_one(Script *script, Arena *arena, const char *oid, const char *title)
{
    TextBuffer footer = text_buffer(arena);
    Result result;
    for (int i = 0; i < ARRAY_LENGTH(FOOTERS); i++) {
        const char *heading = FOOTERS[i].heading;
        if (!fetch_section(script, arena, &FOOTERS[i], oid, &result)) {
            return false;
        }
        if (heading != NULL && result.row_count > 0) {
            text_buffer_format(&footer, "%s\n", heading);
        }
        list_for_each (const char, line, &result.cells) {
            text_buffer_format(&footer, "%s%s\n", heading ? "    " : "", line ? line : "");
        }
    }

    if (!fetch_section(script, arena, &COLUMNS, oid, &result)) {
        return false;
    }
    if (result.row_count == 0) {
        script_say(script, "%s\n%s\n", title, footer.data);
    } else {
        result.footer = footer.data;
        script_print(script, title, &result);
    }
    return true;
}

bool describe_relation(Script *script, Arena *scratch, const List *arguments)
{
    if (arguments->count == 0) {
        return list_relations(script, scratch, arguments, "'r', 'p', 'S'");
    }
    const char *sql =
        arena_format(scratch, "SELECT c.oid, " KIND_NAME ", n.nspname, c.relname %s ORDER BY 3, 4",
                     matching_relations(scratch, arguments));
    Result found;
    if (!script_fetch(script, scratch, sql, &found)) {
        return false;
    }
    if (found.row_count == 0) {
        return script_fail(script, "did not find any table, index or sequence named \"%s\"",
                           (const char *)arguments->items[0]);
    }

    bool succeeded = true;
    for (int row = 0; row < found.row_count && succeeded && !script_has_stopped(script); row++) {
        char *title = arena_format(scratch, "%s \"%s.%s\"", result_cell(&found, row, 1),
                                   result_cell(&found, row, 2), result_cell(&found, row, 3));
        title[0] = ascii_to_upper(title[0]);
        succeeded = describe_one(script, scratch, result_cell(&found, row, 0), title);
    }
    return succeeded;
}
