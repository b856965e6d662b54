/* do_block.h: the DO statement. */
#pragma once

#include "frontend/connection/connection.h"
#include "planner/parse/parse.h"

void do_block_run(ExeclabConnection *connection, const PgQuery__Node *tree);
