/* late_locking.h: locks on the leaves that a scan chooses only after the snapshot is taken. */
#pragma once

#include "executor/startup/execution.h"

/* Before the second validity check. False if the scan must list and lock its survivors instead. */
bool late_locking_begin(Execution *execution, const TableScanPlan *scan);

/* Locks a partition that a late scan has reached. May call late_locking_give_up. */
void late_locking_reach(Execution *execution, const PlanRelation *entry);

/* Raises 40001, because the snapshot is too old for a partition. */
_Noreturn void late_locking_give_up(Execution *execution);
bool late_locking_has_given_up(const Execution *execution);

/* When the execution will reach no more leaves. Otherwise the end of the transaction does this. */
void late_locking_end(Execution *execution);
