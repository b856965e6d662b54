/*
 * log.h: the redo log, one stream of records cut into files. In PostgreSQL: xlog.c. A record is a
 * page change or a commit. Not for the layers above.
 */
#pragma once

#include "engine/storage/disk.h"
#include "engine/storage/file.h"

enum {
    LOG_SEGMENT_BYTES = 16 * 1024 * 1024,
    LOG_MAX_RECORD_BYTES = 1 << 30,
};

typedef enum RecordKind {
    RECORD_PAGE_CHANGE = 1, /* A run of PageStep, each followed by its bytes if it has any. */
    RECORD_COMMIT,          /* A CommitRecord, then the created and the dropped file numbers. */
} RecordKind;

/* Every record has these, so no number that reached the disk is given out again after a crash. */
typedef struct NextNumbers {
    TransactionId transaction;
    Oid oid;
    FileNumber file;
} NextNumbers;

typedef struct RecordHeader {
    uint64_t checksum; /* Of the rest and its position, so that a reused file's records fail. */
    uint32_t length;   /* With this header. */
    uint32_t kind;
    NextNumbers next;
} RecordHeader;

typedef enum PageStepKind {
    STEP_CLEAR, /* Fill the page with zeros, without reading it. */
    STEP_WRITE,
    STEP_MOVE,
} PageStepKind;

typedef struct PageStep {
    FileNumber file;
    BlockNumber block;
    uint16_t kind;
    uint16_t target; /* Offsets in the page. */
    uint16_t source;
    uint16_t length;
} PageStep;

typedef struct CommitRecord {
    TransactionId id;
    uint32_t created_count;
    uint32_t dropped_count;
} CommitRecord;

typedef struct Log Log;

Log *log_create(Backend *boot);

/* After recovery: records go on from `end`, and the last checkpoint began at `redo`. */
void log_resume(Log *log, LogPosition redo, LogPosition end);

/* Writes the waiting records out if there are many. Returns an errno value, for log_raise. */
int log_make_room(Log *log);

/* These hold the log's mutex from begin to end, and never raise. End says where the record ends. */
void log_begin_record(Log *log);
void log_add(Log *log, const void *bytes, size_t length);
LogPosition log_end_record(Log *log, RecordKind kind);

/* Within a record: whether a page that last changed there has not since a checkpoint began. */
bool log_predates_checkpoint(const Log *log, LogPosition position);

/* Writes and syncs that far, if there is a log. Returns an errno value, for log_raise. */
int log_flush(const Engine *engine, LogPosition position);
_Noreturn void log_raise(Backend *backend, int error);

/* Catches up with the commits that did not wait for their sync. */
void log_sync_written(Log *log);

LogPosition log_end(const Log *log);

/* Where recovery will start if this checkpoint completes. In PostgreSQL: the redo pointer. */
LogPosition log_begin_checkpoint(Log *log);

/* Reuses or removes the files that lie wholly before `redo`. */
void log_recycle(Backend *backend, LogPosition redo);

/* These four are shared with recovery. */
FileName log_segment_name(uint64_t segment);
uint64_t log_checksum(LogPosition start, const void *record, size_t length);
NextNumbers log_next_numbers(const Engine *engine);

/* Notes a commit record's effects in shared memory, from where checkpoints save them. */
void log_apply_commit(Engine *engine, TransactionId id, const FileList *created,
                      const FileList *dropped);

/* For transaction.c: makes a commit, with the files that it keeps and drops, survive a crash. */
void storage_log_commit(Backend *backend, TransactionId id, const FileList *created,
                        const FileList *dropped);
