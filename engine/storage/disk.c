/* disk.c: relation files on disk, behind a few open descriptors. In PostgreSQL: md.c and fd.c. */
#include "engine/storage/disk.h"

#include "engine/storage/storage_state.h"
#include "engine/storage/sync_queue.h"
#include "engine/storage/system_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* Few, since one process may hold many engines, and only a miss in the buffer pool needs one. */
enum {
    OPEN_SEGMENT_COUNT = 17
};

/* A segment has one possible slot, and pushes out whichever is there. */
typedef struct OpenSegment {
    pthread_mutex_t mutex; /* Held while the descriptor is in use. */
    Segment segment;
    int descriptor; /* Negative if none is open. */
} OpenSegment;

static void close_slot(void *resource)
{
    OpenSegment *slot = resource;
    if (slot->descriptor >= 0) {
        close(slot->descriptor);
        slot->descriptor = -1;
    }
}

void disk_start(Backend *boot)
{
    OpenSegment *slots = ARENA_NEW_ARRAY(boot->engine->arena, OpenSegment, OPEN_SEGMENT_COUNT);
    for (int i = 0; i < OPEN_SEGMENT_COUNT; i++) {
        pthread_mutex_init(&slots[i].mutex, NULL);
        slots[i].descriptor = -1;
        arena_on_reset(boot->engine->arena, close_slot, &slots[i]);
    }
    boot->engine->storage->open_segments = slots;
}

FileName disk_segment_name(Segment segment)
{
    FileName name;
    if (segment.number == 0) {
        snprintf(name.text, sizeof(name.text), "base/%u", segment.file);
    } else {
        snprintf(name.text, sizeof(name.text), "base/%u.%u", segment.file, segment.number);
    }
    return name;
}

static Segment segment_of(FileNumber file, BlockNumber block)
{
    return (Segment){.file = file, .number = block / BLOCKS_PER_SEGMENT};
}

static off_t offset_of(BlockNumber block)
{
    return (off_t)(block % BLOCKS_PER_SEGMENT) * PAGE_BYTES;
}

/* Returns the slot with its mutex held, or NULL with errno set. */
static OpenSegment *borrow(const Engine *engine, Segment segment, int flags)
{
    OpenSegment *slots = engine->storage->open_segments;
    OpenSegment *slot = &slots[(segment.file + segment.number) % OPEN_SEGMENT_COUNT];
    pthread_mutex_lock(&slot->mutex);
    if (slot->segment.file != segment.file || slot->segment.number != segment.number) {
        close_slot(slot);
    }
    if (slot->descriptor < 0) {
        slot->segment = segment;
        slot->descriptor =
            system_file_open(engine, disk_segment_name(segment).text, O_RDWR | flags);
    }
    if (slot->descriptor < 0) {
        pthread_mutex_unlock(&slot->mutex);
        return NULL;
    }
    return slot;
}

/* It covers the page's address too, so a page that lands in the wrong place is caught. */
static uint64_t checksum_of(FileNumber file, BlockNumber block, const Page *page)
{
    uint64_t address = (uint64_t)file << 32 | block;
    return XXH3_64bits_withSeed(page + 1, PAGE_BYTES - sizeof(Page), address) ^ page->position;
}

int disk_read(Backend *backend, FileNumber file, BlockNumber block, Page *page)
{
    OpenSegment *slot = borrow(backend->engine, segment_of(file, block), 0);
    if (slot == NULL) {
        return errno;
    }
    ssize_t length = system_file_read(slot->descriptor, page, PAGE_BYTES, offset_of(block));
    int error = length < 0 ? errno : 0;
    pthread_mutex_unlock(&slot->mutex);

    backend_count(backend, COUNTER_PAGES_READ, 1);
    if (error == 0 && (length < PAGE_BYTES || page->checksum != checksum_of(file, block, page))) {
        return DISK_DAMAGED;
    }
    return error;
}

int disk_write(Backend *backend, FileNumber file, BlockNumber block, const Page *page)
{
    /* Others may be reading the page, so the checksum goes into a copy. */
    union {
        Page page;
        char bytes[PAGE_BYTES];
    } copy;
    memcpy(copy.bytes, page, PAGE_BYTES);
    copy.page.checksum = checksum_of(file, block, page);

    OpenSegment *slot = borrow(backend->engine, segment_of(file, block), O_CREAT);
    if (slot == NULL) {
        return errno;
    }
    int error = system_file_write(slot->descriptor, copy.bytes, PAGE_BYTES, offset_of(block));
    pthread_mutex_unlock(&slot->mutex);
    return error != 0 ? error : sync_queue_request_sync(backend, segment_of(file, block));
}

static int grow(int descriptor, off_t offset, off_t length)
{
    /* The kernel places written bytes only later, so a small file that soon goes costs no I/O. */
    static const char zeros[8 * PAGE_BYTES];
    if (length <= (off_t)sizeof(zeros)) {
        return system_file_write(descriptor, zeros, length, offset);
    }
    int error;
    do {
        error = posix_fallocate(descriptor, offset, length);
    } while (error == EINTR);
    return error;
}

int disk_allocate(Backend *backend, FileNumber file, BlockNumber first, BlockNumber count)
{
    OpenSegment *slot = borrow(backend->engine, segment_of(file, first), O_CREAT);
    if (slot == NULL) {
        return errno;
    }
    int error = grow(slot->descriptor, offset_of(first), (off_t)count * PAGE_BYTES);
    pthread_mutex_unlock(&slot->mutex);
    return error != 0 ? error : sync_queue_request_sync(backend, segment_of(file, first));
}

void disk_discard(Backend *backend, FileNumber file, BlockNumber block_count)
{
    if (block_count == 0) {
        return;
    }
    Segment last = segment_of(file, block_count - 1);
    sync_queue_request(backend, SYNC_REQUEST_FORGET, last);

    for (Segment segment = {.file = file}; segment.number <= last.number; segment.number++) {
        OpenSegment *slot = borrow(backend->engine, segment, 0);
        if (slot != NULL) {
            /* If this fails, the space merely stays in use until the unlink. */
            UNUSED int result = ftruncate(slot->descriptor, 0);
            close_slot(slot);
            pthread_mutex_unlock(&slot->mutex);
        }
        sync_queue_request(backend, SYNC_REQUEST_UNLINK, segment);
    }
}

void disk_raise(Backend *backend, int error, const char *action, FileNumber file, BlockNumber block)
{
    FileName name = disk_segment_name(segment_of(file, block));
    if (error != DISK_DAMAGED) {
        const char *attempt = arena_format(backend->arena, "%s block %u in file", action, block);
        system_file_raise(backend, error, attempt, name.text);
    }
    ErrorReport report = {
        .sqlstate = SQLSTATE_DATA_CORRUPTED,
        .message = arena_format(backend->arena, "invalid page in block %u of relation \"%s\"",
                                block, name.text),
        .detail = "The page is damaged: it is cut short or does not match its checksum.",
    };
    error_raise_report(backend, &report);
}
