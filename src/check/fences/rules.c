#include "check/fences/parts.h"

#define MEMORY_MODEL "LLVM AMDGPUUsage, memory model"

/* clang-format off */
const wls_rule wls_fence_rules[WLS_FENCE_RULE_COUNT] = {
    [WLS_FENCE_FLAG_TOO_EARLY] = {
        "flag-before-data", WLS_KIND_FENCE, WLS_ALL_FAMILIES,
        "a flag is set after a barrier at which other waves' stores were still in flight",
        "After a barrier, one lane or one wave stores or adds a constant, or all store one to the "
        "same address. That looks like a flag that tells other workgroups that the data is ready. A barrier waits for no store, and a "
        "wave can wait only for its own, so the flag may be seen first. Every wave must wait for "
        "its stores before the barrier. Up to gfx950, a release between the barrier and the flag "
        "does as well.",
        MEMORY_MODEL "; ROCm/rocm-libraries 12341; ROCm/aiter 4841"},
    [WLS_FENCE_NO_WRITE_BACK] = {
        "flag-without-write-back", WLS_KIND_FENCE, WLS_GFX942 | WLS_GFX950 | WLS_GFX12,
        "a flag reaches further than the data that it announces",
        "The flag has agent or system scope, and a store before the barrier has a narrower one, "
        "so its data may stay in a cache that the reader does not see. Give the store the flag's "
        "scope, or write the cache back and wait for that before the flag. gfx1200 needs this "
        "only for system scope.",
        MEMORY_MODEL},
    [WLS_FENCE_CACHED_POLL] = {
        "poll-hits-own-cache", WLS_KIND_FENCE, WLS_ALL_FAMILIES,
        "a loop waits for memory to change, but may read it from its own cache for ever",
        "The only way out of the loop depends on a load from a fixed address, and the loop holds "
        "no invalidate. Unless the writer runs on the same compute unit, the load can keep "
        "hitting the old value. Give the load agent scope, or invalidate inside the loop.",
        MEMORY_MODEL "; ROCm/rocm-libraries 8726"},
    [WLS_FENCE_UNORDERED_LOAD] = {
        "load-of-unordered-store", WLS_KIND_FENCE, WLS_ALL_FAMILIES,
        "a wave loads from global memory what another wave of its group stores",
        "Nothing orders the two: there is no barrier between them, or the store was still in "
        "flight at the barrier on a chip whose workgroups span two caches (RDNA in WGP mode, or "
        "tgsplit). Put a barrier between them, and on those chips wait for the store before it.",
        MEMORY_MODEL "; triton-lang/triton 9887 and 11289"},
};
/* clang-format on */
