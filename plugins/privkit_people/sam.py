"""Masks from Segment Anything, prompted with boxes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn import functional
from torchvision.transforms.functional import normalize, to_tensor
from transformers import SamModel
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from privkit import Box, Mask, Pixels, Setup, load_pretrained
from privkit_people.close_ups import outline_with_close_ups
from privkit_people.sheets import outline_on_sheets

# Three of the encoder's 14-token windows, so none is padding. The native 1024 costs 3 times more.
SIDE = 672
_BOXES_PER_BATCH = 16

# A box's longer side in the model's input.
_OUTLINED_FROM = 64
_TRUNK = (0.5, 0.35)

# SAM's own cut is at logit 0. Lower takes in the pixels that it is unsure of.
_LOGIT_CUT = -1.0
_MIN_QUALITY = 0.85
_MIN_FILL = 0.2
_BOX_SLACK = 0.05


class Sam:
    def __init__(self, folder: Path, setup: Setup) -> None:
        self._device, self._dtype = setup.device, setup.fast_dtype
        self._model = load_pretrained(SamModel, folder)
        self._change_input_size()
        self._model.to(self._device).vision_encoder.to(self._dtype)

    def _change_input_size(self) -> None:
        encoder, prompts = self._model.vision_encoder, self._model.prompt_encoder
        grid = SIDE // encoder.patch_embed.patch_size[0]
        positions = encoder.pos_embed.permute(0, 3, 1, 2)
        positions = functional.interpolate(positions, grid, mode="bicubic")
        encoder.pos_embed.data = positions.permute(0, 2, 3, 1).contiguous()
        encoder.patch_embed.image_size = (SIDE, SIDE)
        prompts.input_image_size, prompts.image_embedding_size = SIDE, (grid, grid)
        self._model.config.prompt_encoder_config.image_embedding_size = grid

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> list[Mask]:
        return outline_with_close_ups(self._outline, pixels, boxes, SIDE, _OUTLINED_FROM)

    def segment_frames(
        self, frames: Iterable[tuple[Pixels, Sequence[Box]]], *, exact: bool
    ) -> Iterator[list[Mask]]:
        return outline_on_sheets(partial(self._outline, exact=exact), frames)

    @torch.no_grad()
    def _outline(self, pixels: Pixels, boxes: list[Box], *, exact: bool = False) -> Iterator[Mask]:
        bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        scale = SIDE / _longer_side(bounds)
        embedding = self._embed(pixels, scale)
        for start in range(0, len(boxes), _BOXES_PER_BATCH):
            batch = boxes[start : start + _BOXES_PER_BATCH]
            prompts = torch.tensor([batch], dtype=torch.float32, device=self._device) * scale
            hints = {"input_points": _trunks(prompts)} if exact else {}
            output = self._model(image_embeddings=embedding, input_boxes=prompts, **hints)
            logits, qualities = output.pred_masks[0].cpu().numpy(), output.iou_scores[0].cpu()
            for box, guesses, quality in zip(batch, logits, qualities, strict=True):
                if exact:
                    yield _cut(box, bounds, guesses[quality.argmax()], 0)
                else:
                    yield cautious_mask(box, bounds, guesses, float(quality.max()))

    def _embed(self, pixels: Pixels, scale: float) -> torch.Tensor:
        height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
        resized = Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR)
        image = normalize(to_tensor(resized), IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        image = functional.pad(image, (0, SIDE - width, 0, SIDE - height))
        embedding: torch.Tensor = self._model.get_image_embeddings(
            image[None].to(self._device, self._dtype)
        )
        return embedding.float()


def _trunks(boxes: torch.Tensor) -> torch.Tensor:
    """Given a loose box alone, SAM often outlines the background."""
    return torch.lerp(boxes[..., None, :2], boxes[..., None, 2:], boxes.new_tensor(_TRUNK))


def _longer_side(box: Box) -> int:
    return max(box.width, box.height)


def cautious_mask(box: Box, bounds: Box, guesses: NDArray[np.float32], quality: float) -> Mask:
    """The union of SAM's guesses near the box, or the whole box if SAM seems to have failed."""
    if quality < _MIN_QUALITY:
        return Mask.filled(box)
    mask = _cut(box, bounds, guesses.max(0), _LOGIT_CUT)
    return mask if mask.area >= _MIN_FILL * box.area else Mask.filled(box)


def _cut(box: Box, bounds: Box, guess: NDArray[np.float32], level: float) -> Mask:
    near = box.grown(round(_BOX_SLACK * _longer_side(box))).intersection(bounds)
    step = guess.shape[-1] / _longer_side(bounds)
    to_grid = np.array(
        [[step, 0, (near.left + 0.5) * step - 0.5], [0, step, (near.top + 0.5) * step - 0.5]]
    )
    logits = cv2.warpAffine(
        guess,
        to_grid,
        (near.width, near.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Mask(near, logits > level)
