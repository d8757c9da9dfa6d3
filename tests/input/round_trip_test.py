"""`waitless disassemble`, and `waitless fix` of code objects. LLVM's tools are the judges."""
import os
import pty
import re
import struct
import sys
import unittest

from command import ROOT, CommandTest
from forms import FAULT, assemble, bundle, compress, host_object, kernel, link, tool
from kernels import compiled_kernels

sys.path.insert(0, str(ROOT / "bench"))
from elf_parts import sections, symbols  # noqa: E402

REPAIRED = FAULT.replace("\nv_mov", "\ns_waitcnt vmcnt(0)\nv_mov")
METADATA = """.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64,
     .sgpr_count: 40, .vgpr_count: 8, .max_flat_workgroup_size: 64,
     .args: [{.name: !str 'n', .type_name: "it's: *", .offset: 0, .size: 8, .value_kind: by_value}]}
.end_amdgpu_metadata
"""


def address(register, label, kind="rel32"):
    low, high = f"s{register}", f"s{register + 1}"
    return (f"s_getpc_b64 s[{register}:{register + 1}]\n"
            f"s_add_u32 {low}, {low}, {label}@{kind}@lo+4\n"
            f"s_addc_u32 {high}, {high}, {label}@{kind}@hi+12\n")


def distance(register, label):
    """As kernel generators spell it."""
    return (f"s_getpc_b64 s[{register}:{register + 1}]\n.Lfrom_{label}:\n"
            f"s_add_i32 s20, {label}-.Lfrom_{label}-4, 4\n"
            f"s_add_u32 s{register}, s{register}, s20\n"
            f"s_addc_u32 s{register + 1}, s{register + 1}, 0\ns_mov_b32 s20, 0\n")


def program(load):
    """Each kind of address, with a load between its two ends wherever it can be."""
    body = ("v_mov_b32 v0, 0\nv_mov_b32 v1, 0\n"
            + address(4, "constants") + address(6, "counter", "gotpcrel32") + address(8, "helper")
            + distance(10, "near_table") + distance(12, "far") + "s_setpc_b64 s[12:13]\n"
            + "again:\n" + load + "far:\n" + load + "s_cmp_eq_u32 s0, 0\ns_cbranch_scc0 again\n"
            + "s_load_dword s1, s[10:11], 0\ns_load_dword s2, s[4:5], 4\ns_waitcnt lgkmcnt(0)\n"
            + "v_add_u32 v3, s1, v3\nv_add_u32 v3, s2, v3\nglobal_store_dword v[0:1], v3, off\n"
            + "s_swappc_b64 s[30:31], s[8:9]\ns_endpgm\n.size k, .-k\n")
    return (kernel("k", body)
            + ".globl near_table\n.protected near_table\n.type near_table,@object\n"
            + "near_table: .long 7, 8\n.size near_table, 8\n"
            + ".p2align 2\n.type helper,@function\nhelper:\ns_waitcnt 0\n" + load
            + "s_setpc_b64 s[30:31]\n.size helper, .-helper\n"
            + kernel("second", "s_endpgm\n.size second, 4")
            + ".rodata\nconstants: .long 1, 2, 3\n"
            + ".data\n.p2align 3\n.globl counter\n.type counter,@object\ncounter: .quad 5\n"
            + ".size counter, 8\npointers: .quad helper, constants+4\n"
            + ".bss\n.globl room\nroom: .zero 24\n" + METADATA)


def relocations(path):
    return re.findall(r"R_AMDGPU.*", tool("llvm-readelf", "-r", path).decode())


class Objects(CommandTest):
    def build(self, text, chip="gfx900", *flags, name="k", linking=()):
        relocatable = self.write(f"{name}.o", assemble(text, chip, *flags))
        return relocatable if linking is None else link(relocatable, *linking)

    def fix(self, status, path, *options):
        output = self.folder / "fixed.bin"
        output.unlink(missing_ok=True)
        return output, self.run_expecting(status, "fix", path, "-o", output, *options).stderr

    def assert_refused(self, path, cause):
        output, messages = self.fix(2, path)
        self.assertIn(cause, messages)
        self.assertFalse(output.exists())

    def assert_same_contents(self, made, expected, names=(".text", ".rodata", ".note", ".data")):
        for name in names:
            self.assertEqual(sections(made).get(name), sections(expected).get(name), name)
        self.assertEqual(symbols(made), symbols(expected))
        self.assertEqual(made[:24] + made[48:52], expected[:24] + expected[48:52])

    def round_trip(self, path):
        """By the commands at the top of the source."""
        source = self.run_expecting(0, "disassemble", path).stdout
        flags = re.search(r"llvm-mc (.*) k\.s", source)[1].split()
        again = self.write("again.o", tool("llvm-mc", *flags, input=source.encode()))
        again = link(again) if "ld.lld" in source else again
        self.assert_same_contents(again.read_bytes(), path.read_bytes())
        return source


