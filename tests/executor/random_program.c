/* Programs use few registers, so that instructions often collide:
 *   v0-v11   data          s0-s3   data       s8-s15   descriptors and addresses
 *   v12-v13  an address    s4-s7   conditions s16-s19  loop counts, by depth
 * Templates mark the random parts with a `$` and a letter: see expand(). */
#include "executor/random_program.h"

#include "isa/wait.h"
#include "support/random.h"

const char *const random_program_chips[WLS_FAMILY_COUNT] = {
    "gfx803",  "gfx900",  "gfx906",  "gfx908",  "gfx90a",  "gfx942",  "gfx950",
    "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200", "gfx1250",
};

enum {
    ALL = WLS_ALL_FAMILIES,
    OLD_NAMES = WLS_GCN | WLS_GFX10,
    NEW_NAMES = WLS_GFX11 | WLS_GFX12,
    OLD_GLOBAL = OLD_NAMES & ~WLS_GFX803,
    BEFORE_GFX12 = ALL & ~WLS_GFX12,
    MI300 = WLS_GFX942 | WLS_GFX950,
    UNIFIED_AGPRS = WLS_GFX90A | MI300,
    OLD_GRAPHICS = OLD_NAMES & ~UNIFIED_AGPRS,
    RDNA_GRAPHICS = WLS_RDNA & ~WLS_GFX1250,
    MAX_DEPTH = 4,
    SHARED_LABELS = 3,
};

typedef struct pattern {
    wls_families families;
    uint8_t weight;
    const char *text;
} pattern;

static const pattern common_events[] = {
    {WLS_GFX803, 8, "flat_load_dword $v, $a"},
    {OLD_GLOBAL, 8, "global_load_dword $v, $a, off"},
    {OLD_GLOBAL, 2, "global_load_dwordx2 $w, v12, s[8:9]"},
    {NEW_NAMES, 8, "global_load_b32 $v, $a, off"},
    {NEW_NAMES, 2, "global_load_b64 $w, v12, s[8:9]"},
    {OLD_GLOBAL, 2, "global_store_dword $a, $v, off"},
    {NEW_NAMES, 2, "global_store_b32 $a, $v, off"},
    {OLD_NAMES, 6, "ds_read_b32 $v, $p"},
    {OLD_NAMES, 2, "ds_write_b32 $p, $v"},
    {NEW_NAMES, 6, "ds_load_b32 $v, $p"},
    {NEW_NAMES, 2, "ds_store_b32 $p, $v"},
    {OLD_NAMES, 2, "s_load_dword $s, s[8:9], 0x10"},
    {NEW_NAMES, 2, "s_load_b32 $s, s[8:9], 0x10"},
};

