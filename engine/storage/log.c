/*
 * log.c: adding records to the redo log, and getting them to disk. In PostgreSQL: xlog.c.
 *
 * The log comes before the page. A page carries the position of its last record, and the log is
 * flushed that far before the page is written. Otherwise a crash could leave half of a change in
 * the files, with no record to complete it. A commit record is written before anybody can see the
 * commit, and its effects are noted under the mutex that also fixes a checkpoint's redo point, so
 * each commit is either in the checkpoint file or replayed after it.
 */
#include "engine/storage/log.h"

#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    WRITE_THRESHOLD_BYTES = 256 * 1024,
    SPARE_SEGMENTS = 4,
};

/* Records are added at `end`, then `written` to the files, then `synced`. */
struct Log {
    Engine *engine;

    pthread_mutex_t mutex;
    _Atomic LogPosition end;
    _Atomic LogPosition written;
    LogPosition redo;
    char *buffer; /* The bytes from `written` to `end`, and then the record being built. */
    size_t buffer_length;
    size_t buffer_capacity;
    int descriptor; /* Of `open_segment`, or negative. */
    uint64_t open_segment;

    /* Apart, so that others can add records during an fsync, and then share the next one. */
    pthread_mutex_t sync_mutex;
    _Atomic LogPosition synced;
    uint64_t named_segments; /* The folder has been synced since those below this were created. */
};

static void close_segment(Log *log)
{
    if (log->descriptor >= 0) {
        close(log->descriptor);
        log->descriptor = -1;
    }
}

static void stop(void *resource)
{
    Log *log = resource;
    close_segment(log);
    free(log->buffer);
}

Log *log_create(Backend *boot)
{
    Log *log = ARENA_NEW(boot->engine->arena, Log);
    log->engine = boot->engine;
    log->descriptor = -1;
    pthread_mutex_init(&log->mutex, NULL);
    pthread_mutex_init(&log->sync_mutex, NULL);
    arena_on_reset(boot->engine->arena, stop, log);
    return log;
}

void log_resume(Log *log, LogPosition redo, LogPosition end)
{
    log->end = end;
    log->written = end;
    log->synced = end;
    log->redo = redo;
}

FileName log_segment_name(uint64_t segment)
{
    FileName name;
    snprintf(name.text, sizeof(name.text), "log/%016" PRIX64, segment);
    return name;
}

uint64_t log_checksum(LogPosition start, const void *record, size_t length)
{
    size_t skipped = offsetof(RecordHeader, length);
    return XXH3_64bits_withSeed((const char *)record + skipped, length - skipped, start);
}

NextNumbers log_next_numbers(const Engine *engine)
{
    return (NextNumbers){
        .transaction = status_next_id(engine),
        .oid = atomic_load(&engine->storage->next_oid),
        .file = atomic_load(&engine->storage->next_file),
    };
}

LogPosition log_end(const Log *log)
{
    return atomic_load(&log->end);
}

bool log_predates_checkpoint(const Log *log, LogPosition position)
{
    return position <= log->redo;
}

void log_add(Log *log, const void *bytes, size_t length)
{
    if (length == 0) {
        return;
    }
    if (UNLIKELY(log->buffer_length + length > log->buffer_capacity)) {
        log->buffer_capacity = 2 * (log->buffer_length + length);
        char *grown = realloc(log->buffer, log->buffer_capacity);
        if (grown == NULL) {
            error_panic("out of memory");
        }
        log->buffer = grown;
    }
    memcpy(log->buffer + log->buffer_length, bytes, length);
    log->buffer_length += length;
}

void log_begin_record(Log *log)
{
    pthread_mutex_lock(&log->mutex);
    log_add(log, &(RecordHeader){0}, sizeof(RecordHeader));
}

/* Fills in the header of the record being built, and returns where it ends. */
static LogPosition seal_record(Log *log, RecordKind kind)
{
    LogPosition start = log_end(log);
    size_t offset = start - atomic_load(&log->written);
    char *record = log->buffer + offset;
    RecordHeader header = {
        .length = log->buffer_length - offset,
        .kind = kind,
        .next = log_next_numbers(log->engine),
    };
    assert(header.length <= LOG_MAX_RECORD_BYTES);
    memcpy(record, &header, sizeof(header));
    header.checksum = log_checksum(start, record, header.length);
    memcpy(record, &header, sizeof(header));
    return start + header.length;
}

LogPosition log_end_record(Log *log, RecordKind kind)
{
    LogPosition end = seal_record(log, kind);
    atomic_store_explicit(&log->end, end, memory_order_release);
    pthread_mutex_unlock(&log->mutex);
    return end;
}

static int open_segment(Log *log, uint64_t segment)
{
    if (log->descriptor >= 0 && log->open_segment == segment) {
        return 0;
    }
    close_segment(log);
    log->open_segment = segment;
    log->descriptor =
        system_file_open(log->engine, log_segment_name(segment).text, O_WRONLY | O_CREAT);
    return log->descriptor < 0 ? errno : 0;
}

/* With the mutex. On failure the buffer keeps all that it had, for the next try. */
static int write_buffer(Log *log)
{
    LogPosition start = atomic_load(&log->written);
    size_t done = 0;
    while (done < log->buffer_length) {
        size_t offset = (start + done) % LOG_SEGMENT_BYTES;
        size_t length = MIN(log->buffer_length - done, LOG_SEGMENT_BYTES - offset);
        int error = open_segment(log, (start + done) / LOG_SEGMENT_BYTES);
        if (error == 0) {
            error = system_file_write(log->descriptor, log->buffer + done, length, offset);
        }
        if (error != 0) {
            return error;
        }
        done += length;
    }
    log->buffer_length = 0;
    atomic_store_explicit(&log->written, start + done, memory_order_release);
    return 0;
}

