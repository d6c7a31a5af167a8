"""The scene's light. It is read from the picture after the people were erased."""

from typing import NamedTuple

import cv2
import numpy as np

from privkit import Box, Frame
from privkit_avatar.drawing.mesh import Mesh
from privkit_avatar.vectors import DOWN, Floats, ramp, unit

_LUMA = np.array([0.299, 0.587, 0.114])
_GAMMA = 2.2


class Light(NamedTuple):
    red: float
    green: float
    blue: float
    black: float
    """The darkest level that the scene has, which haze lifts."""
    colourful: float
    """0 in a grey picture."""
    side: float
    """From -1 for light from the left to 1."""

    @classmethod
    def around(cls, box: Box, frame: Frame) -> "Light":
        near = box.grown(max(box.width, box.height) // 2).intersection(frame.box)
        step = max(1, min(near.width, near.height) // 64)
        pixels = cv2.resize(frame.pixels[near.slices][::step, ::step], (32, 32)).astype(float)
        luma = pixels @ _LUMA
        black, bright, white = np.percentile(luma, (1, 70, 97))
        lit = pixels[luma >= bright].mean(axis=0) + 10
        tint = (lit / (lit @ _LUMA)).clip(0.6, 1.4) ** 0.35
        exposure = np.interp(white, (0, 120, 230), (0.5, 0.82, 1.06))
        colourful = ramp(np.percentile(np.ptp(frame.pixels[::8, ::8], axis=2), 99.9), 6, 16).item()
        side = (luma[:, 16:].mean() - luma[:, :16].mean()) / (luma.mean() + 10)
        red, green, blue = tint * exposure
        return cls(red, green, blue, min(0.5 * black, 30), colourful, np.tanh(4 * side - 0.3))

    def on(self, mesh: Mesh) -> Floats:
        """The colour of each point, under a soft sun and the sky."""
        sun = unit(np.array([0.6 * self.side, -0.6, -0.62]))
        direct = ramp(mesh.normals @ sun, -0.25, 1)
        sky = 0.5 - 0.5 * mesh.normals @ DOWN
        rim = (1 - np.abs(mesh.normals[:, 2])) ** 3
        shade = (0.16 + 0.2 * sky + 0.75 * direct**1.3 + 0.06 * rim) ** (1 / _GAMMA)
        return self.graded(mesh.colours * shade[:, None])

    def graded(self, colours: Floats) -> Floats:
        colours = colours * self[:3]
        grey = (colours @ _LUMA)[..., None]
        colours = grey + 0.9 * self.colourful * (colours - grey)
        return np.asarray(self.black + colours * (1 - self.black / 255))
