/* own_commands.c: \strategies, \work and \demo, which show a newcomer what the testbed is for. */
#include "frontend/repl/own_commands.h"

#include "engine/base/settings_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEMO_ROWS = 100000,
    MOST_DEMO_PARTITIONS = 20000
};

void commands_show_work(Script *script)
{
    const CommandState *state = script_options(script)->context;
    if (!state->shows_work) {
        return;
    }
    const char *label = "Work:";
    for (int counter = 0; execlab_counter_name(counter) != NULL; counter++) {
        uint64_t count = execlab_counter_last(state->connection, counter);
        if (count > 0) {
            script_say(script, "%-5s %-26s %8" PRIu64 "\n", label, execlab_counter_name(counter),
                       count);
            label = "";
        }
    }
}

static bool run_work(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    CommandState *state = script_options(script)->context;
    if (!script_switch(script, arguments, &state->shows_work)) {
        return false;
    }
    script_say(script, "Counters are %s.\n", state->shows_work ? "shown" : "hidden");
    return true;
}

static void show_strategy(Script *script, const Setting *setting)
{
    const CommandState *state = script_options(script)->context;
    const char *current = execlab_setting(state->connection, setting->name);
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
    CommandState *state = script_options(script)->context;
    char *end = NULL;
    long partitions = strtol(arguments->items[0], &end, 10);
    if (*end != '\0' || partitions < 0 || partitions > MOST_DEMO_PARTITIONS) {
        return script_fail(script, "\\demo needs a number of partitions from 0 to %d",
                           MOST_DEMO_PARTITIONS);
    }

    /* Only a table that an earlier \demo made is replaced, never one of the user's own. */
    Result unused;
    if (state->has_demo) {
        execlab_close_statement(state->connection, "deposit");
        script_fetch(script, scratch, "DROP TABLE IF EXISTS accounts", &unused);
    }
    state->has_demo = script_fetch(script, scratch, write_demo(scratch, partitions), &unused);
    if (!state->has_demo) {
        return false;
    }

    state->shows_work = true;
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

const ScriptCommand commands_of_repl[] = {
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
