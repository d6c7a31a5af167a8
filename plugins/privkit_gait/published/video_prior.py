"""A text-to-video model in diffusers' layout, as the prior: empty prompt, no guidance."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from diffusers import AutoencoderKL, UNet3DConditionModel
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from transformers import CLIPTextModel, CLIPTokenizer

from privkit import ModelError, Setup, load_pretrained
from privkit_gait.silhouettes.alignment import middle

_FRAMES_AT_ONCE = 8
_NEEDED_FOR_SCHEDULE = ("num_train_timesteps", "beta_start", "beta_end", "beta_schedule")
_ALSO_FOR_SCHEDULE = ("trained_betas", "prediction_type", "steps_offset", "set_alpha_to_one")


class PretrainedPrior:
    def __init__(self, folder: Path, setup: Setup) -> None:
        self._device = setup.device
        with _reading(folder / "scheduler") as part:
            self.schedule = _schedule(json.loads((part / "scheduler_config.json").read_bytes()))
        prompt = _empty_prompt(folder)
        # The outline is where the decoder crosses a level, and 16 bits would place it coarsely.
        with _reading(folder / "vae") as part:
            self._vae = load_pretrained(AutoencoderKL, part, variant="fp16", dtype=torch.float32)
        with _reading(folder / "unet") as part:
            self._unet = load_pretrained(
                UNet3DConditionModel, part, variant="fp16", dtype=setup.fast_dtype
            )
        takes = self._unet.config.in_channels, self._unet.config.cross_attention_dim
        if takes != (self._vae.config.latent_channels, prompt.shape[2]):
            raise ModelError(f"In {folder}, the U-Net is not made for that VAE and text encoder.")
        self._vae.to(self._device)
        self._unet.to(self._device)
        self._prompt = prompt.to(self._device, setup.fast_dtype)
        self._shrinkage = 2 ** (len(self._vae.config.block_out_channels) - 1)

    def encode(self, frames: Tensor) -> Tensor:
        """Frames are widened with background to a square, or to whole latent columns beyond."""
        _, height, width = frames.shape
        spare = max(height, width + -width % self._shrinkage) - width
        grey = functional.pad(frames.float(), (spare // 2, spare - spare // 2)) * 2 - 1
        batches = grey[:, None].expand(-1, 3, -1, -1).to(self._device).split(_FRAMES_AT_ONCE)
        latents = torch.cat([self._vae.encode(batch).latent_dist.mode() for batch in batches])
        return latents.cpu() * float(self._vae.config.scaling_factor)

    def decode(self, latents: Tensor, width: int) -> Tensor:
        unscaled = latents.to(self._device) / float(self._vae.config.scaling_factor)
        grey = torch.cat([_recomputed(self._grey, b) for b in unscaled.split(_FRAMES_AT_ONCE)])
        # Not clamped, or a pixel that overshoots would lose its gradient.
        return grey[..., middle(grey.shape[2], width)].cpu() / 2 + 0.5

    def noise(self, latents: Tensor, timestep: int) -> Tensor:
        clip = latents.transpose(0, 1)[None].to(self._prompt)
        noise = _recomputed(partial(self._noise, timestep=timestep), clip)
        return noise[0].transpose(0, 1).float().cpu()

    def _grey(self, latents: Tensor) -> Tensor:
        colours: Tensor = self._vae.decode(latents).sample
        return colours.mean(dim=1)

    def _noise(self, clip: Tensor, timestep: int) -> Tensor:
        noise: Tensor = self._unet(clip, timestep, self._prompt).sample
        return noise


def _recomputed(function: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    """Gradient checkpointing, so that memory holds one call at a time. The U-Net has no switch."""
    if not (values.requires_grad and torch.is_grad_enabled()):
        return function(values)
    result: Tensor = checkpoint(function, values, use_reentrant=False)
    return result


def _schedule(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """The noise levels alone. The file may be another sampler's, and clipping spoils inversion."""
    needed = {key: config[key] for key in _NEEDED_FOR_SCHEDULE}
    also = {key: config[key] for key in _ALSO_FOR_SCHEDULE if key in config}
    return {**needed, **also, "clip_sample": False}


def _empty_prompt(folder: Path) -> Tensor:
    """The text encoder is needed for nothing else, so it is not kept."""
    with _reading(folder / "text_encoder") as part:
        encoder = load_pretrained(CLIPTextModel, part, variant="fp16", dtype=torch.float32)
    with _reading(folder / "tokenizer") as part:
        tokenizer = CLIPTokenizer.from_pretrained(part, local_files_only=True)
        length = encoder.config.max_position_embeddings
        tokens = tokenizer("", padding="max_length", max_length=length, return_tensors="pt")
        states: Tensor = encoder(tokens.input_ids).last_hidden_state
    return states


@contextmanager
def _reading(part: Path) -> Iterator[Path]:
    try:
        yield part
    except (ModelError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160].rstrip(".")
        raise ModelError(
            f"{part} is damaged, or not part of a video diffusion model ({type(error).__name__}: "
            f"{cause}). Replace it with the published files."
        ) from error
