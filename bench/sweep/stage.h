/* stage.h: a database on which the set-up script has run, and the points that fail there. */
#pragma once

#include "bench/database/database.h"
#include "bench/sweep/player.h"
#include "bench/sweep/sweep.h"

typedef struct Stage {
    Point *point; /* The first that used it. */
    Database *database;
    Link *setup_link;
    int64_t operations;   /* All that have run on it, for the experiment's check. */
    bool has_broken_pass; /* One failed halfway, so the check cannot know what to expect. */
} Stage;

/* Returns NULL if the point has failed, or the program was interrupted. */
Stage *stage_set_up(Arena *owner, Point *point);

/* Runs the experiment's `finish` after one of the point's runs. A failure fails the point. */
void stage_finish_run(const Stage *stage, Point *point);

/* Fails the program unless the experiment's check holds. */
void stage_check(Stage *stage);

/* Whether it has neither failed nor been interrupted. */
bool point_can_go_on(const Point *point);

/* A setting (Definition) that the server refuses fails the point. */
void point_apply_settings(Point *point, Link *link, const List *settings);

/* After a player's passes: fails the point and returns false, unless they ended well. */
bool point_accept_run(Point *point, const Player *player, bool has_failed);
