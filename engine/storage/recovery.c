/*
 * recovery.c: the checkpoint file, and the replay of the log from it. In PostgreSQL: pg_control,
 * pg_xact and xlogrecovery.c.
 *
 * Replay trusts no page that changed after the redo point, since a crash may have torn it: the
 * first record for such a page clears it and writes all of it. So replay only repeats, and can
 * itself be killed. It adds nothing to the log, and no checkpoint runs until it has ended. What has
 * no commit record is aborted, which needs no undoing, as no snapshot will ever see its rows.
 */
#include "engine/storage/recovery.h"

#include "engine/storage/buffer.h"
#include "engine/storage/buffer_pool.h"
#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

/* Then come the status words, and then a StoredFile for each file, to the end. */
typedef struct CheckpointHeader {
    uint64_t checksum; /* Of all the rest. */
    LogPosition redo;
    NextNumbers next;
} CheckpointHeader;

typedef struct StoredFile {
    FileNumber file;
    BlockNumber block_count;
    uint32_t survives_crash;
} StoredFile;

static uint64_t status_word_count(NextNumbers next)
{
    return next.transaction / 64 + 1;
}

static uint64_t checksum_of(const TextBuffer *contents)
{
    size_t skipped = offsetof(CheckpointHeader, redo);
    return XXH3_64bits(contents->data + skipped, contents->length - skipped);
}

TextBuffer recovery_gather_checkpoint(Backend *backend, LogPosition redo)
{
    const Engine *engine = backend->engine;
    CheckpointHeader header = {.redo = redo, .next = log_next_numbers(engine)};
    TextBuffer contents = text_buffer(backend->arena);
    text_buffer_append_bytes(&contents, &header, sizeof(header));

    for (uint64_t i = 0; i < status_word_count(header.next); i++) {
        uint64_t word = atomic_load(status_stored_word(engine, i));
        text_buffer_append_bytes(&contents, &word, sizeof(word));
    }
    for (FileNumber file = 1; file < header.next.file; file++) {
        if (file_exists(backend, file)) {
            const FileEntry *entry = file_table_find(engine, file);
            StoredFile stored = {file, entry->block_count, entry->survives_crash};
            text_buffer_append_bytes(&contents, &stored, sizeof(stored));
        }
    }
    header.checksum = checksum_of(&contents);
    memcpy(contents.data, &header, sizeof(header));
    return contents;
}

void recovery_write_checkpoint(Backend *backend, const TextBuffer *contents)
{
    system_file_create(backend, "checkpoint.new", contents->data, contents->length);
    system_file_install(backend, "checkpoint.new", "checkpoint");
}

/* A checkpoint's numbers can be newer than those of the records after its redo point. */
static void restore_numbers(Engine *engine, NextNumbers next)
{
    NextNumbers known = log_next_numbers(engine);
    status_advance(engine, next.transaction);
    atomic_store(&engine->storage->next_oid, MAX(next.oid, known.oid));
    atomic_store(&engine->storage->next_file, MAX(next.file, known.file));
}

/* Copies the checkpoint file back into shared memory, and returns the redo point. */
static LogPosition restore_checkpoint(Backend *boot)
{
    Engine *engine = boot->engine;
    TextBuffer contents = text_buffer(boot->arena);
    system_file_check(boot, system_file_load(engine, "checkpoint", &contents), "read file",
                      "checkpoint");
    const CheckpointHeader *header = (CheckpointHeader *)contents.data;
    if (contents.length < sizeof(*header) || header->checksum != checksum_of(&contents)) {
        error_raise(boot, SQLSTATE_DATA_CORRUPTED,
                    "file \"%s/checkpoint\" is damaged: it does not match its checksum",
                    engine->storage->path);
    }

    restore_numbers(engine, header->next);
    const uint64_t *word = (const uint64_t *)(header + 1);
    for (uint64_t i = 0; i < status_word_count(header->next); i++) {
        atomic_store(status_stored_word(engine, i), *word++);
    }
    const StoredFile *end = (StoredFile *)(contents.data + contents.length);
    for (const StoredFile *stored = (const StoredFile *)word; stored < end; stored++) {
        FileEntry *entry = file_table_enter(engine, stored->file);
        entry->blocks_on_disk = stored->block_count;
        atomic_store(&entry->block_count, stored->block_count);
        atomic_store(&entry->survives_crash, stored->survives_crash != 0);
    }
    return header->redo;
}

typedef struct LogReader {
    Backend *backend;
    LogPosition position; /* After the last good record. */
    TextBuffer record;
    uint64_t segment; /* The one in `contents`. */
    TextBuffer contents;
} LogReader;

static void load_segment(LogReader *reader, uint64_t segment)
{
    Backend *backend = reader->backend;
    FileName name = log_segment_name(segment);
    reader->segment = segment;
    text_buffer_clear(&reader->contents);
    int error = system_file_load(backend->engine, name.text, &reader->contents);
    if (error == 0) {
        /* A killed process leaves records unsynced, and the write-ahead rule holds for redo too. */
        error = system_file_sync_by_name(backend->engine, name.text);
    }
    if (error != ENOENT) {
        system_file_check(backend, error, "read file", name.text);
    }
}

/* Reads on until the record is that long. False if the log ends first. */
static bool read_record_bytes(LogReader *reader, size_t length)
{
    while (reader->record.length < length) {
        LogPosition position = reader->position + reader->record.length;
        if (reader->segment != position / LOG_SEGMENT_BYTES) {
            load_segment(reader, position / LOG_SEGMENT_BYTES);
        }
        size_t offset = position % LOG_SEGMENT_BYTES;
        if (offset >= reader->contents.length) {
            return false;
        }
        size_t available = reader->contents.length - offset;
        size_t missing = length - reader->record.length;
        text_buffer_append_bytes(&reader->record, reader->contents.data + offset,
                                 MIN(missing, available));
    }
    return true;
}

