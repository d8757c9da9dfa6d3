/* The address formulas, for lane L:
 *
 *   LDS DMA            M0 + offset + 4 L, or 16 L if a lane moves more than 4 bytes
 *   async, gfx1250     the lane's LDS address VGPR + offset
 *   ds_*               the lane's address VGPR + offset
 *   ds_* with two      the same, with each offset times the size, or 64 times the size
 *   ds_*_addtid        M0 + offset + 4 L
 *
 * The first two are from LLVM's "AMDGPU DMA Operations" page, and agree with "Memory Buffer Load
 * to LDS" in the CDNA ISA guides. The rest are from the guides' "Data Share Operations". A tensor
 * transfer has none: its descriptor may switch it off, or have it signal a barrier in LDS. */
#include "values/lds_footprint.h"

/* The bits of M0 that are an LDS offset: 15:0 up to CDNA3, and 17:0 in the CDNA4 guide. */
enum {
    WIDE_M0_FAMILIES = WLS_GFX950 | WLS_GFX1250,
    NARROW_M0 = 0xffff,
    WIDE_M0 = 0x3ffff,
    /* A range this wide says nothing about an address. */
    UNBOUNDED = 1 << 24,
};

static bool adds_lane(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_DS_READ_ADDTID_B32:
    case WLS_OP_DS_WRITE_ADDTID_B32:
    case WLS_OP_DS_LOAD_ADDTID_B32:
    case WLS_OP_DS_STORE_ADDTID_B32:
        return true;
    default:
        return wls_has(operation, WLS_IS_LDS_DMA) && !wls_has(operation, WLS_IS_ASYNC);
    }
}

/* For an instruction with two addresses, how many elements each offset counts; else 0. */
static int32_t pair_stride(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_DS_READ2_B32:
    case WLS_OP_DS_READ2_B64:
    case WLS_OP_DS_WRITE2_B32:
    case WLS_OP_DS_WRITE2_B64:
    case WLS_OP_DS_WRXCHG2_RTN_B32:
    case WLS_OP_DS_WRXCHG2_RTN_B64:
    case WLS_OP_DS_LOAD_2ADDR_B32:
    case WLS_OP_DS_LOAD_2ADDR_B64:
    case WLS_OP_DS_STORE_2ADDR_B32:
    case WLS_OP_DS_STORE_2ADDR_B64:
    case WLS_OP_DS_STOREXCHG_2ADDR_RTN_B32:
    case WLS_OP_DS_STOREXCHG_2ADDR_RTN_B64:
        return 1;
    case WLS_OP_DS_READ2ST64_B32:
    case WLS_OP_DS_READ2ST64_B64:
    case WLS_OP_DS_WRITE2ST64_B32:
    case WLS_OP_DS_WRITE2ST64_B64:
    case WLS_OP_DS_WRXCHG2ST64_RTN_B32:
    case WLS_OP_DS_WRXCHG2ST64_RTN_B64:
    case WLS_OP_DS_LOAD_2ADDR_STRIDE64_B32:
    case WLS_OP_DS_LOAD_2ADDR_STRIDE64_B64:
    case WLS_OP_DS_STORE_2ADDR_STRIDE64_B32:
    case WLS_OP_DS_STORE_2ADDR_STRIDE64_B64:
    case WLS_OP_DS_STOREXCHG_2ADDR_STRIDE64_RTN_B32:
    case WLS_OP_DS_STOREXCHG_2ADDR_STRIDE64_RTN_B64:
        return 64;
    default:
        return 0;
    }
}

uint32_t wls_lds_address_register(const wls_operation *operation)
{
    if (operation->access_bytes == 0 || operation->encoding == WLS_TENSOR ||
        (operation->modifiers & WLS_MOD_UNKNOWN_OFFSET) ||
        !wls_has(operation, WLS_IS_DS | WLS_IS_LDS_DMA))
        return WLS_NONE;
    if (adds_lane(operation))
        return WLS_M0;
    const wls_operand *address = wls_find_operand(
        operation, wls_has(operation, WLS_IS_DS) ? WLS_ROLE_ADDRESS : WLS_ROLE_LDS_ADDRESS);
    return address && address->kind == WLS_OPERAND_REGISTERS && address->registers.count == 1
               ? address->registers.first
               : WLS_NONE;
}

