"""The state in the URL, the overview, filters and the keyboard."""
from page_case import CHOSEN, EXAMPLE, PageCase, several_kernels

PANES = "#kernel :checked, #scope, #details, #listing .row, [role=tab], #timeline-note"


class State(PageCase):
    def test_a_reload_and_a_link_bring_back_every_pane(self):
        self.show(1, "analyze", "examples/tile_sum.s", EXAMPLE)
        self.browser.click("#kernels .row", "matrix_loop")
        self.browser.click("#listing .label a", "loop")
        self.browser.press("f")
        self.browser.click("#details .quotes a", "20")
        self.browser.click("#zoom-in")
        self.wait_until(lambda: "zoom" in self.state())
        self.assertLessEqual({"kernel": "matrix_loop", "loop": ".Lnext_tile", "line": "20"}.items(),
                             self.state().items())
        self.assertIn("missing-wait", self.text("#details"))

        def panes():
            return self.browser.texts(PANES), self.browser.first("#timeline", "e.ariaLabel")
        before = panes()
        self.browser.load("Page.reload")
        self.assertEqual(panes(), before)

        link = self.browser.box("#details .quotes a", "22")
        self.browser.mouse("mouseMoved", link["x"] + 2, link["y"] + 4)
        self.browser.open(self.browser.first("#details .quotes a", "e.href", "22"))
        self.assertEqual(self.chosen_line(), "22")

    def test_back_leaves_no_pane_on_another_kernel(self):
        self.show(1, "check", self.write("k.s", several_kernels(8)))
        self.choose("#kernel", "k3")
        third = self.browser.texts(PANES)
        self.assertIn("missing-wait", self.text("#details"))
        self.choose("#kernel", "k5")
        fifth = self.browser.texts(PANES)
        self.assertEqual(self.text("#listing .label"), "k5:")
        self.assertNotIn("error", self.text("#details"))

        self.browser.load("Page.navigate", url="about:blank")
        history = self.browser.call("Page.getNavigationHistory")
        self.browser.call("Page.navigateToHistoryEntry",
                          entryId=history["entries"][history["currentIndex"] - 1]["id"])
        self.wait_until(lambda: self.browser.texts_while_loading(PANES) == fifth)
        self.go_back()
        self.assertEqual(self.browser.texts(PANES), third)
        self.go_back()
        self.assertEqual(len(self.browser.texts("#kernels .row")), 8)

    def test_back_undoes_jumps_and_passes_over_arrow_keys(self):
        self.show(1, "check", EXAMPLE)
        self.click_line(12)
        self.browser.press("ArrowDown", "j", "ArrowDown", "k")
        self.assertEqual(self.chosen_line(), "14")
        self.click_line(26)
        self.go_back()
        self.assertEqual(self.chosen_line(), "14")
        self.go_back()
        self.assertEqual(self.chosen_line(), "23")

    def test_a_link_to_what_is_gone_says_so(self):
        self.show(1, "check", EXAMPLE,
                  at="#line=999&loop=x&zoom=9-1&at=7.x&tab=constructor&cause=1e9&finding=length")
        self.assertIn("no instruction at 999", self.text("#details"))
        self.browser.evaluate("location.hash = 'kernel=other&line=11'")
        self.wait_until(lambda: "no kernel named other" in self.text("#details"))
        self.assertEqual(self.chosen_line(), "12")


