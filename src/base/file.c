#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    FIRST_READ = 64 << 10
};

static _Thread_local const wls_file_watcher *current_watcher;

const wls_file_watcher *wls_set_file_watcher(const wls_file_watcher *watcher)
{
    const wls_file_watcher *before = current_watcher;
    current_watcher = watcher;
    return before;
}

void wls_note_read(const char *path)
{
    if (current_watcher && current_watcher->note_read)
        current_watcher->note_read(current_watcher->user, path);
}

bool wls_is_separate_input(const char *path)
{
    return current_watcher && current_watcher->is_input &&
           current_watcher->is_input(current_watcher->user, path);
}

static void close_file(void *file)
{
    (void)fclose(file);
}

static wls_status fail_with_errno(const char *path, wls_error *error)
{
    char reason[128];
    return wls_fail(error, WLS_ERR_IO, "%s: %s", path, strerror_r(errno, reason, sizeof reason));
}

wls_status wls_read_file(wls_arena *arena, const char *path, size_t limit, wls_text *content,
                         wls_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file)
        return fail_with_errno(path, error);
    if (file != stdin)
        wls_arena_defer(arena, close_file, file);
    wls_note_read(path);
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return fail_with_errno(path, error);

    /* A pipe has no size, so read until a read falls short. */
    size_t expected = WLS_MAX((size_t)facts.st_size, WLS_MIN(limit, FIRST_READ));
    *content = (wls_text){"", 0};
    while (expected <= limit && content->size <= limit) {
        char *data = WLS_NEW_RAW(arena, char, expected + 1);
        memcpy(data, content->data, content->size);
        content->data = data;
        content->size += fread(data + content->size, 1, expected + 1 - content->size, file);
        if (content->size <= expected)
            return ferror(file) ? fail_with_errno(path, error) : WLS_OK;
        expected = WLS_MIN(expected * 2, limit);
    }
    return wls_fail(error, WLS_ERR_LIMIT, "%s: over the limit of %zu MiB", path, limit >> 20);
}
