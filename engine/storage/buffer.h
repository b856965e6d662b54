/*
 * buffer.h: pages in the shared pool. In PostgreSQL: bufmgr.c. A latch is also the pin: a page
 * stays in memory exactly while somebody has it latched, which takes one atomic operation.
 *
 * Latches are for short work. A wait for one detects no deadlock and cannot be cancelled, so a
 * breach of their order hangs for good. The order is: a B-tree's nodes from the root down, then one
 * heap page. Never latch a page twice, and never wait for a lock while holding a latch. Raising is
 * fine, since the abort releases them.
 */
#pragma once

#include "engine/storage/page.h"

/*
 * Returns the page, as the caller's own kind of Page. Raises if the file was dropped, or the block
 * is missing or damaged. Counts: pages_read.
 */
void *buffer_latch(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode);

/* The same, but NULL past the file's end. For a cached page it costs no look at the file's size. */
void *buffer_latch_if_exists(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode);

/*
 * Hints for a file that is cold. The first asks for the map's slots of its first few blocks. The
 * second reads such a slot, and so should come a while later.
 */
void buffer_prefetch_places(const Backend *backend, FileNumber file);
void buffer_prefetch_first_page(const Backend *backend, FileNumber file);

/* Makes a shared latch exclusive if nobody else shares it. Otherwise it stays shared. */
bool buffer_try_upgrade(Backend *backend, Page *page);

void buffer_release(Backend *backend, const void *page);

/*
 * Adds a page of zeros to the file and latches it exclusively. An error or a crash can come before
 * its first change, so readers must accept a page of zeros anywhere. Counts: pages_added.
 */
void *buffer_extend(Backend *backend, FileNumber file, BlockNumber *block);

/* The same, but only if the new page would be `block`; otherwise NULL. */
void *buffer_extend_at(Backend *backend, FileNumber file, BlockNumber block);

/* How often this connection has latched a page, whether it was found, read in or added. */
uint64_t buffer_latches_taken(const Backend *backend);

/* For assertions. */
bool buffer_holds_any_latch(const Backend *backend);

/* After an error. transaction_abort calls it. */
void buffer_release_all(Backend *backend);
