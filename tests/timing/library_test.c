/* Timing through the public header alone. */
#include "support/unit.h"

#include <string.h>
#include <waitless/waitless.h>

static const char kernel[] = "first:\n"
                             "top:\n"
                             "v_rcp_f32 v0, v1\n"
                             "v_add_f32 v1, v0, v0\n"
                             "s_cbranch_scc0 top\n"
                             "s_endpgm\n";

typedef struct session {
    waitless_context *context;
    waitless_analysis *analysis;
} session;

static int start(void **state)
{
    static session current;
    current.context = waitless_context_new();
    *state = &current;
    return waitless_set_target(current.context, "gfx1030") ||
           waitless_analysis_new(current.context, NULL, &current.analysis) ||
           waitless_analysis_set(current.context, current.analysis, WAITLESS_WAVES, 1);
}

static int finish(void **state)
{
    session *current = *state;
    waitless_analysis_free(current->analysis);
    waitless_context_free(current->context);
    return 0;
}

/* Frees the input straight away, so that results must not point into it. */
static waitless_status analyze(const session *current, size_t function)
{
    waitless_input *input;
    waitless_module *module;
    assert_int_equal(waitless_open_memory(current->context, "k.s", kernel, strlen(kernel), &input),
                     0);
    assert_int_equal(waitless_open_module(current->context, input, 0, &module), 0);
    waitless_status status =
        waitless_analyze(current->context, module, function, current->analysis);
    waitless_module_free(module);
    waitless_input_free(input);
    return status;
}

static void results_can_be_read_after_the_input_is_freed(void **state)
{
    const session *current = *state;
    assert_int_equal(waitless_analysis_set_trips(current->context, current->analysis, "top", 7), 0);
    assert_int_equal(analyze(current, 0), WAITLESS_OK);
    assert_int_equal(waitless_analysis_confirm(current->context, current->analysis), WAITLESS_OK);
    assert_int_equal(waitless_analysis_verdict(current->analysis), 0);

    const waitless_timing *timing = waitless_analysis_result(current->analysis, 0);
    assert_string_equal(timing->function, "first");
    assert_int_equal(timing->instruction_count, 4);
    /* The reciprocal's latency, the sum's slot, and a taken branch. */
    const waitless_loop_timing *loop = waitless_analysis_loop(current->analysis, 0, 0);
    assert_true(loop->cycles_per_iteration == 10 + 1 + 10);
    const waitless_instruction_timing *sum = waitless_analysis_instruction(current->analysis, 0, 1);
    assert_string_equal(sum->text, "v_add_f32 v1, v0, v0");
    assert_string_equal(sum->dependency_register, "v0");
    assert_int_equal(sum->executions, 7);
    assert_int_equal(sum->stall, 7 * 9);

    assert_null(waitless_analysis_result(current->analysis, 1));
    assert_null(waitless_analysis_loop(current->analysis, 0, 1));
    assert_null(waitless_analysis_instruction(current->analysis, 1, 0));
    assert_null(waitless_analysis_gap(current->analysis, 0));
}

static void bad_arguments_are_refused_and_nothing_analysed_is_not_clean(void **state)
{
    const session *current = *state;
    assert_int_equal(waitless_analysis_set(current->context, current->analysis, WAITLESS_WAVES, 33),
                     WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_analysis_set_trips(current->context, current->analysis, "top", 0),
                     WAITLESS_BAD_USAGE);
    assert_int_equal(analyze(current, 5), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_analysis_verdict(current->analysis), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(results_can_be_read_after_the_input_is_freed, start,
                                        finish),
        cmocka_unit_test_setup_teardown(bad_arguments_are_refused_and_nothing_analysed_is_not_clean,
                                        start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
