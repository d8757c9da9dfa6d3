/* Source: the "Microcode Formats" chapter of each of AMD's ISA guides, and LLVM's
 * AMDGPUDisassembler.cpp. tests/input/decoder_test.c compares the lengths with LLVM's. */
#include "input/encoding.h"

/* Values of a source field that stand for more words after the instruction. */
enum {
    SOURCE_DPP8 = 233,
    SOURCE_DPP8_FI = 234,
    SOURCE_SDWA = 249,
    SOURCE_DPP = 250,
    SOURCE_LITERAL64 = 254, /* gfx1250 */
    SOURCE_LITERAL = 255,
};

typedef enum length_rule {
    FIXED,
    ONE_SCALAR_SOURCE,
    TWO_SCALAR_SOURCES,
    VECTOR_SOURCE,
    VOP3_SOURCES,
    VOP3_SCALE_PREFIX,
    VOPD_SOURCES,
    GFX10_ADDRESS_LIST,
    GFX11_ADDRESS_LIST,
} length_rule;

#define FROM_GFX11 (WLS_GFX11 | WLS_GFX12)

/* Later rows override earlier ones. `bits` starts at bit 31 of the first word. */
static const struct {
    wls_families families;
    const char *bits;
    uint8_t words;
    length_rule rule;
    wls_word_format format;
} format_rows[] = {
    {WLS_ALL_FAMILIES, "0", 1, VECTOR_SOURCE, WLS_FORMAT_VOP2},
    {WLS_ALL_FAMILIES, "0111110", 1, VECTOR_SOURCE, WLS_FORMAT_VOPC},
    {WLS_ALL_FAMILIES, "0111111", 1, VECTOR_SOURCE, WLS_FORMAT_VOP1},
    {WLS_GCN, "0010111", 2, FIXED, WLS_FORMAT_VOP2},     /* v_madmk_f32, v_fmamk_f32 */
    {WLS_GCN, "0011000", 2, FIXED, WLS_FORMAT_VOP2},     /* v_madak_f32, v_fmaak_f32 */
    {WLS_GCN, "010010", 2, FIXED, WLS_FORMAT_VOP2},      /* v_madmk_f16, v_madak_f16 */
    {WLS_GFX10, "010000", 2, FIXED, WLS_FORMAT_VOP2},    /* v_madmk_f32, v_madak_f32 */
    {WLS_RDNA, "010110", 2, FIXED, WLS_FORMAT_VOP2},     /* v_fmamk_f32, v_fmaak_f32 */
    {WLS_RDNA, "0110111", 2, FIXED, WLS_FORMAT_VOP2},    /* v_fmamk_f16 */
    {WLS_RDNA, "0111000", 2, FIXED, WLS_FORMAT_VOP2},    /* v_fmaak_f16 */
    {WLS_GFX1250, "0100011", 3, FIXED, WLS_FORMAT_VOP2}, /* v_fmamk_f64 */
    {WLS_GFX1250, "0100100", 3, FIXED, WLS_FORMAT_VOP2}, /* v_fmaak_f64 */
    {WLS_ALL_FAMILIES, "10", 1, TWO_SCALAR_SOURCES, WLS_FORMAT_SOP2},
    {FROM_GFX11, "101000101", 2, FIXED, WLS_FORMAT_SOP2},   /* s_fmaak_f32 */
    {FROM_GFX11, "101000110", 2, FIXED, WLS_FORMAT_SOP2},   /* s_fmamk_f32 */
    {WLS_ALL_FAMILIES, "1011", 1, FIXED, WLS_FORMAT_OTHER}, /* SOPK */
    {WLS_GCN, "101110100", 2, FIXED, WLS_FORMAT_OTHER},     /* s_setreg_imm32_b32 */
    {WLS_GFX10, "101110101", 2, FIXED, WLS_FORMAT_OTHER},   /* s_setreg_imm32_b32 */
    {FROM_GFX11, "101110011", 2, FIXED, WLS_FORMAT_OTHER},  /* s_setreg_imm32_b32 */
    {WLS_ALL_FAMILIES, "101111101", 1, ONE_SCALAR_SOURCE, WLS_FORMAT_SOP1},
    {WLS_ALL_FAMILIES, "101111110", 1, TWO_SCALAR_SOURCES, WLS_FORMAT_SOPC},
    {WLS_ALL_FAMILIES, "101111111", 1, FIXED, WLS_FORMAT_SOPP},
    {WLS_ALL_FAMILIES, "11", 2, FIXED, WLS_FORMAT_OTHER}, /* SMEM, MTBUF, MIMG, export */
    {WLS_ALL_FAMILIES, "110110", 2, FIXED, WLS_FORMAT_DS},
    {WLS_ALL_FAMILIES, "110111", 2, FIXED, WLS_FORMAT_FLAT},
    {WLS_ALL_FAMILIES, "111000", 2, FIXED, WLS_FORMAT_BUFFER},
    {WLS_GCN, "110100", 2, FIXED, WLS_FORMAT_VOP3},
    {WLS_GCN, "110101", 1, FIXED, WLS_FORMAT_OTHER}, /* VINTRP */
    {WLS_GFX9, "110100111", 2, VOP3_SCALE_PREFIX, WLS_FORMAT_VOP3P},
    {WLS_GFX10, "110010", 1, FIXED, WLS_FORMAT_OTHER}, /* VINTRP */
    {WLS_RDNA, "110101", 2, VOP3_SOURCES, WLS_FORMAT_VOP3},
    {WLS_RDNA, "11001100", 2, VOP3_SOURCES, WLS_FORMAT_VOP3P},
    {WLS_GFX10, "111100", 2, GFX10_ADDRESS_LIST, WLS_FORMAT_OTHER}, /* MIMG */
    {WLS_GFX11, "111100", 2, GFX11_ADDRESS_LIST, WLS_FORMAT_OTHER}, /* MIMG */
    {FROM_GFX11, "110010", 2, VOPD_SOURCES, WLS_FORMAT_OTHER},      /* VOPD */
    {FROM_GFX11, "11001110", 1, FIXED, WLS_FORMAT_OTHER},           /* LDSDIR */
    {WLS_GFX1250, "11001111", 3, FIXED, WLS_FORMAT_OTHER},          /* VOPD3 */
    {WLS_GFX12, "110001", 3, FIXED, WLS_FORMAT_OTHER},              /* VBUFFER */
    {WLS_GFX12, "110100", 3, FIXED, WLS_FORMAT_OTHER},              /* VIMAGE, tensor */
    {WLS_GFX12, "111001", 3, FIXED, WLS_FORMAT_OTHER},              /* VSAMPLE */
    {WLS_GFX12, "111011", 3, FIXED, WLS_FORMAT_OTHER},              /* VFLAT, VGLOBAL, VSCRATCH */
};

