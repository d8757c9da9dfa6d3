"""How quick the HTML page is in Chromium, at 100,000 instructions and at 3,000 findings.

Times are the CPU time of the page's thread. Opening is set against the browser's own time for the
same code as plain text, and a key against the same key on a page a hundredth of the size.
"""

import importlib
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import corpus
from common import ANALYSED, Context, Figure, Skipped, at_most, measure

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
PRESSES = 20
MOST_FOR_OPENING = 1.0
MOST_FOR_A_KEY = 3.0
KEYS = {"the next line": "ArrowDown", "the next page": "PageDown", "the next finding": "f",
        "the next stall": "s", "the next match": "n"}


def kernel(instructions: int, findings: int) -> str:
    """Blocks of ten instructions, some of which lack their wait."""
    blocks = instructions // 10
    lines = ["k:"]
    for block in range(blocks):
        lacks_wait = block * findings // blocks != (block + 1) * findings // blocks
        lines += [f".L{block}:", f" ds_read_b32 v1, v0 offset:{4 * block}",
                  " s_nop 0" if lacks_wait else " s_waitcnt lgkmcnt(0)", " v_mov_b32 v2, v1",
                  *(f" v_add_f32 v{3 + (block + i) % 60}, {block}, v2" for i in range(6)),
                  f" s_cbranch_scc1 .L{block + 1}"]
    return TARGET + "\n".join([*lines, f".L{blocks}:", " s_endpgm\n"])


def milliseconds(browser: Any, action: Callable[[], object]) -> float:
    def spent() -> float:
        browser.evaluate("0")
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return next(1000 * float(each["value"]) for each in metrics if each["name"] == "ThreadTime")

    before = spent()
    action()
    return spent() - before


def opening(browser: Any, file: Path) -> float:
    """The least of three. All are files, so that one process shows them and its clock runs on."""
    blank = file.with_name("blank.txt")
    blank.write_text("\n")
    times = []
    for _ in range(3):
        browser.open(blank.as_uri())
        times.append(milliseconds(browser, lambda: browser.open(file.as_uri())))
    return min(times)


def pressing(browser: Any, key: str) -> float:
    def press() -> None:
        for _ in range(PRESSES):
            browser.press(key)
            browser.evaluate("0")

    return milliseconds(browser, press) / PRESSES


def use_page(context: Context, browser: Any, instructions: int,
             findings: int) -> tuple[float, float, dict[str, float]]:
    source, page = context.scratch / f"{instructions}.txt", context.scratch / f"{instructions}.html"
    source.write_text(kernel(instructions, findings))
    measure([context.waitless, "check", source, "--format", "html", "-o", page], ANALYSED)
    as_text, as_page = opening(browser, source), opening(browser, page)
    if browser.texts("#tab-findings .badge") != [f"{findings:,}"]:
        raise RuntimeError(f"the page does not show {findings} findings")
    browser.press("/", *"v37", "Escape")
    return as_text, as_page, {name: pressing(browser, key) for name, key in KEYS.items()}


def run(context: Context) -> Iterator[Figure]:
    if not shutil.which("chromium"):
        raise Skipped("needs Chromium, which `make test-browser` installs")
    sys.path.append(str(corpus.ROOT / "tests/browser"))
    browser = importlib.import_module("browser").Browser()
    try:
        browser.call("Performance.enable")
        _, _, small = use_page(context, browser, 1_000, 30)
        as_text, as_page, large = use_page(context, browser, 100_000, 3_000)
    finally:
        browser.close()
    yield at_most(f"opening 100,000 instructions with 3,000 findings ({as_page:.0f} ms), "
                  "over the same as plain text", as_page / as_text, MOST_FOR_OPENING)
    for name in KEYS:
        yield at_most(f"to {name} there ({large[name]:.0f} ms), over a page of 1,000",
                      large[name] / small[name], MOST_FOR_A_KEY)
