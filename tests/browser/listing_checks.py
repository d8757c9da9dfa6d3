"""The listing: its room, its text, search and selection."""
import subprocess

from page_case import CHOSEN, EXAMPLE, TARGET, PageCase

COLOUR = "getComputedStyle(document.documentElement).getPropertyValue('--{}')"


def luminance(colour):
    """WCAG 2's, of "#rrggbb"."""
    parts = [part / 255 for part in bytes.fromhex(colour[1:])]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
              for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class Layout(PageCase):
    def test_light_and_dark_are_readable(self):
        texts = ["text", "dim", "link", "error", "warning", "good"]
        backs = ["page", "panel", "chosen", "hover", "error-back", "warning-back", "good-back"]
        pages = []
        for scheme in ["light", "dark"]:
            self.show(1, "analyze", EXAMPLE, "--memory", "l2", "--waves", 4, scheme=scheme,
                      at="#finding=1&loop=.Lnext_tile&tab=stalls")
            self.screenshot(scheme)
            colours = self.browser.evaluate(
                f"[{', '.join(COLOUR.format(name) for name in texts + backs)}]")
            shade = {name: luminance(each) + 0.05 for name, each in zip(texts + backs, colours)}
            for text in texts:
                for back in backs:
                    darker, lighter = sorted([shade[text], shade[back]])
                    self.assertGreater(lighter / darker, 4.5, (scheme, text, back))
            pages.append(shade["page"])
        self.assertGreater(pages[0], 10 * pages[1])

    def test_the_listing_has_most_of_a_small_window_and_the_rest_folds(self):
        def share():
            box = self.browser.box("#listing")
            return box["width"] * box["height"] / (1280 * 600)
        self.browser.resize(1280, 600)
        self.show(1, "check", EXAMPLE)
        self.screenshot("small")
        self.assertGreater(share(), 0.5)
        self.assertGreaterEqual(self.browser.box("#listing")["height"], 23 * 20)
        self.assertTrue(self.browser.evaluate("document.body.scrollHeight <= innerHeight"))
        edge = self.browser.box("#side")["x"]
        self.browser.drag((edge, 300), (edge - 100, 300))
        self.assertAlmostEqual(self.browser.box("#side")["x"], edge - 100, delta=1)
        self.browser.click('[data-folds="details"]')
        self.assertEqual(self.browser.texts("#details"), [])
        self.browser.click('[data-folds="side"]')
        self.assertGreater(share(), 0.75)
        self.browser.press("t")
        self.wait_until(lambda: self.browser.box(CHOSEN)["bottom"] <=
                        self.browser.box("#listing")["bottom"] + 1)
        self.assertGreater(self.browser.box("#timeline")["height"], 100)

    def test_100000_instructions_need_only_a_screenful_of_elements(self):
        block = (".L{0}:\n ds_read_b32 v1, v0\n s_waitcnt lgkmcnt(0)\n" +
                 " v_add_f32 v2, v1, v2\n" * 7 + " s_cbranch_scc1 .L{1}\n")
        code = "k:\n" + "".join(block.format(i, i + 1) for i in range(10_000))
        self.show_code(0, "analyze", code + ".L10000:\n v_mov_b32 v9, 0\n s_endpgm\n", "--waves", 1)
        self.browser.press("/", *"v9")
        self.assertIn("v_mov_b32 v9", self.text(CHOSEN))
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 2000)

    def test_selected_text_outlasts_scrolling(self):
        self.show_code(0, "check", "k:\n" + "".join(f"s_movk_i32 s0, {i}\n" for i in range(500)))
        first, last = (self.browser.box("#listing .code", f"s0, {i}") for i in (2, 4))
        self.browser.drag((first["x"] + 1, first["y"] + 9), (last["right"] - 1, last["y"] + 9))
        self.browser.first("#listing", "e.scrollTop = 6000")
        self.wait_until(lambda: "s0, 310" in self.text("#listing"))
        self.assertEqual(self.browser.evaluate("String(getSelection())").split(),
                         "s_movk_i32 s0, 2 s_movk_i32 s0, 3 s_movk_i32 s0, 4".split())


