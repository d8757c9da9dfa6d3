/* Baseline files, applied to a report with one finding. */
#include "fuzz/exercise.h"

static const char kernel[] = "k: ds_read_b32 v1, v0\n v_mov_b32 v2, v1\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_input *input;
    waitless_report *report;
    waitless_set_target(context, "gfx942");
    waitless_open_memory(context, "k.s", kernel, sizeof kernel - 1, &input);
    waitless_report_new(context, &report);
    waitless_check_input(context, input, report);
    waitless_report_apply_baseline(context, report, file_holding(data, size));
    waitless_report_write_baseline(context, report, "baseline.json", discard, NULL);
    waitless_report_free(report);
    waitless_input_free(input);
    waitless_context_free(context);
    return 0;
}
