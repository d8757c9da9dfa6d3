/* Model files. One that is accepted is printed, and drives the simulator. */
#include "fuzz/exercise.h"

#include <waitless/waitless.h>

static const char kernel[] = "k: s_load_dword s4, s[0:1], 0\n"
                             "   global_load_dword v1, v0, s[2:3]\n"
                             "   ds_read_b32 v2, v0\n"
                             "   s_waitcnt 0\n"
                             "   v_exp_f32 v3, v1\n"
                             "   s_barrier\n"
                             "   s_cbranch_scc1 k\n"
                             "   s_endpgm\n";

static void simulate(waitless_context *context, const waitless_model *model)
{
    waitless_analysis *analysis;
    waitless_analysis_new(context, model, &analysis);
    analyze_text(context, analysis, kernel);
    waitless_analysis_free(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_model *model;
    waitless_set_target(context, size % 2 ? "gfx950" : "gfx1100");
    waitless_model_new(context, &model);
    if (waitless_model_load(context, model, file_holding(data, size)) == WAITLESS_OK &&
        waitless_model_write(context, model, discard, NULL) == WAITLESS_OK)
        simulate(context, model);
    waitless_model_free(model);
    waitless_context_free(context);
    return 0;
}
