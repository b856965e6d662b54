/* recovery.c: replaying the log as plain bytes. In PostgreSQL: xlogrecovery.c. */
#include "engine/storage/recovery.h"

#include "engine/storage/buffer.h"
#include "engine/storage/buffer_pool.h"
#include "engine/storage/file_table.h"
#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
                                 missing < available ? missing : available);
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

/* Puts a page of zeros in the pool without reading the one on disk, which may be torn. */
static void clear_page(Backend *backend, FileNumber file, BlockNumber block)
{
    /* If the file was dropped later, or never committed, it goes again when the replay ends. */
    file_table_enter(backend->engine, file);
    while (file_block_count(backend, file) <= block) {
        BlockNumber added;
        buffer_release(backend, buffer_extend(backend, file, &added));
    }

    BufferPool *pool = backend->storage->pool;
    BufferTag tag = buffer_tag(file, block);
    BufferHeader *header = buffer_pool_find(pool, tag);
    if (header != NULL) {
        buffer_pool_latch(header, tag, LATCH_EXCLUSIVE);
    } else {
        header = buffer_pool_take_frame(backend);
        buffer_pool_map(pool, header, tag);
    }
    memset(buffer_pool_page(pool, header), 0, PAGE_BYTES);
    buffer_pool_mark_dirty(header);
    buffer_pool_unlatch(header);
}

/* A page's first step since the redo point clears it, so whatever the disk held is irrelevant. */
static void redo_page_change(Backend *backend, const char *body, const char *end,
                             LogPosition position)
{
    while (body < end) {
        PageStep step;
        memcpy(&step, body, sizeof(step));
        body += sizeof(step);
        if (step.kind == STEP_CLEAR) {
            clear_page(backend, step.file, step.block);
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
        log_restore_numbers(boot->engine, header.next);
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

LogPosition recovery_run(Backend *boot, LogPosition redo)
{
    LogPosition end = replay(boot, redo);
    log_cut(boot, end);
    status_end_all(boot->engine);
    drop_unowned_files(boot);
    unlink_orphans(boot);
    return end;
}
