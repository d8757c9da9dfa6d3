"""Small edits, each with the verdict that it must get. In a case, a line that starts with `-` is
only in the old version, and one that starts with `+` only in the new."""
import unittest

from command import CommandTest

START = """s_load_dwordx4 s[4:7], s[0:1], 0x0
s_load_dwordx4 s[8:11], s[0:1], 0x10
v_lshlrev_b32 v1, 2, v0
s_waitcnt {}
"""
END = """
s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  .amdhsa_group_segment_fixed_size 8192
  {}
.end_amdhsa_kernel
"""
# Stores v2, or s12, where the second argument points.
KEEP = "\nglobal_store_dword v1, v2, s[6:7]"
KEEP_SCALAR = "\nv_mov_b32 v2, s12" + KEEP
LOAD = "global_load_dword v3, v1, s[4:5]\ns_waitcnt vmcnt(0)\n"


def version(case, sign, chip="gfx942", whole=True):
    lines = [line.strip() for line in case.strip().splitlines()]
    body = "\n".join(line.removeprefix(sign) for line in lines
                     if line[:1] not in "+-" or line.startswith(sign))
    if whole:
        extra = ".amdhsa_accum_offset 28" if chip == "gfx942" else ""
        body = START.format("lgkmcnt(0)") + body + END.format(extra)
    return f'.amdgcn_target "amdgcn-amd-amdhsa--{chip}"\nk:\n{body}\n'


