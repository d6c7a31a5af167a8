import subprocess
import sys

import av
import numpy as np
import pytest

import privkit
from privkit import Box
from privkit_people import video_search
from privkit_people.yolox import Yolox
from tests.conftest import _folder_from

# Labelled, in the first frame of PETS.
WALKERS = [Box(499, 158, 530, 233), Box(258, 219, 291, 308), Box(633, 242, 675, 323)]


@pytest.fixture(scope="module")
def yolox():
    return Yolox(_folder_from("PRIVKIT_MODELS", "yolox_nano.onnx") / "yolox_nano.onnx")


@pytest.fixture
def street(data):
    with av.open(data / "video" / "pets-40s.avi") as container:
        return next(container.decode(video=0)).to_ndarray(format="rgb24")


def missed(boxes, finds):
    return [box for box in boxes if not any(box.iou(find.box) > 0.5 for find in finds)]


@pytest.mark.parametrize("side", [500, 768])
def test_a_look_of_any_size_gives_boxes_in_the_pictures_pixels(yolox, street, side):
    assert missed(WALKERS, yolox.look(street, side, 0.5)) == []


@pytest.mark.parametrize("turns", [1, 2])
def test_people_are_found_in_a_video_that_is_turned(yolox, street, turns):
    walkers = WALKERS
    for _ in range(turns):
        width, street = street.shape[1], np.ascontiguousarray(np.rot90(street))
        walkers = [Box(b.top, width - b.right, b.bottom, width - b.left) for b in walkers]
    upright = yolox.find_in_video(street)
    assert missed(walkers, [*upright, *yolox.find_turned(street, upright)]) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (33, 2)])
def test_a_picture_of_any_shape_can_be_searched(yolox, shape):
    assert not yolox.find_in_video(np.zeros((*shape, 3), np.uint8))


def test_a_damaged_file_is_named(tmp_path):
    (weights := tmp_path / "yolox_nano.onnx").write_bytes(b"no graph")
    with pytest.raises(privkit.ModelError, match=r"yolox_nano\.onnx is not YOLOX"):
        Yolox(weights)


def test_it_loads_without_torch(yolox):
    program = (
        "import sys, privkit;"
        "privkit.load_backends(use={'finder': 'yolox-nano'}).get(privkit.PERSON_FINDER);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_two_people_side_by_side_are_not_also_one_who_lies():
    known = [privkit.Sighting(privkit.Box(left, 20, left + 230, 192)) for left in (5, 245)]

    def look(pixels, side, threshold):
        return [privkit.Sighting(privkit.Box(0, 0, *pixels.shape[1::-1]), 0.9)]

    picture = np.zeros((192, 480, 3), np.uint8)
    assert video_search.find_turned(look, picture, known) == []
    assert video_search.find_turned(look, picture, known[:1])
