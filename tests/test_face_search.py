"""The search over sizes and turns, with a detector of upright faces of some sizes only."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privkit import Box, Face
from privkit_face.head import LANDMARKS, pose_of
from privkit_face.search.finder import FaceSearch
from privkit_face.search.finds import Finds


def look(pixels, threshold):
    """A face is a square, red above and green below. Its blue is its score, unless it is tiny."""
    stats = cv2.connectedComponentsWithStats((pixels[..., 2] < 110).astype(np.uint8))[2]
    faces = []
    for left, top, width, height, _ in stats[1:].tolist():
        x, upper, lower = left + width // 2, top + height // 4, top + 3 * height // 4
        is_upright = pixels[upper, x, 0] > 200 > pixels[lower, x, 0] and abs(width - height) < 4
        score = pixels[upper, x, 2] / 100 if width >= 14 else 0.1
        if is_upright and 10 <= width <= 300 and score >= threshold:
            eye, other = (left + width / 4, upper), (left + 3 * width / 4, upper)
            box = Box(left, top, left + width, top + height)
            faces.append(Face(box, (eye, other, (x, lower), eye, other), score))
    return Finds.of(faces)


SEARCH = FaceSearch(look, doubtful=0.4, sure=0.8)


@pytest.fixture(autouse=True)
def _as_lit(monkeypatch):
    """Flat colours pass for haze. Light is tested on real faces."""
    monkeypatch.setattr("privkit_face.search.scan.evened", lambda pixels: pixels)


def picture(width, height, squares, score=90):
    pixels = np.full((height, width, 3), 128, np.uint8)
    for left, top, side, *own in squares:
        pixels[top : top + side, left : left + side] = (0, 255, own[0] if own else score)
        pixels[top : top + side // 2, left : left + side, :2] = (255, 0)
    return pixels


@settings(max_examples=10)
@given(st.integers(12, 800), st.floats(0, 1), st.floats(0, 1))
def test_a_face_of_any_size_is_found_once(side, across, down):
    left, top = round(across * (1200 - side)), round(down * (900 - side))
    (face,) = SEARCH.find_faces(picture(1200, 900, [(left, top, side)]))
    assert face.box.iou(Box(left, top, left + side, top + side)) > 0.7


def test_a_face_on_the_seam_of_two_tiles_is_found_once():
    (face,) = SEARCH.find_faces(picture(4000, 700, [(1300, 300, 200)]))
    assert face.box.iou(Box(1300, 300, 1500, 500)) > 0.9


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_gives_the_same_faces_with_their_own_landmarks(turns):
    upright = picture(1500, 1000, [(100, 200, 150), (900, 500, 20)])
    marked = upright.copy()
    marked[230:245, 130:145] = 7
    faces = SEARCH.find_faces(np.ascontiguousarray(np.rot90(upright, turns)))
    assert sorted(face.box.width // 10 for face in faces) == [2, 15]
    x, y = max(faces, key=lambda face: face.box.area).landmarks[0]
    assert np.rot90(marked, turns)[round(y), round(x), 0] == 7


def test_the_sweep_gives_places_in_the_picture_as_it_is():
    (face,) = SEARCH.sweep_faces(picture(400, 300, [(40, 60, 100)]))
    assert face.box.iou(Box(40, 60, 140, 160)) > 0.9
    assert face.landmarks[0] == pytest.approx((65, 85), abs=2)


def test_a_faint_find_counts_only_in_a_crowd():
    faint, crowd = (20, 200, 24, 25), [(20 + 60 * place, 50, 24, 70) for place in range(5)]
    assert SEARCH.find_faces(picture(400, 300, [faint])) == []
    assert len(SEARCH.find_faces(picture(400, 300, [faint, *crowd]))) == 6


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_odd_sizes_hold_nobody(size):
    assert SEARCH.find_faces(picture(*size, [])) == SEARCH.sweep_faces(picture(*size, [])) == []


@given(st.integers(-55, 55), st.integers(-180, 180), st.integers(10, 400))
def test_the_pose_of_the_generic_head_is_recovered(yaw, roll, unit):
    x = LANDMARKS[:, 0] * np.cos(np.radians(yaw)) + LANDMARKS[:, 2] * np.sin(np.radians(yaw))
    flat = (x + 1j * LANDMARKS[:, 1]) * unit * np.exp(1j * np.radians(roll)) + (500 + 300j)
    pose = pose_of(Face(Box(0, 0, 1, 1), tuple(zip(flat.real, flat.imag, strict=True))))
    assert pose.yaw == pytest.approx(yaw, abs=3)
    assert pose.unit == pytest.approx(unit, rel=0.05)
    assert np.abs(pose.project(LANDMARKS) @ (1, 1j) - flat).max() < 0.03 * unit
