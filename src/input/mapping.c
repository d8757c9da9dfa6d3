#include "input/mapping.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_descriptor(void *descriptor)
{
    close((int)(intptr_t)descriptor);
}

void wls_close_later(wls_arena *arena, int descriptor)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer only carries the number
    wls_arena_defer(arena, close_descriptor, (void *)(intptr_t)descriptor);
}

static void unmap(void *resource)
{
    const wls_bytes *mapping = resource;
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
}

static wls_bytes *new_mapping(wls_arena *arena)
{
    wls_bytes *mapping = WLS_NEW(arena, wls_bytes);
    mapping->data = (const uint8_t *)"";
    wls_arena_defer(arena, unmap, mapping);
    return mapping;
}

static bool fill_mapping(wls_bytes *mapping, int descriptor, wls_bytes *bytes)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return false;
    if (facts.st_size > 0) {
        void *data = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (data == MAP_FAILED)
            return false;
        *mapping = (wls_bytes){data, (size_t)facts.st_size};
    }
    *bytes = *mapping;
    return true;
}

bool wls_map_descriptor(wls_arena *arena, int descriptor, wls_bytes *bytes)
{
    return fill_mapping(new_mapping(arena), descriptor, bytes);
}

bool wls_map_path(wls_arena *arena, const char *path, size_t smallest, wls_bytes *bytes)
{
    /* Look before opening: opening a named pipe would take its writer away. */
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || (size_t)facts.st_size < smallest)
        return false;
    wls_note_read(path);
    wls_bytes *mapping = new_mapping(arena);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool mapped = fill_mapping(mapping, descriptor, bytes);
    close(descriptor);
    return mapped;
}

void wls_release_pages(wls_bytes part)
{
    size_t before = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(part.data - before), before + part.size, MADV_DONTNEED);
}

bool wls_write_whole(int descriptor, wls_bytes bytes)
{
    while (bytes.size > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size));
        if (count <= 0)
            return false;
        bytes = wls_bytes_after(bytes, (size_t)count);
    }
    return true;
}
