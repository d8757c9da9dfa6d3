#include "ir/join.h"

#include <assert.h>

uint32_t wls_join_function(wls_joiner *joiner, const wls_function *function, unsigned origin)
{
    uint32_t start = joiner->instructions.count;
    WLS_RESERVE(joiner->arena, &joiner->instructions, function->instruction_count);
    joiner->instructions.count += function->instruction_count;
    wls_instruction *added = joiner->instructions.items + start;
    memcpy(added, function->instructions, function->instruction_count * sizeof *added);
    for (uint32_t i = 0; (start || origin) && i < function->instruction_count; i++) {
        added[i].origin |= (uint8_t)origin;
        if (added[i].target != WLS_NONE)
            added[i].target += start;
    }
    WLS_RESERVE(joiner->arena, &joiner->labels, function->label_count);
    for (uint32_t i = 0; i < function->label_count; i++)
        WLS_PUSH(joiner->arena, &joiner->labels,
                 (wls_label){function->labels[i].name, function->labels[i].instruction + start});
    for (uint32_t i = 0; i < function->jump_count; i++)
        WLS_PUSH(joiner->arena, &joiner->jumps,
                 (wls_jump){function->jumps[i].from + start, function->jumps[i].to + start});
    return start;
}

void wls_join_stop(wls_joiner *joiner, const wls_target *chip, uint32_t target)
{
    wls_instruction stop = joiner->instructions.items[joiner->instructions.count - 1];
    stop.origin = WLS_BORROWED | WLS_EXPANDED;
    stop.flow = WLS_FLOW_OPEN;
    stop.target = target;
    wls_text text = wls_text_of(target == WLS_NONE ? "s_endpgm" : "s_branch start");
    wls_status status = wls_parse_operation(joiner->arena, chip, text, &stop.operation, NULL);
    assert(status == WLS_OK);
    (void)status;
    WLS_PUSH(joiner->arena, &joiner->instructions, stop);
}

wls_function *wls_joined_function(wls_joiner *joiner, const wls_function *first)
{
    wls_function *joined = WLS_COPY(joiner->arena, wls_function, first, 1);
    WLS_SORT(&joiner->jumps, wls_compare_jumps);
    joined->instructions = joiner->instructions.items;
    joined->instruction_count = joiner->instructions.count;
    joined->labels = joiner->labels.items;
    joined->label_count = joiner->labels.count;
    joined->jumps = joiner->jumps.items;
    joined->jump_count = joiner->jumps.count;
    return joined;
}
