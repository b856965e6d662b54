/* interruption.h: makes Ctrl-C cancel a long statement, so that a sweep can end and clean up. */
#pragma once

#include "bench/database/link.h"

/* Once the program is interrupted, the link's statements are cancelled. Returns the link. */
Link *interruption_watch(Link *link);
