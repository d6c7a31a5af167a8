"""Deterministic DDIM between frames and an intermediate latent (equations 3 and 4)."""

from typing import Any

from diffusers import DDIMInverseScheduler, DDIMScheduler
from torch import Tensor

from privkit_gait.options import GaitOptions
from privkit_gait.roles import Prior


class Ddim:
    """With the method `vae` it takes no steps, and the latent is the VAE's own.

    Only the paper's recipe takes gradients through the U-Net. They cost over a third of the time,
    and gained nothing.
    """

    def __init__(self, prior: Prior, options: GaitOptions, width: int) -> None:
        self._prior, self._width = prior, width
        self._is_exact = options.recipe == "paper"
        self._up = DDIMInverseScheduler.from_config(dict(prior.schedule))
        self._down = DDIMScheduler.from_config(dict(prior.schedule))
        for scheduler in (self._up, self._down):
            scheduler.set_timesteps(options.ddim_steps)
        depth = options.depth if options.method == "diffusion" else 0
        self._timesteps: list[int] = self._up.timesteps[:depth].tolist()

    def invert(self, frames: Tensor) -> Tensor:
        return self._walk(self._up, self._prior.encode(frames), self._timesteps)

    def generate(self, latents: Tensor) -> Tensor:
        denoised = self._walk(self._down, latents, self._timesteps[::-1])
        return self._prior.decode(denoised, self._width)

    def _walk(self, scheduler: Any, latents: Tensor, timesteps: list[int]) -> Tensor:
        for timestep in timesteps:
            noise = self._prior.noise(latents if self._is_exact else latents.detach(), timestep)
            latents = scheduler.step(noise, timestep, latents).prev_sample
        return latents
