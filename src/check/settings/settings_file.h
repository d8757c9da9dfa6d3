/* Reads a `.waitless.yaml`. docs/settings.md has the format. */
#ifndef WLS_CHECK_SETTINGS_SETTINGS_FILE_H
#define WLS_CHECK_SETTINGS_SETTINGS_FILE_H

#include "check/settings/levels.h"
#include "input/input.h"
#include "input/patterns.h"

/* The file's top level, or one of its overrides. */
typedef struct wls_settings_section {
    wls_patterns paths, kernels; /* that it holds for; none means all */
    wls_input_options input;
    wls_rule_levels levels;
    const char *baseline; /* or NULL */
} wls_settings_section;

typedef struct wls_settings {
    const char *path;
    const char *directory; /* that holds it: absolute, with no link in it and a slash at its end */
    wls_patterns excluded;
    WLS_LIST(wls_settings_section) sections; /* the top level first; a later one wins */
} wls_settings;

/* Set the path and the directory first. Messages start with the path and the line. */
wls_status wls_parse_settings(wls_arena *arena, wls_text text, wls_settings *settings,
                              wls_error *error);

#endif
