/* file.c: the table of relation files and their sizes. In PostgreSQL: smgr.c. */
#include "engine/storage/file.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/disk.h"
#include "engine/storage/storage_state.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FILES_PER_CHUNK = 1 << 14,
    CHUNK_COUNT = 1 << 18, /* Together they cover every 32-bit number. */
    SIZE_MUTEX_COUNT = 16,
    MAX_BLOCKS_AHEAD = 128,
};

typedef struct FileTable {
    _Atomic(FileEntry *) *chunks;
    Arena *arena; /* For the chunks, under `growth_mutex`. */
    pthread_mutex_t growth_mutex;
    pthread_mutex_t size_mutexes[SIZE_MUTEX_COUNT];
} FileTable;

static void free_hints(FileEntry *entry)
{
    spinlock_acquire(&entry->hints_lock);
    free(entry->hints);
    entry->hints = NULL;
    spinlock_release(&entry->hints_lock);
}

static void free_chunk(void *resource)
{
    FileEntry *chunk = resource;
    for (int i = 0; i < FILES_PER_CHUNK; i++) {
        free(chunk[i].hints);
    }
    free(chunk);
}

void file_table_start(Backend *boot)
{
    Engine *engine = boot->engine;
    FileTable *table = ARENA_NEW(engine->arena, FileTable);
    table->chunks = shared_memory_reserve(boot, CHUNK_COUNT * sizeof(FileEntry *));
    table->arena = arena_create_child(engine->arena);
    pthread_mutex_init(&table->growth_mutex, NULL);
    for (int i = 0; i < SIZE_MUTEX_COUNT; i++) {
        pthread_mutex_init(&table->size_mutexes[i], NULL);
    }
    engine->storage->files = table;
}

FileEntry *file_table_find(const Engine *engine, FileNumber file)
{
    FileEntry *chunk = atomic_load(&engine->storage->files->chunks[file / FILES_PER_CHUNK]);
    return chunk == NULL ? NULL : &chunk[file % FILES_PER_CHUNK];
}

FileEntry *file_table_enter(Engine *engine, FileNumber file)
{
    FileTable *table = engine->storage->files;
    pthread_mutex_lock(&table->growth_mutex);
    if (file_table_find(engine, file) == NULL) {
        FileEntry *chunk = shared_memory_allocate(FILES_PER_CHUNK * sizeof(FileEntry));
        arena_on_reset(table->arena, free_chunk, chunk);
        atomic_store(&table->chunks[file / FILES_PER_CHUNK], chunk);
    }
    pthread_mutex_unlock(&table->growth_mutex);

    FileEntry *entry = file_table_find(engine, file);
    atomic_store(&entry->exists, true);
    return entry;
}

pthread_mutex_t *file_table_size_mutex(const Engine *engine, FileNumber file)
{
    return &engine->storage->files->size_mutexes[file % SIZE_MUTEX_COUNT];
}

int file_table_make_room(Backend *backend, FileNumber file, FileEntry *entry)
{
    BlockNumber first = atomic_load(&entry->block_count);
    if (first < entry->blocks_on_disk) {
        return 0;
    }
    if (first >= UINT32_MAX - MAX_BLOCKS_AHEAD) {
        return EFBIG;
    }

    /* Doubles a small file. Each step ends on a multiple of itself, and so within a segment. */
    BlockNumber step = 1;
    while (2 * step <= first && step < MAX_BLOCKS_AHEAD) {
        step *= 2;
    }
    BlockNumber count = step - first % step;
    int error = disk_allocate(backend, file, first, count);
    if (error == 0) {
        entry->blocks_on_disk = first + count;
    }
    return error;
}

OUT_OF_LINE _Noreturn static void raise_dropped(Backend *backend, FileNumber file)
{
    error_raise(backend, SQLSTATE_UNDEFINED_FILE,
                "could not open file \"%s\": No such file or directory",
                disk_segment_name((Segment){.file = file}).text);
}

bool file_exists(const Backend *backend, FileNumber file)
{
    const FileEntry *entry = file_table_find(backend->engine, file);
    return entry != NULL && atomic_load(&entry->exists);
}

FileEntry *file_entry(Backend *backend, FileNumber file)
{
    FileEntry *entry = file_table_find(backend->engine, file);
    if (UNLIKELY(entry == NULL || !atomic_load(&entry->exists))) {
        raise_dropped(backend, file);
    }
    return entry;
}

BlockNumber file_block_count(Backend *backend, FileNumber file)
{
    return atomic_load(&file_entry(backend, file)->block_count);
}

void file_empty(Backend *backend, FileNumber file)
{
    FileEntry *entry = file_entry(backend, file);
    if (atomic_load(&entry->block_count) > 0) {
        /* The disk keeps the space for the next rows. A new page is never read from there. */
        drop_buffers(backend, &file, 1);
        atomic_store(&entry->block_count, 0);
        free_hints(entry);
    }
}

FileNumber file_create(Backend *backend, FileNumber file)
{
    if (file == ANY_FILE) {
        file = storage_take_number(backend, &backend->engine->storage->next_file, "file numbers");
    }
    assert(!file_exists(backend, file));
    file_table_enter(backend->engine, file);
    return file;
}

void file_drop_all(Backend *backend, FileNumber *files, int count)
{
    /* First, so that no page can be added or read in behind the search of the pool. */
    for (int i = 0; i < count; i++) {
        pthread_mutex_t *mutex = file_table_size_mutex(backend->engine, files[i]);
        pthread_mutex_lock(mutex);
        atomic_store(&file_table_find(backend->engine, files[i])->exists, false);
        pthread_mutex_unlock(mutex);
    }

    drop_buffers(backend, files, count);

    for (int i = 0; i < count; i++) {
        FileEntry *entry = file_table_find(backend->engine, files[i]);
        disk_discard(backend, files[i], entry->blocks_on_disk);
        entry->blocks_on_disk = 0;
        atomic_store(&entry->block_count, 0);
        free_hints(entry);
    }
}
