"""DETR's layers. A test holds them to the answers of transformers."""

import math
from itertools import count, takewhile

import torch
from torch import Tensor
from torch.nn import functional

from privkit import ModelError
from privkit_people.gradients import frozen_conv, soft_gradient_relu
from privkit_people.weights import Weights, attention, normalized

_RESNET = "model.backbone.conv_encoder.model"
_BATCH_NORM_EPSILON = 1e-5
_LONGEST_WAVE = 10_000


class DetrNetwork:
    def __init__(self, weights: Weights) -> None:
        self._weights, self._config = weights, weights.config
        kinds = self._config["position_embedding_type"], self._config["activation_function"]
        if kinds != ("sine", "relu"):
            raise ModelError("This DETR is of another kind than facebook/detr-resnet-50.")
        self._convolutions: dict[str, tuple[Tensor, Tensor]] = {}

    def __call__(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Class logits and box corners for one image, with a row for each decoder layer."""
        features = self._backbone(normalized(image))[0]
        rows, columns = features.shape[1:]
        places = _places(rows, columns, self._config["d_model"]).to(image.device)
        tokens = self._weights.linear("model.input_projection", features.flatten(1).T)
        states = self._decoded(self._encoded(tokens, places), places)
        return self._weights.linear("class_labels_classifier", states, exact=True), self._boxes(
            states.detach()
        )

    def _backbone(self, image: Tensor) -> Tensor:
        image = image.to(self._weights.dtype, memory_format=torch.channels_last)
        stem = soft_gradient_relu(self._conv(f"{_RESNET}.conv1", f"{_RESNET}.bn1", image, 2))
        features = functional.max_pool2d(stem, 3, 2, 1)
        for stage in (1, 2, 3, 4):
            first = f"{_RESNET}.layer{stage}.0"
            is_dilated = stage == 4 and self._config["dilation"]
            shortcut = f"{first}.downsample.0", f"{first}.downsample.1"
            stride = 1 if stage == 1 or is_dilated else 2
            features = self._block(
                first, features, self._conv(*shortcut, features, stride), stride, 1
            )
            later = (f"{_RESNET}.layer{stage}.{index}" for index in count(1))
            for name in takewhile(lambda each: f"{each}.conv1.weight" in self._weights, later):
                features = self._block(name, features, features, 1, 1 + is_dilated)
        return features

    def _block(
        self, name: str, inputs: Tensor, shortcut: Tensor, stride: int, dilation: int
    ) -> Tensor:
        narrow = soft_gradient_relu(self._conv(f"{name}.conv1", f"{name}.bn1", inputs))
        narrow = self._conv(f"{name}.conv2", f"{name}.bn2", narrow, stride, dilation)
        wide = self._conv(f"{name}.conv3", f"{name}.bn3", soft_gradient_relu(narrow))
        return soft_gradient_relu(wide.add_(shortcut))

    def _conv(
        self, name: str, norm: str, inputs: Tensor, stride: int = 1, dilation: int = 1
    ) -> Tensor:
        """With its batch norm folded in."""
        if name not in self._convolutions:
            read, dtype = self._weights.read, self._weights.dtype
            spread = (read(f"{norm}.running_var") + _BATCH_NORM_EPSILON).sqrt()
            gain = read(f"{norm}.weight") / spread
            weight = read(f"{name}.weight") * gain[:, None, None, None]
            bias = read(f"{norm}.bias") - read(f"{norm}.running_mean") * gain
            weight = weight.to(dtype).contiguous(memory_format=torch.channels_last)
            self._convolutions[name] = weight, bias.to(dtype)
        return frozen_conv(inputs, *self._convolutions[name], stride, dilation)

    def _encoded(self, tokens: Tensor, places: Tensor) -> Tensor:
        heads = self._config["encoder_attention_heads"]
        for index in range(self._config["encoder_layers"]):
            name = f"model.encoder.layers.{index}"
            tokens = self._attend(f"{name}.self_attn", tokens, places, tokens, places, heads)
            tokens = self._feed_forward(name, tokens)
        return tokens

    def _decoded(self, tokens: Tensor, places: Tensor) -> Tensor:
        heads = self._config["decoder_attention_heads"]
        queries = self._weights.get("model.query_position_embeddings.weight")
        states = [torch.zeros_like(queries)]
        for index in range(self._config["decoder_layers"]):
            name, state = f"model.decoder.layers.{index}", states[-1]
            state = self._attend(f"{name}.self_attn", state, queries, state, queries, heads)
            state = self._attend(f"{name}.encoder_attn", state, queries, tokens, places, heads)
            states.append(self._feed_forward(name, state))
        return self._weights.norm("model.decoder.layernorm", torch.stack(states[1:]))

    def _attend(
        self, name: str, own: Tensor, own_places: Tensor, seen: Tensor, places: Tensor, heads: int
    ) -> Tensor:
        linear = self._weights.linear
        queries = linear(f"{name}.q_proj", own + own_places)
        keys, values = linear(f"{name}.k_proj", seen + places), linear(f"{name}.v_proj", seen)
        change = linear(f"{name}.out_proj", attention(queries, keys, values, heads))
        return self._weights.norm(f"{name}_layer_norm", own + change)

    def _feed_forward(self, name: str, inputs: Tensor) -> Tensor:
        linear = self._weights.linear
        change = linear(f"{name}.fc2", linear(f"{name}.fc1", inputs).relu())
        return self._weights.norm(f"{name}.final_layer_norm", inputs + change)

    def _boxes(self, states: Tensor) -> Tensor:
        for index in (0, 1):
            states = self._weights.linear(f"bbox_predictor.layers.{index}", states, exact=True)
            states = states.relu()
        centred = self._weights.linear("bbox_predictor.layers.2", states, exact=True).sigmoid()
        centres, sizes = centred.chunk(2, dim=-1)
        return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1)


def _places(rows: int, columns: int, channels: int) -> Tensor:
    """Each cell's row and column, as the sines and cosines of ever longer waves."""
    lengths = _LONGEST_WAVE ** (torch.arange(0, channels // 2, 2) / (channels // 2))

    def waves(cells: int) -> Tensor:
        angles = torch.arange(1, cells + 1)[:, None] / cells * math.tau / lengths
        return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

    down, across = waves(rows).repeat_interleave(columns, dim=0), waves(columns).repeat(rows, 1)
    return torch.cat([down, across], dim=1)