class Disassemble(Objects):
    def test_compiled_kernels_of_each_family(self):
        for path in compiled_kernels():
            if path.stem == "own-calls":
                with self.subTest(path):
                    text = path.read_text().replace(".hidden\telsewhere",
                                                    ".set elsewhere, load_scaled")
                    chip = re.search(r'amdhsa--(\w+)', text)[1]
                    wide = ["-mattr=+wavefrontsize64"] if "wave64" in path.parent.name else []
                    source = self.round_trip(self.build(text, chip, *wide))
                    self.assertIn(".amdhsa_kernel calls", source)
                    self.assertIn(".amdgpu_metadata", source)

    def test_addresses_become_labels(self):
        for linking in ((), None):
            source = self.round_trip(self.build(program(FAULT), linking=linking))
            for line in ("s_cbranch_scc0 again", "constants@rel32@lo+4",
                         "counter@gotpcrel32@hi+12", ".quad helper", ".name: !str n"):
                self.assertIn(line, source)

    def test_the_source_has_the_findings_of_the_object(self):
        source = self.write("k.s", self.round_trip(self.build(program(FAULT))))
        findings = self.json_expecting(1, "check", source)["findings"]
        self.assertEqual([found["function"] for found in findings], ["k", "k", "helper"])

    def test_an_encoding_that_llvm_would_not_choose_stays_as_words(self):
        source = self.round_trip(self.build(kernel("k", ".long 0xbf8c00ff\ns_endpgm")))
        self.assertRegex(source, r"\.long 0xbf8c00ff ; s_waitcnt vmcnt")

    def test_a_function_that_does_not_decode_stays_as_words(self):
        path = self.build(kernel("k", ".long 0xffffffff\ns_endpgm"))
        result = self.run_expecting(3, "disassemble", path)
        self.assertIn("`k` is written as words", result.stderr)
        self.assertIn("0xffffffff", result.stdout)

    def test_one_object_of_a_bundle_must_be_chosen(self):
        text = kernel("k", "s_endpgm")
        path = self.write("k.hipfb", bundle({c: assemble(text, c) for c in ("gfx900", "gfx906")}))
        self.assertIn("--target", self.run_expecting(2, "disassemble", path).stderr)
        chosen = self.run_expecting(0, "disassemble", "--target", "gfx906", path)
        self.assertIn('"amdgcn-amd-amdhsa--gfx906"', chosen.stdout)

    def test_the_input_is_not_replaced(self):
        path = self.build(kernel("k", "s_endpgm"))
        before = path.read_bytes()
        self.run_expecting(2, "disassemble", path, "-o", path)
        self.assertEqual(path.read_bytes(), before)

    def test_text_is_refused(self):
        path = self.write("k.s", "s_endpgm")
        result = self.run_expecting(2, "disassemble", "--target", "gfx900", path)
        self.assertIn("text already", result.stderr)


