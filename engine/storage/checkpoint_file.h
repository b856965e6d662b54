/*
 * checkpoint_file.h: the one file from which recovery starts: the redo point, the next numbers, the
 * relation files' sizes and the transactions' status. In PostgreSQL: pg_control and pg_xact.
 */
#pragma once

#include "engine/base/text_buffer.h"
#include "engine/storage/log.h"

/* Copies it all out of shared memory, into backend->arena. */
TextBuffer checkpoint_file_gather(Backend *backend, LogPosition redo);

/* Replaces the file in one step, durably. */
void checkpoint_file_write(Backend *backend, const TextBuffer *contents);

/* Copies it all back, and returns the redo point. Raises if the file is damaged. */
LogPosition checkpoint_file_restore(Backend *boot);
