"""Firefox and WebKit as Debian ships them, which Playwright cannot drive."""

import base64
import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.rig import wait_for


@contextmanager
def _running(*command, **environment):
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    own = os.environ | {"HOME": str(Path.cwd()), **environment}
    process = subprocess.Popen(command, env=own, start_new_session=True, **quiet)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Browser:
    def __init__(self, ask):
        self._ask = ask

    def open(self, address):
        self._ask("Navigate", "url", url=address)

    def value(self, expression):
        return self._ask("ExecuteScript", "execute/sync", script=f"return {expression}", args=[])

    def until(self, expression):
        wait_for(lambda: self.value(expression), 30)

    def printed(self):
        return base64.b64decode(self._ask("Print", "print"))


@contextmanager
def firefox():
    profile = Path("firefox").absolute()
    profile.mkdir()
    settings = {"marionette.port": 0, "network.dns.disabled": True}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items())
    (profile / "user.js").write_text("\n".join(lines))
    port = profile / "MarionetteActivePort"
    with _running("firefox-esr", "--headless", "--marionette", "--profile", profile):
        wait_for(lambda: port.exists() and port.read_text())
        with socket.create_connection(("127.0.0.1", int(port.read_text())), 60) as line:
            stream = line.makefile("rb")

            def answer():
                length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
                return json.loads(stream.read(int(length)))

            def ask(name, path, **fields):
                message = json.dumps([0, 1, f"WebDriver:{name}", fields])
                line.sendall(f"{len(message)}:{message}".encode())
                *_, error, result = answer()
                assert not error, error
                return result.get("value")

            answer()
            ask("NewSession", "")
            yield Browser(ask)


@contextmanager
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ("xvfb-run", "-a", "WebKitWebDriver", f"--port={port}")
    # Its sandbox needs namespaces, which containers lack.
    relaxed = {
        "WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS": "1",
        "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
    }
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)

    def is_up():
        with suppress(httpx.TransportError):
            return http.get("status").is_success

    with _running(*command, **relaxed), http:
        wait_for(is_up)
        session = http.post("session", json={"capabilities": {}}).json()["value"]["sessionId"]

        def ask(name, path, **fields):
            response = http.post(f"session/{session}/{path}", json=fields)
            assert response.is_success, response.text
            return response.json()["value"]

        yield Browser(ask)
