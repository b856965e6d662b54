#include "bench/sweep/player.h"

#include "engine/base/sqlstate.h"

#include <string.h>

Player player_create(Link *link, Role role, const List *variables)
{
    Player player = {.link = link, .role = role};
    if (role.language == LANGUAGE_PGBENCH) {
        player.pgbench = pgbench_read(link, role.path, role.protocol, variables);
    } else {
        player.psql = psql_runner_create(link, variables, role.expected_sqlstate);
    }
    return player;
}

void player_seed(const Player *player, uint64_t seed)
{
    if (player->pgbench != NULL) {
        player->pgbench->calculation.random_state = seed;
    }
}

void player_redirect(Player *player, Link *link)
{
    player->link = link;
    if (player->pgbench != NULL) {
        player->pgbench->link = link;
    } else {
        player->psql->link = link;
    }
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
    if (script_run_file(player->psql->script, player->role.path)) {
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
