/*
 * own_commands.c: \dt, \di and \d, from the system tables (in PostgreSQL: psql/describe.c), and
 * \strategies, \work and \demo, which show a newcomer what the testbed is for.
 */
#include "frontend/repl/repl.h"

#include "engine/base/settings_table.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEMO_ROWS = 100000,
    MOST_DEMO_PARTITIONS = 20000
};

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

static bool describe_tables(Script *script, Arena *scratch, const List *arguments)
{
    return list_relations(script, scratch, arguments, "'r', 'p'");
}

static bool describe_indexes(Script *script, Arena *scratch, const List *arguments)
{
    return list_relations(script, scratch, arguments, "'i', 'I'");
}

/* In these queries, the relation's OID follows the text of `select`. */
typedef struct Section {
    const char *heading; /* NULL for lines that speak for themselves. */
    const char *select;
    const char *order;
} Section;

static const char COLUMNS[] =
    "SELECT attname AS \"Column\", format_type(atttypid, atttypmod) AS \"Type\","
    " CASE WHEN attnotnull THEN 'not null' END AS \"Nullable\","
    " pg_get_expr(attdefault, attrelid) AS \"Default\""
    " FROM ONLY pg_attribute WHERE NOT attisdropped AND attrelid = ";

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

static bool describe_one(Script *script, Arena *arena, const char *oid, const char *title)
{
    TextBuffer footer = text_buffer(arena);
    Result result;
    for (int i = 0; i < ARRAY_LENGTH(FOOTERS); i++) {
        const char *heading = FOOTERS[i].heading;
        const char *sql = arena_format(arena, "%s%s %s", FOOTERS[i].select, oid, FOOTERS[i].order);
        if (!script_fetch(script, arena, sql, &result)) {
            return false;
        }
        if (heading != NULL && result.row_count > 0) {
            text_buffer_format(&footer, "%s\n", heading);
        }
        list_for_each (const char, line, &result.cells) {
            text_buffer_format(&footer, "%s%s\n", heading ? "    " : "", line ? line : "");
        }
    }

    if (!script_fetch(script, arena, arena_format(arena, "%s%s ORDER BY attnum", COLUMNS, oid),
                      &result)) {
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

static bool describe_relation(Script *script, Arena *scratch, const List *arguments)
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

void own_commands_show_work(Script *script)
{
    const Repl *repl = script_options(script)->context;
    if (!repl->shows_work) {
        return;
    }
    const char *label = "Work:";
    for (int counter = 0; execlab_counter_name(counter) != NULL; counter++) {
        uint64_t count = execlab_counter_last(repl->connection, counter);
        if (count > 0) {
            script_say(script, "%-5s %-26s %8" PRIu64 "\n", label, execlab_counter_name(counter),
                       count);
            label = "";
        }
    }
}

static bool run_work(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    Repl *repl = script_options(script)->context;
    if (!script_switch(script, arguments, &repl->shows_work)) {
        return false;
    }
    script_say(script, "Counters are %s.\n", repl->shows_work ? "shown" : "hidden");
    return true;
}

static void show_strategy(Script *script, const Setting *setting)
{
    const Repl *repl = script_options(script)->context;
    const char *current = execlab_setting(repl->connection, setting->name);
    script_say(script, "%s = %s%s\n", setting->name, current,
               setting->is_server ? "  (fixed at start: use --set)" : "");
    if (setting->choice_count == 0) {
        script_say(script, "    %s\n", setting->description);
    }
    for (int i = 0; i < setting->choice_count; i++) {
        const SettingChoice *choice = &setting->choices[i];
        script_say(script, "  %c %-18s %s%s\n", strcmp(choice->name, current) == 0 ? '*' : ' ',
                   choice->name, choice->is_unsafe ? "UNSAFE. " : "", choice->description);
    }
}

static bool run_strategies(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    const char *wanted = arguments->count > 0 ? arguments->items[0] : "";
    bool has_found = false;
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (setting->study && (strstr(setting->study, wanted) || strstr(setting->name, wanted))) {
            show_strategy(script, setting);
            has_found = true;
        }
    }
    return has_found || script_fail(script, "no study or strategy is named like \"%s\"", wanted);
}

static const char *write_demo(Arena *arena, long partitions)
{
    TextBuffer sql = text_buffer(arena);
    text_buffer_format(&sql, "CREATE TABLE accounts (aid int PRIMARY KEY, abalance int) %s;",
                       partitions > 0 ? "PARTITION BY RANGE (aid)" : "");
    for (long partition = 0; partition < partitions; partition++) {
        text_buffer_format(
            &sql, "CREATE TABLE accounts_%ld PARTITION OF accounts FOR VALUES FROM (%ld) TO (%ld);",
            partition + 1, partition * DEMO_ROWS / partitions + 1,
            (partition + 1) * DEMO_ROWS / partitions + 1);
    }
    text_buffer_format(&sql,
                       "INSERT INTO accounts SELECT aid, 0 FROM generate_series(1, %d) aid;"
                       "SET plan_cache_mode = force_generic_plan;"
                       "PREPARE deposit (int) AS"
                       " UPDATE accounts SET abalance = abalance + 1 WHERE aid = $1",
                       DEMO_ROWS);
    return sql.data;
}

static bool run_demo(Script *script, Arena *scratch, const List *arguments)
{
    Repl *repl = script_options(script)->context;
    char *end = NULL;
    long partitions = strtol(arguments->items[0], &end, 10);
    if (*end != '\0' || partitions < 0 || partitions > MOST_DEMO_PARTITIONS) {
        return script_fail(script, "\\demo needs a number of partitions from 0 to %d",
                           MOST_DEMO_PARTITIONS);
    }

    /* Only a table that an earlier \demo made is replaced, never one of the user's own. */
    Result unused;
    if (repl->has_demo) {
        execlab_close_statement(repl->connection, "deposit");
        script_fetch(script, scratch, "DROP TABLE IF EXISTS accounts", &unused);
    }
    repl->has_demo = script_fetch(script, scratch, write_demo(scratch, partitions), &unused);
    if (!repl->has_demo) {
        return false;
    }

    repl->shows_work = true;
    script_say(script,
               "Made \"accounts\" with %d rows in %ld partitions, forced generic plans, turned on\n"
               "\\work, and prepared deposit($1): a one-row UPDATE. Its first run after a change\n"
               "also builds the plan, so read the second:\n"
               "\n"
               "  \\timing on\n"
               "  EXECUTE deposit(7); EXECUTE deposit(7);\n"
               "  EXPLAIN (ANALYZE, WORK) EXECUTE deposit(7);\n"
               "  SET execlab.preset = pg13;   -- or pg14, pg16, pg18, best\n"
               "  EXECUTE deposit(7); EXECUTE deposit(7);\n"
               "  \\strategies partitions\n"
               "\n",
               DEMO_ROWS, partitions);
    return true;
}

const ScriptCommand own_commands[] = {
    {"demo", "N", "build a table with N partitions, and prepare an UPDATE", 1, 1, run_demo},
    {"strategies", "[STUDY|NAME]", "list the rival designs, and which are in use", 0, 1,
     run_strategies},
    {"work", "[on|off]", "show the counters after each statement", 0, 1, run_work},
    {"dt", "[PATTERN]", "list tables; * and ? match any text and any character", 0, 1,
     describe_tables},
    {"di", "[PATTERN]", "list indexes", 0, 1, describe_indexes},
    {"d", "[NAME]", "describe a table or an index, or list tables and sequences", 0, 1,
     describe_relation},
    {"dt+", "[PATTERN]", NULL, 0, 1, describe_tables}, /* For fingers that know psql. */
    {"d+", "[NAME]", NULL, 0, 1, describe_relation},
    {0},
};
