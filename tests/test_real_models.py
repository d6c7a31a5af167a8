"""DETR, SAM and DINOv2 with their published weights."""

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

import privkit
from benchmarks.common import labelled_people, labels
from benchmarks.stock_detr import stock_detr
from privkit._media.photos.read_photo import read_photo
from privkit._models import store
from privkit._models.loader import Loader
from privkit._types.settings import Settings, no_progress
from privkit_people.catalogue import DETR
from privkit_removal.cloak.views import to_tensor
from tests.helpers import SAMPLE, read

pytestmark = pytest.mark.weights


@pytest.fixture
def detr():
    return Loader(Settings(), no_progress).load("detr").instance


def test_our_quick_detr_gives_the_stock_models_answers(detr):
    pixels = np.hstack([read(SAMPLE), read(SAMPLE)[:, ::-1]])[::2, ::2].copy()
    stock = detr.detect(pixels, 0.9)
    logits, boxes = detr.candidates(to_tensor(pixels).requires_grad_(), 1)
    last_layer = boxes[-100:][logits[-100:].sigmoid() > 0.8] * torch.tensor([512, 256] * 2)
    assert len(stock) == 2
    quick_finds = detr.find(pixels)
    for find in stock:
        assert max(find.box.iou(quick.box) for quick in quick_finds) > 0.97
        assert (last_layer - torch.tensor(find.box)).abs().amax(1).min() < 3


def test_the_cloak_hides_a_real_photo_from_stock_detr(cli):
    # A detector scales a photo to a fixed length, so each step on a thin one is quick.
    portrait = np.asarray(Image.open(SAMPLE).resize((200, 200)))
    photo = np.hstack([portrait, *[portrait[:, 146:]] * 20])
    Image.fromarray(photo).save("strip.png")
    arguments = ["body", "remove", "strip.png", "--mode", "adversarial", "-o", "o.jpg", "--seed", 0]
    arguments += ["--offline", "--use", "detector=detr"]
    run = cli(*arguments, fakes=False)
    assert run.exit_code == 0, run.stderr
    assert "does not guard against people" in run.stderr
    assert "Loading sam" not in run.stderr
    assert stock_detr().detect(photo, 0.9)
    assert not stock_detr().detect(read("o.jpg"), 0.3)
    assert cv2.PSNR(photo, read("o.jpg")) > 31


@pytest.mark.parametrize("name", ["pennfudan/FudanPed00003.jpg", "coco/000000173057.jpg"])
def test_redaction_covers_labelled_people(data, name):
    photo = data / "people" / name
    output, result = privkit.protect_array(read(photo), options={"redact": {"rim": False}})
    assert (result.status, result.audited) == ("published", True), result.verdict
    covered, (people, background) = (output == 0x60).all(axis=2), labels(photo)
    assert covered[people > 0].mean() > 0.97
    assert covered[background].mean() < 0.15


def test_one_of_a_real_group_is_kept_and_the_rest_removed(cli, data):
    photo = data / "people/coco/000000252219.jpg"
    assert cli("people", photo, "--plan", "plan.json", fakes=False).exit_code == 0
    plan = privkit.Plan.load("plan.json")
    plan.others, plan.inputs[0].people[0].choice = "remove", "keep"
    use = {"inpainter": "patchmatch"}
    assert privkit.protect(photo, "out.png", plan=plan, use=use, seed=0).exit_code == 0

    same = (read("out.png") == read(photo)).all(axis=2)
    (_, left), *rest = sorted(labelled_people(photo), key=lambda person: person[0])
    assert same[left].mean() > 0.9
    assert max(same[mask].mean() for _, mask in rest) < 0.02
    assert len(stock_detr().detect(read("out.png"), 0.5)) == 1


def test_the_audit_knows_a_shifted_copy_of_a_real_person():
    pixels = read(SAMPLE)
    shifted = pixels.copy()
    shifted[20:, 30:360] = pixels[10:-10, 20:350]
    Image.fromarray(shifted).save("shifted.png")
    (result,) = privkit.audit(SAMPLE, "shifted.png").results
    assert any(check.backend == "dinov2" and not check.passed for check in result.checks)


def test_a_small_person_in_a_large_photo_is_found_and_outlined(data, detr):
    photo = data / "people/pennfudan/FudanPed00003.jpg"
    canvas = Image.open(data / "people/pennfudan/FudanPed00003.jpg").crop((0, 0, 250, 170))
    canvas = canvas.resize((3000, 1900))
    canvas.paste(Image.open(photo).reduce(5), (2000, 1500))
    person = np.asarray(Image.fromarray(labels(photo)[0]).reduce(5)) == 1
    output, _ = privkit.protect_array(np.asarray(canvas))
    covered = (output == 0x60).all(axis=2)[1500:, 2000:][: person.shape[0], : person.shape[1]]
    assert covered[person].mean() > 0.9


def test_incomplete_weights_are_refused(tmp_path, monkeypatch):
    folder, published = tmp_path / DETR.name, store.Store().fetch(DETR).folder
    folder.mkdir()
    for name in ("config.json", "preprocessor_config.json"):
        (folder / name).write_bytes((published / name).read_bytes())
    save_file({"something": torch.zeros(1)}, folder / "model.safetensors")
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    with pytest.raises(privkit.ModelError, match="weights are missing"):
        privkit.protect_array(read(SAMPLE))


def test_the_same_person_is_found_in_all_eight_orientations(data, detr):
    paths = sorted((data / "formats/orientation").glob("Portrait_*.jpg"))
    views = (cv2.resize(read_photo(path).pixels, (300, 450)) for path in paths)
    first, *others = (max(detr.find_in_video(view), key=lambda s: s.score) for view in views)
    assert [other.box.iou(first.box) > 0.9 for other in others] == [True] * 7
