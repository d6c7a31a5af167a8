"""Masks from Segment Anything, prompted with boxes."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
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
from privkit_people.sheets import Crop, Sheet

# Three of the encoder's 14-token windows, so none is padding. The native 1024 costs 3 times more.
SIDE = 672
_BOXES_PER_BATCH = 16

# Sizes of a box's longer side in the model's input.
_SHARP_FROM = 112
_OUTLINED_FROM = 64
_MAX_CLOSE_UPS = 6
# The longer sides of crops from a video. Exact ones are many, and end up 64 pixels high.
_CROPS = (SIDE // 3, SIDE // 2)
_EXACT_CROPS = (SIDE // 4, SIDE // 3)
_TRUNK = (0.5, 0.35)
_MOST_RIM = 0.5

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

    @torch.no_grad()
    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> list[Mask]:
        masks = {box: Mask.filled(box) for box in boxes}
        for window, members in plan_windows(Box(0, 0, pixels.shape[1], pixels.shape[0]), boxes):
            local = [box.moved(-window.left, -window.top) for box in members]
            for box, mask in zip(members, self._outline(pixels[window.slices], local), strict=True):
                masks[box] = Mask(mask.box.moved(window.left, window.top), mask.pixels)
        return [masks[box] for box in boxes]

    def segment_frames(
        self, frames: Iterable[tuple[Pixels, Sequence[Box]]], *, exact: bool
    ) -> Iterator[list[Mask]]:
        """A video's people go through the encoder many at a time."""
        sheet, counts, masks = Sheet(SIDE), deque[int](), list[Mask]()
        for pixels, boxes in frames:
            counts.append(len(boxes))
            for box in boxes:
                crop = Crop.around(box, pixels, _EXACT_CROPS if exact else _CROPS)
                if not sheet.add(crop):
                    masks += self._outline_sheet(sheet, exact=exact)
                    sheet = Sheet(SIDE)
                    sheet.add(crop)
            yield from _whole_frames(masks, counts)
        masks += self._outline_sheet(sheet, exact=exact) if sheet.cells else []
        yield from _whole_frames(masks, counts)

    @torch.no_grad()
    def _outline_sheet(self, sheet: Sheet, *, exact: bool) -> list[Mask]:
        prompts = [crop.prompt(cell) for crop, cell in sheet.cells]
        masks = self._outline(sheet.pixels, prompts, exact=exact)
        return [
            Mask.filled(crop.person)
            if _is_background(mask, prompt)
            else crop.back_in_frame(mask.within(cell))
            for (crop, cell), mask, prompt in zip(sheet.cells, masks, prompts, strict=True)
        ]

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


def _is_background(mask: Mask, box: Box) -> bool:
    """Or the whole box. A body touches little of its box's rim."""
    inside = mask.within(box)
    return bool(
        np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]).mean() > _MOST_RIM
    )


def _whole_frames(masks: list[Mask], counts: deque[int]) -> Iterator[list[Mask]]:
    """Takes from both the frames whose people are all outlined."""
    while counts and counts[0] <= len(masks):
        yield [masks.pop(0) for _ in range(counts.popleft())]


def _longer_side(box: Box) -> int:
    return max(box.width, box.height)


def plan_windows(picture: Box, boxes: Sequence[Box]) -> list[tuple[Box, list[Box]]]:
    """The crops to encode, with the boxes to outline in each. Boxes too small for any are left out.

    People who would be a blur in a large picture get close-ups, the largest of them first.
    """

    def seen_size(box: Box, window: Box) -> float:
        return _longer_side(box) * SIDE / _longer_side(window)

    can_zoom = _longer_side(picture) >= 2 * SIDE
    small = {box for box in boxes if can_zoom and seen_size(box, picture) < _SHARP_FROM}
    windows: list[tuple[Box, list[Box]]] = []
    while small and len(windows) < _MAX_CLOSE_UPS:
        largest = max(small, key=lambda box: (_longer_side(box), box))
        margin = max(SIDE // 2, 2 * _longer_side(largest))
        window = largest.grown(margin).intersection(picture)
        inside = {box for box in small if box.share_inside(window) == 1} | {largest}
        windows.append((window, sorted(inside)))
        small -= inside
    close = {box for _, members in windows for box in members}
    windows.append((picture, sorted(set(boxes) - close)))
    planned = [
        (window, [box for box in members if seen_size(box, window) >= _OUTLINED_FROM])
        for window, members in windows
    ]
    return [(window, members) for window, members in planned if members]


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
