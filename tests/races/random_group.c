/*   v0 the work-item     v1 four times that     v2-v4 addresses     v5 loaded data     v6 a sum
 *   v7 a value to store  v10 on: results        s4, s5 arguments    s6 the wave        s[8:9] a
 * pointer s12 on: loop counters, and saved masks, by depth */
#include "races/random_group.h"

#include "base/text.h"
#include "support/random.h"

enum {
    MOST_DEPTH = 2,
    RESULTS = 8
};

typedef struct chip {
    const char *name;
    unsigned lanes;
    bool has_new_names, has_split_barrier;
    const char *transfer; /* into LDS at M0, or at v2 */
} chip;

static const chip chips[] = {
    {"gfx900:xnack-", 64, false, false, "global_load_dword v1, s[8:9] lds"},
    {"gfx942:xnack-", 64, false, false, "global_load_lds_dword v1, s[8:9]"},
    {"gfx950:xnack-", 64, false, false, "global_load_lds_dwordx4 v1, s[8:9]"},
    {"gfx1030", 32, false, false, NULL},
    {"gfx1100", 32, true, false, NULL},
    {"gfx1200", 32, true, true, NULL},
    {"gfx1250", 32, true, true, "global_load_async_to_lds_b32 v2, v1, s[8:9]"},
};

typedef struct generator {
    wls_builder text;
    uint64_t seed;
    const chip *chip;
    unsigned items, labels, results, depth;
    unsigned care;     /* one in this many waits and barriers is left out */
    bool is_divergent; /* not all waves come here */
} generator;

#define EMIT(g, ...) wls_appendf(&(g)->text, __VA_ARGS__)

static unsigned below(generator *g, unsigned count)
{
    return random_below(&g->seed, count);
}

static const char *add_name(const generator *g)
{
    return g->chip->lanes == 64 ? "v_add_u32" : "v_add_nc_u32";
}

static const char *scalar_wait(const generator *g)
{
    return g->chip->has_split_barrier ? "s_wait_kmcnt 0" : "s_waitcnt lgkmcnt(0)";
}

static void wait_for_lds(generator *g, unsigned count)
{
    EMIT(g, g->chip->has_split_barrier ? "s_wait_dscnt %u\n" : "s_waitcnt lgkmcnt(%u)\n", count);
}

static void wait_for_transfers(generator *g, unsigned count)
{
    if (g->chip->transfer)
        EMIT(g, g->chip->has_split_barrier ? "s_wait_asynccnt %u\n" : "s_waitcnt vmcnt(%u)\n",
             count);
}

static void move_address(generator *g)
{
    const unsigned distances[] = {4, 4 * g->chip->lanes, 4 * g->items, 4096};
    unsigned address = 2 + below(g, 3), distance = distances[below(g, WLS_COUNT_OF(distances))];
    switch (below(g, 12)) {
    case 0:
        EMIT(g, "v_and_b32 v%u, 0x3fc, v5\n", address);
        break;
    case 1:
        EMIT(g, "s_and_b32 s7, s4, 3\nv_lshl_add_u32 v%u, s7, %u, v1\n", address, 8 + below(g, 4));
        break;
    case 2:
        EMIT(g, "v_lshlrev_b32 v%u, %u, v0\n", address, 2 + below(g, 3));
        break;
    case 3:
        EMIT(g, "v_and_b32 v%u, %u, v%u\n", address, distance - 4, address);
        break;
    case 4:
    case 5:
        EMIT(g, "%s v%u, %u, v%u\n", add_name(g), address, distance, address);
        break;
    default:
        EMIT(g, "v_xor_b32 v%u, %u, v%u\n", address, distance, address);
    }
}

static void read_lds(generator *g, unsigned address, unsigned offset)
{
    bool is_new = g->chip->has_new_names;
    unsigned result = 10 + 2 * (g->results++ % RESULTS);
    if (below(g, 4))
        EMIT(g, "%s v%u, v%u offset:%u\n", is_new ? "ds_load_b32" : "ds_read_b32", result, address,
             offset);
    else
        EMIT(g, "%s v[%u:%u], v%u offset1:%u\n", is_new ? "ds_load_2addr_b32" : "ds_read2_b32",
             result, result + 1, address, 1 + below(g, 2) * g->chip->lanes);
}

