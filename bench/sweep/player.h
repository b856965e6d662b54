/* player.h: plays a script, in either language, on one connection. */
#pragma once

#include "bench/pgbench/pgbench.h"
#include "frontend/script/script.h"

typedef struct Role {
    const char *path;
    Language language;
    PgbenchProtocol protocol;
    const char *expected_sqlstate; /* With which each pass must fail, or NULL. */
} Role;

typedef struct PsqlRunner PsqlRunner;

typedef struct Player {
    Link *link;
    Role role;
    Pgbench *pgbench; /* One of these two. */
    PsqlRunner *psql;
    Script *script; /* With psql. Its errors go to standard error, with their file and line. */
} Player;

typedef enum PassOutcome {
    PASS_DONE,
    PASS_LOST, /* To a deadlock or a serialization failure, as pgbench allows. */
    PASS_FAILED,
} PassOutcome;

/* `variables` are Definitions. Fails the program on a mistake in a pgbench script. */
Player player_create(Link *link, Role role, const List *variables);

/* The same seed gives the same keys. */
void player_seed(const Player *player, uint64_t seed);

/* The second gives the most locks on relations that any statement between the two left held. */
void player_begin_census(Player *player);
int player_end_census(Player *player);

/* A pass that fails is rolled back. */
PassOutcome player_run_pass(const Player *player);

/* "run.sql:2: ...", after a pass has failed. */
const char *player_describe_failure(const Player *player);
