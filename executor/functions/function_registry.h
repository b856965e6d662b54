/* function_registry.h: the SQL functions and views that need the catalog or the connection's state.
 */
#pragma once

#include "engine/base/backend.h"

/* Adds them to the engine's registry, after function_registry_create. */
void functions_start(Backend *boot);
