#include "compare/interface.h"

#include "ir/launch.h"

static bool conflict(wls_setting a, wls_setting b)
{
    return a != WLS_UNSPECIFIED && b != WLS_UNSPECIFIED && a != b;
}

static const char *compare_targets(const wls_function *old, const wls_function *new,
                                   wls_arena *keep)
{
    const wls_target *a = &old->target, *b = &new->target;
    if (a->processor != b->processor || conflict(a->sramecc, b->sramecc))
        return wls_format(keep, "the old version is for %s, and the new one for %s",
                          wls_target_name(keep, a), wls_target_name(keep, b));
    if (a->wave_size != b->wave_size)
        return wls_format(keep, "a wave had %u lanes, and now has %u", a->wave_size, b->wave_size);
    if (old->callable != new->callable)
        return "one version is a kernel, and the other a function that is called";
    return NULL;
}

static const char *compare_start(const wls_function *old, const wls_function *new)
{
    wls_entry_state a = wls_entry_state_of(old), b = wls_entry_state_of(new);
    if (memcmp(a.sgprs, b.sgprs, sizeof a.sgprs) != 0 || a.preload_offset != b.preload_offset ||
        a.workitem_ids != b.workitem_ids ||
        old->descriptor.entry_values != new->descriptor.entry_values)
        return "the kernel descriptor now puts other values into the registers that a wave starts "
               "with";
    if (old->descriptor.float_modes != new->descriptor.float_modes)
        return "the kernel descriptor now sets another floating-point mode (rounding, denormals, "
               "clamping or IEEE)";
    return NULL;
}

static const char *compare_memory(const wls_target *target, const wls_descriptor *old,
                                  const wls_descriptor *new, wls_arena *keep)
{
    /* Past the allocation, reads give 0 and writes are dropped, so more is not the same either. */
    if (old->lds_bytes != new->lds_bytes)
        return wls_format(keep, "the kernel had %u bytes of LDS, and now has %u", old->lds_bytes,
                          new->lds_bytes);
    if (new->scratch_bytes < old->scratch_bytes)
        return wls_format(keep, "each work-item had %u bytes of scratch memory, and now has %u",
                          old->scratch_bytes, new->scratch_bytes);
    if (old->split_groups != new->split_groups ||
        (wls_target_in(target, WLS_RDNA & ~WLS_GFX1250) && old->cu_mode != new->cu_mode) ||
        (wls_target_in(target, WLS_GFX10 | WLS_GFX11) &&
         old->memory_ordered != new->memory_ordered))
        return "the kernel descriptor now changes which caches a workgroup shares, or the order in "
               "which loads return";
    return NULL;
}

static const char *compare_launches(const wls_launch *old, const wls_launch *new, wls_arena *keep)
{
    if (old->workgroup.origin != new->workgroup.origin ||
        memcmp(old->workgroup.size, new->workgroup.size, sizeof old->workgroup.size) != 0)
        return "the metadata now gives another workgroup size";
    if (old->argument_count != new->argument_count)
        return wls_format(keep, "the metadata listed %u arguments, and now lists %u",
                          old->argument_count, new->argument_count);
    for (uint32_t i = 0; i < old->argument_count; i++) {
        const wls_argument *a = &old->arguments[i], *b = &new->arguments[i];
        bool is_hidden = a->kind >= WLS_ARGUMENT_GROUP_SIZE;
        if (a->offset != b->offset || a->size != b->size || a->kind != b->kind ||
            a->has_value != b->has_value || (a->has_value && a->value != b->value) ||
            (is_hidden && !wls_text_equal(a->name, b->name)))
            return wls_format(keep, "the metadata now describes argument %u in another way", i + 1);
    }
    return NULL;
}

static bool refuse(wls_verdict verdict, const char *reason, wls_arena *keep, wls_comparison *result)
{
    if (reason) {
        result->verdict = verdict;
        WLS_PUSH(keep, &result->differences,
                 (wls_difference){.at = {WLS_NONE, WLS_NONE}, .reason = reason});
    }
    return reason != NULL;
}

static bool has_metadata(const wls_function *function)
{
    return wls_kernel_metadata(function->metadata, wls_text_of(function->name)) != NULL;
}

static bool gives_launch(const wls_launch_options *given)
{
    return given && (given->workgroup_size[0] || given->arguments.count);
}

bool wls_compare_interfaces(const wls_function *old, const wls_function *new, wls_arena *keep,
                            wls_comparison *result)
{
    if (refuse(WLS_VERDICT_UNPROVED, compare_targets(old, new, keep), keep, result))
        return false;
    if (old->descriptor.present && new->descriptor.present &&
        (refuse(WLS_VERDICT_DIFFERS, compare_start(old, new), keep, result) ||
         refuse(WLS_VERDICT_UNPROVED,
                compare_memory(&old->target, &old->descriptor, &new->descriptor, keep), keep,
                result)))
        return false;
    bool is_shared = old->metadata == new->metadata && strcmp(old->name, new->name) == 0;
    bool one_has_metadata = !is_shared && has_metadata(old) != has_metadata(new);
    if (!is_shared && !one_has_metadata &&
        refuse(WLS_VERDICT_UNPROVED,
               compare_launches(wls_launch_of(old, keep), wls_launch_of(new, keep), keep), keep,
               result))
        return false;
    if (old->descriptor.present != new->descriptor.present || one_has_metadata)
        WLS_PUSH(
            keep, &result->assumptions,
            "both are launched alike, though only one shows its kernel descriptor or metadata");
    if (gives_launch(old->launch_options))
        WLS_PUSH(keep, &result->assumptions,
                 "the launch has the workgroup size and the arguments that were given");
    return true;
}
