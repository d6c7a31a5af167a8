"""Silhouette sequences as users store them, in and out."""

import io
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from privkit import PrivkitError
from privkit._media.sequences.array_pickle import dump_array, load_array
from privkit.testing import draw_walk, installed
from tests.helpers import SAMPLE, files
from tests.walks import Mirror, bodies, mirror, save, save_frames

WALK = draw_walk(12) > 0
MIRRORED = WALK[..., ::-1]


@pytest.fixture(autouse=True)
def _mirror():
    with installed(Mirror):
        yield


@pytest.mark.parametrize(
    ("dtype", "top"),
    [(bool, 1), ("u1", 1), ("u1", 255), ("i8", 255), (">u2", 65535), ("f4", 1), ("f8", 255)],
)
def test_an_array_keeps_its_type_and_range(dtype, top):
    assert mirror(save("walk.npy", (WALK * top).astype(dtype))).exit_code == 0
    output = np.load("walk.protected.npy")
    assert output.dtype == np.dtype(dtype)
    assert np.array_equal(output, MIRRORED * top)


def test_grey_edges_come_out_binary():
    mirror(save("walk.npy", np.where(WALK, 0.97, np.roll(WALK, 1, axis=2) * 0.3)))
    assert np.array_equal(np.load("walk.protected.npy"), MIRRORED)


@pytest.mark.parametrize("protocol", range(6))
def test_an_opengait_pickle_opens_as_before(protocol):
    Path("090.pkl").write_bytes(pickle.dumps(WALK * np.uint8(255), protocol))
    assert mirror("090.pkl").exit_code == 0
    output = pickle.loads(Path("090.protected.pkl").read_bytes())
    assert output.dtype == np.uint8
    assert np.array_equal(output, MIRRORED * 255)


@given(
    arrays(st.sampled_from(["?", "u1", ">i2", "<i8"]), array_shapes(max_dims=4)),
    st.integers(2, 5),
    st.randoms(),
)
def test_our_unpickler_agrees_with_pythons(array, protocol, random):
    array = array.transpose(random.sample(range(array.ndim), array.ndim))
    for data in (pickle.dumps(array, protocol), dump_array(array)):
        assert np.array_equal(load_array(io.BytesIO(data)), array)
        assert np.array_equal(pickle.loads(data), array)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *((mode, ".png") for mode in ("1", "L", "P", "RGB", "RGBA", "LA")),
        *(("L", suffix) for suffix in (".PNG", ".bmp", ".tif", ".pgm", ".jpg")),
    ],
)
def test_frames_keep_their_names_order_and_mode(mode, suffix):
    assert mirror(save_frames("my walk", WALK, mode, suffix)).exit_code == 0
    assert {Path(name).name for name in files()} == {f"{n}{suffix}" for n in range(1, 13)}
    assert np.array_equal(bodies("my walk"), WALK)
    assert np.array_equal(bodies("my walk.protected"), MIRRORED)
    with Image.open(f"my walk.protected/10{suffix}") as image:
        assert image.mode == mode


def test_a_mask_of_ones_stays_one():
    Path("walk").mkdir()
    for number, mask in enumerate(WALK):
        Image.fromarray(mask.astype(np.uint8)).save(f"walk/{number}.png")
    mirror("walk")
    with Image.open("walk.protected/3.png") as image:
        assert np.array_equal(image, MIRRORED[3])


def test_frames_can_be_saved_as_an_array():
    mirror(save_frames("walk", WALK), "out.npy")
    assert np.array_equal(np.load("out.npy"), MIRRORED * 255)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


BAD_FILES = {
    "code.pkl": (pickle.dumps(MakesAFolder()), "Nothing in it was run"),
    "objects.pkl": (pickle.dumps(np.array([MakesAFolder()])), "Nothing in it was run"),
    "dict.pkl": (pickle.dumps({"frames": WALK}), "holds a dict"),
    "cut.pkl": (pickle.dumps(WALK)[:200], "cut short"),
    "objects.npy": (npy(np.array([MakesAFolder()])), "holds objects"),
    "cut.npy": (npy(WALK)[:200], "cut short"),
    "empty.npy": (b"", "cut short"),
    "flat.npy": (npy(WALK[0]), "(frames, height, width)"),
    "colour.npy": (npy(np.zeros((64, 44, 3))), "(frames, height, width)"),
    "text.npy": (npy(np.full((2, 8, 8), "a")), "booleans or numbers"),
    "blank.npy": (npy(WALK * 0), "Every frame is blank"),
    "nan.npy": (npy(np.where(WALK, 1, np.nan)), "NaN"),
    "time-last.npy": (npy(WALK.transpose(1, 2, 0)), "not (height, width, frames)"),
    "ranges.npy": (npy(np.concatenate([WALK * 1, WALK * 255])), "1 in some frames and 255"),
    "inverted.npy": (npy(~WALK), "Invert it"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_its_cause_and_nothing_runs(name):
    data, cause = BAD_FILES[name]
    Path(name).write_bytes(data)
    (result,) = mirror(name).results
    assert (result.exit_code, list(Path().iterdir())) == (1, [Path(name)])
    assert cause in result.verdict


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: Image.open(SAMPLE).resize((44, 64)).save(path), "5.png is a colour picture"),
        (lambda path: path.write_bytes(path.read_bytes()[:60]), "5.png is damaged"),
    ],
)
def test_a_bad_frame_is_named(spoil, cause):
    spoil(save_frames("walk", WALK) / "5.png")
    before = files()
    (result,) = mirror("walk").results
    assert (result.exit_code, files()) == (1, before)
    assert cause in result.verdict


def test_grey_photos_are_no_silhouettes():
    with pytest.raises(PrivkitError, match="look like photos"):
        bodies(save("photos.npy", np.stack([Image.open(SAMPLE).convert("L")] * 2)))
