/* heap_claim.h: the wait until nobody stands in the way of changing or locking a version. */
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

/* The transaction must have its id. */
RowOutcome heap_claim(Backend *backend, Claim *claim);