static const pattern rare_events[] = {
    {OLD_NAMES, 3, "flat_load_dword $v, $a"},
    {OLD_NAMES, 2, "flat_store_dword $a, $v"},
    {NEW_NAMES, 3, "flat_load_b32 $v, $a"},
    {NEW_NAMES, 2, "flat_store_b32 $a, $v"},
    {OLD_NAMES, 2, "buffer_load_dword $v, $p, s[8:11], 0 offen"},
    {OLD_NAMES, 1, "buffer_store_dword $v, $p, s[8:11], $s offen"},
    {NEW_NAMES, 2, "buffer_load_b32 $v, $p, s[8:11], $s offen"},
    {NEW_NAMES, 1, "buffer_store_b32 $v, $p, s[8:11], $s offen"},
    {OLD_NAMES, 1, "buffer_atomic_add $v, $p, s[8:11], 0 offen"},
    {OLD_NAMES & ~MI300, 1, "buffer_atomic_add $v, $p, s[8:11], 0 offen glc"},
    {MI300, 1, "buffer_atomic_add $v, $p, s[8:11], 0 offen sc0"},
    {NEW_NAMES, 1, "global_atomic_add_u32 $a, $v, off"},
    {WLS_GFX11, 1, "global_atomic_add_u32 $v, $a, $v, off glc"},
    {WLS_GFX12, 1, "global_atomic_add_u32 $v, $a, $v, off th:TH_ATOMIC_RETURN"},
    {OLD_GLOBAL, 1, "scratch_load_dword $v, $p, off"},
    {OLD_GLOBAL, 1, "scratch_store_dword $p, $v, off"},
    {NEW_NAMES, 1, "scratch_load_b32 $v, $p, off"},
    {NEW_NAMES, 1, "scratch_store_b32 $p, $v, off"},
    {OLD_GLOBAL, 1, "global_load_short_d16 v0, $a, off\nglobal_load_short_d16_hi v0, $a, off"},
    {NEW_NAMES, 1, "global_load_d16_b16 v0, $a, off\nglobal_load_d16_hi_b16 v0, $a, off"},
    {OLD_GLOBAL, 1, "ds_read_u16_d16_hi $v, $p"},
    {NEW_NAMES, 1, "ds_load_u16_d16_hi $v, $p"},
    {UNIFIED_AGPRS, 2, "global_load_dword a$n, $a, off"},
    {ALL, 1, "ds_bpermute_b32 $v, $p, $v"},
    {ALL, 1, "ds_add_rtn_u32 $v, $p, $v"},
    {OLD_GRAPHICS | WLS_GFX11, 2, "ds_add_rtn_u32 $v, $p, $v gds"},
    {OLD_NAMES, 1, "s_load_dwordx2 $t, s[8:9], 0x20"},
    {NEW_NAMES, 1, "s_load_b64 $t, s[8:9], 0x20"},
    {OLD_NAMES, 1, "s_load_dword $c, s[8:9], 0x30"},
    {NEW_NAMES, 1, "s_load_b32 $c, s[8:9], $s"},
    {OLD_NAMES, 1, "s_load_dwordx2 vcc, s[8:9], 0x40"},
    {WLS_GCN | WLS_GFX1010, 1, "s_store_dword $s, s[8:9], 0x50"},
    {OLD_NAMES, 1, "s_memtime $t"},
    {ALL, 1, "s_sendmsg sendmsg(MSG_INTERRUPT)"},
    {NEW_NAMES, 1, "s_sendmsg_rtn_b32 $s, sendmsg(MSG_RTN_GET_REALTIME)"},
    {OLD_GRAPHICS & WLS_GCN, 2, "image_sample $v, $a, s[8:15], s[8:11] dmask:0x1"},
    {RDNA_GRAPHICS, 2, "image_sample $v, $p, s[8:15], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D"},
    {RDNA_GRAPHICS, 1, "image_gather4 v[0:3], $p, s[8:15], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D"},
    {RDNA_GRAPHICS, 1, "image_load $v, $p, s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_1D"},
    {RDNA_GRAPHICS, 1, "image_store $v, $p, s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_1D"},
    {WLS_GFX1030, 1, "image_bvh_intersect_ray v[4:7], v[12:22], s[8:11]"},
    {NEW_NAMES & RDNA_GRAPHICS, 1,
     "image_bvh_intersect_ray v[4:7], [v12, v13, v[14:16], v[17:19], v[20:22]], s[8:11]"},
    {OLD_GRAPHICS | WLS_GFX11, 1, "exp mrt0 $v, $v, off, off"},
    {OLD_GRAPHICS | WLS_GFX11, 1, "exp pos0 $v, off, off, off"},
    {OLD_GRAPHICS, 1, "exp param0 $v, off, off, off"},
    {WLS_GFX1200, 1, "export mrt0 $v, $v, off, off"},
    {WLS_GFX1200, 1, "export pos0 $v, off, off, off"},
    {WLS_GFX11, 2, "lds_param_load $v, attr0.x wait_vdst:15"},
    {WLS_GFX1200, 2, "ds_param_load $v, attr0.x wait_va_vdst:15 wait_vm_vsrc:1"},
    {WLS_GFX1250, 1, "global_prefetch_b8 $a, off"},
};

