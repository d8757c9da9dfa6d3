"""Registers past the allocation, registers that nothing wrote, and carries that are lost."""
import unittest

from marked import MarkedTest, kernel

PAST = " // expect: register-past-allocation\n"
UNWRITTEN = " // expect: unwritten-register\n"
LOST = " // expect: lost-carry\n"
# The arguments are in s[4:7]. s2 is the workgroup's id, and no later SGPR is set.
START = "s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
LOAD = "global_load_dword v2, v1, s[4:5]"


class LintTest(MarkedTest):
    def check(self, body, *flags, target="gfx942", **fields):
        with self.subTest(target=target, body=body):
            text = kernel(target, START + body + "\n.Lend:", **fields)
            return [found["severity"] for found in self.assert_marked(text, "lint", *flags)]


class Allocation(LintTest):
    def test_each_register_is_reported_at_its_first_use(self):
        self.check(f"v_mov_b32 v15, 0\nv_mov_b32 v16, 0{PAST}v_mov_b32 v1, v16\n"
                   f"v_mov_b32 v17, v16{PAST}")
        self.check(f"ds_read_b128 v[14:17], v0{PAST}v_mov_b32 v1, v17")
        self.check(f"v_accvgpr_write_b32 a0, 0{PAST}")
        self.check(f"v_accvgpr_write_b32 a7, 0\nv_accvgpr_write_b32 a8, 0{PAST}", next_free_vgpr=24)
        self.check(f"s_mov_b32 s31, 0\ns_mov_b32 s64, 0{PAST}")

    def test_the_hardware_rounds_up(self):
        self.check("v_mov_b32 v15, 0", next_free_vgpr=13)
        for target in ["gfx1030", "gfx1100", "gfx1201"]:
            self.check(f"s_mov_b32 s100, 0\nv_mov_b32 v15, 0\nv_mov_b32 v40, 0{PAST}",
                       target=target, next_free_vgpr=13)
        self.check(f"v_accvgpr_write_b32 a15, 0\nv_accvgpr_write_b32 a16, 0{PAST}", target="gfx908")

    def test_a_vgpr_that_is_an_agpr(self):
        alias, use = "v_mov_b32 v17, 0" + PAST, "v_accvgpr_read_b32 v1, a1\n"
        write = "v_accvgpr_write_b32 a1, 0\n"
        self.assertEqual(self.check(write + alias + use, next_free_vgpr=32), ["error"])
        self.assertEqual(self.check(alias + write + "v_mov_b32 v1, v17", next_free_vgpr=32),
                         ["error"])
        self.assertEqual(self.check(write + use + alias, next_free_vgpr=32), ["warning"])
        self.assertEqual(self.check(alias, next_free_vgpr=32), ["warning"])

    def test_code_that_cannot_run(self):
        self.check("s_branch .Lend\nv_mov_b32 v99, 0")


