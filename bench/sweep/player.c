#include "bench/sweep/player.h"

#include "bench/base/tool.h"
#include "engine/base/sqlstate.h"
#include "frontend/script/sql_text.h"

#include <stdlib.h>
#include <string.h>

/* Stands between a psql script and its link, to keep the script quiet. */
struct PsqlRunner {
    Link *link;
    const char *expected_sqlstate; /* Such errors are counted, and the script goes on. */
    int expected_errors;
    const QueryListener *listener; /* The script's, during a query. */
    bool is_error_expected;
};

static void pass_on_result(void *context, const Result *result)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    listener->on_result(listener->context, result);
}

/* Notices are dropped: a run of thousands would drown the progress line, and be timed. */
static void sift_report(void *context, const ExeclabReport *report)
{
    PsqlRunner *runner = context;
    if (!link_is_failure(report) || tool_is_interrupted()) {
        return;
    }
    runner->is_error_expected = runner->expected_sqlstate != NULL &&
                                strcmp(report->sqlstate, runner->expected_sqlstate) == 0;
    if (runner->is_error_expected) {
        runner->expected_errors++;
        return;
    }
    link_fail(runner->link, report);
    tool_clear_progress();
    runner->listener->on_report(runner->listener->context, report);
}

static void begin_copy(void *context, bool is_input, int column_count)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    listener->copy.begin(listener->context, is_input, column_count);
}

static ptrdiff_t read_copy(void *context, const char **data)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    return listener->copy.read(listener->context, data);
}

static bool write_copy(void *context, const char *data, size_t length)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    return listener->copy.write(listener->context, data, length);
}

static bool query(void *context, const char *sql, const QueryListener *listener)
{
    PsqlRunner *runner = context;
    if (tool_is_interrupted() || link_is_overdue(runner->link)) {
        return false;
    }
    QueryListener sifting = {
        .context = runner,
        .arena = listener->arena,
        .on_result = pass_on_result,
        .on_report = sift_report,
        .copy = {begin_copy, read_copy, write_copy},
    };
    runner->listener = listener;
    runner->is_error_expected = false;
    const SqlClient *client = &runner->link->client;
    return client->query(client->connection, sql, &sifting) || runner->is_error_expected;
}

/*
 * Counts the locks that a script holds, on a server that has only pg_locks to tell. It is a link
 * in front of another, which keeps each statement's transaction open for a look.
 */
typedef struct LockCensus {
    LinkRelay relay; /* First, so that a hook can find the rest. */
    bool is_wrapped; /* The census has begun the transaction of the statement at hand. */
    int most_held;   /* Locks on relations, after any one statement. */
} LockCensus;

/* Lower OIDs are the catalogs, of which this query itself locks one. */
static const char COUNT_LOCKS[] =
    "SELECT count(*) FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid() "
    "AND locktype = 'relation' AND relation >= 16384";

/* These cannot run inside a transaction, or decide themselves when one begins and ends. */
static const char *const UNWRAPPED[] = {"abort", "begin",    "checkpoint", "commit", "discard",
                                        "end",   "rollback", "start",      "vacuum", NULL};

static bool before_statement(LinkRelay *relay, const char *sql,
                             UNUSED const char *const *parameters, UNUSED int parameter_count)
{
    Link *inner = relay->inner;
    inner->deadline = relay->link.deadline;
    bool can_wrap = !sql_text_starts_with_one(sql, UNWRAPPED) && !strcasestr(sql, "concurrently");
    ((LockCensus *)relay)->is_wrapped = can_wrap && !inner->methods->is_in_transaction(inner) &&
                                        link_query(inner, "BEGIN", NULL, NULL);
    return true;
}

