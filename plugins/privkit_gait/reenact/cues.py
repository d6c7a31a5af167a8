"""The few numbers that are read from a source. Nothing else of it reaches the output."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter, uniform_filter1d

from privkit import Backends, Box, Clip, CoarsePath, Mask, PrivkitError, coarse_path
from privkit_gait.options import GaitOptions
from privkit_gait.reenact.held import at_usual_rate, held_values, step_times
from privkit_gait.roles import VIEW_FINDER, ViewFinder
from privkit_gait.silhouettes.alignment import Masks, aligned
from privkit_gait.silhouettes.figure import figure_in
from privkit_gait.walker.body import Array

_LEGS = np.s_[:, 44:]
# In seconds: the time over which the legs are compared, and the shortest pause that counts.
_LAG, _PAUSE = 0.2, 1.0
# The share of the legs' pixels that change for good in that time. Poor cutting out changes fewer.
_STEPPING_FROM = 0.025
_FEWEST_FRAMES = 8
# A view is read from this many seconds, and one that differs by this many degrees is a turn.
_VIEW_SECONDS, _TURN = 1.6, 60
_VIEW_STEP = 18
_WHOLE_FROM = 0.8
_FINE_SIZE_STEP = 1.02


@dataclass(frozen=True, eq=False)
class Cues:
    """Each array has a row for each frame that shows the person."""

    frames: list[int]
    view: Array
    """Degrees: 0 walks towards the camera, 90 to the left."""
    is_walking: NDArray[np.bool_]
    path: CoarsePath | None
    """None for aligned frames, which have none."""
    held: dict[str, Array]
    """Rounded, by the name of the measure."""
    steps: Array | None
    """If the steps' timing is held: how many have been taken."""


def read_cues(
    bodies: Mapping[int, Mask],
    bounds: Box | None,
    fps: float,
    options: GaitOptions,
    backends: Backends,
) -> Cues:
    """`bodies` has the frames that are not blank. `bounds` is None if they are aligned."""
    frames = sorted(bodies)
    walk = aligned(bodies[index].pixels for index in frames)
    path = _path(bodies, frames, bounds, fps, options) if bounds else None
    is_walking = stepping(walk, fps)
    if path and path.is_moving.mean() > 0.3:
        view = _VIEW_STEP * np.round(path.heading / _VIEW_STEP)
        is_walking = path.is_moving | is_walking
    else:
        view = _views(walk, fps, backends.get(VIEW_FINDER))
    return Cues(frames, view, is_walking, path, *_held(walk, is_walking, fps, options, backends))


def cues_in_video(
    bodies: Mapping[int, Mask], clip: Clip, options: GaitOptions, backends: Backends
) -> Cues:
    """The path alone says where someone faces and when they walk. No frame between is left out."""
    frames = list(range(min(bodies), max(bodies) + 1))
    path = _path(bodies, frames, clip.box, clip.fps, options)
    view = _VIEW_STEP * np.round(path.heading / _VIEW_STEP)
    if not options.hold:
        return Cues(frames, view, path.is_moving, path, {}, None)
    walk = aligned(bodies[min(bodies, key=lambda each: abs(each - at))].pixels for at in frames)
    return Cues(
        frames,
        view,
        path.is_moving,
        path,
        *_held(walk, path.is_moving, clip.fps, options, backends),
    )


def _held(
    walk: Masks, is_walking: NDArray[np.bool_], fps: float, options: GaitOptions, backends: Backends
) -> tuple[dict[str, Array], Array | None]:
    rows = at_usual_rate(np.flatnonzero(is_walking if is_walking.any() else ~is_walking), fps)
    steps = step_times(walk, fps, options) if "steps" in options.hold else None
    return held_values(torch.tensor(walk[rows]).float(), options, backends), steps


def stepping(walk: Masks, fps: float) -> NDArray[np.bool_]:
    """For aligned frames. It is slow to change, so it says nothing of single steps."""
    lag, pause = max(1, round(_LAG * fps)), 2 * round(_PAUSE * fps / 2) + 1
    if len(walk) < max(_FEWEST_FRAMES, lag + 1):
        return np.zeros(len(walk), bool)
    legs = walk[_LEGS]
    changed = (legs[lag:] != legs[:-lag]).astype(np.uint8)
    solid = np.array([cv2.erode(each, np.ones((2, 2), np.uint8)).sum() for each in changed])
    activity = np.pad(solid / max(1, legs.sum() / len(legs)), (lag // 2, lag - lag // 2), "edge")
    is_stepping = uniform_filter1d(activity, pause, mode="reflect") >= _STEPPING_FROM
    return np.asarray(median_filter(is_stepping, pause, mode="reflect"))


def _path(
    bodies: Mapping[int, Mask], frames: list[int], bounds: Box, fps: float, options: GaitOptions
) -> CoarsePath:
    boxes = {}
    for index, body in bodies.items():
        left, top, width, height = cv2.boundingRect(figure_in(body.pixels))
        boxes[index] = Box(left, top, left + width, top + height).moved(*body.box[:2])
    inside = {at: box for at, box in boxes.items() if box.grown(1).share_inside(bounds) == 1}
    # Frames that were cut to the figure touch it above and below.
    whole = inside or {at: box for at, box in boxes.items() if box.height == bounds.height}
    if not whole or np.median([box.height / box.width for box in whole.values()]) < 1:
        raise PrivkitError(
            "No frame shows a whole, upright person, so nobody can walk in their place."
        )
    order = sorted(whole)
    usual = median_filter([whole[at].height for at in order], 2 * round(fps) + 1, mode="reflect")
    whole = {
        at: whole[at]
        for at, size in zip(order, usual, strict=True)
        if whole[at].height >= _WHOLE_FROM * size
    }
    fine = (
        {"size_step": _FINE_SIZE_STEP**options.hold_precision} if "height" in options.hold else {}
    )
    return coarse_path(whole, frames, fps, **fine)


def _views(walk: Masks, fps: float, finder: ViewFinder) -> Array:
    """One for the whole walk, unless it turns for good."""

    def read(frames: Masks) -> float:
        return finder.azimuth(torch.tensor(frames).float())

    count = int(len(walk) / (_VIEW_SECONDS * fps))
    if count < 3:
        return np.full(len(walk), read(walk))
    parts = np.array_split(walk, count)
    views = median_filter(np.unwrap([read(part) for part in parts], period=360), 3, mode="mirror")
    if np.ptp(views) < _TURN:
        return np.full(len(walk), read(walk))
    each_frame = np.repeat(views, [len(part) for part in parts])
    return np.asarray(gaussian_filter1d(each_frame, fps / 4))
