#include "compare/overlap.h"

#include "compare/pointers.h"
#include "isa/pairs.h"

static wls_term *plus(wls_proof *proof, wls_term *a, wls_term *b)
{
    return a && b ? wls_binary_term(&proof->terms, WLS_TERM_ADD, a, b) : a ? a : b;
}

static bool has_plain_address(wls_proof *proof, const wls_instance *site)
{
    return site->operation->access_bytes && wls_scalar_offset(proof, site) &&
           !(site->operation->modifiers &
             (WLS_MOD_UNKNOWN_OFFSET | WLS_MOD_SCALE_OFFSET | WLS_MOD_IDXEN));
}

/* A scalar offset is added after any swizzling, so it is part of the frame. */
static void locate_in_buffer(wls_proof *proof, const wls_instance *site, wls_place_in_memory *place)
{
    wls_term *vector = wls_operand_term(site, WLS_ROLE_ADDRESS, 0);
    for (unsigned i = 0; i < 4; i++)
        place->frame[i] = wls_operand_term(site, WLS_ROLE_BASE, i);
    place->frame[4] = wls_scalar_offset(proof, site);
    place->low = vector ? vector : wls_constant_term(&proof->terms, 0);
}

wls_place_in_memory wls_locate_access(wls_proof *proof, const wls_instance *site)
{
    const wls_operation *operation = site->operation;
    uint32_t unit = wls_pair_stride(operation) * operation->access_bytes;
    wls_place_in_memory place = {
        .offsets = {(uint32_t)operation->offset * (unit ? unit : 1),
                    unit ? operation->offset1 * unit : (uint32_t)operation->offset},
        .size = operation->access_bytes,
    };
    wls_term *base = wls_operand_term(site, WLS_ROLE_BASE, 0);
    wls_term *vector = wls_operand_term(site, WLS_ROLE_ADDRESS, 0);
    bool is_buffer = wls_operand_term(site, WLS_ROLE_BASE, 2) != NULL;
    place.space = operation->encoding == WLS_DS        ? WLS_SPACE_LDS
                  : operation->encoding == WLS_SCRATCH ? WLS_SPACE_SCRATCH
                                                       : WLS_SPACE_GLOBAL;
    if (place.space == WLS_SPACE_GLOBAL && operation->encoding != WLS_IMAGE) {
        place.pointer[0] = base ? base : vector;
        place.pointer[1] = wls_operand_term(site, base ? WLS_ROLE_BASE : WLS_ROLE_ADDRESS, 1);
    }
    if (!has_plain_address(proof, site) || wls_has(operation, WLS_IS_LDS_DMA))
        return place;
    if (operation->encoding == WLS_BUFFER)
        locate_in_buffer(proof, site, &place);
    else if (operation->encoding == WLS_SMEM && !is_buffer)
        place.low = plus(proof, base, wls_scalar_offset(proof, site));
    else if (operation->encoding == WLS_SCRATCH)
        place.low = plus(proof, plus(proof, base, vector), wls_constant_term(&proof->terms, 0));
    else if (vector && !is_buffer)
        place.low = plus(proof, base, vector);
    return place;
}

/* Lane after lane from M0 plus the offset, 4 bytes apart or for wider data 16 (CDNA3 and CDNA4 ISA
 * guides, "Memory Buffer Load to LDS"). Only the low bits of M0 count. */
wls_place_in_memory wls_locate_transfer(const wls_proof *proof, const wls_instance *site)
{
    const wls_operation *operation = site->operation;
    const wls_target *target = &proof->functions[site->version]->target;
    wls_place_in_memory place = {
        .offsets = {(uint32_t)operation->offset, (uint32_t)operation->offset},
        .size = target->wave_size * (operation->access_bytes > 4 ? 16u : 4u),
        .space = WLS_SPACE_LDS};
    if (!wls_target_in(target, WLS_GCN) || !operation->access_bytes ||
        !wls_has(operation, WLS_LOADS) || (operation->modifiers & WLS_MOD_UNKNOWN_OFFSET))
        return place;
    uint32_t most = wls_target_in(target, WLS_GFX950) ? 0x3ffff : 0xffff;
    for (const wls_operand_value *input = site->inputs.items;
         input < site->inputs.items + site->inputs.count; input++)
        if (input->number == WLS_M0 && wls_range_greatest(input->term->range) <= most)
            place.low = input->term;
    return place;
}