class Fix(Objects):
    def test_the_result_is_what_the_repaired_source_would_have_made(self):
        for version, linking in ((4, ()), (5, None), (6, ("--strip-all",))):
            with self.subTest(version=version, linking=linking):
                flag = f"--amdhsa-code-object-version={version}"
                path = self.build(program(FAULT), "gfx900", flag, linking=linking)
                expected = self.build(program(REPAIRED), "gfx900", flag, name="e", linking=linking)
                output, summary = self.fix(0, path)
                self.assert_same_contents(output.read_bytes(), expected.read_bytes())
                self.assertEqual(relocations(output), relocations(expected))
                self.assertIn("3 instructions added", summary)
                self.run_expecting(0, "diff", path, output)

    def test_the_summary_gives_the_addresses_of_check(self):
        path = self.build(kernel("k", "v_mov_b32 v0, 0\nv_mov_b32 v1, 0\n" + FAULT + "s_endpgm"))
        found = self.json_expecting(1, "check", path)["findings"][0]["address"]
        self.assertIn(f"k.co:{found:#x}: added `s_waitcnt vmcnt(0)` before this instruction: a "
                      f"wait was missing (missing-wait, from {found - 8:#x})", self.fix(0, path)[1])
        patch = self.run_expecting(0, "fix", "--diff", path).stdout
        self.assertIn("\n+\ts_waitcnt vmcnt(0)\n", patch)

    def test_a_clean_object_is_copied_whatever_it_holds(self):
        path = self.build(program(REPAIRED), "gfx900", "-g")
        self.assertEqual(self.fix(0, path)[0].read_bytes(), path.read_bytes())

    def test_in_place_and_again(self):
        path = self.build(program(FAULT))
        self.run_expecting(0, "fix", "-i", path)
        self.run_expecting(0, "check", path)
        self.assertEqual(self.fix(0, path)[0].read_bytes(), path.read_bytes())

    def test_only_selected_functions_are_edited(self):
        output, _ = self.fix(0, self.build(program(FAULT)), "--kernel", "helper")
        findings = self.json_expecting(1, "check", output)["findings"]
        self.assertEqual([found["function"] for found in findings], ["k", "k"])

    def test_tightening(self):
        body = "v_mov_b32 v0, 0\nv_mov_b32 v1, 0\n" + REPAIRED + "{}s_endpgm"
        output, _ = self.fix(0, self.build(kernel("k", body.format("s_waitcnt vmcnt(0)\n"))),
                             "--tighten")
        expected = self.build(kernel("k", body.format("")), name="e")
        self.assert_same_contents(output.read_bytes(), expected.read_bytes())

    def test_a_chip_and_a_version_that_llvm_no_longer_writes(self):
        gfx941, version3 = 0x4b, 1
        text = kernel("k", "v_mov_b32 v1, 0\n" + FAULT + "s_endpgm", ".amdhsa_accum_offset 8")
        data = bytearray(self.build(text, "gfx942").read_bytes())
        data[8] = version3
        struct.pack_into("<I", data, 48, gfx941)
        fixed = self.fix(0, self.write("old.co", bytes(data)))[0].read_bytes()
        self.assertEqual((fixed[8], fixed[48:52]), (version3, data[48:52]))
        self.assertEqual(len(sections(fixed)[".text"]), len(sections(data)[".text"]) + 4)

    def test_the_entry_for_preloaded_arguments_stays_at_byte_256(self):
        def build(waits, room, name):
            fields = (".amdhsa_accum_offset 8\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                      ".amdhsa_user_sgpr_kernarg_preload_length 1")
            load = f"s_load_dword s3, s[0:1], 0\n{waits}s_mov_b32 s2, s3\n"
            prologue = 2 * load + (57 - room) * "s_mov_b32 s4, 0\n" + "s_branch .Lbody\n"
            text = prologue + ".p2align 8\n.Lbody:\nv_mov_b32 v0, s2\ns_endpgm"
            return self.build(kernel("k", text, fields), "gfx942", "-mattr=-xnack", name=name)
        self.assert_same_contents(self.fix(0, build("", 2, "k"))[0].read_bytes(),
                                  build("s_waitcnt lgkmcnt(0)\n", 2, "e").read_bytes())
        for room in (0, 1):
            output, summary = self.fix(1, build("", room, "k"))
            self.assertIn("argument preloading", summary)
            self.assertEqual(len(sections(output.read_bytes())[".text"]), 264)

    def test_what_cannot_be_carried_over_is_named(self):
        faulty = kernel("k", "v_mov_b32 v1, 0\n" + FAULT + "s_endpgm")
        self.assert_refused(self.build(faulty, "gfx900", "-g"), "debug information (.debug_")
        self.assert_refused(self.build(faulty + kernel("odd", ".long 0xffffffff\ns_endpgm")),
                            "`odd`, which does not decode")
        self.assert_refused(self.write("host.o", host_object([self.build(faulty)], ".rodata")),
                            "a library or archive")

    def test_code_may_move_under_a_program_counter_that_is_only_prefetched_from(self):
        def text(use):
            return kernel("k", "s_version UC_VERSION_GFX12\nv_mov_b32 v1, 0\ns_mov_b64 s[0:1], 0\n"
                               "s_load_b32 s2, s[0:1], 0\nv_mov_b32 v3, s2\ns_get_pc_i64 s[4:5]\n"
                               f"v_writelane_b32 v3, s4, 1\n{use}\nv_readlane_b32 s6, v3, 0\n"
                               "v_mov_b32 v2, s6\nglobal_store_b32 v[0:1], v2, off\ns_endpgm")
        self.fix(0, self.build(text("s_prefetch_inst s[4:5], 0x1000, null, 31"), "gfx1250"))
        path = self.build(text("s_load_b32 s7, s[4:5], s2"), "gfx1250")
        output, summary = self.fix(1, path)
        self.assertIn("1 repair refused", summary)
        self.assertEqual(output.read_bytes(), path.read_bytes())

    def test_gfx1250_has_no_second_entry_for_preloaded_arguments(self):
        fields = (".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                  ".amdhsa_user_sgpr_kernarg_preload_length 1")
        body = "s_load_b32 s4, s[0:1], 0\ns_mov_b32 s5, s4\n" + 80 * "v_nop\n" + "s_endpgm"
        self.fix(0, self.build(kernel("k", body, fields), "gfx1250"))

    def test_one_object_of_a_bundle(self):
        text = kernel("k", "v_mov_b32 v1, 0\n" + 80 * FAULT + "s_endpgm")
        objects = {chip: self.build(text, chip).read_bytes() for chip in ("gfx900", "gfx906")}
        alone = self.fix(0, self.write("alone.co", objects["gfx900"]))[0].read_bytes()
        for data in (bundle(objects), compress(bundle(objects), 2)):
            path = self.write("k.hipfb", data)
            self.assert_refused(path, "--target")
            output, _ = self.fix(0, path, "--target", "gfx900")
            for chip, expected in {**objects, "gfx900": alone}.items():
                tool("clang-offload-bundler", "--unbundle", "--type=o", f"--input={output}",
                     f"--targets=hipv4-amdgcn-amd-amdhsa--{chip}", f"--output={self.folder}/x")
                self.assertEqual((self.folder / "x").read_bytes(), expected)

    def test_a_table_of_distances_in_the_code_is_refused(self):
        body = ("v_mov_b32 v1, 0\n" + address(4, "table") + address(6, "first")
                + "s_load_dword s8, s[4:5], s0\ns_waitcnt lgkmcnt(0)\n"
                + "s_add_u32 s6, s6, s8\ns_addc_u32 s7, s7, 0\n"
                + "s_swappc_b64 s[30:31], s[6:7]\ns_endpgm\n")
        functions = "".join(f".type {name},@function\n{name}:\ns_waitcnt 0\n{FAULT}"
                            "s_setpc_b64 s[30:31]\n" for name in ("first", "second"))
        text = kernel("k", body) + functions + ".rodata\ntable: .long 0, second-first\n"
        self.assert_refused(self.build(text), "`s_swappc_b64 s[30:31], s[6:7]`")

    def test_a_table_that_decodes_as_code_is_never_edited(self):
        body = ("v_mov_b32 v1, 0\n" + address(4, "table") + "s_load_dword s0, s[4:5], 0\n" + FAULT
                + "s_endpgm\n.size k, .-k\ntable: .long 0xdc508000, 0x027f0000, 0x7e060302\n")
        for linking in ((), ("--strip-all",)):
            path = self.build(kernel("k", body), linking=linking)
            output, summary = self.fix(0, path)
            self.assertIn("1 instruction added", summary)
            self.assertEqual(*(sections(file.read_bytes())[".text"][-16:]
                               for file in (path, output)))

    def test_a_number_that_leads_to_another_section_is_refused(self):
        body = ("v_mov_b32 v1, 0\ns_getpc_b64 s[4:5]\ns_mov_b64 s[6:7], s[4:5]\n"
                "s_sub_u32 s6, s6, 0x1008\ns_subb_u32 s7, s7, 0\ns_load_dword s0, s[6:7], 0\n")
        self.assert_refused(self.build(kernel("k", body + FAULT + "s_endpgm")), "s_getpc")

    def test_source_and_machine_code_do_not_replace_each_other(self):
        path, source = self.build(program(FAULT)), self.write("k.s", program(FAULT))
        other = self.write("other.co", path.read_bytes())
        self.run_expecting(2, "fix", path, "-o", source)
        self.run_expecting(2, "fix", "--target", "gfx900", source, "-o", other)
        self.run_expecting(2, "disassemble", path, "-o", other)
        self.assertEqual(source.read_text(), program(FAULT))
        self.assertEqual(other.read_bytes(), path.read_bytes())
        self.run_expecting(0, "fix", path, "-o", other)

    def test_an_object_is_not_written_to_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        result = self.run_expecting(2, "fix", self.build(program(FAULT)), stdout=theirs)
        self.assertIn("name a file with -o", result.stderr)


if __name__ == "__main__":
    unittest.main()
