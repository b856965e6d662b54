/* setting_text.h: a setting's value as text, in both directions. */
#pragma once

#include "engine/base/settings_table.h"

/* The number that the text stands for: a choice's place, 0 or 1, or an amount in the base unit. */
int setting_parse(Backend *backend, const Setting *setting, const char *text);

const char *setting_format(Arena *arena, const Setting *setting, int number);
