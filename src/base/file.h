/* The contents of a file, for as long as the arena lives. */
#ifndef WLS_BASE_FILE_H
#define WLS_BASE_FILE_H

#include "base/text.h"

/* Whoever called the library may want to know of its files. Either function may be NULL. */
typedef struct wls_file_watcher {
    void (*note_read)(void *user, const char *path);
    bool (*is_input)(void *user, const char *path);
    void *user;
} wls_file_watcher;

/* Sets this thread's watcher, or NULL, and returns the one before. Each public function sets its
 * context's, so that no reader of files, however deep, can forget to tell it. */
const wls_file_watcher *wls_set_file_watcher(const wls_file_watcher *watcher);
/* For a file that is read in some other way than by wls_read_file(), as by llvm-mc. */
void wls_note_read(const char *path);
/* Whether the caller will open this file as an input of its own. */
bool wls_is_separate_input(const char *path);

/* Reads a file, or standard input if the path is "-". Messages start with the path. */
wls_status wls_read_file(wls_arena *arena, const char *path, size_t limit, wls_text *content,
                         wls_error *error);

#endif
