/* The shell-style patterns with which users pick kernels and files. */
#ifndef WLS_INPUT_PATTERNS_H
#define WLS_INPUT_PATTERNS_H

#include "base/text.h"

typedef WLS_LIST(const char *) wls_patterns;

/* Whether a pattern matches the path or a directory on it. `*` matches slashes too. A pattern may
 * start at any part of the path; but if `from_root`, one with a slash in it starts at the first. */
bool wls_matches_path(const wls_patterns *patterns, const char *path, bool from_root,
                      wls_arena *scratch);

/* `name` is the symbol demangled, which matches with or without its return type and parameters. */
bool wls_matches_kernel(const char *pattern, const char *symbol, const char *name,
                        wls_arena *scratch);

/* The patterns of --kernel. Each remembers whether it has matched, for all who share it. */
typedef WLS_LIST(struct wls_kernel_pattern *) wls_kernel_patterns;

void wls_add_kernel_pattern(wls_arena *arena, wls_kernel_patterns *patterns, const char *glob);
/* The copy may be used by another thread, and may outlive the original. */
void wls_share_kernel_patterns(wls_arena *arena, const wls_kernel_patterns *patterns,
                               wls_kernel_patterns *copy);
/* With no pattern, every function is selected. */
bool wls_is_selected(const wls_kernel_patterns *patterns, wls_arena *scratch, const char *symbol);
/* Fails, naming them, if some patterns have never matched. */
wls_status wls_confirm_kernel_patterns(const wls_kernel_patterns *patterns, wls_arena *scratch,
                                       wls_error *error);

#endif
