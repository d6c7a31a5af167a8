"""The convolutional parts of OpenGait's networks.

Features are (walks, channels, frames, rows, columns). Attributes are named as the checkpoints' keys
demand.
"""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, conv1x1, conv3x3


class EachFrame(nn.Module):
    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.forward_block = layers

    def forward(self, features: Tensor) -> Tensor:
        images: Tensor = self.forward_block(features.transpose(1, 2).flatten(0, 1))
        return torch.unflatten(images, 0, (len(features), -1)).transpose(1, 2)


def named(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def frame_conv(inputs: int, outputs: int, stride: int = 1) -> EachFrame:
    return EachFrame(nn.Sequential(conv3x3(inputs, outputs, stride), nn.BatchNorm2d(outputs)))


def basic_stage(inputs: int, outputs: int, stride: int, depth: int) -> nn.Sequential:
    skip = None
    if (inputs, stride) != (outputs, 1):
        skip = nn.Sequential(conv1x1(inputs, outputs, stride), nn.BatchNorm2d(outputs))
    rest = (BasicBlock(outputs, outputs) for _ in range(depth - 1))
    return nn.Sequential(BasicBlock(inputs, outputs, stride, skip), *rest)


def p3d_stage(inputs: int, outputs: int, stride: int, depth: int) -> nn.Sequential:
    rest = (_P3dBlock(outputs, outputs, 1) for _ in range(depth - 1))
    return nn.Sequential(_P3dBlock(inputs, outputs, stride), *rest)


class _P3dBlock(nn.Module):
    """A residual block with a convolution over three frames between its two over space."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1 = frame_conv(inputs, outputs, stride)
        self.conv2 = frame_conv(outputs, outputs)
        self.shortcut3d = nn.Conv3d(outputs, outputs, (3, 1, 1), padding=(1, 0, 0), bias=False)
        self.sbn = nn.BatchNorm3d(outputs)
        self.downsample = nn.Sequential()
        if (inputs, stride) != (outputs, 1):
            self.downsample.append(nn.Conv3d(inputs, outputs, 1, (1, stride, stride), bias=False))
            self.downsample.append(nn.BatchNorm3d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        spatial = self.conv1(features).relu()
        moving = (spatial + self.sbn(self.shortcut3d(spatial))).relu()
        total: Tensor = self.conv2(moving) + self.downsample(features)
        return total.relu()
