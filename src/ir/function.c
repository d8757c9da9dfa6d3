#include "ir/function.h"

#include <inttypes.h>

const wls_label *wls_label_at(const wls_function *function, uint32_t instruction)
{
    uint32_t low = 0, high = function->label_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (function->labels[middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < function->label_count && function->labels[low].instruction == instruction;
    return found ? &function->labels[low] : NULL;
}

uint32_t wls_instruction_at_address(const wls_function *function, uint64_t address)
{
    uint32_t low = 0, high = address == WLS_NO_ADDRESS ? 0 : function->instruction_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (function->instructions[middle].address == address)
            return middle;
        if (function->instructions[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return WLS_NONE;
}

/* Such firmware skips the first 256 bytes, which load the arguments by hand (LLVM's AMDGPUUsage,
 * "Preloaded Kernel Arguments"). */
uint32_t wls_preload_entry(const wls_function *function)
{
    const uint64_t prologue_bytes = 256;
    uint64_t start = function->instructions[0].address;
    return function->descriptor.preloads_arguments && start != WLS_NO_ADDRESS
               ? wls_instruction_at_address(function, start + prologue_bytes)
               : WLS_NONE;
}

const char *wls_place_name(wls_arena *arena, const wls_function *function, uint32_t instruction)
{
    const wls_instruction *at = &function->instructions[instruction];
    if (!at->line)
        return wls_format(arena, "0x%" PRIx64, at->address);
    if (!at->source)
        return wls_format(arena, "line %u", at->line);
    return wls_format(arena, "line %u of %s", at->line, function->sources[at->source].name);
}

void wls_locate_error(wls_error *error, const wls_function *function, uint32_t instruction)
{
    const wls_instruction *at = &function->instructions[instruction];
    if (at->line)
        wls_prefix_error(error, "%s:%u: ", function->sources[at->source].name, at->line);
    else
        wls_prefix_error(error, "0x%" PRIx64 ": ", at->address);
}
