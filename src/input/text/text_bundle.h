/* Asked for assembly for several chips, clang puts it all in one file, each chip's between two
 * comments: "# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx942" and its like. */
#ifndef WLS_INPUT_TEXT_TEXT_BUNDLE_H
#define WLS_INPUT_TEXT_TEXT_BUNDLE_H

#include "input/containers/parts.h"

/* Adds a part for each GPU's entry, if the text is two or more entries and nothing else. */
void wls_find_text_parts(const wls_search *search, wls_text text);

/* One part alone, after as many blank lines as keep its line numbers. */
wls_text wls_text_of_part(wls_arena *arena, wls_text text, const wls_part *part);

#endif