/* What `registers_only` leaves out. */
static const pattern ordering_events[] = {
    {BEFORE_GFX12, 2, "s_barrier"},
    {WLS_GFX12, 1, "s_barrier_signal -1\ns_barrier_wait -1"},
    {WLS_GFX12, 1, "s_barrier_signal_isfirst -1"},
    {WLS_GFX12, 1, "s_barrier_wait -1"},
    {OLD_NAMES, 1, "buffer_load_dword $p, s[8:11], 0 offen lds"},
    {WLS_GCN & ~MI300, 1, "buffer_wbinvl1_vol"},
    {MI300, 1, "buffer_inv sc1"},
    {MI300, 1, "buffer_wbl2 sc1"},
    {WLS_GFX10 | WLS_GFX11, 1, "buffer_gl0_inv"},
    {WLS_GFX12, 1, "global_inv scope:SCOPE_DEV"},
    {WLS_GFX12, 1, "global_wb scope:SCOPE_SYS"},
    {WLS_GFX1250, 1, "global_load_async_to_lds_b32 $p, $a, off"},
    {WLS_GFX1250, 1, "global_store_async_from_lds_b32 $a, $p, off"},
    {WLS_GFX1250, 1, "tensor_load_to_lds s[8:11], s[8:15]"},
    {ALL & ~WLS_GFX1250, 1, "s_swappc_b64 s[28:29], s[26:27]"},
    {WLS_GFX1250, 1, "s_swap_pc_i64 s[28:29], s[26:27]"},
};

static const pattern computations[] = {
    {ALL, 10, "v_add_f32 $v, $v, $v"},
    {ALL, 4, "v_mov_b32 $v, $s"},
    {ALL, 2, "v_mov_b32 $v, 0"},
    {ALL, 1, "v_mov_b32 v12, $v"},
    {ALL, 1, "v_rcp_f32 $v, $v"},
    {ALL, 1, "v_fma_f64 $w, $w, $w, $w"},
    {ALL, 1, "v_readfirstlane_b32 $s, $v"},
    {ALL, 1, "v_cndmask_b32 $v, $v, $v, $V"},
    {ALL, 2, "s_xor_b32 $s, $s, $s"},
    {ALL, 1, "s_mov_b32 $s, 0"},
    {ALL, 1, "s_mov_b$M $E, -1"},
    {ALL, 1, "s_nop 0"},
    {UNIFIED_AGPRS, 2, "v_accvgpr_read_b32 $v, a$n"},
    {NEW_NAMES & RDNA_GRAPHICS, 1, "v_interp_p10_f32 $v, $v, $v, $v wait_exp:$n"},
};

static const pattern condition_changes[] = {
    {ALL, 5, "s_mov_b32 $c, $n"},
    {ALL, 1, "s_mov_b32 $c, $c"},
    {ALL, 1, "s_movk_i32 $c, 0xffff"},
    {ALL, 2, "s_add_i32 $c, $c, $k"},
    {ALL, 1, "s_sub_u32 $c, $c, $k"},
    {ALL, 1, "s_and_b32 $c, $c, $k"},
    {ALL, 1, "s_lshr_b32 $c, $c, 1"},
    {ALL, 1, "s_lshl_b32 $c, $c, $n"},
    {ALL, 1, "s_min_u32 $c, $c, $k"},
    {ALL, 1, "s_mul_i32 $c, $c, $k"},
    {ALL, 2, "s_cmp_$r_i32 $c, $k\ns_cselect_b32 $c, 1, 0"},
    {ALL, 2, "s_cmp_$r_u32 $c, $k\ns_cselect_b$M $F, -1, 0"},
    {ALL, 1, "s_mov_b$M $F, 0"},
    {ALL, 1, "s_mov_b$M $F, -1"},
};

/* Each ends in a conditional branch that lacks its label. */
static const pattern conditions[] = {
    {ALL, 6, "s_cmp_eq_u32 $c, 0\ns_cbranch_scc$b"},
    {ALL, 3, "s_cmp_$r_i32 $c, $k\ns_cbranch_scc$b"},
    {ALL, 3, "s_cmp_$r_u32 $c, $k\ns_cbranch_scc$b"},
    {ALL, 2, "s_cmp_$r_i32 $c, $c\ns_cbranch_scc$b"},
    {BEFORE_GFX12, 1, "s_cmpk_$r_u32 $c, $n\ns_cbranch_scc$b"},
    {ALL, 1, "s_bitcmp$b_b32 $c, $n\ns_cbranch_scc$b"},
    {ALL, 1, "s_cbranch_scc$b"},
    {ALL, 2, "s_and_b$M $V, $E, $F\ns_cbranch_vcc$z"},
    {ALL, 1, "s_andn2_b$M $V, $E, $F\ns_cbranch_vcc$z"},
    {ALL, 1, "v_cmp_gt_u32 $V, $c, $v\ns_cbranch_vcc$z"},
    {ALL, 1, "s_cbranch_vcc$z"},
    {ALL, 1, "s_and_saveexec_b$M $F, $V\ns_cbranch_exec$z"},
};

