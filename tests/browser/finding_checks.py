"""Findings in full, races, bank maps and diffs."""
import random

from page_case import CHOSEN, EXAMPLE, ROOT, TARGET, PageCase, kernel

CASES = "tests/cases/workgroup/"
HALVES = "[...e.querySelectorAll('.half')].map(half => [half.classList[2] || '', " \
         "(half.querySelector('.code') || {textContent: ''}).textContent])"


class Findings(PageCase):
    def test_a_finding_has_the_text_reports_words(self):
        self.show(1, "check", EXAMPLE)
        report = self.text_report(1, "check", EXAMPLE).replace("`", "")
        sentences = self.browser.texts(".finding h3, .finding .quote > *, .finding .summary p")
        self.assertGreaterEqual(len(sentences), 9)
        for sentence in sentences:
            self.assertIn(sentence, report)
        self.assertIn("exposure", self.browser.texts(".finding .heading"))
        self.assertEqual(self.browser.texts(".finding mark"), ["v[12:15]"] * 2)
        self.assertEqual(self.text("#listing .producer .place"), "20")

    def test_a_race_shows_two_waves_their_barriers_and_their_bytes(self):
        source = CASES + "lds-read-pending-at-barrier.bad.s"
        [race] = self.json_expecting(1, "check", source, cwd=ROOT)["findings"]
        self.show(1, "check", source)
        self.screenshot("race")
        waves = race["waves"]
        self.assertEqual(self.browser.texts(".race h4"),
                         [f"wave {waves['first']}", f"wave {waves['second']}"])
        first, second = (self.browser.box(".race .access", text) for text in ["_read", "_write"])
        barrier = self.browser.box(".race .barrier", f"line {race['barrier']['line']}")
        self.assertTrue(first["right"] < second["x"] and first["y"] < barrier["y"] < second["y"])
        self.assertIn("barrier at line 16, or barrier at line 26", self.text(".race"))
        self.assertIn(f"256 bytes, from {waves['byte']:#x} to {waves['byte'] + 255:#x}",
                      self.text(".meeting"))
        self.browser.click(".race a", f"line {race['producer']['line']}")
        self.assertIn("ds_read", self.text(CHOSEN))

        self.show(1, "check", CASES + "lds-reuse-no-barrier.bad.s")
        self.assertEqual(self.browser.texts(".race .barrier"),
                         ["barrier at line 16"] * 2 + ["barrier at line 23"] * 2)
        self.assertIn("4 bytes, from 0x0 to 0x3", self.text(".meeting"))

    def test_an_lds_access_has_a_map_of_lanes_to_banks(self):
        body = ("v_lshlrev_b32 v1, 3, v0\nds_read_b32 v2, v1 offset:4\n"
                "v_lshlrev_b32 v1, 2, v0\nds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)")
        options = "analyze", self.write("k.s", TARGET + kernel(body)), "--workgroup-size", 64
        self.show(0, *options, at="#line=4")
        self.screenshot("banks")
        self.assertIn(self.text(".banks h4"), self.text_report(0, *options))
        self.assertEqual(self.browser.texts(".lane.conflict"),
                         [str((2 * lane + 1) % 32) for lane in range(64)])
        self.assertIn("conflicts with lanes 19", self.browser.first('[data-lane="3"]', "e.title"))
        self.assertEqual(len(self.browser.texts(".bank.conflict")), 2 * 16)
        self.click_line(6)
        self.assertEqual(self.browser.texts(".lane:not(.conflict)"),
                         [str(lane % 32) for lane in range(64)])