class Search(PageCase):
    def find(self, query):
        self.browser.press("/", *query)
        return self.text("#matches"), self.chosen_line()

    def test_by_register_instruction_and_line(self):
        code = ("k:\n.set BASE, 36\n" + "v_nop\n" * 100 + "v_mov_b64 v[36:37], 0\n" +
                "v_nop\n" * 100 + "v_mov_b32 v3, s37 ; v37\nv_mov_b32 v[BASE + 1], 0\ns_endpgm\n")
        self.show_code(0, "check", code)
        self.assertEqual(self.find("v37"), ("1 of 2", "104"))
        self.assertEqual(self.text("#listing mark"), "v[36:37]")
        self.browser.press("Enter")
        self.assertEqual(self.chosen_line(), "206")
        self.browser.press("Escape", "n")
        self.assertEqual(self.chosen_line(), "104")
        for query, result in [("v3", ("1 of 1", "205")), ("V_MOV_B32", ("1 of 2", "205")),
                              ("150", ("1 of 1", "150")), ("(*", ("no match", "150"))]:
            self.assertEqual(self.find(query), result, query)
            self.browser.press("Escape")
        self.browser.press("Escape", "f", modifiers=2)
        self.assertEqual(self.browser.evaluate("document.activeElement.id"), "search")

    def test_by_address(self):
        source = self.write("k.s", TARGET + ".type k,@function\nk:\n" +
                            "v_mov_b32 v1, 0x12345\n" * 200 + "s_endpgm\n.size k, .-k\n")
        subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-mattr=-xnack",
                        "-filetype=obj", source, "-o", self.folder / "k.o"], check=True)
        self.show(0, "check", self.folder / "k.o")
        self.assertEqual(self.find("0x4B4"), ("1 of 1", "0x4b0"))


class Text(PageCase):
    def test_names_and_comments_stay_text(self):
        markup = "</script><img src=x onerror=hit=1><!--"
        self.write("k.c", f"{markup}\n")
        code = (f'.file 1 "k.c"\n"{markup}":\n.loc 1 1 0\n ds_read_b32 v1, v0 ; {markup}\n'
                f' v_mov_b32 v2, v1 // {markup}\n s_endpgm\n"b{markup}\u2028\x1b[1m":\n'
                f" v_odd {markup}\n")
        self.show(1, "check", self.write("<b>&amp;.s", TARGET + code))
        self.assertIn(markup, self.browser.first("#kernels .row", "e.textContent"))
        self.browser.press("f")
        for selector in ["#listing .comment", "#listing .aside", "#listing .label", "#details"]:
            self.assertIn(markup, self.text(selector))
        for key, selector in [("2", "#clocks"), ("4", "#blocks"), ("5", "#notes")]:
            self.browser.press(key)
            self.assertIn(markup, self.text(selector))
        self.assertTrue(self.browser.evaluate("!window.hit && !document.querySelector('img, b')"))

    def test_source_lines_stand_beside_the_code(self):
        self.write("work/sum.hip", "// sum\nfloat x = in[i];\nout[i] = x;\n")
        self.write("work/notes.txt", "private\n")
        outside = self.write("elsewhere/other.h", "private\n")
        source = self.write("work/k.s", TARGET + f""".file 1 "sum.hip"
            .file 2 "notes.txt"
            .file 3 "{outside}"
            k:
            .loc 1 2 0
            v_mov_b32 v1, 0
            v_mov_b32 v2, 0
            .Ltmp0: .loc 1 3 0
            v_mov_b32 v3, 0
            .loc 2 1 0
            v_mov_b32 v4, 0
            .loc 3 1 0
            s_endpgm""")
        self.show(0, "check", source, cwd=source.parent)
        self.assertEqual(self.browser.texts("#listing .aside"),
                         ["2 float x = in[i];", "2", "3 out[i] = x;", "notes.txt:1", "other.h:1"])
        self.assertEqual(self.text("#columns .aside"), "source: sum.hip")
        self.assertEqual(self.browser.texts("#listing .label"), ["k:"])
        self.assertNotIn("private", self.page.read_text())
        self.browser.press("/", *"out[")
        self.assertEqual(self.chosen_line(), "10")

    def test_macro_assembly_is_shown_as_its_author_wrote_it(self):
        self.write("part.inc", "\nv_mov_b32 v7, 7\n")
        self.show_code(0, "check", """.set COUNT, 8
            .macro clear first
              v_mov_b32 v[\\first], 0
              s_cbranch_scc0 .Lagain
            .endm
            k:
            s_nop 0
            .Lagain:
            clear 4
            .include "part.inc"
            s_cmp_lg_u32 s[COUNT], 0
            s_cbranch_scc1 .Lagain ; once more
            s_endpgm""")
        self.screenshot("macros")
        listing = self.text("#listing .row")
        for text in [".Lagain:", "clear 4", "4 v_mov_b32 v[\\first], 0", "part.inc",
                     "s_cmp_lg_u32 s[COUNT], 0", "s_cmp_lg_u32 s8, 0", "s_cbranch_scc0 .Lagain",
                     "s_cbranch_scc1 .Lagain ; once more"]:
            self.assertIn(text, listing)
        self.assertNotRegex(listing, r"s_cbranch_scc\d \d")
        self.click_line(2)
        self.assertRegex(self.text("#details h3"), "line 2 of part.inc")
