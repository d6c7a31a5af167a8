"""SAM 2.1 as privkit runs it."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from privkit import Box, load_pretrained
from privkit._models.store import Store
from privkit_people import sam2
from privkit_people.outline_catalogue import SAM2
from privkit_people.sam2_network import STRIDE, Sam2Network
from privkit_people.weights import normalized

CPU = SimpleNamespace(device=torch.device("cpu"), fast_dtype=torch.float32)


@pytest.fixture(scope="module")
def folder() -> Path:
    return Store().fetch(SAM2).folder


@pytest.mark.weights
def test_the_network_agrees_with_that_of_transformers(folder):
    from transformers import Sam2Config, Sam2Model

    config = Sam2Config.from_pretrained(folder)
    config.prompt_encoder_config.image_size = 128
    config.vision_config.backbone_feature_sizes = [[32, 32], [16, 16], [8, 8]]
    image = torch.rand((1, 3, 128, 128), generator=torch.Generator().manual_seed(0))
    boxes = torch.tensor([[10.0, 20, 60, 120], [70, 5, 125, 50]])
    stock = load_pretrained(Sam2Model, folder, config=config)
    expected = stock(pixel_values=normalized(image), input_boxes=boxes[None])

    network = Sam2Network(folder, CPU.device, CPU.fast_dtype)
    logits, quality = network.decode(network.encode(image), boxes)
    torch.testing.assert_close(logits[:, 1:], expected.pred_masks[0], atol=1e-2, rtol=0)
    torch.testing.assert_close(quality[:, 1:], expected.iou_scores[0], atol=1e-3, rtol=0)


@pytest.mark.weights
def test_a_small_person_in_a_large_photo_is_outlined_closely(folder, data):
    photo = data / "people/pennfudan/FudanPed00007.jpg"
    street, truth = Image.open(photo), Image.open(photo.with_suffix(".mask.png"))
    large, labels = Image.new("RGB", (4000, 3000), "grey"), Image.new("L", (4000, 3000))
    large.paste(street.reduce(2), (3000, 500))
    labels.paste(truth.point(lambda number: 255 * (number == 1)).reduce(2), (3000, 500))
    (outline,) = sam2.Sam2(folder, CPU).segment(np.asarray(large), [Box(*labels.getbbox())])
    own = np.asarray(labels)[outline.box.slices] > 127
    assert (outline.likely & own).sum() / (outline.likely | own).sum() > 0.8
    assert outline.pixels[own].mean() > 0.95


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_any_picture_gets_an_input_that_the_network_takes(width, height):
    rows, columns = sam2.input_size(Box(0, 0, width, height))
    assert rows % STRIDE == columns % STRIDE == 0
    assert 0 < rows * columns < 1.3 * sam2.SIDE**2


def test_the_whole_holds_every_guess_and_a_failure_covers_the_box():
    box, bounds = Box(20, 20, 60, 80), Box(0, 0, 100, 100)
    guesses = np.full((4, 100, 100), -9, np.float32)
    assert sam2.graded(box, bounds, guesses, 0.99).area == box.area
    guesses[0, 20:50, 30:50] = guesses[2, 50:80, 30:50] = 9
    good, doubtful = (sam2.graded(box, bounds, guesses, quality) for quality in (0.99, 0.3))
    assert (good.area, good.likely.sum(), good.sure.sum()) == (1200, 600, 600)
    assert (doubtful.area, doubtful.likely.sum(), doubtful.sure.sum()) == (box.area, 600, 0)
