"""Layers that give their usual answers, with gradients that suit an attack on the picture."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.grad import conv2d_input

_GATE_SHARPNESS = 4


def frozen_conv(inputs: Tensor, weight: Tensor, bias: Tensor, stride: int, dilation: int) -> Tensor:
    """PyTorch keeps a convolution's input even where no weight needs a gradient. This does not."""
    geometry = stride, dilation * (weight.shape[-1] // 2), dilation
    result: Tensor = _InputGradientOnly.apply(inputs, weight, bias, geometry)
    return result


def soft_gradient_relu(inputs: Tensor) -> Tensor:
    """An exact ReLU, in place, whose gradient is a softplus's.

    A large step flips many units, so the exact gradient misleads. This one counts them in.
    """
    result: Tensor = _SoftGate.apply(inputs) if inputs.requires_grad else inputs.relu_()
    return result


class _InputGradientOnly(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, geometry: tuple[int, int, int]
    ) -> Tensor:
        ctx.shape, ctx.weight, ctx.geometry = inputs.shape, weight, geometry
        return functional.conv2d(inputs, weight, bias, *geometry)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return conv2d_input(ctx.shape, ctx.weight, gradient, *ctx.geometry), None, None, None


class _SoftGate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor) -> Tensor:
        spread = inputs[:, :, ::4, ::4].float().std((0, 2, 3), correction=0, keepdim=True) + 1e-4
        gate = (inputs * (_GATE_SHARPNESS / spread).to(inputs.dtype)).sigmoid_()
        # The gates are most of the attack's memory, and need little precision.
        ctx.save_for_backward(gate.bfloat16())
        ctx.mark_dirty(inputs)
        return inputs.relu_()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        gate: Tensor = ctx.saved_tensors[0]
        return gate.to(gradient.dtype, copy=True).mul_(gradient)
