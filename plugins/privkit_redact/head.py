"""Where a head lies, with its hair, going by the face."""

import numpy as np

from privkit import Box, Face, Mask

# As shares of the longer side of the face's box, which reaches from the forehead to the chin.
_ABOVE, _BELOW, _BESIDE = 1.0, 0.68, 0.78
_FURTHEST_BEHIND = 0.3
# Squarer than an ellipse, since hair hangs straight down beside the cheeks.
_SQUARENESS = 2.8
_OUTLINE = np.exp(1j * np.linspace(0, 2 * np.pi, 48, endpoint=False))


def head_box(face: Face) -> Box:
    points = _outline(face)
    around = Box.around(points.real.min(), points.imag.min(), points.real.max(), points.imag.max())
    return around.union(face.box)


def head_mask(face: Face) -> Mask:
    """It may reach out of the picture."""
    import cv2

    box, points = head_box(face), _outline(face)
    corners = np.c_[points.real - box.left, points.imag - box.top].round().astype(np.int32)
    pixels = np.zeros((box.height, box.width), np.uint8)
    cv2.fillConvexPoly(pixels, corners, (1,))
    pixels[face.box.moved(-box.left, -box.top).slices] = 1
    return Mask(box, pixels.astype(bool))


def _outline(face: Face) -> np.ndarray:
    """An oval that tilts with the face. A point is x + yj."""
    box = face.box
    size = max(box.width, box.height, 1)
    centre = complex(box.left + box.right, box.top + box.bottom) / 2
    rightward, behind = 1 + 0j, 0.0
    if face.landmarks:
        eye, other_eye, nose, corner, other_corner = (complex(*each) for each in face.landmarks)
        down = corner + other_corner - eye - other_eye
        # A profile's eyes coincide, so the way from them to the mouth counts too.
        rightward = np.exp(1j * np.angle(other_eye - eye + other_corner - corner - 1j * down))
        # The back of the head shows on the side that the nose points away from.
        behind = np.clip(
            ((centre - nose) / rightward).real / size, -_FURTHEST_BEHIND, _FURTHEST_BEHIND
        )
    x, y = (np.sign(c) * np.abs(c) ** (2 / _SQUARENESS) for c in (_OUTLINE.real, _OUTLINE.imag))
    oval = behind + _BESIDE * x + 0.5j * (_BELOW - _ABOVE + (_ABOVE + _BELOW) * y)
    return np.asarray(centre + size * rightward * oval)
