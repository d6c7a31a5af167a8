"""YOLOv8-seg as the person finder and segmenter of the paper's pipeline."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from privkit import Box, Mask, ModelError, Pixels, Setup, Sighting
from privkit_people import carried, search
from privkit_people.yolo import INPUT_SIDE, PERSON, STRIDE, load_yolo, predict

_THRESHOLD = 0.25
_SAME_PERSON_IOU = 0.5
# Masks come back at the picture's size, one for each find, which a large photo cannot afford.
_LARGEST_SIDE = 2 * INPUT_SIDE


class YoloSeg:
    """It looks once, at the whole picture, as the paper does."""

    video_interval = 0.5

    def __init__(self, weights: Path, setup: Setup) -> None:
        self._device = setup.device
        self._model = load_yolo(weights)
        if self._model.task != "segment":
            raise ModelError(f"{weights} makes no masks. It has to be a YOLO -seg model.")
        things = [index for index, name in self._model.names.items() if name in carried.CLASSES]
        self._classes = [PERSON, *things]

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return self._look(pixels, 1, _THRESHOLD)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.sweep(self._look, pixels)

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> Sequence[Mask]:
        """YOLO takes no prompts, so a box in which it sees nobody is covered whole."""
        finds = self.find(pixels)
        best = [max(finds, key=lambda find: find.box.iou(box), default=None) for box in boxes]
        return [
            find.region if find and find.box.iou(box) >= _SAME_PERSON_IOU else Mask.filled(box)
            for find, box in zip(best, boxes, strict=True)
        ]

    def _look(self, pixels: Pixels, zoom: float, threshold: float) -> list[Sighting]:
        picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
        scale = min(1, _LARGEST_SIDE / max(picture))
        size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
        result = predict(
            self._model,
            np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)),
            conf=threshold,
            classes=self._classes,
            imgsz=round(INPUT_SIDE * zoom / STRIDE) * STRIDE,
            retina_masks=True,
            device=self._device,
        )
        people, things = [], []
        for index, (*corners, score, label) in enumerate(result.boxes.data.tolist()):
            box = Box.around(*(corner / scale for corner in corners)).intersection(picture)
            if box.area and label == PERSON:
                plane = result.masks.data[index].byte().cpu().numpy() * np.uint8(255)
                inside = cv2.resize(plane, (picture.width, picture.height))[box.slices] > 0
                people.append(Sighting(box, score, Mask(box, inside)))
            elif box.area:
                things.append(box)
        return carried.attach(people, things)
