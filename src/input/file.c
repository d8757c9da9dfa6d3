#include "input/file.h"

#include "input/input_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_BUFFER = 64 << 10,
    /* A smaller file is copied, so that it can be overwritten while it is open. */
    SMALLEST_MAPPED = 1 << 20,
};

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
    if (mapping->data)
        munmap((void *)mapping->data, mapping->size);
}

static wls_status cannot_read(const char *name, wls_error *error)
{
    return wls_fail(error, WLS_ERR_IO, "%s: cannot read it: %m", name);
}

/* Reads into an anonymous mapping, which can grow without a second copy. */
static wls_status read_stream(wls_bytes *mapping, int descriptor, const char *name, size_t *size,
                              wls_error *error)
{
    for (*size = 0;;) {
        if (*size > WLS_MAX_STREAM_BYTES)
            return wls_fail(error, WLS_ERR_LIMIT,
                            "%s: more than %" PRIu64 " MiB can be read only from a regular file",
                            name, WLS_MAX_STREAM_BYTES / WLS_MIB);
        if (*size == mapping->size) {
            size_t larger = WLS_MIN(WLS_MAX(2 * *size, FIRST_BUFFER), WLS_MAX_STREAM_BYTES + 1);
            void *data = mapping->data
                             ? mremap((void *)mapping->data, *size, larger, MREMAP_MAYMOVE)
                             : mmap(NULL, larger, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (data == MAP_FAILED)
                wls_out_of_memory();
            *mapping = (wls_bytes){data, larger};
        }
        ssize_t count = TEMP_FAILURE_RETRY(
            read(descriptor, (uint8_t *)mapping->data + *size, mapping->size - *size));
        if (count <= 0)
            return count == 0 ? WLS_OK : cannot_read(name, error);
        *size += (size_t)count;
    }
}

wls_status wls_read_descriptor(wls_arena *arena, int descriptor, const char *name, wls_file *file,
                               wls_error *error)
{
    wls_bytes *mapping = WLS_NEW(arena, wls_bytes);
    wls_arena_defer(arena, unmap, mapping);
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return cannot_read(name, error);
    if (S_ISREG(status.st_mode) && status.st_size >= SMALLEST_MAPPED &&
        lseek(descriptor, 0, SEEK_CUR) == 0) {
        void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (data == MAP_FAILED)
            return cannot_read(name, error);
        *mapping = (wls_bytes){data, (size_t)status.st_size};
        *file = (wls_file){*mapping, .mapped = true};
        return WLS_OK;
    }
    size_t size;
    WLS_TRY(read_stream(mapping, descriptor, name, &size, error));
    *file = (wls_file){.bytes = {mapping->data, size}};
    return WLS_OK;
}

typedef struct open_file {
    wls_arena *arena;
    int descriptor;
    const char *path;
    wls_file *file;
    wls_error *error;
} open_file;

static wls_status read_open_file(void *argument)
{
    const open_file *opened = argument;
    return wls_read_descriptor(opened->arena, opened->descriptor, opened->path, opened->file,
                               opened->error);
}

wls_status wls_read_file(wls_arena *arena, const char *path, wls_file *file, wls_error *error)
{
    open_file opened = {arena, open(path, O_RDONLY | O_CLOEXEC), path, file, error};
    if (opened.descriptor < 0)
        return cannot_read(path, error);
    /* Closed at once, not with the arena: a caller may hold thousands of files open. */
    wls_status status = wls_protect(read_open_file, &opened, error);
    close(opened.descriptor);
    return status;
}

void wls_release_pages(wls_bytes part)
{
    size_t before = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(part.data - before), before + part.size, MADV_DONTNEED);
}
