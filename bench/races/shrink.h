/* shrink.h: makes a race's story as short as it can be. */
#pragma once

#include "bench/races/search.h"

/* The same race at the plain depth if it shows there, and with no statement that it can spare. */
const Window *shrink_race(Arena *arena, const Window *race);
