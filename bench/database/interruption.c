#include "bench/database/interruption.h"

#include "bench/base/tool.h"
#include "frontend/thread.h"

#include <unistd.h>
#include <utlist.h>

enum {
    MICROSECONDS_BETWEEN_CANCELS = 200000
};

typedef struct Watch {
    Link *link;
    struct Watch *prev;
    struct Watch *next;
} Watch;

/* A signal is for the whole process, and so are these. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Watch *watches;
static pthread_once_t has_started = PTHREAD_ONCE_INIT;

/* Again and again, since a cancel that falls between two statements does nothing. */
_Noreturn static void *cancel_when_due(void *argument UNUSED)
{
    for (;;) {
        pthread_mutex_lock(&mutex);
        for (const Watch *watch = watches; watch != NULL; watch = watch->next) {
            if (tool_is_interrupted() || link_is_overdue(watch->link)) {
                watch->link->methods->cancel(watch->link);
            }
        }
        pthread_mutex_unlock(&mutex);
        usleep(MICROSECONDS_BETWEEN_CANCELS);
    }
}

static void start_thread(void)
{
    pthread_t thread;
    if (!thread_start(&thread, cancel_when_due, NULL)) {
        tool_fail("cannot start a thread");
    }
    pthread_detach(thread);
}

static void stop_watching(void *resource)
{
    Watch *watch = resource;
    pthread_mutex_lock(&mutex);
    DL_DELETE(watches, watch);
    pthread_mutex_unlock(&mutex);
}

Link *interruption_watch(Link *link)
{
    pthread_once(&has_started, start_thread);
    Watch *watch = ARENA_NEW(link->arena, Watch);
    watch->link = link;
    pthread_mutex_lock(&mutex);
    DL_APPEND(watches, watch);
    pthread_mutex_unlock(&mutex);
    arena_on_reset(link->arena, stop_watching, watch);
    return link;
}
