/* Which chip a text file is for. */
#ifndef WLS_INPUT_TEXT_ASSEMBLY_TARGET_H
#define WLS_INPUT_TEXT_ASSEMBLY_TARGET_H

#include "input/input.h"
#include "input/wave_size.h"

/* The file's word (`stated` and `wave_size`, where it has one) goes before the options, which fill
 * in what it leaves open. Messages do not name the file. */
wls_status wls_choose_text_target(wls_text stated, unsigned wave_size,
                                  const wls_input_options *options, wls_target *target,
                                  wls_error *error);

/* "gfx900" from the operands of `.hsa_code_object_isa 9, 0, 0`; empty if they are not numbers. */
wls_text wls_old_target_name(wls_arena *arena, wls_text operands);

/* Takes in a file's further `.amdgcn_target` line. Fails if it names another target than `known`,
 * which may be empty; a second spelling of the same one is fine. */
wls_status wls_add_stated_target(wls_text *known, wls_text stated, wls_error *error);

/* That of the first kernel in a document of metadata, or 0. */
unsigned wls_metadata_wave_size(const wls_metadata_node *document);

#endif
