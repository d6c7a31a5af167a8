"""Gait recognizers. Each maps (walks, frames, 64, 44) in 0-1 to unit vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from privkit_gait.networks.layers import Conv, as_images, conv_relu
from privkit_gait.silhouettes.alignment import HEIGHT, WIDTH

_STRIPS = 16
_STRIP_SIZE = 32
EMBEDDING_SIZE = _STRIPS * _STRIP_SIZE


class StripNetwork(nn.Module):
    """Features of each frame, pooled over time, then an embedding for each horizontal strip."""

    snippet = 1
    """How many consecutive frames it reads at once."""
    training_snippets = 5

    def __init__(self, each_frame: nn.Module, channels: int) -> None:
        super().__init__()
        self.each_frame = each_frame
        self.norm = nn.BatchNorm1d(_STRIPS * channels)
        self.heads = nn.Parameter(torch.randn(_STRIPS, channels, _STRIP_SIZE) / channels**0.5)

    def over_time(self, features: Tensor) -> Tensor:
        """From (walks, frames, height, width, channels)."""
        return features.max(dim=1).values

    def strips(self, walks: Tensor) -> Tensor:
        if spare := -walks.shape[1] % self.snippet:
            walks = torch.cat([walks, walks[:, [-1] * spare]], dim=1)
        images = walks.reshape(-1, self.snippet, HEIGHT, WIDTH)
        features = self.each_frame(as_images(images, next(self.each_frame.parameters())))
        pooled = self.over_time(features.permute(0, 2, 3, 1).unflatten(0, (len(walks), -1))).float()
        rows = pooled.max(dim=2).values + pooled.mean(dim=2)
        rows = self.norm(rows.flatten(1)).view_as(rows)
        return functional.normalize(torch.einsum("nsc,sce->nse", rows, self.heads).float(), dim=2)

    def forward(self, walks: Tensor) -> Tensor:
        return functional.normalize(self.strips(walks).flatten(1))


class _ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.path = nn.Sequential(conv_relu(inputs, outputs, 3, stride), Conv(outputs, outputs))
        self.skip = Conv(inputs, outputs, 1, stride)

    def forward(self, images: Tensor) -> Tensor:
        return torch.relu(self.path(images) + self.skip(images))


class Residual(StripNetwork):
    """A narrow ResNet on each frame, and the maximum over time, as in GaitBase."""

    def __init__(self) -> None:
        blocks = conv_relu(1, 16, 6, 2), _ResidualBlock(16, 32, 2), _ResidualBlock(32, 64, 1)
        super().__init__(nn.Sequential(*blocks), 64)


class Pooled(StripNetwork):
    """Shallow on each frame, and deep on the mean and maximum over time."""

    training_snippets = 7

    def __init__(self) -> None:
        super().__init__(nn.Sequential(conv_relu(1, 16, 4, 2), conv_relu(16, 32, 4, 2)), 96)
        self.whole = nn.Sequential(conv_relu(64, 64), conv_relu(64, 64), conv_relu(64, 96))

    def over_time(self, features: Tensor) -> Tensor:
        both = torch.cat([features.mean(dim=1), features.max(dim=1).values], dim=3)
        return self.whole(both.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)  # type: ignore[no-any-return]


class Motion(StripNetwork):
    """A plain network whose first layer spans three frames, and the mean over time."""

    snippet = 3
    training_snippets = 4

    def __init__(self) -> None:
        layers = conv_relu(3, 32, 6, 2), conv_relu(32, 48, 3, 2), conv_relu(48, 64)
        super().__init__(nn.Sequential(*layers, conv_relu(64, 96)), 96)

    def over_time(self, features: Tensor) -> Tensor:
        return features.mean(dim=1)


class _RowMoments(nn.Module):
    """From (clips, frames, rows, columns) to (clips, 5, rows, frames)."""

    def forward(self, clips: Tensor) -> Tensor:
        columns = torch.linspace(-2, 2, WIDTH, device=clips.device, dtype=clips.dtype)
        powers = torch.stack(
            [columns**0, columns, columns**2, columns.abs(), columns * columns.abs()]
        )
        return (clips @ powers.T / 10).permute(0, 3, 2, 1)


class Profile(StripNetwork):
    """It sees no picture: only how wide each row is and where it lies, over seven frames."""

    snippet = 7
    training_snippets = 2

    def __init__(self) -> None:
        layers = conv_relu(5, 32), conv_relu(32, 48, 3, 2), conv_relu(48, 64, 3, 2)
        super().__init__(nn.Sequential(_RowMoments(), *layers, conv_relu(64, 96)), 96)

    def over_time(self, features: Tensor) -> Tensor:
        return features.mean(dim=1)


class GeiProjection(nn.Module):
    """A linear map of the gait energy image, the mean of a walk's frames."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(HEIGHT * WIDTH, outputs)

    def scores(self, walks: Tensor) -> Tensor:
        return self.linear(walks.float().mean(dim=1).flatten(1))  # type: ignore[no-any-return]

    def forward(self, walks: Tensor) -> Tensor:
        return functional.normalize(self.scores(walks))
