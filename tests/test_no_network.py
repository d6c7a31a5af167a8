"""With its models in place, no command tries to connect, though none is told to stay offline."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.faces import dlib_weights
from privkit._models import store
from privkit_face.catalogue import YUNET
from privkit_people.catalogue import DETR, DINOV2, SAM
from tests import videos, walks
from tests.helpers import SAMPLE

GUARD = """
import socket, sys

def guard(event, arguments):
    is_local = event == "socket.connect" and arguments[0].family == socket.AF_UNIX
    reaching = ("socket.connect", "socket.gethostby", "socket.getaddrinfo", "socket.sendto")
    if event.startswith(reaching) and not is_local:
        with open("attempts.log", "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network")

sys.addaudithook(guard)
"""
# The kernel counts what compiled code tries, which Python's hook cannot see.
IN_NAMESPACE = ["unshare", "-rn", "sh", "-c", '"$@"; c=$?; cat /proc/net/snmp* > net; exit $c', "-"]
HAS_NAMESPACES = bool(shutil.which("unshare")) and not subprocess.call(["unshare", "-rn", "true"])


def attempts(*words):
    """Runs Python with none of the variables that might switch a library's telemetry off."""
    Path("guard").mkdir(exist_ok=True)
    Path("guard/sitecustomize.py").write_text(GUARD)
    kept = ("PATH", "HOME", "HF_HOME", "XDG_CACHE_HOME", "PRIVKIT_HOME", "PRIVKIT_MODELS")
    environment = {
        name: os.environ[name] for name in (*kept, "OMP_NUM_THREADS") if name in os.environ
    }
    command = [*IN_NAMESPACE * HAS_NAMESPACES, sys.executable, *words]
    done = subprocess.run(
        command, env=environment | {"PYTHONPATH": "guard"}, capture_output=True, text=True
    )
    seen = Path("attempts.log").read_text().splitlines() if Path("attempts.log").exists() else []
    if HAS_NAMESPACES:
        names, values, *rest = (line.split() for line in Path("net").read_text().splitlines())
        counts = dict(zip(names, values, strict=True)) | dict(row for row in rest if len(row) == 2)
        seen += [name for name in ("OutNoRoutes", "Ip6OutNoRoutes") if int(counts.get(name, 0))]
    return done, seen


def test_the_guard_sees_python_connect():
    _, seen = attempts("-c", "import socket; socket.socket().connect(('127.0.0.1', 9))")
    assert "socket.connect" in seen[0]


@pytest.mark.skipif(not HAS_NAMESPACES, reason="needs network namespaces")
def test_the_namespace_sees_compiled_code_connect():
    address = "bytes([2, 0, 0, 9, 127, 0, 0, 1]) + bytes(8)"
    program = f"import ctypes; c = ctypes.CDLL(None); c.connect(c.socket(2, 1, 0), {address}, 16)"
    assert attempts("-c", program)[1] == ["OutNoRoutes"]


@pytest.fixture(scope="module")
def models(swap_models, tmp_path_factory):
    """Published weights where they can be had, and tiny ones for the swap."""
    faces = sorted(Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "synthetic-faces").glob("*.jpg"))
    if not ((yunet := store.find(YUNET)) and faces):
        pytest.skip("needs YuNet in PRIVKIT_MODELS, and synthetic-faces in PRIVKIT_TEST_DATA")
    for model in (DETR, SAM, DINOV2):
        store.Store().fetch(model)
    folder = shutil.copytree(swap_models, tmp_path_factory.mktemp("all") / "models")
    shutil.copy(yunet / YUNET.files[0].name, folder)
    (folder / "dlib").symlink_to(dlib_weights())
    (folder / "synthetic-faces").mkdir()
    for face in faces[::3]:
        shutil.copy(face, folder / "synthetic-faces")
    return folder


DLIB = "--use=face-embedder=dlib"
QUICK_SWAP = "--set=swap.steps=1 --accept-licence --no-audit"
COMMANDS = [
    "--help",
    "plugins",
    "models list",
    "models pull detr",
    "models check yunet dinov2",
    "manifold show",
    f"manifold build faces {DLIB} -o faces.manifold",
    "manifold build bodies photos -o bodies.manifold --accept-licence",
    "people photos/a.jpg --plan plan.json --preview preview.jpg",
    "body redact photos/a.jpg --report report.json",
    "body remove photos/a.jpg --use=inpainter=patchmatch",
    "body remove photos/a.jpg --mode=adversarial --set=cloak.steps=1",
    f"body swap photos/a.jpg {QUICK_SWAP} {DLIB}",
    "face redact photos clip.mp4 -o out --jobs=2",
    f"face remove photos/a.jpg {DLIB}",
    f"apply photos/a.jpg --like=photos/a.jpg=keep --others=redact-face {DLIB}",
    f"audit photos/a.jpg photos/a.jpg --others=face {DLIB}",
    "gait extract clip.mp4",
    "gait protect walks/000/nm-01/090.npy --set=gait.iterations=1",
    "gait evaluate walks --protected=walks",
    "gait train gait-view -o trained --scale=0.01",
]


@pytest.mark.weights
@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_connects(models, monkeypatch, command):
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    Path("photos").mkdir()
    small = Image.open(SAMPLE).crop((100, 10, 356, 330))
    small.save("photos/a.jpg")
    Image.open(SAMPLE).save("photos/b.jpg")
    videos.write("clip.mp4", [np.asarray(small)])
    if "walks" in command:
        walks.save_tree("walks", 2, ("nm-01", "nm-05"))
    done, seen = attempts("-m", "privkit", *command.split())
    assert seen == []
    assert done.returncode in (0, 3, 4), done.stderr


@pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the extra 'paper'")
def test_the_libraries_of_the_paper_extra_do_not_connect():
    libraries = "clip_interrogator, controlnet_aux, insightface, peft, spandrel, ultralytics"
    predict = "ultralytics.YOLO('yolov8n-seg.yaml')(numpy.zeros((64, 64, 3), 'uint8'), imgsz=64)"
    done, seen = attempts("-c", f"import privkit, numpy, {libraries}; {predict}")
    assert (seen, done.returncode) == ([], 0), done.stderr