/* The first row for each family drains everything that a callee must. */
static const pattern waits[] = {
    {BEFORE_GFX12, 2, "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"},
    {WLS_GFX1200, 1,
     "s_wait_loadcnt_dscnt 0x0\ns_wait_expcnt 0x0\ns_wait_samplecnt 0x0\ns_wait_bvhcnt 0x0\n"
     "s_wait_kmcnt 0x0"},
    {WLS_GFX1250, 2, "s_wait_loadcnt_dscnt 0x0\ns_wait_kmcnt 0x0"},
    {BEFORE_GFX12, 6, "s_waitcnt vmcnt($N)"},
    {BEFORE_GFX12, 6, "s_waitcnt lgkmcnt($N)"},
    {BEFORE_GFX12, 4, "s_waitcnt vmcnt($N) lgkmcnt($N)"},
    {OLD_GRAPHICS | WLS_GFX11, 1, "s_waitcnt expcnt($N)"},
    {WLS_GFX10 | WLS_GFX11, 1, "s_waitcnt_vscnt null, $N"},
    {WLS_GFX10 | WLS_GFX11, 1, "s_waitcnt_vmcnt null, $N"},
    {WLS_GFX12, 6, "s_wait_loadcnt $N"},
    {WLS_GFX12, 5, "s_wait_dscnt $N"},
    {WLS_GFX12, 3, "s_wait_kmcnt $N"},
    {WLS_GFX12, 3, "s_wait_loadcnt_dscnt 0x$N0$N"},
    {WLS_GFX12, 1, "s_wait_storecnt $N"},
    {WLS_GFX12, 1, "s_wait_alu depctr_va_vdst($N)"},
    {WLS_GFX12, 1, "s_wait_alu depctr_vm_vsrc($N)"},
    {WLS_GFX1200, 1, "s_wait_samplecnt $N"},
    {WLS_GFX1200, 1, "s_wait_bvhcnt $N"},
    {WLS_GFX1200, 1, "s_wait_expcnt $N"},
    {WLS_GFX1250, 3, "s_wait_xcnt $N"},
    {WLS_GFX1250, 1, "s_wait_asynccnt $N\ns_wait_tensorcnt $N"},
};

typedef struct generator {
    program_shape shape;
    wls_target target;
    wls_builder text;
    uint32_t statements_left, label_count;
    bool shared_placed[SHARED_LABELS];
} generator;

static uint32_t below(generator *out, uint32_t bound)
{
    return random_below(&out->shape.seed, bound);
}

static uint32_t wait_count(generator *out)
{
    return below(out, out->shape.waits == MANY_WAITS ? 5 : 2) ? 0 : 1 + below(out, 3);
}

