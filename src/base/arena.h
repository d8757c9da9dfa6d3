/* Arenas: memory that is handed out piece by piece and released all at once.
 *
 * An allocation never returns NULL. When memory runs out it unwinds to the nearest wls_protect(),
 * which every public function sets up, so passes need no checks. In return, anything that is not
 * arena memory (a descriptor, a mapping, another library's handle) must be given to
 * wls_arena_defer() before the next allocation, or it would leak on that way out. */
#ifndef WLS_BASE_ARENA_H
#define WLS_BASE_ARENA_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct wls_arena_chunk wls_arena_chunk;
typedef struct wls_arena_cleanup wls_arena_cleanup;

/* All zeros is an empty arena. */
typedef struct wls_arena {
    char *next, *end;
    wls_arena_chunk *chunks;
    wls_arena_chunk *spares; /* released by a restore, and used again before asking for more */
    wls_arena_cleanup *cleanups;
    size_t reserved; /* bytes held from the system, spares included */
} wls_arena;

typedef struct wls_arena_mark {
    char *next, *end;
    wls_arena_chunk *chunks;
    wls_arena_cleanup *cleanups;
} wls_arena_mark;

/* Room for `count` items of `size` bytes, aligned to 8: zeroed, or as it is. */
void *wls_allocate(wls_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *wls_allocate_raw(wls_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *wls_duplicate(wls_arena *arena, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

#define WLS_NEW(arena, type) ((type *)wls_allocate(arena, 1, sizeof(type)))
#define WLS_NEW_ARRAY(arena, type, count) ((type *)wls_allocate(arena, count, sizeof(type)))
#define WLS_NEW_RAW(arena, type, count) ((type *)wls_allocate_raw(arena, count, sizeof(type)))
#define WLS_COPY(arena, type, items, count)                                                        \
    ((type *)wls_duplicate(arena, items, count, sizeof(type)))

/* A growing array; all zeros is empty. Growing moves the items, so hold indices, not pointers. */
#define WLS_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Appends the value given last. `list` is a pointer and is evaluated more than once. */
#define WLS_PUSH(arena, list, ...)                                                                 \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items =                                                                        \
                wls_grow(arena, (list)->items, &(list)->capacity, sizeof(*(list)->items));         \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* Makes room for `more` items after those that the list has. */
#define WLS_RESERVE(arena, list, more)                                                             \
    ((list)->items = wls_reserve(arena, (list)->items, (list)->count, &(list)->capacity, more,     \
                                 sizeof(*(list)->items)))

#define WLS_SORT(list, compare)                                                                    \
    ((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) : (void)0)

/* Returns a copy of a full array with twice the capacity. */
void *wls_grow(wls_arena *arena, const void *items, uint32_t *capacity, size_t size)
    __attribute__((returns_nonnull));

void *wls_reserve(wls_arena *arena, void *items, uint32_t count, uint32_t *capacity, uint32_t more,
                  size_t size);

/* Calls release(resource) when the arena is restored to an earlier mark or freed, latest first.
 * If this call itself runs out of memory, it releases the resource before unwinding. */
void wls_arena_defer(wls_arena *arena, void (*release)(void *), void *resource);
/* Frees `inner` in the same way. */
void wls_free_later(wls_arena *arena, wls_arena *inner);

wls_arena_mark wls_arena_save(const wls_arena *arena);
void wls_arena_restore(wls_arena *arena, wls_arena_mark mark);
/* Empties the arena, and keeps some of its memory for the next use. */
void wls_arena_reset(wls_arena *arena);
void wls_arena_free(wls_arena *arena);

/* Runs work(argument) and returns its status, or WLS_ERR_NO_MEMORY if memory ran out in it. */
wls_status wls_protect(wls_status (*work)(void *), void *argument, wls_error *error);
/* Unwinds as a failed allocation does; for when another library reports one. */
_Noreturn void wls_out_of_memory(void);

#endif
