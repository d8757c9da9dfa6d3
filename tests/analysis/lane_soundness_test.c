/* Whatever a wave really holds at a store, some copy of that store in the lane graph must allow.
 * The executor finds what it holds by computing values. RANDOM_PROGRAMS=N tries more kernels. */
#include "analysis/lanes.h"
#include "executor/workgroup.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

enum {
    PROGRAMS = 150,
    RUNS = 3,
    READINGS = 3, /* at each store: its data, and the halves of EXEC */
};

typedef struct author {
    wls_builder text;
    uint64_t seed;
    unsigned labels;
    bool is_wide;
} author;

#define PICK(...) ONE_OF(&a->seed, __VA_ARGS__)

static const char *vector(author *a)
{
    return PICK("v1", "v1", "v2", "v2", "v3");
}

static const char *scalar(author *a)
{
    return PICK("s8", "s8", "s9", "s10");
}

static const char *uniform(author *a)
{
    return random_below(&a->seed, 2) ? scalar(a) : PICK("0", "1", "2", "3", "6", "63", "64", "-4");
}

static const char *anything(author *a)
{
    return random_below(&a->seed, 2) ? uniform(a) : random_below(&a->seed, 3) ? vector(a) : "v0";
}

static void write_vector_arithmetic(author *a)
{
    const char *result = vector(a), *first = anything(a), *second = vector(a);
    if (random_below(&a->seed, 4) == 0)
        wls_appendf(&a->text, "v_%s %s, %s, %s, %s\n",
                    PICK("lshl_add_u32", "add3_u32", "mad_u32_u24", "bfe_u32", "and_or_b32"),
                    result, second, PICK("2", "4", "5"), first);
    else
        wls_appendf(&a->text, "v_%s %s, %s, %s\n",
                    random_below(&a->seed, 3)
                        ? PICK("and_b32", "or_b32", "xor_b32", "lshlrev_b32", "lshrrev_b32",
                               "mul_u32_u24", "min_u32", "max_i32")
                    : a->is_wide ? PICK("add_u32", "sub_u32")
                                 : PICK("add_nc_u32", "sub_nc_u32"),
                    result, first, second);
}

static void write_compare(author *a)
{
    const char *relation = PICK("lt_u32", "gt_u32", "eq_u32", "ne_u32", "ge_i32");
    const char *first = anything(a);
    wls_appendf(&a->text, "v_cmp_%s %s, %s, %s\n", relation, a->is_wide ? "vcc" : "vcc_lo", first,
                random_below(&a->seed, 2) ? vector(a) : "v0");
}

static void write_move(author *a)
{
    const char *v = vector(a), *s = scalar(a), *other = anything(a), *lane = PICK("0", "1");
    switch (random_below(&a->seed, 6)) {
    case 0:
        wls_appendf(&a->text, "v_mov_b32 %s, %s\n", v, other);
        break;
    case 1:
        write_compare(a);
        wls_appendf(&a->text, "v_cndmask_b32_e64 %s, %s, v2, %s\n", v, PICK("0", "8", "v1", "v0"),
                    a->is_wide ? "vcc" : "vcc_lo");
        break;
    case 2:
        wls_appendf(&a->text, "v_readfirstlane_b32 %s, %s\n", s, PICK("v0", "v1", "v2"));
        break;
    case 3:
        wls_appendf(&a->text, "v_writelane_b32 %s, %s, %s\n", PICK("v5", "v5", "v3"), s, lane);
        break;
    case 4:
        wls_appendf(&a->text, "v_readlane_b32 %s, %s, %s\n", s, PICK("v5", "v5", "v1"), lane);
        break;
    default:
        wls_appendf(&a->text, "s_load_dword %s, s[0:1], %s\n", s, PICK("0", "4"));
    }
}

static void write_statements(author *a, unsigned count, unsigned depth);