static bool after_statement(LinkRelay *relay, bool has_succeeded)
{
    LockCensus *census = (LockCensus *)relay;
    Link *inner = relay->inner;
    Result result;
    if (has_succeeded && inner->methods->is_in_transaction(inner) &&
        link_query(inner, COUNT_LOCKS, inner->arena, &result)) {
        int held = (int)strtol(result_cell(&result, 0, 0), NULL, 10);
        census->most_held = held > census->most_held ? held : census->most_held;
    }
    if (census->is_wrapped) {
        has_succeeded = link_query(inner, "COMMIT", NULL, NULL) && has_succeeded;
    }
    return has_succeeded;
}

Player player_create(Link *link, Role role, const List *variables)
{
    Player player = {.link = link, .role = role};
    if (role.language == LANGUAGE_PGBENCH) {
        player.pgbench = pgbench_read(link, role.path, role.protocol, variables);
        return player;
    }
    player.psql = ARENA_NEW(link->arena, PsqlRunner);
    *player.psql = (PsqlRunner){.link = link, .expected_sqlstate = role.expected_sqlstate};
    player.script = script_create(link->arena, (SqlClient){player.psql, query},
                                  &(ScriptOptions){.errors = stderr});
    script_set_variable(player.script, "ON_ERROR_STOP", "on");
    list_for_each (const Definition, variable, variables) {
        if (!script_set_variable(player.script, variable->name, variable->value)) {
            tool_fail("%s: cannot set the variable \"%s\"", variable->origin, variable->name);
        }
    }
    return player;
}

void player_seed(const Player *player, uint64_t seed)
{
    if (player->pgbench != NULL) {
        player->pgbench->calculation.random_state = seed;
    }
}

static void redirect(Player *player, Link *link)
{
    player->link = link;
    if (player->pgbench != NULL) {
        player->pgbench->link = link;
    } else {
        player->psql->link = link;
    }
}

void player_begin_census(Player *player)
{
    LockCensus *census = ARENA_NEW(player->link->arena, LockCensus);
    census->relay = (LinkRelay){.before = before_statement, .after = after_statement};
    redirect(player, link_relay(&census->relay, player->link));
}

int player_end_census(Player *player)
{
    const LockCensus *census = (const LockCensus *)player->link;
    Link *inner = census->relay.inner;
    inner->deadline = player->link->deadline;
    inner->sqlstate = player->link->sqlstate;
    inner->message = player->link->message;
    redirect(player, inner);
    return census->most_held;
}

static PassOutcome judge_success(const Player *player, bool has_had_error)
{
    if (player->role.expected_sqlstate == NULL || has_had_error) {
        return PASS_DONE;
    }
    link_fail(player->link,
              &(ExeclabReport){.sqlstate = "", .message = "the expected error did not come"});
    return PASS_FAILED;
}

static PassOutcome run_pgbench_pass(const Player *player)
{
    if (pgbench_run(player->pgbench)) {
        return judge_success(player, false);
    }
    const char *sqlstate = player->link->sqlstate;
    const char *expected = player->role.expected_sqlstate;
    bool is_expected = expected != NULL && strcmp(sqlstate, expected) == 0;
    bool is_lost = strcmp(sqlstate, SQLSTATE_SERIALIZATION_FAILURE) == 0 ||
                   strcmp(sqlstate, SQLSTATE_DEADLOCK_DETECTED) == 0;
    link_roll_back(player->link);
    if (is_expected) {
        return PASS_DONE;
    }
    return is_lost ? PASS_LOST : PASS_FAILED;
}

PassOutcome player_run_pass(const Player *player)
{
    if (player->pgbench != NULL) {
        return run_pgbench_pass(player);
    }
    player->psql->expected_errors = 0;
    if (script_run_file(player->script, player->role.path)) {
        return judge_success(player, player->psql->expected_errors > 0);
    }
    link_roll_back(player->link);
    return PASS_FAILED;
}

const char *player_describe_failure(const Player *player)
{
    const char *where = player->pgbench != NULL ? player->pgbench->failed_at : NULL;
    const char *why = player->link->message;
    return arena_format(player->link->arena, "%s: %s", where != NULL ? where : player->role.path,
                        why != NULL ? why : "the script failed");
}
