/*
 * free_space.h: where a heap's next row should go. In PostgreSQL: the free space map.
 *
 * Inserts fill one target page. Pages that may come to have room wait in a queue, each until the
 * transaction that it depends on is behind the horizon. All of it is only a hint, kept in memory:
 * after a restart every page is in the queue.
 */
#pragma once

#include "engine/base/backend.h"

/* False if there is no target yet. */
bool free_space_target(Backend *backend, FileNumber file, BlockNumber *block);

/* The old target joins the queue, since the inserts that filled it may yet be rolled back. */
void free_space_set_target(Backend *backend, FileNumber file, BlockNumber block);

/* The page may have room once `writer` has ended, or has now if that is invalid. */
void free_space_note(Backend *backend, FileNumber file, BlockNumber block, TransactionId writer);

/* Takes the first page off the queue, if its time has come. */
bool free_space_take(Backend *backend, FileNumber file, BlockNumber *block);
