"""Published face models that are missing, damaged or not what their names say."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from privkit import SAMPLE_FACE, ModelError
from privkit_face.published.catalogue import BUFFALO_L, GFPGAN, INSWAPPER, SFACE
from privkit_face.roles import FACE_RESTORER
from tests import tiny_face_models as tiny
from tests.face_rig import PHOTO, ROLES, YUNET, backends, load, shared_folder

pytestmark = pytest.mark.usefixtures("with_face_models")

FILES = {
    "sface": (SFACE, 0),
    "scrfd": (BUFFALO_L, 0),
    "arcface": (BUFFALO_L, 1),
    "inswapper": (INSWAPPER, 0),
    "gfpgan": (GFPGAN, 0),
}


@pytest.mark.parametrize("name", ["scrfd", "arcface", "inswapper", "gfpgan"])
def test_non_commercial_weights_wait_for_acceptance(own_face_models, name):
    with pytest.raises(ModelError, match=r"non-commercial.*--accept-licence"):
        backends(use={ROLES[name].name: name}, accept_licence=False).get(ROLES[name])


@pytest.mark.parametrize("value", [0, np.nan])
def test_an_embedding_without_a_direction_is_an_error_and_not_a_stranger(own_face_models, value):
    offset, projection = value * tiny.embedding_offset(512), value * tiny.projection(512)
    path = tiny.weights_path(own_face_models, BUFFALO_L, 1)
    tiny.save_arcface(path, offset=offset, projection=projection)
    with pytest.raises(ModelError, match=r"w600k_r50\.onnx is not ArcFace: .* of length"):
        load("arcface").embed_face(PHOTO, SAMPLE_FACE)


def test_without_gfpgan_faces_stay_unrestored_with_a_notice(own_face_models):
    tiny.weights_path(own_face_models, GFPGAN).unlink()
    chosen = backends()
    result = chosen.get(FACE_RESTORER).restore(PHOTO, SAMPLE_FACE)
    assert np.array_equal(result, PHOTO)
    assert not np.shares_memory(result, PHOTO)
    (notice,) = chosen.notices
    assert "unrestored stood in" in notice
    assert "GFPGANv1.4.pth" in notice


def refusal(name, folder):
    with pytest.raises(ModelError) as error:
        load(name)
    assert str(error.value).startswith(str(tiny.weights_path(folder, *FILES[name])))
    assert "\n" not in str(error.value)
    return str(error.value)


def test_a_missing_extra_is_named(own_face_models, monkeypatch):
    monkeypatch.setitem(sys.modules, "spandrel", None)
    with pytest.raises(ModelError, match=r"spandrel.*pip install '.\[paper\]'"):
        load("gfpgan")
    assert load("sface").embed_face(PHOTO, SAMPLE_FACE).shape == (128,)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_file_is_refused(own_face_models, capfd, name, share):
    path = tiny.weights_path(own_face_models, *FILES[name])
    os.truncate(path, int(path.stat().st_size * share))
    message = refusal(name, own_face_models)
    assert "cut short" in message
    assert "Replace it" in message
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize(
    ("name", "other", "cause"),
    [
        ("sface", "arcface", "is not SFace: it gives 1x512, not 1x128"),
        ("arcface", "sface", "is not ArcFace: it gives 1x128, not 1x512"),
        ("arcface", "scrfd", "is not ArcFace: it does not run"),
        ("scrfd", "sface", "is not SCRFD: it takes 1x3x112x112"),
        ("inswapper", "scrfd", "it takes 1x3x?x?, not 1x3x128x128 + 1x512"),
        ("gfpgan", "sface", "not a PyTorch file"),
    ],
)
def test_another_models_file_is_refused(own_face_models, name, other, cause):
    shutil.copy(*(tiny.weights_path(own_face_models, *FILES[each]) for each in (other, name)))
    assert cause in refusal(name, own_face_models)


def test_inswapper_without_its_emap_is_refused(own_face_models):
    tiny.save_inswapper(tiny.weights_path(own_face_models, INSWAPPER), emap=tiny.EMAP[0])
    assert "emap" in refusal("inswapper", own_face_models)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    ("checkpoint", "cause"),
    [
        (torch.zeros(1), "no weights under 'params_ema'"),
        ({"params_ema": torch.nn.Linear(2, 2).state_dict()}, "another architecture"),
        (
            {
                "params_ema": dict.fromkeys(
                    ["toRGB.0.weight", "stylegan_decoder.style_mlp.1.weight"], torch.zeros(1)
                )
            },
            "another version",
        ),
        ({"params_ema": MakesAFolder()}, "holds only weights"),
    ],
)
def test_another_checkpoint_is_refused_and_runs_no_code(own_face_models, checkpoint, cause):
    torch.save(checkpoint, tiny.weights_path(own_face_models, GFPGAN))
    assert cause in refusal("gfpgan", own_face_models)
    assert not Path("ran").exists()


def test_yunet_under_inswappers_name_is_refused(own_face_models, data):
    shared = shared_folder(data)
    shutil.copy(shared / YUNET, tiny.weights_path(own_face_models, INSWAPPER))
    assert "is not InSwapper-128: it takes 1x3x640x640" in refusal("inswapper", own_face_models)
