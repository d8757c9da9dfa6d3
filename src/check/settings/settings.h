/* Finds the `.waitless.yaml` that holds for a file, and works out what it says of that file and of
 * each function in it. The caller's own options always win. */
#ifndef WLS_CHECK_SETTINGS_SETTINGS_H
#define WLS_CHECK_SETTINGS_SETTINGS_H

#include "check/settings/settings_file.h"

/* The settings that one thread read last, since the next file mostly has the same. All zeros is
 * empty. */
typedef struct wls_settings_cache {
    struct wls_shared_settings *last;
} wls_settings_cache;

void wls_empty_settings_cache(wls_settings_cache *cache);

/* All zeros: the file has no settings. */
typedef struct wls_file_settings {
    const char *path; /* of the settings */
    bool is_excluded;
    const char *baseline;                            /* or NULL */
    WLS_LIST(const wls_settings_section *) sections; /* whose paths match; a later one wins */
    const wls_launch_options *own_launch;            /* the caller's */
} wls_file_settings;

/* `path` may be a directory, or name nothing yet. The result lasts as long as the arena. */
wls_status wls_find_settings(wls_arena *arena, wls_settings_cache *cache, const char *path,
                             wls_file_settings *found, wls_error *error);

/* Fills in what the caller's options leave open. They must last as long as the arena. */
void wls_add_file_settings(wls_arena *arena, wls_file_settings *settings,
                           wls_input_options *options);

typedef struct wls_function_settings {
    const wls_launch_options *launch; /* NULL if it is the same as its file's */
    wls_rule_levels levels;
} wls_function_settings;

wls_function_settings wls_settings_for_function(wls_arena *arena, const wls_file_settings *file,
                                                const char *symbol,
                                                const wls_rule_levels *own_levels);

#endif
