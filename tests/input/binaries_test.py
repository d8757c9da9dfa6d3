"""Code objects and what holds them: bounds, settings, source lines, and damage."""
import os
import random
import shutil
import struct
import unittest
from pathlib import Path

from command import CommandTest, waitless
from forms import FAULT, MAGIC, assemble, bundle, compress, host_object, kernel, link, tool

FAULTY = kernel("k", FAULT + "s_endpgm")
CALL = ("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, helper@rel32@lo+4\n"
        "s_addc_u32 s5, s5, helper@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]\n")


class Binaries(CommandTest):
    def check(self, status, data, *options, **process):
        path = data if isinstance(data, os.PathLike) else self.write("input.bin", data)
        return self.json_expecting(status, "check", "--rule", "lint=off", *options, path, **process)

    def reason(self, status, data, *options, **process):
        return self.check(status, data, *options, **process)["not_analysed"][0]["reason"]

    def found(self, data, field, *options):
        return [found[field] for found in self.check(1, data, *options)["findings"]]

    def test_labels_and_sizes_do_not_end_a_kernel(self):
        body = "s_branch inside\n.size k, 4\ninside:\n.globl exported\nexported:\n" + FAULT
        report = self.check(1, assemble(kernel("k", body + "s_endpgm") + kernel("j", "s_endpgm")))
        self.assertEqual([(found["function"], found["address"], found["line"])
                          for found in report["findings"]], [("k", 12, None)])
        summary = report["summary"]
        self.assertEqual((summary["functions"], summary["instructions"]), (2, 5))

    def test_data_after_a_function_is_passed_over(self):
        self.check(0, assemble(kernel("k", "s_endpgm\n.size k, 4\n.long -1")))
        self.check(0, assemble(kernel("k", "s_endpgm\n.type t,@object\nt: .long -1")))
        self.check(3, assemble(kernel("k", "s_cbranch_scc0 1\ns_endpgm\n.size k, 8\n.long -1")))

    def test_a_table_whose_address_is_taken_is_no_function(self):
        body = CALL.replace("s_swappc_b64 s[30:31], s[4:5]", "s_load_dword s0, s[4:5], 0\ns_endpgm")
        for words in ("1, 2, 3", "-1"):
            text = kernel("k", body + f".size k, .-k\nhelper: .long {words}")
            path = self.write("k.o", assemble(text))
            self.check(0, path)
            self.check(0, link(path, "--strip-all"))

    def test_a_subroutine_whose_address_is_a_label_plus_4_is_part_of_its_kernel(self):
        body = ("s_getpc_b64 s[4:5]\n1: s_add_i32 s6, inner-1b-4, 4\ns_add_u32 s4, s4, s6\n"
                "s_addc_u32 s5, s5, 0\ns_swappc_b64 s[30:31], s[4:5]\ns_endpgm\n"
                "inner: s_setpc_b64 s[30:31]")
        self.assertEqual(self.check(0, assemble(kernel("k", body)))["summary"]["functions"], 1)

    def test_a_call_target_is_callable_even_if_it_never_returns(self):
        for call in (CALL, "s_call_b64 s[30:31], helper\n"):
            for section in (".text", '.section .text.helper,"ax"'):
                text = (kernel("k", call + "s_endpgm\n.size k, .-k") + f"{section}\n.p2align 2\n"
                        ".type helper,@function\nhelper:\nv_mov_b32 v0, 0\ns_endpgm\n")
                relocatable = self.write("calls.o", assemble(text))
                with self.subTest(call=call, section=section):
                    self.assertEqual(self.found(relocatable, "rule"), ["entry-wait"])
                    self.assertEqual(self.found(link(relocatable), "function"), ["helper"])
                    (name,) = self.found(link(relocatable, "--strip-all"), "function")
                    self.assertRegex(name, "^function_at_0x")

    def test_a_relocated_operand_is_not_zero(self):
        text = ("global_load_dword v2, v[0:1], off\ns_mov_b32 s0, far@abs32@lo\n"
                "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 done\nv_mov_b32 v3, v2\ndone: s_endpgm")
        self.check(1, assemble(kernel("k", text)))

    def test_target_and_xnack_come_from_the_header(self):
        for version in (4, 5, 6):
            data = assemble(FAULTY, "gfx906", "-mattr=-xnack",
                            f"--amdhsa-code-object-version={version}")
            self.assertEqual(self.found(data, "target", "--target", "gfx942"), ["gfx906:xnack-"])
        version_3 = bytearray(assemble(FAULTY))
        version_3[8], version_3[49] = 1, 0
        self.assertEqual(self.found(bytes(version_3), "target"), ["gfx900:xnack-"])

    def test_each_kernel_has_its_own_wave_size(self):
        # v_cndmask_b32 v0, v1, v2, s2 also reads s3 in wave64.
        body = "s_load_dword s3, s[0:1], 0\n.long 0xd5010000, 0x000a0501\ns_endpgm"
        data = bytearray(assemble(kernel("narrow", body) + kernel("wide", body), "gfx1030"))
        wave32 = struct.pack("<HH", 1 << 10, 0) + bytes(4)
        second = data.index(wave32, data.index(wave32) + 8)
        data[second:second + 2] = bytes(2)
        self.assertEqual(self.found(bytes(data), "function"), ["wide"])

    def test_memory_order_comes_from_the_descriptor(self):
        body = ("global_load_dword v2, v[0:1], off\n"
                "image_sample v3, v[4:5], s[4:11], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D\n"
                "s_waitcnt vmcnt(1)\nv_mov_b32 v6, v2\ns_endpgm")
        for ordered in (0, 1):
            text = kernel("k", body, f".amdhsa_memory_ordered {ordered}")
            self.check(1 - ordered, assemble(text, "gfx1030"))

    def test_v_cmpx_as_old_compilers_wrote_it(self):
        body = "s_load_dword s3, s[0:1], 0\n.long 0xd4d20000, 0x00000680\ns_endpgm"
        self.assertEqual(self.found(assemble(kernel("k", body), "gfx1030"), "instruction"),
                         ["v_cmpx_eq_u32_e64 0, s3"])

    def test_the_upper_half_of_a_register(self):
        body = "global_load_b32 v1, v[4:5], off\n.long 0x64000581\ns_endpgm"
        for chip in ("gfx1100", "gfx1200"):
            self.assertEqual(self.found(assemble(kernel("k", body), chip), "instruction"),
                             ["v_add_f16_e32 v0.l, v1.h, v2.l"])

    def test_an_image_address_on_gfx9_has_two_coordinates(self):
        body = ("ds_read_b32 v{}, v0\nimage_sample v8, v[2:3], s[0:7], s[8:11] dmask:1\n"
                "s_endpgm")
        self.assertEqual(self.found(assemble(kernel("k", body.format(3))), "registers"), ["v3"])
        for register, unproved in ((4, 1), (5, 1), (6, 0)):
            report = self.check(0, assemble(kernel("k", body.format(register))))
            self.assertEqual((report["findings"], report["summary"]["unproved"]), ([], unproved))
        report = self.check(0, assemble(kernel("k", body.format(4))), "--strict")
        self.assertEqual(report["findings"][0]["rule"], "image-address-unproved")

    def test_words_that_crash_llvm_spoil_only_their_function(self):
        words = ("0x4f8138f9, 0x83ce570c", "0xeb3b0c82, 0xff6be370")
        text = "".join(kernel(f"bad{i}", f".long {pair}\ns_endpgm") for i, pair in enumerate(words))
        path = self.write("crash.o", assemble(text + kernel("k", "s_nop 1\ns_endpgm"), "gfx803"))
        self.assertEqual(self.run_expecting(3, "check", "--format", "json", path).stderr, "")
        report = self.check(3, path)
        self.assertEqual((len(report["not_analysed"]), report["summary"]["functions"]), (2, 1))

    def test_source_lines(self):
        compiled = self.write("lines.cl", "\n\nkernel void f(global int *p) {\n"
                              '__asm volatile("global_load_dword v2, v[0:1], off\\n'
                              'v_mov_b32 v3, v2");\n}\n')
        for suffix, flags in ((".s", ["-S"]), (".o", ["-c"]), (".z", ["-c", "-gz"]), (".co", [])):
            output = compiled.with_suffix(suffix)
            tool("clang", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2", "-g",
                 "-ffunction-sections", *flags, compiled, "-o", output)
            with self.subTest(suffix=suffix):
                source = self.found(output, "source")[0]
                self.assertEqual((source["file"], source["line"]), (str(compiled), 4))

    def test_names_are_demangled(self):
        data = assemble(kernel("_ZN1a1gEPf", FAULT + "s_endpgm"))
        self.assertEqual(self.found(data, "demangled"), ["a::g(float*)"])

    def test_target_selects_from_a_bundle(self):
        def fault_for(chip, *flags):
            return assemble(FAULTY, chip, *flags)

        data = bundle({"gfx900:xnack+": fault_for("gfx900", "-mattr=+xnack"),
                       "gfx900:xnack-": fault_for("gfx900", "-mattr=-xnack"),
                       "gfx9-generic": fault_for("gfx9-generic")})
        self.assertEqual(len(self.found(data, "target")), 3)
        self.assertEqual(len(self.found(data, "target", "--target", "gfx900")), 2)
        self.assertEqual(self.found(data, "target", "--target", "gfx900:xnack-"), ["gfx900:xnack-"])
        self.assertEqual(self.found(data, "target", "--target", "gfx906"), ["gfx9-generic"])
        self.assertIn("gfx900:xnack+, gfx900:xnack-", self.reason(2, data, "--target", "gfx1100"))

    def test_a_library_of_many_bundles_on_any_number_of_threads(self):
        plain = bundle({"gfx900": assemble(FAULTY), "gfx906": assemble(FAULTY, "gfx906")})
        files = [self.write(f"{i}.hipfb", compress(plain, i) if i else plain)
                 for i in (1, 0, 2, 3, 1)]
        library = self.write("library.so", host_object(files) + bytes(1 << 20))
        report = self.check(1, library, "-j1")
        self.assertEqual(len({found["part"] for found in report["findings"]}), 10)
        self.assertEqual(self.check(1, library, "-j4"), report)
        with library.open("rb") as stream:
            self.assertEqual(self.check(1, Path("-"), stdin=stream)["summary"],
                             report["summary"])

    def test_one_bad_entry_does_not_hide_the_others(self):
        data = bundle({"gfx700": assemble("s_endpgm", "gfx700"), "gfx900": assemble(FAULTY),
                       "gfx906": b"BC\xc0\xde" + bytes(99)})
        report = self.check(1, data)
        self.assertEqual((len(report["findings"]), len(report["not_analysed"])), (1, 2))

    def test_a_sweep_takes_binaries_by_their_contents(self):
        self.write("tree/no-suffix", assemble(FAULTY))
        self.write("tree/a.txt", tool("llvm-objdump", "-d", self.folder / "tree/no-suffix"))
        self.write("tree/host.o", host_object([self.write("string", MAGIC + b"\0")], ".rodata"))
        self.write("tree/notes.txt", "CCOB is a format\n")
        summary = self.check(1, self.folder / "tree", "--target", "gfx900")["summary"]
        self.assertEqual((summary["files"], summary["errors"], summary["not_analysed"]), (2, 2, 0))
        self.assertIn("no AMD GPU code", self.reason(3, self.folder / "tree/host.o"))

    def test_claims_of_terabytes(self):
        plain = bundle({"gfx900": assemble(FAULTY)})
        size_field = plain.index(b"hipv4") - 16
        huge = plain[:size_field] + struct.pack("<Q", 1 << 42) + plain[size_field + 8:]
        self.assertIn("claims 4398046511104 bytes", self.reason(2, huge))
        self.assertIn("limit", self.reason(2, MAGIC + struct.pack("<Q", 1 << 60)))
        self.assertIn("limit", self.reason(2, compress(plain, 3, claimed=1 << 42)))
        self.assertIn("cut short", self.reason(2, compress(plain, 2, claimed=1 << 31)))
        self.assertIn("version 9", self.reason(3, b"CCOB\x09\0\0\0" + bytes(99)))

    def samples(self):
        relocatable = self.write("sample.o", assemble(
            kernel("k", FAULT + CALL + "s_endpgm") + "helper: s_setpc_b64 s[30:31]",
            "gfx900", "-g"))
        plain = bundle({"gfx900": link(relocatable).read_bytes()})
        return [relocatable.read_bytes(), plain, compress(plain, 1), compress(plain, 3),
                host_object([self.write("sample.hipfb", plain)])]

    def test_a_file_cut_short_is_never_clean(self):
        files = [self.write(f"cut/{i}-{size}", data[:size])
                 for i, data in enumerate(self.samples())
                 for size in (*range(1, 70, 7), len(data) // 2, len(data) - 9)]
        report = self.json_expecting(2, "check", *files)
        self.assertEqual(len(report["not_analysed"]), len(files))

    def test_damage_never_crashes(self):
        chance = random.Random(1)
        files = []
        for index, data in enumerate(self.samples() * 150):
            damaged = bytearray(data)
            used = [at for at, byte in enumerate(data) if byte]
            for _ in range(chance.randint(1, 4)):
                at = min(chance.choice(used) + chance.randrange(4), len(data) - 1)
                damaged[at] = chance.choice((0, 1, 0x7f, 0xff, chance.randrange(256)))
            files.append(self.write(f"damaged/{index}", bytes(damaged)))
        result = waitless("check", *files, errors="replace")
        self.assertEqual(result.returncode, 2, result.stderr[-2000:])
        self.assertIn(f"{len(files)} files", result.stdout)

    def test_an_llvm_with_no_library(self):
        program = self.folder / "rocm/llvm/bin/llvm-mc"
        program.parent.mkdir(parents=True)
        program.symlink_to(shutil.which("llvm-mc-22"))
        environment = {**os.environ, "WAITLESS_LLVM": str(self.folder / "rocm")}
        data = assemble(kernel("bad", "s_nop 0x100\n.long -1\ns_endpgm") + FAULTY)
        self.assertEqual(self.check(1, data, env=environment), self.check(1, data))

    def test_what_clang_makes_of_hip(self):
        source = self.write("a.hip", """
            struct dim3 { unsigned x, y, z; };
            extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, long, void *);
            __attribute__((global)) void k() {
                __asm volatile("ds_read_b32 v2, v0\\nv_mov_b32 v3, v2");
            }""")
        empty = self.write("b.hip", "int f() { return 0; }\n")
        hip = ["-x", "hip", "-nogpulib", "-nogpuinc", "-O1", "-fPIC", "-c", "--offload-arch=gfx906"]
        tool("clang", *hip, "--offload-compress", source, "-o", self.folder / "a.o")
        tool("clang", *hip, empty, "-o", self.folder / "b.o")
        tool("ld.lld", "-shared", *self.folder.glob("*.o"), "-o", self.folder / "lib.so")
        report = self.check(1, self.folder / "lib.so")
        self.assertEqual((report["findings"][0]["demangled"], report["not_analysed"]), ("k()", []))
        self.check(3, self.folder / "b.o")
        tool("clang", *hip, "-fgpu-rdc", source, "-o", self.folder / "rdc.o")
        self.assertIn("bitcode", self.reason(3, self.folder / "rdc.o"))

    def test_a_library_with_only_empty_code_objects_is_not_clean(self):
        empty = self.write("empty.hipfb", bundle({"gfx900": assemble("")}))
        library = self.write("a.so", host_object([empty] * 2))
        self.assertNotEqual(waitless("check", library).returncode, 0)

    def test_without_llvm(self):
        environment = {**os.environ, "WAITLESS_LLVM": str(self.folder)}
        self.assertIn("install LLVM 19", self.reason(2, assemble(FAULTY), env=environment))


if __name__ == "__main__":
    unittest.main()
