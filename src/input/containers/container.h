/* Finds the code objects in whatever holds them: bundles, host files and archives, one within
 * another. Needs no LLVM. */
#ifndef WLS_INPUT_CONTAINERS_CONTAINER_H
#define WLS_INPUT_CONTAINERS_CONTAINER_H

#include "input/containers/parts.h"

/* By its first bytes: whether it is a binary format that may hold GPU code, even one that we can
 * only name. A code object is not a container. */
bool wls_is_container(wls_bytes bytes);

/* Finds at least one part, unless `has_code_elsewhere` is set; or fails with WLS_ERR_NO_CODE. With
 * `wants_one`, it may stop at the first. */
wls_status wls_find_parts(const wls_search *search, wls_bytes bytes, bool wants_one);

#endif
