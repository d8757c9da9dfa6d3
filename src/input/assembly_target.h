/* Which chip a text file is for. */
#ifndef WLS_INPUT_ASSEMBLY_TARGET_H
#define WLS_INPUT_ASSEMBLY_TARGET_H

#include "input/input.h"

/* The file's word (`stated` and `wave_size`, where it has one) goes before the options, which fill
 * in what it leaves open. Messages do not name the file. */
wls_status wls_choose_text_target(wls_text stated, unsigned wave_size,
                                  const wls_input_options *options, wls_target *target,
                                  wls_error *error);

/* For text that has an instruction which does not parse, and does not state its wave size: whether
 * the instruction shows it to be wave64 code, by naming a lane mask of 64 bits. */
bool wls_shows_wave64(wls_arena *arena, const wls_target *target, wls_text instruction);
#define WLS_WAVE64_NOTE "read as wave64 code, since its lane masks have 64 bits"

/* "gfx900" from the operands of `.hsa_code_object_isa 9, 0, 0`; empty if they are not numbers. */
wls_text wls_old_target_name(wls_arena *arena, wls_text operands);

/* A word of YAML, without its quotes or what follows it. */
wls_text wls_yaml_value(wls_text text);

#endif
