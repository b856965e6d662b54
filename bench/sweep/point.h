/* point.h: what a point runs under, and what becomes of one that cannot run. */
#pragma once

#include "bench/sweep/player.h"
#include "bench/sweep/sweep.h"

/* "pg13 at 1000", for messages. */
const char *point_describe(const Point *point);

/* Whether the two can run on one database: they differ only in their connections' settings. */
bool point_can_share_database(const Point *left, const Point *right);

/* Its variables (Definition), after pgbench's automatic ones, so that the study's own win. */
List point_client_variables(const Point *point, Arena *arena, int client_number);

/*
 * Leaves the point out of the sweep, with a warning. If that leaves no variant at its size, the
 * fault is the study's, and the program fails. A point keeps the first reason that it is given.
 */
void point_fail(Point *point, const char *reason);
void point_fail_for_time(Point *point, const char *path, int64_t time_limit);

/* Whether it has neither failed nor been interrupted. */
bool point_can_go_on(const Point *point);

/* A setting (Definition) that the server refuses fails the point. */
void point_apply_settings(Point *point, Link *link, const List *settings);

/* After a player's passes: fails the point and returns false, unless they ended well. */
bool point_accept_run(Point *point, const Player *player, bool has_failed);
