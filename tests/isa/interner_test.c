#include "isa/identity.h"
#include "isa/interner.h"
#include "support/random.h"
#include "support/unit.h"

/* `#` stands for a random number, and `%` for the last one plus one. */
static const struct {
    const char *chip, *pattern;
} patterns[] = {
    {"gfx942", "v_fma_f32 v#, -v#, |s#|, #"},
    {"gfx942", "v_mov_b64 v[#:%], s[#:%]"},
    {"gfx942", "v_accvgpr_write_b32 a#, v#"},
    {"gfx942", "ds_read2_b32 v[#:%], v# offset0:# offset1:#"},
    {"gfx942", "buffer_load_dword v#, v#, s[4:7], s# offen offset:# + 1"},
    {"gfx942", "buffer_load_dword v#, v#, s[4:7], s# offen offset:# lds"},
    {"gfx942", "s_mov_b64 [s#, s%], 0#"},
    {"gfx942", "s_cbranch_scc1 .LBB#_#"},
    {"gfx942", "s_branch s#"},
    {"gfx900", "v_mov_b32 a#, v#"},
    {"gfx1100", "v_add_f16 v#.h, v#.l, v#.h"},
    {"gfx1100", "v_dual_mov_b32 v#, v# :: v_dual_add_f32 v#, s#, v#"},
    {"gfx1100", "image_load v#, v#, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D a#"},
    {"gfx1250", "v_mov_b32 v# /* v# */, v#"},
};

static wls_text fill(wls_arena *arena, const char *pattern, uint64_t *seed)
{
    wls_builder text = {.arena = arena};
    unsigned number = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            number = random_below(seed, random_below(seed, 4) ? 20 : 300);
        if (*pattern == '#' || *pattern == '%')
            wls_appendf(&text, "%u", number + (*pattern == '%'));
        else
            wls_append(&text, (wls_text){pattern, 1});
    }
    return wls_text_of(wls_built(&text));
}

TEST(interning_gives_what_parsing_does)
{
    wls_arena arena = {0};
    wls_interner *interner = wls_new_interner(&arena, 1000);
    uint64_t seed = 1;
    unsigned from_shapes = 0;
    for (size_t i = 0; i < WLS_COUNT_OF(patterns) * 1000; i++) {
        wls_target target;
        wls_error error;
        assert_int_equal(wls_parse_target(wls_text_of(patterns[i / 1000].chip), &target, &error),
                         WLS_OK);
        wls_text text = fill(&arena, patterns[i / 1000].pattern, &seed);
        const wls_operation *parsed, *interned;
        wls_status status = wls_parse_operation(&arena, &target, text, &parsed, NULL);
        assert_int_equal(wls_intern_operation(interner, &target, text, &interned, NULL), status);
        if (status != WLS_OK)
            continue;
        if (!wls_same_operation(parsed, interned) || parsed->size != interned->size ||
            parsed->encoding != interned->encoding ||
            !wls_text_equal(wls_operation_text(interned), text))
            fail_msg("%.*s", WLS_SHOW(text));
        from_shapes += interned->shape != NULL;
    }
    assert_true(from_shapes > 3000);
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(interning_gives_what_parsing_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
