/* injection.h: named places where a test can pause a connection. */
#pragma once

#include "engine/base/backend.h"

void injection_point_reached(Backend *backend, const char *name);

/* Costs one predictable branch unless armed. `name` must be listed in injection.c. */
static inline void injection_point(Backend *backend, const char *name)
{
    if (UNLIKELY(atomic_load_explicit(&backend->injection_armed, memory_order_relaxed))) {
        injection_point_reached(backend, name);
    }
}
