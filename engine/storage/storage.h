/* storage.h: starting the files, the buffer pool, the log and the checkpointer. */
#pragma once

#include "engine/storage/file.h"

/*
 * Opens the database in `directory`, creating or recovering it as needed. NULL asks for a temporary
 * one, which keeps no log and is removed with the engine. Raises, leaving the directory as it was,
 * if that is in use, damaged, of a newer format or not ours. engine->settings must be final.
 */
void storage_start(Backend *boot, const char *directory);
void storage_attach(Backend *backend);
bool storage_has_log(const Backend *backend);

/* Counts up from FIRST_USER_OID. An OID that reached a page is never given out again. */
Oid storage_next_oid(Backend *backend);
