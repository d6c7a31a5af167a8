"""The pretrained video prior and `--preset paper`, on tiny random weights."""

import json
import shutil
from pathlib import Path

import diffusers
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import privkit
from privkit import ModelError, Report
from privkit_gait.catalogue.published import PAPER_JUDGE, VIDEO_PRIOR
from privkit_gait.method.ddim import Ddim
from privkit_gait.options import PAPER_OPTIONS, GaitOptions
from privkit_gait.published import video_prior
from privkit_gait.published.video_prior import PretrainedPrior
from privkit_gait.roles import AUDITOR, PRIOR, SURROGATE
from privkit_gait.silhouettes.measures import mean_iou
from tests.stand_in_gait import EXACT, HALF, save_paper_surrogates, save_video_prior
from tests.walks import protect_walk, save, walk

PAPER = GaitOptions(**PAPER_OPTIONS)
UNET = "unet/diffusion_pytorch_model.fp16.safetensors"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_video_prior(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module")
def prior(folder):
    return PretrainedPrior(folder, EXACT)


@pytest.fixture
def own(folder):
    """A copy for a test to spoil."""
    return shutil.copytree(folder, Path("own"))


@pytest.fixture(autouse=True)
def _nothing_downloaded(tmp_path, monkeypatch):
    monkeypatch.delenv("PRIVKIT_MODELS", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def frames(count=2, width=44):
    return (torch.rand(count, 64, width, generator=torch.manual_seed(0)) > 0.5).float()


def test_the_listed_files_are_those_that_are_loaded(folder):
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert present == {file.name for file in VIDEO_PRIOR.files}


@pytest.mark.parametrize(("count", "width", "columns"), [(1, 44, 8), (9, 64, 8), (2, 100, 13)])
def test_any_canvas_keeps_its_size(prior, count, width, columns):
    latents = prior.encode(frames(count, width))
    assert latents.shape == prior.noise(latents, 51).shape == (count, 4, 8, columns)
    assert prior.decode(latents, width).shape == (count, 64, width)


def test_the_vae_gets_its_own_ranges_and_scale(prior, folder):
    vae = diffusers.AutoencoderKL.from_pretrained(folder / "vae", variant="fp16").float()
    square = torch.full((2, 3, 64, 64), -1.0)
    square[..., 10:54] = frames()[:, None] * 2 - 1
    mode = vae.encode(square).latent_dist.mode()
    assert torch.allclose(prior.encode(frames()), 0.18215 * mode, atol=1e-5)
    wanted = (vae.decode(mode).sample.mean(dim=1)[..., 10:54] + 1) / 2
    assert torch.allclose(prior.decode(0.18215 * mode, 44), wanted, atol=1e-4)


def test_the_unet_sees_the_frames_as_one_clip(prior):
    latents = prior.encode(frames(3))
    changed = torch.cat([latents[:2], -latents[2:]])
    assert not torch.allclose(prior.noise(latents, 51)[0], prior.noise(changed, 51)[0], atol=1e-4)
    assert not torch.allclose(prior.noise(latents, 51), prior.noise(latents, 101), atol=1e-4)


@pytest.mark.parametrize("sampler", ["DDIMScheduler", "DPMSolverMultistepScheduler"])
def test_ddim_goes_three_steps_up_and_back(own, sampler, monkeypatch):
    config = json.loads((own / "scheduler/scheduler_config.json").read_text())
    config |= {"clip_sample": True, "timestep_spacing": "linspace"}
    getattr(diffusers, sampler).from_config(config).save_pretrained(own / "scheduler")
    prior, asked = PretrainedPrior(own, EXACT), []
    # With a noise that does not depend on the latent, the two ways are exact inverses.
    monkeypatch.setattr(prior, "noise", lambda z, t: asked.append(t) or torch.full_like(z, 30))
    ddim = Ddim(prior, PAPER, 44)
    restored = ddim.generate(ddim.invert(frames()))
    assert asked == [1, 51, 101, 101, 51, 1]
    assert torch.allclose(restored, prior.decode(prior.encode(frames()), 44), atol=5e-3)


def test_checkpointing_keeps_the_gradient_and_drops_the_activations(prior, monkeypatch):
    ddim = Ddim(prior, PAPER, 44)
    latents = ddim.invert(frames()).requires_grad_()

    def run():
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t) or t, lambda t: t):
            loss = ddim.generate(latents).square().sum()
        return torch.autograd.grad(loss, latents)[0], sum(each.numel() for each in kept)

    gradient, few = run()
    monkeypatch.setattr(video_prior, "_recomputed", lambda function, values: function(values))
    wanted, many = run()
    assert (gradient - wanted).norm() < 1e-4 * wanted.norm()
    assert few < many / 100


