/* The values of options, such as --arg, --rule and --target: one a line, after a letter that picks
 * the option. Those that are accepted are used on a kernel. */
#include "fuzz/exercise.h"

#include <stdlib.h>
#include <string.h>

static const char kernel[] =
    "_Z4gemmPf: s_load_dword s4, s[0:1], 8\n"
    "  s_waitcnt lgkmcnt(0)\n"
    "top: v_mul_lo_u32 v1, s4, v0\n"
    "  ds_write_b32 v1, v0\n"
    "  s_sub_u32 s4, s4, 1\n"
    "  s_cbranch_scc0 top\n"
    "  s_endpgm\n"
    ".amdhsa_kernel _Z4gemmPf\n"
    "  .amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
    ".end_amdhsa_kernel\n"
    ".amdgpu_metadata\n"
    "amdhsa.kernels: [{.name: _Z4gemmPf, .symbol: _Z4gemmPf.kd,\n"
    "                  .args: [{.name: n, .offset: 8, .size: 4, .value_kind: by_value}]}]\n"
    ".end_amdgpu_metadata\n";

static waitless_status exclude(waitless_context *context, const char *glob)
{
    bool excluded;
    waitless_add_exclusion(context, glob);
    return waitless_is_excluded(context, "old/gemm/k.s", &excluded);
}

static waitless_status set_memory(waitless_context *context, const char *level)
{
    waitless_model *model;
    waitless_model_new(context, &model);
    waitless_status status = waitless_model_set_memory(context, model, level);
    waitless_model_free(model);
    return status;
}

static waitless_status explain(waitless_context *context, const char *rule)
{
    return waitless_explain(context, rule, discard, NULL);
}

static const struct {
    char letter;
    waitless_status (*apply)(waitless_context *context, const char *value);
} options[] = {
    {'a', waitless_set_argument},
    {'d', waitless_define_symbol},
    {'e', explain},
    {'k', waitless_add_kernel_pattern},
    {'m', set_memory},
    {'p', waitless_set_as_target},
    {'r', waitless_set_rule},
    {'t', waitless_set_target},
    {'x', exclude},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_set_target(context, "gfx942");
    waitless_set_workgroup_size(context, 128, 1, 1);
    char *lines = strndup((const char *)data, size);
    bool any_accepted = false;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        for (size_t i = 0; i < sizeof options / sizeof *options; i++)
            if (options[i].letter == line[0])
                any_accepted |= options[i].apply(context, line + 1) == WAITLESS_OK;
    free(lines);
    if (any_accepted)
        exercise_check(context, (const uint8_t *)kernel, sizeof kernel - 1);
    waitless_context_free(context);
    return 0;
}