class Cases(CommandTest):
    def judge(self, case, verdict, *options, saying="", both_ways=True, **shape):
        files = [self.write(name, version(case, sign, **shape))
                 for name, sign in (("old.s", "-"), ("new.s", "+"))]
        with self.subTest(case):
            for pair in (files, files[::-1])[:1 + (both_ways and verdict == "same")]:
                report = self.json_expecting(int(verdict != "same"), "diff", *pair, *options)
                function = report["functions"][0]
                self.assertEqual(function["verdict"], verdict, function["differences"])
                said = function["assumptions"] + [d["reason"] for d in function["differences"]]
                self.assertIn(saying if pair == files else "", "\n".join(said))

    def same(self, case, *options, **more):
        self.judge(case, "same", *options, **more)

    def differs(self, case, *options, **more):
        self.judge(case, "differs", *options, **more)

    def unproved(self, case, *options, **more):
        self.judge(case, "unproved", *options, **more)

    def test_a_block_of_only_waits_may_go(self):
        branches = ("s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 last\ns_cmp_eq_u32 s9, 0\n"
                    "s_cbranch_scc1 idle\nglobal_store_dword v1, v0, s[4:5] sc1\nidle:\n"
                    "-{}\nlast:\nv_mov_b32 v2, 1" + KEEP)
        self.same(branches.format("s_nop 0"))
        self.same(branches.format("s_waitcnt lgkmcnt(0)"))
        self.differs(branches.format("s_waitcnt vmcnt(0)"), saying="fence")

    def test_a_long_branch_whose_distance_has_changed(self):
        jump = ("s_getpc_b64 s[14:15]\n-s_add_i32 s12, 20, 4\n+s_add_i32 s12, {}, 4\n"
                "s_add_u32 s14, s14, s12\ns_addc_u32 s15, s15, 0\ns_setpc_b64 s[14:15]\n"
                "s_endpgm\ns_endpgm\n+s_endpgm\nv_mov_b32 v2, {}" + KEEP)
        self.same(jump.format(24, "1"))
        self.differs(jump.format(24, "s12"))
        self.unproved(jump.format(20, "1"))

    def test_registers_copies_and_dead_code(self):
        self.same("-v_mul_f32 v2, v0, v0\n+v_mul_f32 v9, v0, v0\n+v_mov_b32 v2, v9" + KEEP)
        self.same("+v_exp_f32 v9, v0\n+s_nop 3\nv_mov_b32 v2, 1" + KEEP)
        self.same("-v_add_f32 v2, s8, v0\n+v_mov_b32 v5, s8\n+v_add_f32 v2, v5, v0" + KEEP)
        self.same("-v_mul_f32 v2, 2.0, v0\n+s_mov_b32 s12, 2.0\n+v_mul_f32 v2, s12, v0" + KEEP)
        self.same("-v_mul_f32 v2, 0x40400000, v0\n+v_mov_b32 v5, 3.0\n+v_mul_f32 v2, v5, v0" + KEEP)
        self.same("-v_mul_f32_e32 v2, v0, v1\n+v_mul_f32_e64 v2, v0, v1" + KEEP)
        self.same("-v_mov_b32 v2, v0\n+v_accvgpr_write_b32 a0, v0\n+v_accvgpr_read_b32 v2, a0"
                  + KEEP)
        self.same("-v_mov_b32 v2, v1\n+v_mov_b64 v[4:5], v[0:1]\n+v_mov_b32 v2, v5" + KEEP)
        self.same("-v_mov_b32 v2, v1\n+v_pk_mov_b32 v[2:3], v[0:1], v[0:1] op_sel:[1,0]" + KEEP)
        self.same("-v_mov_b32 v2, v1\n+v_mov_b32 v5, v1\n+v_swap_b32 v2, v5" + KEEP)
        self.same("-s_mov_b32 s12, s8\n+v_writelane_b32 v9, s8, 3\n+s_nop 1\n"
                  "+v_readlane_b32 s12, v9, 3\n+s_nop 1" + KEEP_SCALAR)
        self.same("-s_mov_b32 s12, s9\n+s_load_dword s12, s[0:1], 0x14\n+s_waitcnt lgkmcnt(0)"
                  + KEEP_SCALAR)

    def test_floating_point_is_exact(self):
        self.same("-v_add_f32 v2, v0, v1\n+v_add_f32 v2, v1, v0" + KEEP, saying="NaN")
        self.same("-v_sub_f32 v2, v0, v1\n+v_subrev_f32 v2, v1, v0" + KEEP)
        self.same("v_mov_b32 v2, s8\n-v_fma_f32 v2, v0, v1, v2\n+v_fmac_f32 v2, v0, v1" + KEEP)
        self.same("-v_pk_mul_f16 v2, v0, v1 op_sel:[1,0]\n+v_pk_mul_f16 v2, v1, v0 op_sel:[0,1]"
                  + KEEP)
        self.differs("-v_pk_mul_f16 v2, v0, v1 op_sel:[1,0]\n"
                     "+v_pk_mul_f16 v2, v1, v0 op_sel:[1,0]" + KEEP)
        self.differs("-v_sub_f32 v2, v0, v1\n+v_sub_f32 v2, v1, v0" + KEEP)
        self.differs("-v_add_f32 v2, v0, v1\n-v_add_f32 v2, s8, v2\n"
                     "+v_add_f32 v2, s8, v1\n+v_add_f32 v2, v0, v2" + KEEP)
        self.differs("-v_mul_f32 v2, v0, v1\n-v_add_f32 v2, s8, v2\n+v_fma_f32 v2, v0, v1, s8"
                     + KEEP)
        self.differs("-v_add_f32 v2, v0, v1\n+v_add_f32 v2, v0, v1 clamp" + KEEP)
        self.differs("-v_add_f32 v2, v0, v1\n+v_add_f32 v2, -v0, v1" + KEEP)
        self.differs("-v_mov_b32 v2, v1\n+v_mul_f32 v2, 1.0, v1" + KEEP)

    def test_integer_arithmetic_done_another_way(self):
        for old, new in [
            ("v_lshlrev_b32 v2, 3, v3", "v_mul_lo_u32 v2, v3, 8"),
            ("v_lshlrev_b32 v2, 1, v3", "v_add_u32 v2, v3, v3"),
            ("v_lshlrev_b32 v2, 2, v0", "v_mul_u32_u24 v2, 4, v0"),
            ("v_lshlrev_b32 v2, 2, v3|v_add_u32 v2, s8, v2", "v_lshl_add_u32 v2, v3, 2, s8"),
            ("v_add_u32 v2, v3, v0|v_lshlrev_b32 v2, 2, v2", "v_lshl_add_u32 v2, v3, 2, v1"),
            ("v_add_u32 v2, v3, v0|v_add_u32 v2, s8, v2", "v_add3_u32 v2, s8, v0, v3"),
            ("v_sub_u32 v2, v3, v0|v_add_u32 v2, v0, v2", "v_mov_b32 v2, v3"),
            ("v_add_u32 v2, -16, v3", "v_subrev_u32 v2, 16, v3"),
            ("v_or_b32 v2, 1, v1", "v_add_u32 v2, 1, v1"),
            ("v_lshrrev_b32 v2, 4, v3|v_and_b32 v2, 15, v2", "v_bfe_u32 v2, v3, 4, 4"),
            ("v_lshrrev_b32 v2, 4, v3|v_lshrrev_b32 v2, 3, v2", "v_lshrrev_b32 v2, 7, v3"),
            ("v_lshrrev_b32 v2, 4, v3|v_lshlrev_b32 v2, 4, v2", "v_and_b32 v2, -16, v3"),
            ("v_and_b32 v2, 63, v3|v_lshlrev_b32 v2, 2, v2",
             "v_lshlrev_b32 v2, 2, v3|v_and_b32 v2, 0xfc, v2"),
            ("v_and_b32 v2, 0xf0, v3|v_lshrrev_b32 v2, 4, v2", "v_bfe_u32 v2, v3, 4, 4"),
            ("v_xor_b32 v2, v3, v0|v_xor_b32 v2, s8, v2",
             "v_xor_b32 v2, s8, v0|v_xor_b32 v2, v3, v2"),
            ("v_or_b32 v2, v3, v0|v_or_b32 v2, s8, v2", "v_or3_b32 v2, s8, v3, v0"),
            ("v_mul_lo_u32 v2, v3, s8|v_mul_lo_u32 v2, v2, s9",
             "s_mul_i32 s12, s8, s9|v_mul_lo_u32 v2, v3, s12"),
            ("v_add_u32 v2, v3, v0|v_mul_lo_u32 v2, v2, s8",
             "v_mul_lo_u32 v2, v3, s8|v_mul_lo_u32 v4, v0, s8|v_add_u32 v2, v2, v4"),
        ]:
            self.same(LOAD + "-" + old.replace("|", "\n-") + "\n+" + new.replace("|", "\n+") + KEEP)
        self.differs(LOAD + "-v_lshlrev_b32 v2, 2, v3\n+v_mul_u32_u24 v2, 4, v3" + KEEP)
        self.differs(LOAD + "-v_or_b32 v2, 1, v3\n+v_add_u32 v2, 1, v3" + KEEP)
        self.differs(LOAD + "-v_lshrrev_b32 v2, 1, v3\n+v_ashrrev_i32 v2, 1, v3" + KEEP)

    def test_addresses_formed_another_way(self):
        self.same("-v_add_u32 v4, 64, v1\n-global_store_dword v4, v0, s[6:7]\n"
                  "+global_store_dword v1, v0, s[6:7] offset:64")
        self.same("-s_add_u32 s6, s6, 64\n-s_addc_u32 s7, s7, 0\n"
                  "-global_store_dword v1, v0, s[6:7]\n"
                  "+global_store_dword v1, v0, s[6:7] offset:64")
        wide = ("v_mov_b32 v5, s7\nv_add_co_u32 v4, vcc, s6, v1\ns_nop 1\n"
                "v_addc_co_u32 v5, vcc, 0, v5, vcc\n")
        self.same(wide + "-global_store_dword v[4:5], v0, off\n+global_store_dword v1, v0, s[6:7]")
        self.same(wide + "+v_lshl_add_u64 v[4:5], v[4:5], 0, 16\n"
                  "-flat_store_dword v[4:5], v0 offset:16\n"
                  "+flat_store_dword v[4:5], v0")
        self.same(LOAD + "v_mov_b32 v2, v3\nv_mov_b32 v3, 0\n-v_lshlrev_b64 v[4:5], 2, v[2:3]\n"
                  "-v_lshl_add_u64 v[4:5], v[4:5], 0, s[6:7]\n"
                  "+v_lshl_add_u64 v[4:5], v[2:3], 2, s[6:7]\n"
                  "global_store_dword v[4:5], v0, off")
        self.same(LOAD + "v_mov_b32 v2, v3\nv_mov_b32 v3, 0\n"
                  "-v_mad_u64_u32 v[4:5], s[12:13], v2, 4, s[6:7]\n"
                  "+v_lshl_add_u64 v[4:5], v[2:3], 2, s[6:7]\nglobal_store_dword v[4:5], v0, off")
        self.same("-v_add_u32 v4, 256, v1\n-ds_write_b32 v4, v0\n+ds_write_b32 v1, v0 offset:256")
        self.same("-v_add_u32 v4, 64, v1\n-buffer_store_dword v0, v4, s[8:11], 0 offen\n"
                  "+buffer_store_dword v0, v1, s[8:11], 0 offen offset:64")
        self.same("-s_add_u32 s4, s4, 64\n-s_addc_u32 s5, s5, 0\n-s_load_dword s12, s[4:5], 0x0\n"
                  "+s_load_dword s12, s[4:5], 0x40\ns_waitcnt lgkmcnt(0)" + KEEP_SCALAR)
        # The sum in a register wraps at 32 bits, and the instruction's own does not.
        self.differs(LOAD + "-v_add_u32 v4, 64, v3\n-global_store_dword v4, v0, s[6:7]\n"
                     "+global_store_dword v3, v0, s[6:7] offset:64")
        self.differs("-s_add_u32 s6, s6, 64\n-global_store_dword v1, v0, s[6:7]\n"
                     "+global_store_dword v1, v0, s[6:7] offset:64")

    def test_a_load_above_its_address(self):
        self.differs("-v_add_u32 v1, s8, v1\nglobal_load_dword v2, v1, s[4:5]\n"
                     "+v_add_u32 v1, s8, v1\n"
                     "s_waitcnt vmcnt(0)" + KEEP, saying="line 7 now reads v1 before line 8")

    def test_a_step_that_is_gone(self):
        self.differs(LOAD + "v_mul_f32 v2, v3, v3\n-v_add_f32 v2, 1.0, v2" + KEEP,
                     saying="now reads v2 without what old line 10 did")

    def test_hidden_state(self):
        self.differs("s_cmp_eq_u32 s8, 0\n+s_add_u32 s13, s9, 1\ns_cselect_b32 s12, s10, s11\n"
                     "-s_add_u32 s13, s9, 1" + KEEP_SCALAR, saying="scc")
        self.differs("v_cmp_lt_u32 vcc, 3, v0\n+v_add_co_u32 v4, vcc, s8, v0\ns_nop 1\n"
                     "v_cndmask_b32 v2, v0, v1, vcc" + KEEP, saying="vcc")
        self.same("-v_cmp_lt_u32 vcc, 3, v0\n+v_cmp_gt_u32 s[12:13], v0, 3\ns_nop 1\n"
                  "-v_cndmask_b32 v2, v0, v1, vcc\n+v_cndmask_b32 v2, v0, v1, s[12:13]" + KEEP)
        self.same("-v_cmp_lt_u32 vcc, s8, v0\n+v_cmp_ge_u32 vcc, s8, v0\ns_nop 1\n"
                  "-v_cndmask_b32 v2, v0, v1, vcc\n+v_cndmask_b32 v2, v1, v0, vcc" + KEEP)
        self.differs("s_mov_b32 m0, 0\n+s_mov_b32 m0, 256\ns_nop 1\n"
                     "global_load_lds_dword v1, s[4:5]\n"
                     "-s_mov_b32 m0, 256\ns_waitcnt vmcnt(0)", saying="m0")
        mode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\n"
        self.differs("-v_add_f32 v2, v0, v1\n" + mode + "s_nop 2\n+v_add_f32 v2, v0, v1" + KEEP,
                     saying="mode")
        self.same("-v_add_u32 v2, v0, v1\n" + mode + "s_nop 2\n+v_add_u32 v2, v0, v1" + KEEP)

    def test_lanes(self):
        enter = "v_cmp_gt_u32 vcc, s8, v0\ns_and_saveexec_b64 s[12:13], vcc\n"
        leave = "s_or_b64 exec, exec, s[12:13]\n"
        self.same("+v_mul_f32 v2, v0, v0\n" + enter + "-v_mul_f32 v2, v0, v0" + KEEP + "\n" + leave)
        self.differs("v_mov_b32 v2, 0\n+v_mul_f32 v2, v0, v0\n" + enter
                     + "-v_mul_f32 v2, v0, v0\n" + leave + KEEP)
        self.differs("+global_store_dword v1, v0, s[6:7]\n" + enter
                     + "-global_store_dword v1, v0, s[6:7]")
        self.same("v_mov_b32 v2, 0\n" + enter + "v_mov_b32 v2, v1\n-" + leave
                  + "+s_mov_b64 exec, s[12:13]" + KEEP)
        self.same("v_mov_b32 v2, 0\n" + enter
                  + "s_cbranch_execz skip\n-v_mul_f32 v4, v0, v0\n-v_mov_b32 v2, v4\n"
                  "+v_mul_f32 v2, v0, v0\nskip:\n" + leave + KEEP)
        self.unproved("v_mov_b32 v2, 0\n" + enter
                      + "-s_cbranch_execz skip\nv_mul_f32 v2, v0, v0\nskip:\n" + leave + KEEP)
        self.differs("v_mov_b32 v4, 0\n" + enter
                     + "+v_mov_b32 v4, v0\ns_nop 1\nv_readlane_b32 s12, v4, 63\ns_nop 1"
                     + KEEP_SCALAR)

    def test_blocks_and_loops(self):
        self.same("+v_mul_f32 v2, v0, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc1 skip\n"
                  "-v_mul_f32 v2, v0, v0"
                  + KEEP + "\nskip:")
        self.same("-s_cmp_eq_u32 s8, 0\n-s_cbranch_scc1 skip\n+s_cmp_lg_u32 s8, 0\n"
                  "+s_cbranch_scc0 skip\n"
                  "v_mov_b32 v2, 1" + KEEP + "\nskip:")
        self.differs("s_cmp_eq_u32 s8, 0\n-s_cbranch_scc1 skip\n+s_cbranch_scc0 skip\n"
                     "v_mov_b32 v2, 1" + KEEP + "\nskip:")
        self.same("s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 else\nv_add_f32 v2, v0, v0\n"
                  "-v_mul_f32 v2, v2, v1\n"
                  "s_branch join\nelse:\nv_sub_f32 v2, v1, v0\n-v_mul_f32 v2, v2, v1\njoin:\n"
                  "+v_mul_f32 v2, v2, v1" + KEEP)
        self.unproved("+global_store_dword v1, v0, s[6:7]\ns_cmp_eq_u32 s8, 0\n"
                      "s_cbranch_scc1 skip\n"
                      "s_nop 0\nskip:\n-global_store_dword v1, v0, s[6:7]", saying="another block")
        close = "\ns_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 loop"
        self.same("v_mov_b32 v2, 0\n+v_mul_f32 v4, v0, v0\nloop:\n-v_mul_f32 v4, v0, v0\n"
                  "v_add_f32 v2, v2, v4"
                  + close + KEEP)
        self.differs("v_mov_b32 v2, 0\n+v_mul_f32 v4, v2, v0\nloop:\n-v_mul_f32 v4, v2, v0\n"
                     "v_add_f32 v2, v2, v4"
                     + close + KEEP)
        self.same("-v_mov_b32 v2, 0\n+v_mov_b32 v7, 0\nloop:\n-v_add_f32 v2, v2, v0\n"
                  "+v_add_f32 v7, v7, v0"
                  + close + "\n+v_mov_b32 v2, v7" + KEEP)
        self.same("v_mov_b32 v2, 0\nloop:\nv_add_f32 v2, v2, v0\n-v_mul_f32 v4, v2, v2" + close
                  + "\n+v_mul_f32 v4, v2, v2\nv_mov_b32 v2, v4" + KEEP)
        self.same("v_mov_b32 v2, 0\n+s_load_dword s12, s[4:5], 0x0\nloop:\n"
                  "-s_load_dword s12, s[4:5], 0x0\n"
                  "s_waitcnt lgkmcnt(0)\nv_add_f32 v2, s12, v2" + close + KEEP)
        self.same("+v_add_u32 v1, 0x100, v1\nloop:\n-v_add_u32 v1, 0x100, v1\n"
                  "global_store_dword v1, v0, s[6:7]\n"
                  "+v_add_u32 v1, 0x100, v1" + close)
        self.same("s_mov_b32 s12, 0\n+s_mov_b32 s13, 0\nloop:\n-s_lshl_b32 s13, s12, 8\n"
                  "v_add_u32 v4, s13, v1\n"
                  "global_store_dword v4, v0, s[6:7]\ns_add_u32 s12, s12, 1\n"
                  "+s_addk_i32 s13, 0x100" + close)
        self.differs("s_mov_b32 s12, 0\n+s_mov_b32 s13, 0\nloop:\n-s_lshl_b32 s13, s12, 8\n"
                     "v_add_u32 v4, s13, v1\n"
                     "global_store_dword v4, v0, s[6:7]\ns_add_u32 s12, s12, 1\n"
                     "+s_addk_i32 s13, 0x80" + close)

    def test_an_unrolled_loop_is_not_said_to_differ(self):
        self.unproved("v_mov_b32 v2, 0\ns_mov_b32 s8, 8\nloop:\nv_add_f32 v2, v2, v0\n"
                      "+v_add_f32 v2, v2, v0\n"
                      "-s_sub_u32 s8, s8, 1\n+s_sub_u32 s8, s8, 2\ns_cmp_lg_u32 s8, 0\n"
                      "s_cbranch_scc1 loop" + KEEP,
                      saying="unrolled")
        self.unproved("v_mov_b32 v2, 0\n-s_mov_b32 s8, 2\n-loop:\nv_add_f32 v2, v2, v0\n"
                      "+v_add_f32 v2, v2, v0\n"
                      "-s_sub_u32 s8, s8, 1\n-s_cmp_lg_u32 s8, 0\n-s_cbranch_scc1 loop" + KEEP,
                      saying="unrolled")

    def test_accesses_cross_only_if_apart(self):
        def crossing(store, load):
            return f"+{load}\n{store}\n-{load}\ns_waitcnt vmcnt(0) lgkmcnt(0)" + KEEP
        store, load = "global_store_dword v1, v0, s[6:7]", "global_load_dword v2, v1, s[4:5]"
        self.unproved(crossing(store, load), saying="--assume-no-alias")
        self.same(crossing(store, load), "--assume-no-alias", saying="different pointer arguments")
        self.differs(crossing(store, "global_load_dword v2, v1, s[6:7]"), "--assume-no-alias")
        # The next lane's store is this lane's load.
        self.unproved(crossing(store, "global_load_dword v2, v1, s[6:7] offset:4"),
                      "--assume-no-alias")
        self.same("v_and_b32 v1, 0xfc, v1\n"
                  + crossing(store, "global_load_dword v2, v1, s[6:7] offset:256"))
        self.same(crossing("ds_write_b32 v1, v0", "ds_read_b32 v2, v1 offset:4096"))
        self.same(crossing("ds_write_b32 v1, v0", load))
        self.unproved(crossing("ds_write_b32 v1, v0", "flat_load_dword v2, v[0:1]"))
        transfer = "s_movk_i32 m0, 0x1000\ns_nop 1\nglobal_load_lds_dword v1, s[4:5]"
        self.same(crossing(transfer, "ds_read_b32 v2, v1"))
        self.same(crossing(transfer, "ds_read_b32 v2, v1 offset:4352"))
        self.unproved(crossing(transfer, "ds_read_b32 v2, v1 offset:4348"), saying="transfer")
        by_wave = "v_readfirstlane_b32 s12, v1\ns_add_u32 m0, 0x1000, s12\ns_nop 4\n"
        self.same(by_wave + crossing("global_load_lds_dword v1, s[4:5]", "ds_read_b32 v2, v1"))
        self.differs(crossing("s_barrier", "ds_read_b32 v2, v1"), saying="barrier")
        self.unproved("+global_store_dword v1, v0, s[4:5]\n" + store
                      + "\n-global_store_dword v1, v0, s[4:5]")
        self.differs("-" + store, saying="is gone")
        self.differs("global_atomic_add v1, v0, s[6:7]\n+global_atomic_add v1, v0, s[6:7]",
                     saying="is new")

    def test_a_load_of_data_that_nothing_writes_may_cross_a_barrier(self):
        load = "global_load_dword v2, v1, s[4:5]"
        case = f"+{load}\ns_barrier\n-{load}\ns_waitcnt vmcnt(0)" + KEEP
        self.unproved(case, saying="barrier")
        self.same(case, "--assume-no-alias")
        self.unproved(case + "\nglobal_store_dword v1, v2, s[4:5]", "--assume-no-alias")

    def test_a_load_must_not_fault_where_none_did(self):
        self.unproved("+global_load_dword v2, v1, s[4:5]\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc1 skip\n"
                      "-global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)" + KEEP + "\nskip:",
                      saying="may fault")

    def test_fences(self):
        data = "global_store_dword v1, v0, s[4:5]\n"
        flag = "global_store_dword v1, v0, s[6:7] sc1\n"
        self.differs(data + "-s_waitcnt vmcnt(0)\n" + flag, saying="fence")
        self.same(data + "-s_waitcnt vmcnt(0)\n" + flag, "--assume-no-fences", saying="no fences")
        self.same(data + "+s_waitcnt vmcnt(0)\n" + flag, both_ways=False)
        self.same(data + "-s_waitcnt vmcnt(0)\nv_mov_b32 v9, 0\n+s_waitcnt vmcnt(0)\n" + flag)
        self.differs(f"-{data}+{flag}s_waitcnt vmcnt(0)\n+{data}-{flag}", "--assume-no-alias",
                     saying="fence")
        self.differs(data + "s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 skip\n-s_waitcnt vmcnt(0)\n"
                     "skip:\n" + flag, saying="fence")
        self.differs(data + "-s_waitcnt vmcnt(0)\ns_barrier", "--assume-no-fences", saying="fence")
        plain = "global_load_dword v2, v1, s[6:7]\ns_waitcnt vmcnt(0)" + KEEP
        self.differs(data + "-s_waitcnt vmcnt(0)\n" + plain, saying="fence")
        self.same(data + "global_load_dword v3, v1, s[4:5]\n-s_waitcnt vmcnt(0)\n" + plain,
                  saying="not also a fence")
        look, load = "global_load_dword v3, v1, s[6:7] sc1\n", "global_load_dword v2, v1, s[4:5]\n"
        self.differs(f"+{load}{look}s_waitcnt vmcnt(0)\n-{load}s_waitcnt vmcnt(0)" + KEEP,
                     saying="fence")
        self.unproved(f"+{load}spin:\n{look}s_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 0, v3\n"
                      f"s_cbranch_vccnz spin\n"
                      f"-{load}s_waitcnt vmcnt(0)" + KEEP)
        self.unproved("+ds_read_b32 v2, v1 offset:4096\nspin:\nds_read_b32 v3, v1\n"
                      "s_waitcnt lgkmcnt(0)\n"
                      "v_cmp_eq_u32 vcc, 0, v3\ns_cbranch_vccnz spin\n"
                      "-ds_read_b32 v2, v1 offset:4096\n"
                      "s_waitcnt lgkmcnt(0)" + KEEP)

    def test_a_new_error_takes_the_proof_back(self):
        self.unproved("v_exp_f32 v3, v0\n-s_nop 0\nv_add_f32 v2, v3, v3" + KEEP, saying="new error")

    def test_what_follows_a_fragment_may_read_anything(self):
        self.same("+v_mov_b32 v2, 1\nv_mov_b32 v3, 1\n-v_mov_b32 v2, 1", whole=False)
        self.unproved("-v_mov_b32 v2, 1\n+v_mov_b32 v3, 1", whole=False)
        self.differs("global_load_dword v2, v1, s[4:5]\n-s_waitcnt vmcnt(0)", whole=False)

    def test_arguments_that_are_given(self):
        case = "-v_mul_lo_u32 v2, v0, s8\n+v_lshlrev_b32 v2, 6, v0" + KEEP
        self.differs(case)
        self.same(case, "--arg", "0x10=64", saying="that were given")

    def test_dual_issue(self):
        self.same("v_mov_b32 v4, s8\n-v_mul_f32 v2, v0, v1\n-v_add_nc_u32 v3, v1, v4\n"
                  "+v_dual_mul_f32 v2, v0, v1 :: v_dual_add_nc_u32 v3, v1, v4\n"
                  "global_store_b64 v1, v[2:3], s[6:7]",
                  chip="gfx1100")
        self.differs("v_mov_b32 v2, 0\n-v_mul_f32 v2, v0, v1\n-v_mov_b32 v3, v2\n"
                     "+v_dual_mul_f32 v2, v0, v1 :: v_dual_mov_b32 v3, v2\n"
                     "global_store_b64 v1, v[2:3], s[6:7]",
                     chip="gfx1100")


if __name__ == "__main__":
    unittest.main()
