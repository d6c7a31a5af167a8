"""Building blocks that several networks share."""

import torch
from torch import Tensor, nn


class Conv(nn.Sequential):
    """A convolution with batch normalization, which `freeze` folds into it."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs))


def conv_relu(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(Conv(inputs, outputs, size, stride), nn.ReLU(inplace=True))


def as_images(frames: Tensor, like: Tensor) -> Tensor:
    """Channels last, where CPU convolutions are quickest."""
    return frames.to(like.dtype).contiguous(memory_format=torch.channels_last)


def freeze(network: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Ready a network for use. Gradients still flow to its input."""
    network.eval()
    for block in network.modules():
        if isinstance(block, Conv) and len(block) == 2:
            block[0] = nn.utils.fuse_conv_bn_eval(block[0], block.pop(1))  # type: ignore[type-var,arg-type]
    network.requires_grad_(False).to(device)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
