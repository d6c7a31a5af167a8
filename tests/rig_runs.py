"""Runs of the rig's protectors over the folders `album` and `walks`."""

from pathlib import Path

from PIL import Image

import privkit
from privkit import Kind
from privkit.testing import draw_people
from tests.helpers import protect


def run(**settings):
    """Returns the names of the inputs that were worked on."""
    report = protect("album", "out", **{"others": "noise", **settings})
    return {Path(each.input).name for each in report.results if not each.resumed}


def add_empty():
    Image.fromarray(draw_people([])).save("album/empty.png")


def shift(**settings):
    return privkit.protect(
        "walks", "out", kind=Kind.SILHOUETTES, others="shift", audit=False, **settings
    )