class Diffs(PageCase):
    def files(self, old, new):
        return "diff", self.write("old.s", TARGET + old), self.write("new.s", TARGET + new)

    def test_two_listings_are_aligned_with_their_differences_and_clocks(self):
        old = ["s_load_dwordx4 s[4:7], s[0:1], 0", "v_mov_b32 v1, 1.0", "s_waitcnt lgkmcnt(0)",
               *["v_mul_f32 v1, v1, v1"] * 2, "s_nop 7", "v_sub_f32 v1, 2.0, v1",
               "global_load_dword v2, v0, s[4:5]", "s_waitcnt vmcnt(0)", "v_add_f32 v1, v1, v2",
               "global_store_dword v0, v1, s[6:7]"]
        new = [*old[:3], old[7], *old[3:5], "v_sub_f32 v1, 4.0, v1", *old[8:], "s_sleep 9"]
        options = self.files(kernel("\n".join(old)), kernel("\n".join(new)))
        [result] = self.json_expecting(1, *options)["functions"]
        self.show(1, *options)
        self.screenshot("diff")
        lines = self.browser.each("#listing .pair:not(.label)", HALVES)
        self.assertEqual([[(kind, text.split(" ")[0]) for kind, text in line]
                          for line in lines if line[0][0] or line[1][0]],
                         [[("empty", ""), ("moved", "global_load_dword")],
                          [("removed", "s_nop"), ("empty", "")],
                          [("changed", "v_sub_f32")] * 2,
                          [("moved", "global_load_dword"), ("empty", "")],
                          [("empty", ""), ("added", "s_sleep")]])
        self.assertEqual(self.browser.texts("#listing ins"), ["2.0", "4.0"])
        self.assertIn("differs {old:,} → {new:,} clocks".format(**result["cycles"]),
                      self.text("#scope"))
        report = self.text_report(1, *options).replace("`", "")
        for sentence in self.browser.texts("#result > p, .costs, #verdict"):
            self.assertIn(sentence, report)
        first = result["differences"][0]
        self.assertEqual(self.chosen_line(), f"{first['old']['line']} {first['new']['line']}")

        self.browser.press("E")
        self.assertIn("s_nop", self.text(CHOSEN))
        self.wait_until(lambda: self.state().get("old") == "8")
        self.browser.load("Page.reload")
        self.assertEqual(self.text("#details h3"), "old line 8 (removed)")
        self.browser.click("#listing .old .note a")
        self.browser.click("#scope a", "alone")
        self.assertEqual((self.chosen_line(), self.browser.texts(".half")), ("6", []))

    def test_a_branch_has_changed_only_if_it_goes_elsewhere(self):
        def code(first, padding):
            return kernel(f"s_cbranch_scc0 {first}\ns_cbranch_scc1 .Lfar\nv_mov_b32 v1, 1\n"
                          f".Lnear:\nv_mov_b32 v2, 2\n.Lfar:\n{padding}ds_write_b32 v1, v2")
        self.show(1, *self.files(code(".Lnear", ""), code(".Lfar", "s_nop 0\n")), at="#tab=edits")
        self.assertEqual(self.browser.texts("#edits .row"),
                         ["≠ 3 s_cbranch_scc0 .Lfar changed", "+ 9 s_nop 0 added"])

    def test_many_kernels_open_on_their_results(self):
        same = kernel("v_nop", "same")
        old = same + kernel("s_nop 0", "gone") + kernel("ds_read_b32 v1, v0\ns_waitcnt 0\n"
                                                        "ds_write_b32 v0, v1", "broken")
        new = same + kernel("ds_read_b32 v1, v0\nds_write_b32 v0, v1", "broken")
        self.show(1, *self.files(old, new + kernel("s_nop 1", "fresh")))
        rows = self.browser.texts("#kernels .row")
        for row, pattern in zip(rows, [r"^1 .* → .* broken", "^added fresh", "^removed gone",
                                       "^not edited same"], strict=True):
            self.assertRegex(row, pattern)
        self.browser.press("Enter")
        self.assertIn("missing-wait", self.text("#details"))

    def test_long_listings_align_with_no_more_edits_than_were_made(self):
        chance = random.Random(1)
        old = [f"s_movk_i32 s{chance.randrange(3)}, {chance.randrange(5000)}" for _ in range(6000)]
        for edits in [40, 2400]:  # the second is past the limit of the exact search
            dropped = set(chance.sample(range(len(old)), edits))
            new = [line for number, line in enumerate(old) if number not in dropped]
            self.show(0, *self.files(kernel("\n".join(old)), kernel("\n".join(new))))
            self.assertEqual(self.text("#tab-edits .badge"), f"{edits:,}")
            self.browser.press("End", "PageUp")
            for (kind, before), (_, after) in self.browser.each("#listing .pair", HALVES):
                self.assertEqual(after, "" if kind == "removed" else before)