/* By rule; zeros for those that look at more than the low bytes. */
static const uint16_t plain_below[GFX11_ADDRESS_LIST + 1][2] = {
    [FIXED] = {256, 256},
    [ONE_SCALAR_SOURCE] = {SOURCE_LITERAL64, 256},
    [TWO_SCALAR_SOURCES] = {SOURCE_LITERAL64, SOURCE_LITERAL64},
    [VECTOR_SOURCE] = {SOURCE_DPP8, 256},
};

void wls_make_length_table(const wls_target *target, wls_length_table *table)
{
    /* A generic target is encoded as its oldest member is. */
    table->families = target->processor->families & -target->processor->families;
    for (size_t i = 0; i < WLS_COUNT_OF(format_rows); i++) {
        if (!(format_rows[i].families & table->families))
            continue;
        size_t first = 0, count = WLS_COUNT_OF(table->formats);
        for (const char *bit = format_rows[i].bits; *bit; bit++) {
            count /= 2;
            first += *bit == '1' ? count : 0;
        }
        for (size_t top = first; top < first + count; top++) {
            table->formats[top].words = format_rows[i].words;
            table->formats[top].format = (uint8_t)format_rows[i].format;
            table->formats[top].rule = (uint8_t)format_rows[i].rule;
            memcpy(table->formats[top].plain_below, plain_below[format_rows[i].rule],
                   sizeof *plain_below);
        }
    }
}

static unsigned literal_words(const wls_length_table *table, uint32_t source)
{
    if (source == SOURCE_LITERAL64 && (table->families & WLS_GFX1250))
        return 2;
    return source == SOURCE_LITERAL;
}

static bool is_dpp(const wls_length_table *table, uint32_t source)
{
    return source == SOURCE_DPP ||
           ((source == SOURCE_DPP8 || source == SOURCE_DPP8_FI) && (table->families & WLS_RDNA));
}

/* A scaled matrix instruction is two: one that loads the scale, then the multiplication. */
static bool is_scale_prefix(const wls_length_table *table, uint32_t first)
{
    uint32_t opcode = first >> 16;
    if (table->families & WLS_GFX950)
        return opcode == 0xd3ac;
    return (table->families & WLS_GFX1250) && (opcode == 0xcc35 || opcode == 0xcc3a);
}

