/* What each family's instructions mean for ordering (LLVM AMDGPUUsage, the memory models). */
#ifndef WLS_CHECK_FENCES_MEMORY_MODEL_H
#define WLS_CHECK_FENCES_MEMORY_MODEL_H

#include "ir/function.h"

/* How far an access or a write-back reaches, as far as its bits say. */
typedef enum wls_reach {
    WLS_REACHES_GROUP,
    WLS_REACHES_AGENT, /* the whole GPU */
    WLS_REACHES_SYSTEM,
} wls_reach;

wls_reach wls_reach_of(const wls_target *target, const wls_operation *operation);
/* Whether a plain store needs a write-back before it can be seen that far away. */
bool wls_needs_write_back(const wls_target *target, wls_reach reach);
/* With its wait, one instruction a line. */
const char *wls_write_back_text(const wls_target *target, wls_reach reach);

/* Whether an access is marked as one that other compute units take part in. */
bool wls_is_coherent(const wls_target *target, const wls_operation *access);
/* Whether a load may be answered by the cache of its own compute unit. */
bool wls_may_hit_own_cache(const wls_target *target, const wls_operation *load);
/* The modifiers that send it past that cache. */
const char *wls_bypass_modifiers(const wls_target *target, const wls_operation *load);

/* Whether a workgroup's waves may have different caches, so that a store must be done before a
 * barrier for the others to see it. */
bool wls_group_spans_caches(const wls_function *function);

static inline wls_counter_id wls_store_counter(const wls_target *target)
{
    return wls_target_in(target, WLS_GCN) ? WLS_CNT_LOAD : WLS_CNT_STORE;
}

static inline bool wls_is_write_back(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_BUFFER_WBL2 || operation->mnemonic == WLS_OP_GLOBAL_WB ||
           operation->mnemonic == WLS_OP_GLOBAL_WBINV;
}

static inline bool wls_is_invalidate(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_CACHE_CONTROL) && operation->mnemonic != WLS_OP_BUFFER_WBL2 &&
           operation->mnemonic != WLS_OP_GLOBAL_WB && operation->mnemonic != WLS_OP_S_DCACHE_WB;
}

/* A wave tells the others that it has reached a barrier. */
static inline bool wls_arrives_at_barrier(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_BARRIER ||
           operation->mnemonic == WLS_OP_S_BARRIER_SIGNAL ||
           operation->mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST;
}

/* A wave goes on only once the others have arrived. */
static inline bool wls_waits_at_barrier(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_BARRIER || operation->mnemonic == WLS_OP_S_BARRIER_WAIT;
}

/* A vector access to memory that other waves can reach. */
static inline bool wls_is_global_access(const wls_operation *operation)
{
    return (operation->encoding == WLS_GLOBAL || operation->encoding == WLS_BUFFER ||
            operation->encoding == WLS_FLAT) &&
           wls_has(operation, WLS_LOADS | WLS_STORES) && !wls_has(operation, WLS_IS_PREFETCH);
}

#endif
