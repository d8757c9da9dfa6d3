"""Whatever may hold GPU code is read, or is counted as not analysed."""
import bz2
import gzip
import io
import os
import random
import tarfile
import unittest
import zipfile
from unittest import mock

from command import CommandTest, waitless
from forms import (aks2, assemble, bundle, compress, host_object, kernel, kpack, kpack_reference,
                   tool, wheel)

GOOD = assemble(kernel("good", "s_endpgm"))
# Its address is the work-item's id, so the missing wait is all that is wrong.
FAULT = "scratch_load_dword v2, v0, off\nv_mov_b32 v3, v2\n"
BAD = assemble(kernel("bad", FAULT + "s_endpgm"))
BAD_906 = assemble(kernel("other", FAULT + "s_endpgm"), "gfx906")
SPIRV = b"\x03\x02\x23\x07" + bytes(60)


def bitcode(triple):
    return tool("llvm-as", input=f'target triple = "{triple}"\ntarget datalayout = "e"'.encode())


class ContainerTest(CommandTest):
    def check(self, status, *arguments, **options):
        """The functions with findings, and the reasons for what was not analysed."""
        report = self.json_expecting(status, "check", *arguments, **options)
        return (sorted(found["function"] for found in report["findings"]),
                [gap["reason"] for gap in report["not_analysed"]])

    def assert_counted(self, status, words, *arguments, **options):
        _, (reason,) = self.check(status, *arguments, **options)
        self.assertIn(words, reason)

    def host(self, data, section=".hip_fatbin"):
        return host_object([self.write("section", data)], section)

    def archive(self, name, members, *flags):
        paths = [self.write(f"members/{member}", data) for member, data in members.items()]
        tool("llvm-ar", "rcS", *flags, name, *(path.relative_to(self.folder) for path in paths),
             cwd=self.folder)
        return self.folder / name


