"""The passes over a video: follow the camera, collect plates, clean them, and fill the holes."""

import tempfile
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import INPAINTER, Box, Frame, Mask, Pixels, Task, union_within
from privkit_removal.physical.filling import NO_BACKGROUND, fill, has_background
from privkit_removal.physical.holes import size_of
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.video.aligning import Surroundings
from privkit_removal.physical.video.background import Background
from privkit_removal.physical.video.camera import Camera
from privkit_removal.physical.video.envelopes import Envelopes
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.lingering import blank_likenesses
from privkit_removal.physical.video.plates import OPAQUE, feather, opacity_around

# The background around a hole that plates are matched to, as a share of the hole's size.
_CONTEXT = 0.25
_MIN_CONTEXT_PIXELS = 32
# Beyond a carried mask, as a share of its size, where someone leaving outranks the others.
_REACH = 0.05


def erase(task: Task, options: RemoveOptions, margin: float) -> Iterator[Frame]:
    envelopes, camera = Envelopes(task.everyone, options, margin), Camera(task.clip.box)
    for frame in _frames(task, "Following the camera"):
        camera.follow(frame.pixels, envelopes.study(frame))

    with tempfile.TemporaryFile() as file:
        library = Library(file, camera, len(task.clip))
        for frame in _frames(task, "Collecting the background"):
            if library.wants(frame.index):
                library.add(frame, envelopes.of(task.everyone, frame))
        for frame in _frames(task, "Checking the background"):
            for person in sorted(task.everyone, key=lambda each: each.number):
                if (seen := person.sightings.get(frame.index)) and seen.basis == "found":
                    envelope = envelopes.of([person], frame)
                    blank_likenesses(library, frame, seen, envelope, task.attempt)

        background = Background(file, camera, library, partial(_inpaint, task))
        for frame in _frames(task, "Filling in"):
            background.advance(frame.index)
            yield frame.with_pixels(_filled(frame, task, envelopes, background))


def _frames(task: Task, doing: str) -> Iterator[Frame]:
    for frame in task.clip:
        task.progress(doing, frame.index / len(task.clip))
        yield frame


def _filled(frame: Frame, task: Task, envelopes: Envelopes, background: Background) -> Pixels:
    erased = envelopes.of(task.people, frame)
    if not erased.any():
        return frame.pixels
    people = envelopes.of(task.everyone, frame)
    untouched = opacity_around(erased, feather(frame.box))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((untouched < OPAQUE).view(np.uint8))
    untouched[_spared(frame, task)] = OPAQUE
    canvas = frame.pixels.copy()
    for label, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1):
        context = max(_MIN_CONTEXT_PIXELS, round(_CONTEXT * area**0.5))
        window = Box(left, top, left + width, top + height).grown(context).intersection(frame.box)
        hole = labels[window.slices] == label
        behind = background.behind(Surroundings(frame.pixels, people, window), hole)
        share = (OPAQUE - untouched[window.slices]) * hole / np.float32(OPAQUE)
        canvas[window.slices] = cv2.blendLinear(behind, canvas[window.slices], share, 1 - share)
    return canvas


def _spared(frame: Frame, task: Task) -> NDArray[np.bool_]:
    """People with another choice. A whole box is no outline, and may hold someone's hair."""
    chosen = {person.number for person in task.people}
    leaving, staying = [], []
    for person in task.everyone:
        if seen := person.sightings.get(frame.index):
            if person.number in chosen:
                leaving.append(seen)
            elif not seen.region.pixels.all():
                staying.append(seen)
    spared = union_within((seen.region for seen in staying), frame.box)
    # A carried mask may have smeared over the limbs of someone who is leaving.
    spared &= ~union_within((Mask.filled(seen.box) for seen in leaving), frame.box)
    spared |= union_within(filter(None, (seen.core for seen in staying)), frame.box)
    claims = (
        seen.region.widened(round(_REACH * size_of(seen)) * (seen.basis != "found"), frame.box)
        for seen in leaving
    )
    return spared & ~union_within(claims, frame.box)


def _inpaint(task: Task, pixels: Pixels, unseen: NDArray[np.bool_]) -> Pixels:
    if not has_background(unseen):
        task.notice(NO_BACKGROUND)
    inpainter, seed = task.backends.get(INPAINTER), int(task.rng.integers(2**31))
    return fill(pixels, unseen, unseen, inpainter, seed, lambda fraction: None)
