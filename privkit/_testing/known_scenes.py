"""Pictures in which it is known where everyone is."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from PIL import Image

from privkit._media.photos.read_photo import decode_photo
from privkit._testing.fakes import FakeModel, draw_face, draw_people
from privkit._types.clip import Frame, Pixels
from privkit._types.geometry import Box
from privkit._types.person import Face
from privkit._types.roles import SAMPLE_FACE

_SAMPLE_BODY = Box(20, 15, 365, 512)


@dataclass(frozen=True, eq=False)
class KnownScene:
    """Two people, placed so that a flip, another scale or another order of corners shows."""

    pixels: Pixels
    bodies: Sequence[Box]
    faces: Sequence[Face]
    is_drawn: bool = False


def sample_photo() -> Pixels:
    with files("privkit").joinpath("sample.jpg").open("rb") as file:
        return decode_photo(file).pixels


def photographed() -> KnownScene:
    portrait, canvas = Image.fromarray(sample_photo()), Image.new("RGB", (704, 400), "grey")
    bodies, faces = [], []
    for left, top, side in ((30, 144, 256), (370, 80, 320)):
        canvas.paste(portrait.resize((side, side)), (left, top))
        scale = side / portrait.width
        body, face = (
            Box.around(*np.multiply(box, scale)).moved(left, top)
            for box in (_SAMPLE_BODY, SAMPLE_FACE.box)
        )
        points = tuple((left + x * scale, top + y * scale) for x, y in SAMPLE_FACE.landmarks)
        bodies.append(body)
        faces.append(Face(face, points))
    return KnownScene(Frame(np.asarray(canvas)).pixels, bodies, faces)


def drawn() -> KnownScene:
    bodies = [Box(20, 30, 70, 115), Box(100, 10, 160, 110)]
    pixels = draw_people(bodies, width=220)
    for identity, box in enumerate([(33, 40, 57, 68), (116, 20, 144, 52)]):
        pixels = draw_face(pixels, box, identity)
    faces = sorted(FakeModel().find_faces(pixels), key=lambda face: face.box)
    return KnownScene(Frame(pixels).pixels, bodies, faces, is_drawn=True)
