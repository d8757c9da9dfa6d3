"""The pre-commit hook, which is given every assembly file that a commit touches."""
import re
import unittest

from command import ROOT, CommandTest

GPU = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n'
OTHERS = {
    "empty.s": "",
    "macros.s": ".macro load reg\nglobal_load_dword \\reg, v[0:1], off\n.endm\n.set TILE, 64\n",
    "x86.s": ".text\n.globl f\nf:\n\tmovl %edi, %eax\n\tret\n",
    "preprocessed.S": "#include <asm.h>\nENTRY(f)\n\tmov x0, x1\n\tret\n",
    "nasm.asm": "section .text\nglobal f\n%define N 4\nf:\n    mov eax, N\n    ret\n",
    "x86_macros.s": ".macro zero reg\nxorl \\reg, \\reg\n.endm\nf: zero %eax\nret\n",
}


class Hook(CommandTest):
    def run_hook(self, status, files, *options):
        hook = (ROOT / ".pre-commit-hooks.yaml").read_text()
        self.assertTrue(all(re.search(re.search(r"files: (.*)", hook)[1], name) for name in files))
        arguments = re.search(r"entry: waitless (.*)", hook)[1].split()
        paths = [self.write(name, text) for name, text in files.items()]
        return self.run_expecting(status, *arguments, *options, *paths)

    def test_files_with_no_gpu_code_pass(self):
        for name, text in OTHERS.items():
            for options in ((), ("--target", "gfx942")):
                with self.subTest(name=name, options=options):
                    self.assertIn("skipped", self.run_hook(0, {name: text}, *options).stderr)

    def test_they_hide_no_fault(self):
        faulty = GPU + "s_load_dword s2, s[0:1], 0\ns_mov_b32 s3, s2\ns_endpgm\n"
        self.run_hook(1, {**OTHERS, "k.s": faulty})

    def test_gpu_code_that_cannot_be_checked_is_not_skipped(self):
        self.run_hook(2, {"no_target.s": "s_endpgm\n"})
        self.run_hook(3, {"k.S": GPU + "#define N 0\ns_nop N\ns_endpgm\n"})
        self.run_hook(3, {"typo.s": GPU + "s_endpgn\n"})


if __name__ == "__main__":
    unittest.main()
