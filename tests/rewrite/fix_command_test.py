"""`waitless fix` as a user runs it: destinations, statuses, patches and refusals."""
import os
import random
import resource
import stat
import subprocess
import unittest

from command import ROOT, CommandTest, waitless
from kernels import compiled_kernels

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
BROKEN = TARGET + "k:\n  ds_read_b32 v0, v9\n  v_mov_b32 v1, v0 ; use\n  s_endpgm\n"
REPAIRED = BROKEN.replace("  v_mov", "  s_waitcnt lgkmcnt(0)\n  v_mov")
MACROS = TARGET + """.macro copy to
  ds_read_b32 v0, v9
  v_mov_b32 \\to, v0
.endm
k:
  copy v1
  s_endpgm
"""


def assemble(path, chip, *options):
    output = path.with_suffix(".o")
    system = "amdpal" if "-amdpal-" in path.read_text() else "amdhsa"
    subprocess.run(["llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={chip}", "-filetype=obj",
                    *options, path, "-o", output], check=True)
    return output


class Destinations(CommandTest):
    def test_writes_the_text_to_standard_output_and_the_summary_to_standard_error(self):
        path = self.write("k.s", BROKEN)
        result = self.run_expecting(0, "fix", path)
        self.assertEqual(result.stdout, REPAIRED)
        self.assertIn("k.s:4: added `s_waitcnt lgkmcnt(0)` before this line", result.stderr)
        self.assertIn("from line 3", result.stderr)
        self.assertEqual(path.read_text(), BROKEN)

    def test_reads_standard_input_and_writes_a_file(self):
        output = self.folder / "out.s"
        self.assertEqual(self.run_expecting(0, "fix", "-", "-o", output, input=BROKEN).stdout, "")
        self.assertEqual(output.read_text(), REPAIRED)

    def test_in_place_keeps_the_mode_and_follows_a_link(self):
        path = self.write("k.s", BROKEN)
        path.chmod(0o640)
        link = self.folder / "link.s"
        link.symlink_to(path)
        self.run_expecting(0, "fix", "--in-place", link)
        self.assertEqual(path.read_text(), REPAIRED)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)
        self.assertTrue(link.is_symlink())

    def test_in_place_does_not_touch_a_clean_file(self):
        path = self.write("k.s", REPAIRED)
        os.utime(path, (0, 0))
        self.run_expecting(0, "fix", "--in-place", path)
        self.assertEqual(path.stat().st_mtime, 0)

    def test_in_place_refuses_a_pipe(self):
        result = self.run_expecting(2, "fix", "--in-place", "/dev/stdin", input=BROKEN)
        self.assertIn("needs a file", result.stderr)

    def test_a_full_disk_and_a_closed_pipe_are_failures(self):
        path = self.write("k.s", BROKEN)
        self.assertIn("No space", self.run_expecting(2, "fix", path, "-o", "/dev/full").stderr)
        reader, writer = os.pipe()
        os.close(reader)
        result = self.run_expecting(2, "fix", path, preexec_fn=lambda: os.dup2(writer, 1))
        os.close(writer)
        self.assertIn("Broken pipe", result.stderr)

    def test_a_failed_write_leaves_the_original(self):
        path = self.write("k.s", BROKEN)
        self.run_expecting(2, "fix", "--in-place", path,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)))
        self.assertEqual(path.read_text(), BROKEN)
        self.assertEqual(list(self.folder.iterdir()), [path])

    def test_options_that_conflict_are_refused(self):
        path = self.write("k.s", BROKEN)
        for arguments in (["--in-place", "--diff", path], ["--in-place", "-o", "x.s", path],
                          ["--in-place", "-"], ["--assume-no-fences", path],
                          ["--diff", "-o", path, path], ["--kernel", "other", path]):
            with self.subTest(arguments):
                self.assertEqual(self.run_expecting(2, "fix", *arguments, input="").stdout, "")
        self.assertEqual(path.read_text(), BROKEN)

    def test_only_selected_kernels_change(self):
        other = BROKEN.replace(TARGET, "").replace("k:", "other:")
        result = self.run_expecting(0, "fix", "--kernel", "k", self.write("k.s", BROKEN + other))
        self.assertEqual(result.stdout, REPAIRED + other)

    def test_a_long_summary_is_counted_unless_verbose(self):
        path = self.write("k.s", TARGET + "ds_read_b32 v0, v9\nv_mov_b32 v1, v0\n" * 30)
        self.assertIn("10 more where a wait was missing", self.run_expecting(0, "fix", path).stderr)
        self.assertEqual(self.run_expecting(0, "fix", "-v", path).stderr.count("added `"), 30)


