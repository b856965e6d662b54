/* own_commands.h: the backslash commands that only execlab's own program has. */
#pragma once

#include "frontend/repl/repl.h"

/* Both need the Repl as the script's context. */
extern const ScriptCommand commands_of_repl[];
void commands_show_work(Script *script);
