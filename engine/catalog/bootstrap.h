/* bootstrap.h: starting the catalog of an engine. */
#pragma once

#include "engine/base/identifiers.h"

/*
 * Sets up the engine's share and attaches `boot`, whose lower layers must be attached. Then, in a
 * transaction, catalog_open makes the system tables of a new database, and logs `boot` in.
 */
void catalog_start(Backend *boot);
void catalog_open(Backend *boot);
