/*
 * permission_check.h: the three moments at which permissions can be checked. Whichever does the
 * work raises 42501 before any row is read. Counts: permission_entries_checked.
 */
#pragma once

#include "executor/startup/execution.h"

void permission_check_at_start(Execution *execution);
void permission_check_at_open(Execution *execution, const PlanRelation *entry);
void permission_check_before_rows(Execution *execution);
