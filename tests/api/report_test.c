/* What a client can read from a report without parsing its JSON. */
#include "support/unit.h"

#include <waitless/waitless.h>

#include <string.h>

static const char source[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack-\"\n"
                             "_Z4gemmv:\n"
                             "  .file 1 \"/src\" \"gemm.hip\"\n"
                             "  global_load_dword v2, v0, s[0:1]\n"
                             "  s_waitcnt vmcnt(1)\n"
                             "  s_cbranch_vccz .Lskip\n"
                             "  .loc 1 3 9 ; gemm.hip:3:9 @[ gemm.hip:12:5 ]\n"
                             "\tv_mov_b32 v3, v2\n"
                             ".Lskip:\n"
                             "  s_endpgm\n";

/* The report outlives the input. */
static waitless_report *check_source(waitless_context *context)
{
    waitless_input *input;
    waitless_report *report;
    assert_int_equal(waitless_open_memory(context, "k.s", source, strlen(source), &input),
                     WAITLESS_OK);
    assert_int_equal(waitless_report_new(context, &report), WAITLESS_OK);
    assert_int_equal(waitless_check_input(context, input, report), WAITLESS_OK);
    waitless_input_free(input);
    return report;
}

TEST(a_finding_has_its_places_path_and_cause)
{
    waitless_context *context = waitless_context_new();
    waitless_report *report = check_source(context);
    const waitless_finding *finding = waitless_report_finding(report, 0);
    assert_string_equal(finding->kind, "wait");
    assert_string_equal(finding->demangled, "gemm()");
    assert_string_equal(finding->registers, "v2");
    assert_string_equal(finding->exposure, "immediate");
    assert_contains(finding->help, "s_waitcnt vmcnt(0)");
    assert_int_equal(finding->consumer->column, 2);
    assert_int_equal(finding->wait->line, 5);
    assert_int_equal(finding->path->branch->line, 6);
    assert_false(finding->path->taken);
    assert_null(finding->path->next);

    const waitless_source *call = finding->consumer->source->inlined_at;
    assert_string_equal(call->file, "/src/gemm.hip");
    assert_int_equal(call->line, 12);
    assert_null(call->inlined_at);

    const waitless_cause *cause = waitless_report_cause(report, finding->cause);
    assert_ptr_equal(waitless_report_finding(report, cause->example), finding);
    assert_null(waitless_report_cause(report, 1));
    waitless_report_free(report);
    waitless_context_free(context);
}

TEST(a_report_has_its_targets_notes_and_states)
{
    waitless_context *context = waitless_context_new();
    assert_int_equal(waitless_set_target(context, "gfx90a"), WAITLESS_OK);
    assert_int_equal(waitless_set_option(context, WAITLESS_SHOW_STATE, 1), WAITLESS_OK);
    waitless_report *report = check_source(context);
    assert_string_equal(waitless_report_target(report, 0), "gfx942");
    assert_null(waitless_report_target(report, 1));
    assert_contains(waitless_report_note(report, 0), "gfx90a was not used");
    assert_null(waitless_report_state(report, 0)->in_flight);
    assert_contains(waitless_report_state(report, 1)->in_flight, "v2");
    waitless_report_free(report);
    waitless_context_free(context);
}

TEST(a_copy_keeps_the_rules_and_shares_what_patterns_match)
{
    waitless_context *context = waitless_context_new();
    assert_int_equal(waitless_set_rule(context, "wait=warning"), WAITLESS_OK);
    assert_int_equal(waitless_add_kernel_pattern(context, "gemm"), WAITLESS_OK);
    waitless_context *copy = waitless_context_copy(context);
    assert_int_equal(waitless_confirm_kernel_patterns(context), WAITLESS_BAD_USAGE);
    waitless_report *report = check_source(copy);
    waitless_context_free(copy);
    assert_int_equal(waitless_confirm_kernel_patterns(context), WAITLESS_OK);
    assert_int_equal(waitless_report_summary(report)->warnings, 1);
    waitless_report_free(report);
    waitless_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_has_its_places_path_and_cause),
        cmocka_unit_test(a_report_has_its_targets_notes_and_states),
        cmocka_unit_test(a_copy_keeps_the_rules_and_shares_what_patterns_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
