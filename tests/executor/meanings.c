/* The formulas are those of the "Instructions" chapters of AMD's ISA guides. */
#include "executor/meanings.h"

#include "base/hash.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

static bool is_less(const lane_inputs *in, uint64_t x, uint64_t y)
{
    return in->is_signed ? (int64_t)x < (int64_t)y : x < y;
}

static uint64_t least(const lane_inputs *in, uint64_t x, uint64_t y)
{
    return is_less(in, x, y) ? x : y;
}

static uint64_t most(const lane_inputs *in, uint64_t x, uint64_t y)
{
    return is_less(in, x, y) ? y : x;
}

static unsigned amount(const lane_inputs *in, uint64_t number)
{
    return number & (in->bits - 1);
}

static uint64_t ones(uint64_t number)
{
    return (uint64_t)__builtin_popcountll(number);
}

static uint64_t field(const lane_inputs *in, unsigned offset, unsigned width)
{
    uint64_t moved = in->is_signed ? (uint64_t)((int64_t)in->a >> offset) : in->a >> offset;
    number_type type = {in->is_signed ? 'i' : 'u', (uint8_t)WLS_MIN(width, 64)};
    return width ? extend(moved, type) : 0;
}

static uint64_t magnitude(uint64_t number)
{
    int64_t narrow = (int32_t)number;
    return (uint64_t)(narrow < 0 ? -narrow : narrow);
}

static uint64_t lowest_one(const lane_inputs *in, uint64_t number)
{
    return low_bits(number, in->bits) ? (uint64_t)__builtin_ctzll(number) : UINT64_MAX;
}

/* Zeros, or for a signed type the bits that equal the sign. */
static uint64_t count_leading(const lane_inputs *in)
{
    uint64_t number = low_bits(in->is_signed && (int64_t)in->a < 0 ? ~in->a : in->a, in->bits);
    return number ? (uint64_t)__builtin_clzll(number) - (64 - in->bits) : UINT64_MAX;
}

static uint64_t by_truth_table(const lane_inputs *in)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in->table >> row & 1)
            result |= (row & 4 ? in->a : ~in->a) & (row & 2 ? in->b : ~in->b) &
                      (row & 1 ? in->c : ~in->c);
    return result;
}

static uint64_t permute_bytes(const lane_inputs *in)
{
    uint64_t both = in->a << 32 | in->b, result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned choice = in->c >> 8 * i & 0xff;
        uint64_t byte = choice < 8    ? both >> 8 * choice & 0xff
                        : choice < 12 ? (both >> (16 * (choice - 8) + 15) & 1) * 0xff
                        : choice > 12 ? 0xff
                                      : 0;
        result |= byte << 8 * i;
    }
    return result;
}

static float as_float(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float number;
    memcpy(&number, &word, sizeof number);
    return number;
}

static uint64_t float_bits(double number)
{
    float narrow = (float)number;
    uint32_t word;
    memcpy(&word, &narrow, sizeof word);
    return word;
}

static uint64_t to_integer(double number, double low, double high)
{
    return (uint64_t)(int64_t)(number < low ? low : number > high ? high : number);
}

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
};

static uint64_t compare_floats(const lane_inputs *in)
{
    float a = as_float(in->a), b = as_float(in->b);
    return (in->table & (a < b ? LESS : a == b ? EQUAL : a > b ? GREATER : UNORDERED)) != 0;
}

static uint64_t compare_integers(const lane_inputs *in)
{
    unsigned order = in->a == in->b ? EQUAL : is_less(in, in->a, in->b) ? LESS : GREATER;
    return (in->table & order) != 0;
}

static uint64_t each_bit(const lane_inputs *in, bool (*bit)(const lane_inputs *, unsigned))
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64; i++)
        result |= (uint64_t)bit(in, i) << i;
    return result;
}

static bool mirrored_bit(const lane_inputs *in, unsigned i)
{
    return i < in->bits && (in->a >> (in->bits - 1 - i) & 1);
}

