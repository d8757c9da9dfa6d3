/* The decoder, with its table of lengths and its shapes, against LLVM alone on random words. */
#include "input/binary/decoder.h"
#include "input/image_address.h"
#include "input/llvm/disassembler.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    SIZES = WLS_LONGEST_ENCODING / 4,
    ORIGINALS = 250,
    VARIANTS = 24, /* of each instruction among them */
};

typedef struct bench {
    wls_arena arena;
    wls_disassembler *llvm;
    wls_loader loader;
    wls_target target;
    uint64_t seed;
    unsigned compared, wrong;
} bench;

/* Uniform words would seldom have a literal, or zeros in their reserved bits. */
static void make_words(uint64_t *seed, uint32_t *words)
{
    static const uint32_t sources[] = {255, 254, 250, 249, 233, 234};
    static const unsigned shifts[] = {0, 0, 8, 9, 18};
    for (int i = 0; i < SIZES; i++) {
        uint64_t bits = random_next(seed);
        words[i] = (uint32_t)(bits & bits >> 32 & random_next(seed));
    }
    words[0] |= (uint32_t)random_next(seed) & 0xffff0000;
    words[0] |= random_below(seed, 2) ? 0xc0000000 : 0;
    if (random_below(seed, 3) == 0) {
        unsigned shift = shifts[random_below(seed, WLS_COUNT_OF(shifts))];
        uint32_t *word = &words[random_below(seed, 2)];
        *word = (*word & ~(0x1ffu << shift)) | sources[random_below(seed, WLS_COUNT_OF(sources))]
                                                   << shift;
    }
}

/* Changes seven bits where a register or an offset often is. */
static void vary_words(uint64_t *seed, uint32_t *words)
{
    static const unsigned shifts[] = {0, 0, 8, 9, 16, 17, 32, 40, 41, 48, 50, 56};
    unsigned shift = shifts[random_below(seed, WLS_COUNT_OF(shifts))];
    words[shift / 32] ^= random_below(seed, 128) << shift % 32;
}

/* The longest instruction that LLVM finds at the start of the words, or NULL. */
static const wls_operation *ask_llvm(bench *state, wls_arena *arena, const uint32_t *words,
                                     size_t *size)
{
    wls_bytes encodings[SIZES];
    wls_text texts[SIZES];
    wls_error error;
    for (size_t i = 0; i < SIZES; i++) /* longest first: one that is cut short may crash it */
        encodings[i] = (wls_bytes){(const uint8_t *)words, 4 * (SIZES - i)};
    assert_int_equal(wls_disassemble(state->llvm, &state->target, encodings, SIZES, texts, &error),
                     WLS_OK);
    size_t nth = 0;
    while (nth < SIZES && texts[nth].size == 0)
        nth++;
    *size = 4 * (SIZES - nth);
    const wls_operation *operation;
    if (nth == SIZES ||
        wls_parse_operation(arena, &state->target, wls_text_of(wls_string(arena, texts[nth])),
                            &operation, &error) != WLS_OK)
        return NULL;
    return wls_widen_image_address(arena, &state->target, operation);
}

static bool same_operation(const wls_operation *a, const wls_operation *b)
{
    return wls_text_equal(wls_operation_text(a), wls_operation_text(b)) && a->traits == b->traits &&
           a->offset == b->offset && a->offset1 == b->offset1 && a->size == b->size &&
           a->operand_count == b->operand_count &&
           memcmp(a->operands, b->operands, a->operand_count * sizeof *a->operands) == 0;
}

/* LLVM overlooks a literal in a source field that the opcode does not use, and on gfx12 it takes
 * a few words for gfx9's VOP3P. No assembler writes either. */
static bool is_llvms_slip(const bench *state, const uint32_t *words, size_t size)
{
    wls_length_table table;
    wls_make_length_table(&state->target, &table);
    return wls_target_in(&state->target, WLS_RDNA) && size == 8 &&
           (words[0] >> 26 == 0x35 || words[0] >> 24 == 0xcc || words[0] >> 24 == 0xd3) &&
           wls_encoding_size(&table, words[0], words[1]) > size;
}

/* Returns whether the words are an instruction. */
static bool compare(bench *state, const uint32_t *words)
{
    wls_arena arena = {0};
    size_t size;
    const wls_operation *expected = ask_llvm(state, &arena, words, &size);
    wls_decoded decoded;
    wls_error error;
    wls_bytes code = {(const uint8_t *)words, WLS_LONGEST_ENCODING};
    /* What is read ahead may be no code at all, and must change nothing. */
    wls_bytes following = {code.data + 4, code.size - 4};
    wls_status status =
        wls_decode(&state->loader, &state->target, code, following, 4, 0, &arena, &decoded, &error);
    const wls_operation *got = status == WLS_OK ? decoded.instructions[0].operation : NULL;
    bool agrees = expected ? got ? decoded.size == size && same_operation(got, expected)
                                 : is_llvms_slip(state, words, size)
                           : !got || wls_text_starts_with(wls_operation_text(got), "v_cmpx");
    if (!agrees && ++state->wrong < 20)
        print_error("%s: %08x %08x is `%s`, not `%s`\n", state->target.processor->name, words[0],
                    words[1], expected ? wls_string(&arena, wls_operation_text(expected)) : "",
                    got ? wls_string(&arena, wls_operation_text(got)) : error.message);
    state->compared += expected != NULL;
    wls_arena_free(&arena);
    return expected != NULL;
}

static void compare_family(bench *state)
{
    state->compared = 0;
    for (int i = 0; i < ORIGINALS; i++) {
        uint32_t words[SIZES], variant[SIZES];
        make_words(&state->seed, words);
        bool is_instruction = compare(state, words);
        for (int n = 0; is_instruction && n < VARIANTS; n++) {
            memcpy(variant, words, sizeof variant);
            vary_words(&state->seed, variant);
            compare(state, variant);
        }
    }
    assert_true(state->compared > ORIGINALS);
}

TEST(decodes_as_llvm_does)
{
    bench bench = {.seed = 1};
    wls_error error;
    bench.llvm = wls_new_disassembler(&bench.arena);
    wls_families done = 0;
    for (size_t i = 0; wls_processor_at(i); i++) {
        const char *name = wls_processor_at(i)->name;
        assert_int_equal(wls_parse_target(wls_text_of(name), &bench.target, &error), WLS_OK);
        if (!wls_target_in(&bench.target, done))
            compare_family(&bench);
        done |= bench.target.processor->families;
    }
    wls_arena_free(&bench.loader.arena);
    wls_arena_free(&bench.arena);
    assert_int_equal(bench.wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(decodes_as_llvm_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
