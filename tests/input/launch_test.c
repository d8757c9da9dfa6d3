/* The launch, from plain text, from the object that llvm-mc makes of it, and from the options. */
#include "input/text/yaml.h"
#include "ir/launch.h"
#include "support/load.h"
#include "support/unit.h"

#include <waitless/waitless.h>

#define CODE ".type k,@function\nk: s_endpgm\n.rodata\n.p2align 6\n"
#define DESCRIPTOR(fields)                                                                         \
    CODE ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 21\n.amdhsa_next_free_sgpr 17\n" fields         \
         ".end_amdhsa_kernel\n"
#define METADATA(fields)                                                                           \
    ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n"                                  \
    "  - .name: in_the_source ; a comment of the assembler's\n    .symbol: k.kd\n"                 \
    "    .kernarg_segment_size: 64\n    .kernarg_segment_align: 8\n"                               \
    "    .group_segment_fixed_size: 0\n    .private_segment_fixed_size: 0\n"                       \
    "    .wavefront_size: 64\n    .sgpr_count: 23\n    .vgpr_count: 21\n" fields                   \
    ".end_amdgpu_metadata\n"
#define ARGUMENTS                                                                                  \
    "    .args:\n"                                                                                 \
    "      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}\n"                     \
    "      - {.name: n, .offset: 8, .size: 4, .value_kind: by_value}\n"                            \
    "      - {.name: block, .offset: 16, .size: 16, .value_kind: by_value}\n"                      \
    "      - {.offset: 32, .size: 2, .value_kind: hidden_group_size_x}\n"                          \
    "      - {.offset: 34, .size: 2, .value_kind: hidden_group_size_y}\n"

/* Runs the check on the plain text, and on the object. */
static void in_both_forms(const char *target, const char *text, const wls_launch_options *options,
                          void (*check)(const wls_launch *launch, const wls_function *function))
{
    wls_arena arena = {0};
    for (int assembled = 0; assembled < 2; assembled++) {
        loaded *program = load_assembly(
            target, wls_format(&arena, "%s%s", text, assembled ? ".if 0\n.endif" : ""));
        assert_int_equal(program->module->form, assembled ? WLS_FORM_MACROS : WLS_FORM_ASSEMBLY);
        wls_function function = *program->cfg.function;
        function.launch_options = options;
        check(wls_launch_of(&function, &arena), &function);
        unload(program);
    }
    wls_arena_free(&arena);
}

static void assert_sgprs(const wls_launch *launch, wls_entry_value value, int first, int count)
{
    assert_int_equal(launch->entry.sgprs[value].count, count);
    if (count)
        assert_int_equal(launch->entry.sgprs[value].first, first);
}

static void check_preloaded(const wls_launch *launch, const wls_function *function)
{
    assert_sgprs(launch, WLS_ENTRY_DISPATCH_POINTER, 0, 2);
    assert_sgprs(launch, WLS_ENTRY_QUEUE_POINTER, 0, 0);
    assert_sgprs(launch, WLS_ENTRY_KERNARG_POINTER, 2, 2);
    assert_sgprs(launch, WLS_ENTRY_PRELOADED_ARGUMENTS, 4, 3);
    assert_sgprs(launch, WLS_ENTRY_WORKGROUP_X, 7, 1);
    assert_sgprs(launch, WLS_ENTRY_WORKGROUP_Z, 8, 1);
    const wls_entry_state *entry = &launch->entry;
    assert_int_equal(entry->preload_offset, 8);
    assert_int_equal(entry->user_sgprs, 7);
    assert_int_equal(entry->set_sgprs, 9);
    assert_int_equal(entry->workitem_ids, 2);
    assert_true(entry->ids_are_packed);
    assert_int_equal(entry->allocated_vgprs, 12);
    assert_int_equal(entry->allocated_agprs, 12);
    assert_int_equal(entry->allocated_sgprs, 24);
    assert_int_equal(launch->workgroup.origin, WLS_SIZE_UNKNOWN);
    assert_int_equal(function->descriptor.float_modes, 3 << 16 | 3 << 18 | 1 << 21);
}

