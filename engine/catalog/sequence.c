#include "engine/catalog/sequence.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/privileges.h"
#include "engine/storage/buffer.h"
#include "engine/transaction/transaction.h"

#include <inttypes.h>

typedef struct SequencePage {
    Page page;
    int64_t last_value;
    int64_t is_called;
} SequencePage;

/* What one connection knows of a sequence that it has used. */
typedef struct CachedSequence {
    bool has_options;
    bool has_current;
    int64_t current;
    uint64_t reserved_count;  /* Under CACHE: the values after `current` that are ours. */
    FileNumber reserved_from; /* They lapse when the sequence gets another file. */
    SequenceRow options;
} CachedSequence;

static void forget_options(void *entry)
{
    CachedSequence *cached = entry;
    cached->has_options = false;
}

void sequence_forget_options(Backend *backend, Oid sequence)
{
    CachedSequence *cached = number_map_get(&backend->catalog->sequences, sequence);
    if (cached != NULL) {
        forget_options(cached);
    }
}

void sequence_forget_all_options(Backend *backend)
{
    number_map_visit(&backend->catalog->sequences, forget_options);
}

static void discard_values(void *entry)
{
    CachedSequence *cached = entry;
    cached->has_current = false;
    cached->reserved_count = 0;
}

void sequence_discard_values(Backend *backend)
{
    number_map_visit(&backend->catalog->sequences, discard_values);
    backend->catalog->last_sequence = INVALID_OID;
}

static CachedSequence *load(Backend *backend, Oid oid)
{
    CachedSequence *cached = number_map_get(&backend->catalog->sequences, oid);
    if (cached == NULL) {
        cached = ARENA_NEW(backend->connection_arena, CachedSequence);
        number_map_add(backend->connection_arena, &backend->catalog->sequences, oid, cached);
    }
    if (!cached->has_options) {
        const SequenceRow *row =
            catalog_get(backend, backend->arena, key_oid(SEQUENCE_BY_OID, oid));
        cached->options = *row;
        cached->has_options = true;
    }
    return cached;
}

static const Relation *open_sequence(Backend *backend, Arena *owner, Oid oid, LockMode mode)
{
    const Relation *relation = relation_open(backend, owner, oid, mode);
    if (relation->kind != RELATION_SEQUENCE) {
        relation_raise_wrong_kind(backend, relation->name, relation->kind);
    }
    return relation;
}

static void require_any(Backend *backend, const Relation *sequence, unsigned privileges)
{
    if ((privileges_held(backend, sequence, NO_COLUMN) & privileges) == 0) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for sequence %s",
                    sequence->name);
    }
}

/* The transaction gets an id, so that its commit also makes the new value durable. */
static SequencePage *latch_for_change(Backend *backend, const Relation *sequence,
                                      const char *function)
{
    if (!sequence->is_temporary) {
        transaction_require_writable(backend, function);
    }
    transaction_id_for_write(backend);
    return (SequencePage *)buffer_latch(backend, sequence->heap.file, 0, LATCH_EXCLUSIVE);
}

static void write_and_release(Backend *backend, SequencePage *page, SequenceState state)
{
    page_change_begin(backend);
    page->last_value = state.last_value;
    page->is_called = state.is_called;
    page_change_note(backend, &page->page, &page->last_value, sizeof(*page) - sizeof(Page));
    page_change_end(backend);
    buffer_release(backend, &page->page);
}

void sequence_initialize(Backend *backend, FileNumber file, SequenceState state)
{
    BlockNumber block;
    write_and_release(backend, (SequencePage *)buffer_extend(backend, file, &block), state);
}

SequenceState sequence_read(Backend *backend, FileNumber file)
{
    const SequencePage *page = (SequencePage *)buffer_latch(backend, file, 0, LATCH_SHARED);
    SequenceState state = {.last_value = page->last_value, .is_called = page->is_called != 0};
    buffer_release(backend, &page->page);
    return state;
}

static int64_t value_after(Backend *backend, const char *name, const SequenceRow *options,
                           int64_t last)
{
    int64_t next;
    if (!__builtin_add_overflow(last, options->increment, &next) && next >= options->minimum &&
        next <= options->maximum) {
        return next;
    }
    bool ascends = options->increment > 0;
    if (!options->cycles) {
        error_raise(backend, SQLSTATE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
                    "nextval: reached %s value of sequence \"%s\" (%" PRId64 ")",
                    ascends ? "maximum" : "minimum", name,
                    ascends ? options->maximum : options->minimum);
    }
    return ascends ? options->minimum : options->maximum;
}

