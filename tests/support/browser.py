"""Headless Chromium, driven through its DevTools pipe, which needs no port and no driver."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import time

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}


class Browser:
    """One tab. `errors` and `requests` gather what its pages threw and asked for."""

    def __init__(self, width=1400, height=900):
        self.errors, self.requests, self._calls, self._unread = [], [], 0, b""
        self._loads = 0
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [
            *("--headless", "--remote-debugging-pipe", "--disable-background-networking"),
            *(
                "--disable-component-update",
                "--disable-gpu",
                "--disable-lcd-text",
                "--hide-scrollbars",
            ),
            f"--user-data-dir={self._profile.name}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]
        # Chromium reads commands from descriptor 3, and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=30)
        self._profile.cleanup()

    def call(self, method, **parameters):
        self._calls += 1
        command = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._calls:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], 120)[0], "Chromium is silent"
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        match message := json.loads(text):
            case {"method": "Runtime.exceptionThrown" | "Network.loadingFailed", "params": details}:
                self.errors.append(details)
            case {"method": "Network.requestWillBeSent", "params": {"request": {"url": url}}}:
                self.requests.append(url)
            case {"method": "Page.loadEventFired"}:
                self._loads += 1
            case {"method": "Log.entryAdded", "params": {"entry": {"source": "security"} as entry}}:
                self.errors.append(entry)
        return message

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, page):
        """Go to a file, or to an address."""
        self.call("Page.navigate", url=page if isinstance(page, str) else page.resolve().as_uri())
        self.await_load()

    def await_load(self):
        while self._receive().get("method") != "Page.loadEventFired":
            pass
        self.evaluate("typeof drawn === 'undefined' || drawn")

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, selector="body"):
        return self.evaluate(f"document.querySelector({selector!r})?.innerText ?? ''")

    def press(self, *keys):
        """Press characters, or keys such as Enter."""
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            event = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def follow(self, *keys):
        """Press keys, of which the last leads to another page."""
        loads = self._loads
        self.press(*keys)
        if self._loads == loads:
            self.await_load()
        # The browser gives a field its focus with the first frame.
        self.evaluate("new Promise(requestAnimationFrame)")
        self.evaluate("typeof drawn === 'undefined' || drawn.then(() => true)")

    def drag(self, start, end):
        for kind, (x, y) in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
            time.sleep(0.05)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def pdf(self, width_in=8.27, height_in=11.69):
        paper = {"paperWidth": width_in, "paperHeight": height_in}
        return base64.b64decode(self.call("Page.printToPDF", **paper)["data"])
