/* thread.h: threads with room for deeply nested SQL. */
#pragma once

#include "engine/base/memory_budget.h"
#include "frontend/execlab.h"

#include <pthread.h>

/* Under ulimit -v a stack's addresses count, used or not. A small one only allows less nesting. */
static inline size_t thread_stack_size(void)
{
    const size_t smallest = EXECLAB_STACK_SIZE / 16;
    size_t share = machine_address_limit() / 128 / smallest * smallest;
    if (machine_address_limit() == 0 || share > EXECLAB_STACK_SIZE) {
        return EXECLAB_STACK_SIZE;
    }
    return share < smallest ? smallest : share;
}

static inline bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, thread_stack_size());
    bool has_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}
