"""The new walker's silhouettes, put where the path says."""

from collections.abc import Iterator

import cv2
import numpy as np

from privkit import Box, Clip, Frame, Mask, PrivkitError, Task
from privkit_gait.options import GaitOptions
from privkit_gait.reenact.actor import Actor
from privkit_gait.reenact.cues import Cues, read_cues
from privkit_gait.silhouettes.alignment import Masks, is_aligned, masks_of, to_canvas
from privkit_gait.silhouettes.figure import shows_two

# In the renderer's frames, as a share of their height: the figure's height, and its ground.
_STATURE, _GROUND = 0.794, 0.907


def reenact_sequence(task: Task, options: GaitOptions) -> Iterator[Frame]:
    clip = task.clip
    if shows_two(masks_of(clip)):
        raise PrivkitError("The frames show two figures. Give each person a sequence of their own.")
    bounds = None if is_aligned(clip) else clip.box
    cues = read_cues(bodies_in(clip), bounds, clip.fps, options, task.backends)
    if not cues.is_walking.any():
        task.notice("The legs hardly move in this sequence, so no step can be read.")
    who = task.subject_rng if options.same_target_per_subject else task.rng
    actor = Actor(cues, clip.fps, who, task.rng)
    actor.rehearse(task.backends)
    bodies, shown = placed(actor, cues, options, clip.box), set(cues.frames)
    for frame in clip:
        body = (
            next(bodies).within(clip.box)
            if frame.index in shown
            else np.zeros(clip.box[:1:-1], bool)
        )
        yield frame.with_pixels(np.repeat(body[..., None] * np.uint8(255), 3, axis=2))


def bodies_in(clip: Clip) -> dict[int, Mask]:
    """The frames that are not blank, each cut to its white."""
    bodies = {}
    for index, mask in enumerate(masks_of(clip)):
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        if (box := Box(left, top, left + width, top + height)).area:
            bodies[index] = Mask(box, mask[box.slices].copy())
    return bodies


def placed(actor: Actor, cues: Cues, options: GaitOptions, bounds: Box) -> Iterator[Mask]:
    stature = 1 if "height" in options.hold else actor.stature
    for row, raw in enumerate(actor.walk()):
        if cues.path:
            yield _on_the_path(
                raw, cues.path.feet[row], min(stature * cues.path.size[row], bounds.height)
            )
        else:
            yield Mask(bounds, to_canvas(raw, bounds.width)[0] > 0.5)


def _on_the_path(raw: Masks, feet: np.ndarray, height: float) -> Mask:
    zoom = height / (_STATURE * len(raw))
    size = [max(1, round(side * zoom)) for side in raw.shape[::-1]]
    soft = cv2.GaussianBlur(raw * np.uint8(255), (0, 0), max(0.8, 0.4 / zoom))
    left, top = round(feet[0] - size[0] / 2), round(feet[1] - _GROUND * size[1])
    return Mask(Box(0, 0, *size).moved(left, top), cv2.resize(soft, size) > 127)
