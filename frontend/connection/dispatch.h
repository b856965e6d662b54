/* dispatch.h: what runs each statement that is not planned. In PostgreSQL: utility.c. */
#pragma once

#include "frontend/connection/portal.h"

/* Leaves the portal running, for EXECUTE, or else with its tag and any rows stored. */
void dispatch_utility(ExeclabPortal *portal);