class Members(ContainerTest):
    def test_every_member_of_an_archive_is_read_or_counted(self):
        good = self.host(bundle({"gfx900": GOOD}))
        relocatable = self.host(bitcode("amdgcn-amd-amdhsa"),
                                '"__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx900"')
        for index, (member, status, words) in enumerate([
                (relocatable, 3, "bitcode"), (bitcode("amdgcn-amd-amdhsa"), 3, "bitcode"),
                (self.host(bundle({"hip-spirv64-amd-amdhsa--amdgcnspirv": SPIRV})), 3, "SPIR-V"),
                (self.host(bundle({"hip-later-amd-": b"unheard of"})), 3, "not a code object"),
                (good[:-40], 2, "cut short"), (GOOD[:-40], 2, "cut short")]):
            for flags in [[], ["--thin"], ["--format=bsd"]]:
                with self.subTest(words, flags=flags):
                    members = {"good.o": good, "the-other-and-longer-name.o": member}
                    path = self.archive(f"{index}-{flags}.a", members, *flags)
                    self.assert_counted(status, words, path)
                    self.assert_counted(status, "longer-name.o", path, "--target", "gfx900")

    def test_host_code_in_an_archive_is_not_counted(self):
        path = self.archive("a.a", {"a.o": self.host(bundle({"gfx900": BAD})), "odd.txt": b"odd",
                                    "b.o": bitcode("x86_64-linux-gnu"), "c.o": host_object([])})
        self.assertEqual(self.check(1, path), (["bad"], []))

    def test_a_thin_archive_and_its_members_count_once(self):
        path = self.archive("thin.a", {"a.o": BAD}, "--thin")
        self.assertEqual(self.check(1, self.folder), (["bad"], []))
        with path.open("rb") as stream:
            self.assert_counted(3, "thin archive", "-", stdin=stream, cwd=self.folder)
        (self.folder / "members/a.o").unlink()
        self.assert_counted(2, "cannot be read", path)

    def test_bundle_entries_are_read_whatever_their_triple(self):
        for name in ["hipv4-amdgpu9.00-amd-amdhsa--gfx900", "hipv4-amdgpu9.00-amd-amdhsa--"]:
            data = bundle({name: BAD, "gfx906": BAD_906, "hip-nvptx64-nvidia-cuda--sm_80": b"ptx"})
            for path in [self.write("plain", data), self.write("packed", compress(data, 3))]:
                self.assertEqual(self.check(1, path), (["bad", "other"], []))
                self.assertEqual(self.check(1, path, "--target", "gfx900"), (["bad"], []))

    def test_portable_code_counts_unless_the_chip_has_its_own(self):
        path = self.write("a", bundle({"gfx900": GOOD,
                                       "hip-spirv64-amd-amdhsa--amdgcnspirv": SPIRV}))
        self.check(0, path, "--target", "gfx900")
        self.assert_counted(3, "SPIR-V", path, "--target", "gfx942")

    def test_a_damaged_bundle_does_not_hide_those_before_it(self):
        whole = bundle({"gfx900": BAD})
        found, reasons = self.check(2, self.write("a.so", self.host(whole + whole[:-99])))
        self.assertEqual((found, len(reasons)), (["bad"], 1))

    def test_offload_binaries(self):
        images = {"gfx900": self.write("a.o", BAD),
                  "gfx906": self.write("a.bc", bitcode("amdgcn-amd-amdhsa"))}
        packaged = self.folder / "packaged"
        tool("llvm-offload-binary", "-o", packaged, *(
            f"--image=file={path},triple=amdgcn-amd-amdhsa,arch={chip},kind=hip"
            for chip, path in images.items()))
        for path in [packaged, self.write("h.o", host_object([packaged], ".llvm.offloading"))]:
            self.assert_counted(1, "bitcode", path)
            self.assertEqual(self.check(1, path, "--target", "gfx900"), (["bad"], []))

    def test_aotriton_archives(self):
        path = self.write("tree/a.aks2", aks2({"one": GOOD, "failed": b"", "two": BAD}))
        self.assertEqual(self.check(1, path.parent), (["bad"], []))
        self.assertIn("in two", self.json_expecting(1, "check", path)["findings"][0]["part"])

    def test_wheels(self):
        files = {"p/__init__.py": b"x = 1\n", "p/lib.so": self.host(bundle({"gfx900": BAD})),
                 "p/k.aks2": aks2({"k": BAD_906}), "p/empty": b""}
        for method in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]:
            self.write("tree/p.whl", wheel(files, method))
            self.write("tree/pure.whl", wheel({"p.py": b"x = 1\n"}, method))
            self.assertEqual(self.check(1, self.folder / "tree"), (["bad", "other"], []))
        with mock.patch("zipfile.ZIP64_LIMIT", 10):
            self.assertEqual(self.check(1, self.write("z64", wheel(files)))[0], ["bad", "other"])
        self.assert_counted(3, "k.s", self.write("a", wheel({"k.s": b"s_endpgm", "k.co": GOOD})))
        self.assert_counted(3, "unusual", self.write("a", wheel({"k": GOOD}, zipfile.ZIP_LZMA)))

    def test_a_large_member_is_unpacked_outside_memory(self):
        path = self.write("large.whl", wheel({"lib.so": bundle({"gfx900": BAD}) + bytes(65 << 20)}))
        self.assertEqual(self.check(1, path), (["bad"], []))
        self.assert_counted(2, "TMPDIR", path, env={**os.environ, "TMPDIR": str(path)})

    def test_archives_within_each_other_have_a_limit(self):
        data = GOOD
        for _ in range(5):
            data = wheel({"inner": data})
        self.assert_counted(2, "limit", self.write("deep.zip", data))

    def test_what_cannot_be_read_is_named(self):
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            archive.add(self.write("k", GOOD))
        for name, data, words in [
                ("k.bc", bitcode("amdgcn-amd-amdhsa"), "bitcode"), ("k.spv", SPIRV, "SPIR-V"),
                ("k.gz", gzip.compress(GOOD), "compressed"), ("k.tar", tar.getvalue(), "unpack"),
                ("k.s.gz", gzip.compress(b"s_endpgm"), "compressed"),
                ("code.json", '{"code": [["s_endpgm", 0, 1, "", 2, 256]]}', "thread trace")]:
            with self.subTest(name):
                path = self.write(f"{name}-tree/{name}", data)
                self.write(f"{name}-tree/good.co", GOOD)
                self.write(f"{name}-tree/manual.1.gz", gzip.compress(b".TH X"))
                self.assert_counted(3, words, path)
                self.assert_counted(3, words, path.parent)

    def test_damage_never_crashes_and_a_cut_is_never_clean(self):
        samples = [kpack({"a#0": {"gfx900": GOOD}}), kpack({"a": {"gfx900": GOOD}}, False),
                   aks2({"a": GOOD}), wheel({"a": GOOD}), wheel({"a": GOOD}, zipfile.ZIP_STORED),
                   self.archive("a.a", {"a-long-name-of-a-member.o": GOOD}).read_bytes()]
        cut = [self.write(f"cut/{i}-{size}.a", data[:size]) for i, data in enumerate(samples)
               for size in (0, 3, 9, 20, 70, len(data) // 2, len(data) - 60)]
        gaps = self.json_expecting(2, "check", self.folder / "cut")["not_analysed"]
        self.assertEqual({gap["file"] for gap in gaps}, set(map(str, cut)))
        chance = random.Random(1)
        for index, data in enumerate(samples * 60):
            damaged = bytearray(data)
            for _ in range(2):
                damaged[chance.randrange(-200, 100)] = chance.choice((0, 1, 0x7f, 0xff))
            self.write(f"damaged/{index}", bytes(damaged))
        self.assertEqual(waitless("check", self.folder / "damaged", errors="replace").returncode, 2)


class Kpack(ContainerTest):
    def install(self, search_path="../.kpack/x_@GFXARCH@.kpack", compressed=True):
        self.root = self.folder / "ro[c]m"
        self.library = self.write("ro[c]m/lib/libx.so.1", self.host(
            kpack_reference("lib/libx.so.1", search_path), ".rocm_kpack_ref"))
        self.archives = [
            self.write("ro[c]m/.kpack/x_gfx900.kpack", kpack(
                {"lib/libx.so.1#0": {"gfx900": GOOD}, "lib/libx.so.1#1": {"gfx900": BAD},
                 "lib/libx.so.10#0": {"gfx900": BAD}}, compressed)),
            self.write("ro[c]m/.kpack/x_gfx906.kpack", kpack(
                {"lib/libx.so.1#0": {"gfx906": BAD_906}}, compressed))]

    def test_from_the_folder_the_library_or_the_archive(self):
        for compressed in [True, False]:
            self.install(compressed=compressed)
            self.assertEqual(self.check(1, self.root), (["bad", "bad", "other"], []))
            self.assertEqual(self.check(1, self.library), (["bad", "other"], []))
            self.assertEqual(self.check(1, self.library.parent), (["bad", "other"], []))
            self.assertEqual(self.check(1, self.archives[0]), (["bad", "bad"], []))

    def test_target_selects_among_archives(self):
        self.install()
        for path in [self.root, self.library]:
            self.assertEqual(self.check(1, path, "--target", "gfx906"), (["other"], []))
        self.assert_counted(2, "no code for gfx906", self.archives[0], "--target", "gfx906")

    def test_other_kinds_of_search_path_and_a_link_to_the_library(self):
        link = self.folder / "libx.so"
        link.symlink_to("ro[c]m/lib/libx.so.1")
        self.install("../.kpack/x_gfx900.kpack")
        self.assertEqual(self.check(1, link), (["bad"], []))
        self.install("../.kpack/x.kpm")
        self.assertEqual(self.check(1, link), (["bad", "other"], []))

    def test_a_missing_or_damaged_archive_is_counted(self):
        self.install()
        self.run_expecting(2, "check", self.library, "-o", self.archives[0])
        self.archives[0].write_bytes(self.archives[0].read_bytes()[:999])
        self.assert_counted(2, "x_gfx900.kpack", self.library)
        self.assert_counted(2, "x_gfx900.kpack", self.root)
        for archive in self.archives:
            archive.unlink()
        self.assert_counted(3, "is missing", self.root)

    def test_in_a_wheel(self):
        self.install()
        files = {"lib/libx.so.1": self.library.read_bytes()}
        self.assert_counted(3, "not in this input", self.write("a.whl", wheel(files)))
        files[".kpack/x_gfx906.kpack"] = self.archives[1].read_bytes()
        self.assertEqual(self.check(1, self.write("a.whl", wheel(files))), (["other"], []))


class Sweeps(ContainerTest):
    def test_assembly_is_found_by_its_name_or_its_contents(self):
        text = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n' + kernel("k", FAULT + "s_endpgm")
        for name in ["a.asm", "b.ASM", "c.txt", "d", ".libs/e.s",
                     "f.inc", "g.s.orig", "h.py", ".git/i.s"]:
            self.write(f"tree/{name}", text)
        self.write("tree/README.md", "# Example\n\nIt ends so:\n\n    s_endpgm\n")
        self.assertEqual(self.check(1, self.folder / "tree"), (["k"] * 5, []))

    def test_a_file_that_is_cut_short_is_counted(self):
        self.write("tree/good.co", GOOD)
        library = self.host(bundle({"gfx900": BAD}))
        for data in [GOOD[:40], GOOD[:500], library[:200], library[:-50]]:
            self.write("tree/cut", data)
            self.assert_counted(2, "cut short", self.folder / "tree")

    def test_a_library_with_nothing_left_and_a_bzip2_file_are_counted(self):
        self.write("tree/good.co", GOOD)
        for name, data in {"libx.so.1.0": b"\x7fE", "k.co.bz2": bz2.compress(BAD)}.items():
            path = self.write(f"tree/{name}", data)
            report = self.parse(waitless("check", "--format", "json", self.folder / "tree"))
            self.assertEqual([gap["file"] for gap in report["not_analysed"]], [str(path)])
            path.unlink()

    def test_a_file_that_may_not_be_read_is_counted(self):
        self.write("tree/good.co", GOOD)
        self.write("tree/libx.so.1", BAD).chmod(0)
        (self.folder / "tree/dangling.so").symlink_to("nowhere")
        if os.access(self.folder / "tree/libx.so.1", os.R_OK):
            self.skipTest("this user may read any file")
        self.assert_counted(2, "Permission denied", self.folder / "tree")


if __name__ == "__main__":
    unittest.main()