static bool whole_quad_bit(const lane_inputs *in, unsigned i)
{
    return in->a >> (i & ~3u) & 15;
}

static bool quad_bit(const lane_inputs *in, unsigned i)
{
    return i < 16 && (in->a >> 4 * i & 15);
}

static bool doubled_bit(const lane_inputs *in, unsigned i)
{
    return in->a >> i / 2 & 1;
}

#define A (in->a)
#define B (in->b)
#define C (in->c)
#define FLOAT(number) ((double)as_float(number))

/* A name for the function, the stems that it serves, its flag, and its formula. A stem with "s_"
 * is for the scalar opcode alone. */
#define INTEGER_FORMULAS(X)                                                                        \
    X(move, "mov movrels movreld movrelsd accvgpr_mov accvgpr_read accvgpr_write sext", NOT_ZERO,  \
      A)                                                                                           \
    X(second, "movk swap swap_x2 wrxchg storexchg", NOT_ZERO, B)                                   \
    X(move_if, "cmov", NOT_ZERO, in->carry ? A : in->old)                                          \
    X(second_if, "cmovk cndmask", NOT_ZERO, in->carry ? B : A)                                     \
    X(choose, "cselect", NOT_ZERO, in->carry ? A : B)                                              \
    X(add, "add addk", OVERFLOW, A + B)                                                            \
    X(subtract, "sub", OVERFLOW, A - B)                                                            \
    X(add_carry, "addc add_ci", OVERFLOW, A + B + in->carry)                                       \
    X(subtract_borrow, "subb sub_ci", OVERFLOW, A - B - in->carry)                                 \
    X(multiply, "mul mulk mul_lo", NOT_ZERO, (A * B))                                              \
    X(multiply_high, "mul_hi", NOT_ZERO, (A * B) >> 32)                                            \
    X(multiply_add, "mad mad_legacy", OVERFLOW, (A * B) + C)                                       \
    X(add_three, "add3", NOT_ZERO, A + B + C)                                                      \
    X(both, "and", NOT_ZERO, (A & B))                                                              \
    X(either, "or", NOT_ZERO, A | B)                                                               \
    X(differ, "xor", NOT_ZERO, A ^ B)                                                              \
    X(not_both, "nand", NOT_ZERO, ~(A & B))                                                        \
    X(neither, "nor", NOT_ZERO, ~(A | B))                                                          \
    X(agree, "xnor", NOT_ZERO, ~(A ^ B))                                                           \
    X(invert, "not", NOT_ZERO, ~A)                                                                 \
    X(only_first, "andn2 and_not1", NOT_ZERO, A & ~B)                                              \
    X(only_second, "andn1 and_not0", NOT_ZERO, (~A & B))                                           \
    X(or_not_second, "orn2 or_not1", NOT_ZERO, A | ~B)                                             \
    X(or_not_first, "orn1 or_not0", NOT_ZERO, ~A | B)                                              \
    X(and_or, "and_or", NOT_ZERO, (A & B) | C)                                                     \
    X(or_three, "or3", NOT_ZERO, A | B | C)                                                        \
    X(xor_three, "xor3", NOT_ZERO, A ^ B ^ C)                                                      \
    X(xor_add, "xad", NOT_ZERO, (A ^ B) + C)                                                       \
    X(truth_table, "bitop3 bitop2", NOT_ZERO, by_truth_table(in))                                  \
    X(shift_left, "lshl", NOT_ZERO, A << amount(in, B))                                            \
    X(shift_right, "lshr", NOT_ZERO, A >> amount(in, B))                                           \
    X(shift_signed, "ashr", NOT_ZERO, (uint64_t)((int64_t)A >> amount(in, B)))                     \
    X(shift_add, "lshl_add", NOT_ZERO, (A << (B & (in->bits == 64 ? 7 : 31))) + C)                 \
    X(shift_or, "lshl_or", NOT_ZERO, A << amount(in, B) | C)                                       \
    X(add_shift, "add_lshl", NOT_ZERO, (A + B) << amount(in, C))                                   \
    X(twice_add, "lshl1_add", OVERFLOW, 2 * A + B)                                                 \
    X(four_times_add, "lshl2_add", OVERFLOW, 4 * A + B)                                            \
    X(eight_times_add, "lshl3_add", OVERFLOW, 8 * A + B)                                           \
    X(sixteen_times_add, "lshl4_add", OVERFLOW, 16 * A + B)                                        \
    X(scalar_field, "s_bfe", NOT_ZERO, field(in, amount(in, B), B >> 16 & 127))                    \
    X(vector_field, "bfe", NOT_ZERO, field(in, amount(in, B), amount(in, C)))                      \
    X(make_mask, "bfm", NOT_ZERO, low_bits(UINT64_MAX, amount(in, A)) << amount(in, B))            \
    X(insert_bits, "bfi", NOT_ZERO, (A & B) | (~A & C))                                            \
    X(align_bits, "alignbit", NOT_ZERO, (A << 32 | B) >> (C & 31))                                 \
    X(align_bytes, "alignbyte", NOT_ZERO, (A << 32 | B) >> 8 * (C & 3))                            \
    X(permute, "perm", NOT_ZERO, permute_bytes(in))                                                \
    X(minimum, "min smin umin", FIRST_IS_LESS, least(in, A, B))                                    \
    X(maximum, "max smax umax", FIRST_IS_GREATER, most(in, A, B))                                  \
    X(minimum_of_three, "min3", NOT_ZERO, least(in, least(in, A, B), C))                           \
    X(maximum_of_three, "max3", NOT_ZERO, most(in, most(in, A, B), C))                             \
    X(median, "med3", NOT_ZERO, most(in, least(in, A, B), least(in, most(in, A, B), C)))           \
    X(minimum_then_maximum, "minmax", NOT_ZERO, most(in, least(in, A, B), C))                      \
    X(maximum_then_minimum, "maxmin", NOT_ZERO, least(in, most(in, A, B), C))                      \
    X(absolute, "abs", NOT_ZERO, magnitude(A))                                                     \
    X(distance, "absdiff", NOT_ZERO, magnitude(A - B))                                             \
    X(count_ones, "bcnt1", NOT_ZERO, ones(A))                                                      \
    X(count_zeros, "bcnt0", NOT_ZERO, in->bits - ones(A))                                          \
    X(count_add, "bcnt", NOT_ZERO, ones(A) + B)                                                    \
    X(count_below, "mbcnt_lo", NOT_ZERO, ones(low_bits(A, in->lane)) + B)                          \
    X(count_below_high, "mbcnt_hi", NOT_ZERO, ones(low_bits(A << 32, in->lane)) + B)               \
    X(first_one, "ff1 ffbl ctz", NOT_ZERO, lowest_one(in, A))                                      \
    X(first_zero, "ff0", NOT_ZERO, lowest_one(in, ~A))                                             \
    X(leading, "flbit ffbh clz cls", NOT_ZERO, count_leading(in))                                  \
    X(mirror, "brev bfrev", NOT_ZERO, each_bit(in, mirrored_bit))                                  \
    X(whole_quads, "wqm", NOT_ZERO, each_bit(in, whole_quad_bit))                                  \
    X(quads, "quadmask", NOT_ZERO, each_bit(in, quad_bit))                                         \
    X(double_bits, "bitreplicate", NOT_ZERO, each_bit(in, doubled_bit))                            \
    X(clear_bit, "bitset0", NOT_ZERO, in->old & ~(UINT64_C(1) << amount(in, A)))                   \
    X(set_bit, "bitset1", NOT_ZERO, in->old | UINT64_C(1) << amount(in, A))                        \
    X(bit_is_clear, "bitcmp0", NOT_ZERO, ~A >> amount(in, B) & 1)                                  \
    X(bit_is_set, "bitcmp1", NOT_ZERO, A >> amount(in, B) & 1)                                     \
    X(pack_low_low, "pack_ll", NOT_ZERO, (A & 0xffff) | B << 16)                                   \
    X(pack_low_high, "pack_lh", NOT_ZERO, (A & 0xffff) | (B & 0xffff0000))                         \
    X(pack_high_low, "pack_hl", NOT_ZERO, A >> 16 | B << 16)                                       \
    X(pack_high_high, "pack_hh", NOT_ZERO, A >> 16 | (B & 0xffff0000))

