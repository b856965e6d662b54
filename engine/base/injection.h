/* injection.h: named places where a test can pause a connection. */
#pragma once

#include "engine/base/backend.h"

typedef enum InjectionPoint {
#define POINT(identifier, name) identifier,
#include "engine/base/injection_points.def"
#undef POINT
} InjectionPoint;

void injection_point_reached(Backend *backend, InjectionPoint reached);

/* Costs one predictable branch unless armed. */
static inline void injection_point(Backend *backend, InjectionPoint point)
{
    if (UNLIKELY(atomic_load_explicit(&backend->injection_armed, memory_order_relaxed))) {
        injection_point_reached(backend, point);
    }
}

/* Counted from 0; NULL past the last. */
const char *injection_name(int point);

void injection_start(Engine *engine);
void injection_attach(Backend *backend);

/*
 * Any thread may call these three, which execlab.h describes. The last two give NULL and false if
 * no connection has the process id.
 */
bool injection_arm(Backend *backend, const char *name, int occurrence);
const char *injection_paused_at(Engine *engine, int process_id);
bool injection_resume(Engine *engine, int process_id);
