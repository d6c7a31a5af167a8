"""SwinGait's transformer. Its tokens are (walks, frames, rows, columns, channels)."""

from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.video.swin_transformer import ShiftedWindowAttention3d

from privkit_gait.published.blocks import named

WINDOW = (3, 3, 5)
_SHIFT = (1, 1, 2)
_HEAD_WIDTH = 16
_FRAME_SIZE = (30, 20)


class _Block(nn.Module):
    def __init__(self, width: int, *, shifted: bool) -> None:
        super().__init__()
        shift = list(_SHIFT) if shifted else [0, 0, 0]
        self.norm1 = nn.LayerNorm(width)
        self.attn = ShiftedWindowAttention3d(width, list(WINDOW), shift, width // _HEAD_WIDTH)
        self.norm2 = nn.LayerNorm(width)
        self.mlp = named(
            fc1=nn.Linear(width, 4 * width), gelu=nn.GELU(), fc2=nn.Linear(4 * width, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attn(self.norm1(tokens))
        change: Tensor = self.mlp(self.norm2(tokens))
        return tokens + change


def _blocks(width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(*(_Block(width, shifted=number % 2 == 1) for number in range(depth)))


class _Patches(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.proj = nn.Conv3d(128, 256, (1, 2, 2), (1, 2, 2))
        self.norm = nn.LayerNorm(256)

    def forward(self, features: Tensor) -> Tensor:
        images = features.transpose(1, 2).flatten(0, 1)
        images = functional.interpolate(images, _FRAME_SIZE, mode="bilinear", align_corners=True)
        resized = images.unflatten(0, (len(features), -1)).transpose(1, 2)
        tokens: Tensor = self.norm(self.proj(resized).movedim(1, -1))
        return tokens


def transformer(first_depth: int, second_depth: int) -> nn.Sequential:
    """From convolutional features to tokens, on a grid of 15 rows and 10 columns."""
    widen = nn.Sequential(nn.LayerNorm(256), nn.Linear(256, 512, bias=False))
    stages = nn.Sequential(
        named(blocks=_blocks(256, first_depth), downsample=widen),
        named(blocks=_blocks(512, second_depth)),
    )
    return named(patch_embed=_Patches(), layers=stages, norm=nn.LayerNorm(512))
