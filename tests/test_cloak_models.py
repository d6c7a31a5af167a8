"""The small models that the cloak attacks: their gradient paths give their own answers."""

import numpy as np
import pytest
import torch

import privkit
from benchmarks.faces import dlib_weights
from privkit import DETECTOR, SAMPLE_FACE, Box
from privkit_face.dlib_embedder import DlibEmbedder
from privkit_face.dlib_network import DlibNetwork
from privkit_removal.cloak.views import to_tensor
from tests.face_rig import load
from tests.helpers import SAMPLE, read

RECOGNIZER = "dlib_face_recognition_resnet_model_v1.dat"


def detector(name):
    return privkit.load_backends(use={"detector": name}, offline=True).get(DETECTOR)


@pytest.mark.parametrize("name", ["yolox-nano", "yunet-detector", "fastestdet"])
def test_the_best_candidate_is_the_stock_models_find(name, small_detectors):
    pixels, model = read(SAMPLE)[:480, :400].copy(), detector(name)
    best = max(model.detect(pixels, model.threshold), key=lambda find: find.score)
    logits, boxes = model.candidates(to_tensor(pixels), 1)
    box = Box.around(*boxes[logits.argmax()].clamp(0, 1) * torch.tensor([400, 480] * 2))
    assert box.iou(best.box) > 0.85
    assert float(logits.max().sigmoid()) == pytest.approx(best.score, abs=0.05)


def test_a_quick_cloak_hides_two_of_three_and_the_kept_one_is_still_found(data, small_detectors):
    pixels = read(data / "people/pennfudan/FudanPed00059.jpg")[::2, ::2].copy()
    use = {
        "finder": "yolox-nano",
        "segmenter": "blazepose",
        "cloak-detector": "yolox-nano,yunet-detector",
    }
    output, result = privkit.protect_array(
        pixels,
        others="cloak",
        people={3: "keep"},
        options={"cloak": {"effort": "quick"}},
        use=use,
        seed=0,
        offline=True,
    )
    (left,) = detector("yolox-nano").detect(output, 0.3)
    assert left.box.iou(Box(*result.people[2].box)) > 0.6
    assert {c.backend_took_part for c in result.checks if c.backend == "fastestdet"} == {False}


def test_dlibs_network_in_torch_gives_dlibs_answers():
    import dlib

    weights, crop = dlib_weights() / RECOGNIZER, read(SAMPLE)[40:190, 150:300].copy()
    theirs = dlib.face_recognition_model_v1(str(weights)).compute_face_descriptor(crop)
    assert np.abs(DlibNetwork(weights)(to_tensor(crop) * 255).numpy() - theirs).max() < 1e-4


def agreement(embedder):
    image = to_tensor(read(SAMPLE)).requires_grad_()
    own = torch.tensor(embedder.embed_face(read(SAMPLE), SAMPLE_FACE))
    cosine = embedder.embed_with_gradient(image, SAMPLE_FACE) @ own
    cosine.backward()
    assert image.grad[0, :, *SAMPLE_FACE.box.slices].any()
    return float(cosine.detach())


def test_dlibs_vector_with_gradients_is_nearly_its_own():
    folder = dlib_weights()
    assert (
        agreement(
            DlibEmbedder(folder / RECOGNIZER, folder / "shape_predictor_5_face_landmarks.dat")
        )
        > 0.98
    )


def test_sfaces_vector_with_gradients_is_its_own_on_a_stand_in(with_face_models):
    assert agreement(load("sface")) > 0.98
