/* Our table of instruction lengths against LLVM's disassembler, on random words. */
#include "input/disassembler.h"
#include "isa/operation.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    SIZES = WLS_LONGEST_ENCODING / 4,
    SAMPLES = WLS_DISASSEMBLER_BATCH / SIZES,
};

/* Uniform words would seldom have a literal, or zeros in their reserved bits. */
static void make_words(uint64_t *seed, uint32_t *words)
{
    static const uint32_t sources[] = {255, 254, 250, 249, 233, 234};
    for (int i = 0; i < SIZES; i++)
        words[i] = (uint32_t)(random_next(seed) & random_next(seed) & random_next(seed));
    words[0] |= (uint32_t)random_next(seed) & 0xffff0000;
    uint64_t choice = random_next(seed);
    words[0] |= choice & 1 ? 0xc0000000 : 0;
    if (choice & 2) {
        static const unsigned shifts[] = {0, 0, 8, 9, 18};
        unsigned shift = shifts[(choice >> 8) % WLS_COUNT_OF(shifts)];
        uint32_t *word = &words[choice >> 2 & 1];
        *word = (*word & ~(0x1ffu << shift)) | sources[(choice >> 16) % WLS_COUNT_OF(sources)]
                                                   << shift;
    }
}

/* Returns how many of the samples were instructions. */
static unsigned compare_batch(wls_disassembler *disassembler, const wls_target *target,
                              uint64_t *seed, unsigned *wrong)
{
    static uint32_t words[SAMPLES][SIZES];
    static wls_bytes encodings[SAMPLES * SIZES];
    static wls_text texts[SAMPLES * SIZES];
    for (size_t i = 0; i < SAMPLES; i++) {
        make_words(seed, words[i]);
        for (size_t n = 0; n < SIZES; n++)
            encodings[i * SIZES + n] = (wls_bytes){(const uint8_t *)words[i], 4 * (n + 1)};
    }
    wls_error error;
    assert_int_equal(
        wls_disassemble(disassembler, target, encodings, SAMPLES * SIZES, texts, &error), WLS_OK);
    wls_length_table table;
    wls_make_length_table(target, &table);
    unsigned compared = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t n = SIZES;
        while (n > 0 && texts[i * SIZES + n - 1].size == 0)
            n--;
        wls_text text = texts[i * SIZES + (n ? n - 1 : 0)];
        wls_arena arena = {0};
        const wls_operation *operation;
        bool valid = n > 0 && !memchr(text.data, '*', text.size) &&
                     wls_parse_operation(&arena, target, text, &operation, &error) == WLS_OK;
        wls_arena_free(&arena);
        unsigned ours = wls_encoding_size(&table, words[i][0], words[i][1]);
        /* LLVM overlooks a "literal" in a source field that the opcode does not use. */
        valid &= !(n == 2 && ours > 8 && (words[i][0] >> 26 == 0x35 || words[i][0] >> 24 == 0xcc));
        compared += valid;
        if (valid && ours != 4 * n && ++*wrong < 20)
            print_error("%s: %08x %08x `%.*s` is %zu bytes, not %u\n", target->processor->name,
                        words[i][0], words[i][1], WLS_SHOW(text), 4 * n, ours);
    }
    return compared;
}

TEST(lengths_agree_with_llvm)
{
    wls_arena arena = {0};
    wls_error error;
    wls_disassembler *disassembler;
    assert_int_equal(wls_new_disassembler(&arena, &disassembler, &error), WLS_OK);
    uint64_t seed = 1;
    unsigned wrong = 0;
    wls_families done = 0;
    for (size_t i = 0; wls_processor_at(i); i++) {
        wls_target target;
        assert_int_equal(wls_parse_target(wls_text_of(wls_processor_at(i)->name), &target, &error),
                         WLS_OK);
        if (wls_target_in(&target, done))
            continue;
        done |= target.processor->families;
        unsigned compared = 0;
        for (int batch = 0; batch < 20; batch++)
            compared += compare_batch(disassembler, &target, &seed, &wrong);
        assert_true(compared > 500);
    }
    wls_arena_free(&arena);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lengths_agree_with_llvm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
