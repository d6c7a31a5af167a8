from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ImageFilter import MinFilter

import privkit
from privkit.testing import USE_FAKES

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "privkit" / "sample.jpg"
TWO_PEOPLE = [(10, 20, 50, 110), (90, 10, 130, 100)]
# The default inpainter would be downloaded.
USE = {**USE_FAKES, "inpainter": "patchwork"}
FAKE_FLAGS = [f"--use={role}={backend}" for role, backend in USE.items()]


def protect_array(pixels, use=None, **settings):
    return privkit.protect_array(pixels, use={**USE, **(use or {})}, **settings)


def protect(inputs, output=None, use=None, **settings):
    return privkit.protect(inputs, output, use={**USE, **(use or {})}, **settings)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def person_pixels(scene, box=None):
    """Where `draw_people` drew someone, leaving out the rim that the fake model rounds off."""
    drawn = Image.fromarray((scene[..., 0] != scene[..., 1]).astype(np.uint8))
    inside = np.asarray(drawn.filter(MinFilter(3))).astype(bool)
    return inside & privkit.Mask.filled(privkit.Box(*box)).within(whole(scene)) if box else inside


def whole(scene):
    return privkit.Box(0, 0, scene.shape[1], scene.shape[0])


def backend(name, model, *roles):
    return privkit.Backend(name, roles=roles or (privkit.PERSON_FINDER,), load=lambda setup: model)


def painter(name, level, stage=privkit.Stage.BODY, log=None, **attributes):
    """A protector class that paints its people one grey level."""

    class Painter(privkit.FrameProtector):
        def protect_frame(self, pixels, people, task):
            if log is not None:
                log.append((name, [person.number for person in task.people]))
            for person in people:
                pixels[person.region.widened(2, task.clip.box).within(task.clip.box)] = level
            return pixels

    return type(name, (Painter,), {"name": name, "stage": stage, **attributes})


class Idle(privkit.FrameProtector):
    name = "idle"

    def protect_frame(self, pixels, people, task):
        return pixels


def write_plugins(sources):
    """As installed distributions, for a process that has the folder on its PYTHONPATH."""
    for name, source in sources.items():
        info = Path(f"site/{name}-1.0.dist-info")
        info.mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[privkit]\n{name} = {name}\n")
        Path(f"site/{name}.py").write_text(source)
    return Path("site").resolve()
