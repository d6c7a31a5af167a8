"""What people who study gait read from a walk, and how clean its silhouettes are."""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from torch import Tensor

from privkit_gait.silhouettes.alignment import HEIGHT, Masks

_TRUNK = slice(12, 33)
_LOWER_LEGS = slice(48, HEIGHT)
_HANDS, _KNEES_DOWN = slice(27, 38), slice(42, HEIGHT)
_FEWEST_FRAMES_FOR_CADENCE = 24
_FRAMES_IN_A_STEP, _FRAMES_IN_A_STRIDE = (5, 32), (17, 42)


def _column_moments(frames: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and variance of the body's column, over the last axis."""
    columns = torch.arange(frames.shape[-1]) - (frames.shape[-1] - 1) / 2
    mass = frames.sum(dim=-1) + 1e-3
    mean = frames @ columns / mass
    return mean, (frames @ columns**2 / mass - mean**2).clamp(min=1e-3)


def centres(frames: Tensor) -> Tensor:
    return _column_moments(frames.sum(dim=1))[0]


def leg_spreads(frames: Tensor) -> Tensor:
    """For each frame, in pixels: twice the standard deviation of the lower legs' columns."""
    return 2 * _column_moments(frames[:, _LOWER_LEGS].sum(dim=1))[1].sqrt()


def trunk_line(frames: Tensor) -> Tensor:
    """In pixels: the middle of each of the trunk's rows. An asymmetry tilts or bends it."""
    # The power keeps what is body in nearly every frame, and so leaves out the swinging arms.
    return _column_moments(frames[:, _TRUNK].mean(dim=0) ** 6)[0]


def trunk_lean(frames: Tensor) -> Tensor:
    """In degrees: the slope of the trunk's line."""
    middles = trunk_line(frames)
    rows = torch.arange(len(middles)) - (len(middles) - 1) / 2
    return torch.rad2deg(torch.atan(middles @ rows / (rows @ rows)))


def stride_width(frames: Tensor) -> float:
    return float(leg_spreads(frames).quantile(0.9))


def cadence(frames: Tensor) -> float:
    """Steps for each frame: the strongest frequency in the legs' spread."""
    spreads = leg_spreads(frames)
    size = max(4096, len(spreads))
    power = torch.fft.rfft((spreads - spreads.mean()) * torch.hann_window(len(spreads)), size).abs()
    quickest, slowest = (size // frames for frames in _FRAMES_IN_A_STEP)
    return (slowest + int(power[slowest:quickest].argmax())) / size


def hand_spreads(frames: Tensor) -> Tensor:
    """As `leg_spreads`, at the height of the hands."""
    return 2 * _column_moments(frames[:, _HANDS].sum(dim=1))[1].sqrt()


def arm_swing(frames: Tensor) -> float:
    """In pixels: how much the hands' spread varies."""
    return float(hand_spreads(frames).std(correction=0))


def step_rate(frames: Tensor) -> float:
    """Steps for each frame, at 25 a second. Unlike `cadence`, it is right in slanting views too.

    There the two steps of a stride look so unlike that the stride is the strongest rhythm.
    """
    legs = frames[:, _KNEES_DOWN].flatten(1)
    legs = (legs - legs.mean(dim=0)) * torch.hann_window(len(legs) + 2, periodic=False)[1:-1, None]
    shortest, longest = np.log10(_FRAMES_IN_A_STRIDE)
    strides = torch.logspace(shortest, longest, 100)
    angles = 2 * torch.pi * torch.arange(len(legs)) / torch.cat([strides, strides / 2])[:, None]
    power = (angles.cos() @ legs).square().sum(dim=1) + (angles.sin() @ legs).square().sum(dim=1)
    of_strides, of_steps = power.reshape(2, -1)
    return float(2 / strides[(of_steps + 0.3 * of_strides).argmax()])


def asymmetry(frames: Tensor) -> float:
    """How unlike the two steps of a stride are, against how much the legs move at all."""
    legs = frames[:, _KNEES_DOWN].flatten(1)
    angles = torch.pi * step_rate(frames) * torch.arange(len(legs))[:, None] * torch.tensor([1, 2])
    waves = torch.cat([angles.cos(), angles.sin(), torch.ones(len(legs), 1)], dim=1)
    power = (torch.linalg.pinv(waves) @ legs).square().sum(dim=1)
    return float(((power[0] + power[2]) / power[:4].sum().clamp(min=1e-6)).sqrt())


def trunk_bend(frames: Tensor) -> float:
    """In pixels: how far the middle of the trunk's line lies beside its ends."""
    top, middle, bottom = trunk_line(frames).reshape(3, -1).mean(dim=1)
    return float(middle - (top + bottom) / 2)


def changes(source: Masks, result: Masks) -> dict[str, float]:
    """Of aligned walks: shares, but degrees for the lean. A short walk has no cadence."""
    before, after = (torch.tensor(walk).float() for walk in (source, result))
    moved = {}
    if len(before) >= _FEWEST_FRAMES_FOR_CADENCE:
        moved["cadence"] = abs(cadence(after) / cadence(before) - 1)
    moved["stride width"] = abs(stride_width(after) / stride_width(before) - 1)
    moved["trunk lean"] = float((trunk_lean(after) - trunk_lean(before)).abs())
    return moved


def mean_iou(source: Iterable[Masks], result: Iterable[Masks]) -> float:
    """Over the frames that are not blank in both."""
    pairs = ((np.sum(a & b), np.sum(a | b)) for a, b in zip(source, result, strict=True))
    return float(np.mean([float(both / either) for both, either in pairs if either] or [1.0]))


def specks(frames: Masks) -> float:
    """Islands and holes in a frame, on average."""

    def pieces(mask: Masks, connectivity: int) -> int:
        return cv2.connectedComponents(mask.astype(np.uint8), connectivity=connectivity)[0] - 1

    return float(np.mean([pieces(m, 8) + pieces(~np.pad(m, 1), 4) - 2 for m in frames]))


def flicker(frames: Masks) -> float:
    """Pixels that flip for one frame only, on average."""
    flips = (frames[:-2] == frames[2:]) & (frames[1:-1] != frames[:-2])
    return float(flips.sum() / max(1, len(flips)))


def raggedness(frames: Masks) -> float:
    """Pixels in a frame that differ from most of their neighbours, on average."""
    return float(np.mean([np.sum(cv2.medianBlur(m.astype(np.uint8), 3) != m) for m in frames]))
