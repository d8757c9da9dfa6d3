#include "check/workgroup/rules.h"

#define MEMORY_MODEL "LLVM AMDGPUUsage, memory model"
#define TRANSFERS                                                                                  \
    "LLVM SIInsertWaitcnts.cpp; llvm-project 207473; CDNA3 and CDNA4 ISA guides, \"Memory Buffer " \
    "Load to LDS\""

enum {
    HAS_TRANSFERS = WLS_GCN | WLS_GFX10 | WLS_GFX1250
};

/* clang-format off */
static const wls_rule rules[WLS_GROUP_RULE_COUNT] = {
    [WLS_RACE_IN_FLIGHT] = {
        "lds-race-missing-wait", WLS_KIND_RACE, WLS_ALL_FAMILIES,
        "an LDS access is still in flight at the barrier that should part it from another wave's",
        "A barrier waits for the other waves, not for memory. A read, write or transfer lasts "
        "until a wait of its own wave proves it done, so one that is in flight at a barrier can "
        "still meet what another wave does to the same bytes after it. Wait before the barrier.",
        "triton-lang/triton 11696; ROCm/aiter 4420 and 5561; ROCm/rocm-libraries 10653"},
    [WLS_RACE_NO_BARRIER] = {
        "lds-race-missing-barrier", WLS_KIND_RACE, WLS_ALL_FAMILIES,
        "two waves touch the same LDS bytes with no barrier between, and one of them writes",
        "Between barriers the waves of a workgroup run in any order, and one can get far ahead of "
        "another. Wait for the first access, and then put a barrier before the second. `fix` adds "
        "no barrier, since every wave must reach it.",
        MEMORY_MODEL},
    [WLS_RACE_ONE_WRITE] = {
        "lds-race-same-address", WLS_KIND_RACE, WLS_ALL_FAMILIES,
        "one instruction writes different values to the same LDS bytes in two waves",
        "Whichever wave writes last wins. Give each wave its own bytes, let only one wave write, "
        "or use an atomic. Waves that are proved to write the same value are not reported.",
        MEMORY_MODEL},
    [WLS_RACE_UNPROVED] = {
        "lds-race-unproved", WLS_KIND_RACE, WLS_ALL_FAMILIES,
        "two LDS accesses that no barrier parts could not be proved apart",
        "Only --strict reports these; the summary always counts them. An address may depend on "
        "loaded data or on the launch, which --workgroup-size and --arg can give.",
        MEMORY_MODEL},
    [WLS_TRANSFER_OVERLAP] = {
        "lds-dma-overlap", WLS_KIND_WAIT, HAS_TRANSFERS,
        "a transfer and another access of the same wave overlap in LDS",
        "A transfer between memory and LDS is not ordered with the wave's own LDS instructions, "
        "whichever comes first. Wait for the first of the two. A transfer is on vmcnt, or on "
        "gfx1250's asynccnt or tensorcnt, and not on the LDS counter.",
        TRANSFERS},
    [WLS_TRANSFER_UNPROVED] = {
        "lds-dma-unproved", WLS_KIND_WAIT, HAS_TRANSFERS,
        "a transfer and another access of the same wave may overlap in LDS",
        "The two addresses could be proved neither to overlap nor to be apart. If they do "
        "overlap, wait for the first. Only --strict reports these; the summary counts them as "
        "unproved.",
        TRANSFERS},
    [WLS_BARRIER_PAIRING] = {
        "barrier-pairing", WLS_KIND_LINT, WLS_GFX12,
        "a split barrier is signalled and not waited for, or waited for and not signalled",
        "Hardware counts arrivals. A second signal with no wait between counts as another wave's, "
        "so the barrier opens early or its count is off from then on. A wait with no signal never "
        "ends. Give each s_barrier_signal one s_barrier_wait on every path.",
        "LLVM AMDGPUUsage, execution barriers; ROCm/rocm-libraries 9419"},
    [WLS_BARRIER_COUNT] = {
        "barrier-count", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "some waves pass more barriers than others",
        "Each wave's nth barrier meets every other wave's nth, wherever that is in the code. So "
        "after a barrier that only some waves reach, the rest pair up one off. It is a warning "
        "since a wave that has ended is no longer waited for. Waves that just leave early are not "
        "reported.",
        "AMD ISA guides, S_BARRIER"},
    [WLS_LDS_OVERRUN] = {
        "lds-past-allocation", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "an access lies past the LDS that the workgroup has",
        "Such a write is dropped, and such a read gives zero. It is an error where the launch's "
        "LDS is known, as with --lds-bytes. Otherwise the host may add more, so it is a warning, "
        "given only if nothing in the kernel starts where added LDS would.",
        "AMD ISA guides, \"Out-of-Range Behavior\""},
};
/* clang-format on */

const wls_rule *wls_group_rule_at(size_t index)
{
    return index < WLS_GROUP_RULE_COUNT ? &rules[index] : NULL;
}
