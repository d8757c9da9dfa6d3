"""Chips and encodings that LLVM 22 does not have."""
import unittest

from command import CommandTest
from forms import assemble, kernel

LOAD = "global_load_b32 v{}, v[100:101], off\n"


class NewChips(CommandTest):
    def registers(self, status, content, *options):
        report = self.json_expecting(status, "check", self.write("input", content), *options)
        return [found["registers"] for found in report["findings"]
                if found["rule"] == "missing-wait"]

    def test_each_is_read_as_text_through_llvm_and_as_an_object(self):
        body = LOAD.format(1) + "v_mov_b32 v2, v1\ns_endpgm\n"
        for chip, like, machine in [
                ("gfx1154", "gfx1153", 0x57), ("gfx1170", "gfx1153", 0x5d),
                ("gfx1171", "gfx1153", 0x5e), ("gfx1172", "gfx1153", 0x5c),
                ("gfx11-7-generic", "gfx1153", 0x62), ("gfx1250-strict", "gfx1250", 0xeb),
                ("gfx12-5-generic", "gfx1250", 0x5b)]:
            text = f'.amdgcn_target "amdgcn-amd-amdhsa--{chip}"\nk:\n{body}'
            data = bytearray(assemble("k:\n" + body, like))
            data[48] = machine
            for content in [text, text + ".macro M\n.endm\n", bytes(data)]:
                with self.subTest(chip):
                    report = self.json_expecting(1, "check", self.write("input", content))
                    self.assertEqual(report["findings"][0]["target"], chip)

    def test_gfx1170_has_the_matrix_instructions_of_gfx12(self):
        narrow = "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]\ns_endpgm"
        wide = "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]\ns_endpgm"
        self.assertEqual(self.registers(1, LOAD.format(7) + narrow, "--target", "gfx1170"), ["v7"])
        self.registers(3, wide, "--target", "gfx1170")
        self.registers(3, narrow, "--target", "gfx1154")

    def test_the_operands_of_gfx1251s_own_instructions(self):
        for instruction, last in [
                *((f"v_pk_{name} v[0:3], v[4:7], v[8:11]", 11) for name in
                  "add_f64 mul_f64 max_num_f64 min_num_f64 add_nc_u64 sub_nc_u64".split()),
                ("v_pk_fma_f64 v[0:3], v[4:7], v[8:11], v[12:15] neg_lo:[1,0,0]", 15),
                ("v_pk_lshl_add_u64 v[0:3], v[4:7], v[12:13], v[8:11]", 13),
                ("v_wmma_f64_16x16x4_f64 v[8:23], v[0:3], v[4:7], v[8:23]", 23)]:
            with self.subTest(instruction):
                text = LOAD.format(last) + instruction + "\ns_endpgm"
                self.assertEqual(self.registers(1, text, "--target", "gfx1251"), [f"v{last}"])
                self.registers(0, LOAD.format(last + 1) + instruction, "--target", "gfx1251")
                self.registers(3, text, "--target", "gfx1250")

    def test_gfx1250_words_whose_unused_fields_are_zero(self):
        for words, expected in [
                ("0xd0310000, 0x00000000, 0x7c7c2824", "tensor_load_to_lds s[36:39], s[40:47]"),
                ("0xd0314000, 0x00000000, 0x7c7c2824", "tensor_store_from_lds s[36:39], s[40:47]"),
                ("0xcc880064, 0x1a021108", "v_wmma_f32_32x16x128_f4 v[100:115], v[8:23], v[8:15]"),
                ("0xcc350000, 0x00038901, 0xcc330004, 0x04128908", "v_wmma_scale_f32_16x16x128")]:
            body = f"s_load_b32 s40, s[0:1], 0\n{LOAD.format(9)}.long {words}\ns_endpgm"
            path = self.write("k.o", assemble(kernel("k", body), "gfx1250").replace(b".kd", b".kx"))
            findings = self.json_expecting(1, "check", path)["findings"]
            self.assertIn(expected, " ".join(found["instruction"] for found in findings))


if __name__ == "__main__":
    unittest.main()
