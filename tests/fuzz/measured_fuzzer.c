/* Thread traces' code.json. One that is accepted is matched against a kernel, and shown. */
#include "fuzz/exercise.h"

#include <waitless/waitless.h>

static const char kernel[] = "k: global_load_dword v1, v0, s[2:3]\n"
                             "   s_waitcnt vmcnt(0)\n"
                             "   s_cbranch_scc1 k\n"
                             "   s_endpgm\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_analysis *analysis;
    waitless_set_target(context, "gfx950");
    waitless_analysis_new(context, NULL, &analysis);
    waitless_analysis_set(context, analysis, WAITLESS_VIEWS, WAITLESS_VIEW_LISTING);
    if (waitless_analysis_load_measured(context, analysis, file_holding(data, size)) == WAITLESS_OK)
        analyze_text(context, analysis, kernel);
    waitless_analysis_free(analysis);
    waitless_context_free(context);
    return 0;
}
