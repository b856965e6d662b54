/* cache_receiver.h: a connection's caches of the catalog, which follow invalidations. */
#pragma once

#include "engine/base/identifiers.h"

/* Gives the connection its caches, which end with it. */
void catalog_attach(Backend *backend);
