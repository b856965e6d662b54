/*
 * file.h: a relation's file as its users see it: a number and a size in shared memory. In
 * PostgreSQL: smgr.c. Files are created and dropped through transaction.h.
 */
#pragma once

#include "engine/storage/shared_memory.h"

enum {
    INVALID_FILE = 0,
    ANY_FILE = INVALID_FILE,
    FIRST_NORMAL_FILE = 1024, /* Lower numbers are for the system tables to choose from. */
};

typedef struct FileList {
    FileNumber *items;
    int count;
    int capacity;
} FileList;

/* Numbers are never reused, so an entry stays where it is and needs no lock to find. */
typedef struct FileEntry {
    atomic_bool exists;
    atomic_bool survives_crash; /* The log has a commit that creates it, and none that drops it. */
    _Atomic BlockNumber block_count;
    BlockNumber blocks_on_disk; /* Space is claimed ahead of need. Under the size mutex. */

    /* An access method's notes, such as which pages have room. They go with the file's pages. */
    Spinlock hints_lock;
    void *hints; /* From malloc, or NULL. */
} FileEntry;

bool file_exists(const Backend *backend, FileNumber file);

/* No lock and no system call. These two and the next raise 58P01 if the file was dropped. */
FileEntry *file_entry(Backend *backend, FileNumber file);
BlockNumber file_block_count(Backend *backend, FileNumber file);

/*
 * Empties a temporary table's file in place. No abort undoes this, and after a crash the file is
 * fit only to be dropped. Counts: buffer_headers_scanned.
 */
void file_empty(Backend *backend, FileNumber file);

/* For transaction.c. A file reaches the disk with its first page. ANY_FILE picks a number. */
FileNumber file_create(Backend *backend, FileNumber file);

/* For transaction.c. Never raises, and may reorder `files`. Counts: buffer_headers_scanned. */
void file_drop_all(Backend *backend, FileNumber *files, int count);

/* The rest is not for the layers above. */
void file_table_start(Backend *boot);

/* NULL for a number far beyond all that were given out. */
FileEntry *file_table_find(const Engine *engine, FileNumber file);

/* Makes the file exist, if it does not. */
FileEntry *file_table_enter(Engine *engine, FileNumber file);

/* Held to extend the file, and to mark it dropped. */
pthread_mutex_t *file_table_size_mutex(const Engine *engine, FileNumber file);

/* With that mutex: makes sure that the disk has room for one more block. Returns an errno value. */
int file_table_make_room(Backend *backend, FileNumber file, FileEntry *entry);
