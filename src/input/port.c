#include "input/port.h"

#include "input/image_address.h"
#include "isa/interner.h"

wls_target wls_ported_target(const wls_target *written_for, const wls_target *chip)
{
    wls_target target = *chip;
    if (target.xnack == WLS_UNSPECIFIED && written_for->processor->has_xnack &&
        wls_target_in(written_for, WLS_GCN) == wls_target_in(chip, WLS_GCN))
        target.xnack = written_for->xnack;
    wls_error ignored; /* a chip with one wave size keeps it, and the lint says so */
    (void)wls_set_wave_size(&target, written_for->wave_size, &ignored);
    return target;
}

void wls_port_function(wls_arena *arena, const wls_target *chip, wls_function *function)
{
    function->written_for = function->target;
    function->target = wls_ported_target(&function->written_for, chip);
    function->instructions =
        WLS_COPY(arena, wls_instruction, function->instructions, function->instruction_count);
    wls_interner *interner = wls_new_interner(arena, function->instruction_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_instruction *instruction = &function->instructions[i];
        const wls_operation *operation;
        if (wls_intern_operation(interner, &function->target,
                                 wls_operation_text(instruction->operation), &operation,
                                 NULL) != WLS_OK)
            continue;
        instruction->operation = instruction->origin & WLS_DECODED
                                     ? wls_widen_image_address(arena, &function->target, operation)
                                     : operation;
    }
}
