/* What the parser makes of the ways that people and compilers write instructions. */
#include "isa/operation.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

static wls_arena arena;

/* "gfx1100", or "gfx1100 wave64" */
static wls_target target_named(const char *name)
{
    wls_target target;
    wls_error error;
    assert_int_equal(wls_parse_target((wls_text){name, strcspn(name, " ")}, &target, &error),
                     WLS_OK);
    if (strchr(name, ' '))
        assert_int_equal(wls_set_wave_size(&target, 64, &error), WLS_OK);
    return target;
}

static const wls_operation *parse(const char *name, const char *text)
{
    wls_target target = target_named(name);
    const wls_operation *operation = NULL;
    wls_error error;
    if (wls_parse_operation(&arena, &target, wls_text_of(text), &operation, &error) != WLS_OK)
        fail_msg("%s: %s", text, error.message);
    return operation;
}

/* "dst=v1:wp src0=#5": the role, the value, and a letter for each bit of `use`. The read of EXEC
 * that nearly all vector instructions have is left out. */
static const char *operands_of(const wls_operation *operation)
{
    static const char *const roles[] = {"",        "dst",    "dst2",    "src0",   "src1",  "src2",
                                        "mask",    "scale",  "address", "data",   "data1", "base",
                                        "sampler", "offset", "lds",     "target", "field"};
    wls_builder text = {.arena = &arena};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->use == (WLS_READ | WLS_HIDDEN) && operand->registers.first == WLS_EXEC_LO &&
            !wls_has(operation, WLS_IS_SALU))
            continue;
        wls_appendf(&text, "%s%s=", text.size ? " " : "", roles[operand->role]);
        if (operand->kind == WLS_OPERAND_REGISTERS)
            wls_appendf(&text, "%s", wls_registers_name(&arena, operand->registers));
        else if (operand->kind == WLS_OPERAND_CONSTANT)
            wls_appendf(&text, "#%x", (unsigned)operand->value);
        else
            wls_appendf(&text, "<%.*s>", WLS_SHOW(wls_operand_text(operation, operand)));
        wls_appendf(&text, "%s", operand->use ? ":" : "");
        for (unsigned bit = 0; bit < 12; bit++)
            if (operand->use >> bit & 1)
                wls_appendf(&text, "%c", "rwphLHNI2ASF"[bit]);
    }
    return wls_built(&text);
}

typedef struct example {
    const char *target, *text, *expected;
} example;

