/* The wait states after every kind of MFMA, as LLVM 22 pads them, where it has no known gap. */
#include "hazards/hazard_check.h"
#include "isa/matrix.h"
#include "support/unit.h"

enum {
    OVERLAPPING_XDL_C,
    OVERLAPPING_DGEMM_C,
    FACTOR,
    VALU_READ,
    MEMORY_READ,
    OVERWRITE_D,
    OVERWRITE_C,
    CONSUMER_COUNT,
};

/* D starts at v64, and C at v128. */
static const char *const consumers[CONSUMER_COUNT] = {
    "v_mfma_f32_32x32x4f16 v[62:93], v[0:1], v[2:3], v[62:93]",
    "v_mfma_f64_16x16x4f64 v[62:69], v[0:1], v[2:3], v[62:69]",
    "v_mfma_f32_4x4x1f32 v[32:35], v64, v1, 0",
    "v_mov_b32 v0, v64",
    "ds_write_b32 v0, v64",
    "v_mov_b32 v64, 0",
    "v_mov_b32 v128, 0",
};

/* clang-format off */
static const struct {
    const char *target, *mnemonic;
    unsigned result_size;
    const char *factors, *modifiers;
    unsigned passes, needs[CONSUMER_COUNT];
} producers[] = {
    {"gfx90a", "f32_4x4x4f16",         4, "v[0:1], v[2:3]", "",  2, { 2,  3,  5,  5,  5,  5,  1}},
    {"gfx90a", "f32_16x16x4f32",       4, "v0, v1",         "",  8, { 8,  9, 11, 11, 11, 11,  7}},
    {"gfx90a", "f32_32x32x8f16",      16, "v[0:1], v[2:3]", "", 16, {16, 17, 19, 19, 19, 19, 15}},
    {"gfx90a", "f64_4x4x4f64",         2, "v[0:1], v[2:3]", "",  4, { 0,  4,  6,  6,  9,  6,  0}},
    {"gfx90a", "f64_16x16x4f64",       8, "v[0:1], v[2:3]", "",  8, { 0,  9, 11, 11, 18, 11,  0}},
    {"gfx942", "f32_4x4x4_16b_f16",    4, "v[0:1], v[2:3]", "",  2, { 3,  3,  5,  5,  5,  5,  1}},
    {"gfx942", "f32_16x16x8_xf32",     4, "v[0:1], v[2:3]", "",  4, { 5,  5,  7,  7,  7,  7,  3}},
    {"gfx942", "f32_32x32x8f16",      16, "v[0:1], v[2:3]", "",  8, { 9,  9, 11, 11, 11, 11,  7}},
    {"gfx942", "i32_32x32x4_2b_i8",   32, "v0, v1",         "", 16, {17, 17, 19, 19, 19, 19, 15}},
    {"gfx942", "f32_4x4x1_16b_f32",    4, "v0, v1",         "",  2, { 0,  2,  4,  4,  4,  4,  0}},
    {"gfx942", "f32_16x16x4_f32",      4, "v0, v1",         "",  8, { 0,  8, 10, 10, 10, 10,  0}},
    {"gfx942", "f32_32x32x2_f32",     16, "v0, v1",         "", 16, { 0, 16, 18, 18, 18, 18,  0}},
    {"gfx942", "f64_16x16x4_f64",      8, "v[0:1], v[2:3]", "",  8, { 0,  9, 11, 11, 18, 11,  0}},
    {"gfx950", "f32_4x4x4_16b_bf16",   4, "v[0:1], v[2:3]", "",  2, { 4,  3,  5,  5,  5,  5,  1}},
    {"gfx950", "f32_16x16x32_f16",     4, "v[0:3], v[4:7]", "",  4, { 6,  6,  8,  8,  8,  8,  3}},
    {"gfx950", "f32_16x16x4_4b_f16",  16, "v[0:1], v[2:3]", "",  8, {10, 10, 12, 12, 12, 12,  7}},
    {"gfx950", "f32_32x32x64_f8f6f4", 16, "v[0:7], v[8:11]", "blgp:4",
                                                                16, {18, 18, 20, 20, 20, 20, 15}},
    {"gfx950", "f32_32x32x64_f8f6f4", 16, "v[0:5], v[8:11]", "cbsz:2 blgp:4",
                                                                 8, {10, 10, 12, 12, 12, 12,  7}},
    {"gfx950", "f64_4x4x4_4b_f64",     2, "v[0:1], v[2:3]", "",  4, { 0,  4,  6,  6,  9,  6,  0}},
    {"gfx950", "f64_16x16x4_f64",      8, "v[0:1], v[2:3]", "", 16, { 0, 17, 19, 19, 18, 11,  0}},
};
/* clang-format on */

TEST(each_kind_of_mfma_needs_its_own_wait_states)
{
    wls_arena arena = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(producers); i++) {
        for (unsigned consumer = 0; consumer < CONSUMER_COUNT; consumer++) {
            unsigned last = producers[i].result_size - 1;
            const char *text = wls_format(&arena, "v_mfma_%s v[64:%u], %s, v[128:%u] %s\n%s\n",
                                          producers[i].mnemonic, 64 + last, producers[i].factors,
                                          128 + last, producers[i].modifiers, consumers[consumer]);
            loaded *program = load_assembly(producers[i].target, text);
            wls_findings findings = find_hazards(program, DEFAULT_OPTIONS);
            unsigned need = findings.list.count ? findings.list.items[0].cure.count : 0;
            if (need != producers[i].needs[consumer])
                fail_msg("%u wait states on %s for:\n%s", need, producers[i].target, text);
            const wls_function *function = program->cfg.function;
            assert_int_equal(wls_matrix_passes(&function->target, wls_operation_at(function, 0)),
                             producers[i].passes);
            unload(program);
        }
    }
    wls_arena_free(&arena);
}

/* A new opcode with no shape would need no wait states at all. */
TEST(every_mfma_has_a_shape)
{
    unsigned count = 0;
    for (unsigned mnemonic = WLS_OP_NONE + 1; mnemonic < WLS_MNEMONIC_COUNT; mnemonic++) {
        const char *name = wls_mnemonic_name(mnemonic);
        if (!strstr(name, "mfma") || mnemonic == WLS_OP_V_MFMA_LD_SCALE_B32)
            continue;
        if (wls_matrix_shape_of(&(wls_operation){.mnemonic = (uint16_t)mnemonic}) == WLS_NO_SHAPE)
            fail_msg("%s has no shape", name);
        count++;
    }
    assert_true(count > 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_mfma_needs_its_own_wait_states),
        cmocka_unit_test(every_mfma_has_a_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