/* An M0 with no known range is taken to be a valid address. */
static wls_lds_value offset_in_m0(wls_lds_machine *machine, wls_lds_value m0)
{
    if (!wls_lds_is_known(m0) && wls_lds_most(&machine->values, m0) >= UNBOUNDED)
        return m0;
    bool wide = wls_target_in(&machine->function->target, WIDE_M0_FAMILIES);
    uint32_t mask = wide ? WIDE_M0 : NARROW_M0;
    if (!wls_lds_is_known(m0) || wls_lds_most(&machine->values, m0) > mask)
        return wls_lds_apply(&machine->values, WLS_LDS_AND, m0, wls_lds_constant(mask));
    return m0;
}

wls_lds_footprint wls_lds_footprint_of(wls_lds_machine *machine)
{
    const wls_operation *operation = wls_operation_at(machine->function, machine->instruction);
    wls_lds_values *values = &machine->values;
    wls_lds_footprint footprint = {
        .address = wls_lds_read(machine, wls_lds_address_register(operation)),
        .sure_bytes = operation->access_bytes,
        .bytes = operation->access_bytes,
    };
    wls_lds_read_exec(machine, footprint.exec);
    if (adds_lane(operation)) {
        wls_lds_value stride = wls_lds_constant(operation->access_bytes > 4 ? 16 : 4);
        footprint.address =
            wls_lds_apply(values, WLS_LDS_ADD, offset_in_m0(machine, footprint.address),
                          wls_lds_apply(values, WLS_LDS_MULTIPLY, values->lane, stride));
        footprint.bytes = WLS_MAX(footprint.bytes, 4); /* a short may be widened to a dword */
    }
    int32_t element = pair_stride(operation) * operation->access_bytes;
    footprint.address.constant += (uint32_t)(operation->offset * (element ? element : 1));
    footprint.second = element ? (operation->offset1 - operation->offset) * element : 0;
    return footprint;
}

uint32_t wls_lds_footprint_rank(const wls_lds_values *values, const wls_lds_footprint *footprint)
{
    uint32_t exec =
        WLS_MAX(wls_lds_rank(values, footprint->exec[0]), wls_lds_rank(values, footprint->exec[1]));
    return WLS_MAX(wls_lds_rank(values, footprint->address), exec);
}

/* ---- Comparing ---- */

/* One footprint in one wave, with addresses counted from the base that the two share. */
typedef struct side {
    const wls_lds_footprint *footprint;
    const wls_lds_table *table;
    int64_t start; /* the constant */
    int64_t slack; /* how much its other symbols may add */
    const uint32_t *offsets;
    uint64_t may_run, runs; /* lanes */
} side;

typedef struct span {
    int64_t start, end;
} span;

typedef struct spans {
    unsigned count;
    span items[WLS_MOST_LANES];
} spans;

static side side_of(const wls_lds_values *values, const wls_lds_footprint *footprint,
                    bool shares_base)
{
    wls_lds_value address = footprint->address;
    const wls_lds_symbol *symbols = values->symbols.items;
    return (side){
        .footprint = footprint,
        .table = &values->tables.items[address.table],
        .start = (int32_t)address.constant,
        .slack =
            (int64_t)symbols[address.spread].most + (shares_base ? 0 : symbols[address.base].most),
    };
}

static void choose_wave(const wls_lds_values *values, side *s, unsigned wave)
{
    unsigned item = wave * values->lanes;
    s->offsets = s->table->items + item;
    s->may_run = s->runs = 0;
    for (unsigned half = 0; half < 2; half++) {
        wls_lds_value exec = s->footprint->exec[half];
        uint64_t lanes = wls_lds_is_known(exec) ? wls_lds_number(values, exec, item) : UINT32_MAX;
        s->may_run |= lanes << 32 * half;
        s->runs |= wls_lds_is_known(exec) ? lanes << 32 * half : 0;
    }
}

static int64_t lane_start(const side *s, unsigned lane)
{
    return s->start + (int32_t)s->offsets[lane];
}

/* The bytes of a transfer's lanes, joined where one lane's follow on from the last. */
static void list_spans(const side *s, uint64_t lanes, int64_t size, spans *list)
{
    list->count = 0;
    for (; lanes; lanes &= lanes - 1) {
        int64_t start = lane_start(s, (unsigned)__builtin_ctzll(lanes));
        span *last = list->count ? &list->items[list->count - 1] : NULL;
        if (last && start >= last->start && start <= last->end)
            last->end = WLS_MAX(last->end, start + size);
        else
            list->items[list->count++] = (span){start, start + size};
    }
}

