/* On seeded random programs: a change followed by invalidation equals starting afresh, and neither
 * bound exceeds what the simulator takes for the same path. */
#include "executor/random_program.h"
#include "report/trace.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"
#include "timing/simulate.h"

typedef struct subject {
    loaded *text;
    wls_model model;
    wls_program program;
} subject;

static subject *load_subject(const char *text)
{
    loaded *program = load_assembly(NULL, text);
    subject *made = WLS_NEW(&program->arena, subject);
    made->text = program;
    wls_builtin_model(&program->cfg.function->target, &made->model);
    wls_build_program(program->cfg.function, &made->model, &DEFAULT_OPTIONS, &program->arena,
                      &made->program);
    return made;
}

static subject *random_subject(uint64_t seed)
{
    wls_arena arena = {0};
    const char *chip = random_program_chips[seed % WLS_FAMILY_COUNT];
    subject *made =
        load_subject(random_program(&arena, (program_shape){chip, seed, .statements = 80}));
    wls_arena_free(&arena);
    return made;
}

static wls_traces *start(subject *code, uint32_t waves)
{
    wls_traces *traces = WLS_NEW(&code->text->arena, wls_traces);
    wls_start_traces(traces, &code->text->cfg, &code->program, WLS_FEWEST_INSTRUCTIONS, waves,
                     &code->text->arena, &code->text->scratch);
    return traces;
}

static void work_out_everything(wls_traces *traces)
{
    for (uint32_t rank = 0; rank < traces->cfg->reachable_count; rank++) {
        wls_critical_path(traces, traces->cfg->order[rank]);
        wls_trace_usage(traces, traces->cfg->order[rank]);
    }
}

static void assert_same_block(wls_traces *a, wls_traces *b, uint32_t block)
{
    assert_int_equal(wls_critical_path(a, block), wls_critical_path(b, block));
    for (unsigned side = WLS_ABOVE; side <= WLS_BELOW; side++) {
        assert_int_equal(a->blocks[block].sides[side].neighbour,
                         b->blocks[block].sides[side].neighbour);
        assert_memory_equal(wls_side_usage(a, block, side), wls_side_usage(b, block, side),
                            sizeof(wls_usage));
        assert_memory_equal(wls_instruction_times(a, block, side),
                            wls_instruction_times(b, block, side),
                            a->blocks[block].code.count * sizeof(uint64_t));
    }
}

TEST(invalidation_equals_recomputation)
{
    enum {
        CHANGES = 6
    };
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t seed = round;
        subject *code = random_subject(round);
        const wls_cfg *cfg = &code->text->cfg;
        wls_traces *kept = start(code, 1);
        for (int change = 0; change < CHANGES; change++) {
            work_out_everything(kept);
            uint32_t first = random_below(&seed, code->program.instruction_count);
            uint32_t count = random_below(&seed, 20);
            wls_stretch other = {&code->program, first,
                                 WLS_MIN(count, code->program.instruction_count - first)};
            wls_change_block(kept, random_below(&seed, cfg->block_count), other,
                             &code->text->scratch);

            /* This one is changed before it has worked anything out, so it has nothing stale. */
            wls_traces *fresh = start(code, 1);
            for (uint32_t block = 0; block < cfg->block_count; block++)
                wls_change_block(fresh, block, kept->blocks[block].code, &code->text->scratch);
            for (uint32_t rank = 0; rank < cfg->reachable_count; rank++)
                assert_same_block(kept, fresh, cfg->order[rank]);
        }
        unload(code->text);
    }
}

TEST(a_change_spares_what_does_not_depend_on_it)
{
    subject *code = load_subject(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
                                 "k: s_cbranch_scc1 .Lshort\n"
                                 "   s_nop 0\n s_nop 0\n s_branch .Ljoin\n"
                                 ".Lshort: s_nop 0\n"
                                 ".Ljoin: s_endpgm\n");
    wls_traces *traces = start(code, 1);
    work_out_everything(traces);
    assert_int_equal(traces->sides_worked, 8);
    /* No other trace goes through the long arm. */
    wls_change_block(traces, 1, (wls_stretch){&code->program, 1, 2}, &code->text->scratch);
    work_out_everything(traces);
    assert_int_equal(traces->sides_worked, 8 + 2);
    /* Once it is the shorter, the entry's heights and the join's depths do. */
    wls_change_block(traces, 1, (wls_stretch){&code->program, 1, 0}, &code->text->scratch);
    work_out_everything(traces);
    assert_int_equal(traces->sides_worked, 10 + 4);
    assert_int_equal(traces->blocks[3].sides[WLS_ABOVE].neighbour, 1);
    unload(code->text);
}

/* Until the last wave has issued its last instruction, and every result is in. */
static uint64_t simulate_trace(subject *code, const wls_traces *traces, uint32_t block)
{
    wls_arena *arena = &code->text->scratch;
    const wls_cfg *cfg = traces->cfg;
    uint32_t *path = WLS_NEW_ARRAY(arena, uint32_t, cfg->block_count);
    uint32_t length = wls_list_trace(traces, block, cfg->block_count, path);
    WLS_LIST(wls_stop) stops = {0};
    for (uint32_t i = 0; i < length; i++)
        for (uint32_t at = cfg->blocks[path[i]].first; at < cfg->blocks[path[i]].end; at++)
            WLS_PUSH(arena, &stops, (wls_stop){.weight = 1, .instruction = at});
    wls_run run = {.program = &code->program,
                   .route = &(wls_route){.stops = stops.items, .length = stops.count},
                   .waves = traces->waves,
                   .group = 1};
    wls_simulate(&run, arena);
    uint64_t end = 0;
    for (const wls_execution *record = run.records;
         record < run.records + (size_t)run.waves * stops.count; record++) {
        uint64_t issued =
            record->issue + code->program.instructions[record->instruction].cost.issue;
        end = WLS_MAX(end, WLS_MAX(issued, record->done));
    }
    return end;
}

TEST(neither_bound_exceeds_the_simulator)
{
    for (uint64_t round = 0; round < 400; round++) {
        subject *code = random_subject(round);
        wls_traces *traces = start(code, round % 3 ? 1 : 4);
        for (uint32_t rank = 0; rank < traces->cfg->reachable_count; rank++) {
            uint32_t block = traces->cfg->order[rank];
            uint64_t clocks = simulate_trace(code, traces, block);
            wls_usage usage = wls_trace_usage(traces, block);
            assert_in_range(wls_resource_bound(traces, &usage), 0, clocks);
            assert_in_range(wls_critical_path(traces, block), 0, clocks);
        }
        unload(code->text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalidation_equals_recomputation),
        cmocka_unit_test(a_change_spares_what_does_not_depend_on_it),
        cmocka_unit_test(neither_bound_exceeds_the_simulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
