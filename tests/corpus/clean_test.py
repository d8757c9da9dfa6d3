"""The compiler's output for our own kernels is correct, and must be found so on every family."""
import unittest

from command import CommandTest
from kernels import compiled_kernels


class CleanTest(CommandTest):
    def test_no_error_and_nothing_unanalysed(self):
        files = compiled_kernels()
        for options in ([], ["--all-paths"]):
            with self.subTest(options=options):
                report = self.json_expecting(0, "check", *options, *files)
                self.assertEqual(report["not_analysed"], [])
                self.assertEqual(report["summary"]["errors"], 0)
                self.assertEqual(report["summary"]["files"], len(files))

    def test_the_kernels_hold_what_they_are_there_for(self):
        text = "".join(file.read_text() for file in compiled_kernels())
        for part in """atomic_cmpswap ds_add_rtn buffer_wbl2 global_inv s_swappc s_setpc flat_load
                scratch_store v_movrels s_movrels s_set_gpr_idx_on d16_hi v_mfma v_smfmac v_wmma
                v_dot2 row_shr ds_bpermute global_load_lds async_to_lds tensor_load image_sample
                mrt0 pos0 ;;#ASMSTART s_wait_xcnt vm_vsrc s_sendmsg_rtn""".split():
            with self.subTest(part=part):
                self.assertTrue(part in text)


if __name__ == "__main__":
    unittest.main()
