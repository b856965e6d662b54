/* page_change.c: turning changed bytes into one log record. In PostgreSQL: generic_xlog.c. */
#include "engine/storage/page.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/log.h"
#include "engine/storage/storage_state.h"

#include <string.h>

/* A page is tracked in small pieces, so any number of ranges fits, and neighbours merge. */
enum {
    PIECE_BYTES = sizeof(Page),
    PIECE_COUNT = PAGE_BYTES / PIECE_BYTES,
};

/* Redo makes the move, if there is one, and then writes the pieces as they were at the end. */
typedef struct ChangedPage {
    Page *page;
    PageStep move;
    uint64_t pieces[PIECE_COUNT / 64];
} ChangedPage;

void page_change_attach(Backend *backend)
{
    backend->storage->changed_pages =
        ARENA_NEW_ARRAY(backend->connection_arena, ChangedPage, BUFFER_MAX_LATCHES);
}

bool page_change_is_possible(Backend *backend)
{
    return backend->storage->log == NULL || log_make_room(backend->storage->log) == 0;
}

void page_change_begin(Backend *backend)
{
    BackendStorage *own = backend->storage;
    assert(!own->is_changing);
    int error = own->log != NULL ? log_make_room(own->log) : 0;
    if (UNLIKELY(error != 0)) {
        log_raise(backend, error);
    }
    own->is_changing = true;
}

static size_t offset_in(const Page *page, const void *start, UNUSED size_t length)
{
    size_t offset = (const char *)start - (const char *)page;
    assert(offset <= PAGE_BYTES && length <= PAGE_BYTES - offset);
    return offset;
}

static ChangedPage *find_changed_page(const BackendStorage *own, const Page *page)
{
    for (int i = 0; i < own->changed_page_count; i++) {
        if (own->changed_pages[i].page == page) {
            return &own->changed_pages[i];
        }
    }
    return NULL;
}

static ChangedPage *add_changed_page(BackendStorage *own, Page *page)
{
    ChangedPage *changed = &own->changed_pages[own->changed_page_count++];
    *changed = (ChangedPage){.page = page};
    return changed;
}

OUT_OF_LINE static void note_for_log(BackendStorage *own, Page *page, size_t offset, size_t length)
{
    ChangedPage *changed = find_changed_page(own, page);
    changed = changed != NULL ? changed : add_changed_page(own, page);
    size_t end = (offset + length + PIECE_BYTES - 1) / PIECE_BYTES;
    for (size_t piece = offset / PIECE_BYTES; piece < end; piece++) {
        changed->pieces[piece / 64] |= UINT64_C(1) << piece % 64;
    }
}

void page_change_note(Backend *backend, Page *page, const void *start, size_t length)
{
    BackendStorage *own = backend->storage;
    assert(own->is_changing);
    size_t offset = offset_in(page, start, length);
    buffer_pool_mark_dirty(buffer_pool_header(own->pool, page));
    if (own->log != NULL) {
        note_for_log(own, page, offset, length);
    }
}

void page_change_write(Backend *backend, Page *page, void *target, const void *bytes, size_t length)
{
    page_change_note(backend, page, target, length);
    memmove(target, bytes, length);
}

void page_change_move(Backend *backend, Page *page, void *target, const void *source, size_t length)
{
    BackendStorage *own = backend->storage;
    size_t length_to_log = length;
    if (own->log != NULL && find_changed_page(own, page) == NULL) {
        add_changed_page(own, page)->move = (PageStep){
            .kind = STEP_MOVE,
            .target = offset_in(page, target, length),
            .source = offset_in(page, source, length),
            .length = length,
        };
        length_to_log = 0;
    }
    page_change_note(backend, page, target, length_to_log);
    memmove(target, source, length);
}

static void log_step(const BackendStorage *own, const Page *page, PageStep step)
{
    BufferTag tag = atomic_load(&buffer_pool_header(own->pool, page)->tag);
    step.file = buffer_tag_file(tag);
    step.block = buffer_tag_block(tag);
    log_add(own->log, &step, sizeof(step));
    if (step.kind == STEP_WRITE) {
        log_add(own->log, (const char *)page + step.target, step.length);
    }
}

/* The first piece from `start` on that is marked, or is not. PIECE_COUNT if there is none. */
static int find_piece(const ChangedPage *changed, int start, bool is_marked)
{
    for (int piece = start; piece < PIECE_COUNT; piece += 64 - piece % 64) {
        uint64_t word = is_marked ? changed->pieces[piece / 64] : ~changed->pieces[piece / 64];
        if (word >> piece % 64 != 0) {
            return piece + __builtin_ctzll(word >> piece % 64);
        }
    }
    return PIECE_COUNT;
}

static void log_page(const BackendStorage *own, ChangedPage *changed)
{
    /*
     * A crash can tear any page that is written after a checkpoint began, so the first record for
     * it holds all of it. A page that has never changed was all zeros, and needs no image.
     */
    const Page *page = changed->page;
    if (log_predates_checkpoint(own->log, page->position)) {
        log_step(own, page, (PageStep){.kind = STEP_CLEAR});
        if (page->position != 0) {
            memset(changed->pieces, 0xFF, sizeof(changed->pieces));
        }
    } else if (changed->move.length > 0) {
        log_step(own, page, changed->move);
    }

    /* The first piece is the page's header, which redo fills in by itself. */
    int first = find_piece(changed, 1, true);
    while (first < PIECE_COUNT) {
        int end = find_piece(changed, first, false);
        PageStep write = {
            .kind = STEP_WRITE,
            .target = first * PIECE_BYTES,
            .length = (end - first) * PIECE_BYTES,
        };
        log_step(own, page, write);
        first = find_piece(changed, end, true);
    }
}

OUT_OF_LINE static void log_change(BackendStorage *own)
{
    log_begin_record(own->log);
    for (int i = 0; i < own->changed_page_count; i++) {
        log_page(own, &own->changed_pages[i]);
    }
    LogPosition end = log_end_record(own->log, RECORD_PAGE_CHANGE);
    for (int i = 0; i < own->changed_page_count; i++) {
        own->changed_pages[i].page->position = end;
    }
    own->changed_page_count = 0;
}

void page_change_end(Backend *backend)
{
    BackendStorage *own = backend->storage;
    assert(own->is_changing);
    own->is_changing = false;
    if (own->changed_page_count > 0) {
        log_change(own);
    }
}
