/* What a file's name suggests. Its contents decide how it is read; the name only decides whether
 * a file of unknown contents matters. */
#ifndef WLS_INPUT_FILE_NAMES_H
#define WLS_INPUT_FILE_NAMES_H

#include "base/text.h"

/* Assembly, a code object, or a container that holds nothing else. */
bool wls_is_named_like_gpu_code(wls_text name);
/* An object, library or package for the host. */
bool wls_is_named_like_host_binary(wls_text name);
/* Another language, or a piece that makes sense only in the file that includes it. */
bool wls_is_named_like_other_source(wls_text name);
/* A backup, a patch or a template, whose text is not what gets built. */
bool wls_is_named_like_leftover(wls_text name);

#endif
