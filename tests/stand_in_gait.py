"""The paper's gait models with made-up weights, in the published files' layout."""

import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import diffusers
import torch
from safetensors.torch import save_file

from privkit._plugins.registry import registry
from privkit_gait.published.networks import DeepGaitV2, GaitBase, SwinGait
from tests.tiny_models import save_text_model, tiny_vae
from tests.walks import walk

EXACT = SimpleNamespace(device=torch.device("cpu"), fast_dtype=torch.float32)
HALF = SimpleNamespace(device=torch.device("cpu"), fast_dtype=torch.bfloat16)


def random_network(architecture=GaitBase, classes=12, depths=(1, 1, 1, 1), seed=0):
    torch.manual_seed(seed)
    network = architecture(depths, classes).eval().requires_grad_(False)
    for matrices in (network.FCs.fc_bin, network.BNNecks.fc_bin):
        matrices.uniform_(-0.1, 0.1)
    return network


def save_checkpoint(path, weights):
    """With all that OpenGait's trainer saves beside the weights."""
    content = {
        "model": weights,
        "optimizer": {
            "state": {0: {"momentum_buffer": torch.zeros(3)}},
            "param_groups": [{"lr": 0.1, "nesterov": False, "foreach": None, "params": [0]}],
        },
        "scheduler": {"milestones": Counter([20000, 40000]), "gamma": 0.1, "_last_lr": [0.1]},
        "iteration": 60000,
    }
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    torch.save(content, path)
    return Path(path)


def place_of(backend, folder):
    (model,) = registry().backends[backend].models
    return Path(folder, model.name, model.files[0].name)


def save_paper_surrogates(folder):
    for name, architecture in {"deepgaitv2": DeepGaitV2, "swingait": SwinGait}.items():
        weights = random_network(architecture, 3000).state_dict()
        save_checkpoint(place_of(f"{name}-gait3d", folder), weights)


def save_video_prior(folder):
    torch.manual_seed(0)
    base = Path(folder, "text-to-video-ms")
    diffusers.UNet3DConditionModel(
        block_out_channels=(16, 16),
        norm_num_groups=4,
        layers_per_block=1,
        down_block_types=("CrossAttnDownBlock3D", "DownBlock3D"),
        up_block_types=("UpBlock3D", "CrossAttnUpBlock3D"),
        cross_attention_dim=8,
        attention_head_dim=8,
    ).half().save_pretrained(base / "unet", variant="fp16")
    diffusers.DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        steps_offset=1,
        clip_sample=False,
        set_alpha_to_one=False,
    ).save_pretrained(base / "scheduler")
    _save_vae(base / "vae")
    save_text_model(base, in_16_bits=True, pad_token="!")
    return base


def _save_vae(folder):
    vae = tiny_vae()
    _fit(vae)
    vae.save_config(folder)
    # Files of the published one's age name the attention's layers in this way.
    old = {"to_q": "query", "to_k": "key", "to_v": "value", "to_out.0": "proj_attn"}
    state = {
        re.sub("|".join(old), lambda match: old[match[0]], key): value.half()
        for key, value in vae.state_dict().items()
    }
    save_file(state, folder / "diffusion_pytorch_model.fp16.safetensors", {"format": "pt"})


def _fit(vae):
    """Just enough to draw one walker. The engine would refuse to save a random VAE's noise."""
    frame = torch.nn.functional.pad(torch.tensor(walk(frames=1)).float(), (10, 10)) * 2 - 1
    picture = frame[:, None].expand(-1, 3, -1, -1)
    optimizer = torch.optim.Adam(vae.parameters(), 0.01)
    for _ in range(50):
        optimizer.zero_grad()
        (vae(picture).sample - picture).square().mean().backward()
        optimizer.step()