/* What the first address less the second can be: `constant`, plus a multiple of `stride`, plus
 * something from `least` to `greatest` (which are no bounds if `is_wide`). */
typedef struct distance {
    uint32_t constant;
    uint64_t stride;
    int64_t least, greatest;
    bool is_wide;
} distance;

static void add_spread(distance *gap, const wls_term *atom, uint32_t factor)
{
    if (factor == 0)
        return;
    /* Low bits that are known do not vary. */
    const wls_range *range = atom->range;
    unsigned zeros = (unsigned)(__builtin_ctz(factor) + __builtin_ctzll(~(uint64_t)range->zeros));
    gap->stride = WLS_MIN(gap->stride, UINT64_C(1) << WLS_MIN(zeros, 32));
    int64_t from = (int32_t)factor * (int64_t)wls_range_least(range);
    int64_t to = (int32_t)factor * (int64_t)wls_range_greatest(range);
    gap->is_wide |= llabs(to) > UINT32_MAX;
    if (!gap->is_wide) {
        gap->least += WLS_MIN(from, to);
        gap->greatest += WLS_MAX(from, to);
    }
}

/* A part that is the same in all lanes cancels. One that varies does so only if each lane has
 * memory of its own. */
static distance distance_between(const wls_sum *a, const wls_sum *b, bool is_private)
{
    distance gap = {.constant = (uint32_t)(a->constant - b->constant), .stride = UINT64_C(1) << 32};
    for (unsigned i = 0, k = 0; i < a->count || k < b->count;) {
        bool takes_a =
            i < a->count && (k == b->count || a->addends[i].atom->id <= b->addends[k].atom->id);
        bool takes_b =
            k < b->count && (i == a->count || b->addends[k].atom->id <= a->addends[i].atom->id);
        const wls_term *atom = takes_a ? a->addends[i].atom : b->addends[k].atom;
        uint32_t plus_a = takes_a ? (uint32_t)a->addends[i++].factor : 0;
        uint32_t minus_b = takes_b ? -(uint32_t)b->addends[k++].factor : 0;
        bool cancels = is_private || !atom->varies;
        add_spread(&gap, atom, cancels ? plus_a + minus_b : plus_a);
        add_spread(&gap, atom, cancels ? 0 : minus_b);
    }
    return gap;
}

static bool keeps_apart(const distance *gap, uint32_t offset, uint32_t size_a, uint32_t size_b)
{
    uint64_t remainder = (uint32_t)(gap->constant + offset) % gap->stride;
    if (remainder >= size_b && gap->stride - remainder >= size_a)
        return true;
    uint64_t least = (uint32_t)(gap->constant + offset + (uint64_t)gap->least);
    return !gap->is_wide && least >= size_b &&
           least + (uint64_t)(gap->greatest - gap->least) + size_a <= UINT64_C(1) << 32;
}

static wls_separation compare_addresses(wls_proof *proof, const wls_place_in_memory *a,
                                        const wls_place_in_memory *b)
{
    if (!a->low || !b->low || a->space != b->space ||
        memcmp(a->frame, b->frame, sizeof a->frame) != 0)
        return WLS_MAY_MEET;
    wls_sum sum_a = wls_sum_of(&proof->sums, a->low), sum_b = wls_sum_of(&proof->sums, b->low);
    distance gap = distance_between(&sum_a, &sum_b, a->space == WLS_SPACE_SCRATCH);
    bool are_apart = true;
    for (unsigned i = 0; i < 4; i++)
        are_apart &= keeps_apart(&gap, a->offsets[i / 2] - b->offsets[i % 2], a->size, b->size);
    if (are_apart)
        return WLS_PROVED_APART;
    return a->low == b->low && a->offsets[0] == b->offsets[0] ? WLS_SURELY_MEET : WLS_MAY_MEET;
}

wls_separation wls_separation_of(wls_proof *proof, const wls_place_in_memory *a,
                                 const wls_place_in_memory *b)
{
    wls_separation found = compare_addresses(proof, a, b);
    if (found != WLS_MAY_MEET || !proof->options->assume_no_alias)
        return found;
    const wls_term *first = wls_argument_behind(proof, a->pointer[0], a->pointer[1]);
    const wls_term *second = wls_argument_behind(proof, b->pointer[0], b->pointer[1]);
    if (!first || !second || first == second)
        return WLS_MAY_MEET;
    wls_rely_on(proof, WLS_PREMISE_NO_ALIAS);
    return WLS_PROVED_APART;
}
