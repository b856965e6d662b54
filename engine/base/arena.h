/*
 * arena.h: memory and resources that end together. In PostgreSQL: memory contexts and resource
 * owners. Nothing is freed piece by piece, so an error can unwind past any code without a leak.
 *
 * An arena belongs to one thread, and has one owner at a time: its parent, or those who pin it, or
 * whoever made or kept it. A reset runs the clean-ups newest first and only then frees the memory,
 * so a clean-up may read what was allocated before it. Any allocation may raise 53200, so register
 * a clean-up as soon as its resource is held; registering never raises, or the resource would leak.
 */
#pragma once

#include "engine/base/identifiers.h"

#include <stdarg.h>

typedef struct Arena Arena;
typedef void (*ArenaCleanup)(void *resource);

/* Its memory is charged to `backend`, which must outlast it: see memory_budget.h. May be NULL. */
Arena *arena_create(Backend *backend);
Backend *arena_backend(const Arena *arena);

/* An arena that is destroyed when `parent` is reset, unless it was destroyed or kept before. */
Arena *arena_create_child(Arena *parent);

/* A child inside its parent's memory, which costs no malloc. It cannot be destroyed or kept. */
Arena *arena_create_nested(Arena *parent);

/* Frees a child from its parent. Build in a child and keep it on success: errors leak nothing. */
void arena_keep(Arena *child);

/* Keeps `arena` until `owner` is reset. It is destroyed when the last owner that pins it is. */
void arena_pin(Arena *arena, Arena *owner);

/* Runs the clean-ups, newest first, destroys the children, and frees the memory for reuse. */
void arena_reset(Arena *arena);
void arena_destroy(Arena *arena);

/* Makes the arena the owner of a resource, such as a pin. Neither this nor `cleanup` raises. */
void arena_on_reset(Arena *arena, ArenaCleanup cleanup, void *resource);

/* Both align to 16 bytes. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_allocate_zeroed(Arena *arena, size_t size);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate_zeroed(arena, sizeof(Type)))
#define ARENA_NEW_ARRAY(arena, Type, count)                                                        \
    ((Type *)arena_allocate_zeroed(arena, sizeof(Type) * (size_t)(count)))

/* Returns `array`, or a larger copy of it, with room for one more element after `count`. */
void *arena_grow_array(Arena *arena, void *array, int count, int *capacity, size_t element_size);

void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_copy_string(Arena *arena, const char *string);
char *arena_copy_substring(Arena *arena, const char *start, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_FORMAT(2, 3);
char *arena_format_list(Arena *arena, const char *format, va_list arguments) PRINTF_FORMAT(2, 0);
