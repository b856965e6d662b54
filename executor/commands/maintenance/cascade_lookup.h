/* cascade_lookup.h: one level of TRUNCATE ... CASCADE. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

/*
 * The tables that reference those gathered so far, of which the ones from `first_new` on have not
 * been looked up before. The result is in backend->arena, and may repeat gathered tables.
 */
OidList cascade_lookup(Backend *backend, const OidList *gathered, int first_new);
