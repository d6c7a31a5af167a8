"""With its models in place, no command tries to connect, though none is told to stay offline."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from benchmarks.faces import dlib_weights
from privkit import BODY_EMBEDDER, DETECTOR, PERSON_FINDER, PERSON_SEGMENTER
from privkit._models import store
from privkit_face.catalogue import YUNET
from privkit_face.published.catalogue import SFACE
from tests import videos, walks
from tests.helpers import SAMPLE, write_plugins
from tests.network_guard import HAS_NAMESPACES, attempts, run_commands
from tests.tiny_face_models import save_sface, weights_path

DOWNLOADED = (PERSON_FINDER, PERSON_SEGMENTER, DETECTOR, BODY_EMBEDDER)
CALLER = """
import socket, privkit

@privkit.hookimpl
def register_commands(register):
    register("call", lambda: socket.socket().connect(("127.0.0.1", 9)))
"""
PLACED = """
import numpy, privkit

class Placed:
    def find(self, pixels):
        return [privkit.Sighting(privkit.Box(20, 10, 200, 120))]

    sweep = find

    def segment(self, pixels, boxes):
        return [privkit.Mask.filled(box) for box in boxes]

    threshold = 0.5

    def embed(self, pixels, inside):
        return numpy.eye(4)[pixels.sum() % 4]

@privkit.hookimpl
def register_backends(register):
    roles = privkit.PERSON_FINDER, privkit.PERSON_SEGMENTER, privkit.BODY_EMBEDDER
    register(privkit.Backend("placed", roles=roles, load=lambda setup: Placed()))
"""


def test_the_guard_sees_python_connect():
    _, seen = attempts("-c", "import socket; socket.socket().connect(('127.0.0.1', 9))")
    assert "socket.connect" in seen[0]


@pytest.mark.skipif(not HAS_NAMESPACES, reason="needs network namespaces")
def test_the_namespace_sees_compiled_code_connect():
    address = "bytes([2, 0, 0, 9, 127, 0, 0, 1]) + bytes(8)"
    program = f"import ctypes; c = ctypes.CDLL(None); c.connect(c.socket(2, 1, 0), {address}, 16)"
    assert attempts("-c", program)[1] == ["OutNoRoutes"]


def test_an_attempt_is_laid_to_the_command_that_made_it():
    Path("inputs").mkdir()
    write_plugins({"caller": CALLER}).rename("guard")
    outcomes, seen = run_commands(["--help", "call", "--version"], "inputs")
    assert [each["attempts"] for each in outcomes.values()] == [0, 1, 0]
    assert "socket.connect" in seen[0]


@pytest.fixture(scope="module")
def models(swap_models, tmp_path_factory):
    """Published weights where they can be had, and tiny ones for the swap and SFace."""
    faces = sorted(Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "synthetic-faces").glob("*.jpg"))
    if not (store.find(YUNET) and faces):
        pytest.skip("needs YuNet in PRIVKIT_MODELS, and synthetic-faces in PRIVKIT_TEST_DATA")
    privkit.load_backends().fetch(*DOWNLOADED)
    folder = shutil.copytree(swap_models, tmp_path_factory.mktemp("all") / "models")
    save_sface(weights_path(folder, SFACE))
    (folder / "dlib").symlink_to(dlib_weights())
    (folder / "synthetic-faces").mkdir()
    for face in faces[::4]:
        shutil.copy(face, folder / "synthetic-faces")
    for published in Path(os.environ.get("PRIVKIT_MODELS") or folder).iterdir():
        if not (folder / published.name).exists():
            (folder / published.name).symlink_to(published.absolute())
    return folder


DLIB = "--use=face-embedder=dlib"
# The default finder and segmenter are slow, and one command runs them.
NO_SEARCH = "--use=finder=placed --use=segmenter=placed"
NO_DINO = "--use=body-embedder=placed"
QUICK_SWAP = "--set=swap.steps=1 --accept-licence --no-audit"
COMMANDS = [
    "--help",
    "plugins",
    "models list",
    "models pull detr",
    "models check yunet dinov2",
    "manifold show",
    f"manifold build faces -o faces.manifold {NO_DINO}",
    "manifold build bodies photos -o bodies.manifold --accept-licence",
    f"people photos/a.jpg --plan plan.json --preview preview.jpg {NO_SEARCH}",
    "body redact photos/a.jpg --report report.json",
    f"body remove strip.jpg --use=inpainter=patchmatch {NO_SEARCH}",
    f"body remove strip.jpg --mode=adversarial --set=cloak.steps=1 {NO_SEARCH}",
    f"body swap photos/a.jpg {QUICK_SWAP} {NO_DINO} {NO_SEARCH}",
    f"body swap strip.jpg --mode=avatar --use=inpainter=patchmatch --no-audit {NO_SEARCH}",
    "body pose photos/a.jpg --use=finder=yolox-nano --use=segmenter=blazepose",
    "face redact photos clip.mp4 -o out --jobs=2",
    f"face remove photos/a.jpg {NO_DINO}",
    f"apply photos/a.jpg --like=photos/a.jpg=keep --others=redact-face {DLIB}",
    f"audit photos/a.jpg photos/a.jpg --others=face {DLIB}",
    "gait extract clip.mp4",
    "gait protect walks/000/nm-01/090.npy --set=gait.iterations=1",
    "gait release walks -o release",
    "gait evaluate walks --protected=walks",
    "gait train gait-view -o trained --scale=0.01",
]


@pytest.fixture(scope="module")
def ran(models, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRIVKIT_MODELS", str(models))
        patch.setenv("PRIVKIT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("commands"))
        Path("inputs/photos").mkdir(parents=True)
        small = Image.open(SAMPLE).crop((100, 10, 356, 330))
        small.save("inputs/photos/a.jpg")
        Image.open(SAMPLE).save("inputs/photos/b.jpg")
        # A detector scales a photo to a fixed length, so a thin one is quick.
        small.resize((1280, 128)).save("inputs/strip.jpg")
        videos.write("inputs/clip.mp4", [np.asarray(small)])
        walks.save_tree("inputs/walks", 2, ("nm-01", "nm-05"), frames=14)
        write_plugins({"placed": PLACED}).rename("guard")
        return run_commands(COMMANDS, "inputs")


@pytest.mark.weights
@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_connects(ran, command):
    outcomes, seen = ran
    assert outcomes[command]["attempts"] == 0, seen
    assert outcomes[command]["code"] in (0, 3, 4), outcomes[command]["stderr"]


@pytest.mark.weights
def test_nothing_connects_as_the_process_starts_or_ends(ran):
    _, seen = ran
    assert seen == []


@pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the extra 'paper'")
def test_the_libraries_of_the_paper_extra_do_not_connect():
    libraries = "clip_interrogator, controlnet_aux, peft, spandrel, ultralytics"
    predict = "ultralytics.YOLO('yolov8n-seg.yaml')(numpy.zeros((64, 64, 3), 'uint8'), imgsz=64)"
    done, seen = attempts("-c", f"import privkit, numpy, {libraries}; {predict}")
    assert (seen, done.returncode) == ([], 0), done.stderr