TEST(user_sgprs_come_first_and_in_a_fixed_order)
{
    in_both_forms("gfx942",
                  DESCRIPTOR(".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                             ".amdhsa_user_sgpr_dispatch_ptr 1\n"
                             ".amdhsa_user_sgpr_kernarg_preload_length 3\n"
                             ".amdhsa_user_sgpr_kernarg_preload_offset 2\n"
                             ".amdhsa_system_sgpr_workgroup_id_z 1\n"
                             ".amdhsa_system_vgpr_workitem_id 1\n.amdhsa_accum_offset 12\n"
                             ".amdhsa_float_denorm_mode_32 3\n.amdhsa_ieee_mode 0\n"),
                  NULL, check_preloaded);
}

static void check_scratch(const wls_launch *launch, const wls_function *function)
{
    (void)function;
    assert_sgprs(launch, WLS_ENTRY_SCRATCH_BUFFER, 0, 4);
    assert_sgprs(launch, WLS_ENTRY_WORKGROUP_X, 6, 1);
    assert_sgprs(launch, WLS_ENTRY_SCRATCH_OFFSET, 7, 1);
    assert_false(launch->entry.ids_are_packed);
    assert_int_equal(launch->entry.allocated_vgprs, 24);
    assert_int_equal(launch->entry.allocated_agprs, 0);
}

TEST(system_sgprs_follow_the_stated_count)
{
    in_both_forms("gfx900",
                  DESCRIPTOR(".amdhsa_user_sgpr_private_segment_buffer 1\n"
                             ".amdhsa_user_sgpr_count 6\n"
                             ".amdhsa_system_sgpr_private_segment_wavefront_offset 1\n"),
                  NULL, check_scratch);
}

static void check_ttmps(const wls_launch *launch, const wls_function *function)
{
    (void)function;
    assert_true(launch->entry.workgroup_ids_in_ttmps);
    assert_sgprs(launch, WLS_ENTRY_WORKGROUP_X, 0, 0);
    assert_int_equal(launch->entry.allocated_sgprs, 106);
}

TEST(gfx12_has_workgroup_ids_in_ttmps)
{
    in_both_forms("gfx1200", DESCRIPTOR(""), NULL, check_ttmps);
}

static void check_maximum(const wls_launch *launch, const wls_function *function)
{
    uint32_t word;
    assert_int_equal(launch->workgroup.origin, WLS_SIZE_MAXIMUM);
    assert_int_equal(launch->workgroup.workitems, 1024);
    assert_true(launch->workgroup.maximum_is_default);
    assert_false(launch->workgroup.lds_is_known);
    assert_int_equal(launch->argument_count, 5);
    assert_int_equal(wls_argument_at(launch, 7)->kind, WLS_ARGUMENT_POINTER);
    assert_int_equal(wls_argument_at(launch, 35)->dimension, 1);
    assert_null(wls_argument_at(launch, 12));
    assert_false(wls_argument_word(launch, 32, &word));
    assert_int_equal(wls_register_counts_of(function).vgprs, 21);
    assert_int_equal(wls_register_counts_of(function).sgprs, 23);
}

TEST(a_maximum_gives_no_argument_a_value)
{
    in_both_forms("gfx900",
                  DESCRIPTOR("") METADATA("    .max_flat_workgroup_size: 1024\n" ARGUMENTS), NULL,
                  check_maximum);
}

static void check_required(const wls_launch *launch, const wls_function *function)
{
    (void)function;
    uint32_t word;
    assert_int_equal(launch->workgroup.origin, WLS_SIZE_REQUIRED);
    assert_int_equal(launch->workgroup.workitems, 128);
    assert_true(wls_argument_word(launch, 32, &word));
    assert_int_equal(word, 32 | 4 << 16);
}

#define REQUIRED                                                                                   \
    DESCRIPTOR(".amdhsa_group_segment_fixed_size 100\n")                                           \
    METADATA("    .max_flat_workgroup_size: 256\n    .reqd_workgroup_size: [32, 4, "               \
             "1]\n" ARGUMENTS)

TEST(a_required_size_fills_the_hidden_arguments)
{
    in_both_forms("gfx900", REQUIRED, NULL, check_required);
}

