#include "ir/function.h"

#include "isa/features.h"

#include <inttypes.h>

uint32_t wls_own_instruction_count(const wls_function *function)
{
    uint32_t count = function->instruction_count;
    while (wls_is_borrowed(function, count - 1))
        count--;
    return count;
}

int wls_compare_jumps(const void *left, const void *right)
{
    const wls_jump *a = left, *b = right;
    return a->from != b->from ? WLS_ORDER(a->from, b->from) : WLS_ORDER(a->to, b->to);
}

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
        bool is_own = !wls_is_borrowed(function, middle);
        if (is_own && function->instructions[middle].address == address)
            return middle;
        if (is_own && function->instructions[middle].address < address)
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
    uint64_t start = function->instructions[function->entry].address;
    return function->descriptor.preloads_arguments &&
                   wls_target_in(&function->target, WLS_HAS_PRELOAD_ENTRY) &&
                   start != WLS_NO_ADDRESS
               ? wls_instruction_at_address(function, start + WLS_PRELOAD_PROLOGUE_BYTES)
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
    if (at->line && at->source == 0)
        wls_place_error(error, function->sources[0].name, at->line);
    else if (at->line)
        wls_prefix_error(error, "%s:%u: ", function->sources[at->source].name, at->line);
    else
        wls_prefix_error(error, "0x%" PRIx64 ": ", at->address);
}
