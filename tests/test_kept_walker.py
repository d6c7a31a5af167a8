"""A kept walker in real footage, beside one who is covered."""

from itertools import islice

import numpy as np
import pytest

import privkit
from benchmarks.videos import frames_of
from privkit import Box, Mask
from tests.conftest import _folder_from
from tests.helpers import whole

# Two walkers meet here, and the one in a pale coat passes behind the other.
_FRAMES, _PLACE = (120, 140), Box(500, 190, 768, 350)


@pytest.mark.weights
def test_a_kept_walker_has_the_sources_pixels_in_every_frame(data):
    _folder_from("PRIVKIT_MODELS", "yolox_nano.onnx")
    footage = islice(frames_of(data / "video/pets-40s.avi"), *_FRAMES)
    source = np.stack([pixels[_PLACE.slices] for pixels in footage])
    labels = np.loadtxt(data / "video/pets-40s.gt.csv", delimiter=",")
    boxes = {
        (int(at) - 1 - _FRAMES[0], int(track)): Box.around(x, y, x + w, y + h).moved(-500, -190)
        for at, track, x, y, w, h in labels
    }
    _, first = privkit.protect_array(source, audit=False)
    walker = max(first.people, key=lambda each: Box(*each.box).iou(boxes[each.first_frame, 16]))
    output, result = privkit.protect_array(source, people={walker.number: "keep"})
    assert result.status == "published", result.verdict
    moving = np.abs(source - np.median(source, axis=0)).max(axis=3) > 60
    lost = [span for check in result.kept_but_covered for span in check.failed_at]
    assert sum(last - first for first, last in lost) < 0.2
    for at, same in enumerate((output == source).all(axis=3)):
        own, other = (Mask.filled(boxes[at, track]).within(whole(source[0])) for track in (16, 19))
        assert same[moving[at] & other & ~own].mean() < 0.05, at
        if not any(first <= round(at / 25, 3) <= last for first, last in lost):
            assert same[moving[at] & own & ~other].mean() > 0.75, at