static const example operand_examples[] = {
    /* Registers and constants. */
    {"gfx942", "v_mov_b64 v[2+1:2+2], s[ 0x2 : 0b11 ]", "dst=v[3:4]:w src0=s[2:3]:r"},
    {"gfx942", "v_mov_b32 v[010], v010", "dst=v8:w src0=v10:r"},
    {"gfx908", "v_accvgpr_read v0, acc[3]", "dst=v0:w src0=a3:r"},
    {"gfx900", "s_mov_b64 [s0,s1], [ttmp2, ttmp3]", "dst=s[0:1]:w src0=ttmp[2:3]:r"},
    {"gfx900", "s_mov_b64 [exec_lo, exec_hi], -1", "dst=exec:w src0=#ffffffff"},
    {"gfx900", "s_mov_b64 s[0:1], 0xffffffff", "dst=s[0:1]:w src0=<0xffffffff>"},
    {"gfx1250", "s_mov_b64 s[0:1], 0xffffffffffffff98", "dst=s[0:1]:w src0=#ffffff98"},
    {"gfx900", "s_mov_b32 s0, 1 << 4 | 3 + 1", "dst=s0:w src0=#14"},
    {"gfx900", "s_mov_b32 s0, s1_end@rel32@lo+4", "dst=s0:w src0=<s1_end@rel32@lo+4>"},
    {"gfx900", "s_mov_b32 s0, src_scc", "dst=s0:w src0=scc:r"},
    {"gfx900", "s_mov_b32 s0, vccz", "dst=s0:w src0=<vccz> =vcc:rh"},
    {"gfx900", "v_mov_b32 v0, lds_direct", "dst=v0:w src0=<lds_direct> =m0:rh"},
    {"gfx900", "v_fma_f32 v0 -|v1| neg(abs(s2)) -0.5",
     "dst=v0:w src0=v1:rNA src1=s2:rNA src2=#bf000000"},
    {"gfx900", "v_add_f32 v0, 1e3, v1", "dst=v0:w src0=#447a0000 src1=v1:r"},
    {"gfx900", "v_add_f32_e64 v0, |2|, v1", "dst=v0:w src0=#2:A src1=v1:r"},
    {"gfx1250", "v_mov_b32 v0 /*v256*/, v1 /*v513*/", "dst=v0:w src0=v1:r"},
    /* Lane masks. */
    {"gfx900", "v_cmp_eq_u32 v0, v1", "src0=v0:r src1=v1:r dst=vcc:wh"},
    {"gfx1030", "v_cndmask_b32 v0, v1, v2", "dst=v0:w src0=v1:r src1=v2:r mask=vcc_lo:rh"},
    {"gfx900", "v_addc_co_u32 v0, s[2:3], v1, v2, vcc",
     "dst=v0:w dst2=s[2:3]:w src0=v1:r src1=v2:r mask=vcc:r"},
    {"gfx900", "v_cmpx_eq_u32 vcc, v0, v1", "dst=vcc:w src0=v0:r src1=v1:r =exec:wh"},
    {"gfx1100", "v_cmpx_eq_u32 v0, v1", "src0=v0:r src1=v1:r dst=exec_lo:wh"},
    {"gfx1100 wave64", "v_div_fmas_f32 v0, v1, v2, v3",
     "dst=v0:w src0=v1:r src1=v2:r src2=v3:r mask=vcc:rh"},
    {"gfx1100 wave64", "s_and_saveexec_b32 s0, s1",
     "dst=s0:w src0=s1:r =exec_lo:rh =exec_lo:wh =scc:wh"},
    {"gfx1100", "v_add_co_u32 v0, null, v1, v2", "dst=v0:w dst2=<null> src0=v1:r src1=v2:r"},
    /* Results that are also read, or partly kept. */
    {"gfx906", "v_fmac_f32 v0, v1, v2", "dst=v0:rw src0=v1:r src1=v2:r"},
    {"gfx900", "v_swap_b32 v0, v1", "dst=v0:rw src0=v1:rw"},
    {"gfx900", "v_writelane_b32 v0, s1, 2", "dst=v0:wp src0=s1:r src1=#2"},
    {"gfx900", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", "dst=v0:wp src0=v1:r"},
    {"gfx900", "v_mov_b32 v0, v1 dst_sel:WORD_1", "dst=v0:wp src0=v1:r"},
    {"gfx900", "v_mov_b32 v0, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PAD",
     "dst=v0:w src0=v1:rS"},
    {"gfx1100", "v_add_f16 v0.h, v1.l, v2.h", "dst=v0:wpH src0=v1:rL src1=v2:rH"},
    {"gfx1100", "v_add_f16 v0, v1, v2", "dst=v0:wp src0=v1:r src1=v2:r"},
    {"gfx900", "s_movreld_b32 s0, s1", "dst=s0:wI src0=s1:r =m0:rh"},
    {"gfx942", "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6",
     "dst=a[0:3]:rw src0=v[0:1]:r src1=v[2:5]:r src2=v6:r"},
    {"gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], 0, v20, 0",
     "dst=v[0:3]:w src0=v[4:11]:r src1=v[12:19]:r src2=#0 scale=v20:r scale=#0"},
    {"gfx1100", "v_dual_fmamk_f32 v0, v1, 0x10, v2::v_dual_cndmask_b32 v3, v4, v7",
     "dst=v0:w src0=v1:r src1=#10 src2=v2:r dst=v3:w2 src0=v4:r2 src1=v7:r2 mask=vcc_lo:rh2"},
    /* Memory. */
    {"gfx900", "s_load_dword s0, s[2:3]", "dst=s0:w base=s[2:3]:r"},
    {"gfx900", "s_store_dword s0, s[2:3], m0 glc", "data=s0:r base=s[2:3]:r offset=m0:r"},
    {"gfx900", "global_store_dword v0, v1, s[2:3]", "address=v0:r data=v1:r base=s[2:3]:r"},
    {"gfx900", "global_load_short_d16_hi v0, v[2:3], off",
     "dst=v0:wpH address=v[2:3]:r base=<off>"},
    {"gfx900", "scratch_store_dword off, v1, s2",
     "address=<off> data=v1:r base=s2:r =flat_scratch:rh"},
    {"gfx900", "buffer_atomic_add v0, off, s[0:3], 0",
     "data=v0:r address=<off> base=s[0:3]:r offset=#0"},
    {"gfx942", "buffer_atomic_add v0, off, s[0:3], 0 sc0",
     "data=v0:rw address=<off> base=s[0:3]:r offset=#0"},
    {"gfx1200", "buffer_atomic_add_u32 v0, off, s[0:3], null th:TH_ATOMIC_NT_RETURN",
     "data=v0:rw address=<off> base=s[0:3]:r offset=<null>"},
    {"gfx900", "buffer_load_dword v1, s[0:3], 0, offen, lds",
     "address=v1:r base=s[0:3]:r offset=#0 =m0:rh"},
    {"gfx900", "buffer_load_dword v0, v1, s[0:3], 0 offen lds", /* as LLVM 14 printed it */
     "address=v1:r base=s[0:3]:r offset=#0 =m0:rh"},
    {"gfx900", "tbuffer_load_format_x v0, off, s[0:3], dfmt:4, nfmt:7, s4 noglc",
     "dst=v0:w address=<off> base=s[0:3]:r offset=s4:r"},
    {"gfx803", "ds_write2_b32 v0, v1, v2 offset1:1", "address=v0:r data=v1:r data1=v2:r =m0:rh"},
    {"gfx900", "ds_write_b32 v0, v1", "address=v0:r data=v1:r"},
    {"gfx900", "ds_write_b32 v0, v1 gds", "address=v0:r data=v1:r =m0:rh"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, \"01pip\")",
     "dst=v0:w address=v1:r"},
    {"gfx1250", "global_load_async_to_lds_b32 v0, v[2:3], off",
     "lds=v0:r address=v[2:3]:r base=<off>"},
    {"gfx1250", "global_store_async_from_lds_b32 v0, v1, s[0:1]",
     "address=v0:r lds=v1:r base=s[0:1]:r"},
    {"gfx90a", "image_load a[0:1], v0, s[0:7] dmask:0xf a16 d16",
     "dst=a[0:1]:w address=v0:r base=s[0:7]:r"},
    {"gfx1030", "image_sample v[0:2], [v9, v4], s[0:7], s[8:11] dmask:3 dim:2D tfe",
     "dst=v[0:2]:w address=v9:r address=v4:r base=s[0:7]:r sampler=s[8:11]:r"},
    {"gfx900", "exp pos0 v0, off, off, v3 done",
     "field=#c data=v0:r data=<off> data=<off> data=v3:r"},
    {"gfx900", "exp null, off, off, off, off",
     "field=#9 data=<off> data=<off> data=<off> data=<off>"},
    /* Fields and labels. */
    {"gfx900", "s_branch v1", "target=<v1>"},
    {"gfx900", "s_cbranch_scc0 65533", "target=#fffffffd =scc:rh"},
    {"gfx900", "s_call_b64 s[0:1], 1f", "dst=s[0:1]:w target=<1f>"},
    {"gfx900", "s_movk_i32 s0, -2", "dst=s0:w field=#fffe"},
    {"gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "field=#901 src0=#3"},
    {"gfx1200", "s_getreg_b32 s0, hwreg(HW_REG_WAVE_MODE)", "dst=s0:w field=#f801"},
    {"gfx1200", "s_getreg_b32 s0, {id: 1, size: 2}", "dst=s0:w field=#801"},
    {"gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", "field=#122 =exec:rh =m0:rh"},
    {"gfx1100", "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_REALTIME)", "dst=s0:w field=#83"},
    {"gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", "src0=s0:r field=#9 =m0:rh =m0:wh"},
    {"gfx1100", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)",
     "field=#491"},
};

TEST(operands_have_their_roles_and_uses)
{
    for (size_t i = 0; i < WLS_COUNT_OF(operand_examples); i++) {
        example row = operand_examples[i];
        assert_string_equal(operands_of(parse(row.target, row.text)), row.expected);
    }
}

TEST(waits_are_read_in_every_spelling)
{
    static const example rows[] = {
        {"gfx900", "s_waitcnt vmcnt(1) & lgkmcnt(0)", "s_waitcnt vmcnt(1) lgkmcnt(0)"},
        {"gfx900", "s_waitcnt lgkmcnt (2*3), vmcnt(0x21)", "s_waitcnt vmcnt(33) lgkmcnt(6)"},
        {"gfx900", "s_waitcnt vmcnt_sat(99) expcnt_sat(1)", "s_waitcnt expcnt(1)"},
        {"gfx900", "s_waitcnt vmcnt(1) vmcnt(5)", "s_waitcnt vmcnt(5)"},
        {"gfx900", "s_waitcnt vmcnt(63) lgkmcnt(15)", ""},
        {"gfx803", "s_waitcnt 0x0f7f", ""},
        {"gfx900", "s_waitcnt 0x0f7f", "s_waitcnt vmcnt(15)"},
        {"gfx1030", "s_waitcnt 0xcf7f", "s_waitcnt lgkmcnt(15)"},
        {"gfx1100", "s_waitcnt 0x07f1", "s_waitcnt vmcnt(1) expcnt(1)"},
        {"gfx1030", "s_waitcnt_vscnt null, 2", "s_waitcnt_vscnt null, 0x2"},
        {"gfx1030", "s_waitcnt_lgkmcnt null, 2", "s_waitcnt lgkmcnt(2)"},
        {"gfx1030", "s_waitcnt_vscnt s0, 0", ""},
        {"gfx1010", "s_waitcnt_depctr 0xffe3", "s_waitcnt_depctr depctr_vm_vsrc(0)"},
        {"gfx1200", "s_waitcnt_depctr -2", "s_wait_alu depctr_sa_sdst(0)"},
        {"gfx1200", "s_wait_alu depctr_va_vcc(0) & depctr_va_vdst(3)",
         "s_wait_alu depctr_va_vdst(3) depctr_va_vcc(0)"},
        {"gfx1200", "s_wait_storecnt_dscnt 0x102", "s_wait_storecnt_dscnt 0x102"},
        {"gfx1200", "s_wait_loadcnt_dscnt 0x3f02", "s_wait_dscnt 0x2"},
        {"gfx1200", "s_wait_loadcnt 0x40", ""},
        {"gfx1250", "s_wait_tensorcnt 1", "s_wait_tensorcnt 0x1"},
        {"gfx1100", "v_interp_p10_f32 v0, v1, v2, v3", "s_waitcnt expcnt(0)"},
        {"gfx1100", "v_interp_p10_f32 v0, v1, v2, v3 wait_exp:7", ""},
        {"gfx1100", "lds_param_load v0, attr1.y wait_vdst:2", "s_waitcnt_depctr depctr_va_vdst(2)"},
        {"gfx1200", "ds_direct_load v0 wait_va_vdst:15", "s_wait_alu depctr_vm_vsrc(0)"},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(rows); i++) {
        wls_target target = target_named(rows[i].target);
        const wls_wait *wait = parse(rows[i].target, rows[i].text)->wait;
        assert_non_null(wait);
        assert_string_equal(wls_wait_text(&arena, &target, wait), rows[i].expected);
    }
    assert_null(parse("gfx900", "s_nop 0")->wait);
    assert_true(wls_waits_for_zero(parse("gfx1030", "s_wait_idle")->wait, WLS_CNT_STORE));
    assert_true(wls_waits_for_zero(parse("gfx1200", "s_waitcnt vmcnt(5)")->wait, WLS_CNT_KM));
}

TEST(traits_follow_the_opcode_and_its_modifiers)
{
    const wls_traits load = WLS_IS_VMEM | WLS_LOADS, atomic = load | WLS_STORES | WLS_IS_ATOMIC;
    const struct {
        const char *target, *text;
        wls_traits traits;
        unsigned size, access_bytes;
    } rows[] = {
        {"gfx900", "s_cbranch_execz a", WLS_IS_SALU | WLS_IS_BRANCH | WLS_IS_CONDITIONAL, 4, 0},
        {"gfx1250", "s_swappc_b64 s[0:1], s[2:3]", WLS_IS_SALU | WLS_IS_CALL, 4, 0},
        {"gfx900", "v_nop", WLS_IS_VALU, 4, 0},
        {"gfx900", "v_nop_e64", WLS_IS_VALU, 8, 0},
        {"gfx1200", "v_pipeflush_e64", WLS_IS_VALU | WLS_HAS_SIDE_EFFECTS, 8, 0},
        {"gfx900", "s_mov_b32 s0, 65", WLS_IS_SALU, 8, 0},
        {"gfx900", "s_mov_b32 s0, 0x3f800000", WLS_IS_SALU, 4, 0},
        {"gfx900", "s_mov_b32 s0, unknown", WLS_IS_SALU, 0, 0},
        {"gfx900", "v_rcp_f64 v[0:1], -v[2:3]", WLS_IS_VALU | WLS_IS_TRANS | WLS_IS_DOUBLE, 8, 0},
        {"gfx908", "v_accvgpr_write_b32 a0, 0", WLS_IS_VALU, 8, 0},
        {"gfx942", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0", WLS_IS_VALU | WLS_IS_MFMA, 8,
         0},
        {"gfx942", "v_dot2_f32_f16 v1, v2, v3, v4", WLS_IS_VALU | WLS_IS_DOT | WLS_IS_PACKED, 8, 0},
        {"gfx900", "global_load_dwordx3 v[0:2], v0, s[0:1]", load | WLS_RETURNS, 8, 12},
        {"gfx950", "global_load_lds_dwordx4 v0, s[0:1]", load | WLS_IS_LDS_DMA, 8, 16},
        {"gfx900", "global_atomic_add_x2 v0, v[2:3], s[0:1]", atomic, 8, 8},
        {"gfx1030", "image_atomic_add v0, [v1, v5], s[0:7] dmask:1 dim:2D glc",
         atomic | WLS_RETURNS | WLS_IS_NSA, 12, 0},
        {"gfx1100", "image_sample off, v0, s[0:7], s[8:11] dmask:0xf dim:1D", load | WLS_IS_SAMPLE,
         8, 0},
        {"gfx942", "buffer_wbl2 sc1", WLS_IS_VMEM | WLS_IS_CACHE_CONTROL, 8, 0},
        {"gfx900", "ds_bpermute_b32 v0, v1, v2", WLS_IS_DS | WLS_RETURNS, 8, 0},
        {"gfx900", "ds_write_b8 v0, v1 gds", WLS_IS_DS | WLS_STORES | WLS_IS_GDS, 8, 1},
        {"gfx900", "s_memtime s[0:1]", WLS_IS_SMEM | WLS_RETURNS, 8, 0},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(rows); i++) {
        const wls_operation *operation = parse(rows[i].target, rows[i].text);
        if (operation->traits != rows[i].traits || operation->size != rows[i].size ||
            operation->access_bytes != rows[i].access_bytes)
            fail_msg("%s: traits %#llx, size %d, %d bytes", rows[i].text,
                     (unsigned long long)operation->traits, operation->size,
                     operation->access_bytes);
    }
}

TEST(modifiers_are_kept)
{
    const wls_operation *pair = parse("gfx900", "ds_read2_b32 v[0:1], v2 offset0:2*4 offset1:9");
    assert_int_equal(pair->offset, 8);
    assert_int_equal(pair->offset1, 9);
    assert_int_equal(parse("gfx942", "global_load_dword v0, v0, s[0:1] offset:x sc1 nt")->modifiers,
                     WLS_MOD_UNKNOWN_OFFSET | WLS_MOD_SC1 | WLS_MOD_SLC);
    assert_int_equal(parse("gfx1200", "global_inv scope:SCOPE_SE")->modifiers, WLS_MOD_SCOPED);
    assert_int_equal(parse("gfx900", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,0,1] clamp")->modifiers,
                     WLS_MOD_DST_OP_SEL | WLS_MOD_CLAMP);
    assert_int_equal(parse("gfx900", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,1,0]")->modifiers, 0);
    assert_int_equal(parse("gfx900", "v_pk_add_f16 v0, v1, v2")->op_sel_hi, 3);
    assert_int_equal(parse("gfx900", "v_pk_add_f16 v0, v1, v2 op_sel_hi:[0,1]")->op_sel_hi, 2);
    const wls_operation *matrix =
        parse("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], 0 cbsz:4 blgp:2");
    assert_int_equal(matrix->format_a, 4);
    assert_int_equal(matrix->format_b, 2);
}

static void assert_refused(wls_status status, const example *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wls_target target = target_named(rows[i].target);
        const wls_operation *operation;
        wls_error error = {.message = "accepted"};
        wls_status found =
            wls_parse_operation(&arena, &target, wls_text_of(rows[i].text), &operation, &error);
        assert_contains(error.message, rows[i].expected);
        assert_int_equal(found, status);
    }
}

TEST(unknown_mnemonics_get_a_hint)
{
    static const example rows[] = {
        {"gfx900", "s_waitcont vmcnt(0)", "did you mean `s_waitcnt`?"},
        {"gfx900", "s_wait_loadcnt 0", "exists on other targets, such as gfx1200"},
        {"gfx900", "frobnicate", "unknown instruction `frobnicate`"},
        {"gfx1100 wave64", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", "only in wave32"},
    };
    assert_refused(WLS_ERR_UNSUPPORTED, rows, WLS_COUNT_OF(rows));
}

TEST(symbols_that_matter_need_the_assembler)
{
    static const example rows[] = {
        {"gfx900", "v_mov_b32 v[base+1], 0", "`base+1` is needed for a register number"},
        {"gfx900", "s_waitcnt vmcnt(depth)", "`depth` is needed for vmcnt"},
        {"gfx900", "s_waitcnt all", "`all` is needed"},
        {"gfx900", "s_nop count", "`count` is needed"},
    };
    assert_refused(WLS_ERR_NEEDS_LLVM, rows, WLS_COUNT_OF(rows));
}

TEST(operands_that_do_not_fit_are_named)
{
    static const example rows[] = {
        {"gfx900", "", "expected an instruction"},
        {"gfx900", "v_mov_b32 v256, 0", "gfx900 has no register `v256`"},
        {"gfx900", "v_mov_b32 v4294967297, 0", "has no register"},
        {"gfx900", "s_mov_b32 s102, 0", "gfx900 has no register `s102`"},
        {"gfx900", "v_mov_b32 v0, a0", "gfx900 has no register `a0`"},
        {"gfx900", "s_mov_b64 s[3:2], 0", "has no register `s[3:2]`"},
        {"gfx900", "s_mov_b64 s[1:2], 0", "`s[1:2]` must start at a multiple of 2"},
        {"gfx900", "s_mov_b64 [s0,s2], 0", "expected the next register of the list"},
        {"gfx900", "v_mov_b32 v[0, 0", "expected `]`"},
        {"gfx900", "v_mov_b32 v0,, v1", "expected an operand"},
        {"gfx900", "v_mov_b32 v0, 0x100000000", "is not a 32-bit integer"},
        {"gfx900", "v_mov_b32 v0, 1/0", "expected an operand"},
        {"gfx900", "v_mov_b32 v0", "`v_mov_b32` takes 2 operands, not 1"},
        {"gfx900", "v_mov_b32 s0, v0", "operand 1 of `v_mov_b32` must be a VGPR, not `s0`"},
        {"gfx900", "v_add_f32_e32 v0, v1, s2", "operand 3 of `v_add_f32_e32` must be a VGPR"},
        {"gfx900", "s_load_dwordx4 s[0:1], s[2:3], 0", "must be 4 SGPRs, not `s[0:1]`"},
        {"gfx900", "buffer_load_dword v0, v1, s[0:3], 0", "must be `off`, not `v1`"},
        {"gfx900", "image_load v[0:1], v2, s[0:7] dmask:7", "`v[0:1]` must be 3 registers"},
        {"gfx1030", "v_cmp_eq_u32 vcc, v0, v1", "this is wave64 code (--wave64)"},
        {"gfx900", "s_waitcnt lgkmcnt(16)", "16 is out of range for lgkmcnt on gfx900 (0 to 15)"},
        {"gfx900", "s_waitcnt vscnt(0)", "has no counter `vscnt`"},
        {"gfx900", "s_waitcnt vmcnt(0) &", "expected a counter"},
        {"gfx900", "s_waitcnt 0x10000", "is not a 16-bit integer"},
        {"gfx900", "ds_read_b32 v0, v1 ofset:4",
         "unknown modifier `ofset`; did you mean `offset`?"},
        {"gfx900", "flat_load_dword v0, v[2:3] gcl", "unknown modifier `gcl`; did you mean `glc`?"},
        {"gfx900", "ds_read_b32 v0, v1 glc", "`ds_read_b32` does not take `glc`"},
        {"gfx1200", "global_load_b32 v0, v1, s[0:1] glc", "gfx1200 has no modifier `glc`"},
        {"gfx1200", "global_atomic_add_u32 v0, v1, s[0:1] th:TH_ATOMIC_RETRUN",
         "no value for `th:`"},
        {"gfx900", "v_add_f32_e32 v0, -v1, v2", "does not take `-v1`"},
        {"gfx900", "exp mrt9 v0, v0, v0, v0", "unknown export target `mrt9`"},
        {"gfx1100", "v_dual_mov_b32 v0, v1", "must be paired"},
        {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_mov_b32 v3, v2", "cannot be half of a pair"},
        {"gfx1100", "v_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", "found `:: v_dual_mov_b32"},
    };
    assert_refused(WLS_ERR_MALFORMED, rows, WLS_COUNT_OF(rows));
}

static void assert_well_formed(const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        wls_text text = wls_operand_text(operation, operand);
        assert_int_equal(text.size == 0, (operand->use & WLS_HIDDEN) != 0);
        if (operand->use & (WLS_READ | WLS_WRITE))
            assert_in_range(operand->registers.first + operand->registers.count, 1,
                            WLS_REGISTER_COUNT);
    }
}

/* The text ends where its allocation does, so that a sanitizer sees any read past it. */
TEST(damaged_text_is_refused_or_well_formed)
{
    static const char pieces[] = "[](){}:,|-+/*&.'\"@ \t\0\xff"
                                 "019avsxhl_";
    uint64_t seed = 1;
    unsigned accepted = 0;
    for (unsigned round = 0; round < 100000; round++) {
        example row = operand_examples[round % WLS_COUNT_OF(operand_examples)];
        wls_target target = target_named(row.target);
        uint32_t full = (uint32_t)strlen(row.text), kept = (uint32_t)strcspn(row.text, " ");
        uint32_t size = random_below(&seed, 4) ? full : kept + 1 + random_below(&seed, full - kept);
        char *text = malloc(size);
        assert_non_null(text);
        memcpy(text, row.text, size);
        for (uint32_t changes = random_below(&seed, 4); changes > 0; changes--)
            text[kept + random_below(&seed, size - kept)] =
                pieces[random_below(&seed, sizeof pieces)];
        const wls_operation *operation;
        wls_error error;
        wls_arena_reset(&arena);
        if (wls_parse_operation(&arena, &target, (wls_text){text, size}, &operation, &error) ==
            WLS_OK) {
            assert_well_formed(operation);
            accepted++;
        }
        free(text);
    }
    assert_in_range(accepted, 10000, 90000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_have_their_roles_and_uses),
        cmocka_unit_test(waits_are_read_in_every_spelling),
        cmocka_unit_test(traits_follow_the_opcode_and_its_modifiers),
        cmocka_unit_test(modifiers_are_kept),
        cmocka_unit_test(unknown_mnemonics_get_a_hint),
        cmocka_unit_test(symbols_that_matter_need_the_assembler),
        cmocka_unit_test(operands_that_do_not_fit_are_named),
        cmocka_unit_test(damaged_text_is_refused_or_well_formed),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wls_arena_free(&arena);
    return failures;
}
