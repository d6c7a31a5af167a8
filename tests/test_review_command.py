"""Starting and stopping `privkit review`."""

import os
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests import rig
from tests.helpers import (
    FAKE_FLAGS,
    ROOT,
    files,
)
from tests.review_rig import Client


@pytest.mark.parametrize(
    ("arguments", "code", "reason"),
    [
        ("missing.png", 1, "There is no file or folder missing.png"),
        ("photo.png --plan photo.png", 2, "suffix .json"),
        ("photo.png --plan notes.json", 2, "is not a plan"),
        ("photo.png --plan notes.json/plan.json", 1, "Name another place with --plan"),
        ("photo.png -o photo.png", 2, "would destroy the input"),
        ("photo.png --use finder=nope", 2, "Unknown"),
        ("photo.png --use finder", 2, "ROLE=BACKEND"),
        ("photo.png --set redact.stile=blur", 2, "Did you mean 'style'"),
        ("photo.png --set redact.style=blur --set redact.style=solid", 2, "given twice"),
        ("photo.png --preset papers", 2, "Did you mean 'paper'"),
    ],
)
def test_a_wrong_request_stops_before_there_is_a_page(photo, cli, arguments, code, reason):
    Path("notes.json").write_text("{}")
    before = files()
    run = cli("review", *arguments.split(), "--no-browser")
    assert (run.exit_code, run.stdout) == (code, "")
    assert reason in run.stderr
    assert files() == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_the_command_takes_another_port_and_ends_on_ctrl_c(photo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = [f"--port={taken.getsockname()[1]}", "--no-browser", "--set=redact.style=blur"]
        with subprocess.Popen(
            [sys.executable, "-m", "privkit", "review", photo, *flags, *FAKE_FLAGS],
            env={**os.environ, "PYTHONPATH": rig.python_path()},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                with httpx.Client(trust_env=False) as http:
                    page = Client(process.stdout.readline().strip(), http)
                    assert page.protect()["stage"] == "published"
            finally:
                process.send_signal(signal.SIGINT)
                said = process.communicate(timeout=20)[1]
    assert process.returncode == 0, said
    assert "is not free" in said
    assert "Saved photo.protected.png" in said
    assert "Blurred bodies can still be re-identified" in said
    assert "Traceback" not in said


def test_help_does_not_import_the_server():
    program = (
        "import sys, privkit.__main__ as m\n"
        "try: m.main()\n"
        "finally: print({'starlette', 'uvicorn', 'numpy'} & set(sys.modules))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program, "review", "--help"], text=True
    )
    assert "--no-browser" in printed
    assert printed.endswith("set()\n")


def test_the_wheel_holds_the_page():
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(Path.cwd()), versions=["standard"])
    static = [
        path for path in (ROOT / "plugins/privkit_review/static").rglob("*") if path.is_file()
    ]
    needed = {path.relative_to(ROOT / "plugins").as_posix() for path in static}
    with zipfile.ZipFile(wheel) as archive:
        assert "privkit_review/static/index.html" in needed <= set(archive.namelist())
