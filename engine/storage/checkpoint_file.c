/* checkpoint_file.c: saving and restoring what is not in pages. In PostgreSQL: pg_control. */
#include "engine/storage/checkpoint_file.h"

#include "engine/storage/file_table.h"
#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <string.h>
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

TextBuffer checkpoint_file_gather(Backend *backend, LogPosition redo)
{
    const Engine *engine = backend->engine;
    CheckpointHeader header = {.redo = redo, .next = log_next_numbers(engine)};
    TextBuffer contents = text_buffer(backend->arena);
    text_buffer_append_bytes(&contents, &header, sizeof(header));

    for (uint64_t i = 0; i < status_word_count(header.next); i++) {
        uint64_t word = status_stored_word(engine, i);
        text_buffer_append_bytes(&contents, &word, sizeof(word));
    }
    for (FileNumber file = 1; file < header.next.file; file++) {
        if (file_exists(backend, file)) {
            const FileEntry *entry = file_table_find(engine, file);
            StoredFile stored = {.file = file};
            stored.block_count = atomic_load(&entry->block_count);
            stored.survives_crash = atomic_load(&entry->survives_crash);
            text_buffer_append_bytes(&contents, &stored, sizeof(stored));
        }
    }
    header.checksum = checksum_of(&contents);
    memcpy(contents.data, &header, sizeof(header));
    return contents;
}

void checkpoint_file_write(Backend *backend, const TextBuffer *contents)
{
    system_file_create(backend, "checkpoint.new", contents->data, contents->length);
    system_file_install(backend, "checkpoint.new", "checkpoint");
}

LogPosition checkpoint_file_restore(Backend *boot)
{
    Engine *engine = boot->engine;
    TextBuffer contents = text_buffer(boot->arena);
    CheckpointHeader header = {0};
    system_file_check(boot, system_file_load(engine, "checkpoint", &contents), "read file",
                      "checkpoint");
    if (contents.length >= sizeof(header)) {
        memcpy(&header, contents.data, sizeof(header));
    }
    if (contents.length < sizeof(header) || header.checksum != checksum_of(&contents)) {
        error_raise(boot, SQLSTATE_DATA_CORRUPTED,
                    "file \"%s/checkpoint\" is damaged: it does not match its checksum",
                    engine->storage->path);
    }

    log_restore_numbers(engine, header.next);
    size_t offset = sizeof(header);
    for (uint64_t i = 0; i < status_word_count(header.next); i++, offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, contents.data + offset, sizeof(word));
        status_restore_word(engine, i, word);
    }
    for (; offset < contents.length; offset += sizeof(StoredFile)) {
        StoredFile stored;
        memcpy(&stored, contents.data + offset, sizeof(stored));
        FileEntry *entry = file_table_enter(engine, stored.file);
        entry->blocks_on_disk = stored.block_count;
        atomic_store(&entry->block_count, stored.block_count);
        atomic_store(&entry->survives_crash, stored.survives_crash != 0);
    }
    return header.redo;
}
