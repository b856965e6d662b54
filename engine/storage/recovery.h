/* recovery.h: bringing the files up to date with the log. In PostgreSQL: xlogrecovery.c. */
#pragma once

#include "engine/storage/log.h"

/*
 * Replays the log from `redo`, aborts what did not commit, removes the files that no committed
 * transaction owns, and returns the log's end. It only repeats, so a crash meanwhile does no harm.
 */
LogPosition recovery_run(Backend *boot, LogPosition redo);
