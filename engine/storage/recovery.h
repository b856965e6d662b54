/* recovery.h: the checkpoint file, and bringing the other files up to date with the log. */
#pragma once

#include "engine/base/text_buffer.h"
#include "engine/storage/log.h"

/* Copies the next numbers, the files' sizes and the commit bits into backend->arena. */
TextBuffer recovery_gather_checkpoint(Backend *backend, LogPosition redo);

/* Replaces the checkpoint file in one step, durably. */
void recovery_write_checkpoint(Backend *backend, const TextBuffer *contents);

/*
 * Replays the log, aborts what did not commit, removes the files that no commit owns, and puts
 * `log` into use. Returns the redo point. Raises if the checkpoint file or its log is damaged.
 */
LogPosition recovery_run(Backend *boot, Log *log);
