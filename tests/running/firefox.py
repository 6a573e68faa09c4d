"""An ordinary Firefox, driven by WebDriver BiDi, which it speaks itself. Playwright drives only its own build."""

import contextlib
import json
import os
import re
import subprocess

from websockets.sync.client import connect

from tests.served import eventually

FAKE_CAMERA = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
NO_BACKGROUND_CONNECTIONS = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # localhost needs none
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}
CLICK = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]


class Tab:
    def __init__(self, socket):
        self._socket, self._loads, self.faults = socket, 0, []
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send("session.subscribe", events=["log.entryAdded", "browsingContext.load"], contexts=[self._context])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=60)))["type"] == "event":
            if message["method"] == "browsingContext.load":
                self._loads += 1
            elif (message["params"]["type"], message["params"]["level"]) == ("javascript", "error"):
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _evaluate(self, expression):
        target = {"context": self._context}
        answer = self._send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def evaluate(self, expression):
        return self._evaluate(expression).get("value")

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def add_init_script(self, script):
        self._send("script.addPreloadScript", functionDeclaration=f"() => {script}")

    def wait_for(self, selector, text=""):
        shown = f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(text)})"
        eventually(lambda: self.evaluate(shown))

    def click(self, selector):
        """With the mouse. The element must be in view."""
        element = {"sharedId": self._evaluate(f"document.querySelector({json.dumps(selector)})")["sharedId"]}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
        mouse = {"type": "pointer", "id": "mouse", "actions": [move, *CLICK]}
        self._send("input.performActions", context=self._context, actions=[mouse])

    def click_and_load(self, selector):
        """A page cannot be asked anything while it is being replaced, so this waits for the browser's word."""
        before = self._loads
        self.click(selector)
        eventually(lambda: self._send("session.status") and self._loads > before)

    def set_cookie(self, name, value):
        cookie = {"name": name, "value": {"type": "string", "value": value}, "domain": "localhost"}
        self._send("storage.setCookie", cookie=cookie)


@contextlib.contextmanager
def firefox_tab(program, folder):
    preferences = (FAKE_CAMERA | NO_BACKGROUND_CONNECTIONS).items()
    (folder / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(to)});\n' for name, to in preferences))
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0"]
    # With this variable, Firefox stops rather than connect to a public address.
    environment = {**os.environ, "HOME": str(folder), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    log = folder / "output.log"
    with log.open("wb") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            address = eventually(lambda: re.search(r"BiDi listening on (ws://\S+)\n", log.read_text()), 60)[1]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