static void access_lds(generator *g)
{
    unsigned address = 2 + below(g, 3), offset = below(g, 3) ? 0 : 4 * g->items,
             kind = below(g, 12);
    if (kind < 5) {
        read_lds(g, address, offset);
    } else if (kind == 5) {
        EMIT(g, "ds_add_u32 v%u, v5 offset:%u\n", address, offset);
    } else if (kind < 8 && g->chip->transfer) {
        EMIT(g, "s_mul_i32 s7, s6, %u\ns_add_u32 m0, s7, %u\ns_nop 4\n%s\n",
             4 * g->chip->lanes << 2 * below(g, 2), offset, g->chip->transfer);
    } else {
        EMIT(g, "%s v7, %u, v7\n", add_name(g), 1 + below(g, 60));
        EMIT(g, "ds_%s_b%u v%u, v7 offset:%u\n", g->chip->has_new_names ? "store" : "write",
             below(g, 6) ? 32 : 16, address, offset);
    }
}

static void use_results(generator *g)
{
    wait_for_lds(g, 0);
    for (unsigned i = 0; i < 2 * WLS_MIN(g->results, RESULTS); i++)
        EMIT(g, "v_xor_b32 v6, v6, v%u\n", 10 + i);
}

static void synchronise(generator *g)
{
    if (below(g, g->care))
        wait_for_lds(g, below(g, g->care) ? 0 : 1);
    if (below(g, g->care))
        wait_for_transfers(g, below(g, g->care) ? 0 : 1);
    if (!below(g, g->care) || (g->is_divergent && below(g, 12)))
        return;
    if (!g->chip->has_split_barrier) {
        EMIT(g, "s_barrier\n");
        return;
    }
    EMIT(g, "s_barrier_signal -1\n");
    if (!below(g, g->care))
        access_lds(g);
    EMIT(g, "s_barrier_wait -1\n");
}

static void write_statements(generator *g, unsigned count);

static void write_branch(generator *g)
{
    unsigned label = g->labels++;
    bool on_wave = below(g, 2), was_divergent = g->is_divergent;
    if (on_wave)
        EMIT(g, "s_cmp_%s_u32 s6, %u\n", below(g, 2) ? "eq" : "lt", 1 + below(g, 2));
    else
        EMIT(g, "s_bitcmp1_b32 s5, %u\n", below(g, 2));
    EMIT(g, "s_cbranch_scc%u .L%u\n", below(g, 2), label);
    g->is_divergent |= on_wave;
    write_statements(g, 1 + below(g, 2));
    g->is_divergent = was_divergent;
    EMIT(g, ".L%u:\n", label);
}

static void write_masked(generator *g)
{
    bool is_wide = g->chip->lanes == 64;
    unsigned saved = 16 + 2 * g->depth, label = g->labels++;
    const char *vcc = is_wide ? "vcc" : "vcc_lo";
    const char *mask = is_wide ? wls_format(g->text.arena, "s[%u:%u]", saved, saved + 1)
                               : wls_format(g->text.arena, "s%u", saved);
    if (below(g, 4))
        EMIT(g, "v_cmp_%s_u32 %s, %u, v0\n", below(g, 3) ? "gt" : "eq", vcc,
             16 * below(g, g->items / 16));
    else
        EMIT(g, "v_cmp_gt_i32 %s, 0, v5\n", vcc);
    EMIT(g, "s_nop 4\ns_and_saveexec_b%u %s, %s\ns_cbranch_execz .L%u\n", g->chip->lanes, mask, vcc,
         label);
    access_lds(g);
    EMIT(g, ".L%u:\ns_mov_b%u %s, %s\n", label, g->chip->lanes, is_wide ? "exec" : "exec_lo", mask);
}

