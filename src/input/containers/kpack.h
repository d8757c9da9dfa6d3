/* ROCm's .kpack archives. Its build moves each library's code objects into one archive for each
 * chip, and leaves in the library a reference that says where to look. */
#ifndef WLS_INPUT_CONTAINERS_KPACK_H
#define WLS_INPUT_CONTAINERS_KPACK_H

#include "input/containers/parts.h"

#define WLS_KPACK_MAGIC "KPAK"
/* How ROCm's tools start a reference: a MessagePack map of two items, and its first key. */
#define WLS_KPACK_REFERENCE_MAGIC "\x82\xb2kpack_search_paths\x91"

/* Adds every code object of the archive. */
wls_status wls_read_kpack(const wls_search *search, wls_bytes bytes);

/* Adds the library's code objects, from the archives that its reference names; or a failure, if
 * there are none. Fails only if the reference itself is damaged. */
wls_status wls_follow_kpack_reference(const wls_search *search, wls_bytes reference);

/* Once all parts are found: drops the failure of each reference whose code is among them, as it is
 * in a wheel that holds both the library and the archive. */
void wls_settle_kpack_references(wls_arena *arena, wls_parts *parts);

#endif
