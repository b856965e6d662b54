/* status.c: what became of each transaction, in two bits. In PostgreSQL: clog.c. */
#include "engine/storage/status.h"

#include "engine/storage/shared_memory.h"
#include "engine/storage/storage_state.h"

#include <stdlib.h>

enum {
    IDS_PER_WORD = 64,
    IDS_PER_GROUP = 4096,
    IDS_PER_CHUNK = 1 << 22,
    WORDS_PER_CHUNK = IDS_PER_CHUNK / IDS_PER_WORD,
    MAX_CHUNKS = 1 << 18, /* Memory runs out long before these do. */
};

/* Each array has one writer at a time, so plain atomic loads and stores are enough. */
typedef struct StatusChunk {
    /* A group that committed whole answers from here, and so without a cache miss. */
    _Atomic uint16_t commits_in_group[IDS_PER_CHUNK / IDS_PER_GROUP];
    _Atomic uint64_t committed[WORDS_PER_CHUNK];
    _Atomic uint64_t ended[WORDS_PER_CHUNK];
} StatusChunk;

typedef struct StatusTable {
    _Atomic TransactionId next_id;
    StatusChunk **chunks; /* They reach as far as next_id, and are filled in before it moves. */
    uint64_t chunk_count;
} StatusTable;

static void free_chunks(void *resource)
{
    StatusTable *table = resource;
    for (uint64_t i = 0; i < table->chunk_count; i++) {
        free(table->chunks[i]);
    }
}

void status_start(Backend *boot)
{
    Engine *engine = boot->engine;
    StatusTable *table = ARENA_NEW(engine->arena, StatusTable);
    table->chunks = shared_memory_reserve(boot, MAX_CHUNKS * sizeof(StatusChunk *));
    arena_on_reset(engine->arena, free_chunks, table);
    engine->storage->status = table;
    status_advance(engine, FIRST_TRANSACTION);
}

static StatusChunk *chunk_of(const Engine *engine, TransactionId id)
{
    return engine->storage->status->chunks[id / IDS_PER_CHUNK];
}

static _Atomic uint16_t *commits_in_group_of(StatusChunk *chunk, TransactionId id)
{
    return &chunk->commits_in_group[id % IDS_PER_CHUNK / IDS_PER_GROUP];
}

static bool test_bit(const _Atomic uint64_t *words, TransactionId id)
{
    uint64_t word = atomic_load(&words[id % IDS_PER_CHUNK / IDS_PER_WORD]);
    return (word >> id % IDS_PER_WORD & 1) != 0;
}

static void set_bit(_Atomic uint64_t *words, TransactionId id)
{
    _Atomic uint64_t *word = &words[id % IDS_PER_CHUNK / IDS_PER_WORD];
    uint64_t changed = atomic_load(word) | UINT64_C(1) << id % IDS_PER_WORD;
    atomic_store_explicit(word, changed, memory_order_release);
}

TransactionStatus status_get(const Engine *engine, TransactionId id)
{
    assert(id < status_next_id(engine));
    StatusChunk *chunk = chunk_of(engine, id);
    if (atomic_load(commits_in_group_of(chunk, id)) == IDS_PER_GROUP) {
        return TRANSACTION_COMMITTED;
    }
    if (!test_bit(chunk->ended, id)) {
        return TRANSACTION_IN_PROGRESS;
    }
    return test_bit(chunk->committed, id) ? TRANSACTION_COMMITTED : TRANSACTION_ABORTED;
}

TransactionId status_next_id(const Engine *engine)
{
    return atomic_load(&engine->storage->status->next_id);
}

void status_advance(Engine *engine, TransactionId next_id)
{
    StatusTable *table = engine->storage->status;
    while (UNLIKELY(table->chunk_count <= next_id / IDS_PER_CHUNK)) {
        if (table->chunk_count == MAX_CHUNKS) {
            error_panic("out of transaction ids");
        }
        table->chunks[table->chunk_count++] = shared_memory_allocate(sizeof(StatusChunk));
    }
    if (next_id > status_next_id(engine)) {
        atomic_store_explicit(&table->next_id, next_id, memory_order_release);
    }
}

TransactionId status_assign_id(Engine *engine)
{
    TransactionId id = status_next_id(engine);
    status_advance(engine, id + 1);
    return id;
}

void status_mark_ended(Engine *engine, TransactionId id, bool is_committed)
{
    assert(status_get(engine, id) == TRANSACTION_IN_PROGRESS);
    StatusChunk *chunk = chunk_of(engine, id);
    if (is_committed) {
        /* With a log the bit is set already, and the array is the log's to write. */
        if (!test_bit(chunk->committed, id)) {
            set_bit(chunk->committed, id);
        }
        _Atomic uint16_t *commits = commits_in_group_of(chunk, id);
        atomic_store_explicit(commits, atomic_load(commits) + 1, memory_order_release);
    }
    set_bit(chunk->ended, id);
}

void status_mark_logged(Engine *engine, TransactionId id)
{
    set_bit(chunk_of(engine, id)->committed, id);
}

_Atomic uint64_t *status_stored_word(const Engine *engine, uint64_t index)
{
    return &chunk_of(engine, index * IDS_PER_WORD)->committed[index % WORDS_PER_CHUNK];
}

void status_end_all(Engine *engine)
{
    TransactionId next_id = status_next_id(engine);
    for (TransactionId id = 0; id < next_id; id += IDS_PER_WORD) {
        StatusChunk *chunk = chunk_of(engine, id);
        uint64_t index = id / IDS_PER_WORD;
        bool is_whole = next_id - id >= IDS_PER_WORD;
        uint64_t ended = is_whole ? UINT64_MAX : (UINT64_C(1) << (next_id - id)) - 1;
        atomic_store(&chunk->ended[index % WORDS_PER_CHUNK], ended);

        int commits = __builtin_popcountll(atomic_load(status_stored_word(engine, index)));
        atomic_fetch_add(commits_in_group_of(chunk, id), commits);
    }
}