static int write_up_to(Log *log, LogPosition position)
{
    if (atomic_load(&log->written) >= position) {
        return 0;
    }
    pthread_mutex_lock(&log->mutex);
    int error = write_buffer(log);
    pthread_mutex_unlock(&log->mutex);
    return error;
}

/* A commit record that has been written cannot be taken back, so failing here is not an option. */
static void sync_or_panic(const Engine *engine, const char *name)
{
    int error = system_file_sync_by_name(engine, name);
    if (error != 0) {
        error_panic("could not open \"%s\" for fsync: %s", name, strerror(error));
    }
}

static void sync_up_to(Log *log, LogPosition position)
{
    assert(position <= atomic_load(&log->written));
    if (!log->engine->settings.fsync || atomic_load(&log->synced) >= position) {
        return;
    }
    pthread_mutex_lock(&log->sync_mutex);
    LogPosition start = atomic_load(&log->synced);
    if (start < position) {
        LogPosition written = atomic_load(&log->written);
        uint64_t last = (written - 1) / LOG_SEGMENT_BYTES;
        for (uint64_t segment = start / LOG_SEGMENT_BYTES; segment <= last; segment++) {
            sync_or_panic(log->engine, log_segment_name(segment).text);
        }
        if (log->named_segments <= last) {
            sync_or_panic(log->engine, "log");
            log->named_segments = last + 1;
        }
        atomic_store(&log->synced, written);
    }
    pthread_mutex_unlock(&log->sync_mutex);
}

void log_sync_written(Log *log)
{
    sync_up_to(log, atomic_load(&log->written));
}

int log_flush(const Engine *engine, LogPosition position)
{
    Log *log = engine->storage->log;
    if (log == NULL) {
        return 0;
    }
    int error = write_up_to(log, position);
    if (error == 0) {
        sync_up_to(log, position);
    }
    return error;
}

void log_raise(Backend *backend, int error)
{
    LogPosition written = atomic_load(&backend->engine->storage->log->written);
    system_file_raise(backend, error, "write to file",
                      log_segment_name(written / LOG_SEGMENT_BYTES).text);
}

int log_make_room(Log *log)
{
    LogPosition end = log_end(log);
    if (UNLIKELY(end > atomic_load(&log->written) + WRITE_THRESHOLD_BYTES)) {
        return write_up_to(log, end);
    }
    return 0;
}

void log_apply_commit(Engine *engine, TransactionId id, const FileList *created,
                      const FileList *dropped)
{
    status_mark_logged(engine, id);
    for (int i = 0; i < created->count; i++) {
        atomic_store(&file_table_enter(engine, created->items[i])->survives_crash, true);
    }
    for (int i = 0; i < dropped->count; i++) {
        atomic_store(&file_table_enter(engine, dropped->items[i])->survives_crash, false);
    }
}

void storage_log_commit(Backend *backend, TransactionId id, const FileList *created,
                        const FileList *dropped)
{
    Log *log = backend->storage->log;
    if (log == NULL) {
        return;
    }
    CommitRecord commit = {id, created->count, dropped->count};
    log_begin_record(log);
    log_add(log, &commit, sizeof(commit));
    log_add(log, created->items, created->count * sizeof(FileNumber));
    log_add(log, dropped->items, dropped->count * sizeof(FileNumber));
    LogPosition end = seal_record(log, RECORD_COMMIT);

    int error = write_buffer(log);
    if (error != 0) {
        /* Nothing follows the record yet, so it can be taken back, and the transaction abort. */
        log->buffer_length -= end - log_end(log);
        pthread_mutex_unlock(&log->mutex);
        log_raise(backend, error);
    }
    atomic_store_explicit(&log->end, end, memory_order_release);
    log_apply_commit(backend->engine, id, created, dropped);
    pthread_mutex_unlock(&log->mutex);

    /* A file must not be dropped while a crash could still undo the commit that dropped it. */
    if (backend->settings.synchronous_commit || dropped->count > 0) {
        sync_up_to(log, end);
    }
}

LogPosition log_begin_checkpoint(Log *log)
{
    pthread_mutex_lock(&log->mutex);
    LogPosition redo = log_end(log);
    log->redo = redo;
    pthread_mutex_unlock(&log->mutex);
    return redo;
}

/* Renames an old file to be one of the next few, unless they all exist. */
static bool reuse_segment(Log *log, const char *name)
{
    int directory = log->engine->storage->directory;
    bool is_reused = false;
    pthread_mutex_lock(&log->mutex);
    uint64_t current = log_end(log) / LOG_SEGMENT_BYTES;
    for (int ahead = 1; ahead <= SPARE_SEGMENTS && !is_reused; ahead++) {
        FileName spare = log_segment_name(current + ahead);
        is_reused = faccessat(directory, spare.text, F_OK, 0) != 0 &&
                    renameat(directory, name, directory, spare.text) == 0;
    }
    pthread_mutex_unlock(&log->mutex);
    return is_reused;
}

void log_recycle(Backend *backend, LogPosition redo)
{
    const Storage *storage = backend->engine->storage;
    List names = system_file_list(backend, "log");
    list_for_each (const char, name, &names) {
        uint64_t segment = strtoull(name, NULL, 16);
        FileName path = log_segment_name(segment);
        if (segment < redo / LOG_SEGMENT_BYTES && !reuse_segment(storage->log, path.text)) {
            unlinkat(storage->directory, path.text, 0);
        }
    }
}
