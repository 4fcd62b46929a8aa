"""Driving headless Chromium through its DevTools pipe."""

import base64
import json
import os
import shutil
import socket
import subprocess

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--remote-debugging-pipe"]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    """One tab. `problems` gathers the page's errors and dialogs, and `requests` what it loads."""

    def __init__(self, profile):
        program = shutil.which("chromium")
        assert program, "the report's tests need chromium on PATH"
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={profile}"]
        self.pipe, theirs = socket.socketpair()
        self.pipe.settimeout(120)
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", program, *flags]
        with theirs:
            self.process = subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL,
                                            stderr=subprocess.DEVNULL)
        self.unread, self.sent, self.session = b"", 0, {}
        self.problems, self.requests, self.loaded = [], [], False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")

    def close(self):
        """Chromium leaves when its pipe closes."""
        self.pipe.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def _receive(self):
        while b"\0" not in self.unread:
            data = self.pipe.recv(1 << 20)
            assert data, "chromium has gone"
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
            self.problems.append(message["params"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        self.loaded |= event == "Page.loadEventFired"
        return message

    def call(self, method, **params):
        self.sent += 1
        command = {"id": self.sent, "method": method, "params": params, **self.session}
        self.pipe.sendall(json.dumps(command).encode() + b"\0")
        while (answer := self._receive()).get("id") != self.sent:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, scheme="light", scripts=True, width=1200, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.problems, self.requests, self.loaded = [], [], False
        self.call("Page.navigate", url=path.as_uri())
        while not self.loaded:
            self._receive()

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def point(self, selector, across=0.5, down=0.5):
        """A place in an element, by its shares of the width and height."""
        box = self.value(f"document.querySelector({json.dumps(selector)})"
                         ".getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def _mouse(self, action, place, **more):
        self.call("Input.dispatchMouseEvent", type=action, **place, **more)

    def hover(self, place):
        self._mouse("mouseMoved", place)
        self.value(NEXT_FRAME)

    def drag(self, start, end):
        self._mouse("mousePressed", start, button="left", buttons=1, clickCount=1)
        self._mouse("mouseMoved", end, button="left", buttons=1)
        self._mouse("mouseReleased", end, button="left", clickCount=1)
        self.value(NEXT_FRAME)

    def click(self, selector):
        self.drag(self.point(selector), self.point(selector))

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
