/* file_table.h: what shared memory knows of each file. Not for the layers above. */
#pragma once

#include "engine/storage/file.h"

#include <pthread.h>

/* Numbers are never reused, so an entry stays where it is and needs no lock to find. */
typedef struct FileEntry {
    atomic_bool exists;
    atomic_bool
        survives_crash; /* The log has the commit that created it, and none that drops it. */
    _Atomic BlockNumber block_count;
    BlockNumber blocks_on_disk; /* Space is claimed ahead of need. Under the size mutex. */
    FileHints hints;
} FileEntry;

void file_table_start(Backend *boot);

/* NULL for a number far beyond all that were given out. */
FileEntry *file_table_find(const Engine *engine, FileNumber file);

/* Makes the file exist, if it does not. */
FileEntry *file_table_enter(Engine *engine, FileNumber file);

/* Held to extend the file, and to mark it dropped. */
pthread_mutex_t *file_table_size_mutex(const Engine *engine, FileNumber file);

/* With that mutex: makes sure that the disk has room for one more block. Returns an errno value. */
int file_table_make_room(Backend *backend, FileNumber file, FileEntry *entry);

_Noreturn void file_table_raise_dropped(Backend *backend, FileNumber file);
