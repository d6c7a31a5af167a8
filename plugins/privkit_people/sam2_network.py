"""SAM 2.1 tiny for still pictures, on torch alone.

Importing transformers takes several times longer than outlining a photo, and its model takes one
square size only. A test holds this one to the same results.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as ops

from privkit_people.weights import Weights, normalized

STRIDE = 32
"""A picture's sides must be multiples of this."""

# For each block of the encoder: its attention heads, and its window's side, or 0 for no window.
_HEADS = (1, 2, 2, 4, 4, 4, 4, 4, 4, 4, 8, 8)
_WINDOWS = (8, 8, 4, 4, 14, 0, 14, 0, 14, 0, 14, 7)
_STAGE_ENDS = (0, 2, 9, 11)
_DECODER_HEADS, _DECODER_LAYERS, _GUESSES = 8, 2, 4


@dataclass(frozen=True)
class Features:
    """A picture at a 4th, an 8th and a 16th of its size, with the channels last."""

    fine: Tensor
    middle: Tensor
    coarse: Tensor


class _Layers:
    """The weights under one name in the file, and the layers that they make."""

    def __init__(self, weights: Weights, prefix: str = "") -> None:
        self._weights, self._prefix = weights, prefix

    def __truediv__(self, name: str | int) -> "_Layers":
        return _Layers(self._weights, f"{self._prefix}{name}.")

    def __getitem__(self, name: str) -> Tensor:
        return self._weights.get(self._prefix + name)

    def has(self, layer: str) -> bool:
        return f"{self._prefix}{layer}.weight" in self._weights

    def linear(self, name: str, values: Tensor) -> Tensor:
        is_encoder = self._prefix.startswith("vision_encoder")
        return self._weights.linear(self._prefix + name, values, exact=not is_encoder)

    def norm(self, name: str, values: Tensor, epsilon: float = 1e-5) -> Tensor:
        return self._weights.norm(self._prefix + name, values, epsilon)

    def perceptron(self, values: Tensor) -> Tensor:
        values = self.linear("proj_in", values).relu()
        if self.has("layers.0"):
            values = self.linear("layers.0", values).relu()
        return self.linear("proj_out", values)

    def attention(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        parts = map(self.linear, ("q_proj", "k_proj", "v_proj"), (query, key, value))
        return self.linear("o_proj", _attend(_DECODER_HEADS, *parts))

    def doubled(self, name: str, grid: Tensor) -> Tensor:
        kernel, shift = self[f"{name}.weight"], self[f"{name}.bias"]
        return ops.conv_transpose2d(grid.movedim(-1, 1), kernel, shift, stride=2).movedim(1, -1)


class Sam2Network:
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        self._device, self._weights = device, _Layers(Weights(folder, device, dtype))

    @torch.inference_mode()
    def encode(self, image: Tensor) -> Features:
        """`image` is RGB in 0-1, with shape (1, 3, height, width)."""
        backbone, neck = (self._weights / f"vision_encoder.{part}" for part in ("backbone", "neck"))
        image = normalized(image.to(self._device))
        patches = backbone / "patch_embed.projection"
        grid = ops.conv2d(image, patches["weight"], patches["bias"], stride=4, padding=3)
        height, width = grid.shape[2:]
        places = ops.interpolate(backbone["pos_embed"], (height, width), mode="bicubic")
        places = places + backbone["pos_embed_window"].tile(height // 8, width // 8)
        grid, stages = (grid + places).movedim(1, -1), list[Tensor]()
        for index, (heads, window) in enumerate(zip(_HEADS, _WINDOWS, strict=True)):
            grid = _encoder_block(backbone / "blocks" / index, grid, heads, window)
            if index in _STAGE_ENDS:
                stages.append(neck.linear(f"convs.{3 - len(stages)}", grid))
        fine, middle, coarse, coarsest = stages
        coarse = coarse + coarsest.repeat_interleave(2, 1).repeat_interleave(2, 2)
        decoder = self._weights / "mask_decoder"
        return Features(
            decoder.linear("conv_s0", fine),
            decoder.linear("conv_s1", middle),
            coarse + self._weights["no_memory_embedding"],
        )

    @torch.inference_mode()
    def decode(self, features: Features, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Four guesses for each box, as logits at a 4th of the size, and the IoU expected of each.

        `boxes` are in the picture's pixels. The first guess is the one meant for a box.
        """
        decoder, prompts = self._weights / "mask_decoder", self._weights / "prompt_encoder"
        height, width = features.coarse.shape[1:3]
        cells = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(1)
        places = self._place_codes((cells + 0.5) / torch.tensor([width, height]))
        corners = (boxes.view(-1, 2, 2) + 0.5) / torch.tensor([16 * width, 16 * height])
        asked = [
            decoder[f"{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")
        ]
        asked += [self._place_codes(corners) + prompts["point_embed.weight"][2:]]
        asked += [prompts["not_a_point_embed.weight"]]
        tokens = torch.cat([each.expand(len(boxes), -1, -1) for each in asked], dim=1)
        image = features.coarse.flatten(1, 2) + prompts["no_mask_embed.weight"]
        tokens, image = _exchange(decoder / "transformer", tokens, image, places)

        grid = decoder.doubled("upscale_conv1", image.unflatten(1, (height, width)))
        grid = ops.gelu(decoder.norm("upscale_layer_norm", grid + features.middle, 1e-6))
        grid = ops.gelu(decoder.doubled("upscale_conv2", grid) + features.fine)
        makers = decoder / "output_hypernetworks_mlps"
        filters = [(makers / n).perceptron(tokens[:, 2 + n]) for n in range(_GUESSES)]
        logits = torch.einsum("bgc,bhwc->bghw", torch.stack(filters, dim=1), grid)
        quality = (decoder / "iou_prediction_head").perceptron(tokens[:, 1]).sigmoid()
        return logits.cpu(), quality.cpu()

    def _place_codes(self, fractions: Tensor) -> Tensor:
        waves = self._weights["shared_image_embedding.positional_embedding"]
        angles = 2 * math.pi * (2 * fractions.to(self._device) - 1) @ waves
        return torch.cat([angles.sin(), angles.cos()], dim=-1)


def _attend(heads: int, *query_key_value: Tensor) -> Tensor:
    query, key, value = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in query_key_value)
    return ops.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


def _halved(grid: Tensor) -> Tensor:
    return ops.max_pool2d(grid.movedim(-1, 1), 2).movedim(1, -1)


def _encoder_block(block: _Layers, grid: Tensor, heads: int, window: int) -> Tensor:
    """A block with a projection starts a stage, and halves the grid."""
    normed, halves = block.norm("layer_norm1", grid, 1e-6), block.has("proj")
    height, width = grid.shape[1:3]
    tall, wide = (window, window) if window else (height, width)
    # Padding after the projection gives the same values for less work.
    bias = block["attn.qkv.bias"]
    projected = block.linear("attn.qkv", normed).sub_(bias)
    padded = ops.pad(projected, (0, 0, 0, -width % wide, 0, -height % tall)).add_(bias)[0]
    windows = padded.unflatten(1, (-1, wide)).unflatten(0, (-1, tall)).transpose(1, 2)
    query, key, value = windows.flatten(0, 1).chunk(3, dim=-1)
    if halves:
        query, grid = _halved(query), _halved(block.linear("proj", normed))
    mixed = _attend(heads, *(each.flatten(1, 2) for each in (query, key, value)))
    mixed = mixed.reshape(*windows.shape[:2], *query.shape[1:]).transpose(1, 2)
    mixed = mixed.flatten(2, 3).flatten(0, 1)[None, : grid.shape[1], : grid.shape[2]]
    grid = grid + block.linear("attn.proj", mixed)
    hidden = ops.gelu(block.linear("mlp.proj_in", block.norm("layer_norm2", grid, 1e-6)))
    return grid + block.linear("mlp.proj_out", hidden)


def _exchange(
    transformer: _Layers, asked: Tensor, image: Tensor, places: Tensor
) -> tuple[Tensor, Tensor]:
    """The prompts' tokens and the image attend to each other in turn."""
    tokens, image = asked, image.expand(len(asked), -1, -1)
    for index in range(_DECODER_LAYERS):
        layer = transformer / "layers" / index
        placed = tokens + asked if index else tokens
        mixed = (layer / "self_attn").attention(placed, placed, tokens)
        tokens = layer.norm("layer_norm1", tokens + mixed if index else mixed)
        seen = (layer / "cross_attn_token_to_image").attention(
            tokens + asked, image + places, image
        )
        tokens = layer.norm("layer_norm2", tokens + seen)
        tokens = layer.norm("layer_norm3", tokens + (layer / "mlp").perceptron(tokens))
        told = (layer / "cross_attn_image_to_token").attention(
            image + places, tokens + asked, tokens
        )
        image = layer.norm("layer_norm4", image + told)
    last = transformer / "final_attn_token_to_image"
    seen = last.attention(tokens + asked, image + places, image)
    return transformer.norm("layer_norm_final_attn", tokens + seen), image
