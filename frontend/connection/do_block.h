/* do_block.h: the DO statement. */
#pragma once

#include "frontend/connection/do_state.h"

/* `run_utility` starts a portal of any statement that is not plannable, as DO itself is. */
void do_block_run(ExeclabConnection *connection, const PgQuery__Node *tree,
                  UtilityRunner run_utility);
