"""An ONNX graph run by PyTorch, so that gradients reach its input."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from privkit._types.errors import ModelError

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class _Step:
    kind: str
    inputs: Sequence[str]
    output: str
    attributes: Attributes


class OnnxNetwork:
    """It knows the layers of small convolutional networks, and refuses a graph with any other."""

    def __init__(self, weights: Path, device: torch.device, dtype: torch.dtype) -> None:
        graph = onnx.load_model_from_string(weights.read_bytes()).graph
        stored = {each.name: each for each in graph.initializer}
        stored |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
        self._steps = _with_silu([_step(n) for n in graph.node if n.op_type != "Constant"])
        if strange := sorted({step.kind for step in self._steps} - _LAYERS.keys()):
            raise ModelError(f"No gradient can be taken through {', '.join(strange)} in {weights}.")
        self._constants = {name: _constant(each, device, dtype) for name, each in stored.items()}
        self._input = next(each.name for each in graph.input if each.name not in stored)
        self.output_names = [each.name for each in graph.output]
        self._device, self._dtype = device, dtype

    def __call__(self, image: Tensor) -> list[Tensor]:
        """The graph's outputs for its one input, as float32 on the CPU."""
        image = image.to(self._device, self._dtype, memory_format=torch.channels_last)
        values = {**self._constants, self._input: image}
        for step in self._steps:
            inputs = [values[name] for name in step.inputs]
            values[step.output] = _LAYERS[step.kind](step.attributes, *inputs)
        return [values[name].float().cpu() for name in self.output_names]


def _step(node: Any) -> _Step:
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    return _Step(node.op_type, [name for name in node.input if name], node.output[0], attributes)


def _constant(stored: Any, device: torch.device, dtype: torch.dtype) -> Tensor:
    tensor = torch.from_numpy(onnx.numpy_helper.to_array(stored).copy())
    if not tensor.is_floating_point():
        return tensor
    layout = torch.channels_last if tensor.ndim == 4 else torch.preserve_format
    return tensor.to(device, dtype, memory_format=layout)


def _with_silu(steps: list[_Step]) -> list[_Step]:
    """Graphs spell it as a sigmoid and a product, which takes three times as long."""
    gated = {step.output: step.inputs[0] for step in steps if step.kind == "Sigmoid"}
    fused = [
        _Step("Silu", step.inputs[:1], step.output, {})
        if step.kind == "Mul" and gated.get(step.inputs[1]) == step.inputs[0]
        else step
        for step in steps
    ]
    was_read, is_read = ({name for s in each for name in s.inputs} for each in (steps, fused))
    return [step for step in fused if step.output in is_read or step.output not in was_read]


def _relu(_: Attributes, inputs: Tensor) -> Tensor:
    """With a smooth gradient, which suits large steps and carries over better to other models."""
    if not (inputs.requires_grad and inputs.ndim == 4):
        return inputs.relu()
    fixed = inputs.detach()
    spread = fixed[:, :, ::2, ::2].std((0, 2, 3), correction=0, keepdim=True) + 1e-4
    return torch.addcmul(fixed.relu(), inputs - fixed, (fixed * (4 / spread)).sigmoid())


def _padding(given: Attributes) -> list[int]:
    pads: list[int] = given.get("pads", [0] * 4)
    if pads[:2] != pads[2:] or given.get("auto_pad", b"NOTSET") != b"NOTSET":
        raise ModelError("No gradient can be taken through a layer with uneven padding.")
    return pads[:2]


def _conv(given: Attributes, image: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    geometry = given.get("strides", 1), _padding(given), given.get("dilations", 1)
    return functional.conv2d(image, weight, bias, *geometry, given.get("group", 1))


def _pooling(pool: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda given, image: pool(
        image, given["kernel_shape"], given.get("strides", 1), _padding(given)
    )


def _batch_norm(given: Attributes, inputs: Tensor, *stored: Tensor) -> Tensor:
    gain, bias, mean, variance = stored
    epsilon = given.get("epsilon", 1e-5)
    return functional.batch_norm(inputs, mean, variance, gain, bias, eps=epsilon)


def _gemm(given: Attributes, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.linear(inputs, weight if given.get("transB") else weight.T, bias)


def _slice(_: Attributes, inputs: Tensor, *bounds: Tensor) -> Tensor:
    where = [slice(None)] * inputs.ndim
    for start, end, axis, *step in zip(*(each.tolist() for each in bounds), strict=True):
        where[axis] = slice(start, min(end, inputs.shape[axis]), *step)
    return inputs[tuple(where)]


def _resize(given: Attributes, image: Tensor, *rest: Tensor) -> Tensor:
    if given.get("mode", b"nearest") != b"nearest":
        raise ModelError("No gradient can be taken through a Resize that interpolates.")
    resized: Tensor = functional.interpolate(image, scale_factor=rest[-1].tolist()[2:])
    return resized


def _pad(_: Attributes, image: Tensor, pads: Tensor) -> Tensor:
    top, left, _batch, _channel, bottom, right = pads.tolist()[2:]
    return functional.pad(image, (left, right, top, bottom))


_LAYERS: dict[str, Callable[..., Tensor]] = {
    "Add": lambda _, first, second: first + second,
    "AveragePool": _pooling(functional.avg_pool2d),
    "BatchNormalization": _batch_norm,
    "Concat": lambda given, *parts: torch.cat(parts, given["axis"]),
    "Conv": _conv,
    "Dropout": lambda _, inputs, *rate: inputs,
    "Flatten": lambda _, inputs: inputs.flatten(1),
    "Gather": lambda given, inputs, index: inputs.select(given.get("axis", 0), int(index)),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda _, image: image.mean((2, 3), keepdim=True),
    "Identity": lambda _, inputs: inputs,
    "MaxPool": _pooling(functional.max_pool2d),
    "Mul": lambda _, first, second: first * second,
    "Pad": _pad,
    "PRelu": lambda _, inputs, slopes: functional.prelu(inputs, slopes.flatten()),
    "Relu": _relu,
    "Reshape": lambda _, inputs, shape: inputs.reshape(shape.tolist()),
    "Resize": _resize,
    # In 16 bits a score near 1 would round to it, and lose its gradient.
    "Sigmoid": lambda _, inputs: inputs.float().sigmoid(),
    "Silu": lambda _, inputs: functional.silu(inputs),
    "Slice": _slice,
    "Softmax": lambda given, inputs: inputs.float().softmax(given.get("axis", -1)),
    "Sub": lambda _, first, second: first - second,
    "Tanh": lambda _, inputs: inputs.tanh(),
    "Transpose": lambda given, inputs: inputs.permute(given["perm"]),
}
