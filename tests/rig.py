"""A plugin for tests of whole batches, which other processes can load too."""

import os
import signal
import time
from pathlib import Path

import numpy as np
from PIL import Image

import privkit
from privkit.testing import FakeModel, draw_people
from tests.helpers import ROOT, TWO_PEOPLE, write_plugins

USE = {"finder": "counted"}
PLUGIN = """
import privkit
from privkit.testing import FAKE_BACKEND
from tests import rig

@privkit.hookimpl
def register_backends(register):
    register(FAKE_BACKEND)
    register(rig.COUNTED)

@privkit.hookimpl
def register_protectors(register):
    register(rig.Noise)
    register(rig.Shift)
"""


def _note(what):
    with Path(f"{what}.log").open("a") as log:
        log.write(f"{os.getpid()}\n")


def noted(what):
    """The processes that did it since the last look."""
    log = Path(f"{what}.log")
    processes = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return [int(each) for each in processes]


COUNTED = privkit.Backend(
    "counted", roles=(privkit.PERSON_FINDER,), load=lambda setup: _note("loads") or FakeModel()
)


class Noise(privkit.FrameProtector):
    """Paints a random grey. A picture of `fatal_width` kills its process."""

    name = "noise"

    class Options(privkit.Options):
        seconds: float = 0
        fatal_width: int = 0

    def protect_frame(self, pixels, people, task):
        _note("work")
        if pixels.shape[1] == self.options.fatal_width:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(self.options.seconds)
        for person in people:
            place = person.region.widened(2, task.clip.box).within(task.clip.box)
            pixels[place] = task.rng.integers(256)
        return pixels


class Shift(privkit.Protector):
    """Moves all the walks of a subject by the same random amount."""

    name = "shift"
    kinds = frozenset({privkit.Kind.SILHOUETTES})
    needs_masks = False

    def protect(self, task):
        _note("work")
        assert task.subject in task.dataset.subjects
        by = task.subject_rng.integers(-8, 9, 2), task.subject_rng.permutation(len(task.clip))
        frames = [np.roll(frame.pixels, by[0], (0, 1)) for frame in task.clip]
        return (frame.with_pixels(frames[by[1][frame.index]]) for frame in task.clip)


def album(count, folder="album"):
    """Photos that differ in width, from 160 up."""
    for number in range(count):
        path = Path(folder, f"day {number % 2}", f"{number}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.pad(draw_people(TWO_PEOPLE), [(0, 0), (0, number), (0, 0)], mode="edge")
        Image.fromarray(pixels).save(path)
    return Path(folder)


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def python_path():
    return os.pathsep.join(map(str, [write_plugins({"rig": PLUGIN}), ROOT]))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
