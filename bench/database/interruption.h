/* interruption.h: cancels a long statement, so that a sweep can go on, or end and clean up. */
#pragma once

#include "bench/database/link.h"

/* The link's statements are cancelled past its deadline, or after Ctrl-C. Returns the link. */
Link *interruption_watch(Link *link);
