/* The assembler's object loses how many registers an image instruction's address has: see
 * input/image_address.h. What the assembler prints keeps it, so we ask for that too. */
#ifndef WLS_INPUT_TEXT_WRITTEN_IMAGES_H
#define WLS_INPUT_TEXT_WRITTEN_IMAGES_H

#include "base/map.h"
#include "input/text/macro_assembly.h"

/* Maps each image instruction's bytes to the most address registers that it is written with. It
 * runs the assembler only for gfx8 and gfx9 code that mentions such an instruction. */
wls_status wls_find_written_images(wls_arena *arena, const wls_macro_assembly *assembly,
                                   const wls_input_options *options, wls_map *counts,
                                   wls_error *error);

/* Widens the addresses of a function that was decoded from `code`, its whole section. */
void wls_restore_image_addresses(wls_arena *arena, const wls_map *counts, wls_bytes code,
                                 wls_function *function);

#endif
