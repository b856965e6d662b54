/*
 * file.h: a relation's file as its users see it: a number and a size in shared memory. In
 * PostgreSQL: smgr.c. Files are created and dropped through transaction/pending_files.h.
 */
#pragma once

#include "engine/base/backend.h"
#include "engine/storage/spinlock.h"

enum {
    INVALID_FILE = 0,
    FIRST_NORMAL_FILE = 1024, /* Lower numbers are for the system tables to choose from. */
};

typedef struct FileList {
    FileNumber *items;
    int count;
    int capacity;
} FileList;

bool file_exists(const Backend *backend, FileNumber file);

/* No lock and no system call. Like all below, raises 58P01 if the file was dropped. */
BlockNumber file_block_count(Backend *backend, FileNumber file);

/* Where an access method notes things about the file, such as which pages have room. */
typedef struct FileHints {
    Spinlock lock;
    void *memory; /* From malloc, or NULL. Freed when the file is dropped or emptied. */
} FileHints;

FileHints *file_hints(Backend *backend, FileNumber file);

/*
 * Empties a temporary table's file in place. No abort undoes this, and after a crash the file is
 * fit only to be dropped. Counts: buffer_headers_scanned.
 */
void file_empty(Backend *backend, FileNumber file);

/* For pending_files.c. A file reaches the disk with its first page. INVALID_FILE picks a number. */
FileNumber file_create(Backend *backend, FileNumber file);

/* For pending_files.c. Never raises, and may reorder `files`. Counts: buffer_headers_scanned. */
void file_drop_all(Backend *backend, FileNumber *files, int count);
