#include "guard.h"

#include "identities.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct file_guard {
    pthread_mutex_t lock;
    identity_set inputs, read;
};

static bool identify(const char *path, struct stat *file)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, file) : stat(path, file)) == 0;
}

static void add_path(struct file_guard *guard, identity_set *set, const char *path)
{
    struct stat file;
    if (!identify(path, &file))
        return;
    pthread_mutex_lock(&guard->lock);
    add_identity(set, &file);
    pthread_mutex_unlock(&guard->lock);
}

static bool has_path(struct file_guard *guard, const identity_set *set, const char *path)
{
    struct stat file;
    pthread_mutex_lock(&guard->lock);
    bool found = identify(path, &file) && has_identity(set, &file);
    pthread_mutex_unlock(&guard->lock);
    return found;
}

static void note_read(void *user, const char *path)
{
    struct file_guard *guard = user;
    add_path(guard, &guard->read, path);
}

static bool is_input(void *user, const char *path)
{
    struct file_guard *guard = user;
    return has_path(guard, &guard->inputs, path);
}

void watch_files(invocation *call)
{
    call->guard = allocated(calloc(1, sizeof *call->guard));
    pthread_mutex_init(&call->guard->lock, NULL);
    waitless_watch_files(call->context, note_read, is_input, call->guard);
}

void stop_watching_files(invocation *call)
{
    waitless_watch_files(call->context, NULL, NULL, NULL);
    free_identities(&call->guard->inputs);
    free_identities(&call->guard->read);
    pthread_mutex_destroy(&call->guard->lock);
    free(call->guard);
}

void note_input(const invocation *call, const char *path)
{
    add_path(call->guard, &call->guard->inputs, path);
}

static bool is_argument(const invocation *call, size_t index, const char *path)
{
    struct stat input, output;
    return identify(call->paths[index], &input) && stat(path, &output) == 0 &&
           is_same_file(&input, &output);
}

bool is_first_input(const invocation *call, const char *path)
{
    return path && strcmp(path, "-") != 0 && is_argument(call, 0, path);
}

/* Only a regular file has contents to lose. */
static bool is_replaced(const char *path)
{
    struct stat file;
    return path && strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool spares_inputs(const invocation *call, const char *path)
{
    bool was_read = has_path(call->guard, &call->guard->read, path);
    for (size_t i = 0; i < call->path_count && !was_read; i++)
        was_read = is_argument(call, i, path);
    if (was_read)
        complain("%s is an input, and the output would overwrite it; name another file", path);
    return !was_read;
}

bool may_write_report(const invocation *call, const char *path)
{
    if (!is_replaced(path))
        return true;
    if (!spares_inputs(call, path))
        return false;
    if (!waitless_holds_code(path))
        return true;
    complain("%s holds code, and the report would overwrite it; name another file, or delete "
             "this one first",
             path);
    return false;
}

/* No text has a NUL byte, and the header of every object, library and archive has. */
static bool is_binary(const char *path)
{
    char start[256];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    return memchr(start, '\0', size) != NULL;
}

static bool is_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size == 0;
}

bool may_write_code(const invocation *call, const char *path, bool is_object)
{
    if (!is_replaced(path) || (call->subcommand->edits_its_input && is_first_input(call, path)))
        return true;
    if (!spares_inputs(call, path))
        return false;
    if (is_empty(path) || is_binary(path) == is_object || !waitless_holds_code(path))
        return true;
    complain("%s holds %s, and %s would overwrite it; name another file, or delete this one first",
             path, is_object ? "source" : "machine code", is_object ? "a code object" : "source");
    return false;
}