class Unwritten(LintTest):
    def test_what_it_may_decide(self):
        for use in [
            LOAD,
            "global_store_dword v0, v0, s[8:9]",
            "ds_read_b32 v2, v1",
            "s_load_dword s9, s[4:5], s8",
            "s_load_dword s9, s[2:3], 0",
            "s_mov_b32 s8, s4\ns_mov_b32 s9, s5\ns_mov_b32 s10, -1\n"
            "buffer_load_dword v2, v0, s[8:11], 0 offen",
            "buffer_load_dword v2, v0, s[4:7], s8 offen",
            "buffer_load_dword v0, s[4:7], 0 offen lds",
            "ds_read_addtid_b32 v1",
            "v_cmp_lt_f32 vcc, v0, v1\ns_cbranch_vccz .Lend",
            "s_cbranch_scc1 .Lend",
            "s_cbranch_vccz .Lend",
            "s_cmp_lt_u32 s8, s4\ns_cbranch_scc1 .Lend",
            "v_cmp_lt_u32 vcc, v0, v1\ns_cbranch_vccnz .Lend",
            "v_cmp_lt_u32 vcc, v0, v1\ns_and_saveexec_b64 s[8:9], vcc\ns_cbranch_execz .Lend",
        ]:
            self.check(use + UNWRITTEN)

    def test_how_it_may_get_there(self):
        for way in [
            "v_mov_b32 v1, s8",
            "v_lshl_add_u32 v1, v0, 2, s8",
            "v_mad_u32_u24 v1, v0, s8, 0",
            "v_mul_lo_u32 v1, v0, s8",
            "v_cvt_f32_u32 v1, s8\nv_rcp_iflag_f32 v1, v1\ns_nop 0\nv_cvt_u32_f32 v1, v1",
            "s_mul_i32 s9, s3, 0x100\nv_add_u32 v1, s9, v0",
            "v_readfirstlane_b32 s8, v5\nv_add_u32 v1, s8, v0",
            "v_accvgpr_write_b32 a0, v5\nv_accvgpr_read_b32 v1, a0",
            "v_writelane_b32 v5, s8, 3\nv_readlane_b32 s9, v5, 3\nv_mov_b32 v1, s9",
            "v_writelane_b32 v5, s4, 3\nv_readlane_b32 s9, v5, 4\nv_mov_b32 v1, s9",
            "s_mov_b32 s9, 4\n.Lloop:\nv_add_u32 v1, 4, v1\ns_sub_u32 s9, s9, 1\n"
            "s_cbranch_scc0 .Lloop",
        ]:
            self.check(f"{way}\n{LOAD}{UNWRITTEN}{LOAD}", next_free_vgpr=24)

    def test_ids_that_the_descriptor_does_not_ask_for(self):
        self.check(LOAD + UNWRITTEN, target="gfx906")
        self.check(LOAD, target="gfx906", system_vgpr_workitem_id=1)
        self.check(LOAD + UNWRITTEN, system_vgpr_workitem_id=1)
        self.check("v_mov_b32 v1, s3\n" + LOAD, system_sgpr_workgroup_id_y=1)

    def test_what_cannot_matter(self):
        for way in [
            "v_mov_b32 v5, v6\nglobal_store_dword v0, v5, s[4:5]\nv_mov_b32 v1, 0",
            "v_and_b32 v1, 0, v1",
            "v_xor_b32 v1, v1, v1",
            "v_writelane_b32 v5, s8, 3\nv_writelane_b32 v5, s6, 4\nv_readlane_b32 s9, v5, 4\n"
            "v_mov_b32 v1, s9",
            "v_cmp_eq_u32 vcc, s6, v0\nv_cndmask_b32 v1, v1, v0, vcc",
            "v_lshl_or_b32 v1, v1, 16, v0\nv_and_b32 v1, 0xffff, v1",
            "global_load_dword v1, v0, s[4:5]\ns_waitcnt vmcnt(0)",
        ]:
            self.check(f"{way}\n{LOAD}")

    def test_one_path_needs_strict(self):
        body = "s_cmp_eq_u32 s6, 0\ns_cbranch_scc1 .Ljoin\nv_mov_b32 v1, 0\n.Ljoin:\n" + LOAD
        self.check(body)
        self.assertEqual(self.check(body + UNWRITTEN, "--strict"), ["warning"])

    def test_a_forgotten_pointer_to_the_arguments(self):
        text = kernel("gfx942", "s_load_dword s4, s[0:1], 0" + UNWRITTEN,
                      user_sgpr_kernarg_segment_ptr=0)
        for source, severity in [(text, "error"), (text.split(".amdgpu_metadata")[0], "warning")]:
            found, = self.assert_marked(source, "lint")
            self.assertEqual(found["severity"], severity)
            self.assertIn("kernarg_segment_ptr 1", found["help"])

    def test_a_fragment_has_no_entry_state(self):
        self.assert_marked(LOAD, "lint", "--target", "gfx942")


