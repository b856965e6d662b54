/* pending_files.c: files that come and go with a transaction. In PostgreSQL: catalog/storage.c. */
#include "engine/transaction/pending_files.h"

#include "engine/base/phase_clock.h"
#include "engine/transaction/transaction.h"

/* The list gets its room first, so that running out of memory cannot lose track of a file. */
static FileNumber *make_room(Backend *backend, FileList *list)
{
    /* Only a transaction with an id writes the commit record that lists its files. */
    transaction_id_for_write(backend);
    list->items = arena_grow_array(backend->transaction_arena, list->items, list->count,
                                   &list->capacity, sizeof(FileNumber));
    return &list->items[list->count];
}

static FileNumber create(Backend *backend, FileNumber wanted)
{
    FileList *created = &backend->transaction->pending_files.created;
    FileNumber *file = make_room(backend, created);
    *file = file_create(backend, wanted);
    created->count++;
    return *file;
}

FileNumber pending_files_create(Backend *backend)
{
    return create(backend, INVALID_FILE);
}

void pending_files_create_numbered(Backend *backend, FileNumber file)
{
    assert(file != INVALID_FILE && file < FIRST_NORMAL_FILE);
    create(backend, file);
}

void pending_files_drop_at_commit(Backend *backend, FileNumber file)
{
    assert(file_exists(backend, file));
    FileList *dropped = &backend->transaction->pending_files.dropped;
    *make_room(backend, dropped) = file;
    dropped->count++;
}

void pending_files_drop(Backend *backend)
{
    Transaction *transaction = backend->transaction;
    PendingFiles *files = &transaction->pending_files;
    const FileList *doomed = transaction->is_committed ? &files->dropped : &files->created;
    if (UNLIKELY(doomed->count > 0)) {
        phase_enter(backend, PHASE_COMMIT);
        file_drop_all(backend, doomed->items, doomed->count);
    }
}
