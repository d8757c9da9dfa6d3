/* Finds the code objects in a binary: an offload bundle, or a host program, object, library or
 * archive that embeds bundles or code objects. Reads only headers, and needs no LLVM. */
#ifndef WLS_INPUT_CONTAINER_H
#define WLS_INPUT_CONTAINER_H

#include "input/unpack.h"
#include "isa/target.h"

typedef struct wls_part {
    const char *target_name; /* as the container spells it: "gfx90a:xnack-" */
    uint32_t bundle;         /* from 1, in file order; a bare code object counts as one */
    wls_bytes bytes;         /* the code object, or the compressed stream that holds it */
    const wls_packed *packed;
    uint64_t offset, size; /* within the unpacked bundle */
} wls_part;

typedef struct wls_parts {
    WLS_LIST(wls_part) list;
    uint32_t bundle_count;
} wls_parts;

/* By its first bytes. A code object is not a container. */
bool wls_is_container(wls_bytes bytes);
/* Whether a bundle's magic number is anywhere in these bytes. */
bool wls_mentions_bundle(wls_bytes bytes);

/* Finds at least one part, or fails; WLS_ERR_NO_CODE if there are simply none. */
wls_status wls_find_parts(wls_arena *arena, wls_bytes bytes, wls_parts *parts, wls_error *error);

/* Keeps the parts that would run on `wanted`, or all if it has no processor. Orders them by
 * target, so that a thread's decoded encodings serve one part after another. */
wls_status wls_select_parts(wls_arena *arena, wls_parts *parts, const wls_target *wanted,
                            wls_error *error);

/* The code object itself, unpacked if need be. */
wls_status wls_read_part(wls_arena *arena, const wls_part *part, wls_bytes *object,
                         wls_error *error);

#endif