/* How many values follow `value` before the limit. The distance may not fit a signed number. */
static uint64_t count_values_after(const SequenceRow *options, int64_t value)
{
    if (options->increment > 0) {
        return ((uint64_t)options->maximum - (uint64_t)value) / (uint64_t)options->increment;
    }
    return ((uint64_t)value - (uint64_t)options->minimum) / -(uint64_t)options->increment;
}

/* Returns the next value, and reserves as many more as CACHE asks for. */
static int64_t take_values(Backend *backend, const Relation *sequence, CachedSequence *cached)
{
    SequencePage *page = latch_for_change(backend, sequence, "nextval()");
    int64_t next = page->last_value;
    if (page->is_called != 0) {
        next = value_after(backend, sequence->name, &cached->options, next);
    }

    uint64_t wanted = (uint64_t)cached->options.cache - 1;
    uint64_t available = count_values_after(&cached->options, next);
    cached->reserved_count = wanted < available ? wanted : available;
    cached->reserved_from = sequence->heap.file;
    uint64_t last = (uint64_t)next + cached->reserved_count * (uint64_t)cached->options.increment;
    write_and_release(backend, page,
                      (SequenceState){.last_value = (int64_t)last, .is_called = true});
    return next;
}

int64_t sequence_next(Backend *backend, Arena *scratch, Oid oid, bool is_for_identity)
{
    const Relation *sequence = open_sequence(backend, scratch, oid, LOCK_ROW_EXCLUSIVE);
    CachedSequence *cached = load(backend, oid);
    if (!is_for_identity || !cached->options.is_identity) {
        require_any(backend, sequence, PRIVILEGE_USAGE | PRIVILEGE_UPDATE);
    }
    if (cached->reserved_count > 0 && cached->reserved_from == sequence->heap.file) {
        cached->reserved_count--;
        cached->current += cached->options.increment;
    } else {
        cached->current = take_values(backend, sequence, cached);
    }
    cached->has_current = true;
    backend->catalog->last_sequence = oid;
    return cached->current;
}

SequenceState sequence_select(Backend *backend, Arena *scratch, Oid oid)
{
    const Relation *relation = open_sequence(backend, scratch, oid, LOCK_ACCESS_SHARE);
    privileges_check(backend, relation, &(RequiredPrivileges){.privileges = PRIVILEGE_SELECT});
    return sequence_read(backend, relation->heap.file);
}

int64_t sequence_current(Backend *backend, Arena *scratch, Oid oid)
{
    const Relation *sequence = open_sequence(backend, scratch, oid, LOCK_ROW_EXCLUSIVE);
    CachedSequence *cached = load(backend, oid);
    require_any(backend, sequence, PRIVILEGE_USAGE | PRIVILEGE_SELECT);
    if (!cached->has_current) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "currval of sequence \"%s\" is not yet defined in this session",
                    sequence->name);
    }
    return cached->current;
}

int64_t sequence_last(Backend *backend, Arena *scratch)
{
    Oid oid = backend->catalog->last_sequence;
    if (catalog_find(backend, scratch, key_oid(SEQUENCE_BY_OID, oid)) == NULL) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "lastval is not yet defined in this session");
    }
    return sequence_current(backend, scratch, oid);
}

void sequence_set(Backend *backend, Arena *scratch, Oid oid, SequenceState state)
{
    const Relation *sequence = open_sequence(backend, scratch, oid, LOCK_ROW_EXCLUSIVE);
    CachedSequence *cached = load(backend, oid);
    require_any(backend, sequence, PRIVILEGE_UPDATE);
    const SequenceRow *options = &cached->options;
    if (state.last_value < options->minimum || state.last_value > options->maximum) {
        error_raise(backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "setval: value %" PRId64 " is out of bounds for sequence \"%s\" (%" PRId64
                    "..%" PRId64 ")",
                    state.last_value, sequence->name, options->minimum, options->maximum);
    }
    write_and_release(backend, latch_for_change(backend, sequence, "setval()"), state);
    cached->reserved_count = 0;
    if (state.is_called) {
        cached->current = state.last_value;
        cached->has_current = true;
    }
}
