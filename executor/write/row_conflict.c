#include "executor/write/row_conflict.h"

#include "engine/transaction/transaction.h"

void row_conflict_check_isolation(Backend *backend, RowOutcome outcome)
{
    bool was_changed =
        outcome == ROW_UPDATED || outcome == ROW_DELETED || outcome == ROW_MOVED_PARTITION;
    if (was_changed && backend->transaction->isolation == ISOLATION_REPEATABLE_READ) {
        error_raise(backend, SQLSTATE_SERIALIZATION_FAILURE,
                    "could not serialize access due to concurrent %s",
                    outcome == ROW_DELETED ? "delete" : "update");
    }
}

RowOutcome row_conflict_follow(Backend *backend, const Heap *heap, RowId *row, RowOutcome outcome,
                               RowLockMode mode)
{
    row_conflict_check_isolation(backend, outcome);
    if (outcome == ROW_UPDATED) {
        outcome = heap_lock_newest(backend, heap, row, mode, ROW_WAIT);
    }
    if (outcome == ROW_MOVED_PARTITION) {
        error_raise(backend, SQLSTATE_SERIALIZATION_FAILURE,
                    "tuple to be locked was already moved to another partition due to concurrent "
                    "update");
    }
    return outcome;
}