class Overview(PageCase):
    def test_causes_and_kernels_have_their_counts_and_filter_the_findings(self):
        source = self.write("k.s", several_kernels(56))
        options = "check", source, "--rule", "vgpr-dpp=warning"
        report = self.json_expecting(1, *options)
        self.show(1, *options)
        self.screenshot("overview")
        self.assertIn(self.text("#totals"), self.text_report(1, *options))
        for row, cause in zip(self.browser.texts("#causes .row"), report["causes"], strict=True):
            self.assertTrue(row.endswith(f"{cause['findings']} 1 {cause['rule']} {cause['shape']}"))
        self.assertRegex(self.browser.texts("#kernels .row")[0], r"^54 163 [\d,]+ k54 k.s$")
        menu = self.browser.first("#kernel", "[...e.options].map(option => option.text)")
        self.assertEqual(len(menu), 1 + 56)
        self.assertIn("k6 (6 errors;", menu[7])

        self.browser.click("#causes .row", "vgpr-dpp")
        self.assertEqual(self.text("#kernels-title"), "1 of 56 kernels")
        self.assertRegex(self.text("#findings .row"), r"^▲ \d+ vgpr-dpp k4$")
        self.browser.click("#kernels-hint a")
        self.choose("#filter-severity", "error")
        self.assertEqual(self.text("#tab-findings .badge"), str(report["summary"]["errors"]))
        self.browser.press("/", *"k9")
        self.assertEqual(self.text("#tab-findings .badge"), "9")
        self.browser.press("Enter", "Enter")
        self.assertEqual((self.state()["kernel"], self.text("#tab-findings .badge")), ("k9", "9"))
        self.choose("#filter-only", "")
        self.assertEqual(self.text("#tab-findings .badge"), str(report["summary"]["errors"]))

    def test_a_kernel_with_no_listing_says_why(self):
        code = "a:\ns_nop 0\ns_endpgm\nb:\ns_endpgm\nc:\nv_odd v1\ns_endpgm\n"
        self.show_code(3, "trace", code, "--block", "a")
        self.assertIn("1 not analysed", self.text("#verdict"))
        self.assertEqual(self.text("#verdict .warning"), "incomplete:")
        self.assertIn("v_odd", self.text("#notes"))
        self.browser.click("#kernels .row", "no listing")
        self.assertIn("lacks a block", self.text("#no-listing"))
        self.browser.press("]")
        self.assertRegex(self.text("#no-listing"), "^not analysed: .*v_odd")

    def test_a_file_with_no_code_is_never_shown_as_clean(self):
        self.show(3, "check", self.write("empty.s", ""))
        self.assertEqual(self.text("#verdict .warning"), "incomplete:")
        self.assertIn("no instructions", self.text("#notes"))

    def test_what_a_baseline_silences_is_counted(self):
        self.show(0, "check", EXAMPLE, "--write-baseline", self.folder / "baseline.json")
        self.assertIn("1 silenced", self.text("#verdict"))
        self.assertTrue(self.browser.first("#verdict", "e.scrollWidth <= e.clientWidth"))


class Keyboard(PageCase):
    def test_keys_alone_reach_findings_stalls_loops_and_blocks(self):
        self.show(1, "check", EXAMPLE)
        self.assertEqual(self.browser.evaluate("document.activeElement.id"), "listing")
        self.browser.press("End")
        self.assertIn("s_endpgm", self.text(CHOSEN))
        self.browser.press("f")
        self.assertEqual(self.chosen_line(), "23")
        self.browser.press("c")
        self.assertEqual(self.chosen_line(), "20")
        self.browser.press("4", "ArrowDown")
        self.assertEqual(self.chosen_line(), "12")
        self.assertIn(".Lnext_tile", self.text("#scope"))
        self.browser.press("5", "End")
        self.assertEqual(self.chosen_line(), "30")
        self.browser.press("1", "Home")
        self.assertEqual(self.chosen_line(), "23")
        self.browser.press("Escape", "s")
        self.assertEqual(self.chosen_line(), self.browser.texts("#stalls .place")[0])

        lists = self.browser.evaluate(
            "[...document.querySelectorAll('.list')].map(e => [e.role, Boolean(e.ariaLabel)])")
        self.assertEqual({tuple(each) for each in lists}, {("listbox", True)})
        self.assertEqual(self.browser.first("#listing", "e.getAttribute('aria-activedescendant')"),
                         self.browser.first(CHOSEN + '[role="option"]', "e.id"))
        self.browser.press("?")
        self.assertRegex(self.text("#help"), "unit_busy waiting for a busy unit.*pipeline in a")
        self.screenshot("help")

    def test_findings_lead_from_one_kernel_into_the_next(self):
        self.show(1, "check", self.write("k.s", several_kernels(4) + several_kernels(4).replace(
            "k", "m").split("\n", 1)[1]), "--sort", "position")
        self.browser.press("1", *["ArrowDown"] * 4)
        self.assertEqual(self.text("#listing .label"), "m3:")
        self.browser.press("o")
        self.assertEqual(self.text("#kernels-title"), "8 kernels")
