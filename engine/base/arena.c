#include "engine/base/arena.h"

#include "engine/base/backend.h"

#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <utlist.h>

/* Under the address sanitizer, touching memory that is not handed out is a fault. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

/* A test builds this file with 0, so that it can make each allocation fail in turn. */
#ifndef ARENA_SHARES_BLOCKS
#define ARENA_SHARES_BLOCKS 1
#endif

enum {
    ALIGNMENT = 16,
    FIRST_SPACE_SIZE = 256,
    SMALLEST_BLOCK_SIZE = 1024,
    /* Large enough that a preset's execution over 1000 leaves gives no pages back to the kernel. */
    LARGEST_BLOCK_SIZE = 4 * 1024 * 1024,
};

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    alignas(ALIGNMENT) char space[];
} ArenaBlock;

typedef struct Cleanup {
    ArenaCleanup run;
    void *resource;
    struct Cleanup *prev; /* utlist's names. */
    struct Cleanup *next;
} Cleanup;

struct Arena {
    char *start; /* Of the space that is being handed out. */
    char *free;
    char *end;
    Cleanup *cleanups;
    ArenaBlock *current; /* It outlives a reset, so a steady load soon needs no malloc. */
    ArenaBlock *retired;
    Backend *backend;
    Arena *parent;
    Cleanup in_parent;
    int pin_count;
    alignas(ALIGNMENT) char first_space[FIRST_SPACE_SIZE];
};

static void free_block(const Arena *arena, ArenaBlock *block)
{
    memory_free(arena->backend, block, sizeof(ArenaBlock) + block->size);
}

static void start_on(Arena *arena, char *space, size_t size)
{
    arena->start = space;
    arena->free = space;
    arena->end = space + size;
    ASAN_POISON_MEMORY_REGION(space, size);
}

static Arena *initialize(Arena *arena, Backend *backend)
{
    memset(arena, 0, offsetof(Arena, first_space));
    arena->backend = backend;
    start_on(arena, arena->first_space, FIRST_SPACE_SIZE);
    return arena;
}

static void adopt(Arena *parent, Arena *child, ArenaCleanup end_child)
{
    child->parent = parent;
    child->in_parent = (Cleanup){.run = end_child, .resource = child};
    DL_PREPEND(parent->cleanups, &child->in_parent);
}

static void end_nested(void *resource)
{
    Arena *arena = resource;
    arena_reset(arena);
    if (arena->current != NULL) {
        free_block(arena, arena->current);
    }
}

static void end_child(void *resource)
{
    Arena *arena = resource;
    end_nested(arena);
    memory_free(arena->backend, arena, sizeof(Arena));
}

Arena *arena_create(Backend *backend)
{
    return initialize(memory_allocate(backend, sizeof(Arena)), backend);
}

Arena *arena_create_child(Arena *parent)
{
    Arena *child = arena_create(parent->backend);
    adopt(parent, child, end_child);
    return child;
}

Arena *arena_create_nested(Arena *parent)
{
    Arena *child = initialize(arena_allocate(parent, sizeof(Arena)), parent->backend);
    adopt(parent, child, end_nested);
    return child;
}

Backend *arena_backend(const Arena *arena)
{
    return arena->backend;
}

void arena_keep(Arena *child)
{
    assert(child->in_parent.run != end_nested); /* Its memory is its parent's. */
    if (child->parent != NULL) {
        DL_DELETE(child->parent->cleanups, &child->in_parent);
        child->parent = NULL;
    }
}

static void unpin(void *resource)
{
    Arena *arena = resource;
    assert(arena->pin_count > 0);
    if (--arena->pin_count == 0) {
        arena_destroy(arena);
    }
}

void arena_pin(Arena *arena, Arena *owner)
{
    arena_on_reset(owner, unpin, arena);
    arena->pin_count++;
    arena_keep(arena);
}

OUT_OF_LINE static void release_all(Arena *arena)
{
    while (arena->cleanups != NULL) {
        Cleanup *newest = arena->cleanups;
        DL_DELETE(arena->cleanups, newest);
        newest->run(newest->resource);
    }
    while (arena->retired != NULL) {
        ArenaBlock *block = arena->retired;
        arena->retired = block->older;
        free_block(arena, block);
    }
}

