/* system_file.h: system calls on files in the data directory, with their loops and messages. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"
#include "engine/base/text_buffer.h"

#include <sys/types.h>

/* Relative to the data directory, for its owner alone. -1 with errno set on failure. */
int system_file_open(const Engine *engine, const char *name, int flags);

/* All of it, or else the errno value. */
int system_file_write(int descriptor, const void *bytes, size_t length, off_t offset);

/* The bytes read, which are fewer only at the end of the file. -1 with errno set on failure. */
ssize_t system_file_read(int descriptor, void *bytes, size_t length, off_t offset);

/*
 * Syncs a file or a folder, unless fsync is off. Returns the errno value if it cannot be opened. A
 * failed fsync stops the process: the kernel may have thrown the writes away, so a second try would
 * prove nothing, while recovery can redo them from the log.
 */
int system_file_sync_by_name(const Engine *engine, const char *name);

/* Appends the whole file to `contents`. Returns an errno value. */
int system_file_load(const Engine *engine, const char *name, TextBuffer *contents);

/* The rest raise when they fail. */

void system_file_sync_folder(Backend *backend, const char *folder);

/* Writes and syncs a whole file, which the next gives its final name in one durable step. */
void system_file_create(Backend *backend, const char *name, const void *bytes, size_t length);
void system_file_install(Backend *backend, const char *name, const char *final_name);

/* Durably. Leaves a file that is no longer than that untouched. */
void system_file_shorten(Backend *backend, const char *name, off_t length);

/* The names in a folder, without "." and "..", in backend->arena. */
List system_file_list(Backend *backend, const char *folder);

/* Both say "could not <action> "<name>": <reason>". The second returns if `error` is zero. */
_Noreturn void system_file_raise(Backend *backend, int error, const char *action, const char *name);
void system_file_check(Backend *backend, int error, const char *action, const char *name);