class Carries(LintTest):
    def test_what_overwrites_scc(self):
        for between in ["s_cmp_eq_u32 s6, 0", "s_and_b32 s8, s6, 1", "s_lshl_b32 s8, s6, 1",
                        "s_add_u32 s8, s6, 1", "s_sub_i32 s8, s6, 1", "s_min_u32 s8, s6, 1",
                        "s_cmp_eq_u32 s6, 0\ns_cselect_b32 s8, 1, 2",
                        "s_add_u32 s6, s6, 8\ns_addc_u32 s7, s7, 0",
                        "s_cmp_eq_u32 s6, 0\ns_cbranch_scc1 .Lover\ns_nop 0\n.Lover:",
                        "s_cbranch_execz .Lover\ns_and_b32 s8, s6, 1\n.Lover:"]:
            self.assertEqual(
                self.check(f"s_add_u32 s4, s4, 64\n{between}\ns_addc_u32 s5, s5, 0{LOST}"),
                ["error"])

    def test_what_does_not(self):
        for between in ["", "s_mov_b32 s8, 1", "s_mul_i32 s8, s6, 3", "v_cmp_eq_u32 vcc, 0, v0",
                        "s_cselect_b32 s8, 1, 0\ns_and_b32 s9, s6, 1\ns_cmp_lg_u32 s8, 0"]:
            self.check(f"s_add_u32 s4, s4, 64\n{between}\ns_addc_u32 s5, s5, 0")

    def test_other_sums(self):
        self.check(f"s_sub_u32 s4, s4, s6\ns_cmp_eq_u32 s6, 0\ns_subb_u32 s5, s5, s7{LOST}")
        self.check(f"s_add_u32 s8, s4, 64\ns_cmp_eq_u32 s6, 0\ns_addc_u32 s9, 0, s5{LOST}")
        self.check("s_add_u32 s4, s4, 64\ns_add_u32 s6, s6, 64\n"
                   f"s_addc_u32 s5, s5, 0{LOST}s_addc_u32 s7, s7, 0")
        self.check("v_add_co_u32 v2, vcc, s4, v0\nv_mov_b32 v3, s5\nv_cmp_eq_u32 vcc, 0, v0\n"
                   f"v_addc_co_u32 v3, vcc, 0, v3, vcc{LOST}global_load_dword v4, v[2:3], off")
        self.check("v_add_co_u32 v2, s[8:9], v2, v0\nv_cmp_eq_u32 s[8:9], 0, v0\n"
                   f"v_addc_co_u32 v3, vcc, 0, v3, s[8:9]{LOST}")
        self.check("v_add_co_u32 v2, vcc_lo, v2, v0\nv_cmp_eq_u32 vcc_lo, 0, v0\n"
                   f"v_add_co_ci_u32 v3, vcc_lo, 0, v3, vcc_lo{LOST}", target="gfx1100")

    def test_a_barrier_that_elects_a_wave(self):
        self.check("s_add_co_u32 s4, s4, 64\ns_barrier_signal_isfirst -1\ns_barrier_wait -1\n"
                   f"s_add_co_ci_u32 s5, s5, 0{LOST}", target="gfx1201")

    def test_a_compare_that_is_added_on_purpose(self):
        self.check("s_cmp_eq_u32 s6, s7\ns_addc_u32 s5, s5, 0")
        self.check("s_add_u32 s8, s6, 1\ns_cmp_eq_u32 s6, s7\ns_addc_u32 s5, s5, 0")
        self.check("s_add_u32 s8, s6, 1\ns_bitcmp0_b32 s6, 21\ns_addc_u32 s9, s4, 0")
        self.check("s_add_u32 s5, s5, 1\ns_bitcmp0_b32 s4, 21\ns_addc_u32 s6, s6, 0")
        self.check("s_add_i32 s4, s4, 1\ns_cmp_eq_u32 s6, s7\ns_addc_u32 s5, s5, 0")
        self.check("s_add_u32 s4, s4, 1\ns_addc_u32 s5, s5, 0\ns_cmp_eq_u32 s6, s7\n"
                   "s_addc_u32 s5, s5, 0")
        self.check("s_add_u32 s4, s4, s6\ns_cmp_lt_u32 s4, s6\ns_addc_u32 s5, s5, s7")


if __name__ == "__main__":
    unittest.main()
