/* Only what the file states is taken from the library: where each value arrives. */
#include "executor/group_memory.h"
#include "ir/launch.h"

enum {
    DEFAULT_WORKITEMS = 256,
    /* The upper halves of addresses. */
    ARGUMENTS = 0x7001,
    DISPATCH_PACKET = 0x7002,
    FIRST_BUFFER = 0x100,
    ADDS_LANE = 1 << 23, /* in the last word of the scratch buffer's descriptor */
};

static void set_register(wls_arena *arena, group_launch *launch, wls_entry_sgprs sgprs,
                         unsigned nth, uint32_t value)
{
    if (nth < sgprs.count)
        WLS_PUSH(arena, &launch->registers, (preset_word){sgprs.first + nth, value});
}

static void set_memory(wls_arena *arena, group_launch *launch, uint64_t high, uint32_t offset,
                       uint32_t value)
{
    WLS_PUSH(arena, &launch->memory, (preset_word){high << 32 | offset, value});
}

static uint32_t argument_word(const wls_launch *stated, const group_launch *launch, uint32_t offset)
{
    uint32_t word = 0;
    if (wls_argument_word(stated, offset, &word))
        return word;
    const wls_argument *argument = wls_argument_at(stated, offset);
    switch (argument ? argument->kind : WLS_ARGUMENT_VALUE) {
    case WLS_ARGUMENT_POINTER:
        return offset == argument->offset ? 0 : FIRST_BUFFER + offset;
    case WLS_ARGUMENT_LDS_POINTER:
        return stated->workgroup.lds_bytes + 1024 * offset % 32768;
    case WLS_ARGUMENT_GROUP_SIZE:
        return argument->dimension ? launch->size[2] : launch->size[0] | launch->size[1] << 16;
    case WLS_ARGUMENT_REMAINDER:
    case WLS_ARGUMENT_GLOBAL_OFFSET:
        return 0;
    default:
        word = modest_number(stir(stir(launch->seed, offset), 2));
        return argument && argument->kind == WLS_ARGUMENT_GROUP_COUNT ? word + 1 : word;
    }
}

group_launch seeded_launch(wls_arena *arena, const wls_function *function, uint64_t seed)
{
    const wls_launch *stated = wls_launch_of(function, arena);
    const wls_entry_sgprs *sgprs = stated->entry.sgprs;
    group_launch launch = {.size = {DEFAULT_WORKITEMS, 1, 1}, .seed = seed};
    if (stated->workgroup.workitems)
        memcpy(launch.size, stated->workgroup.size, sizeof launch.size);
    launch.lds_bytes = stated->workgroup.lds_is_known ? stated->workgroup.lds_bytes : 0;

    set_register(arena, &launch, sgprs[WLS_ENTRY_SCRATCH_BUFFER], 3, ADDS_LANE);
    set_register(arena, &launch, sgprs[WLS_ENTRY_KERNARG_POINTER], 0, 0);
    set_register(arena, &launch, sgprs[WLS_ENTRY_KERNARG_POINTER], 1, ARGUMENTS);
    set_register(arena, &launch, sgprs[WLS_ENTRY_DISPATCH_POINTER], 0, 0);
    set_register(arena, &launch, sgprs[WLS_ENTRY_DISPATCH_POINTER], 1, DISPATCH_PACKET);
    for (unsigned axis = 0; axis < 3; axis++)
        set_register(arena, &launch, sgprs[WLS_ENTRY_WORKGROUP_X + axis], 0, 0);
    set_memory(arena, &launch, DISPATCH_PACKET, WLS_DISPATCH_SIZE_OFFSET,
               launch.size[0] | launch.size[1] << 16);
    set_memory(arena, &launch, DISPATCH_PACKET, WLS_DISPATCH_SIZE_OFFSET + 4, launch.size[2]);

    uint32_t end = function->descriptor.argument_bytes;
    for (uint32_t i = 0; i < stated->argument_count; i++)
        end = WLS_MAX(end, stated->arguments[i].offset + stated->arguments[i].size);
    for (uint32_t offset = 0; offset < WLS_MIN(end, 4096); offset += 4)
        set_memory(arena, &launch, ARGUMENTS, offset, argument_word(stated, &launch, offset));
    for (unsigned i = 0; i < sgprs[WLS_ENTRY_PRELOADED_ARGUMENTS].count; i++)
        set_register(arena, &launch, sgprs[WLS_ENTRY_PRELOADED_ARGUMENTS], i,
                     argument_word(stated, &launch, stated->entry.preload_offset + 4 * i));
    return launch;
}