/* The first record that is cut short or fails its checksum is where the log ends. */
static bool read_record(LogReader *reader, RecordHeader *header)
{
    text_buffer_clear(&reader->record);
    if (!read_record_bytes(reader, sizeof(*header))) {
        return false;
    }
    memcpy(header, reader->record.data, sizeof(*header));
    if (header->length < sizeof(*header) || header->length > LOG_MAX_RECORD_BYTES ||
        !read_record_bytes(reader, header->length) ||
        header->checksum != log_checksum(reader->position, reader->record.data, header->length)) {
        return false;
    }
    reader->position += header->length;
    return true;
}

static void redo_page_change(Backend *backend, const char *body, const char *end,
                             LogPosition position)
{
    while (body < end) {
        PageStep step;
        memcpy(&step, body, sizeof(step));
        body += sizeof(step);
        if (step.kind == STEP_CLEAR) {
            /* If the file was dropped later, or never committed, it goes again after the replay. */
            file_table_enter(backend->engine, step.file);
            buffer_pool_clear_page(backend, step.file, step.block);
        }

        Page *page = buffer_latch(backend, step.file, step.block, LATCH_EXCLUSIVE);
        const char *source = step.kind == STEP_WRITE ? body : (char *)page + step.source;
        page_change_begin(backend);
        page_change_write(backend, page, (char *)page + step.target, source, step.length);
        page_change_end(backend);
        page->position = position;
        buffer_release(backend, page);
        body += step.kind == STEP_WRITE ? step.length : 0;
    }
}

static void redo_commit(Engine *engine, char *body)
{
    CommitRecord commit;
    memcpy(&commit, body, sizeof(commit));
    FileNumber *files = (FileNumber *)(body + sizeof(commit));
    FileList created = {.items = files, .count = commit.created_count};
    FileList dropped = {.items = files + commit.created_count, .count = commit.dropped_count};
    log_apply_commit(engine, commit.id, &created, &dropped);
}

/* A checkpoint syncs the log up to its redo point, so a log that ends sooner has lost its rest. */
static void check_reaches_redo(LogReader *reader)
{
    load_segment(reader, reader->position / LOG_SEGMENT_BYTES);
    if (reader->contents.length < reader->position % LOG_SEGMENT_BYTES) {
        error_raise(reader->backend, SQLSTATE_DATA_CORRUPTED,
                    "file \"%s/%s\" is missing or cut short: recovery must start in it",
                    reader->backend->engine->storage->path, log_segment_name(reader->segment).text);
    }
}

static LogPosition replay(Backend *boot, LogPosition redo)
{
    LogReader reader = {
        .backend = boot,
        .position = redo,
        .record = text_buffer(boot->arena),
        .contents = text_buffer(boot->arena),
    };
    system_file_sync_folder(boot, "log");
    check_reaches_redo(&reader);

    RecordHeader header;
    while (read_record(&reader, &header)) {
        char *body = reader.record.data + sizeof(header);
        restore_numbers(boot->engine, header.next);
        switch ((RecordKind)header.kind) {
        case RECORD_PAGE_CHANGE:
            redo_page_change(boot, body, reader.record.data + header.length, reader.position);
            break;
        case RECORD_COMMIT:
            redo_commit(boot->engine, body);
            break;
        }
    }
    return reader.position;
}

/*
 * Removes whatever lies past the end. A power loss can leave good records behind a torn one, and
 * they must not come back to life once new records have filled the gap.
 */
static void cut_log(Backend *boot, LogPosition end)
{
    List names = system_file_list(boot, "log");
    list_for_each (const char, name, &names) {
        uint64_t segment = strtoull(name, NULL, 16);
        if (segment >= end / LOG_SEGMENT_BYTES) {
            off_t length = segment == end / LOG_SEGMENT_BYTES ? end % LOG_SEGMENT_BYTES : 0;
            system_file_shorten(boot, log_segment_name(segment).text, length);
        }
    }
}

static void drop_unowned_files(Backend *boot)
{
    FileList files = {0};
    for (FileNumber file = 1; file < atomic_load(&boot->engine->storage->next_file); file++) {
        if (file_exists(boot, file) &&
            !atomic_load(&file_table_find(boot->engine, file)->survives_crash)) {
            files.items = arena_grow_array(boot->arena, files.items, files.count, &files.capacity,
                                           sizeof(FileNumber));
            files.items[files.count++] = file;
        }
    }
    if (files.count > 0) {
        file_drop_all(boot, files.items, files.count);
    }
}

/* Also those that neither the checkpoint nor the log has heard of. Other names are not ours. */
static void unlink_orphans(Backend *boot)
{
    List names = system_file_list(boot, "base");
    list_for_each (const char, name, &names) {
        char *rest;
        Segment segment = {.file = strtoul(name, &rest, 10)};
        segment.number = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
        if (!file_exists(boot, segment.file)) {
            unlinkat(boot->engine->storage->directory, disk_segment_name(segment).text, 0);
        }
    }
}

LogPosition recovery_run(Backend *boot, Log *log)
{
    assert(boot->storage->log == NULL && boot->engine->storage->log == NULL);
    LogPosition redo = restore_checkpoint(boot);
    LogPosition end = replay(boot, redo);
    cut_log(boot, end);
    status_end_all(boot->engine);
    drop_unowned_files(boot);
    unlink_orphans(boot);

    log_resume(log, redo, end);
    boot->engine->storage->log = log;
    boot->storage->log = log;
    return redo;
}
