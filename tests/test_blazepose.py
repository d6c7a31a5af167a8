"""MediaPipe's pose model, on real people."""

import numpy as np
import pytest
from PIL import Image

from privkit import Box, ModelError
from privkit_people.blazepose import BlazePose
from tests.conftest import _folder_from

FILE = "pose_landmark_full.tflite"
NOSE, SHOULDERS, ANKLES = 0, [11, 12], [27, 28]


@pytest.fixture(scope="module")
def weights():
    return _folder_from("PRIVKIT_MODELS", FILE) / FILE


@pytest.fixture(scope="module")
def pose(weights):
    return BlazePose(weights)


@pytest.fixture
def walker(data):
    photo = data / "people/pennfudan/FudanPed00007.jpg"
    truth = np.asarray(Image.open(photo.with_suffix(".mask.png"))) == 1
    return np.asarray(Image.open(photo)), truth


def box_of(mask):
    return Box(*Image.fromarray(mask).getbbox())


@pytest.mark.parametrize("turns", [0, 1, 3])
def test_a_person_is_outlined_standing_or_lying(pose, walker, turns):
    pixels, truth = (np.ascontiguousarray(np.rot90(each, turns)) for each in walker)
    (outline,) = pose.segment(pixels, [box_of(truth)])
    own = truth[outline.box.slices]
    assert (outline.likely & own).sum() / (outline.likely | own).sum() > 0.8
    assert (outline.pixels & own).sum() > 0.97 * truth.sum()


@pytest.mark.parametrize("scale", [0.25, 1, 4])
def test_joints_are_in_the_pictures_pixels(pose, walker, scale):
    pixels, truth = (
        np.asarray(Image.fromarray(each).resize([round(n * scale) for n in each.shape[1::-1]]))
        for each in walker
    )
    box = box_of(truth)
    (found,) = pose.find_landmarks(pixels, [box])
    heights = (found.points[:, 1] - box.top) / box.height
    assert 0 < heights[NOSE] < 0.15 < heights[SHOULDERS].mean() < 0.3
    assert 0.85 < heights[ANKLES].mean() < 1


def test_a_close_up_gets_no_skeleton_inside_the_face(pose, data):
    for photo in sorted((data / "faces/lfw").glob("*/*.jpg"))[:100:20]:
        (found,) = pose.find_landmarks(np.asarray(Image.open(photo)), [Box(30, 30, 220, 250)])
        assert found.points[SHOULDERS, 1].mean() > 160
        assert found.visibility[ANKLES].max() < 0.1


def test_an_empty_box_has_no_pose_and_is_covered_whole(pose):
    pixels, box = np.full((200, 200, 3), 128, np.uint8), Box(80, 20, 130, 180)
    (outline,) = pose.segment(pixels, [box])
    assert pose.find_landmarks(pixels, [box]) == [None]
    assert outline.within(box).all()
    assert not outline.likely.any()


def test_loading_prints_nothing_and_a_damaged_file_is_named(weights, tmp_path, capfd):
    BlazePose(weights)
    assert capfd.readouterr() == ("", "")
    (damaged := tmp_path / weights.name).write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(ModelError, match="damaged"):
        BlazePose(damaged)