/* The lanes for which some span starts before `start + reach` and ends after `start + floor`. */
static uint64_t lanes_meeting(const spans *list, const side *access, int64_t reach, int64_t floor)
{
    uint64_t met = 0;
    for (uint64_t lanes = access->may_run; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        int64_t first = lane_start(access, lane), second = first + access->footprint->second;
        for (unsigned i = 0; i < list->count; i++) {
            const span *s = &list->items[i];
            if ((s->start < first + reach && s->end > first + floor) ||
                (s->start < second + reach && s->end > second + floor))
                met |= UINT64_C(1) << lane;
        }
    }
    return met;
}

static span whole_span(const side *s, unsigned wave)
{
    int32_t second = s->footprint->second;
    return (span){s->start + s->table->least[wave] + WLS_MIN(second, 0),
                  s->start + s->table->most[wave] + WLS_MAX(second, 0) + s->slack +
                      s->footprint->bytes};
}

static bool may_meet(const wls_lds_values *values, side *transfer, side *access, unsigned wave)
{
    if (transfer->slack >= UNBOUNDED || access->slack >= UNBOUNDED)
        return true;
    span a = whole_span(transfer, wave), b = whole_span(access, wave);
    if (a.end <= b.start || b.end <= a.start)
        return false;
    choose_wave(values, transfer, wave);
    choose_wave(values, access, wave);
    spans moved;
    list_spans(transfer, transfer->may_run, transfer->slack + transfer->footprint->bytes, &moved);
    return lanes_meeting(&moved, access, access->slack + access->footprint->bytes, 0) != 0;
}

/* Whether the lanes that meet are sure to include one that runs. If EXEC is unknown they must be
 * all of them, since the code would not be there if it never ran for any lane. */
static bool some_lane_runs(const side *access, uint64_t met)
{
    return (met & access->runs) || (met && met == access->may_run);
}

/* Whether lanes touch the bytes that they themselves transfer. Then any symbol that the two share
 * drops out, even one that differs from lane to lane. */
static bool lanes_meet_themselves(const side *transfer, const side *access)
{
    const wls_lds_footprint *t = transfer->footprint, *a = access->footprint;
    if (t->address.base != a->address.base || t->address.spread != a->address.spread)
        return false;
    bool same_exec = memcmp(t->exec, a->exec, sizeof t->exec) == 0;
    uint64_t met = 0;
    for (uint64_t lanes = access->may_run & (same_exec ? transfer->may_run : transfer->runs); lanes;
         lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        int64_t first = lane_start(access, lane) - lane_start(transfer, lane);
        int64_t second = first + a->second;
        if ((first < t->sure_bytes && first > -a->sure_bytes) ||
            (second < t->sure_bytes && second > -a->sure_bytes))
            met |= UINT64_C(1) << lane;
    }
    return some_lane_runs(access, met);
}

/* Ranges that merely intersect prove nothing: a lane must meet the transfer wherever in its range
 * its address lies. */
static bool must_meet(const wls_lds_values *values, side *transfer, side *access, unsigned wave)
{
    choose_wave(values, transfer, wave);
    choose_wave(values, access, wave);
    if (lanes_meet_themselves(transfer, access))
        return true;
    /* With a spread, the transfer's lanes need not stay next to each other. */
    if (transfer->footprint->address.spread || transfer->slack >= UNBOUNDED ||
        access->slack >= UNBOUNDED)
        return false;
    spans moved;
    list_spans(transfer, transfer->runs, transfer->footprint->sure_bytes, &moved);
    return some_lane_runs(access, lanes_meeting(&moved, access,
                                                access->footprint->sure_bytes - transfer->slack,
                                                access->slack));
}

wls_overlap wls_compare_footprints(const wls_lds_values *values, const wls_lds_footprint *transfer,
                                   const wls_lds_footprint *access, uint32_t waves)
{
    bool shares_base = transfer->address.base == access->address.base;
    side t = side_of(values, transfer, shares_base), a = side_of(values, access, shares_base);
    for (uint32_t left = waves; left; left &= left - 1) {
        unsigned wave = (unsigned)__builtin_ctz(left);
        if (!may_meet(values, &t, &a, wave))
            continue;
        /* The group may be smaller than its limit, so only the first wave is sure to exist. */
        return left == waves && must_meet(values, &t, &a, wave) ? WLS_OVERLAPS : WLS_MAY_OVERLAP;
    }
    return WLS_APART;
}
