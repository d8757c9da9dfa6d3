"""Findings in compiled code name the source lines, through every inlined call."""
import json
import subprocess
import unittest

from command import ROOT, CommandTest
from samples import TARGET

FORMS = {"k.s": ["-S", "--cuda-device-only"], "linked.hsaco": ["--cuda-device-only"],
         "device.o": ["-c", "--cuda-device-only", "--no-gpu-bundle-output"]}
NESTED = """#include "sub dir/é.h"
extern "C" __attribute__((global)) void k(int *p) {
  p[0] = outer(p[1]);
  p[2] = outer(p[3]);
}
"""
NESTED_HEADER = """#define DEV __attribute__((device, always_inline)) inline
DEV int load(int a) { int r; asm volatile("ds_read_b32 %0, %1" : "=v"(r) : "v"(a)); return r; }
DEV int outer(int a) {
  return load(a);
}
"""


class InlinedCalls(CommandTest):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        for name in ["wrapped.hip", "inlined.hip", "prim.h"]:
            self.write(name, (ROOT / "tests/faults" / name).read_text())

    def compile(self, source, output, *flags):
        subprocess.run(["clang-22", "-x", "hip", "--offload-arch=gfx942:xnack-", "-nogpulib",
                        "-nogpuinc", "-O2", *(flags or ["-g"]), *FORMS[output], source, "-o",
                        output], cwd=self.folder, check=True)
        return self.folder / output

    def missing_waits(self, path):
        findings = self.json_expecting(1, "check", path, "--sort", "position")["findings"]
        return [finding for finding in findings if finding["rule"] == "missing-wait"]

    def chain(self, place):
        lines = [place["source"], *place["source"]["inlined_at"]]
        return [f'{each["file"]}:{each["line"]}'.removeprefix(f"{self.folder}/") for each in lines]

    def test_text_and_objects_give_the_same_chains(self):
        for output in FORMS:
            with self.subTest(output):
                path = self.compile("wrapped.hip", output)
                [found] = self.missing_waits(path)
                self.assertEqual(self.chain(found), ["prim.h:11", "wrapped.hip:13"])
                self.assertEqual(self.chain(found["producer"]), ["prim.h:6", "wrapped.hip:9"])
                self.assertEqual(self.chain(found["wait"]), ["prim.h:9", "wrapped.hip:12"])
                self.assertEqual(found["wait"]["source"]["inlined_at"][0]["column"], 5)
                self.assertIn("wrapped.hip:12", self.run_expecting(1, "check", path).stdout)

    def test_wrappers_in_the_same_file(self):
        [found] = self.missing_waits(self.compile("inlined.hip", "k.s"))
        self.assertEqual(self.chain(found["producer"]), ["inlined.hip:1", "inlined.hip:4"])

    def test_nested_calls_come_innermost_first(self):
        self.write("nested.hip", NESTED)
        self.write("sub dir/é.h", NESTED_HEADER)
        for output in ["k.s", "device.o"]:
            with self.subTest(output):
                found = self.missing_waits(self.compile("nested.hip", output, "-gline-tables-only"))
                self.assertEqual([self.chain(each["producer"]) for each in found],
                                 [["sub dir/é.h:2", "sub dir/é.h:4", f"nested.hip:{line}"]
                                  for line in [3, 4]])

    def sarif_places(self, path):
        result = self.run_expecting(1, "check", path.name, "--format", "sarif", cwd=self.folder)
        [found] = [each for each in json.loads(result.stdout)["runs"][0]["results"]
                   if each["ruleId"] == "missing-wait"]
        places = [each["physicalLocation"]
                  for each in found["locations"] + found["relatedLocations"]]
        return [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places]

    def test_sarif_points_at_the_callers(self):
        places = self.sarif_places(self.compile("wrapped.hip", "device.o"))
        self.assertEqual(places[:3], [("wrapped.hip", 13), ("wrapped.hip", 9), ("wrapped.hip", 12)])
        self.assertIn(("prim.h", 9), places)

    def test_sarif_gives_a_region_in_a_binary_with_no_lines(self):
        places = self.sarif_places(self.compile("wrapped.hip", "device.o", "-g0"))
        self.assertEqual(set(places), {("device.o", 1)})

    def test_a_call_with_no_line_is_passed_over(self):
        path = self.write("k.s", TARGET + """k:
            .file 1 "/py" "kernel.py"
            .file 2 "/lib" "standard.py"
            global_load_dword v1, v0, s[0:1]
            .loc 2 40 0 ; standard.py:40 @[ standard.py:0 @[ kernel.py:7 ] ]
            v_mov_b32 v2, v1
            s_endpgm""")
        [found] = self.missing_waits(path)
        self.assertEqual(self.chain(found), ["/lib/standard.py:40", "/py/kernel.py:7"])


if __name__ == "__main__":
    unittest.main()
