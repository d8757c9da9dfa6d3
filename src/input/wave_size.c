#include "input/wave_size.h"

#include "input/bytes.h"
#include "input/text/assembly_lexer.h"

bool wls_could_be_wave64(const wls_target *target)
{
    wls_target wide = *target;
    wls_error ignored;
    return target->wave_size == 32 && wls_set_wave_size(&wide, 64, &ignored) == WLS_OK;
}

bool wls_shows_wave64(wls_arena *arena, const wls_target *target, wls_text instruction)
{
    wls_target wide = *target;
    wide.wave_size = 64;
    const wls_operation *operation;
    return wls_could_be_wave64(target) &&
           wls_parse_operation(arena, &wide, instruction, &operation, NULL) == WLS_OK;
}

bool wls_takes_wide_exec(wls_text instruction)
{
    wls_text mnemonic = wls_take_symbol(&instruction);
    if (!wls_text_starts_with(mnemonic, "s_") ||
        !wls_text_starts_with(wls_text_after(mnemonic, mnemonic.size - 2), "64"))
        return false;
    bool found = wls_text_contains(mnemonic, "exec_b64");
    while (!found && instruction.size)
        found = wls_text_is(wls_take_operand(&instruction), "exec");
    return found;
}
