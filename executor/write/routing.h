/* routing.h: finds the leaf for a new row. In PostgreSQL: ExecFindPartition. */
#pragma once

#include "executor/write/row_writer.h"

/* Locks each partition on the way when a row first passes it. Raises 23514 if there is no leaf. */
ResultRelation *routing_find_leaf(RowWriter *writer, const Value *values);
