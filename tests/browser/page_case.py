"""What the page's tests share. They open it from file://, and use it as a person would."""
import atexit
import functools
import time
from pathlib import Path
from urllib.parse import parse_qsl

from browser import Browser
from command import ROOT, WAITLESS, CommandTest

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
EXAMPLE = "examples/matrix_loop.s"
CHOSEN = '#listing [aria-selected="true"]'


def kernel(body, name="k"):
    """With a descriptor. After TARGET, its first instruction is on line 3."""
    return (f"{name}:\n{body}\ns_endpgm\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 64\n"
            ".amdhsa_next_free_sgpr 16\n.amdhsa_accum_offset 64\n"
            ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n")


def several_kernels(count):
    """Kernel N has N instructions of padding. Each third has N missing waits, and k4 a warning."""
    def body(number):
        fault = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n"
        hazard = "v_mov_b32 v3, v0\nv_mov_b32_dpp v4, v3 row_shr:1\n"
        return ("v_nop\n" * number + (fault * number if number % 3 == 0 else "") +
                (hazard if number == 4 else ""))
    return TARGET + "".join(f"k{number}:\n{body(number)}s_endpgm\n" for number in range(count))


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.close)
    return browser


class PageCase(CommandTest):
    def setUp(self):
        super().setUp()
        self.browser = shared_browser()
        self.browser.call("Page.resetNavigationHistory")
        self.browser.events.clear()
        self.browser.resize(1280, 860)
        self.page = self.folder / "page.html"

    def tearDown(self):
        self.browser.evaluate("0")
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])
        requests = {sent["request"]["url"]
                    for sent in self.browser.seen("Network.requestWillBeSent")}
        self.assertEqual(requests, {self.page.as_uri()})

    def show(self, status, *arguments, at="", scheme="light", cwd=ROOT):
        self.run_expecting(status, *arguments, "--format", "html", "-o", self.page, cwd=cwd)
        self.browser.open(self.page.as_uri() + at, scheme)

    def show_code(self, status, command, code, *options, **more):
        self.show(status, command, self.write("k.s", TARGET + code), *options, **more)

    def text_report(self, status, *arguments):
        """With each run of blanks as one space, as Browser.texts() gives them."""
        return " ".join(self.run_expecting(status, *arguments, cwd=ROOT).stdout.split())

    def text(self, selector):
        return " ".join(self.browser.texts(selector))

    def chosen_line(self):
        return self.text(f"{CHOSEN} .place")

    def state(self):
        return dict(parse_qsl(self.browser.evaluate("location.hash.slice(1)")))

    def wait_until(self, condition):
        deadline = time.monotonic() + 10
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never came true")

    def choose(self, menu, value):
        self.browser.first(menu, f"(e.value = '{value}', e.dispatchEvent(new Event('change')))")

    def click_line(self, place):
        """On its number, where there is no link."""
        box = self.browser.evaluate(
            "[...document.querySelectorAll('#listing .place')]"
            f".find(e => e.textContent === '{place}').getBoundingClientRect().toJSON()")
        self.browser.click_at(box["right"] - 4, box["y"] + 8)

    def go_back(self):
        self.browser.evaluate("new Promise(done => "
                              "(addEventListener('popstate', done), history.back())).then(() => 0)")

    def screenshot(self, name):
        folder = Path(WAITLESS).parent / "screenshots"
        folder.mkdir(exist_ok=True)
        self.browser.screenshot(folder / f"{name}.png")