class Patches(CommandTest):
    def assert_patch_applies(self, name, content, *options):
        path = self.write(name, content)
        run = {"cwd": self.folder, "encoding": None}
        expected = self.run_expecting(0, "fix", *options, name, **run).stdout
        patch = self.run_expecting(0, "fix", "--diff", *options, name, **run).stdout
        self.assertEqual(patch == b"", expected == path.read_bytes())
        if patch:
            subprocess.run(["patch", "-p0", "--quiet", "--binary", "--fuzz=0"], input=patch,
                           cwd=self.folder, check=True)
        self.assertEqual(path.read_bytes(), expected)

    def test_random_layouts(self):
        lines = ["ds_read_b32 v0, v9", "v_mov_b32 v1, v0", "L{}: v_mov_b32 v1, v0 ; x", "", "; x",
                 "s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0) ; x", "s_nop 3"]
        lines += ["s_mov_b32 s0, 0"] * 6
        for seed in range(40):
            choices = random.Random(seed)
            body = [choices.choice(lines).format(n) for n in range(choices.randrange(40))]
            ending = choices.choice(["\n", "\r\n"])
            text = ending.join(body + ["v_mov_b32 v2, v0"]) + choices.choice([ending, ""])
            with self.subTest(seed):
                self.assert_patch_applies("k.s", text, "--tighten", "--target", "gfx942")

    def test_awkward_names(self):
        for name in ("two words.s", "dir/k.s", 'tab\tand".s'):
            with self.subTest(name):
                self.assert_patch_applies(name, BROKEN)

    def test_an_expansion(self):
        self.assert_patch_applies("k.s", MACROS, "--expand")


class Refusals(CommandTest):
    def test_a_wait_inside_a_macro_is_named_and_expand_is_offered(self):
        path = self.write("k.s", MACROS)
        result = self.run_expecting(1, "fix", path)
        self.assertEqual(result.stdout, MACROS)
        self.assertIn("k.s:7: cannot add `s_waitcnt lgkmcnt(0)`: it belongs inside a macro",
                      result.stderr)
        self.assertIn("--expand", result.stderr)

        output = self.folder / "expanded.s"
        self.run_expecting(0, "fix", "--expand", path, "-o", output)
        self.assertRegex(output.read_text(), r"ds_read_b32 v0, v9\s+s_waitcnt lgkmcnt\(0\)\s+v_mov")
        assemble(output, "gfx942")
        again = self.run_expecting(0, "fix", "--expand", output)
        self.assertEqual(again.stdout, output.read_text())

    def test_an_expansion_that_still_needs_the_assembler_is_settled(self):
        jump = ("n = 1\ns_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 12\ns_addc_u32 s1, s1, 0\n"
                "s_setpc_b64 s[0:1]\n  copy v1")
        path = self.write("k.s", MACROS.replace("  copy v1", jump))
        once = self.run_expecting(0, "fix", "--expand", path).stdout
        self.assertEqual(self.run_expecting(0, "fix", "--expand", "-", input=once).stdout, once)

    def test_an_included_file_is_not_edited(self):
        included = self.write("body.inc", "ds_read_b32 v0, v9\nv_mov_b32 v1, v0\n")
        text = TARGET + 'k:\n.include "body.inc"\nds_read_b32 v2, v9\nv_mov_b32 v3, v2\ns_endpgm\n'
        result = self.run_expecting(1, "fix", self.write("k.s", text))
        self.assertIn("body.inc:2: cannot add", result.stderr)
        self.assertEqual(result.stdout, text.replace("v_mov", "s_waitcnt lgkmcnt(0)\nv_mov"))
        self.assertNotIn("s_waitcnt", included.read_text())

    def test_a_distance_across_padding_is_not_broken(self):
        text = TARGET + ("k:\nds_read_b32 v0, v9\ns_cbranch_scc0 5\nv_mov_b32 v1, v0\n.p2align 5\n"
                         "v_mov_b32 v2, 0\nv_mov_b32 v3, 0\ns_endpgm\n")
        result = self.run_expecting(1, "fix", self.write("k.s", text))
        self.assertEqual(result.stdout, text)
        self.assertIn("would move the target of a numeric branch", result.stderr)

    def test_without_llvm_a_code_object_is_left_alone(self):
        code_object = assemble(self.write("k.s", BROKEN), "gfx942")
        before = code_object.read_bytes()
        result = self.run_expecting(2, "fix", "--in-place", code_object,
                                    env={**os.environ, "WAITLESS_LLVM": "/nowhere"})
        self.assertIn("needs LLVM", result.stderr)
        self.assertEqual(code_object.read_bytes(), before)

    def test_a_file_without_code_is_not_called_fixed(self):
        self.run_expecting(3, "fix", "--target", "gfx942", self.write("k.s", "; nothing\n"))


class RealInputs(CommandTest):
    def test_good_cases_stay_and_bad_ones_come_out_clean(self):
        cases = sorted((ROOT / "tests" / "cases").glob("*.s"))
        self.assertTrue(cases)
        for case in cases:
            text = case.read_text()
            flags = [word for line in text.splitlines() if line.startswith("// flags:")
                     for word in line.split()[2:]]
            with self.subTest(case.name):
                result = self.run_expecting(0, "fix", *flags, case)
                has_errors = waitless("check", *flags, case).returncode == 1
                self.assertEqual(result.stdout != text, has_errors)

    def test_compiled_kernels_assemble_once_refilled_and_tightened(self):
        for kernel in compiled_kernels()[::5]:
            lines = kernel.read_text().splitlines(True)
            kept = [line for line in lines if not line.lstrip().startswith(("s_wait", "s_nop"))]
            path = self.write("k.s", "".join(kept))
            with self.subTest(str(kernel)):
                self.run_expecting(0, "fix", "--tighten", "--in-place", path)
                wave64 = ["-mattr=+wavefrontsize64"] if "wave64" in kernel.parent.name else []
                assemble(path, kernel.parent.name.split("-")[0], *wave64)


if __name__ == "__main__":
    unittest.main()
