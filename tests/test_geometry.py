import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import Box, Clip, Frame, Kind, Mask

CANVAS = Box(0, 0, 40, 30)
boxes = st.builds(
    lambda left, top, width, height: Box(left, top, left + width, top + height),
    *[st.integers(-10, 40)] * 2,
    *[st.integers(1, 25)] * 2,
)


def pixels_of(box):
    return {(x, y) for x in range(box.left, box.right) for y in range(box.top, box.bottom)}


@given(boxes, boxes)
def test_box_arithmetic_agrees_with_sets_of_pixels(first, second):
    a, b = pixels_of(first), pixels_of(second)
    assert pixels_of(first.intersection(second)) == a & b
    assert pixels_of(first.union(second)) >= a | b
    assert first.iou(second) == pytest.approx(len(a & b) / len(a | b))
    assert first.share_inside(second) == pytest.approx(len(a & b) / len(a))


@given(boxes)
def test_slices_never_wrap_around(box):
    canvas = np.zeros((CANVAS.height, CANVAS.width), bool)
    canvas[box.slices] = True
    assert np.array_equal(canvas, Mask.filled(box).within(CANVAS))


@given(boxes, st.integers(0, 6), st.integers(0, 99))
def test_widening_takes_exactly_the_pixels_within_the_margin(box, margin, seed):
    box = box.intersection(CANVAS)
    mask = Mask(box, np.random.default_rng(seed).random((box.height, box.width)) < 0.2)
    rows, columns = np.mgrid[: CANVAS.height, : CANVAS.width]
    expected = np.zeros(rows.shape, bool)
    for row, column in np.argwhere(mask.within(CANVAS)):
        expected |= (rows - row) ** 2 + (columns - column) ** 2 <= margin**2
    assert np.array_equal(mask.widened(margin, CANVAS).within(CANVAS), expected)


def test_a_mask_must_match_its_box():
    with pytest.raises(ValueError, match="size of its box"):
        Mask(Box(0, 0, 3, 2), np.ones((3, 2), bool))


def test_frames_are_read_only_but_the_callers_array_is_not():
    pixels = np.zeros((4, 4, 3), np.uint8)
    with pytest.raises(ValueError, match="read-only"):
        Frame(pixels).pixels[0] = 1
    assert pixels.flags.writeable


def test_a_clip_can_be_iterated_again():
    clip = Clip.from_array(np.zeros((3, 4, 5, 3), np.uint8), fps=10)
    assert (clip.kind, len(clip), clip.width, clip.height) == (Kind.VIDEO, 3, 5, 4)
    for _ in range(2):
        assert [(frame.index, frame.time) for frame in clip] == [(0, 0), (1, 0.1), (2, 0.2)]
