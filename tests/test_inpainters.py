"""Each inpainter through its real loading code. LaMa and ControlNet are tiny stand-ins."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import privkit
from privkit import INPAINTER, PERSON_FINDER, Box, Mask, ModelError, Sighting
from privkit._models.store import Store, Stored
from privkit._plugins.registry import registry
from privkit.testing import USE_FAKES, draw_people, installed
from tests.helpers import TWO_PEOPLE, backend, protect_array, whole
from tests.tiny_models import save_controlnet, save_lama

SCENE = draw_people(TWO_PEOPLE)


@pytest.fixture(scope="module")
def tiny_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    save_lama(folder)
    save_controlnet(folder)
    return folder


@pytest.fixture
def tiny_models(tiny_folder, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tiny_folder))


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def load(name):
    return privkit.load_backends(use={"inpainter": name}, offline=True, device="cpu").get(INPAINTER)


@dataclass
class Fixed:
    people: list

    def find(self, pixels):
        return self.people


@pytest.mark.parametrize("name", registry().filling("inpainter"))
@settings(max_examples=4)
@given(seed=st.integers(0, 2**32), width=st.sampled_from([45, 130, 600]), count=st.integers(1, 3))
def test_the_output_does_not_depend_on_anyones_pixels(
    tiny_models, monkeypatch, name, seed, width, count
):
    """Wide pictures are shrunk for the inpainter. Of several people, the first is kept."""
    monkeypatch.setattr("privkit_swap.backends.inpainter.STEPS", 2)
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 256, (40, width, 3), np.uint8)
    people = []
    for left in range(0, count * (width // 4), width // 4):
        box = Box(left, 5, left + width // 3, int(rng.integers(10, 25)))
        people.append(Sighting(box, mask=Mask(box, rng.random((box.height, box.width)) < 0.8)))
    masks = [seen.region.within(whole(first)) for seen in people]
    second = np.where(np.any(masks, axis=0)[..., None], 255 - first, first)

    with installed(backend("fixed", Fixed(people), PERSON_FINDER)):
        one, other = (
            protect_array(
                pixels,
                use={"finder": "fixed", "inpainter": name},
                others="remove",
                people={1: "keep"} if count > 1 else {},
                seed=1,
                audit=False,
                offline=True,
            )[0]
            for pixels in (first, second)
        )
    kept = masks[0] & (count > 1)
    alone = kept & (np.sum(masks, axis=0) == 1)
    assert np.array_equal(one[~kept], other[~kept])
    assert np.array_equal(one[alone], first[alone])
    assert (one != first).any(axis=2)[masks[-1] & ~kept].mean() > 0.99


def test_lama_gets_rgb_from_0_to_1_and_a_mask_of_ones(tiny_models):
    pixels, hole = np.full((40, 70, 3), (200, 100, 10), np.uint8), np.zeros((40, 70), bool)
    hole[30:, 60:] = True
    painted = load("lama").inpaint(pixels, hole, 0, print)
    assert painted.shape == pixels.shape
    assert painted[20, 20].tolist() == [200, 100, 10]
    assert painted[-1, -1].tolist() == [240, 140, 50]


def test_another_network_is_not_taken_for_lama(no_models, tmp_path):
    save_lama(tmp_path, inputs=("x", "y"))
    with pytest.raises(ModelError, match="is not LaMa"):
        load("lama")


def test_the_papers_inpainter_runs_60_dpm_steps_with_the_hole_at_minus_one(tiny_models):
    inpainter = privkit.load_backends(preset="paper", offline=True, device="cpu").get(INPAINTER)
    pipeline, controls, done = inpainter._diffusion.pipeline, [], []
    hole = np.zeros((16, 64), bool)
    hole[5:8, 8:16] = True
    with pipeline.controlnet.register_forward_pre_hook(
        lambda module, args, named: controls.append(named["controlnet_cond"]), with_kwargs=True
    ):
        painted = inpainter.inpaint(SCENE[:16, :64] * ~hole[..., None], hole, 0, done.append)
    assert painted.shape == (16, 64, 3)
    assert type(pipeline.scheduler).__name__ == "DPMSolverMultistepScheduler"
    assert (len(controls), done[-1]) == (60, 1)
    is_marked = controls[0][0, 0].float().numpy() == -1
    assert is_marked[:8, 8:16].all()
    assert is_marked.sum() == 8 * 8
    assert 0 <= controls[0][0, 0][~is_marked].min() < controls[0].max() <= 1


def test_an_incomplete_diffusion_model_is_refused(no_models, tmp_path):
    save_controlnet(tmp_path)
    file = tmp_path / "sd-vae-ft-mse/diffusion_pytorch_model.safetensors"
    save_file({key: each.clone() for key, each in [*load_file(file).items()][1:]}, file)
    with pytest.raises(ModelError, match="whole AutoencoderKL"):
        load("controlnet")


def test_lama_is_the_first_choice(tiny_models):
    _, result = privkit.protect_array(SCENE, others="remove", use=USE_FAKES, offline=True)
    assert "lama" in [each.name for each in result.backends]
    assert not any("stood in" in notice for notice in result.notices)


def test_without_lama_patchwork_stands_in_and_says_so(no_models):
    output, result = privkit.protect_array(SCENE, others="remove", use=USE_FAKES, offline=True)
    assert output is not None
    assert [each.name for each in result.backends] == ["fake", "patchwork"]
    (notice,) = result.notices
    assert "patchwork stood in" in notice
    assert "privkit models pull lama" in notice


def test_pulling_the_defaults_only_warns_of_one_that_has_a_stand_in(cli, monkeypatch):
    def fetch(store, model):
        if model.name == "lama":
            raise ModelError("No LaMa.")
        return Stored(Path(), True)

    monkeypatch.setattr(Store, "fetch", fetch)
    run = cli("models", "pull")
    assert (run.exit_code, "patchwork stands in" in run.stderr) == (0, True)
    assert cli("models", "pull", "lama").exit_code == 1


@pytest.mark.parametrize(
    "asked", [{"use": {**USE_FAKES, "inpainter": "lama"}}, {"use": USE_FAKES, "preset": "paper"}]
)
def test_nothing_stands_in_for_an_inpainter_that_was_asked_for(no_models, asked):
    with pytest.raises(ModelError, match="is not available"):
        privkit.protect_array(SCENE, others="remove", offline=True, **asked)


def street(slope):
    """Grainy grass above grainy road, with a white kerb between them; and how far from the kerb."""
    rows, columns = np.mgrid[:120, :200]
    below = rows - 60 - slope * (columns - 100)
    scene = np.where(below[..., None] < 0, (60, 130, 50), (110, 110, 115))
    scene[np.abs(below) < 3] = 235
    grain = np.random.default_rng(0).normal(0, 6, (120, 200, 1))
    return (scene + grain).clip(0, 255).astype(np.uint8), below


@pytest.mark.parametrize("slope", [0, 0.2, -0.5])
def test_patchwork_continues_a_kerb_and_keeps_the_grain(slope):
    scene, below = street(slope)
    hole = Mask.filled(Box(80, 15, 120, 105)).within(whole(scene))
    filled = load("patchwork").inpaint(scene * ~hole[..., None], hole, 0, lambda fraction: None)
    assert (filled[hole & (np.abs(below) < 1.5)] > 190).mean() > 0.97
    for side in (hole & (below > 6), hole & (below < -6)):
        assert np.abs(filled[side] - scene[side].mean(axis=0)).max() < 40
        assert filled[side][:, 1].std() > 4


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_patchwork_fills_any_hole_of_any_picture(height, width, share, seed):
    hole = np.random.default_rng(seed).random((height, width)) < share**4
    pixels = np.full((height, width, 3), 90, np.uint8) * ~hole[..., None]
    filled = load("patchwork").inpaint(pixels, hole, seed, lambda fraction: None)
    assert filled.shape == pixels.shape
    assert hole.all() or np.abs(filled.astype(int) - 90).max() <= 1
