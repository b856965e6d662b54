/* shrink.h: cuts a script down to the lines that a difference needs. */
#pragma once

#include "tests/differential/compare.h"

/* Afterwards the script ends with the statement that differed, and `verdict` is about it. */
void shrink_script(const Comparison *comparison, Arena *arena, List *script, Verdict *verdict);
