/* Turns a draft into the least changes to the source text that produce it. */
#ifndef WLS_REWRITE_SPLICE_H
#define WLS_REWRITE_SPLICE_H

#include "rewrite/statement.h"

/* Replaces `size` bytes at `offset` with `text`. */
typedef struct wls_splice {
    size_t offset, size;
    wls_text text;
} wls_splice;

/* One instruction added, changed or removed, for the summary. */
typedef struct wls_change {
    uint32_t line;
    wls_side side;
    const char *old_text, *new_text; /* either may be NULL */
    int32_t growth;                  /* in bytes */
    wls_reason reason;
} wls_change;

/* Each splice makes the change with its index. They are in the order of the text, and do not
 * overlap. */
typedef struct wls_patch {
    WLS_LIST(wls_splice) splices;
    WLS_LIST(wls_change) changes;
} wls_patch;

/* Appends to the patch, with everything copied into `keep`. */
void wls_splice_draft(const wls_lines *lines, const wls_function *original, const wls_draft *draft,
                      wls_arena *keep, wls_arena *scratch, wls_patch *patch);

/* Appends the bytes of `text` from `from` to `to`, with the splices (which lie within) made. */
void wls_append_spliced(wls_builder *builder, wls_text text, size_t from, size_t to,
                        const wls_splice *splices, uint32_t count);

#endif