static unsigned vop3_words(const wls_length_table *table, uint32_t first, uint32_t second)
{
    if (is_scale_prefix(table, first))
        return 2;
    unsigned words = is_dpp(table, second & 0x1ff);
    for (unsigned shift = 0; shift <= 18; shift += 9)
        words = WLS_MAX(words, literal_words(table, second >> shift & 0x1ff));
    return words;
}

static unsigned vopd_words(const wls_length_table *table, uint32_t first, uint32_t second)
{
    /* Opcodes 1 and 2, v_dual_fmaak_f32 and v_dual_fmamk_f32, always have a literal. */
    uint32_t opcode_x = first >> 22 & 0xf, opcode_y = first >> 17 & 0x1f;
    if (opcode_x - 1 < 2 || opcode_y - 1 < 2)
        return 1;
    return WLS_MAX(literal_words(table, first & 0x1ff), literal_words(table, second & 0x1ff));
}

static unsigned extra_words(const wls_length_table *table, length_rule rule, uint32_t first,
                            uint32_t second)
{
    switch (rule) {
    case ONE_SCALAR_SOURCE:
        return literal_words(table, first & 0xff);
    case TWO_SCALAR_SOURCES:
        return WLS_MAX(literal_words(table, first & 0xff), literal_words(table, first >> 8 & 0xff));
    case VECTOR_SOURCE:
        if ((first & 0x1ff) == SOURCE_SDWA || is_dpp(table, first & 0x1ff))
            return 1;
        return literal_words(table, first & 0x1ff);
    case VOP3_SOURCES:
        return vop3_words(table, first, second);
    case VOP3_SCALE_PREFIX:
        return is_scale_prefix(table, first) ? 2 : 0;
    case VOPD_SOURCES:
        return vopd_words(table, first, second);
    case GFX10_ADDRESS_LIST:
        return first >> 1 & 3;
    case GFX11_ADDRESS_LIST:
        return first & 1;
    default:
        return 0;
    }
}

unsigned wls_encoding_size_by_rule(const wls_length_table *table, uint32_t first, uint32_t second)
{
    length_rule rule = table->formats[first >> 23].rule;
    return 4 * (table->formats[first >> 23].words + extra_words(table, rule, first, second));
}

/* On RDNA, v_cmpx writes only EXEC. LLVM 15 left the destination 0; LLVM 22 wants EXEC. */
static void respell_compare(const wls_length_table *table, uint32_t *words)
{
    const uint32_t exec = 0x7e, cmpx_bit = table->families & WLS_GFX10 ? 1 << 20 : 1 << 23;
    if (words[0] >> 24 == 0xd4 && (words[0] & cmpx_bit) && (words[0] & 0xff) == 0)
        words[0] |= exec;
}

/* A tensor transfer is encoded as an image instruction (VIMAGE opcodes 0xc4 and 0xc5) that has no
 * dimension, no channel mask and no fifth address. LLVM writes 1, 1 and `null` in those fields, and
 * the assembler of AITER's kernels writes 0. */
static void respell_tensor_transfer(uint32_t *words)
{
    const uint32_t dimension = 1, mask = 1 << 22, fifth_address = 0x7cu << 24;
    if ((words[0] & ~(1u << 14)) == 0xd0310000 && words[1] >> 24 == 0) {
        words[0] |= dimension | mask;
        words[1] |= fifth_address;
    }
}

/* The same holds for the third source of the prefix that scales a WMMA, which has only two; and
 * for op_sel_hi of a constant third source of v_wmma_f32_32x16x128_f4, which has no halves. */
static void respell_matrix(const wls_length_table *table, uint32_t *words)
{
    const uint32_t third_source = 0x1ffu << 18, v0 = 0x100u << 18, third_is_high = 1 << 14;
    if (is_scale_prefix(table, words[0])) {
        words[1] |= words[1] & third_source ? 0 : v0;
        words += 2;
    }
    if (words[0] >> 16 == 0xcc88 && !(words[1] & v0))
        words[0] |= third_is_high;
}

void wls_respell_for_llvm(const wls_length_table *table, uint8_t *encoding)
{
    uint32_t words[WLS_LONGEST_ENCODING / 4] = {wls_read32(encoding)};
    if (table->formats[words[0] >> 23].words < 2)
        return;
    size_t size = wls_encoding_size(table, words[0], wls_read32(encoding + 4));
    memcpy(words, encoding, size);
    if (table->families & WLS_RDNA)
        respell_compare(table, words);
    if (table->families & WLS_GFX1250) {
        respell_tensor_transfer(words);
        respell_matrix(table, words);
    }
    memcpy(encoding, words, size);
}

bool wls_is_padding(uint32_t word)
{
    const uint32_t s_code_end = 0xbf9f0000;
    return word == 0 || word == WLS_S_NOP_0 || word == s_code_end;
}

