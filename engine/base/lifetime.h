/* lifetime.h: making and ending an engine and its connections. */
#pragma once

#include "engine/base/backend.h"

/* These four set up and free the fields of base/ alone. The engine starts with default settings. */
Engine *engine_create(void);
void engine_destroy(Engine *engine);
Backend *backend_create(Engine *engine, int number);
void backend_destroy(Backend *backend);
