"""GaitBase, DeepGaitV2 and SwinGait. ScoNet is GaitBase with three classes."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.resnet import conv3x3

from privkit_gait.published.blocks import EachFrame, basic_stage, frame_conv, named, p3d_stage
from privkit_gait.published.swin import WINDOW, transformer

_PARTS = 16
_FEATURES = 512
_EMBEDDING = 256


class _Projection(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fc_bin = nn.Parameter(torch.zeros(_PARTS, _FEATURES, _EMBEDDING))

    def forward(self, parts: Tensor) -> Tensor:
        # SwinGait has 15 parts, and leaves the last matrix unused.
        return torch.einsum("nfp,pfe->nep", parts, self.fc_bin[: parts.shape[2]])


class _CosineHead(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fc_bin = nn.Parameter(torch.zeros(_PARTS, _EMBEDDING, classes))
        self.bn1d = nn.BatchNorm1d(_PARTS * _EMBEDDING)

    def forward(self, embeddings: Tensor) -> Tensor:
        centred = self.bn1d(embeddings.flatten(1)).view_as(embeddings)
        directions = functional.normalize(self.fc_bin, dim=1)
        return torch.einsum("nep,pec->ncp", functional.normalize(centred, dim=1), directions)


class Network(nn.Module):
    """From (walks, frames, 64, width) in 0-1 to (walks, 256, parts). A part is a strip of rows."""

    stages: ClassVar[tuple[str, ...]]
    """For each of the four stages, how the keys of its numbered blocks begin."""
    reach = 0
    """A frame's features depend on at most this many frames to either side."""

    def __init__(self, depths: Sequence[int], classes: int) -> None:
        super().__init__()
        self.depths, self.class_count = tuple(depths), classes
        self.FCs = _Projection()
        self.BNNecks = _CosineHead(classes)

    def features(self, walks: Tensor) -> Tensor:
        """(walks, 512, frames, parts, columns)."""
        raise NotImplementedError

    def project(self, peaks: Tensor) -> Tensor:
        """From the features' maximum over time."""
        embeddings: Tensor = self.FCs(peaks.mean(dim=3) + peaks.amax(dim=3))
        return embeddings

    def cosines(self, embeddings: Tensor) -> Tensor:
        """(walks, classes, parts)."""
        cosines: Tensor = self.BNNecks(embeddings)
        return cosines

    def forward(self, walks: Tensor) -> Tensor:
        return self.project(self.features(walks).amax(dim=2))


class GaitBase(Network):
    stages = tuple(f"Backbone.forward_block.layer{number}." for number in (1, 2, 3, 4))

    def __init__(self, depths: Sequence[int], classes: int) -> None:
        super().__init__(depths, classes)
        resnet = named(
            conv1=named(conv=conv3x3(1, 64)),
            bn1=nn.BatchNorm2d(64),
            relu=nn.ReLU(),
            layer1=basic_stage(64, 64, 1, depths[0]),
            layer2=basic_stage(64, 128, 2, depths[1]),
            layer3=basic_stage(128, 256, 2, depths[2]),
            layer4=basic_stage(256, _FEATURES, 1, depths[3]),
        )
        self.Backbone = EachFrame(resnet)

    def features(self, walks: Tensor) -> Tensor:
        features: Tensor = self.Backbone(walks[:, None])
        return features


class _WithP3dStem(Network):
    def __init__(self, depths: Sequence[int], classes: int) -> None:
        super().__init__(depths, classes)
        self.layer0 = frame_conv(1, 64)
        self.layer1 = EachFrame(basic_stage(64, 64, 1, depths[0]))
        self.layer2 = p3d_stage(64, 128, 2, depths[1])

    def stem(self, walks: Tensor) -> Tensor:
        features: Tensor = self.layer2(self.layer1(self.layer0(walks[:, None]).relu()))
        return features


class DeepGaitV2(_WithP3dStem):
    stages = ("layer1.forward_block.", "layer2.", "layer3.", "layer4.")

    def __init__(self, depths: Sequence[int], classes: int) -> None:
        super().__init__(depths, classes)
        self.layer3 = p3d_stage(128, 256, 2, depths[2])
        self.layer4 = p3d_stage(256, _FEATURES, 1, depths[3])
        self.reach = sum(depths[1:])

    def features(self, walks: Tensor) -> Tensor:
        features: Tensor = self.layer4(self.layer3(self.stem(walks)))
        return features


class SwinGait(_WithP3dStem):
    stages = (
        *DeepGaitV2.stages[:2],
        "transformer.layers.0.blocks.",
        "transformer.layers.1.blocks.",
    )

    def __init__(self, depths: Sequence[int], classes: int) -> None:
        super().__init__(depths, classes)
        self.transformer = transformer(depths[2], depths[3])
        # In whole windows, so that a piece of a walk is cut into the same windows as all of it.
        reach = depths[1] + (WINDOW[0] - 1) * sum(depths[2:])
        self.reach = reach + -reach % WINDOW[0]

    def features(self, walks: Tensor) -> Tensor:
        tokens: Tensor = self.transformer(self.stem(walks))
        return tokens.movedim(-1, 1)
