"""MediaPipe's face mesh, on the sample photo."""

import numpy as np
import pytest
from PIL import Image

from privkit import SAMPLE_FACE, Box, Face, ModelError
from privkit.testing import check_backend
from privkit_people.face_mesh import FaceMeshNetwork
from privkit_people.outline_catalogue import BACKENDS
from tests.conftest import _folder_from
from tests.helpers import SAMPLE, read

FILE = "face_landmark.tflite"
MOUTH_CORNERS = [61, 291]


@pytest.fixture(scope="module")
def network():
    return FaceMeshNetwork(_folder_from("PRIVKIT_MODELS", FILE) / FILE)


@pytest.mark.usefixtures("network")
def test_it_passes_the_trial_of_its_role():
    check_backend(next(each for each in BACKENDS if each.name == "facemesh"))


@pytest.mark.parametrize("scale", [0.4, 1, 5])
@pytest.mark.parametrize("is_lying", [False, True])
def test_points_are_in_the_pictures_pixels_at_any_size_and_turn(network, scale, is_lying):
    side = round(512 * scale)
    pixels = np.asarray(Image.open(SAMPLE).resize((side, side)))
    points = np.array([SAMPLE_FACE.box[:2], SAMPLE_FACE.box[2:], *SAMPLE_FACE.landmarks]) * scale
    if is_lying:
        pixels, points = np.rot90(pixels).copy(), points[:, ::-1] * (1, -1) + (0, side)
    box = Box.around(*points[:2].min(axis=0), *points[:2].max(axis=0))
    (mesh,) = network.find_meshes(pixels, [Face(box, tuple(map(tuple, points[2:])))])
    assert np.abs(mesh.points[MOUTH_CORNERS, :2] - points[-2:]).max() < 8 * scale


def test_a_place_without_a_face_has_no_mesh(network):
    assert network.find_meshes(read(SAMPLE), [Face(Box(400, 10, 500, 130))]) == [None]


def test_another_file_is_refused():
    with pytest.raises(ModelError, match="not MediaPipe's face mesh"):
        FaceMeshNetwork(SAMPLE)