/* Only what compilers divide integers with. A conversion's stem ends with its types. */
#define FLOAT_FORMULAS(X)                                                                          \
    X(from_unsigned, "cvt_fu", NOT_ZERO, float_bits((double)A))                                    \
    X(from_signed, "cvt_fi", NOT_ZERO, float_bits((double)(int64_t)A))                             \
    X(to_unsigned, "cvt_uf", NOT_ZERO, to_integer(FLOAT(A), 0, UINT32_MAX))                        \
    X(to_signed, "cvt_if", NOT_ZERO, to_integer(FLOAT(A), INT32_MIN, INT32_MAX))                   \
    X(reciprocal, "rcp rcp_iflag s_rcp", NOT_ZERO, float_bits(A << 33 ? 1 / FLOAT(A) : 1e30))      \
    X(whole_part, "trunc", NOT_ZERO, float_bits((double)(int64_t)FLOAT(A)))                        \
    X(float_product, "mul", NOT_ZERO, float_bits(FLOAT(A) * FLOAT(B)))                             \
    X(float_product_sum, "mad fma", NOT_ZERO, float_bits(FLOAT(A) * FLOAT(B) + FLOAT(C)))          \
    X(float_accumulate, "mac fmac", NOT_ZERO, float_bits(FLOAT(A) * FLOAT(B) + FLOAT(in->old)))