static void expand(generator *out, char letter)
{
    static const char *const relations[] = {"eq", "lg", "lt", "le", "gt", "ge"};
    bool wave64 = out->target.wave_size == 64;
    wls_builder *text = &out->text;
    uint32_t pair = 2 * below(out, letter == 't' ? 2 : 6);
    switch (letter) {
    case 'a': /* a 64-bit address, now and then one that was loaded */
        pair = below(out, 6) ? 12 : pair;
        /* fall through */
    case 'w':
        wls_appendf(text, "v[%u:%u]", pair, pair + 1);
        break;
    case 'p': /* a 32-bit address */
        wls_appendf(text, "v%u", below(out, 6) ? 12 : pair);
        break;
    case 'v':
        wls_appendf(text, "v%u", below(out, 12));
        break;
    case 's':
    case 'c': /* a condition */
        wls_appendf(text, "s%u", letter == 's' ? below(out, 4) : 4 + below(out, 2) * below(out, 4));
        break;
    case 't':
        wls_appendf(text, "s[%u:%u]", pair, pair + 1);
        break;
    case 'b':
    case 'n':
        wls_appendf(text, "%u", below(out, letter == 'b' ? 2 : 4));
        break;
    case 'k':
        wls_appendf(text, "%d", (int)below(out, 6) - 1);
        break;
    case 'N':
        wls_appendf(text, "%u", wait_count(out));
        break;
    case 'r':
        wls_appendf(text, "%s", relations[below(out, WLS_COUNT_OF(relations))]);
        break;
    case 'z':
        wls_appendf(text, "%s", below(out, 2) ? "z" : "nz");
        break;
    case 'M': /* lane masks: their width, VCC, EXEC and a flag */
        wls_appendf(text, "%u", out->target.wave_size);
        break;
    case 'V':
    case 'E':
        wls_appendf(text, "%s%s", letter == 'V' ? "vcc" : "exec", wave64 ? "" : "_lo");
        break;
    default:
        wls_appendf(text, "%s", wave64 ? "s[20:21]" : "s20");
    }
}

/* Leaves the last line open. */
static void write_pattern(generator *out, const char *text)
{
    wls_appendf(&out->text, "\t");
    for (; *text; text++) {
        if (*text == '$')
            expand(out, *++text);
        else
            wls_append(&out->text, *text == '\n' ? wls_text_of("\n\t") : (wls_text){text, 1});
    }
}

static void write_line(generator *out, const char *text)
{
    write_pattern(out, text);
    wls_appendf(&out->text, "\n");
}

#define PICK(out, table) pick(out, table, WLS_COUNT_OF(table))
static const char *pick(generator *out, const pattern *table, size_t count)
{
    const char *chosen = NULL;
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!wls_target_in(&out->target, table[i].families))
            continue;
        total += table[i].weight;
        if (below(out, total) < table[i].weight)
            chosen = table[i].text;
    }
    return chosen;
}

static void write_drain(generator *out)
{
    const pattern *row = waits;
    while (!wls_target_in(&out->target, row->families))
        row++;
    if (out->shape.waits != NO_WAITS && below(out, 8))
        write_line(out, row->text);
}

static void write_branch(generator *out, uint32_t label)
{
    write_pattern(out, PICK(out, conditions));
    wls_appendf(&out->text, " .L%u\n", label);
}

static void write_label(generator *out, uint32_t label)
{
    wls_appendf(&out->text, ".L%u:\n", label);
}

/* About as many events of one kind as a counter can hold, to test back-pressure. */
static void write_burst(generator *out)
{
    bool to_lds = below(out, 2);
    unsigned capacity = wls_counter_limit(&out->target, to_lds ? WLS_CNT_DS : WLS_CNT_LOAD);
    for (unsigned left = capacity - below(out, 4); left; left--)
        write_line(out, to_lds ? "ds_add_u32 v23, v23"
                        : wls_target_in(&out->target, WLS_GFX12)
                            ? "global_load_b32 v24, v[22:23], off\ns_nop 0"
                            : "buffer_load_dword v24, off, s[8:11], 0");
}

static void write_statements(generator *out, unsigned depth, uint32_t count);

static void write_choice(generator *out, unsigned depth)
{
    uint32_t otherwise = out->label_count++;
    write_branch(out, otherwise);
    write_statements(out, depth + 1, 1 + below(out, 5));
    if (below(out, 2)) {
        uint32_t end = out->label_count++;
        wls_appendf(&out->text, "\ts_branch .L%u\n", end);
        write_label(out, otherwise);
        write_statements(out, depth + 1, 1 + below(out, 5));
        otherwise = end;
    }
    write_label(out, otherwise);
}

