#include "input/text/assembly_target.h"

#include "input/text/assembly_lexer.h"
#include "isa/expression.h"

/* Unless xnack was off, code object v2 named gfx900 to gfx906 by the next, odd stepping. */
static wls_status parse_stated(wls_text stated, wls_target *target, wls_error *error)
{
    char name[] = "gfx90?";
    wls_text last = wls_text_after(stated, stated.size - WLS_MIN(stated.size, strlen(name)));
    if (!wls_text_starts_with(last, "gfx90") || !strchr("1357", last.data[last.size - 1]))
        return wls_parse_target(stated, target, error);
    name[last.size - 1] = (char)(last.data[last.size - 1] - 1);
    return wls_parse_target(wls_text_of(name), target, error);
}

wls_status wls_choose_text_target(wls_text stated, unsigned wave_size,
                                  const wls_input_options *options, wls_target *target,
                                  wls_error *error)
{
    *target = options->target.processor ? options->target : options->port;
    if (stated.size) {
        WLS_TRY(parse_stated(stated, target, error));
        if (options->target.processor == target->processor && target->xnack == WLS_UNSPECIFIED)
            target->xnack = options->target.xnack;
    }
    if (!target->processor)
        return wls_fail(error, WLS_ERR_USAGE,
                        "the file has no `.amdgcn_target` line; name the chip with --target, as in "
                        "--target gfx942");
    wave_size = wave_size ? wave_size : options->wave_size;
    return wave_size ? wls_set_wave_size(target, wave_size, error) : WLS_OK;
}

wls_text wls_old_target_name(wls_arena *arena, wls_text operands)
{
    int64_t numbers[3];
    for (size_t i = 0; i < WLS_COUNT_OF(numbers); i++) {
        if (wls_evaluate(wls_take_operand(&operands), NULL, &numbers[i]) != WLS_EXPRESSION_KNOWN)
            return wls_text_of("");
    }
    return wls_text_of(wls_format(arena, "gfx%u%x%x", (unsigned)numbers[0], (unsigned)numbers[1],
                                  (unsigned)numbers[2]));
}

static bool settings_agree(wls_setting a, wls_setting b)
{
    return a == b || a == WLS_UNSPECIFIED || b == WLS_UNSPECIFIED;
}

wls_status wls_add_stated_target(wls_text *known, wls_text stated, wls_error *error)
{
    if (known->size == 0 || wls_text_equal(*known, stated)) {
        *known = stated;
        return WLS_OK;
    }
    wls_target before, now;
    WLS_TRY(parse_stated(*known, &before, error));
    WLS_TRY(parse_stated(stated, &now, error));
    if (before.processor != now.processor || !settings_agree(before.xnack, now.xnack) ||
        !settings_agree(before.sramecc, now.sramecc))
        return wls_fail(
            error, WLS_ERR_UNSUPPORTED,
            "this target differs from the file's earlier `%.*s`; give each its own file",
            WLS_SHOW(*known));
    if (before.xnack == WLS_UNSPECIFIED && now.xnack != WLS_UNSPECIFIED)
        *known = stated;
    return WLS_OK;
}

unsigned wls_metadata_wave_size(const wls_metadata_node *document)
{
    const wls_metadata_node *kernels = wls_metadata_item(document, "amdhsa.kernels");
    return wls_metadata_number(kernels ? kernels->first : NULL, ".wavefront_size");
}