wls_bytes wls_trim_padding(wls_bytes code)
{
    while (code.size % 4 != 0 && code.data[code.size - 1] == 0)
        code.size--;
    while (code.size >= 4 && code.size % 4 == 0 &&
           wls_is_padding(wls_read32(code.data + code.size - 4)))
        code.size -= 4;
    return code;
}

static const struct control_opcodes {
    wls_families families;
    uint8_t s_getpc, s_setpc;                   /* SOP1 */
    uint8_t s_call;                             /* SOPK */
    uint8_t s_endpgm, s_branch, s_cbranch_scc0; /* SOPP; the other five conditions follow scc0 */
} control_opcodes[] = {
    {WLS_GCN, 0x1c, 0x1d, 0x15, 0x01, 0x02, 0x04},
    {WLS_GFX10, 0x1f, 0x20, 0x16, 0x01, 0x02, 0x04},
    {FROM_GFX11, 0x47, 0x48, 0x14, 0x30, 0x20, 0x21},
};

enum {
    SOPK = 0x160, /* the top nine bits, without SOPK's opcode */
    SOP1 = 0x17d,
    SOPP = 0x17f,
};

static const struct control_opcodes *opcodes_for(const wls_length_table *table)
{
    const struct control_opcodes *opcodes = control_opcodes;
    while (!(opcodes->families & table->families))
        opcodes++;
    return opcodes;
}

/* Data among the code can put a walk out of step, so this looks at every word. */
bool wls_holds_pc_read(const wls_length_table *table, wls_bytes code)
{
    const uint32_t s_add_pc = 0x4b; /* gfx1250 */
    uint32_t s_getpc = opcodes_for(table)->s_getpc;
    for (size_t at = 0; at + 4 <= code.size; at += 4) {
        uint32_t word = wls_read32(code.data + at), opcode = word >> 8 & 0xff;
        if (word >> 23 == SOP1 &&
            (opcode == s_getpc || (opcode == s_add_pc && (table->families & WLS_GFX1250))))
            return true;
    }
    return false;
}

static bool is_transfer(const struct control_opcodes *opcodes, uint32_t word,
                        wls_transfer *transfer)
{
    uint32_t format = word >> 23, opcode = word >> 16 & 0x7f;
    transfer->target = transfer->offset + 4 + (uint64_t)(4 * (int64_t)(int16_t)word);
    transfer->falls_through = false;
    transfer->kind = WLS_TRANSFER_STOP;
    if (format == SOP1)
        return (word >> 8 & 0xff) == opcodes->s_setpc;
    if (format == SOPP && opcode == opcodes->s_endpgm)
        return true;
    transfer->falls_through = !(format == SOPP && opcode == opcodes->s_branch);
    transfer->kind = format == SOPP ? WLS_TRANSFER_BRANCH : WLS_TRANSFER_CALL;
    if (format == SOPP)
        return opcode == opcodes->s_branch || opcode - opcodes->s_cbranch_scc0 < 6;
    return format == SOPK + (uint32_t)opcodes->s_call;
}

/* The value of a source field that stands for 0 to 64, else 0. Kernel generators add 4 to a label
 * before they add that to the program counter. */
static uint32_t small_constant(uint32_t source)
{
    const uint32_t zero = 128, largest = 64;
    return source - zero <= largest ? source - zero : 0;
}

bool wls_next_transfer(const wls_length_table *table, wls_bytes code, size_t *offset,
                       wls_transfer *transfer)
{
    /* Compilers put a sign extension, and waits for hazards, before the addition. */
    const size_t furthest_addition = 16;
    const struct control_opcodes *opcodes = opcodes_for(table);
    size_t after_getpc = 0;
    while (*offset + 4 <= code.size) {
        size_t at = transfer->offset = *offset;
        uint32_t first = wls_read32(code.data + at);
        uint32_t second = at + 8 <= code.size ? wls_read32(code.data + at + 4) : 0;
        unsigned size = wls_encoding_size(table, first, second);
        *offset += size;
        if (is_transfer(opcodes, first, transfer))
            return true;
        if (first >> 23 == SOP1 && (first >> 8 & 0xff) == opcodes->s_getpc) {
            after_getpc = *offset;
        } else if (after_getpc && at - after_getpc <= furthest_addition && size > 4 &&
                   table->formats[first >> 23].rule == TWO_SCALAR_SOURCES) {
            *transfer = (wls_transfer){WLS_TRANSFER_CALL, true, at,
                                       after_getpc + (uint64_t)(int32_t)second +
                                           small_constant(first & 0xff) +
                                           small_constant(first >> 8 & 0xff)};
            return true;
        }
    }
    return false;
}
