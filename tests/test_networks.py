"""The networks that are written out in PyTorch, against transformers with the same weights."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from privkit._models.loader import Loader
from privkit._types.settings import Settings, no_progress
from privkit_people.catalogue import DINOV2
from privkit_people.weights import as_image, normalized
from tests.helpers import SAMPLE, read

pytestmark = pytest.mark.weights


def loaded(name):
    return Loader(Settings(), no_progress).load(name).instance


def test_detr_gives_the_answers_of_transformers():
    from benchmarks.stock_detr import stock_detr

    # So narrow a picture makes a small input.
    pixels = np.hstack([read(SAMPLE)[::3, ::3]] * 4)
    ours, stock = loaded("detr").detect(pixels, 0.9), stock_detr().detect(pixels, 0.9)
    assert len(ours) == len(stock) == 4
    for our, their in zip(ours, stock, strict=True):
        assert our.score == pytest.approx(their.score, abs=0.002)
        assert our.box.iou(their.box) > 0.97


@given(st.integers(100, 2000), st.integers(100, 2000), st.sampled_from([0.76, 1]))
def test_detr_scales_a_picture_as_transformers_does(height, width, zoom):
    from transformers.image_transforms import get_size_with_aspect_ratio

    stock = get_size_with_aspect_ratio((height, width), round(800 * zoom), round(1333 * zoom))
    assert loaded("detr")._input_size(height, width, zoom) == stock


def test_dinov2_gives_the_answers_of_transformers():
    from transformers import Dinov2Model

    image = as_image(read(SAMPLE), 70, 42, Image.Resampling.BICUBIC)
    stock = Dinov2Model.from_pretrained(DINOV2.repo, revision=DINOV2.revision)
    with torch.no_grad():
        expected = stock(normalized(image)).last_hidden_state[0, 1:]
    torch.testing.assert_close(loaded("dinov2").patches(image), expected, atol=1e-3, rtol=1e-3)
