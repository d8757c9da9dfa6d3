#include "api/session.h"

#include <waitless/waitless.h>

const char session_source[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
                              "first:\n"
                              "  global_load_dword v2, v0, s[0:1]\n"
                              "  s_cmp_eq_u32 s12, 1\n"
                              "  s_cbranch_scc1 .Lskip\n"
                              ".Lagain:\n"
                              "  v_exp_f32 v3, v2\n"
                              "  v_add_f32 v4, v3, v3\n"
                              "  ds_read_b32 v2, v0\n"
                              "  s_cbranch_vccz .Lagain\n"
                              ".Lskip:\n"
                              "  s_endpgm\n"
                              "second:\n"
                              "  s_setpc_b64 s[30:31]\n";

static int hash_output(void *user, const char *data, size_t size)
{
    uint64_t *digest = user;
    for (size_t i = 0; i < size; i++)
        *digest = *digest * 31 + (uint8_t)data[i];
    return 0;
}

/* Makes the call unless an earlier one has failed. */
#define THEN(call) (status = status == WAITLESS_OK ? (call) : status)

static waitless_status check(waitless_context *context, const waitless_input *input,
                             uint64_t *digest)
{
    waitless_report *report = NULL, *other = NULL;
    waitless_status status = waitless_report_new(context, &report);
    THEN(waitless_report_new(context, &other));
    THEN(waitless_check_input(context, input, other));
    if (status == WAITLESS_OK)
        status = waitless_report_merge(context, report, other);
    else
        waitless_report_free(other);
    for (waitless_format format = WAITLESS_FORMAT_TEXT; format <= WAITLESS_FORMAT_SARIF; format++)
        THEN(waitless_report_write(context, report, format, hash_output, digest));
    THEN(waitless_report_write_baseline(context, report, "baseline.json", hash_output, digest));
    waitless_report_free(report);
    return status;
}

static waitless_status analyze(waitless_context *context, const waitless_module *module,
                               uint64_t *digest)
{
    waitless_analysis *analysis = NULL;
    waitless_status status = waitless_analysis_new(context, NULL, &analysis);
    THEN(waitless_analyze(context, module, 0, analysis));
    THEN(waitless_analysis_write(context, analysis, WAITLESS_FORMAT_TEXT, hash_output, digest));
    THEN(waitless_analysis_write(context, analysis, WAITLESS_FORMAT_JSON, hash_output, digest));
    waitless_analysis_free(analysis);
    return status;
}

static waitless_status fix(waitless_context *context, const waitless_input *input, uint64_t *digest)
{
    waitless_fix *fixed = NULL;
    waitless_status status = waitless_fix_input(context, input, WAITLESS_FIX_TIGHTEN, &fixed);
    THEN(waitless_fix_write_diff(context, fixed, hash_output, digest));
    THEN(waitless_fix_write_summary(context, fixed, SIZE_MAX, hash_output, digest));
    waitless_fix_free(fixed);
    return status;
}

static waitless_status trace(waitless_context *context, const waitless_module *module,
                             uint64_t *digest)
{
    waitless_traces *traces = NULL;
    uint64_t length;
    waitless_status status =
        waitless_trace(context, module, 0, NULL, WAITLESS_FEWEST_INSTRUCTIONS, 1, &traces);
    THEN(waitless_traces_change_block(context, traces, 2, "v_exp_f32 v5, v4\ns_endpgm"));
    THEN(waitless_what_if(context, traces, 0, &(waitless_trace_change){.instructions = "s_nop 7"},
                          NULL, &length, NULL));
    THEN(waitless_traces_write(context, &traces, 1, WAITLESS_FORMAT_JSON, hash_output, digest));
    waitless_traces_free(traces);
    return status;
}

static waitless_status make_page(waitless_context *context, const waitless_module *module,
                                 uint64_t *digest)
{
    waitless_page *page = NULL;
    waitless_report *report = NULL;
    waitless_analysis *analysis = NULL;
    waitless_status status = waitless_page_new(context, &page);
    THEN(waitless_report_new(context, &report));
    THEN(waitless_analysis_new(context, NULL, &analysis));
    THEN(waitless_check(context, module, 1, report));
    THEN(waitless_page_add(context, page, module, 1, analysis, NULL));
    THEN(waitless_page_write(context, page, report, hash_output, digest));
    waitless_analysis_free(analysis);
    waitless_report_free(report);
    waitless_page_free(page);
    return status;
}

waitless_status run_session(waitless_context *context, const waitless_input *input,
                            const waitless_module *module, uint64_t *digest)
{
    *digest = 0;
    waitless_status status = check(context, input, digest);
    THEN(fix(context, input, digest));
    THEN(analyze(context, module, digest));
    THEN(trace(context, module, digest));
    THEN(make_page(context, module, digest));
    return status;
}
