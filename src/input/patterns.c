#include "input/patterns.h"

#include "input/input.h"

#include <fnmatch.h>
#include <stdatomic.h>

typedef struct wls_kernel_pattern {
    atomic_uint owners;
    atomic_bool has_matched;
    char glob[];
} kernel_pattern;

static bool matches_path(wls_text pattern, const char *path, bool from_root, wls_arena *scratch)
{
    while (pattern.size > 1 && pattern.data[pattern.size - 1] == '/')
        pattern.size--;
    bool starts_anywhere = !from_root || !memchr(pattern.data, '/', pattern.size) ||
                           wls_text_starts_with(pattern, "**/");
    if (wls_text_starts_with(pattern, "**/") || wls_text_starts_with(pattern, "./") ||
        (from_root && wls_text_starts_with(pattern, "/")))
        pattern = wls_text_after(pattern, strcspn(pattern.data, "/") + 1);
    const char *glob = wls_string(scratch, pattern);
    /* A double star between two slashes stands for any directories, or for none. */
    const char *stars = strstr(glob, "/**/");
    const char *direct =
        stars ? wls_format(scratch, "%.*s%s", (int)(stars - glob), glob, stars + strlen("/**"))
              : NULL;
    for (const char *part = path;; part++) {
        if (fnmatch(glob, part, FNM_LEADING_DIR) == 0 ||
            (direct && fnmatch(direct, part, FNM_LEADING_DIR) == 0))
            return true;
        part = starts_anywhere ? strchr(part, '/') : NULL;
        if (!part)
            return false;
    }
}

bool wls_matches_path(const wls_patterns *patterns, const char *path, bool from_root,
                      wls_arena *scratch)
{
    bool matches = false;
    wls_arena_mark mark = wls_arena_save(scratch);
    for (uint32_t i = 0; i < patterns->count && !matches; i++)
        matches = matches_path(wls_text_of(patterns->items[i]), path, from_root, scratch);
    wls_arena_restore(scratch, mark);
    return matches;
}

bool wls_matches_kernel(const char *pattern, const char *symbol, const char *name,
                        wls_arena *scratch)
{
    return fnmatch(pattern, symbol, 0) == 0 || strcmp(pattern, name) == 0 ||
           fnmatch(pattern, name, 0) == 0 ||
           fnmatch(wls_format(scratch, "%s[(<]*", pattern), name, 0) == 0 ||
           fnmatch(wls_format(scratch, "void %s[(<]*", pattern), name, 0) == 0;
}

static void release_pattern(void *resource)
{
    kernel_pattern *pattern = resource;
    if (--pattern->owners == 0)
        free(pattern);
}

static void hold_pattern(wls_arena *arena, wls_kernel_patterns *patterns, kernel_pattern *pattern)
{
    pattern->owners++;
    wls_arena_defer(arena, release_pattern, pattern);
    WLS_PUSH(arena, patterns, pattern);
}

void wls_add_kernel_pattern(wls_arena *arena, wls_kernel_patterns *patterns, const char *glob)
{
    size_t size = strlen(glob) + 1;
    kernel_pattern *pattern = calloc(1, sizeof *pattern + size);
    if (!pattern)
        wls_out_of_memory();
    memcpy(pattern->glob, glob, size);
    hold_pattern(arena, patterns, pattern);
}

void wls_share_kernel_patterns(wls_arena *arena, const wls_kernel_patterns *patterns,
                               wls_kernel_patterns *copy)
{
    for (uint32_t i = 0; i < patterns->count; i++)
        hold_pattern(arena, copy, patterns->items[i]);
}

bool wls_is_selected(const wls_kernel_patterns *patterns, wls_arena *scratch, const char *symbol)
{
    if (patterns->count == 0)
        return true;
    bool selected = false;
    wls_arena_mark mark = wls_arena_save(scratch);
    const char *name = wls_demangle(scratch, symbol);
    for (uint32_t i = 0; i < patterns->count; i++) {
        kernel_pattern *pattern = patterns->items[i];
        bool matters = !selected || !pattern->has_matched;
        if (matters && wls_matches_kernel(pattern->glob, symbol, name, scratch)) {
            pattern->has_matched = true;
            selected = true;
        }
    }
    wls_arena_restore(scratch, mark);
    return selected;
}

wls_status wls_confirm_kernel_patterns(const wls_kernel_patterns *patterns, wls_arena *scratch,
                                       wls_error *error)
{
    wls_builder unmatched = {.arena = scratch};
    for (uint32_t i = 0; i < patterns->count; i++)
        if (!patterns->items[i]->has_matched)
            wls_appendf(&unmatched, "%s`%s`", unmatched.size ? " or " : "",
                        patterns->items[i]->glob);
    if (unmatched.size == 0)
        return WLS_OK;
    return wls_fail(error, WLS_ERR_USAGE,
                    "no function matches --kernel %s; `waitless list` shows the names",
                    wls_built(&unmatched));
}
