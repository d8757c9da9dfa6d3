/* GPU code inside a program, library or object for the host. */
#ifndef WLS_INPUT_CONTAINERS_HOST_FILE_H
#define WLS_INPUT_CONTAINERS_HOST_FILE_H

#include "input/containers/parts.h"

/* An ELF file, by its sections. */
wls_status wls_search_host_elf(const wls_search *search, wls_bytes bytes);

/* Any bytes, from end to end, for bundles and code objects that are embedded as data. */
wls_status wls_search_data(const wls_search *search, wls_bytes bytes);

#endif
