#include "check/fences/memory_model.h"

enum {
    HAS_SCOPE_BITS = WLS_GFX942 | WLS_GFX950, /* sc0 and sc1 */
    HAS_SCOPE_FIELD = WLS_GFX12,
    WRITES_BACK_FOR_AGENT = HAS_SCOPE_BITS | WLS_GFX1250,
    WRITES_BACK_FOR_SYSTEM = WRITES_BACK_FOR_AGENT | WLS_GFX1200,
    HAS_WGP_MODE = WLS_GFX10 | WLS_GFX11 | WLS_GFX1200,
};

wls_reach wls_reach_of(const wls_target *target, const wls_operation *operation)
{
    if (wls_target_in(target, HAS_SCOPE_FIELD)) {
        uint64_t scope = wls_field_value(operation, WLS_FIELD_SCOPE);
        return scope == WLS_CACHE_SCOPE_SYSTEM   ? WLS_REACHES_SYSTEM
               : scope == WLS_CACHE_SCOPE_DEVICE ? WLS_REACHES_AGENT
                                                 : WLS_REACHES_GROUP;
    }
    if (!wls_target_in(target, HAS_SCOPE_BITS) || !wls_has(operation, WLS_IS_VMEM))
        return WLS_REACHES_GROUP;
    /* On an atomic, sc0 asks for the old value, and the agent needs no bit. */
    bool has_sc1 = operation->modifiers & WLS_MOD_SC1;
    if (wls_has(operation, WLS_IS_ATOMIC))
        return has_sc1 ? WLS_REACHES_SYSTEM : WLS_REACHES_AGENT;
    if (!has_sc1)
        return WLS_REACHES_GROUP;
    return operation->modifiers & WLS_MOD_GLC ? WLS_REACHES_SYSTEM : WLS_REACHES_AGENT;
}

bool wls_needs_write_back(const wls_target *target, wls_reach reach)
{
    return reach != WLS_REACHES_GROUP &&
           wls_target_in(target, reach == WLS_REACHES_AGENT ? WRITES_BACK_FOR_AGENT
                                                            : WRITES_BACK_FOR_SYSTEM);
}

const char *wls_write_back_text(const wls_target *target, wls_reach reach)
{
    bool is_system = reach == WLS_REACHES_SYSTEM;
    if (wls_target_in(target, HAS_SCOPE_FIELD))
        return is_system ? "global_wb scope:SCOPE_SYS\ns_wait_storecnt 0x0"
                         : "global_wb scope:SCOPE_DEV\ns_wait_storecnt 0x0";
    return is_system ? "buffer_wbl2 sc0 sc1\ns_waitcnt vmcnt(0)"
                     : "buffer_wbl2 sc1\ns_waitcnt vmcnt(0)";
}

bool wls_is_coherent(const wls_target *target, const wls_operation *access)
{
    if (wls_target_in(target, HAS_SCOPE_FIELD))
        return access->modifiers & WLS_MOD_SCOPED;
    bool has_bits = wls_target_in(target, HAS_SCOPE_BITS) && wls_has(access, WLS_IS_VMEM);
    return access->modifiers & (has_bits ? WLS_MOD_SC1 : WLS_MOD_GLC);
}

bool wls_may_hit_own_cache(const wls_target *target, const wls_operation *load)
{
    bool is_streaming = wls_target_in(target, HAS_SCOPE_FIELD)
                            ? wls_field_value(load, WLS_FIELD_HINT) != 0
                            : (load->modifiers & WLS_MOD_SLC) != 0;
    return !is_streaming && !wls_is_coherent(target, load);
}

const char *wls_bypass_modifiers(const wls_target *target, const wls_operation *load)
{
    if (wls_target_in(target, HAS_SCOPE_FIELD))
        return "scope:SCOPE_DEV";
    if (wls_target_in(target, HAS_SCOPE_BITS) && wls_has(load, WLS_IS_VMEM))
        return "sc1";
    return wls_target_in(target, WLS_GFX10) ? "glc dlc" : "glc";
}

bool wls_group_spans_caches(const wls_function *function)
{
    const wls_descriptor *descriptor = &function->descriptor;
    return descriptor->split_groups ||
           (wls_target_in(&function->target, HAS_WGP_MODE) && !descriptor->cu_mode);
}
