"""The same DETR, rearranged for many passes on a CPU and for gradients that lead somewhere."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.grad import conv2d_input
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

_BATCH_NORM_EPSILON = 1e-5
_GATE_SHARPNESS = 4


class FastDetr(nn.Module):
    """Takes over `model` and changes it."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self._model = model
        body = model.model
        for module in list(body.backbone.modules()):
            _fold_batch_norms(module)
            for name, child in module.named_children():
                if isinstance(child, nn.ReLU):
                    setattr(module, name, _SoftGradientRelu())
                elif isinstance(child, nn.Conv2d):
                    setattr(module, name, _FrozenConv(child))
        body.backbone.to(dtype, memory_format=torch.channels_last)
        body.backbone.model.register_forward_pre_hook(
            lambda _, inputs: inputs[0].to(dtype, memory_format=torch.channels_last)
        )
        # Attention, norms and positions stay in float32, where they are as quick and more exact.
        layers = [*body.encoder.modules(), *body.decoder.modules()]
        for layer in [body.input_projection, *(x for x in layers if isinstance(x, nn.Linear))]:
            layer.to(dtype)
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].to(dtype))
            layer.register_forward_hook(lambda _, inputs, output: output.float())

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Class logits and centred boxes for one image, with a row for each decoder layer."""
        # Not through `auxiliary_loss`, which in transformers also changes the later layers' input.
        body = self._model.model
        layers = body(pixel_values=image, output_hidden_states=True).decoder_hidden_states
        states = torch.cat([body.decoder.layernorm(torch.cat(layers[1:-1])), layers[-1]])
        boxes = self._model.bbox_predictor(states.detach()).sigmoid()
        return self._model.class_labels_classifier(states), boxes


def _fold_batch_norms(parent: nn.Module) -> None:
    for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
        if isinstance(conv, nn.Conv2d) and isinstance(norm, DetrFrozenBatchNorm2d):
            conv.weight, conv.bias = fuse_conv_bn_weights(
                conv.weight,
                conv.bias,
                norm.running_mean,
                norm.running_var,
                _BATCH_NORM_EPSILON,
                norm.weight,
                norm.bias,
            )
            conv.requires_grad_(False)
            setattr(parent, name, nn.Identity())


class _InputGradientOnly(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, conv: nn.Conv2d) -> Tensor:
        ctx.shape, ctx.conv = inputs.shape, conv
        return conv.forward(inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        conv = ctx.conv
        geometry = conv.stride, conv.padding, conv.dilation, conv.groups
        return conv2d_input(ctx.shape, conv.weight, gradient, *geometry), None


class _FrozenConv(nn.Module):
    """PyTorch keeps a convolution's input even where no weight needs a gradient. This does not."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv

    def forward(self, inputs: Tensor) -> Tensor:
        result: Tensor = _InputGradientOnly.apply(inputs, self.conv)
        return result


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


class _SoftGradientRelu(nn.Module):
    """An exact ReLU whose gradient is a softplus's.

    A large step flips many units, so the exact gradient misleads. This one counts them in.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        result: Tensor = _SoftGate.apply(inputs) if inputs.requires_grad else inputs.relu_()
        return result
