/* Clang's two ways of keeping one program's code for several chips together: the offload bundle,
 * plain or compressed, and the newer offload binary of clang-offload-packager. */
#ifndef WLS_INPUT_CONTAINERS_BUNDLE_H
#define WLS_INPUT_CONTAINERS_BUNDLE_H

#include "input/containers/parts.h"

#define WLS_BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define WLS_PACKED_BUNDLE_MAGIC "CCOB"
#define WLS_OFFLOAD_BINARY_MAGIC "\x10\xff\x10\xad"

/* By its first bytes; any of the three. */
bool wls_is_bundle(wls_bytes bytes);
/* Whether the magic number is followed by what only a bundle has, and so is not chance. */
bool wls_is_plainly_bundle(wls_bytes bytes);

/* Adds the parts of the bundle at the start of `bytes`, and sets `size` to how far it goes. On
 * failure it adds none. */
wls_status wls_read_bundle(const wls_search *search, wls_bytes bytes, uint64_t *size);
/* A linker puts the bundles of all its inputs in one section, with zeros between them. */
wls_status wls_read_bundles(const wls_search *search, wls_bytes bytes);

/* Adds the part for an entry named like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", unless it is
 * known to be for another kind of machine. */
void wls_add_bundle_entry(const wls_search *search, wls_text id, wls_part part);

/* The bundle that is all of `bytes`, with another code object in the place of one of its parts. It
 * is not compressed, whether or not that one was. */
wls_status wls_replace_in_bundle(wls_arena *arena, wls_bytes bytes, const wls_part *part,
                                 wls_bytes object, wls_bytes *result, wls_error *error);

#endif
