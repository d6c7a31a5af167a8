"""Teaching the VAE and the U-Net what silhouettes and walks look like."""

from collections.abc import Sequence

import numpy as np
import torch
from diffusers import DDIMScheduler
from torch import Tensor
from torch.nn import functional

from privkit_gait.networks.prior import LAST_TRAINED_TIMESTEP, SCHEDULE, Vae, VideoUNet
from privkit_gait.silhouettes.depth import REACH, depth_of
from privkit_gait.training.corpus import Walk
from privkit_gait.training.loop import Run, fit

_FRAMES_IN_BATCH = 32
_CLIPS_IN_BATCH = 6
_CLIP_LENGTH = 8


def train_vae(vae: Vae, corpus: Sequence[Walk], run: Run) -> None:
    def loss_of(rng: np.random.Generator) -> Tensor:
        walks = [corpus[index] for index in rng.integers(len(corpus), size=_FRAMES_IN_BATCH)]
        masks = np.concatenate([walk.frames(rng.integers(len(walk), size=1)) for walk in walks])
        frames = torch.from_numpy(masks).to(run.device).float()
        depth = torch.from_numpy(depth_of(masks)).to(run.device)
        mean, log_variance = vae.posterior(frames)
        latents = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        decoded = (vae.decode(latents) - 0.5) * 2 * REACH
        outline = functional.binary_cross_entropy_with_logits(4 * decoded, frames)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).mean() / 2
        return functional.mse_loss(decoded, depth) + 4 * outline + 0.02 * divergence

    fit(vae, loss_of, run, rate=4e-3)


def train_unet(unet: VideoUNet, vae: Vae, corpus: Sequence[Walk], run: Run) -> None:
    scheduler = DDIMScheduler(**SCHEDULE)
    vae.to(run.device)

    def loss_of(rng: np.random.Generator) -> Tensor:
        clips = []
        for index in rng.integers(len(corpus), size=_CLIPS_IN_BATCH):
            # The optimizer shows it every frame, or every second or third.
            walk, frames = corpus[index], np.arange(_CLIP_LENGTH) * rng.integers(1, 4)
            start = rng.integers(max(1, len(walk) - frames[-1]))
            clips.append(walk.frames((start + frames) % len(walk)))
        with torch.no_grad():
            mean, _ = vae.posterior(torch.from_numpy(np.concatenate(clips)).to(run.device))
        latents = mean.unflatten(0, (_CLIPS_IN_BATCH, _CLIP_LENGTH))
        noise = torch.randn_like(latents)
        timesteps = torch.randint(LAST_TRAINED_TIMESTEP, (len(latents),), device=run.device)
        noisy = scheduler.add_noise(latents, noise, timesteps)
        return functional.mse_loss(unet(noisy, timesteps), noise)

    fit(unet, loss_of, run, rate=4e-3)