static void check_given(const wls_launch *launch, const wls_function *function)
{
    (void)function;
    static const struct {
        uint32_t offset, word;
    } known[] = {{0, 0}, {4, 1}, {8, UINT32_MAX}, {20, 7}, {32, 8 | 2 << 16}};
    uint32_t word;
    assert_int_equal(launch->workgroup.origin, WLS_SIZE_GIVEN);
    assert_int_equal(launch->workgroup.lds_bytes, 128);
    assert_true(launch->workgroup.lds_is_known);
    for (size_t i = 0; i < WLS_COUNT_OF(known); i++) {
        assert_true(wls_argument_word(launch, known[i].offset, &word));
        assert_int_equal(word, known[i].word);
    }
    assert_false(wls_argument_word(launch, 16, &word));
}

TEST(the_options_go_before_the_metadata)
{
    wls_given_argument given[] = {
        {NULL, 0, UINT64_C(1) << 32}, {"n", 0, UINT64_MAX}, {NULL, 20, 7}, {"absent", 0, 9}};
    wls_launch_options options = {{8, 2, 1}, true, 28, {given, WLS_COUNT_OF(given), 0}};
    in_both_forms("gfx900", REQUIRED, &options, check_given);
}

TEST(damaged_metadata_says_nothing)
{
    loaded *program = load_assembly(
        "gfx900", DESCRIPTOR("") METADATA("    .max_flat_workgroup_size: 64\n    .args: [{\n"));
    assert_int_equal(wls_workgroup_of(program->cfg.function).origin, WLS_SIZE_UNKNOWN);
    unload(program);
}

TEST(one_kernel_is_parsed_alone_only_where_the_layout_is_plain)
{
    static const struct {
        const char *second_symbol, *after;
        bool splits;
    } layouts[] = {
        {"b.kd", "", true},
        {"'b.kd'", "", false},
        {"b.kd ; a comment", "", false},
        {"b.kd", "\n    .vgpr_count: 9\n", false},
        {"b.kd", "    /*\n  - .size: 3\n    .symbol: b.kd\n    */\n", false},
    };
    wls_arena arena = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(layouts); i++) {
        wls_text document = wls_text_of(wls_format(
            &arena,
            "\namdhsa.kernels:\n  - .args:\n      - .size: 8\n    .size: 1\n    .symbol: a.kd\n"
            "  - .size: 2\n    .symbol: %s\n%samdhsa.version: [1, 2]\n",
            layouts[i].second_symbol, layouts[i].after));
        assert_int_equal(wls_split_yaml(&arena, document, &(wls_metadata_parts){0}),
                         layouts[i].splits);
        wls_metadata *metadata = wls_new_metadata(&arena, wls_parse_yaml, wls_split_yaml);
        wls_add_metadata(&arena, metadata, document);
        assert_int_equal(
            wls_metadata_number(wls_kernel_metadata(metadata, wls_text_of("b")), ".size"), 2);
        assert_int_equal(
            wls_metadata_number(wls_kernel_metadata(metadata, wls_text_of("a")), ".size"), 1);
        assert_null(wls_kernel_metadata(metadata, wls_text_of("c")));
    }
    wls_arena_free(&arena);
}

TEST(a_launch_that_cannot_be_is_refused)
{
    waitless_context *context = waitless_context_new();
    assert_int_equal(waitless_set_workgroup_size(context, 64, 32, 1), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_set_workgroup_size(context, 64, 0, 1), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_set_argument(context, "n"), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_set_argument(context, "n=1.5"), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_set_argument(context, "0x10=-4"), WAITLESS_OK);
    waitless_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(user_sgprs_come_first_and_in_a_fixed_order),
        cmocka_unit_test(system_sgprs_follow_the_stated_count),
        cmocka_unit_test(gfx12_has_workgroup_ids_in_ttmps),
        cmocka_unit_test(a_maximum_gives_no_argument_a_value),
        cmocka_unit_test(a_required_size_fills_the_hidden_arguments),
        cmocka_unit_test(the_options_go_before_the_metadata),
        cmocka_unit_test(damaged_metadata_says_nothing),
        cmocka_unit_test(one_kernel_is_parsed_alone_only_where_the_layout_is_plain),
        cmocka_unit_test(a_launch_that_cannot_be_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
