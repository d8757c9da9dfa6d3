/* Trace metrics as a client reads them. */
#include "support/unit.h"

#include <string.h>
#include <waitless/waitless.h>

static const char diamond[] = "top: s_cbranch_scc1 .Lshort\n"
                              ".Llong: s_nop 0\n s_branch .Ljoin\n"
                              ".Lshort: s_nop 0\n"
                              ".Ljoin: s_endpgm\n";

TEST(a_changed_block_changes_the_traces_through_it)
{
    waitless_context *context = waitless_context_new();
    waitless_input *input;
    waitless_module *module;
    waitless_traces *traces;
    assert_int_equal(waitless_set_target(context, "gfx942"), WAITLESS_OK);
    assert_int_equal(waitless_open_memory(context, "k.s", diamond, sizeof diamond - 1, &input),
                     WAITLESS_OK);
    assert_int_equal(waitless_open_module(context, input, 0, &module), WAITLESS_OK);
    assert_string_equal(waitless_function_name(module, 0), "top");
    assert_null(waitless_function_name(module, 1));
    assert_int_equal(
        waitless_trace(context, module, 0, NULL, WAITLESS_FEWEST_INSTRUCTIONS, 1, &traces),
        WAITLESS_OK);
    waitless_module_free(module);
    waitless_input_free(input);

    /* On gfx942 each of these instructions takes one issue slot of 4 clocks. */
    const waitless_block_metrics *top;
    assert_int_equal(waitless_block_count(traces), 4);
    size_t short_arm = waitless_find_block(traces, ".Lshort");
    assert_int_equal(waitless_measure_block(context, traces, 0, &top), WAITLESS_OK);
    assert_int_equal(top->successor, short_arm);
    assert_int_equal(top->resource_length, 3 * 4);
    for (size_t i = 0; waitless_resource_name(i); i++) {
        const char *name = waitless_resource_name(i);
        bool is_used = strcmp(name, "branch") == 0 || strcmp(name, "issue") == 0;
        assert_int_equal(top->resource_uses[i], is_used ? 4 : 0);
    }
    assert_int_equal(
        waitless_traces_change_block(context, traces, short_arm, "s_nop 0\ns_nop 0\ns_nop 0"),
        WAITLESS_OK);
    assert_int_equal(waitless_measure_block(context, traces, 0, &top), WAITLESS_OK);
    assert_int_equal(top->successor, waitless_find_block(traces, ".Llong"));
    assert_int_equal(top->resource_length, 4 * 4);

    assert_int_equal(waitless_measure_block(context, traces, 4, &top), WAITLESS_BAD_USAGE);
    assert_int_equal(waitless_traces_change_block(context, traces, 0, "v_odd"),
                     WAITLESS_UNSUPPORTED);
    waitless_traces_free(traces);
    waitless_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_block_changes_the_traces_through_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
