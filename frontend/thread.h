/* thread.h: threads with room for deeply nested SQL. */
#pragma once

#include "frontend/execlab.h"

#include <pthread.h>

static inline bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, EXECLAB_STACK_SIZE);
    bool has_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}
