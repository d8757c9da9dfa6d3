#include "check/waits/rules.h"

#include "check/waits/check_waits.h"
#include "isa/features.h"

#define LLVM_WAITS "LLVM SIInsertWaitcnts.cpp"
#define MEMORY_MODEL "LLVM AMDGPUUsage, memory model"
#define STINKY_TOFU "Gfx1250HazardPass.cpp in ROCm/rocm-libraries"
#define ONE_GROUP                                                                                  \
    "In a kernel that never sets bit 25 of MODE, the hardware makes this wait by itself, except "  \
    "within an unbroken run of memory instructions. Elsewhere only --strict reports it."

/* clang-format off */
const wls_wait_rule wls_wait_rules[WLS_WAIT_RULE_COUNT] = {
    [WLS_RULE_ENTRY] = {WLS_WEIGHT_ERROR, false, {
        "entry-wait", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a callable function does not start by waiting for its caller's work",
        "A caller need not wait before a call, so any register may still be loading, arguments "
        "included. The callee must wait for zero on every counter but the store, xcnt, async and "
        "tensor ones before it touches a register or branches.",
        LLVM_WAITS}},
    [WLS_RULE_READ] = {WLS_WEIGHT_ERROR, false, {
        "missing-wait", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a register is read before its load is known to be done",
        "A load writes its register whenever the data arrives, and nothing stops a later "
        "instruction from reading the old value first. A wait for N lets the last N operations "
        "stay in flight. So it covers a load only if, on every path, at least N operations follow "
        "that finish in order with it. Scalar loads finish in any order, and need a wait for zero.",
        LLVM_WAITS "; Mesa aco_insert_waitcnt.cpp"}},
    [WLS_RULE_OVERWRITE] = {WLS_WEIGHT_ERROR, false, {
        "overwritten-result", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a register is written while a load into it may be in flight",
        "The load's data may arrive after the newer value and replace it. Wait for the load, even "
        "if its result is not wanted. Before gfx12, vector loads of one type write in order and "
        "need no wait between them.",
        LLVM_WAITS "; Mesa aco_insert_waitcnt.cpp"}},
    [WLS_RULE_SOURCE] = {WLS_WEIGHT_ERROR, false, {
        "overwritten-source", WLS_KIND_WAIT, WLS_ALL_FAMILIES & ~WLS_GFX1250,
        "a source of an export or GDS access is written before it has been read",
        "Exports and GDS accesses read their VGPRs and EXEC some time after they issue. Wait on "
        "expcnt before writing any of those.",
        LLVM_WAITS}},
    [WLS_RULE_REPLAY] = {WLS_WEIGHT_ERROR, false, {
        "replay-source", WLS_KIND_WAIT, WLS_GFX1250,
        "a source of a memory access is written while the access may still be replayed",
        "An access that meets a page fault is issued again from its registers, so its address, "
        "data and EXEC must stay as they are until its address is translated. Wait on xcnt, or "
        "for the access itself. " ONE_GROUP,
        LLVM_WAITS "; " STINKY_TOFU}},
    [WLS_RULE_ATOMIC_REPLAY] = {WLS_WEIGHT_ERROR, false, {
        "atomic-replay", WLS_KIND_WAIT, WLS_GFX1250,
        "an atomic issues while an earlier access may still be replayed",
        "After a page fault the hardware issues the faulting access again, and those that came "
        "after it, so the atomic could take effect twice. Wait on xcnt before it. LLVM 22 does "
        "not before a buffer atomic, so that is a warning. " ONE_GROUP,
        "LLVM SIMemoryLegalizer.cpp; " STINKY_TOFU}},
    [WLS_RULE_EXPERT_VALU] = {WLS_WEIGHT_ERROR, false, {
        "expert-valu-result", WLS_KIND_WAIT, WLS_HAS_EXPERT_MODE,
        "in expert scheduling mode, a memory instruction touches a VALU result too early",
        "Expert mode turns off the interlock between the vector ALU and other units. Put an "
        "s_wait_alu with a va_vdst count between them.",
        LLVM_WAITS}},
    [WLS_RULE_EXPERT_SOURCE] = {WLS_WEIGHT_ERROR, false, {
        "expert-memory-source", WLS_KIND_WAIT, WLS_HAS_EXPERT_MODE,
        "in expert scheduling mode, a source of a memory instruction is written too early",
        "Expert mode turns off the interlock that keeps a VGPR until a vector memory or LDS "
        "instruction has read it. Put an s_wait_alu with a vm_vsrc count between them, or wait "
        "for the access itself.",
        LLVM_WAITS}},
    [WLS_RULE_BARRIER] = {WLS_WEIGHT_ERROR, false, {
        "barrier-wait", WLS_KIND_WAIT, WLS_DRAINS_FOR_BARRIER,
        "s_barrier is reached with a counter above zero",
        "On these chips a wave cannot leave a barrier to handle an exception, such as a memory "
        "fault from an access that is still in flight. Every counter must be zero first. With "
        "xnack off such a fault is fatal anyway, so no result can be wrong, and this is a warning.",
        LLVM_WAITS}},
    [WLS_RULE_RETURN] = {WLS_WEIGHT_ERROR, false, {
        "return-wait", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a function returns with work in flight",
        "The caller takes every counter but the store, xcnt, async and tensor ones to be zero "
        "after a call, and waits for nothing. Before gfx10, stores are on vmcnt and count too.",
        LLVM_WAITS}},
    [WLS_RULE_GS_DONE] = {WLS_WEIGHT_ERROR, false, {
        "gs-done-wait", WLS_KIND_WAIT, WLS_HAS_GS_DONE,
        "MSG_GS_DONE is sent with vector memory in flight",
        "The message lets the next stage read what the geometry shader wrote, so vmcnt must be "
        "zero first.",
        LLVM_WAITS}},
    [WLS_RULE_WAVE_SYNC] = {WLS_WEIGHT_ERROR, false, {
        "gws-wait", WLS_KIND_WAIT, WLS_HAS_WAVE_SYNC,
        "a GWS instruction or ds_ordered_count lacks a wait before or after it",
        "Earlier GDS work must be done before one of these issues, and a wait for lgkmcnt(0) must "
        "come straight after it.",
        LLVM_WAITS}},
    [WLS_RULE_EXPERT_VALU_SOURCE] = {WLS_WEIGHT_WARNING, true, {
        "expert-valu-source", WLS_KIND_WAIT, WLS_HAS_EXPERT_MODE,
        "in expert scheduling mode, a load overwrites a register that a VALU may have yet to read",
        "Expert mode turns off the interlock between the vector ALU and other units, so a quick "
        "load can replace a source before an earlier VALU has read it. Put an s_wait_alu with a "
        "va_vdst count between them. After a WMMA, which reads its sources over many clocks, this "
        "has given wrong results and is an error. Any other VALU reads them long before a load "
        "can return, so that is a warning. LLVM 22 leaves this wait out; later versions make it.",
        "llvm-project PR 201619; ROCm/llvm-project PR 1793"}},
    [WLS_RULE_INDEXED] = {WLS_WEIGHT_WARNING, true, {
        "indexed-register", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "an indexed operand may name a register that is still in use",
        "M0 is added to this operand's register number, and machine code does not say how long "
        "the array is. So any register from the base upward may be the one. Wait for those that "
        "belong to the array.",
        LLVM_WAITS}},
    [WLS_RULE_IMAGE_ADDRESS] = {WLS_WEIGHT_STRICT, true, {
        "image-address-unproved", WLS_KIND_WAIT, WLS_GCN,
        "an image's address may take a register that a load has yet to write",
        "Before gfx10, an image instruction's words do not say how many registers its address "
        "takes: the image's descriptor does, at run time. Two coordinates are taken for certain. "
        "If the image has a third, or the access names a mip level, wait for those too. Assembly "
        "says how many there are, so check that where you can.",
        LLVM_WAITS}},
    [WLS_RULE_WRITE_AT_BARRIER] = {WLS_WEIGHT_WARNING, false, {
        "lds-write-at-barrier", WLS_KIND_WAIT, WLS_ALL_FAMILIES & ~WLS_DRAINS_FOR_BARRIER,
        "an LDS write is still in flight at a barrier",
        "A barrier waits for the other waves, not for memory. If they read these bytes after this "
        "barrier, they may see the old ones. Pipelined code that publishes the write at a later "
        "barrier is right as it is. This is given only where the race check cannot decide.",
        MEMORY_MODEL}},
    [WLS_RULE_WRITE_BACK] = {WLS_WEIGHT_WARNING, false, {
        "write-back-at-store", WLS_KIND_WAIT, WLS_GFX90A | WLS_GFX942 | WLS_GFX950 | WLS_GFX12,
        "a store or atomic issues while a cache write-back is in flight",
        "A release writes the cache back, waits, and then stores its flag. Without the wait, "
        "another agent may see the flag before the data. LLVM 22 leaves this wait out when nothing "
        "else is on the counter.",
        MEMORY_MODEL "; llvm-project PR 178316"}},
    [WLS_RULE_ACQUIRE] = {WLS_WEIGHT_WARNING, false, {
        "acquire-at-invalidate", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a cache is invalidated while a coherent load or an atomic is in flight",
        "An acquire reads its flag, waits, and then invalidates the cache. Without the wait, stale "
        "data can enter the cache again before the flag is seen.",
        MEMORY_MODEL}},
    [WLS_RULE_SCRATCH_RELEASE] = {WLS_WEIGHT_WARNING, false, {
        "scratch-store-at-release", WLS_KIND_WAIT, WLS_HAS_VGPR_RELEASE,
        "VGPRs are released while a scratch store is in flight",
        "The wave's scratch memory is released along with its VGPRs, so the store may land in "
        "another wave's. Other stores may stay in flight.",
        LLVM_WAITS "; Mesa aco_insert_waitcnt.cpp"}},
    [WLS_RULE_SCALAR_STORE] = {WLS_WEIGHT_WARNING, false, {
        "scalar-store-at-end", WLS_KIND_WAIT, WLS_GCN | WLS_GFX1010,
        "the program ends with a scalar store not written back",
        "A scalar store without glc stays in the scalar cache until s_dcache_wb writes it out. The "
        "end of the program does not.",
        LLVM_WAITS "; Mesa README-ISA.md"}},
    [WLS_RULE_SYNC_AT_END] = {WLS_WEIGHT_WARNING, false, {
        "gws-at-end", WLS_KIND_WAIT, WLS_HAS_WAVE_SYNC,
        "s_endpgm comes straight after the wait for a GWS instruction or ds_ordered_count",
        "LLVM keeps one more instruction between that wait and the end of the program. Add an "
        "s_nop.",
        LLVM_WAITS}},
    [WLS_RULE_BACK_PRESSURE] = {WLS_WEIGHT_STRICT, true, {
        "relies-on-back-pressure", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "only a full counter, not a wait, shows that an operation is done",
        "Issue stalls rather than overflow a counter, so an operation is done once enough later "
        "ones have issued. AMD states this for gfx908 to gfx950 and gfx11, and its libraries rely "
        "on it. LLVM and Mesa do not, and wait for the largest count.",
        "ROCm/rocm-systems PRs 10925, 10926 and 11202"}},
    [WLS_RULE_DISPUTED] = {WLS_WEIGHT_STRICT, true, {
        "disputed-wait", WLS_KIND_WAIT, WLS_ALL_FAMILIES,
        "a wait that only some sources demand is missing",
        "LLVM, Mesa and AMD's checker disagree on a few waits: between two LDS reads or two gfx12 "
        "16-bit loads into one register, above zero while a flat access is pending, on xcnt "
        "between two atomics or after something else has drained it, and on xcnt for the sources of an "
        "async transfer. The finding's note says which this is.",
        LLVM_WAITS "; Mesa aco_insert_waitcnt.cpp; AMD rocjitsu waitcheck"}},
    [WLS_RULE_INVALIDATE] = {WLS_WEIGHT_STRICT, true, {
        "load-at-invalidate", WLS_KIND_WAIT, WLS_GCN | WLS_GFX10 | WLS_GFX11,
        "a first-level cache is invalidated with vmcnt above zero",
        "LLVM always waits for vmcnt(0) before buffer_wbinvl1, buffer_gl0_inv and buffer_gl1_inv. "
        "That matters only if one of the accesses in flight is part of the acquire.",
        LLVM_WAITS}},
    [WLS_RULE_TRANSFER_AT_BARRIER] = {WLS_WEIGHT_STRICT, false, {
        "lds-dma-at-barrier", WLS_KIND_WAIT, (WLS_GFX9 | WLS_GFX10 | WLS_GFX1250) &
                                                 ~WLS_DRAINS_FOR_BARRIER,
        "a transfer into LDS is still in flight at a barrier",
        "If other waves read these bytes after this barrier, they may see the old ones. Pipelined "
        "code keeps transfers for later steps in flight on purpose.",
        MEMORY_MODEL}},
};
/* clang-format on */

const wls_rule *wls_wait_rule_at(size_t index)
{
    return index < WLS_WAIT_RULE_COUNT ? &wls_wait_rules[index].rule : NULL;
}

bool wls_is_barrier_hint(const wls_rule *rule)
{
    return rule == &wls_wait_rules[WLS_RULE_WRITE_AT_BARRIER].rule ||
           rule == &wls_wait_rules[WLS_RULE_TRANSFER_AT_BARRIER].rule;
}
