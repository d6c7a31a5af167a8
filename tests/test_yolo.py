"""YOLO through its real loading code, on random weights: the published ones are not used here."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import privkit
from privkit import ModelError
from privkit._models.loader import Loader
from privkit._types.settings import Settings, no_progress
from privkit_people.yolo import _import_ultralytics
from privkit_removal.cloak.views import to_tensor
from tests.helpers import SAMPLE, read, whole


@pytest.fixture(autouse=True)
def _models_here(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))


def save_random(architecture, name, sure=False):
    torch.manual_seed(0)
    model = _import_ultralytics().YOLO(f"{architecture}.yaml")
    # Fresh batch-norm statistics let the signal die out, and the output ignore the input.
    for module in model.model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.model.train()(torch.nn.functional.interpolate(to_tensor(read(SAMPLE)), 640))
        for head in model.model.model[-1].cv3:
            head[-1].bias[1:] = -30
    model.model.eval()
    if sure:
        # Lifts the few best places over the threshold.
        image = torch.nn.functional.interpolate(to_tensor(read(SAMPLE)), 640)
        with torch.no_grad():
            lift = -model.model(image)[1]["scores"][0, 0].topk(12).values[-1]
            for head in model.model.model[-1].cv3:
                head[-1].bias[0] += lift
    model.save(f"{name}.pt")


def load(name):
    settings = Settings(accept_licence=True, offline=True, device="cpu")
    return Loader(settings, no_progress).load(name).instance


@pytest.mark.parametrize(
    ("architecture", "name"),
    [("yolov3-tiny", "yolov3-tinyu"), ("yolov8n", "yolov8n"), ("yolo11n", "yolo11n")],
)
def test_the_differentiable_path_agrees_with_stock_prediction(architecture, name):
    save_random(architecture, name)
    detector, pixels = load(name), np.ascontiguousarray(read(SAMPLE)[:340])
    finds = detector.detect(pixels, 1e-7)
    image = to_tensor(pixels).requires_grad_()
    logits, boxes = detector.candidates(image, 1)

    best = logits.argmax()
    assert finds[0].score == pytest.approx(logits[best].sigmoid().item(), rel=0.2)
    corners = boxes.clamp(0, 1) * torch.tensor([512, 340] * 2)
    assert (corners - torch.tensor(finds[0].box)).abs().amax(1).min() < 4
    logits[best].backward()
    assert image.grad.abs().sum() > 0


def test_the_papers_preset_attacks_yolov3(photo):
    save_random("yolov3-tiny", "yolov3u")
    settings = {"use": {"finder": "fake"}, "others": "cloak", "preset": "paper", "offline": True}
    settings["options"] = {"cloak": {"steps": 1}}
    assert "--accept-licence" in privkit.protect(photo, **settings).results[0].verdict
    (result,) = privkit.protect(photo, accept_licence=True, keep_failed=True, **settings).results
    assert {check.backend for check in result.checks if check.person} == {"yolov3u"}
    assert result.backends[-1].models[0].published_weights is None


def test_the_papers_preset_finds_and_outlines_with_yolov8_seg():
    save_random("yolov8n-seg", "yolov8x-seg", sure=True)
    pixels = np.ascontiguousarray(read(SAMPLE)[:340])
    finder = load("yolov8x-seg")
    finds = finder.find(pixels)
    (stock,) = _import_ultralytics().YOLO("yolov8x-seg.pt")(
        pixels[..., ::-1].copy(), retina_masks=True
    )
    assert len(finds) == len(stock) > 0
    assert np.array_equal(finds[0].region.within(whole(pixels)), stock.masks.data[0].numpy() > 0)
    nowhere = privkit.Box(0, 0, 2, 300)
    own, unseen = finder.segment(pixels, [finds[0].box, nowhere])
    assert (own.area, unseen.area) == (finds[0].region.area, nowhere.area)

    output, result = privkit.protect_array(
        pixels, preset="paper", accept_licence=True, offline=True
    )
    assert [backend.name for backend in result.backends] == ["yolov8x-seg"]
    outlined = privkit.union_within((each.region for each in finds), whole(pixels))
    assert (output != pixels).any(axis=2)[outlined].mean() > 0.99


def test_yolos_masks_are_scaled_up_to_a_large_photo():
    save_random("yolov8n-seg", "yolov8n-seg", sure=True)
    finder = load("yolov8n-seg")
    small = np.asarray(Image.open(SAMPLE).resize((1280, 1280)))
    large = small.repeat(2, 0).repeat(2, 1)
    first, second = (finder.find(pixels)[0] for pixels in (small, large))
    assert np.abs(np.subtract(second.box, np.multiply(first.box, 2))).max() <= 2
    assert second.region.area == pytest.approx(4 * first.region.area, rel=0.2)


def test_a_model_without_masks_is_no_finder():
    save_random("yolov8n", "yolov8n-seg")
    with pytest.raises(ModelError, match="makes no masks"):
        load("yolov8n-seg")


def test_a_checkpoint_cannot_run_code():
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"model": Payload()}, "yolov8n.pt")
    with pytest.raises(ModelError, match="could not be loaded"):
        load("yolov8n")
    assert not Path("ran").exists()


def test_a_fresh_process_loads_it_and_keeps_its_threads():
    save_random("yolo11n", "yolo11n")
    program = (
        "import cv2, privkit; cv2.setNumThreads(2); "
        "privkit.load_backends(use={'detector': 'yolo11n'}, accept_licence=True, offline=True)"
        ".get(privkit.DETECTOR); print(cv2.getNumThreads())"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.strip() == "2", run.stderr


def test_a_path_with_an_apostrophe_is_loaded_and_not_downloaded(monkeypatch):
    save_random("yolo11n", "yolo11n")
    Path("Ann's models").mkdir()
    Path("yolo11n.pt").rename("Ann's models/yolo11n.pt")
    monkeypatch.setenv("PRIVKIT_MODELS", "Ann's models")
    monkeypatch.setattr("ultralytics.utils.downloads.safe_download", None)
    assert load("yolo11n").threshold == 0.25
