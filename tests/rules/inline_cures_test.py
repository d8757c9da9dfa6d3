"""Each cure that is given for inline assembly is made in the source, compiled and checked."""
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest, waitless

HEAD = """typedef float f4 __attribute__((ext_vector_type(4)));
extern "C" __attribute__((global)) void k(float *p, f4 *q, int n) {
  int i = __builtin_amdgcn_workitem_id_x();
"""

# AT_END and AT_START mark the ends of the asm statement, and TIE the place after it.
PRODUCERS = {
    "load": ("gfx942", 'float x; asm volatile("ds_read_b32 %0, %1 AT_END" : "=v"(x) : "v"(i)); TIE'
             " p[i] = x * x;"),
    "scalar load": ("gfx1201", 'int x; asm volatile("s_load_b32 %0, %1, 0 AT_END" : "=s"(x) : '
                    '"s"(p)); TIE p[i] = x + n;'),
    "matrix": ("gfx950", 'f4 x = q[i]; asm volatile("s_nop 1\\n v_mfma_f32_16x16x4_f32 %0, %1, %1,'
               ' %0 AT_END" : "+v"(x) : "v"(p[i])); TIE p[i] = x[0] + x[1] + n;'),
    "depctr": ("gfx1100", 'float x, y = p[i]; asm volatile("v_exp_f32 %0, %1 AT_END" : "=v"(x) : '
               '"v"(y)); TIE p[i] = x + 1;'),
    "v_nop": ("gfx1250", 'float x, y = p[i]; asm volatile("v_exp_f32 %0, %1 AT_END" : "=v"(x) : '
              '"v"(y)); TIE p[i] = x + 1;'),
}
CONSUMERS = {
    "dpp": ("gfx90a", 'float x, y = p[i] + 1; asm volatile("AT_START v_mov_b32_dpp %0, %1 row_shr:1'
            '" : "=v"(x) : "v"(y)); p[i] = x;'),
    "one statement": ("gfx90a", 'float x = p[i]; asm volatile("v_add_f32 %0, %0, %0\\n s_nop 0\\n'
                      ' AT_START v_mov_b32_dpp %0, %0 row_shr:1" : "+v"(x)); p[i] = x;'),
    "two statements": ("gfx942", 'float x, y; asm volatile("ds_read_b32 %0, %1" : "=v"(x) : "v"(i)'
                       '); asm volatile("AT_START v_add_f32 %0, %1, %1" : "=v"(y) : "v"(x)); '
                       "p[i] = y;"),
}


class InlineCures(CommandTest):
    form = ["-S"]

    def findings(self, target, source):
        assembly = self.folder / "k.s"
        subprocess.run(["clang-22", "-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc",
                        f"--offload-arch={target}", "-O3", *self.form, "-o", assembly,
                        self.write("k.hip", source)], check=True)
        report = self.parse(waitless("check", assembly, "--format", "json"))
        self.assertEqual(report["not_analysed"], [])
        return [found for found in report["findings"] if found["severity"] == "error"]

    def findings_with(self, target, body, **cures):
        for mark in ["AT_END", "AT_START", "TIE"]:
            body = body.replace(mark, cures.get(mark, ""))
        return self.findings(target, f"{HEAD}{body}\n}}\n")

    def test_a_producer_is_cured_in_its_statement_or_by_a_tied_one(self):
        for name, (target, body) in PRODUCERS.items():
            with self.subTest(name):
                advice = self.findings_with(target, body)[0]["help"]
                cure, tied = re.findall(r"`(.*?)`", advice)
                self.assertIn("end the asm statement", advice)
                self.assertEqual(self.findings_with(target, body, AT_END="\\n" + cure), [])
                self.assertEqual(self.findings_with(target, body, TIE=tied), [])

    def test_a_consumer_is_cured_in_its_statement(self):
        for name, (target, body) in CONSUMERS.items():
            with self.subTest(name):
                advice = self.findings_with(target, body)[0]["help"]
                cure, = re.findall(r"`(.*?)`", advice)
                self.assertIn("inside the same asm statement", advice)
                self.assertEqual(self.findings_with(target, body, AT_START=cure + "\\n"), [])

    def test_an_object_gets_a_cure_for_either_statement(self):
        self.form = ["-c", "-gline-tables-only"]
        for name, (target, body) in (PRODUCERS | CONSUMERS).items():
            with self.subTest(name):
                cure = re.findall(r"`(.*?)`", self.findings_with(target, body)[0]["help"])[1]
                cures = {"AT_END": "\\n" + cure, "AT_START": cure + "\\n"}
                self.assertEqual(self.findings_with(target, body, **cures), [])

    def test_a_bare_statement_is_no_cure(self):
        target, body = PRODUCERS["matrix"]
        found = self.findings_with(target, body, TIE='asm volatile("s_nop 15");')
        self.assertEqual([finding["rule"] for finding in found], ["mfma-result-valu"])

    def test_a_load_in_a_wrapper(self):
        source = (Path(__file__).parent / "inlined.hip").read_text()
        cure, tied = re.findall(r"`(.*?)`", self.findings("gfx942", source)[0]["help"])
        self.assertEqual(self.findings("gfx942", source.replace('%1"', f'%1\\n{cure}"')), [])
        tied = tied.replace("(x)", "(v)")
        self.assertEqual(self.findings("gfx942", source.replace("  p[1]", f"{tied} p[1]")), [])


if __name__ == "__main__":
    unittest.main()
