#include "compare/dense_programs.h"

#include "support/random.h"

/* In a pattern, V and S are a random VGPR and SGPR, N a number, H a shift, O an offset, and A an
 * address. W is the wave size, M a lane mask, C is VCC and E is EXEC. `^` is the "_nc" that RDNA
 * spells out, and `&` its "_co_ci" for the "c_co" of GCN. */
static const char *const statements[] = {
    "v_add^_u32 V, V, V",
    "v_add^_u32 V, N, V",
    "v_sub^_u32 V, V, V",
    "v_add^_u32 V, S, V",
    "v_lshlrev_b32 V, H, V",
    "v_lshrrev_b32 V, H, V",
    "v_ashrrev_i32 V, H, V",
    "v_and_b32 V, N, V",
    "v_and_b32 V, V, V",
    "v_or_b32 V, N, V",
    "v_or_b32 V, V, V",
    "v_xor_b32 V, V, V",
    "v_not_b32 V, V",
    "v_bfe_u32 V, V, H, H",
    "v_mul_lo_u32 V, V, V",
    "v_mul_u32_u24 V, N, V",
    "v_mul_hi_u32 V, V, 16",
    "v_lshl_add_u32 V, V, H, V",
    "v_lshl_or_b32 V, V, H, V",
    "v_mov_b32 V, V",
    "v_mov_b32 V, N",
    "v_mov_b32 V, S",
    "v_min_u32 V, V, V",
    "v_max_i32 V, V, V",
    "v_swap_b32 v2, v3",
    "v_sub_f32 V, V, V",
    "v_mov_b32_dpp V, V row_shr:1 row_mask:0xf bank_mask:0xf",
    "v_cmp_lt_u32 C, V, V\nv_cndmask_b32 V, V, V, C",
    "v_cmp_ge_i32 C, V, V\nv_cndmask_b32 V, V, V, C",
    "v_cmp_ne_u32 C, N, V",
    "v_cndmask_b32 V, V, V, C",
    "v_add_co_u32 V, C, V, V\nv_add&_u32 V, C, V, V, C",
    "v_readfirstlane_b32 S, V",
    "v_readlane_b32 S, V, H",
    "v_writelane_b32 V, S, H",
    "s_add_u32 S, S, N",
    "s_addc_u32 S, S, S",
    "s_lshl_b32 S, S, H",
    "s_lshr_b32 S, S, H",
    "s_and_b32 S, S, N",
    "s_mul_i32 S, S, S",
    "s_mov_b32 S, S",
    "s_cmp_le_u32 S, S\ns_cselect_b32 S, S, S",
    "s_cselect_b32 S, S, N",
    "v_add^_u32 A, O, A",
    "v_and_b32 A, 0x3c, V",
    "v_lshlrev_b32 A, 3, v0",
    "s_add_u32 s4, s4, O\ns_addc_u32 s5, s5, 0",
    "ds_write_b32 A, V offset:O",
    "ds_read_b32 V, A offset:O",
    "ds_write_b32 A, V offset:O",
    "ds_read_b32 V, A offset:O",
    "ds_write2_b32 A, V, V offset0:H offset1:H",
    "ds_read_u8 V, A offset:H",
    "ds_add_u32 A, V offset:O",
    "global_store_dword A, V, s[4:5] offset:O",
    "global_load_dword V, A, s[4:5] offset:O",
    "global_store_dword A, V, s[4:5] offset:O",
    "global_load_dword V, A, s[4:5] offset:O",
    "global_store_dwordx2 A, v[2:3], s[4:5] offset:O",
    "s_load_dword S, s[4:5], O",
    "s_barrier",
};

typedef struct author {
    wls_builder text;
    uint64_t *seed;
    bool is_wave32;
    unsigned labels, depth;
} author;

static uint32_t pick(const author *a, const uint32_t *choices, uint32_t count)
{
    return choices[random_below(a->seed, count)];
}

