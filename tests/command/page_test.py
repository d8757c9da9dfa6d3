"""The data in the HTML page. What the page does with it is tested in tests/browser."""
import json
import re
import unittest

from command import ROOT, CommandTest

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n"


class PageData(CommandTest):
    def parts(self, status, *arguments, **options):
        """Each script of JSON, by its id."""
        page = self.run_expecting(status, *arguments, "--format", "html", **options).stdout
        scripts = re.findall(r'"application/json" id="([\w-]+)">([^<]*)</script>', page)
        return {name: json.loads(text) for name, text in scripts}

    def test_room_is_kept_for_functions_with_findings(self):
        large = "".join(f"s_nop 0 ; {number:0230}\n" for number in range(56_000))
        source = self.write("k.s", f"{TARGET}large:\ns_endpgm\n{large}s_endpgm\n"
                                   f"clean:\ns_endpgm\nfaulty:\n{FAULT}s_endpgm\n")
        parts = self.parts(1, "check", source)
        self.assertEqual(set(parts), {"index", "listing-0", "listing-2"})
        name, _, _, _, remark = (parts["index"]["strings"][number]
                                 for number in parts["index"]["kernels"][1][:5])
        self.assertEqual(name, "clean")
        self.assertRegex(remark, "no finding.*--kernel")

    def test_a_diff_lists_both_versions_of_what_was_edited(self):
        same = "same:\ns_endpgm\n"
        old = self.write("old.s", f"{TARGET}{same}edited:\ns_nop 1\ns_endpgm\ngone:\ns_endpgm\n")
        new = self.write("new.s", f"{TARGET}edited:\n{FAULT}s_endpgm\n{same}")
        parts = self.parts(1, "diff", old, new)
        self.assertEqual(set(parts), {"index", "listing-0", "old-0", "listing-2"})
        self.assertIn("s_nop 1", parts["old-0"]["strings"])
        self.assertEqual([each["verdict"] for each in parts["index"]["comparisons"]],
                         [each["verdict"] for each in
                          self.json_expecting(1, "diff", old, new)["functions"]])
        self.assertEqual(set(self.parts(1, "diff", old, new, "--kernel", "edited")),
                         {"index", "listing-0", "old-0"})

    def test_source_files_are_read_only_where_includes_are(self):
        outside = self.write("elsewhere/a.h", "outside\n")
        source = self.write("work/k.s", f'{TARGET}.file 1 "link.h"\nk:\n.loc 1 1 0\ns_endpgm\n')
        (source.parent / "link.h").symlink_to(outside)
        for options, is_read in [([], False), (["-I", outside.parent], True)]:
            parts = self.parts(0, "check", source, *options, cwd=source.parent)
            self.assertEqual("outside" in parts["listing-0"]["strings"], is_read)

    def test_every_finding_of_the_workgroup_cases_is_on_the_page(self):
        cases = ROOT / "tests/cases/workgroup"
        findings = self.json_expecting(1, "check", cases)["findings"]
        index = self.parts(1, "check", cases)["index"]
        self.assertEqual([index["strings"][columns[3]] for columns in index["findings"]],
                         [finding["message"] for finding in findings])


if __name__ == "__main__":
    unittest.main()
