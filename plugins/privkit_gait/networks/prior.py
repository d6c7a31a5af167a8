"""The silhouette VAE, and the video U-Net that predicts noise in its latents."""

from torch import Tensor, nn
from torch.nn import functional

from privkit_gait.networks.layers import as_images

LATENT_CHANNELS = 4
SCHEDULE = {
    "beta_start": 0.00085,
    "beta_end": 0.012,
    "beta_schedule": "scaled_linear",
    "clip_sample": False,
    "timestep_spacing": "trailing",
}
LAST_TRAINED_TIMESTEP = 400


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1)


class Vae(nn.Module):
    """Frame by frame, at a quarter of the size.

    It decodes to 0.5 on the outline, rising inwards and falling outwards. A step in its place
    would give the optimizer no slope to move the outline along.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            *(nn.PixelUnshuffle(4), _conv(16, 48), nn.SiLU(), _conv(48, 48), nn.SiLU()),
            _conv(48, 2 * LATENT_CHANNELS),
        )
        self.decoder = nn.Sequential(
            *(_conv(LATENT_CHANNELS, 32), nn.SiLU(), _conv(32, 32), nn.SiLU()),
            *(_conv(32, 32), nn.SiLU(), _conv(32, 16), nn.PixelShuffle(4)),
        )

    def posterior(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Its mean and log variance."""
        images = as_images(frames[:, None], next(self.parameters()))
        mean, log_variance = self.encoder(images).float().chunk(2, dim=1)
        return mean, log_variance - 4

    def decode(self, latents: Tensor) -> Tensor:
        images: Tensor = self.decoder(as_images(latents, next(self.parameters())))
        return images[:, 0].float() + 0.5


class VideoPrior(nn.Module):
    """One file holds both, since a U-Net is of no use with another VAE's latents."""

    def __init__(self) -> None:
        super().__init__()
        self.vae = Vae()
        self.unet = VideoUNet()


class _Block(nn.Module):
    """A residual block that convolves over space, and then over time."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.level = nn.Linear(32, channels)
        self.space = _conv(channels, channels)
        self.time = nn.Conv2d(channels, channels, (3, 1), padding=(1, 0))

    def forward(self, images: Tensor, level: Tensor) -> Tensor:
        frames, channels, height, width = images.shape
        clips = len(level)
        spatial = self.space(functional.silu(images)).permute(0, 2, 3, 1)
        # Time takes the place of the rows, and all pixels that of the columns.
        rows = spatial.reshape(clips, frames // clips, height * width, channels).permute(0, 3, 1, 2)
        rows = rows + self.level(level).to(rows.dtype)[..., None, None]
        mixed: Tensor = self.time(functional.silu(rows)).permute(0, 2, 3, 1)
        return images + mixed.reshape(frames, height, width, channels).permute(0, 3, 1, 2)


class VideoUNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.levels = nn.Sequential(nn.Linear(1, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU())
        self.enter, self.leave = _conv(LATENT_CHANNELS, 32), _conv(32, LATENT_CHANNELS)
        self.down, self.up = _conv(32, 64, stride=2), nn.Conv2d(64, 32, 1)
        self.blocks = nn.ModuleList(map(_Block, (32, 64, 64, 32)))

    def forward(self, latents: Tensor, timesteps: Tensor) -> Tensor:
        """`latents` has shape (clips, frames, channels, height, width)."""
        level = self.levels(timesteps[:, None].float().log1p() - 4)
        first, second, third, last = self.blocks
        fine = first(self.enter(as_images(latents.flatten(0, 1), self.enter.weight)), level)
        coarse = self.up(third(second(self.down(fine), level), level))
        fine = last(fine + functional.interpolate(coarse, fine.shape[2:]), level)
        noise: Tensor = self.leave(functional.silu(fine))
        return noise.float().reshape(latents.shape)
