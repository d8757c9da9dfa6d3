"""--as-target: what the other chip lacks, its own rules, and what changes meaning there."""
import itertools
import re
import subprocess
import unittest

from command import CommandTest, waitless
from kernels import compiled_kernels
from marked import kernel

KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl k
.type k,@function
k:
  v_mfma_f32_16x16x8_xf32 v[8:11], v[0:1], v[2:3], 0
  v_mfma_f32_32x32x4_xf32 v[16:31], v[0:1], v[2:3], 0
  v_cvt_f32_fp8 v4, v5
  v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], 0
  s_nop 6
  v_mov_b32 v4, v12
  s_endpgm
.size k, .-k
"""
ON_GFX950 = [("not-on-target", "error"), ("not-on-target", "error"),
             ("changes-meaning", "warning"), ("mfma-result-valu", "error")]


class Ports(CommandTest):
    def report(self, path, chip, *flags):
        return self.parse(waitless("check", path, "--as-target", chip, "--format", "json", *flags))

    def findings(self, path, chip, *flags):
        report = self.report(path, chip, *flags)
        self.assertEqual(report["not_analysed"], [])
        for found in report["findings"]:
            self.assertEqual(found["target"].split(":")[0], chip)
        return sorted(report["findings"], key=lambda found: found["line"] or found["address"])

    def rules(self, path, chip, *flags):
        return [(found["rule"], found["severity"]) for found in self.findings(path, chip, *flags)]

    def test_text_macros_and_objects_agree(self):
        plain = self.write("k.s", KERNEL)
        self.run_expecting(0, "check", plain)
        macros = self.write("m.s", KERNEL.replace("  s_nop 6", ".rept 7\ns_nop 0\n.endr"))
        subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj",
                        plain, "-o", self.folder / "k.o"], check=True)
        for path in [plain, macros, self.folder / "k.o"]:
            with self.subTest(path.name):
                self.assertEqual(self.rules(path, "gfx950"), ON_GFX950)
                self.assertEqual(self.rules(path, "gfx942"), [])
        self.assertIn("FNUZ", self.findings(plain, "gfx950")[2]["message"])

    def test_each_missing_opcode_is_a_cause(self):
        causes = self.report(self.write("k.s", KERNEL), "gfx950")["causes"]
        self.assertEqual([cause["shape"] for cause in causes if cause["rule"] == "not-on-target"],
                         ["v_mfma_f32_16x16x8_xf32", "v_mfma_f32_32x32x4_xf32"])

    def test_fix_adds_the_other_chips_cures(self):
        path = self.write("k.s", re.sub(r".*xf32.*\n", "", KERNEL))
        fixed = self.run_expecting(0, "fix", "--as-target", "gfx950", path).stdout
        self.assertEqual(self.rules(self.write("fixed.s", fixed), "gfx950"), [ON_GFX950[2]])
        self.assertIn('"amdgcn-amd-amdhsa--gfx942"', fixed)
        self.run_expecting(1, "fix", "--as-target", "gfx950", self.write("k.s", KERNEL))

    def test_a_port_that_is_half_done(self):
        text = ('.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
                "v_mov_b32 v0, 0\nv_permlane32_swap_b32 v0, v1\n")
        self.assertEqual(self.rules(self.write("k.s", text), "gfx950"),
                         [("vgpr-permlane", "error")])

    def test_a_cure_that_only_the_other_chip_can_spell(self):
        path = self.write("k.s", "global_load_b32 v1, v0, s[0:1]\nv_mov_b32 v2, v1\n")
        for flags in [["--target", "gfx1100"], []]:
            fixed = self.run_expecting(0, "fix", "--as-target", "gfx1201", *flags, path).stdout
            self.assertIn("s_wait_loadcnt 0x0", fixed)

    def test_operands_and_meanings(self):
        for old, new, line, rule, words in [
            ("gfx90a", "gfx942", "global_load_dword v0, v[2:3], off glc", "not-on-target", "sc0"),
            ("gfx942", "gfx90a", "global_load_dword v0, v[2:3], off sc1", "not-on-target", "sc1"),
            ("gfx908", "gfx90a", "ds_read_b64 v[1:2], v0", "not-on-target", "even register"),
            ("gfx900", "gfx1100", "s_waitcnt 0xc07f", "changes-meaning", "another wait"),
            ("gfx900", "gfx1030", "ds_nop\nglobal_store_dword v[0:1], v2, off", "changes-meaning",
             "vscnt"),
            ("gfx1030", "gfx906", "v_nop", "changes-meaning", "32 lanes"),
        ]:
            with self.subTest(line):
                found, = self.findings(self.write("k.s", line + "\n"), new, "--target", old)
                self.assertEqual(found["rule"], rule)
                self.assertIn(words, found["message"])

    def test_where_the_workgroups_id_arrives(self):
        found, = self.findings(self.write("k.s", kernel("gfx1100", "v_nop")), "gfx1201")
        self.assertIn("ttmp9", found["message"])

    def test_any_family_can_be_read_as_any_other(self):
        files = [file for file in compiled_kernels() if file.name == "own-atomics.s"]
        chips = ["gfx803", "gfx950", "gfx1010", "gfx1100", "gfx1250"]
        for chip, file in itertools.product(chips, files[::3]):
            with self.subTest(chip=chip, file=str(file)):
                self.assertGreater(self.report(file, chip)["summary"]["functions"], 0)


if __name__ == "__main__":
    unittest.main()
