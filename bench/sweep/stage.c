#include "bench/sweep/stage.h"

#include "bench/base/tool.h"
#include "bench/sweep/instructions.h"

#include <inttypes.h>
#include <string.h>

/* Loading the data may take far longer than a pass does. */
static const int64_t SHORTEST_SET_UP_LIMIT = INT64_C(1800) * 1000000000;

bool point_can_go_on(const Point *point)
{
    return point->failure == NULL && !tool_is_interrupted();
}

/*
 * Leaves the point out of the sweep, with a warning. If that leaves no variant at its size, the
 * fault is the study's, and the program fails. A point keeps the first reason that it is given.
 */
static void point_fail(Point *point, const char *reason)
{
    if (!point_can_go_on(point)) {
        return;
    }
    const char *failure = arena_format(point->arena, "cannot run: %s", reason);
    bool is_news = true;
    bool can_another_run = false;
    list_for_each (const Curve, curve, &point->sweep->curves) {
        const Point *other = &curve->points[point->size];
        is_news = is_news && (other->failure == NULL || strcmp(other->failure, failure) != 0);
        can_another_run |= curve != point->curve && (other->failure == NULL || other->is_too_slow);
    }
    if (!can_another_run) {
        tool_fail("%s (%s)", reason, point_describe(point));
    }
    if (is_news) {
        tool_warn("%s %s", point_describe(point), failure);
    }
    point->failure = failure;
}

static void point_fail_for_time(Point *point, const char *path, int64_t time_limit)
{
    if (point_can_go_on(point)) {
        point->is_too_slow = true;
        point->failure = arena_format(point->arena, "passed the time limit of %g s in %s",
                                      (double)time_limit / 1e9, path);
        tool_warn("%s %s; --time-limit changes it", point_describe(point), point->failure);
    }
}

void point_apply_settings(Point *point, Link *link, const List *settings)
{
    list_for_each (const Definition, setting, settings) {
        if (!database_set(link, setting)) {
            point_fail(point, arena_format(link->arena, "%s: %s", setting->origin, link->message));
        }
    }
}

bool point_accept_run(Point *point, const Player *player, bool has_failed)
{
    Link *link = player->link;
    bool is_overdue = has_failed && link_is_overdue(link);
    link->deadline = 0;
    if (is_overdue) {
        link_roll_back(link);
        point_fail_for_time(point, player->role.path, point->time_limit);
    } else if (has_failed) {
        point_fail(point, player_describe_failure(player));
    } else if (link->methods->is_in_transaction(link) && !tool_is_interrupted()) {
        tool_fail("%s: the script ends inside a transaction", player->role.path);
    }
    return !has_failed;
}

/* The settings that decide what is measured, each as NAME=VALUE. */
static List list_choices(Link *link)
{
    Result result = {0};
    link_query(link,
               "SELECT name || '=' || setting FROM pg_settings WHERE name LIKE 'execlab.%' "
               "OR name IN ('plan_cache_mode', 'enable_partition_pruning') ORDER BY name",
               link->arena, &result);
    return result.cells;
}

static void refuse_changed_choice(const char *setup, const List *before, const List *after)
{
    list_for_each (const char, choice, after) {
        if (!name_is_among(choice, (const char *const *)before->items, before->count)) {
            tool_fail("%s: a SET here does not reach the connections that are timed; "
                      "RESET it, or write in study.ini: set = %s",
                      setup, choice);
        }
    }
}

/* The points that would have shared the database need not try again. */
static void fail_set_up(Point *point, const char *reason)
{
    point_fail(point, reason);
    list_for_each (Point, other, &point->sweep->points) {
        if (point_can_share_database(point, other)) {
            point_fail(other, reason);
        }
    }
}

