"""Stalls, loops, blocks and the timeline, against what `analyze` and `trace` say."""
import json
import re

from page_case import CHOSEN, EXAMPLE, ROOT, TARGET, PageCase, kernel

NAME_WIDTH, AXIS_HEIGHT, LANE_HEIGHT = 78, 27, 11  # as the timeline is laid out
ARROWS = "`${e.classList} ${e.dataset.from} ${e.dataset.to}`"
PAINTED = """e.getContext('2d').getImageData(0, 0, e.width, e.height)
             .data.filter((value, place) => place % 4 === 3 && value).length"""


def loop(label, body):
    return f"{label}:\n{body}s_cmp_eq_u32 s2, 0\ns_cbranch_scc1 {label}\n"


def figure(number):
    return f"{number:,.1f}".removesuffix(".0")


class Stalls(PageCase):
    def test_a_wait_that_many_loads_share_leads_to_the_one_it_stalls_on(self):
        loads = "".join(f"global_load_dword v{i + 1}, v0, s[0:1]\n" for i in range(17))
        source = self.write("k.s", TARGET + f"k:\n{loads}s_waitcnt vmcnt(0)\ns_endpgm\n")
        [wait] = self.json_expecting(0, "analyze", source)["functions"][0]["waits"]
        cause = str(wait["blocked_by"]["line"])
        self.show(0, "analyze", source, at="#line=20")
        arrows = self.browser.evaluate(
            f"[...document.querySelectorAll('#arrows path')].map(e => {ARROWS})")
        self.assertEqual((len(arrows), arrows[-1]), (17, f"blame {cause} 20"))
        self.assertEqual(self.text("#listing .blamed .place"), cause)
        self.assertIn("covers 17 loads", self.text("#details"))
        self.browser.click("#details a", f"line {cause}")
        self.assertEqual(self.chosen_line(), cause)

    def test_a_load_is_linked_to_its_wait_and_its_use_round_a_loop(self):
        self.show_code(0, "trace", """k:
          s_waitcnt lgkmcnt(2)
          s_waitcnt lgkmcnt(1)
          v_mov_b32 v3, v1
          ds_read_b32 v1, v0
          ds_write_b32 v0, v3
          s_cbranch_scc1 k
          s_endpgm""", at="#line=6")
        self.assertRegex(self.text("#details"), "waited for line 4 .* first used line 5")

    def test_stalls_are_ranked_for_the_run_and_for_a_trip(self):
        [result] = self.json_expecting(1, "analyze", EXAMPLE, cwd=ROOT)["functions"]
        rows = sorted((row for row in result["instructions"] if row["stall"]),
                      key=lambda row: -row["stall"])
        self.show(1, "analyze", EXAMPLE, at="#tab=stalls")
        self.assertIn("in the whole run", self.text("#stalls-caption"))
        self.assertEqual(self.browser.texts("#stalls .row"),
                         [f"{row['stall']:,} {row['line']} {row['text']} {row['stall_cause']}"
                          for row in rows])
        self.browser.click("#listing .label a", "loop")
        self.browser.click("#stalls .row")
        self.assertIn("in a trip of .Lnext_tile", self.text("#stalls-caption"))
        worst = next(row for row in rows if row["executions"] > 1)
        for selector in ["#stalls .figure", f"{CHOSEN} .stall"]:
            self.assertAlmostEqual(float(self.browser.texts(selector)[0].replace(",", "")),
                                   worst["stall"] / worst["executions"], delta=0.051)

    def test_advice_and_measured_stalls(self):
        lines = ["s_load_dwordx4 s[4:7], s[0:1], 0", "v_mov_b32 v1, 1.0", "s_waitcnt lgkmcnt(0)",
                 *["v_mul_f32 v1, v1, v1"] * 40, "global_load_dword v2, v0, s[4:5]",
                 "s_waitcnt vmcnt(0)", "v_add_f32 v1, v1, v2", "global_store_dword v0, v1, s[6:7]"]
        rows = [[text, 0, number, "", 1, 0x1000 + 8 * number, 4, 99, 6000 if number == 9 else 4, 7]
                for number, text in enumerate([*lines, "s_endpgm"], 1)]
        trace = self.write("att/code.json", json.dumps({
            "code": [["; k", 0, 0, "k()", 1, 0x1008, 0, 0, 0, 0], *rows],
            "header": "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle"}))
        options = ("analyze", self.write("k.s", TARGET + kernel("\n".join(lines))), "--waves", 1,
                   "--memory", 300, "--measured", trace)
        [advice] = self.json_expecting(0, *options)["functions"][0]["advice"]
        self.browser.resize(1280, 600)
        self.show(0, *options, at=f"#tab=stalls&line={advice['line']}")
        self.screenshot("advice")
        for selector in ["#advice", "#listing .advice", "#details"]:
            self.assertIn(advice["text"].replace("`", ""), self.text(selector))
        self.assertTrue(self.browser.first("#advice", "e.scrollHeight <= e.clientHeight"))
        self.browser.click("#advice a", f"line {advice['move_before']}")
        self.assertEqual(self.chosen_line(), str(advice["move_before"]))
        self.choose("#rank", "measured")
        self.browser.click("#stalls .row")
        self.assertEqual((self.chosen_line(), self.text(f"{CHOSEN} .measured")), ("11", "1,500"))