/* Each depth has its own registers for the saved mask and for the count of trips. */
static void write_nest(author *a, unsigned depth)
{
    unsigned label = a->labels++, saved = 20 + 4 * depth, counter = saved + 2;
    wls_arena *arena = a->text.arena;
    int bits = a->is_wide ? 64 : 32;
    const char *mask = a->is_wide ? wls_format(arena, "s[%u:%u]", saved, saved + 1)
                                  : wls_format(arena, "s%u", saved);
    const char *exec = a->is_wide ? "exec" : "exec_lo", *vcc = a->is_wide ? "vcc" : "vcc_lo";
    const char *ending;
    switch (random_below(&a->seed, 4)) {
    case 0: /* some of the lanes, and then the others */
        write_compare(a);
        wls_appendf(&a->text, "s_and_saveexec_b%d %s, %s\ns_cbranch_execz .Lelse%u\n", bits, mask,
                    vcc, label);
        write_statements(a, 3, depth + 1);
        wls_appendf(&a->text, ".Lelse%u:\ns_xor_b%d %s, %s, %s\ns_cbranch_execz .L%u\n", label,
                    bits, exec, exec, mask, label);
        ending = wls_format(arena, ".L%u:\ns_or_b%d %s, %s, %s\n", label, bits, exec, exec, mask);
        break;
    case 1: { /* some of the waves */
        const char *relation = PICK("eq_u32", "lt_u32", "gt_i32"), *tested = scalar(a);
        wls_appendf(&a->text, "s_cmp_%s %s, %s\ns_cbranch_scc1 .L%u\n", relation, tested,
                    uniform(a), label);
        ending = wls_format(arena, ".L%u:\n", label);
        break;
    }
    case 2: /* a counted loop */
        wls_appendf(&a->text, "s_mov_b32 s%u, 0\n.L%u:\n", counter, label);
        ending =
            wls_format(arena, "s_add_u32 s%u, s%u, 1\ns_cmp_lt_u32 s%u, %s\ns_cbranch_scc1 .L%u\n",
                       counter, counter, counter, PICK("2", "5", "40", "s11"), label);
        break;
    default: /* a loop that each lane leaves in its own time */
        wls_appendf(&a->text, "s_mov_b%d %s, %s\nv_and_b32 v%u, 0x47, v0\n.L%u:\n", bits, mask,
                    exec, 8 + depth, label);
        ending = wls_format(
            arena,
            "v_lshrrev_b32 v%u, 1, v%u\nv_cmp_ne_u32 %s, 0, v%u\ns_and_b%d %s, %s, %s\n"
            "s_cbranch_execnz .L%u\ns_mov_b%d %s, %s\n",
            8 + depth, 8 + depth, vcc, 8 + depth, bits, exec, exec, vcc, label, bits, exec, mask);
    }
    write_statements(a, 4, depth + 1);
    wls_appendf(&a->text, "%s", ending);
}

static void write_statements(author *a, unsigned count, unsigned depth)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned choice = random_below(&a->seed, depth < 2 ? 12 : 10);
        if (choice < 4) {
            write_vector_arithmetic(a);
        } else if (choice < 6) {
            write_move(a);
        } else if (choice < 8) {
            const char *operation = PICK("add_u32", "xor_b32", "and_b32", "lshl_b32", "lshr_b32");
            const char *result = scalar(a), *first = scalar(a);
            wls_appendf(&a->text, "s_%s %s, %s, %s\n", operation, result, first, uniform(a));
        } else if (choice < 10) {
            /* The message tells one run of the store from the next. */
            wls_appendf(&a->text, "global_store_dword v0, %s, s[0:1] offset:512\ns_sendmsg 1\n",
                        vector(a));
        } else {
            write_nest(a, depth);
        }
    }
}

static const char *write_kernel(wls_arena *arena, uint64_t seed, bool is_wide)
{
    author a = {{.arena = arena}, seed, 0, is_wide};
    wls_appendf(&a.text, "k:\ns_load_dword s11, s[0:1], 8\ns_mov_b32 s8, 1\ns_mov_b32 s9, 64\n"
                         "v_readfirstlane_b32 s10, v0\nv_mov_b32 v1, v0\nv_lshlrev_b32 v2, 2, v0\n"
                         "v_mov_b32 v3, 0\ns_and_b32 s11, s11, 7\n");
    write_statements(&a, 16, 0);
    wls_appendf(&a.text,
                "s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 16\n"
                ".amdhsa_next_free_sgpr 32\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                "%s\n.end_amdhsa_kernel\n",
                is_wide ? ".amdhsa_accum_offset 16" : ".amdhsa_wavefront_size32 1");
    return wls_built(&a.text);
}

/* One run of one store by one wave. */
typedef struct stored {
    const group_effect *lanes;
    unsigned count;
} stored;

