/*
 * sync_forget.c: the sync_forget strategies: cancelling a dropped file's pending syncs. In
 * PostgreSQL: RememberSyncRequest, which scanned and flagged up to 9.1, looked the relation up from
 * 9.2 to 11, and since 12 looks up each segment.
 */
#include "engine/storage/sync_forget.h"

#include "engine/base/strategies.h"

/* Reads the table, and counts each entry that it looks at. */
typedef struct SyncReader {
    ChainTable *table;
    ChainScan scan;
    uint64_t entries_scanned;
} SyncReader;

static ChainKey segment_key(Segment segment)
{
    return (ChainKey){.id = segment.file, .qualifier = segment.number};
}

ChainKey sync_forget_key(const Backend *checkpointer, Segment segment)
{
    switch (strategy_sync_forget(&checkpointer->settings)) {
    case SYNC_FORGET_SCAN_FLAG:
    case SYNC_FORGET_SCAN_DELETE:
    case SYNC_FORGET_BY_SEGMENT:
        break;
    case SYNC_FORGET_BY_RELATION:
        return (ChainKey){.id = segment.file};
    }
    return segment_key(segment);
}

static PendingSync *scan_for_file(SyncReader *reader, FileNumber file)
{
    for (PendingSync *sync; (sync = chain_table_next(&reader->scan)) != NULL;) {
        reader->entries_scanned++;
        if (sync->file == file) {
            return sync;
        }
    }
    return NULL;
}

static void look_up_and_flag(SyncReader *reader, ChainKey key)
{
    reader->entries_scanned++;
    PendingSync *sync = chain_table_find(reader->table, key);
    if (sync != NULL) {
        sync->is_cancelled = true;
    }
}

/* Flagged entries pile up, so n drops between two checkpoints read about n * n / 2 of them. */
static void forget_by_scan_flag(SyncReader *reader, FileNumber file)
{
    for (PendingSync *sync; (sync = scan_for_file(reader, file)) != NULL;) {
        sync->is_cancelled = true;
    }
}

static void forget_by_scan_delete(SyncReader *reader, FileNumber file)
{
    for (PendingSync *sync; (sync = scan_for_file(reader, file)) != NULL;) {
        chain_table_remove(reader->table, &sync->entry);
    }
}

static void forget_by_segment(SyncReader *reader, Segment last)
{
    for (Segment segment = {.file = last.file}; segment.number <= last.number; segment.number++) {
        look_up_and_flag(reader, segment_key(segment));
    }
}

static void forget_by_relation(SyncReader *reader, FileNumber file)
{
    look_up_and_flag(reader, (ChainKey){.id = file});
}

void sync_forget(Backend *checkpointer, ChainTable *pending, Segment last)
{
    SyncReader reader = {.table = pending, .scan.table = pending};
    switch (strategy_sync_forget(&checkpointer->settings)) {
    case SYNC_FORGET_SCAN_FLAG:
        forget_by_scan_flag(&reader, last.file);
        break;
    case SYNC_FORGET_SCAN_DELETE:
        forget_by_scan_delete(&reader, last.file);
        break;
    case SYNC_FORGET_BY_SEGMENT:
        forget_by_segment(&reader, last);
        break;
    case SYNC_FORGET_BY_RELATION:
        forget_by_relation(&reader, last.file);
        break;
    }
    counters_add_to_server(checkpointer->engine, COUNTER_SYNC_ENTRIES_SCANNED,
                           reader.entries_scanned);
}