static void write_loop(generator *out, unsigned depth)
{
    uint32_t head = out->label_count++;
    bool counted = below(out, 3);
    if (counted)
        wls_appendf(&out->text, "\ts_mov_b32 s%u, %u\n", 16 + depth, 1 + below(out, 3));
    write_label(out, head);
    write_statements(out, depth + 1, 1 + below(out, 8));
    if (counted)
        wls_appendf(&out->text,
                    "\ts_add_i32 s%u, s%u, -1\n\ts_cmp_gt_i32 s%u, 0\n\ts_cbranch_scc1 .L%u\n",
                    16 + depth, 16 + depth, 16 + depth, head);
    else
        write_branch(out, head);
}

/* The first few labels land anywhere and are reached from anywhere, which makes loops with
 * several entries. */
static void write_jump(generator *out)
{
    uint32_t label = below(out, SHARED_LABELS);
    if (out->shared_placed[label] || below(out, 2)) {
        write_branch(out, label);
    } else {
        write_label(out, label);
        out->shared_placed[label] = true;
    }
}

static void write_statement(generator *out, unsigned depth)
{
    uint32_t roll = below(out, 100);
    if (roll < 26)
        write_line(out, PICK(out, common_events));
    else if (roll < 41)
        write_line(out, PICK(out, rare_events));
    else if (roll < 44 && !out->shape.registers_only)
        write_line(out, PICK(out, ordering_events));
    else if (roll < 72)
        write_line(out, PICK(out, computations));
    else if (roll < 78)
        write_line(out, PICK(out, condition_changes));
    else if (roll < 84 || depth == MAX_DEPTH)
        write_jump(out);
    else if (roll < 94)
        write_choice(out, depth);
    else if (roll < 99 || below(out, 2))
        write_loop(out, depth);
    else
        write_burst(out);
}

static void write_statements(generator *out, unsigned depth, uint32_t count)
{
    static const uint32_t wait_percent[] = {[SOME_WAITS] = 30, [NO_WAITS] = 0, [MANY_WAITS] = 65};
    for (; count && out->statements_left; count--) {
        out->statements_left--;
        while (below(out, 100) < wait_percent[out->shape.waits])
            write_line(out, PICK(out, waits));
        write_statement(out, depth);
    }
}

static void write_descriptor(generator *out)
{
    wls_appendf(&out->text, ".section .rodata\n.p2align 6\n.amdhsa_kernel random\n"
                            "\t.amdhsa_next_free_vgpr 32\n\t.amdhsa_next_free_sgpr 32\n");
    if (wls_target_in(&out->target, UNIFIED_AGPRS))
        wls_appendf(&out->text, "\t.amdhsa_accum_offset 28\n");
    if (wls_target_in(&out->target, WLS_RDNA))
        wls_appendf(&out->text, "\t.amdhsa_wavefront_size32 1\n\t.amdhsa_memory_ordered %u\n",
                    below(out, 2));
    wls_appendf(&out->text, ".end_amdhsa_kernel\n");
}

const char *random_program(wls_arena *arena, program_shape shape)
{
    generator out = {
        .shape = shape,
        .text = {.arena = arena},
        .statements_left = shape.statements ? shape.statements : 40,
        .label_count = SHARED_LABELS,
    };
    wls_error error;
    if (wls_parse_target(wls_text_of(shape.chip), &out.target, &error) != WLS_OK)
        return NULL;
    bool callable = !shape.registers_only && below(&out, 5) == 0;
    wls_appendf(&out.text,
                ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n.text\n.p2align 8\n"
                ".type random,@function\nrandom:\n",
                shape.chip);
    if (callable)
        write_drain(&out);
    else if (wls_target_in(&out.target, WLS_GFX12) && below(&out, 4) == 0)
        write_line(&out, "s_setreg_imm32_b32 hwreg(26, 0, 2), 2 ; expert scheduling");
    write_statements(&out, 0, UINT32_MAX);
    for (uint32_t label = 0; label < SHARED_LABELS; label++)
        if (!out.shared_placed[label])
            write_label(&out, label);
    if (callable) {
        write_drain(&out);
        bool renamed = wls_target_in(&out.target, WLS_GFX1250);
        write_line(&out, renamed ? "s_set_pc_i64 s[30:31]" : "s_setpc_b64 s[30:31]");
    } else {
        write_line(&out, "s_endpgm");
        if (below(&out, 2))
            write_descriptor(&out);
    }
    return wls_built(&out.text);
}