/* Most resets are of a row's arena, which holds no resource and has not outgrown its space. */
void arena_reset(Arena *arena)
{
    if (arena->cleanups != NULL || arena->retired != NULL) {
        release_all(arena);
    }
    arena->free = arena->start;
    ASAN_POISON_MEMORY_REGION(arena->start, arena->end - arena->start);
}

void arena_destroy(Arena *arena)
{
    assert(arena->pin_count == 0);
    arena_keep(arena);
    end_child(arena);
}

static bool has_room(const Arena *arena, size_t size)
{
    return ARENA_SHARES_BLOCKS && size <= (size_t)(arena->end - arena->free);
}

OUT_OF_LINE static void *allocate_without_refusal(Arena *arena, size_t size)
{
    if (arena->backend == NULL || arena->backend->memory.is_critical) {
        return arena_allocate(arena, size);
    }
    arena->backend->memory.is_critical = true;
    void *memory = arena_allocate(arena, size);
    arena->backend->memory.is_critical = false;
    return memory;
}

void arena_on_reset(Arena *arena, ArenaCleanup cleanup, void *resource)
{
    Cleanup *entry = has_room(arena, sizeof(Cleanup))
                         ? arena_allocate(arena, sizeof(Cleanup))
                         : allocate_without_refusal(arena, sizeof(Cleanup));
    entry->run = cleanup;
    entry->resource = resource;
    DL_PREPEND(arena->cleanups, entry);
}

static ArenaBlock *create_block(Arena *arena, size_t size)
{
    ArenaBlock *block = memory_allocate(arena->backend, sizeof(ArenaBlock) + size);
    block->size = size;
    return block;
}

static void retire(Arena *arena, ArenaBlock *block)
{
    block->older = arena->retired;
    arena->retired = block;
}

/* Each connection keeps a few blocks between statements, and all those must fit the budget. */
static size_t largest_block_size(const Arena *arena)
{
    if (arena->backend == NULL || !arena->backend->memory.is_client) {
        return LARGEST_BLOCK_SIZE;
    }
    int64_t share = arena->backend->engine->memory.limit / 4096;
    if (share > LARGEST_BLOCK_SIZE) {
        return LARGEST_BLOCK_SIZE;
    }
    return share < SMALLEST_BLOCK_SIZE ? SMALLEST_BLOCK_SIZE : share;
}

OUT_OF_LINE static void *allocate_in_new_block(Arena *arena, size_t size)
{
    size_t largest = largest_block_size(arena);
    if (!ARENA_SHARES_BLOCKS || size > largest / 4) {
        retire(arena, create_block(arena, size));
        return arena->retired->space;
    }

    size_t block_size = arena->current == NULL ? SMALLEST_BLOCK_SIZE : arena->current->size * 2;
    while (block_size < size + ALIGNMENT) {
        block_size *= 2;
    }
    ArenaBlock *block = create_block(arena, block_size < largest ? block_size : largest);
    if (arena->current != NULL) {
        retire(arena, arena->current);
    }
    arena->current = block;
    start_on(arena, block->space, block->size);
    return arena_allocate(arena, size);
}

/* It is a few instructions, and a call would double them. Link-time optimization inlines it. */
__attribute__((always_inline)) inline void *arena_allocate(Arena *arena, size_t size)
{
    size_t rounded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (UNLIKELY(!has_room(arena, rounded))) {
        return allocate_in_new_block(arena, size);
    }
    void *memory = arena->free;
    arena->free += rounded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_allocate_zeroed(Arena *arena, size_t size)
{
    return memset(arena_allocate(arena, size), 0, size);
}

void *arena_grow_array(Arena *arena, void *array, int count, int *capacity, size_t element_size)
{
    if (count < *capacity) {
        return array;
    }
    if (count > INT_MAX / 2) {
        memory_raise(arena->backend);
    }
    int larger = count < 4 ? 4 : count * 2;
    void *grown = arena_allocate(arena, larger * element_size);
    *capacity = larger;
    return count == 0 ? grown : memcpy(grown, array, count * element_size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size == 0 ? copy : memcpy(copy, bytes, size);
}

char *arena_copy_string(Arena *arena, const char *string)
{
    return arena_copy(arena, string, strlen(string) + 1);
}

char *arena_copy_substring(Arena *arena, const char *start, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    copy[length] = '\0';
    return length == 0 ? copy : memcpy(copy, start, length);
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments)
{
    va_list for_measuring;
    va_copy(for_measuring, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, for_measuring) + 1;
    va_end(for_measuring);

    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}
