"""MediaPipe's two hand networks: one finds palms, and the other reads a hand's joints."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from privkit import Box, Hand, Pixels
from privkit_people.litert import LiteNetwork, with_true_depth
from privkit_people.turned_squares import as_complex, direction, in_picture, upright_crop

_PALM_SIDE, _HAND_SIDE = 192, 224
# For each of the palm network's grids: the cells along a side, and the guesses in each cell.
_GRIDS = ((24, 2), (12, 6))
_PALM_LOGIT, _SAME_PALM_IOU, _MOST_PALMS = -1.0, 0.3, 3
# In sizes of the palm: the hand's square, and how far its middle lies towards the fingers.
_HAND_SQUARE, _TOWARDS_FINGERS = 2.6, 0.5
_PRESENT_FROM, _SAME_HAND_IOU = 0.6, 0.5


class BlazeHand:
    def __init__(self, palms: Path, joints: Path) -> None:
        self._palms = LiteNetwork(palms, ("Identity", "Identity_1"), "MediaPipe's palm detector")
        outputs = ("Identity", "Identity_1", "Identity_3")
        self._joints = LiteNetwork(joints, outputs, "MediaPipe's hand model")
        self._anchors = np.concatenate(
            [
                (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T.repeat(guesses, 0) + 0.5) / cells
                for cells, guesses in _GRIDS
            ]
        )

    def find_hands(self, pixels: Pixels, places: Sequence[Box]) -> list[Hand]:
        squares = (square for place in places for square in self._squares(pixels, place))
        read = sorted((self._read(pixels, *each) for each in squares), key=lambda h: -h.score)
        hands: list[Hand] = []
        for hand in (each for each in read if each.score >= _PRESENT_FROM):
            if all(hand.box.iou(other.box) < _SAME_HAND_IOU for other in hands):
                hands.append(hand)
        return hands

    def _squares(self, pixels: Pixels, place: Box) -> Iterator[tuple[complex, complex]]:
        """The centre and the top edge of a square in which each hand points upwards."""
        middle = complex(place.left + place.right, place.top + place.bottom) / 2
        side = max(place.width, place.height, 1)
        (values,), logits = self._palms.run(upright_crop(pixels, middle, side, _PALM_SIDE))
        likely = logits.ravel() > _PALM_LOGIT
        pairs = values[likely].reshape(-1, 9, 2) / _PALM_SIDE * side
        anchors = (self._anchors[likely] - 0.5) * side
        boxes = np.column_stack([anchors + pairs[:, 0] - pairs[:, 1] / 2, pairs[:, 1]])
        scores = logits.ravel()[likely] - _PALM_LOGIT
        best = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, _SAME_PALM_IOU)
        for at in best[:_MOST_PALMS]:
            centre, _, wrist, _, knuckle = as_complex(pairs[at, :5] + anchors[at])
            up = direction(knuckle - wrist) * float(pairs[at, 1].max())
            yield middle + centre + _TOWARDS_FINGERS * up, _HAND_SQUARE * up * 1j

    def _read(self, pixels: Pixels, centre: complex, top_edge: complex) -> Hand:
        crop = upright_crop(pixels, centre, top_edge, _HAND_SIDE)
        values, presence, metres = self._joints.run(crop)
        fractions = with_true_depth(
            values.reshape(-1, 3) / np.float32(_HAND_SIDE), metres.reshape(-1, 3)
        )
        return Hand(in_picture(fractions, centre, top_edge), presence.item())