#define DEFINE(name, stems, flag, formula)                                                         \
    static uint64_t name(const lane_inputs *in)                                                    \
    {                                                                                              \
        return formula;                                                                            \
    }
INTEGER_FORMULAS(DEFINE)
FLOAT_FORMULAS(DEFINE)

typedef struct formula_row {
    const char *stems;
    flag_rule flag;
    uint64_t (*compute)(const lane_inputs *in);
} formula_row;

#define ROW(name, stems, flag, formula) {" " stems " ", FLAG_##flag, name},
static const formula_row integer_rows[] = {INTEGER_FORMULAS(ROW){0}};
static const formula_row float_rows[] = {FLOAT_FORMULAS(ROW){0}};

enum {
    LONGEST_NAME = 96
};

static bool is_among(const char *words, const char *prefix, const char *stem)
{
    char word[2 * LONGEST_NAME];
    snprintf(word, sizeof word, " %s%s ", prefix, stem);
    return strstr(words, word) != NULL;
}

static void find_formula(const formula_row *row, bool is_scalar, const char *stem, meaning *found)
{
    for (; row->stems && !found->compute; row++)
        if (is_among(row->stems, "", stem) || (is_scalar && is_among(row->stems, "s_", stem))) {
            found->compute = row->compute;
            found->flag = row->flag;
        }
}

static unsigned orders_of(const char *relation, bool is_float)
{
    static const char *const names[] = {"f", "lt", "eq", "le", "gt", "lg", "ge", "o"};
    for (unsigned i = 0; i < WLS_COUNT_OF(names); i++) {
        if (!strcmp(relation, names[i]))
            return i;
        if (relation[0] == 'n' && !strcmp(relation + 1, names[i]))
            return 15 - i;
    }
    return !strcmp(relation, "ne")          ? LESS | GREATER
           : relation[0] == 't'             ? 15
           : is_float && relation[0] == 'u' ? UNORDERED
                                            : WLS_NONE;
}

