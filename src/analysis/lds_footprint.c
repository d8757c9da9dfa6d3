/* The address formulas, for lane L:
 *
 *   LDS DMA            M0 + offset + 4 L, or 16 L if a lane moves more than 4 bytes
 *   async, gfx1250     the lane's LDS address VGPR + offset
 *   ds_*               the lane's address VGPR + offset
 *   ds_* with two      the same, with each offset times the size, or 64 times the size
 *   ds_*_addtid        M0 + offset + 4 L
 *
 * The first two are from LLVM's "AMDGPU DMA Operations" page, and agree with "Memory Buffer Load
 * to LDS" in the CDNA ISA guides. The rest are from the guides' "Data Share Operations". A
 * transposing read is an ordinary one whose lanes then exchange what they read. A tensor transfer
 * fills a tile that its descriptor lays out; the fields are as HipKittens' TDM header has them. */
#include "analysis/lds_footprint.h"

#include "analysis/lane_arithmetic.h"
#include "isa/pairs.h"

/* The bits of M0 that are an LDS offset: 15:0 up to CDNA3, and 17:0 in the CDNA4 guide. */
enum {
    WIDE_M0_FAMILIES = WLS_GFX950 | WLS_GFX1250,
    NARROW_M0 = 0xffff,
    WIDE_M0 = 0x3ffff,
    /* A range this wide says nothing about an address. */
    UNBOUNDED = 1 << 24,
};

uint32_t wls_most_lds_bytes(const wls_target *target)
{
    /* LLVM AMDGPU.td, FeatureAddressableLocalMemorySize. */
    return 1024 * (wls_target_in(target, WLS_GFX1250)  ? 320u
                   : wls_target_in(target, WLS_GFX950) ? 160u
                                                       : 64u);
}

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

