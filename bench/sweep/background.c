#include "bench/sweep/background.h"

#include "bench/base/tool.h"
#include "bench/database/interruption.h"
#include "bench/sweep/player.h"
#include "frontend/thread.h"

#include <math.h>
#include <unistd.h>

enum {
    LONGEST_NAP_MICROSECONDS = 20000
};

struct Background {
    const Point *point;
    Stage *stage;
    Player player;
    int64_t period;
    pthread_t thread;

    int64_t start_time;
    int64_t duration;
    atomic_bool is_running;
    atomic_bool must_stop;
    int64_t passes;
    int64_t busy_nanoseconds;
    bool has_failed;
};

Background *background_create(Stage *stage, const Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    Link *link = interruption_watch(database_connect(stage->database));
    point_apply_settings(point, link, &point->connection_settings);

    /* DDL takes no parameters, so the variables are pasted in. */
    Role role = {experiment->background, experiment->background_language, PROTOCOL_SIMPLE, NULL};
    List variables = point_client_variables(point, link->arena, point->sweep->clients);
    Background *background = ARENA_NEW(link->arena, Background);
    background->point = point;
    background->stage = stage;
    background->player = player_create(link, role, &variables);
    background->period = (int64_t)ceil(1e9 / experiment->background_rate);
    return background;
}

int64_t background_round_up(const Background *background, int64_t nanoseconds)
{
    return (nanoseconds + background->period - 1) / background->period * background->period;
}

/* Returns false if the run ends before then. */
static bool sleep_until(const Background *background, int64_t time)
{
    int64_t end = background->duration > 0 ? background->start_time + background->duration : 0;
    for (;;) {
        int64_t now = clock_now();
        bool is_over = end != 0 && (time >= end || now >= end);
        if (is_over || background->must_stop || tool_is_interrupted()) {
            return false;
        }
        if (now >= time) {
            return true;
        }
        usleep((useconds_t)fmin((double)(time - now) / 1000, LONGEST_NAP_MICROSECONDS));
    }
}

static void *run_passes(void *argument)
{
    Background *background = argument;
    Link *link = background->player.link;
    int64_t due = background->start_time;
    do {
        int64_t start = clock_now();
        link->deadline = start + background->point->time_limit;
        PassOutcome outcome = player_run_pass(&background->player);
        background->has_failed = outcome == PASS_FAILED || link_is_overdue(link);
        if (background->has_failed) {
            break;
        }
        link->deadline = 0;
        background->busy_nanoseconds += clock_now() - start;
        background->passes++;
        due += background->period;
    } while (sleep_until(background, due));
    background->is_running = false;
    return NULL;
}

void background_start(Background *background, int64_t nanoseconds, uint64_t seed)
{
    player_seed(&background->player, seed);
    background->duration = nanoseconds;
    background->passes = 0;
    background->busy_nanoseconds = 0;
    background->must_stop = false;
    background->is_running = true;
    background->start_time = clock_now();
    if (!thread_start(&background->thread, run_passes, background)) {
        tool_fail("cannot start a thread for the background script");
    }
}

bool background_is_running(const Background *background)
{
    return background->is_running;
}

void background_stop(Background *background, Sample *sample)
{
    background->must_stop = true;
    pthread_join(background->thread, NULL);
    if (!point_accept_run(background->point, &background->player, background->has_failed)) {
        background->stage->has_broken_pass = true;
        return;
    }
    double passes = (double)background->passes;
    double seconds = (double)(clock_now() - background->start_time) / 1e9;
    sample->metrics[METRIC_BACKGROUND_TIME] = (double)background->busy_nanoseconds / passes;
    sample->metrics[METRIC_BACKGROUND_RATE] = passes / seconds;
}
