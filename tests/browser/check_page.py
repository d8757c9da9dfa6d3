"""The HTML page in a browser, for `make test-browser`. Screenshots go to build/screenshots."""
import unittest
from pathlib import Path

from browser import Browser
from command import ROOT, WAITLESS, CommandTest

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
EXAMPLE = ROOT / "examples/matrix_loop.s"
SCREENSHOTS = Path(WAITLESS).parent / "screenshots"
PAINTED = """(canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
              .data.filter((value, place) => place % 4 === 3 && value).length)(byId('{}'))"""


def luminance(colour):
    """WCAG 2's, of "#rrggbb" or "#rgb"."""
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    parts = [part / 255 for part in bytes.fromhex(digits)]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
              for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class Page(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        SCREENSHOTS.mkdir(exist_ok=True)

    def show(self, status, *arguments, scheme="light"):
        self.page = self.folder / "page.html"
        self.run_expecting(status, *arguments, "--format", "html", "-o", self.page, cwd=ROOT)
        self.browser.open(self.page, scheme)

    def tearDown(self):
        self.browser.evaluate("0")
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])
        requests = [sent["request"]["url"]
                    for sent in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual(requests, [self.page.as_uri()])

    def test_every_panel_is_drawn_and_readable_in_light_and_dark(self):
        backgrounds = []
        for scheme in ["light", "dark"]:
            self.show(1, "analyze", EXAMPLE.relative_to(ROOT), "--memory", "l2", "--waves", 4,
                      scheme=scheme)
            self.browser.screenshot(SCREENSHOTS / f"{scheme}.png")
            for selector in ["#listing .critical", "#listing .stalled", "#listing .finding.error",
                             "#units i", "#causes i", "#loops .row", "#blocks .row"]:
                self.assertTrue(self.browser.texts(selector), selector)
            for canvas in ["arrows", "timeline"]:
                self.assertGreater(self.browser.evaluate(PAINTED.format(canvas)), 500, canvas)
            self.assertFalse(self.browser.evaluate("byId('broken').hidden"))
            shade = {name: luminance(self.browser.evaluate(f"colour('{name}')")) + 0.05
                     for name in ["page", "panel", "chosen", "text", "dim", "error", "warning"]}
            for text in ["text", "dim", "error", "warning"]:
                for back in ["page", "panel", "chosen"]:
                    darker, lighter = sorted([shade[text], shade[back]])
                    self.assertGreater(lighter / darker, 4.5)
            backgrounds.append(shade["page"])
        self.assertGreater(backgrounds[0], 10 * backgrounds[1])

    def test_a_load_is_linked_to_its_wait_and_its_use_round_a_loop(self):
        self.show(0, "trace", self.write("k.s", TARGET + """k:
          s_waitcnt lgkmcnt(2)
          s_waitcnt lgkmcnt(1)
          v_mov_b32 v3, v1
          ds_read_b32 v1, v0
          ds_write_b32 v0, v3
          s_cbranch_scc1 k
          s_endpgm"""))
        self.browser.click(self.browser.centre('#listing [data-place="4"]'))
        self.assertIn("waited for at 4 · used at 5", self.browser.texts("#detail")[0])
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowDown")
        self.assertIn("ds_write_b32", self.browser.texts("#listing .chosen")[0])

    def test_loops_blocks_and_the_timeline_lead_to_their_lines(self):
        self.show(1, "check", EXAMPLE)
        [loop] = self.json_expecting(1, "analyze", EXAMPLE)["functions"][0]["loops"]
        self.browser.click(self.browser.centre('#loops [data-place="1"]'))
        self.assertEqual(self.browser.texts("#sentence"), [loop["explanation"]])
        self.assertEqual(self.browser.texts("#listing .chosen .place"), [str(loop["line"])])
        self.browser.click(self.browser.centre('#blocks [data-place="0"]'))
        self.assertIn("s_load", self.browser.texts("#listing .chosen")[0])

        middle = self.browser.centre("#timeline")
        self.browser.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-400,
                          **middle)
        self.assertTrue(self.browser.evaluate("timeline.span < timeline.end / 2"))
        top = self.browser.evaluate(
            "byId('timeline').getBoundingClientRect().y + timeline.lanes[0].top")
        self.browser.click({"x": middle["x"], "y": top + 2})
        self.assertNotIn("s_load", self.browser.texts("#listing .chosen")[0])

    def test_names_and_comments_stay_text(self):
        markup = "</script><img src=x onerror=hit=1><!--"
        text = (f'"{markup}":\n ds_read_b32 v1, v0 ; {markup}\n v_mov_b32 v2, v1 // {markup}\n'
                f' s_endpgm\n"b{markup}":\n v_odd {markup}\n')
        self.show(1, "check", self.write("<b>&amp;.s", TARGET + text))
        self.assertTrue(self.browser.evaluate("!window.hit && !document.querySelector('img, b')"))
        for selector in ["#listing .instruction", "#blocks .row", "#function option", "#notes p"]:
            self.assertIn(markup, self.browser.texts(selector)[0])

    def test_a_finding_leads_to_its_function(self):
        self.show(1, "check", ROOT / "examples/tile_sum.s", EXAMPLE, "--sort", "position")
        self.browser.click(self.browser.centre('#findings [data-place="1"]'))
        self.assertIn("tile_sum", self.browser.evaluate("document.title"))
        self.assertIn("lgkmcnt(2)", self.browser.texts("#detail")[0])

    def test_what_was_not_analysed_is_never_shown_as_clean(self):
        self.show(3, "check", self.write("empty.s", ""))
        self.assertEqual(self.browser.evaluate("byId('verdict').className"), "warning")
        self.assertIn("no instructions", self.browser.texts("#notes")[0])

    def test_100000_instructions_need_only_a_screenful_of_elements(self):
        block = (".L{0}:\n ds_read_b32 v1, v0\n s_waitcnt lgkmcnt(0)\n" +
                 " v_add_f32 v2, v1, v2\n" * 7 + " s_cbranch_scc1 .L{1}\n")
        text = "k:\n" + "".join(block.format(i, i + 1) for i in range(10_000))
        text += ".L10000:\n s_endpgm\n"
        self.show(0, "analyze", self.write("k.s", TARGET + text))
        self.browser.evaluate("byId('listing').scrollTop = 1e9")
        self.assertIn("s_endpgm", self.browser.texts("#listing .instruction")[-1])
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 1000)
        self.browser.screenshot(SCREENSHOTS / "large.png")


if __name__ == "__main__":
    unittest.main()