static void say(author *a, const char *pattern)
{
    static const uint32_t numbers[] = {0, 1, 2, 4, 8, 15, 16, 63, 0xf0, 0xff, 0xfffffff0};
    static const uint32_t offsets[] = {0, 4, 4, 8, 64, 252, 256, 512};
    unsigned mask = 20 + 2 * a->depth;
    for (const char *at = pattern; *at; at++) {
        switch (*at) {
        case 'V':
            wls_appendf(&a->text, "v%u", 2 + random_below(a->seed, 4));
            break;
        case 'A':
            wls_appendf(&a->text, "v%u", 6 + random_below(a->seed, 2));
            break;
        case 'S':
            wls_appendf(&a->text, "s%u", 8 + random_below(a->seed, 3));
            break;
        case 'N':
            wls_appendf(&a->text, "%d", (int)pick(a, numbers, WLS_COUNT_OF(numbers)));
            break;
        case 'O':
            wls_appendf(&a->text, "%u", pick(a, offsets, WLS_COUNT_OF(offsets)));
            break;
        case 'H':
            wls_appendf(&a->text, "%u", pick(a, (uint32_t[]){1, 2, 4, 4, 8, 28, 30}, 7));
            break;
        case 'M':
            wls_appendf(&a->text, a->is_wave32 ? "s%u" : "s[%u:%u]", mask, mask + 1);
            break;
        case 'W':
        case 'C':
        case 'E':
        case '^':
        case '&':
            wls_appendf(&a->text, "%s",
                        (a->is_wave32
                             ? (const char *[]){"32", "vcc_lo", "exec_lo", "_nc", "_co_ci"}
                             : (const char *[]){"64", "vcc", "exec", "",
                                                "c_co"})[strcspn("WCE^&", (char[]){*at, 0})]);
            break;
        default:
            wls_append(&a->text, (wls_text){at, 1});
        }
    }
    wls_appendf(&a->text, "\n");
}

static void write_statements(author *a, unsigned count);

/* `before` and `after` may name two labels and a counter, by the number that they are given. */
static void write_nested(author *a, const char *before, const char *after)
{
    unsigned label = a->labels++, counter = 12 + a->depth;
    say(a, wls_format(a->text.arena, before, label, counter));
    a->depth++;
    write_statements(a, 1 + random_below(a->seed, 5));
    a->depth--;
    say(a, wls_format(a->text.arena, after, label, counter));
}

static void write_statements(author *a, unsigned count)
{
    while (count--) {
        switch (a->depth < 2 ? random_below(a->seed, 30) : UINT32_MAX) {
        case 0:
            write_nested(a, "v_cmp_gt_i32 C, V, V\ns_and_saveexec_bW M, C\ns_cbranch_execz l%1$u",
                         "l%1$u:\ns_or_bW E, E, M");
            break;
        case 1:
            write_nested(a, "v_cmp_lt_u32 C, N, v0\ns_and_saveexec_bW M, C", "s_mov_bW E, M");
            break;
        case 2:
            write_nested(a, "s_cmp_lt_u32 S, S\ns_cbranch_scc1 l%1$u",
                         "s_branch j%1$u\nl%1$u:\nv_mov_b32 V, V\nv_sub_f32 V, V, V\nj%1$u:");
            break;
        case 3:
        case 4:
            write_nested(a, "s_mov_b32 s%2$u, 3\nl%1$u:",
                         "s_sub_u32 s%2$u, s%2$u, 1\ns_cmp_lg_u32 s%2$u, 0\ns_cbranch_scc1 l%1$u");
            break;
        case 5: /* each lane goes round up to four times */
            write_nested(a, "s_mov_bW M, E\nv_and_b32 v%2$u, 3, V\nl%1$u:",
                         "v_add^_u32 v%2$u, -1, v%2$u\nv_cmp_le_i32 C, 0, v%2$u\ns_and_bW E, E, "
                         "C\ns_cbranch_execnz l%1$u\ns_mov_bW E, M");
            break;
        default:
            say(a, statements[random_below(a->seed, WLS_COUNT_OF(statements))]);
        }
    }
}

const char *dense_program(wls_arena *arena, uint64_t *seed)
{
    author a = {.text = {.arena = arena}, .seed = seed, .is_wave32 = random_below(seed, 2)};
    wls_appendf(&a.text, ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\nk:\n",
                a.is_wave32 ? "gfx1030" : "gfx942");
    say(&a, "s_load_dwordx8 s[4:11], s[0:1], 0\nv_lshlrev_b32 v1, 4, v0\nglobal_load_dwordx4 "
            "v[2:5], v1, s[6:7]\n"
            "v_lshlrev_b32 v6, 2, v0\nv_and_b32 v7, 0xfc, v6");
    write_statements(&a, 4 + random_below(seed, 16));
    say(&a, "v_mov_b32 v8, S\nglobal_store_dword v1, V, s[6:7] offset:1024\nglobal_store_dword v1, "
            "V, s[6:7] offset:1028\n"
            "global_store_dword v1, v8, s[6:7] offset:1032\ns_endpgm");
    wls_appendf(
        &a.text,
        ".amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 64\n"
        ".amdhsa_next_free_sgpr 64\n.amdhsa_kernarg_size 32\n%s\n.end_amdhsa_kernel\n",
        a.is_wave32 ? ".amdhsa_wavefront_size32 1" : ".amdhsa_accum_offset 64");
    return wls_built(&a.text);
}
