"""Drives headless Chromium over its DevTools pipe."""
import base64
import json
import os
import shutil
import subprocess
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe"]
# For the keys that the browser itself acts on.
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # it will not start otherwise
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *FLAGS, *as_root,
             f"--user-data-dir={self.profile.name}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.serial, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Network", "Log"]:
            self.call(f"{domain}.enable")
        self.resize(1280, 860)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise EOFError("Chromium has gone")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.serial:
            pass
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def load(self, method, **parameters):
        """Makes a call that loads a document, and waits for that."""
        loads = len(self.seen("Page.loadEventFired"))
        self.call(method, **parameters)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.receive()

    def open(self, url, scheme="light"):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        if self.evaluate("location.href").partition("#")[0] == url.partition("#")[0]:
            self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=url)

    def evaluate(self, expression):
        """Runs after the page has drawn whatever it had to."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.call("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                           expression=later)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def each(self, selector, expression, having="", most=1000):
        """The expression, of `e`, for every element that is shown and has that text."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => "
            f"e.checkVisibility() && e.textContent.includes({json.dumps(having)}))"
            f".slice(0, {most}).map(e => {expression})")

    def first(self, selector, expression, having=""):
        found = self.each(selector, expression, having, most=1)
        if not found:
            raise LookupError(f"nothing shown is {selector} with `{having}`")
        return found[0]

    def texts(self, selector):
        """With each run of blanks as one space."""
        return [" ".join(text.split()) for text in self.each(selector, "e.innerText")]

    def texts_while_loading(self, selector):
        """None while one document is replacing another."""
        try:
            return self.texts(selector)
        except RuntimeError:
            return None

    def box(self, selector, having=""):
        return self.first(selector, "e.getBoundingClientRect().toJSON()", having)

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def click_at(self, x, y):
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, x, y, button="left", clickCount=1)

    def click(self, selector, having=""):
        """Clicks the first that has the text. One in running text is scrolled to first."""
        scroll = "e.matches('.prose *') && e.scrollIntoView({block: 'nearest'})"
        box = self.first(selector, f"({scroll}, e.getClientRects()[0].toJSON())", having)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def drag(self, start, end):
        self.mouse("mousePressed", *start, button="left", clickCount=1)
        self.mouse("mouseMoved", *end, button="left", buttons=1)
        self.mouse("mouseReleased", *end, button="left", clickCount=1)

    def press(self, *keys, **more):
        """Letters, or names such as "ArrowDown"."""
        for key in keys:
            code = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0), **more}
            text = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", **code, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", **code)

    def screenshot(self, path):
        self.evaluate("0")
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
