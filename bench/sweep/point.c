#include "bench/sweep/point.h"

#include "bench/base/tool.h"
#include "bench/database/database.h"

#include <inttypes.h>
#include <string.h>

const char *point_describe(const Point *point)
{
    return arena_format(point->arena, "%s at %.0f", point->curve->variant->name,
                        point->sweep->sizes[point->size]);
}

static bool are_same_definitions(const List *left, const List *right)
{
    for (int i = 0; i < left->count && left->count == right->count; i++) {
        const Definition *first = left->items[i];
        const Definition *second = right->items[i];
        if (strcmp(first->name, second->name) != 0 || strcmp(first->value, second->value) != 0) {
            return false;
        }
    }
    return left->count == right->count;
}

/* A background script may keep count of what it has changed, so it must be the only one. */
bool point_can_share_database(const Point *left, const Point *right)
{
    const Experiment *experiment = left->sweep->experiment;
    return !experiment->runs_on_setup_connection && experiment->background == NULL &&
           left->size == right->size && left->curve->peer == right->curve->peer &&
           are_same_definitions(&left->engine_settings, &right->engine_settings) &&
           are_same_definitions(&left->variables, &right->variables);
}

List point_client_variables(const Point *point, Arena *arena, int client_number)
{
    const char *seed = arena_format(arena, "%" PRIu64, point->sweep->options->seed);
    List variables = {0};
    definition_add(arena, &variables, "client_id", arena_format(arena, "%d", client_number));
    definition_add(arena, &variables, "default_seed", seed);
    definition_add(arena, &variables, "random_seed", seed);
    definition_add(arena, &variables, "scale", "1");
    list_append_all(arena, &variables, &point->variables);
    return variables;
}

bool point_can_go_on(const Point *point)
{
    return point->failure == NULL && !tool_is_interrupted();
}

void point_fail(Point *point, const char *reason)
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

void point_fail_for_time(Point *point, const char *path, int64_t time_limit)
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