def test_16_bits_predict_nearly_the_same_noise(prior, folder):
    latents = prior.encode(frames())
    exact, half = prior.noise(latents, 51), PretrainedPrior(folder, HALF).noise(latents, 51)
    assert half.dtype == torch.float32
    assert 0 < (half - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize(
    "name", [UNET, "vae/config.json", "scheduler/scheduler_config.json", "tokenizer/vocab.json"]
)
def test_a_truncated_part_is_refused_by_name(own, name):
    (own / name).write_bytes((own / name).read_bytes()[:20])
    with pytest.raises(ModelError, match=f"own/{Path(name).parent} is damaged"):
        PretrainedPrior(own, EXACT)


def test_a_unet_without_its_layers_over_time_is_refused(own):
    weights = {key: value for key, value in load_file(own / UNET).items() if "temp" not in key}
    save_file(weights, own / "flat")
    (own / "flat").replace(own / UNET)
    with pytest.raises(ModelError, match="own/unet does not hold a whole UNet3DConditionModel"):
        PretrainedPrior(own, EXACT)


def test_the_preset_runs_the_papers_models_and_keeps_its_judge_out(cli, folder, monkeypatch):
    save_paper_surrogates(folder.parent)
    monkeypatch.setenv("PRIVKIT_MODELS", str(folder.parent))
    source, target = save("walk.npy", walk(frames=2)), save("target.npy", walk(1, frames=2))
    run = cli(
        *("gait", "protect", source, "--target", target, "--preset", "paper", "--accept-licence"),
        *("--offline", "--set", "gait.iterations=2", "--report", "r.json", "--seed", 0),
        "--keep-failed",
    )
    (result,) = Report.load("r.json").results
    assert result.audited, run.stderr
    output = np.load(result.output or result.failed_output)
    # The tiny VAE's fit varies with the CPU. Noise or a filled frame would not beat this floor.
    assert np.load(source).mean() < mean_iou(np.load(source), output) < 1
    makers = {each.name for each in result.backends if each.made_output}
    assert makers - {"gait-view"} == {"deepgaitv2-gait3d", "swingait-gait3d", "text-to-video-ms"}
    assert PAPER_JUDGE not in {each.name for each in result.backends}
    assert (result.checks[0].backend, result.checks[0].backend_took_part) == ("gait-motion", False)
    assert result.options["gait"].items() >= (PAPER_OPTIONS | {"iterations": 2}).items()


def test_until_the_licences_are_accepted_the_preset_says_that_it_runs_the_shipped_models(cli):
    command = ("gait", "protect", save("walk.npy", walk(frames=3)), "--preset", "paper")
    command += ("--offline", "--no-audit", "--set", "gait.iterations=2")
    run = cli(*command)
    assert run.exit_code == 0
    assert "not the paper's gait-prior" in run.stdout + run.stderr
    assert "is not available" in cli(*command, "--accept-licence").stderr


def test_without_the_papers_models_the_error_leads_to_the_shipped_ones():
    backends = privkit.load_backends(preset="paper", offline=True, accept_licence=True)
    with pytest.raises(ModelError, match="--offline") as refusal:
        backends.fetch(SURROGATE, PRIOR, AUDITOR)
    advised = (flag.split("=") for flag in str(refusal.value).split("--use ")[1:])
    use = {role: names.strip(" .") for role, names in advised}

    source, quick = walk(frames=3), {"iterations": 3}
    shipped, result = protect_walk(source, options=quick, preset="paper", use=use, audit=False)
    assert all(each.name.startswith("gait-") for each in result.backends)
    assert (shipped == protect_walk(source, options=PAPER_OPTIONS | quick, audit=False)[0]).all()