/* Puts the types in `found`, and the words that matter, with `_` between them, in `stem`. */
static void split_name(const char *name, char stem[LONGEST_NAME], meaning *found)
{
    size_t used = 0;
    for (const char *word = name; *word;) {
        size_t size = strcspn(word, "_");
        char text[LONGEST_NAME];
        snprintf(text, sizeof text, "%.*s", (int)size, word);
        word += size + (word[size] == '_');
        if (strchr("biuf", text[0]) && isdigit((unsigned char)text[1])) {
            found->source = (number_type){text[0], (uint8_t)strtol(text + 1, NULL, 10)};
            if (!found->result.bits)
                found->result = found->source;
            continue;
        }
        if (size > 5 && !strcmp(text + size - 3, "rev")) {
            found->reversed = true;
            text[size - 3] = '\0';
        }
        if (!is_among(" co nc dual pk rtn saveexec wrexec ", "", text))
            used +=
                (size_t)snprintf(stem + used, LONGEST_NAME - used, "%s%s", used ? "_" : "", text);
    }
}

static void find_comparison(const char *relation, meaning *found)
{
    bool is_float = found->source.letter == 'f';
    found->table = orders_of(relation, is_float);
    if (found->table != WLS_NONE && (!is_float || found->source.bits == 32))
        found->compute = is_float ? compare_floats : compare_integers;
}

meaning meaning_of(const char *mnemonic)
{
    meaning found = {0};
    char stem[LONGEST_NAME] = "";
    split_name(mnemonic + 2, stem, &found);
    bool packed = strstr(mnemonic, "_pk_") != NULL;
    uint8_t types[] = {(uint8_t)found.result.letter, found.result.bits,
                       (uint8_t)found.source.letter, found.source.bits, packed};
    found.name_hash = stir(wls_hash(stem, strlen(stem)), wls_hash(types, sizeof types));
    found.commutes = is_among(" add mul min max min_num max_num minimum maximum fma mad fmac mac "
                              "mul_legacy mul_dx9_zero ",
                              "", stem);
    bool is_float = found.result.letter == 'f' || found.source.letter == 'f';
    if (!strncmp(stem, "cmp", 3) && strchr(stem, '_')) {
        find_comparison(strchr(stem, '_') + 1, &found);
    } else if (!is_float && (!packed || strstr(mnemonic, "v_pk_"))) {
        find_formula(integer_rows, mnemonic[0] == 's', stem, &found);
    } else if (found.result.bits == 32 && found.source.bits == 32 && !packed) {
        if (!strcmp(stem, "cvt"))
            snprintf(stem, sizeof stem, "cvt_%c%c", found.result.letter, found.source.letter);
        find_formula(float_rows, false, stem, &found);
    }
    if (!strncmp(stem, "pack_", 5))
        found.source.bits = 32;
    if (!found.result.bits || !strcmp(stem, "swap")) /* that formula is the atomic's */
        found.compute = NULL;
    return found;
}

meaning meaning_of_atomic(const char *mnemonic)
{
    meaning found = {0};
    char stem[LONGEST_NAME] = "";
    const char *word = strstr(mnemonic, "atomic_");
    split_name(word ? word + strlen("atomic_") : mnemonic + strlen("ds_"), stem, &found);
    found.name_hash = wls_hash(stem, strlen(stem));
    if (found.source.letter != 'f' && !strstr(mnemonic, "_pk_"))
        find_formula(integer_rows, false, stem, &found);
    if (!strncmp(stem, "sm", 2))
        found.source.letter = 'i';
    return found;
}

bool flag_of(const meaning *what, const lane_inputs *in, uint64_t result)
{
    switch (what->flag) {
    case FLAG_OVERFLOW:
        if (what->result.bits < 64)
            return extend(result, what->result) != result;
        /* v_mad_u64_u32 and v_mad_i64_i32 give bit 64 of the sum. */
        return (result < C) ^ (in->is_signed && ((A * B) ^ C) >> 63);
    case FLAG_FIRST_IS_LESS:
        return is_less(in, A, B);
    case FLAG_FIRST_IS_GREATER:
        return is_less(in, B, A);
    default:
        return low_bits(result, what->result.bits) != 0;
    }
}
