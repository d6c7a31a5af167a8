"""The hands in front of a face, which a new face must not paint over."""

import cv2
import numpy as np

from privkit import HAND_FINDER, Backends, Box, Face, Mask, Pixels

_DIGITS = np.c_[np.zeros(5, int), np.arange(1, 21).reshape(5, 4)]
_PALM = [0, 1, 2, 5, 9, 13, 17]
# Of the palm's length. It is a little under a real finger's, so that no face shows beside one.
_FINGER_WIDTH = 0.19
_MOST_HIDDEN = 1 / 3


def hands_over(pixels: Pixels, face: Face, backends: Backends) -> Mask | None:
    if not (finder := backends.optional(HAND_FINDER)):
        return None
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    around = face.box.grown(face.box.height * 2 // 3)
    box = around.intersection(bounds)
    drawn = np.zeros((box.height, box.width), np.uint8)
    for hand in finder.find_hands(pixels, [around]):
        joints = (hand.points[:, :2] - box[:2]).round().astype(np.int32)
        width = max(
            1, round(_FINGER_WIDTH * float(np.linalg.norm(hand.points[9] - hand.points[0])))
        )
        cv2.polylines(drawn, list(joints[_DIGITS]), False, (1,), width)
        cv2.fillConvexPoly(drawn, cv2.convexHull(joints[_PALM]), (1,))
    mask = Mask(box, drawn > 0)
    return mask if mask.within(face.box).any() else None


def hides_too_much(hands: Mask, face: Face) -> bool:
    """A false hand leaves the real face, so none is trusted over the eyes."""
    reach = face.box.width // 8
    eyes = (Box.around(x, y, x, y).grown(reach) for x, y in face.landmarks[:2])
    return bool(
        hands.within(face.box).mean() > _MOST_HIDDEN or any(hands.within(e).any() for e in eyes)
    )