class Scopes(PageCase):
    def test_summaries_are_the_text_reports_with_every_line_a_link(self):
        report = self.text_report(1, "analyze", EXAMPLE, "--view", "listing")
        [result] = self.json_expecting(1, "analyze", EXAMPLE, cwd=ROOT)["functions"]
        self.show(1, "analyze", EXAMPLE, at="#tab=clocks")
        self.screenshot("clocks")
        least, most = result["cycles_range"]
        self.assertIn(f"{result['cycles']:,} clocks ({least:,} to {most:,})", self.text("#scope"))
        for scope in [result, *result["loops"]]:
            sentences = self.browser.texts("#clocks .summary p")
            self.assertIn(scope["explanation"], " ".join(sentences))
            for sentence in sentences:
                self.assertIn(sentence, report)
            unlinked = self.browser.first(
                "#clocks", "[...e.querySelectorAll('p, p *:not(a)')].flatMap(part => "
                "[...part.childNodes].map(node => node.nodeValue)).join(' ')")
            self.assertNotRegex(unlinked, r"line \d")
            self.assertIn("barrier waiting for the other waves", self.text("#clocks .bars"))
            self.browser.click("#listing .label a", "loop")

    def test_assumed_trips_loops_off_the_path_and_calls_are_named(self):
        work = "v_add_f32 v1, v1, v1\n"
        self.show_code(0, "analyze", "k:\ns_cbranch_scc1 .Lcold\n" + loop(".Lhot", work * 5) +
                       "s_swappc_b64 s[30:31], s[4:5]\ns_endpgm\n" + loop(".Lcold", work) +
                       "s_endpgm\n", at="#tab=loops")
        hot, cold = self.browser.texts("#loops .row")[1:]
        self.assertRegex(hot, r".Lhot 10 trips assumed$")
        self.assertEqual([cold], self.browser.texts("#loops .idle"))
        self.assertIn("the time inside 1 call is left out", self.text("#scope"))
        self.browser.click("#loops .row", ".Lcold")
        self.assertIn("not on the path", self.text("#timeline-note"))
        self.assertEqual(self.browser.texts("#timeline"), [])

    def test_a_picked_loop_or_range_is_where_the_page_opens(self):
        code = ("other:\ns_endpgm\nk:\n" + "v_nop\n" * 200 + loop(".Lloop", "v_nop\n") +
                "v_nop\n" * 200 + "s_endpgm\n")
        for options, line in [(["--loop", ".Lloop"], "206"), (["--lines", "300-320"], "300")]:
            self.show_code(0, "analyze", code, *options)
            self.assertEqual(self.chosen_line(), line)
            self.assertEqual(self.browser.texts(f"{CHOSEN}.idle"), [])
            self.assertLess(self.browser.box(CHOSEN)["y"], 400)

    def test_only_the_region_with_the_error_is_broken(self):
        self.show_code(1, "analyze", """k:
            ; LLVM-MCA-BEGIN sound
            v_mov_b32 v2, 0
            ; LLVM-MCA-END
            ; LLVM-MCA-BEGIN faulty
            ds_read_b32 v1, v0
            v_mov_b32 v2, v1
            ; LLVM-MCA-END
            s_endpgm""")
        self.assertRegex(self.text("#scope"), "^faulty .* broken")
        self.click_line(4)
        self.assertRegex(self.text("#scope"), "^sound ")
        self.assertNotIn("broken", self.text("#scope"))

    def test_blocks_and_loops_are_for_the_same_waves(self):
        options = "trace", EXAMPLE, "--waves", 4
        blocks = self.json_expecting(0, *options, cwd=ROOT)["functions"][0]["blocks"]
        self.show(1, *options, at="#tab=blocks&line=12")
        self.assertIn("for 4 waves", self.text("#scope"))
        self.assertIn("that 4 waves can take", self.text("#blocks-caption"))
        self.assertEqual(self.browser.texts("#blocks .figure"),
                         [figure(max(each["critical_path"], each["resource_length"]))
                          for each in blocks])
        self.assertIn("The longest chain of instructions", self.text("#details"))


