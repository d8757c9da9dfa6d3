"""The compiler's output for our own kernels raises no false alarm on any family."""
import unittest

from command import CommandTest
from kernels import compiled_kernels

# True faults in what LLVM 22 emits: docs/llvm.md explains them.
COMPILER_FAULTS = {
    ("gfx1250-expert/own-async.s", "expert-memory-source"),
    ("gfx1250-expert/own-async.s", "expert-valu-result"),
    ("gfx1250-expert/own-wmma.s", "expert-valu-source"),
}


class CleanTest(CommandTest):
    def test_no_false_error_and_nothing_unanalysed(self):
        files = compiled_kernels()
        for options in ([], ["--all-paths"]):
            with self.subTest(options=options):
                report = self.json_expecting(1, "check", *options, *files)
                errors = {
                    ("/".join(finding["file"].split("/")[-2:]), finding["rule"])
                    for finding in report["findings"] if finding["severity"] == "error"
                }
                self.assertEqual(errors, COMPILER_FAULTS)
                self.assertEqual(report["not_analysed"], [])
                self.assertEqual(report["summary"]["files"], len(files))

    def test_the_kernels_hold_what_they_are_there_for(self):
        text = "".join(file.read_text() for file in compiled_kernels())
        for part in """atomic_cmpswap ds_add_rtn buffer_wbl2 global_inv s_swappc s_setpc flat_load
                scratch_store v_movrels s_set_gpr_idx_on d16_hi v_mfma v_smfmac v_wmma
                v_dot2 row_shr ds_bpermute global_load_lds async_to_lds tensor_load image_sample
                mrt0 pos0 ;;#ASMSTART s_wait_xcnt vm_vsrc s_sendmsg_rtn""".split():
            with self.subTest(part=part):
                self.assertTrue(part in text)


if __name__ == "__main__":
    unittest.main()