uint32_t wls_lds_address_register(const wls_operation *operation)
{
    if (operation->access_bytes == 0 || (operation->modifiers & WLS_MOD_UNKNOWN_OFFSET) ||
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

/* ---- Tensor transfers ---- */

/* The words of the descriptor that say where the tile lies in LDS. */
enum {
    SWITCHES,
    START,
    CONTROL,
    TILE_0,
    TILES_1_AND_2,
    TILE_3,
    TILE_4,
};

static const struct {
    uint8_t group, word;
} descriptor_words[] = {
    [SWITCHES] = {0, 0},      [START] = {0, 1},  [CONTROL] = {1, 0}, [TILE_0] = {1, 3},
    [TILES_1_AND_2] = {1, 4}, [TILE_3] = {2, 3}, [TILE_4] = {3, 2},
};

/* WLS_NONE if that group is left out. */
static uint32_t descriptor_register(const wls_operation *operation, unsigned word)
{
    unsigned group = descriptor_words[word].group;
    const wls_operand *operand =
        group < operation->operand_count ? &operation->operands[group] : NULL;
    return operand && operand->kind == WLS_OPERAND_REGISTERS && operand->role == WLS_ROLE_BASE
               ? (uint32_t)operand->registers.first + descriptor_words[word].word
               : WLS_NONE;
}

/* One wave's descriptor. */
typedef struct tile_reader {
    wls_known_bits words[WLS_COUNT_OF(descriptor_words)];
    bool met_unknown;
} tile_reader;

static uint32_t take_field(tile_reader *reader, unsigned word, unsigned low, unsigned width)
{
    uint32_t mask = (UINT32_C(1) << width) - 1;
    reader->met_unknown |= (reader->words[word].unknown >> low & mask) != 0;
    return reader->words[word].ones >> low & mask;
}

/* A dimension of 0 is not used, and nor are those after it. */
static uint32_t tile_bytes(tile_reader *reader)
{
    static const struct {
        uint8_t word, low;
    } outer[] = {{TILES_1_AND_2, 0}, {TILES_1_AND_2, 16}, {TILE_3, 16}, {TILE_4, 16}};
    bool gathers_rows = take_field(reader, SWITCHES, 31, 1);
    uint64_t bytes = take_field(reader, TILE_0, 16, 16) << take_field(reader, CONTROL, 16, 2);
    for (unsigned i = 0; i < (gathers_rows ? 1 : WLS_COUNT_OF(outer)); i++) {
        uint32_t count = take_field(reader, outer[i].word, outer[i].low, 16);
        if (count == 0)
            break;
        bytes = WLS_MIN(bytes * count, UNBOUNDED);
    }
    bool iterates = take_field(reader, CONTROL, 19, 1);
    reader->met_unknown |= iterates || bytes >= UNBOUNDED;
    return (uint32_t)bytes;
}

static wls_lds_footprint tile_footprint(const wls_operation *operation, wls_lane_values *values,
                                        const wls_lane_value *readings)
{
    wls_lds_footprint footprint = {
        .address = readings[START],
        .exec = {wls_combine_lanes(values, WLS_TERM_AND, readings[SWITCHES], wls_lane_constant(1))},
        .is_tile = true,
    };
    uint32_t bytes[WLS_MOST_WAVES], run[WLS_MOST_WAVES], gap[WLS_MOST_WAVES];
    for (unsigned wave = 0; wave < values->waves; wave++) {
        tile_reader reader = {0};
        for (unsigned word = 0; word < WLS_COUNT_OF(descriptor_words) &&
                                descriptor_register(operation, word) != WLS_NONE;
             word++)
            reader.words[word] = wls_lane_bits(values, readings[word], wave * values->lanes);
        bytes[wave] = tile_bytes(&reader);
        bool pads = !wls_has(operation, WLS_STORES) && take_field(&reader, CONTROL, 20, 1);
        run[wave] = pads ? 8u << take_field(&reader, CONTROL, 22, 3) : UNBOUNDED;
        gap[wave] = pads ? 4 * (take_field(&reader, CONTROL, 25, 7) + 1) : 0;
        footprint.is_anywhere |= reader.met_unknown;
        footprint.may_signal |=
            (reader.words[CONTROL].ones | reader.words[CONTROL].unknown) >> 18 & 1;
    }
    footprint.tile_bytes = wls_tabulate(values, bytes, true);
    footprint.run = wls_tabulate(values, run, true);
    footprint.gap = wls_tabulate(values, gap, true);
    return footprint;
}

/* ---- Any instruction ---- */

unsigned wls_footprint_probes(const wls_function *function, uint32_t instruction,
                              wls_probe probes[WLS_MOST_FOOTPRINT_PROBES])
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    unsigned count = 0;
    if (operation->encoding == WLS_TENSOR) {
        for (; count < WLS_COUNT_OF(descriptor_words) &&
               descriptor_register(operation, count) != WLS_NONE;
             count++)
            probes[count] = (wls_probe){
                instruction, (uint16_t)descriptor_register(operation, count), count == START};
    } else if (wls_lds_address_register(operation) != WLS_NONE) {
        probes[count++] =
            (wls_probe){instruction, (uint16_t)wls_lds_address_register(operation), true};
        for (unsigned half = 0; half < function->target.wave_size / 32u; half++)
            probes[count++] = (wls_probe){instruction, (uint16_t)(WLS_EXEC_LO + half), true};
    }
    return count;
}

/* An M0 with no known range is taken to be a valid address. */
static wls_lane_value offset_in_m0(const wls_target *target, wls_lane_values *values,
                                   wls_lane_value m0)
{
    uint32_t mask = wls_target_in(target, WIDE_M0_FAMILIES) ? WIDE_M0 : NARROW_M0;
    wls_range range = wls_lane_range(values, m0);
    uint32_t most = wls_range_greatest(&range);
    if (most <= mask || (!wls_lanes_are_known(m0) && most >= UNBOUNDED))
        return m0;
    return wls_combine_lanes(values, WLS_TERM_AND, m0, wls_lane_constant(mask));
}

wls_lds_footprint wls_lds_footprint_of(wls_lane_values *values, const wls_target *target,
                                       const wls_operation *operation, wls_lane_value address,
                                       const wls_lane_value exec[2])
{
    wls_lds_footprint footprint = {
        .address = address,
        .exec = {exec[0], values->lanes == 64 ? exec[1] : wls_lane_constant(0)},
        .sure_bytes = operation->access_bytes,
        .bytes = operation->access_bytes,
    };
    if (adds_lane(operation)) {
        wls_lane_value stride = wls_lane_constant(operation->access_bytes > 4 ? 16 : 4);
        footprint.address =
            wls_combine_lanes(values, WLS_TERM_ADD, offset_in_m0(target, values, footprint.address),
                              wls_combine_lanes(values, WLS_TERM_MULTIPLY, values->lane, stride));
        footprint.bytes = WLS_MAX(footprint.bytes, 4); /* a short may be widened to a dword */
    }
    int32_t element = (int32_t)wls_pair_stride(operation) * operation->access_bytes;
    footprint.address.constant += (uint32_t)(operation->offset * (element ? element : 1));
    footprint.second = element ? (operation->offset1 - operation->offset) * element : 0;
    return footprint;
}

bool wls_part_of_read(const wls_operation *read, const wls_lds_footprint *whole, unsigned nth,
                      wls_lds_footprint *part)
{
    unsigned words = read->access_bytes / 4u;
    if (read->encoding != WLS_DS || whole->is_anywhere || (words < 2 && !wls_pair_stride(read)) ||
        strstr(wls_mnemonic_name(read->mnemonic), "_tr"))
        return false;
    *part = *whole;
    part->address.constant += 4 * (nth % words) + (nth >= words ? (uint32_t)whole->second : 0);
    part->second = 0;
    part->sure_bytes = part->bytes = 4;
    return true;
}

wls_lds_footprint wls_footprint_from(const wls_function *function, uint32_t instruction,
                                     wls_lane_values *values, const wls_lane_value *readings)
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    if (operation->encoding == WLS_TENSOR &&
        descriptor_register(operation, TILES_1_AND_2) != WLS_NONE)
        return tile_footprint(operation, values, readings);
    if (operation->encoding == WLS_TENSOR || wls_lds_address_register(operation) == WLS_NONE)
        return (wls_lds_footprint){.is_anywhere = true};
    return wls_lds_footprint_of(values, &function->target, operation, readings[0], &readings[1]);
}