class Timeline(PageCase):
    def clocks_shown(self):
        label = self.browser.first("#timeline", "e.ariaLabel")
        return [int(each) for each in re.findall(r"\d+", label)]

    def test_zooming_and_a_click_on_another_waves_stall(self):
        options = "analyze", EXAMPLE, "--waves", 4, "--trips", ".Lnext_tile=1000"
        self.show(1, *options)
        self.assertGreater(self.browser.first("#timeline", PAINTED), 5000)
        self.assertIn("Cut short", self.text("#timeline-note"))
        self.assertLess({"stalled", "matrix", "lds"}, set(self.browser.texts("#legend .key")))
        whole = self.clocks_shown()
        box = self.browser.box("#timeline")
        self.browser.mouse("mouseWheel", box["x"] + 400, box["y"] + 40, deltaX=0, deltaY=-400)
        self.wait_until(lambda: self.clocks_shown() != whole)
        start, end = self.clocks_shown()
        self.assertLess(end - start, whole[1] / 2)
        self.browser.drag((box["x"] + 500, box["y"] + 40), (box["x"] + 400, box["y"] + 40))
        self.assertGreater(self.clocks_shown()[0], start)
        self.browser.click("#zoom-reset")
        self.assertEqual(self.clocks_shown(), whole)

        moments = self.json_expecting(1, *options, "--view", "timeline", cwd=ROOT)["functions"][0]
        moments = [each for each in moments["timeline"] if each["wave"] == 2]
        trips = [each["issue"] for each in moments if each["instruction"] == 5]
        self.browser.click("#listing .label a", "loop")
        start, end = self.clocks_shown()
        self.assertTrue(start <= trips[0] and trips[3] < end < trips[5], (start, end, trips))

        before, after = max(zip(moments[8:40], moments[9:]),
                            key=lambda pair: pair[1]["issue"] - pair[0]["issue"])
        share = ((before["issue"] + after["issue"]) / 2 - start) / (end - start)
        self.browser.click_at(box["x"] + NAME_WIDTH + share * (box["width"] - NAME_WIDTH),
                              box["y"] + AXIS_HEIGHT + 2.5 * LANE_HEIGHT)
        self.assertIn(f"wave 2 issues it at clock {after['issue']:,}, after a stall",
                      self.text("#details .moment"))
        self.assertRegex(self.text("#details"), "(first|average) wave runs it")

    def test_a_loop_after_the_end_gets_its_own_trips_and_a_note(self):
        self.show_code(0, "analyze", "k:\n" + loop(".Lfirst", "v_add_f32 v1, v1, v1\n") +
                       loop(".Llate", "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\n") + "s_endpgm\n",
                       "--iterations", 100_000)
        self.assertNotIn("lds", self.text("#legend"))
        self.browser.press("3", "End")
        self.assertIn(".Llate starts after the timeline ends", self.text("#timeline-note"))
        self.assertIn("lds", self.text("#legend"))
        self.assertNotIn("valu", self.text("#legend"))