/* The check takes each loop to run as often as it likes, so each has a count of its own. */
static void write_loop(generator *g)
{
    unsigned label = g->labels++, counter = 12 + g->depth;
    if (below(g, 2))
        EMIT(g, "s_mov_b32 s%u, %u\n", counter, 1 + below(g, 3));
    else
        EMIT(g, "s_add_u32 s3, s3, 4\ns_load_%s s%u, s[8:9], s3\n%s\ns_and_b32 s%u, s%u, 3\n",
             g->chip->has_new_names ? "b32" : "dword", counter, scalar_wait(g), counter, counter);
    EMIT(g, ".L%u:\n", label);
    write_statements(g, 1 + below(g, 3));
    EMIT(g, "s_sub_i32 s%u, s%u, 1\ns_cmp_ge_i32 s%u, 0\ns_cbranch_scc1 .L%u\n", counter, counter,
         counter, label);
}

static void write_statements(generator *g, unsigned count)
{
    g->depth++;
    while (count--) {
        unsigned kind = below(g, g->depth > MOST_DEPTH ? 6 : 9);
        if (below(g, 2))
            move_address(g);
        if (kind < 5)
            access_lds(g);
        else if (kind == 5)
            write_masked(g);
        else if (kind == 6)
            write_branch(g);
        else
            write_loop(g);
        if (kind <= 6)
            synchronise(g);
        if (g->results && !below(g, 4))
            use_results(g);
    }
    g->depth--;
}

static void write_start(generator *g)
{
    bool is_new = g->chip->has_new_names;
    EMIT(g,
         ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n.text\n.p2align 8\n.type "
         "random,@function\nrandom:\n",
         g->chip->name);
    EMIT(g, "s_load_%s s[8:9], s[0:1], 0\ns_load_%s s[4:5], s[0:1], 8\n%s\n",
         is_new ? "b64" : "dwordx2", is_new ? "b64" : "dwordx2", scalar_wait(g));
    EMIT(g, "v_lshlrev_b32 v1, 2, v0\nv_mov_b32 v2, v1\nv_mov_b32 v3, v1\nv_xor_b32 v4, %u, v1\n",
         4 * g->chip->lanes);
    EMIT(g, "v_readfirstlane_b32 s6, v0\ns_lshr_b32 s6, s6, %u\n", g->chip->lanes == 64 ? 6 : 5);
    EMIT(g, "global_load_%s v5, v1, s[8:9]\n%s\n", is_new ? "b32" : "dword",
         g->chip->has_split_barrier ? "s_wait_loadcnt 0" : "s_waitcnt vmcnt(0)");
    EMIT(g, "s_movk_i32 s3, 0x4000\nv_mov_b32 v6, 0\nv_mov_b32 v7, v5\n");
}

static void write_end(generator *g)
{
    use_results(g);
    wait_for_transfers(g, 0);
    EMIT(g, "global_store_%s v1, v6, s[8:9]\ns_endpgm\n", g->chip->has_new_names ? "b32" : "dword");
    EMIT(g, ".section .rodata\n.p2align 6\n.amdhsa_kernel random\n.amdhsa_next_free_vgpr 32\n"
            ".amdhsa_next_free_sgpr 32\n.amdhsa_user_sgpr_kernarg_segment_ptr "
            "1\n.amdhsa_kernarg_size 16\n");
    if (g->chip->lanes == 32)
        EMIT(g, ".amdhsa_wavefront_size32 1\n");
    else if (g->chip != &chips[0])
        EMIT(g, ".amdhsa_accum_offset 32\n");
    EMIT(g,
         ".end_amdhsa_kernel\n.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
         "  - {.name: random, .symbol: random.kd, .max_flat_workgroup_size: %u,\n"
         "     .reqd_workgroup_size: [%u, 1, 1],\n"
         "     .args: [{.offset: 0, .size: 8, .value_kind: "
         "global_buffer}]}\n...\n.end_amdgpu_metadata\n",
         g->items, g->items);
}

const char *random_group_kernel(wls_arena *arena, uint64_t seed)
{
    generator g = {
        .text = {.arena = arena}, .seed = seed, .chip = &chips[seed % WLS_COUNT_OF(chips)]};
    g.items = g.chip->lanes << (1 + below(&g, 2));
    g.care = 4 << below(&g, 3);
    write_start(&g);
    write_statements(&g, 2 + below(&g, 5));
    write_end(&g);
    return wls_built(&g.text);
}
