"""One standard head with a plain face, in its own left, up and forward."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from privkit_avatar.figure.lofts import Loft, ellipsoid, loft, rod, upright
from privkit_avatar.figure.looks import Look
from privkit_avatar.motion.expression import Expression
from privkit_avatar.vectors import Floats

_ANGLES = np.linspace(np.pi, 0, 19)
_JAW = np.clip(-np.cos(_ANGLES), 0, 1)
_SKULL = np.column_stack(
    [
        0.118 * np.cos(_ANGLES),
        0.084 * np.sin(_ANGLES) ** 0.8 * (1 - 0.16 * _JAW**2),
        0.098 * np.sin(_ANGLES) ** 0.8 * (1 - 0.24 * _JAW**2),
        0.012 + 0.034 * _JAW**2,
    ]
)
_INK, _MOUTH, _WHITE = (38, 30, 30), (92, 38, 40), (244, 242, 236)
_EYE_ACROSS, _EYE_HEIGHT, _MOUTH_HEIGHT = 0.033, 0.006, -0.058
_ACROSS, _UP, _AHEAD = np.eye(3)


def skull(skin: ArrayLike) -> Loft:
    return upright(_SKULL, skin)


def head(look: Look) -> Iterator[Loft]:
    yield skull(look.skin)
    yield ellipsoid(_on_face(0, -0.02, -0.004), (0.0135, 0.021, 0.019), look.skin * (1, 0.97, 0.96))
    for side in (-1, 1):
        yield ellipsoid((0.083 * side, -0.008, 0.002), (0.01, 0.025, 0.016), 0.96 * look.skin)
    yield from _hair(look)


def features(expression: Expression, brow_colour: ArrayLike) -> Iterator[Loft]:
    blinks = expression.left_blink, expression.right_blink
    brows = expression.left_brow, expression.right_brow
    for side, blink, brow in zip((1, -1), blinks, brows, strict=True):
        yield from _eye(side * _EYE_ACROSS, blink)
        along = np.linspace(-1, 1, 5)
        arch = 0.032 + 0.008 * brow - 0.003 * along**2 + 0.003 * min(brow, 0) * -along
        yield rod(_on_face(side * (0.034 + 0.014 * along), arch), 0.003, brow_colour)
    yield from _mouth(expression)


def _eye(across: float, blink: float) -> Iterator[Loft]:
    height = 0.0105 * (1 - blink) + 0.0018 * blink
    radii = (0.008 + 0.005 * blink, height, 0.004)
    yield ellipsoid(_on_face(across, _EYE_HEIGHT - 0.003 * blink), radii, _INK)
    if blink < 0.5:
        yield ellipsoid(_on_face(across + 0.002, _EYE_HEIGHT + height / 3, 0.003), 0.0021, _WHITE)


def _mouth(expression: Expression) -> Iterator[Loft]:
    along = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13))
    width = 0.022 + 0.006 * expression.wide_mouth + 0.005 * expression.smile
    upper_lip = _MOUTH_HEIGHT + (0.0015 + 0.007 * expression.smile) * (along**2 - 0.3)
    fullness = np.sqrt(1.0001 - along**2)
    half_gap = 0.0018 * fullness**0.3 + 0.0125 * expression.open_mouth * fullness

    def patch(across: Floats, middle: Floats, half: Floats, out: float, colour: ArrayLike) -> Loft:
        top, bottom = _on_face(across, middle + half, out), _on_face(across, middle - half, out)
        upwards = (top - bottom) / (2 * half[:, None])
        sizes = np.column_stack([half, 0.001 * fullness])
        return loft((top + bottom) / 2, upwards, _AHEAD, sizes, colour)

    yield patch(width * along, upper_lip - 0.7 * half_gap, half_gap, 0.002, _MOUTH)
    if expression.open_mouth > 0.15:
        teeth = np.minimum(0.0028, 0.4 * half_gap) * fullness**0.5
        yield patch(0.8 * width * along, upper_lip + 0.1 * half_gap - teeth, teeth, 0.003, _WHITE)


def _on_face(across: Floats | float, height: Floats | float, out: float = 0) -> Floats:
    width, depth, ahead = (np.interp(height, _SKULL[:, 0], _SKULL[:, k]) for k in (1, 2, 3))
    forward = ahead + depth * np.sqrt(np.clip(1 - (across / width) ** 2, 0, 1)) + out
    return np.stack(np.broadcast_arrays(across, height, forward), axis=-1)


def _hair(look: Look) -> Iterator[Loft]:
    centre, back = (0, 0.014, 0.008), (0, 0.72, -0.7)
    yield ellipsoid(centre, (0.093, 0.114, 0.108), look.hair, pole=back, reach=1.6, rings=12)
    if look.hairdo == "beanie":
        tilted, wool = (0, 0.95, -0.32), 0.8 * look.top
        yield ellipsoid((0, 0.02, 0.01), (0.098, 0.125, 0.114), wool, pole=tilted, reach=1.3)
    elif look.hairdo == "curly":
        turns, heights = np.arange(34) * 2.39996, np.linspace(1, 0.12, 34)
        ring = np.sqrt(1 - heights**2)
        spots = np.column_stack([ring * np.cos(turns), heights, ring * np.sin(turns)])
        tilt = np.array([[1, 0, 0], [0, 0.85, -0.53], [0, 0.53, 0.85]])
        for spot in spots @ tilt * (0.078, 0.1, 0.093) + centre:
            yield ellipsoid(spot, 0.028, look.hair, rings=6)
    elif look.hairdo == "swept":
        yield ellipsoid((0.018, 0.092, 0.058), (0.066, 0.036, 0.056), look.hair)
        yield ellipsoid((-0.04, 0.082, 0.045), (0.042, 0.034, 0.052), look.hair)
    else:
        forwards = (0, 0.98, -0.12)
        yield ellipsoid(centre, (0.094, 0.116, 0.112), look.hair, pole=forwards, reach=1.12)
