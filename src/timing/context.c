#include "timing/context.h"

#include "timing/lane_costs.h"
#include "timing/placement.h"
#include "timing/register_banks.h"
#include "timing/reuse.h"

/* ---- Instruction fetch ------------------------------------------------------------------- */

/* In executed order a branch back leads to lines that have been fetched before. */
static void place_code(const wls_function *function, wls_program *program)
{
    uint32_t line_bytes = program->model->figures[WLS_FETCH_LINE_BYTES];
    int64_t address = 0, end = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        program->instructions[i].fetch_line = (uint32_t)(address / line_bytes);
        address += wls_likely_size(&function->instructions[i]);
        end = WLS_MAX(end, address);
        int32_t distance = wls_branch_distance(wls_operation_at(function, i));
        if (function->executed_order && distance < 0)
            address = WLS_MAX(address + distance, 0);
    }
    program->code_bytes = (uint64_t)end;
}

/* ---- Code that other waves run ----------------------------------------------------------- */

/* What the traced wave skipped is there for another wave of its group, which the next barrier then
 * waits for. In layout order the route runs that code itself. */
static void wait_for_skipped_code(const wls_function *function, wls_program *program)
{
    uint32_t skipped = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_timed *timed = &program->instructions[i];
        if (wls_skips_code(function, i)) {
            int32_t distance = wls_branch_distance(wls_operation_at(function, i));
            skipped = WLS_MAX(skipped, (uint32_t)WLS_MAX(distance, 0) / 4);
        } else if (timed->awaits_barrier) {
            timed->cost.latency += skipped * program->model->figures[WLS_BARRIER_PER_SKIPPED];
            skipped = 0;
        }
    }
}

void wls_add_context(wls_analyses *analyses, bool follows_lanes, wls_arena *scratch,
                     wls_program *program)
{
    const wls_function *function = analyses->function;
    wls_arena_mark before = wls_arena_save(scratch);
    place_code(function, program);
    wls_judge_reuse(analyses, scratch, program);
    wls_add_lane_costs(analyses, follows_lanes, scratch, program);
    wls_time_register_banks(function, program);
    if (function->executed_order)
        wait_for_skipped_code(function, program);
    wls_arena_restore(scratch, before);
}
