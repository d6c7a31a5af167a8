"""Models that are downloaded as one zip archive."""

import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from privkit import Model, ModelError, ModelFile
from privkit._models.store import Store

MEMBERS = {"first.onnx": b"first" * 1000, "second.onnx": b"second" * 1000}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def server():
    """Answers every request with `body`. Its `model` is two files in that archive."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(httpd.body)))
            self.end_headers()
            self.wfile.write(httpd.body)

        def log_message(self, *arguments):
            pass

    httpd = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{httpd.server_port}/pack.zip"
    files = (
        ModelFile(name, hashlib.sha256(member).hexdigest(), url=url, zipped=True)
        for name, member in MEMBERS.items()
    )
    httpd.requests, httpd.model = 0, Model("pack", tuple(files), licence="MIT")
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def cached():
    paths = Path(os.environ["PRIVKIT_HOME"]).rglob("*")
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.parametrize("inside", ["", "pack/", "../"])
def test_an_archive_is_downloaded_once_and_only_the_models_files_stay(server, inside):
    members = {**MEMBERS, "unwanted.onnx": b"third"}
    server.body = zipped({inside + name: member for name, member in members.items()})
    stored = Store().fetch(server.model)
    assert stored.published
    assert Store().fetch(server.model) == stored
    assert cached() == MEMBERS
    assert server.requests == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (zipped({**MEMBERS, "second.onnx": b"other"}), r"second\.onnx .* its published hash"),
        (zipped({"first.onnx": MEMBERS["first.onnx"]}), r"second\.onnx .* holds no file"),
        (zipped(MEMBERS)[:100], r"first\.onnx .* not a zip file"),
    ],
    ids=["wrong hash", "missing member", "cut short"],
)
def test_a_bad_archive_caches_nothing_and_can_be_tried_again(server, monkeypatch, body, cause):
    monkeypatch.setenv("PRIVKIT_MODELS", str(own := Path("models").absolute()))
    server.body = body
    with pytest.raises(ModelError, match=cause) as error:
        Store().fetch(server.model)
    assert str(own / "pack") in str(error.value)
    assert cached() == {}
    server.body = zipped(MEMBERS)
    assert Store().fetch(server.model).published
