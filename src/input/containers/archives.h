/* Archives of files: static libraries, ZIP files such as Python's wheels, and AOTriton's .aks2. */
#ifndef WLS_INPUT_CONTAINERS_ARCHIVES_H
#define WLS_INPUT_CONTAINERS_ARCHIVES_H

#include "input/containers/unpack.h"

#define WLS_AR_MAGIC "!<arch>\n"
#define WLS_THIN_AR_MAGIC "!<thin>\n"
#define WLS_ZIP_MAGIC "PK\3\4"
#define WLS_AKS2_MAGIC "AKS2"

typedef enum wls_storage {
    WLS_STORED,
    WLS_COMPRESSED,
    WLS_IN_OWN_FILE, /* whose path is its name, from the archive's directory */
    WLS_ENCODED_OTHERWISE,
} wls_storage;

typedef struct wls_member {
    wls_text name;
    wls_storage storage;
    wls_packed contents; /* just the stream, unless it is compressed */
} wls_member;

typedef WLS_LIST(wls_member) wls_members;

/* Each lists the members, and on failure leaves those before the damage. */
wls_status wls_list_ar(wls_arena *arena, wls_bytes bytes, wls_members *members, wls_error *error);
wls_status wls_list_zip(wls_arena *arena, wls_bytes bytes, wls_members *members, wls_error *error);

/* An .aks2 file is compressed as a whole, so it is listed in two steps. */
wls_status wls_find_aks2_stream(wls_bytes bytes, wls_packed *stream, wls_error *error);
wls_status wls_list_aks2(wls_arena *arena, wls_bytes bytes, wls_bytes unpacked,
                         wls_members *members, wls_error *error);

#endif
