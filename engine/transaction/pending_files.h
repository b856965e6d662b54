/* pending_files.h: files that come and go with a transaction. In PostgreSQL: pendingDeletes. */
#pragma once

#include "engine/storage/file.h"

typedef struct PendingFiles {
    FileList created;
    FileList dropped;
} PendingFiles;

/* A new, empty file, which an abort or a crash before the commit removes. No system call. */
FileNumber pending_files_create(Backend *backend);

/* The same for a system table, under a number of its choice below FIRST_NORMAL_FILE. */
void pending_files_create_numbered(Backend *backend, FileNumber file);

/* The file stays usable until then, and for good if the transaction aborts. */
void pending_files_drop_at_commit(Backend *backend, FileNumber file);

/* After a commit or an abort: drops the files that it doomed, as one batch. */
void pending_files_drop(Backend *backend);
