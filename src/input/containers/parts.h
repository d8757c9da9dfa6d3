/* What a container holds: code objects, and whatever else may be GPU code but cannot be read. The
 * latter are parts too, which fail when they are opened, so that nothing is dropped in silence. */
#ifndef WLS_INPUT_CONTAINERS_PARTS_H
#define WLS_INPUT_CONTAINERS_PARTS_H

#include "input/containers/unpack.h"
#include "isa/target.h"

typedef struct wls_part {
    const char *target_name; /* as the container spells it, "gfx90a:xnack-"; NULL if unknown */
    const char *member;      /* the archive member that it is in, or NULL */
    /* From 1, in file order. Parts share a bundle if they are one program for several chips. */
    uint32_t bundle;
    uint32_t order;  /* in which it was found */
    wls_bytes bytes; /* the code object, or the compressed stream that holds it */
    bool is_mapped;  /* whether those bytes are a file's pages, which can be handed back */
    const wls_packed *packed;
    uint64_t offset, size; /* within the unpacked stream */
    /* The library whose code a .kpack archive holds here; or, in a failure, whose code is sought.
     */
    const char *library;
    wls_status failure;
    const char *reason;
} wls_part;

typedef struct wls_parts {
    WLS_LIST(wls_part) list;
    uint32_t bundle_count;
    bool has_code_elsewhere; /* in a file that the caller opens separately */
} wls_parts;

/* One step of the search for parts. */
typedef struct wls_search {
    wls_arena *arena;
    wls_parts *parts;
    wls_error *error;
    const char *path;   /* of the file in hand; NULL in memory, where no reference is followed */
    const char *member; /* as in a part */
    bool is_mapped;
} wls_search;

/* Fills in where the part is. If the bytes are at hand and name a chip, that stands in for a
 * missing target name. */
void wls_add_part(const wls_search *search, wls_part part);
/* Adds a part that fails with that status, and with the search's error message. */
void wls_add_failure(const wls_search *search, wls_status failure);

static inline uint32_t wls_new_bundle(const wls_search *search)
{
    return ++search->parts->bundle_count;
}

/* Why these bytes, which stand for GPU code, are not yet machine code; NULL if they may be. */
const char *wls_describe_intermediate_code(wls_bytes bytes);

/* Keeps the parts that would run on `wanted`, or all if it has no processor. Orders them by
 * target, so that a thread's decoded encodings serve one part after another. */
wls_status wls_select_parts(wls_arena *arena, wls_parts *parts, const wls_target *wanted,
                            wls_error *error);

/* For people: "gfx90a, bundle 3 in gemm.o". NULL if there is nothing to say. */
const char *wls_part_name(wls_arena *arena, const wls_parts *parts, const wls_part *part);

/* The code object itself, unpacked if need be. Its memory goes when the arena is released. */
wls_status wls_read_part(wls_arena *arena, const wls_part *part, wls_bytes *object,
                         wls_error *error);

#endif