static void run_set_up(Link *link, Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    List before = list_choices(link);
    Player player = player_create(
        link, (Role){.path = experiment->setup, .language = LANGUAGE_PSQL}, &point->variables);
    int64_t time_limit =
        point->time_limit > SHORTEST_SET_UP_LIMIT ? point->time_limit : SHORTEST_SET_UP_LIMIT;
    link->deadline = clock_now() + time_limit;
    bool has_run = player_run_pass(&player) == PASS_DONE;
    if (link_is_overdue(link)) {
        point_fail_for_time(point, experiment->setup, time_limit);
    } else if (!has_run) {
        fail_set_up(point, arena_format(link->arena, "the set-up failed: %s",
                                        player_describe_failure(&player)));
    } else if (point_accept_run(point, &player, false) && !experiment->runs_on_setup_connection) {
        List after = list_choices(link);
        refuse_changed_choice(experiment->setup, &before, &after);
    }
}

/* NULL if a build does not start. */
static Database *open_database(Arena *owner, Point *point)
{
    const Peer *peer = point->curve->peer;
    if (peer == NULL) {
        return database_open_execlab(owner, &point->engine_settings, point->sweep->is_served);
    }
    if (peer->conninfo != NULL) {
        return database_open_postgres(owner, peer->conninfo);
    }
    const char *problem = NULL;
    Database *database = database_open_build(owner, peer->programs, &point->engine_settings,
                                             instructions_are_under_callgrind(), &problem);
    if (database == NULL) {
        fail_set_up(point, problem);
    }
    return database;
}

Stage *stage_set_up(Arena *owner, Point *point)
{
    Database *database = point_can_go_on(point) ? open_database(owner, point) : NULL;
    if (database == NULL) {
        return NULL;
    }
    Link *link = link_watch(database_connect(database));
    Stage *stage = ARENA_NEW(database->arena, Stage);
    *stage = (Stage){.point = point, .database = database, .setup_link = link};
    Result version;
    if (point->curve->peer != NULL &&
        link_query(link, "SHOW server_version", point->arena, &version)) {
        point->curve->peer->version = result_cell(&version, 0, 0);
    }

    if (point->sweep->experiment->setup != NULL) {
        run_set_up(link, point);
    }
    if (!point_can_go_on(point)) {
        arena_destroy(database->arena);
        return NULL;
    }
    return stage;
}

void stage_finish_run(const Stage *stage, Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    Link *link = stage->setup_link;
    if (experiment->finish == NULL || !point_can_go_on(point)) {
        return;
    }
    const char *origin = study_origin(experiment, "finish");
    link->deadline = clock_now() + point->time_limit;
    bool has_run = link_query(link, experiment->finish, NULL, NULL);
    if (link_is_overdue(link)) {
        point_fail_for_time(point, origin, point->time_limit);
    } else if (!has_run) {
        point_fail(point, arena_format(link->arena, "%s: %s: %s", origin, experiment->finish,
                                       link->message));
    }
    link->deadline = 0;
}

static const char *evaluate(Script *script, Arena *arena, const char *condition)
{
    int length = (int)strlen(condition);
    if (length > 0 && condition[length - 1] == ';') {
        length--;
    }
    const char *sql = arena_format(arena, "SELECT (%.*s) AS holds \\gset", length, condition);
    if (!script_run_text(script, sql, NULL)) {
        return "an error";
    }
    const char *value = script_variable(script, "holds");
    return value != NULL ? value : "NULL";
}

void stage_check(Stage *stage)
{
    Point *point = stage->point;
    const char *check = point->sweep->experiment->check;
    if (check == NULL || tool_is_interrupted()) {
        return;
    }
    Arena *arena = stage->database->arena;
    Script *script =
        player_create(stage->setup_link, (Role){.language = LANGUAGE_PSQL}, &point->variables)
            .script;
    script_set_variable(script, "operations", arena_format(arena, "%" PRId64, stage->operations));
    const char *holds = evaluate(script, arena, check);
    const char *origin = study_origin(point->sweep->experiment, "check");
    if (tool_is_interrupted() || strcmp(holds, "t") == 0) {
        return;
    }
    if (stage->has_broken_pass) {
        tool_warn("%s: the check does not hold at size %.0f, where a pass was broken off", origin,
                  point->sweep->sizes[point->size]);
        return;
    }
    if (strcmp(holds, "f") != 0) {
        tool_fail("%s: the check must give true or false, but gave %s", origin, holds);
    }
    tool_fail("%s: after %" PRId64 " operations at size %.0f, the check does not hold: %s", origin,
              stage->operations, point->sweep->sizes[point->size], check);
}
