/* row_lock.h: the wait until nobody stands in the way of changing or locking a version. */
#pragma once

#include "engine/access/heap_page.h"

typedef struct Claim {
    const Heap *heap;
    RowId row;
    RowLockMode mode;
    RowWaitPolicy wait;

    /* Set on ROW_DONE, when the page is left latched exclusively. */
    HeapPage *page;
    Version *version;
} Claim;

RowOutcome row_lock_claim(Backend *backend, Claim *claim);

/* With the old row's page latched: extends everybody's locks to the slot of its new version. */
void row_lock_pass_on(Backend *backend, FileNumber file, RowId old_row, RowId new_row);
