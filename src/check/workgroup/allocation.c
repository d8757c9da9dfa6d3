#include "check/workgroup/allocation.h"

#include "check/workgroup/rules.h"

typedef struct overrun {
    unsigned wave;
    int64_t low, high; /* of that wave's bytes */
} overrun;

/* In the first of `waves` that has one. An address that no chip has is a way to switch lanes off.
 */
static bool find_overrun(wls_group *group, const wls_site *site, uint32_t waves, overrun *found)
{
    if (site->bytes.high <= group->launch.lds_bytes)
        return false;
    for (waves &= group->graph.blocks[site->block].waves; waves; waves &= waves - 1) {
        found->wave = wls_first_wave(waves);
        if (wls_sure_extent(&group->sets, &site->bytes, found->wave, &found->low, &found->high) &&
            found->high > group->launch.lds_bytes &&
            found->high <= INT64_C(2) * wls_most_lds_bytes(&group->function->target))
            return true;
    }
    return false;
}

unsigned wls_fitting_waves(wls_group *group)
{
    unsigned count = group->graph.values->waves;
    for (uint32_t i = 0; i < group->site_count && group->launch.lds_bytes && count; i++) {
        overrun found;
        if (find_overrun(group, &group->sites[i], UINT32_MAX >> (WLS_MOST_WAVES - count), &found))
            count = found.wave;
    }
    return count;
}

/* LDS that the host adds starts at the end of the kernel's own, rounded up. */
static bool may_use_added_lds(const wls_group *group)
{
    enum {
        MOST_ALIGNMENT = 1024
    };
    uint32_t own = group->launch.lds_bytes;
    for (uint32_t i = 0; i < group->site_count; i++) {
        const wls_byte_set *bytes = &group->sites[i].bytes;
        if (bytes->base || bytes->high >= WLS_FAR / 2 ||
            (bytes->low >= own && bytes->low < own + MOST_ALIGNMENT))
            return true;
    }
    return own == 0;
}

static void report(const wls_group *group, const wls_site *site, const overrun *found)
{
    const wls_pass *pass = group->pass;
    bool is_known = group->launch.lds_is_known;
    wls_finding *finding = wls_add_finding(
        pass, wls_group_rule_at(WLS_LDS_OVERRUN), is_known ? WLS_ERROR : WLS_WARNING,
        group->graph.blocks[site->block].original, site->instruction);
    if (pass->options->terse)
        return;
    finding->message =
        wls_format(pass->keep, "this access reaches past the workgroup's %u bytes of LDS",
                   group->launch.lds_bytes);
    finding->consumer_note =
        wls_format(pass->keep, "wave %u touches bytes from %#x up to %#x", found->wave,
                   (unsigned)found->low, (unsigned)found->high - 1);
    finding->note =
        site->use & WLS_WRITES_LDS ? "what is written there is dropped" : "a read there gives zero";
    finding->help =
        is_known ? "allocate more LDS, or switch off the lanes and waves that should not take part"
                 : "if the host adds LDS at launch, give its size with --lds-bytes";
}

void wls_check_allocation(wls_group *group, wls_result_tracer *results)
{
    if (!group->has_shape || (!group->launch.lds_is_known && may_use_added_lds(group)))
        return;
    /* With only a maximum size, even the first wave may not be full; but some lane of it is there.
     */
    bool is_exact = group->launch.origin >= WLS_SIZE_REQUIRED;
    /* A loop may fetch one tile too many, and never use it. */
    bool excuses_unused = !group->launch.lds_is_known || wls_loops_of(group->analyses)->count;
    for (uint32_t i = 0; i < group->graph.cfg.reachable_count; i++) {
        uint32_t block = group->graph.cfg.order[i];
        for (uint32_t n = 0; n < wls_steps_in(group, block)->access_count; n++) {
            const wls_site *site = &group->sites[group->first_site[block] + n];
            overrun found;
            if (!find_overrun(group, site, group->sure_waves, &found) ||
                (!is_exact && found.low < group->launch.lds_bytes) ||
                (excuses_unused &&
                 !wls_may_be_used(results, site, block, true, wls_new_result(group, site))))
                continue;
            report(group, site, &found);
            return;
        }
    }
}
