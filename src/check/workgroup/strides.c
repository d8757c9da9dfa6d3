#include "check/workgroup/strides.h"

#include "analysis/lane_arithmetic.h"

enum {
    SMALLEST_STRIDE = 64, /* in bytes; more than any lane touches at one address */
    LARGEST_STRIDE = 1 << 20,
};

/* The largest power of two that the symbols in its address are multiples of; 0 if there are none.
 */
static uint32_t stride_of(const wls_lane_values *values, const wls_site *site)
{
    uint32_t bits = ~(values->symbols.items[site->footprint.address.base].range.zeros &
                      values->symbols.items[site->footprint.address.spread].range.zeros);
    return bits & -bits;
}

/* The bytes at one of a site's two addresses, modulo the stride, and then moved by `shift`. */
static wls_byte_set fold_bytes(wls_group *group, const wls_site *site, bool second, uint32_t stride,
                               uint32_t shift)
{
    wls_lds_footprint part = site->footprint;
    part.address = wls_known_part(part.address);
    part.address.constant += second ? (uint32_t)part.second : 0;
    part.address = wls_combine_lanes(group->graph.values, WLS_TERM_AND, part.address,
                                     wls_lane_constant(stride - 1));
    part.address.constant += shift;
    part.second = 0;
    return wls_place_footprint(&group->sets, &part);
}

static void add_meeting(wls_group *group, wls_byte_set a, wls_byte_set b, uint32_t *meeting)
{
    if (!wls_may_touch(&a, &b, true))
        return;
    const uint32_t *waves = wls_meeting_of(&group->sets, &a, &b, true)->waves[WLS_MAY_MEET];
    for (unsigned wave = 0; wave < group->graph.values->waves; wave++)
        meeting[wave] |= waves[wave];
}

bool wls_meet_modulo_stride(wls_group *group, const wls_site *first, const wls_site *second,
                            uint32_t meeting[WLS_MOST_WAVES])
{
    const wls_lds_footprint *a = &first->footprint, *b = &second->footprint;
    uint32_t both = stride_of(group->graph.values, first) | stride_of(group->graph.values, second);
    uint32_t stride = both & -both;
    if (stride < SMALLEST_STRIDE || stride > LARGEST_STRIDE || a->is_tile || b->is_tile ||
        a->is_anywhere || b->is_anywhere)
        return false;
    memset(meeting, 0, WLS_MOST_WAVES * sizeof *meeting);
    /* Either access may run over the end of the stride, into its start. */
    const uint32_t shifts[][2] = {{0, 0}, {-stride, 0}, {0, -stride}};
    for (unsigned i = 0; i <= (a->second != 0); i++)
        for (unsigned k = 0; k <= (b->second != 0); k++)
            for (size_t n = 0; n < WLS_COUNT_OF(shifts); n++)
                add_meeting(group, fold_bytes(group, first, i, stride, shifts[n][0]),
                            fold_bytes(group, second, k, stride, shifts[n][1]), meeting);
    return true;
}