static bool readings_allow(const wls_lane_values *values, const wls_lane_value *readings,
                           stored store)
{
    unsigned wave = store.lanes->wave;
    wls_lane_value value = readings[0];
    wls_range range = wls_lane_range(values, value);
    uint64_t running = 0;
    uint32_t base = 0;
    for (unsigned i = 0; i < store.count; i++) {
        unsigned item = wave * values->lanes + store.lanes[i].lane;
        uint32_t data = store.lanes[i].data[0], rest = data - wls_lane_number(values, value, item);
        wls_known_bits bits = wls_lane_bits(values, value, item);
        running |= UINT64_C(1) << store.lanes[i].lane;
        base = i ? base : rest;
        if ((data & ~bits.unknown) != bits.ones || (!value.spread && rest != base) ||
            !wls_range_holds(&range, data))
            return false;
    }
    wls_lane_set exec = wls_lanes_of_mask(values, &readings[1], wave);
    return !(running & ~exec.possible) && !(exec.sure & ~running);
}

/* The readings of a copy that allows the store, or NULL. */
static const wls_lane_value *find_readings(const wls_lane_graph *graph, const wls_probe *probes,
                                           stored store)
{
    for (uint32_t block = 0; block < graph->cfg.block_count; block++) {
        const wls_lane_block *copy = &graph->blocks[block];
        for (uint32_t i = 0; (copy->waves >> store.lanes->wave & 1) && i < copy->probe_count;
             i += READINGS)
            if (probes[copy->first_probe + i].instruction == store.lanes->instruction &&
                readings_allow(graph->values, &copy->readings[i], store))
                return &copy->readings[i];
    }
    return NULL;
}

typedef struct tally {
    unsigned stores, exact;
} tally;

static void judge_kernel(uint64_t seed, tally *sum)
{
    wls_arena arena = {0};
    bool is_wide = seed % 2;
    const char *text = write_kernel(&arena, seed, is_wide);
    loaded *program = load_assembly(is_wide ? "gfx942:xnack-" : "gfx1030", text);
    const wls_function *function = program->cfg.function;
    WLS_LIST(wls_probe) probes = {0};
    for (uint32_t at = 0; at < function->instruction_count; at++) {
        const wls_operation *operation = wls_operation_at(function, at);
        if (operation->mnemonic != WLS_OP_GLOBAL_STORE_DWORD)
            continue;
        WLS_PUSH(&arena, &probes,
                 (wls_probe){at, operation->operands[1].registers.first, seed % 3 != 0});
        WLS_PUSH(&arena, &probes, (wls_probe){at, WLS_EXEC_LO, true});
        WLS_PUSH(&arena, &probes, (wls_probe){at, WLS_EXEC_HI, true});
    }
    uint32_t size = seed % 5 ? 128 : 80;
    wls_lane_query query = {probes.items, probes.count, {size, 1, 1}, false, false};
    wls_lane_graph graph;
    assert_true(wls_follow_lanes(wls_analyses_of(&program->cfg), &query, &arena, &graph));
    for (unsigned i = 0; i < RUNS && probes.items; i++) {
        group_launch launch = seeded_launch(&arena, function, seed * RUNS + i);
        launch.size[0] = size;
        launch.step_limit = 1000;
        launch.records_effects = true;
        group_run run = run_workgroup(&arena, function, &launch);
        for (uint32_t first = 0, end; first < run.effects.count; first = end + 1) {
            for (end = first; end < run.effects.count &&
                              run.effects.items[end].kind == GROUP_STORE &&
                              run.effects.items[end].wave == run.effects.items[first].wave;)
                end++;
            stored store = {&run.effects.items[first], end - first};
            if (!store.count)
                continue;
            const wls_lane_value *readings = find_readings(&graph, probes.items, store);
            if (!readings)
                fail_msg("seed %u: wave %u stores at instruction %u what no copy allows:\n%s",
                         (unsigned)seed, store.lanes->wave, store.lanes->instruction, text);
            sum->stores++;
            sum->exact += readings && wls_lanes_are_known(readings[0]);
            /* A wave that ran out of steps may have stopped before its message. */
            end -= end < run.effects.count && run.effects.items[end].kind == GROUP_STORE;
        }
    }
    unload(program);
    wls_arena_free(&arena);
}

TEST(every_stored_value_is_allowed_by_some_copy)
{
    const char *asked = getenv("RANDOM_PROGRAMS");
    uint64_t programs = asked ? strtoull(asked, NULL, 10) : PROGRAMS;
    tally sum = {0};
    for (uint64_t seed = 0; seed < programs; seed++)
        judge_kernel(seed, &sum);
    /* Knowing nothing would be sound too. */
    print_message("%u of %u stores are known exactly\n", sum.exact, sum.stores);
    assert_true(sum.exact > sum.stores / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stored_value_is_allowed_by_some_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
