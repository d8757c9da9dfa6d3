#include "base/arena.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Under AddressSanitizer, unused arena memory is poisoned and allocations get a gap between them,
 * so that an overrun is caught as it would be with malloc. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define POISONING 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(POISONING)
#include <sanitizer/asan_interface.h>
enum {
    GAP = 16
};
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum {
    GAP = 0
};
#endif

enum {
    ALIGNMENT = 8,
    SMALLEST_CHUNK = 16 << 10,
    SMALL_ARENA = 256 << 10, /* doubles up to this, then grows by huge pages */
    HUGE_PAGE = 2 << 20,
    KEPT_BY_RESET = 16 << 20,
};

struct wls_arena_chunk {
    wls_arena_chunk *next;
    void *block; /* from malloc(); the chunk lies within it */
    size_t size;
    char data[];
};

struct wls_arena_cleanup {
    wls_arena_cleanup *next;
    void (*release)(void *);
    void *resource;
};

/* Where this thread goes when memory runs out. */
static _Thread_local jmp_buf *escape;

wls_status wls_protect(wls_status (*work)(void *), void *argument, wls_error *error)
{
    jmp_buf here;
    jmp_buf *outer = escape;
    if (setjmp(here)) {
        escape = outer;
        return wls_fail(error, WLS_ERR_NO_MEMORY, "out of memory");
    }
    escape = &here;
    wls_status status = work(argument);
    escape = outer;
    return status;
}

_Noreturn void wls_out_of_memory(void)
{
    if (!escape)
        abort(); /* only tests allocate outside wls_protect */
    longjmp(*escape, 1);
}

static wls_arena_chunk *take_spare(wls_arena *arena, size_t size)
{
    for (wls_arena_chunk **link = &arena->spares; *link; link = &(*link)->next) {
        wls_arena_chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    return NULL;
}

/* Touching new memory costs a fault for each page, a quarter of the time of a short run. So a
 * large chunk is made of huge pages where the system offers them. It is aligned by hand: glibc
 * seldom reuses a freed block from aligned_alloc(), and leak checkers cannot see into mmap()'s. */
static wls_arena_chunk *new_chunk(size_t size)
{
    size_t alignment = size >= SMALL_ARENA ? HUGE_PAGE : 1;
    size_t total = (sizeof(wls_arena_chunk) + size + alignment - 1) / alignment * alignment;
    char *block = malloc(total + alignment - 1);
    if (!block)
        return NULL;
    wls_arena_chunk *chunk = (void *)(block + -(uintptr_t)block % alignment);
    if (alignment == HUGE_PAGE)
        (void)madvise(chunk, total, MADV_HUGEPAGE);
    *chunk = (wls_arena_chunk){.block = block, .size = total - sizeof *chunk};
    ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
    return chunk;
}

static bool add_chunk(wls_arena *arena, size_t needed)
{
    wls_arena_chunk *chunk = take_spare(arena, needed);
    if (!chunk) {
        size_t size = arena->reserved < SMALL_ARENA ? WLS_MAX(arena->reserved, SMALLEST_CHUNK)
                                                    : HUGE_PAGE - sizeof *chunk;
        chunk = new_chunk(WLS_MAX(size, needed));
        if (!chunk)
            return false;
        arena->reserved += chunk->size;
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->data;
    arena->end = chunk->data + chunk->size;
    return true;
}

static inline void *try_allocate(wls_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    size_t padded = (bytes + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((!arena->next || padded > (size_t)(arena->end - arena->next)) && !add_chunk(arena, padded))
        return NULL;
    void *memory = arena->next;
    arena->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *wls_allocate_raw(wls_arena *arena, size_t count, size_t size)
{
    void *memory = try_allocate(arena, count, size);
    if (!memory)
        wls_out_of_memory();
    return memory;
}

void *wls_allocate(wls_arena *arena, size_t count, size_t size)
{
    return memset(wls_allocate_raw(arena, count, size), 0, count * size);
}

void *wls_duplicate(wls_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = wls_allocate_raw(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void *wls_grow(wls_arena *arena, const void *items, uint32_t *capacity, size_t size)
{
    if (*capacity > UINT32_MAX / 2)
        wls_out_of_memory();
    uint32_t larger = *capacity ? *capacity * 2 : 8;
    void *copy = wls_allocate_raw(arena, larger, size);
    if (*capacity)
        memcpy(copy, items, *capacity * size);
    *capacity = larger;
    return copy;
}

void *wls_reserve(wls_arena *arena, void *items, uint32_t count, uint32_t *capacity, uint32_t more,
                  size_t size)
{
    if (more <= *capacity - count)
        return items;
    uint64_t larger = 2 * ((uint64_t)count + more);
    if (larger > UINT32_MAX)
        wls_out_of_memory();
    void *copy = wls_allocate_raw(arena, larger, size);
    if (count)
        memcpy(copy, items, count * size);
    *capacity = (uint32_t)larger;
    return copy;
}

void wls_arena_defer(wls_arena *arena, void (*release)(void *), void *resource)
{
    wls_arena_cleanup *cleanup = try_allocate(arena, 1, sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        wls_out_of_memory();
    }
    *cleanup = (wls_arena_cleanup){arena->cleanups, release, resource};
    arena->cleanups = cleanup;
}

wls_arena_mark wls_arena_save(const wls_arena *arena)
{
    return (wls_arena_mark){arena->next, arena->end, arena->chunks, arena->cleanups};
}

void wls_arena_restore(wls_arena *arena, wls_arena_mark mark)
{
    for (; arena->cleanups != mark.cleanups; arena->cleanups = arena->cleanups->next)
        arena->cleanups->release(arena->cleanups->resource);
    while (arena->chunks != mark.chunks) {
        wls_arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        chunk->next = arena->spares;
        arena->spares = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
    }
    arena->next = mark.next;
    arena->end = mark.end;
    if (mark.next)
        ASAN_POISON_MEMORY_REGION(mark.next, (size_t)(mark.end - mark.next));
}

void wls_arena_reset(wls_arena *arena)
{
    if (arena->reserved > KEPT_BY_RESET)
        wls_arena_free(arena);
    else
        wls_arena_restore(arena, (wls_arena_mark){0});
}

void wls_arena_free(wls_arena *arena)
{
    wls_arena_restore(arena, (wls_arena_mark){0});
    while (arena->spares) {
        wls_arena_chunk *chunk = arena->spares;
        arena->spares = chunk->next;
        free(chunk->block);
    }
    arena->reserved = 0;
}

static void free_arena(void *arena)
{
    wls_arena_free(arena);
}

void wls_free_later(wls_arena *arena, wls_arena *inner)
{
    wls_arena_defer(arena, free_arena, inner);
}
