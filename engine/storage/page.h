/* page.h: what every page has in common, and how pages change. In PostgreSQL: generic_xlog.c. */
#pragma once

#include "engine/base/backend.h"

enum {
    PAGE_BYTES = 8192,
    BUFFER_MAX_LATCHES = 32, /* Held by one connection at a time. */
};

/* Of the short locks on a page: see buffer.h. In PostgreSQL: content locks. */
typedef enum LatchMode {
    LATCH_SHARED,
    LATCH_EXCLUSIVE,
} LatchMode;

/* A place in the redo log, in bytes. In PostgreSQL: an LSN. */
typedef uint64_t LogPosition;

/*
 * The first bytes of every page, which belong to storage/. Make it the first member of a page's own
 * struct. Pages are aligned to 64 bytes.
 */
typedef struct Page {
    LogPosition position; /* The end of the last record that changed the page. */
    uint64_t checksum;
} Page;

/*
 * Every write to a page lies between a begin and an end, with the page latched exclusively until
 * after the end. A crash keeps all of the change or none, over however many pages. Begin may raise
 * (the disk is full); nothing may raise from there to the end. Changes do not nest.
 */
void page_change_begin(Backend *backend);
void page_change_end(Backend *backend);

/* False while the log cannot be written. A reader then leaves its tidying for later. */
bool page_change_is_possible(Backend *backend);

/* Declares bytes that this change writes in place, before or after it does. Ranges may overlap. */
void page_change_note(Backend *backend, Page *page, const void *start, size_t length);

/* memmove to `target`, which lies in `page`, and a note of it. */
void page_change_write(Backend *backend, Page *page, void *target, const void *bytes,
                       size_t length);

/* memmove within the page. As the first step on its page, it logs only where and how much. */
void page_change_move(Backend *backend, Page *page, void *target, const void *source,
                      size_t length);
