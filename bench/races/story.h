/* story.h: prints what an exploration found. */
#pragma once

#include "bench/races/exploration.h"

/* One story for each cause of races, or for each schedule if a point was selected; then totals. */
void story_print_all(Arena *arena, const Selection *selection, const Exploration *exploration);
