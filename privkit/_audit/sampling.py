"""Which frames of a video the audit looks at with its models."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from privkit._people.context import Context
from privkit._people.scene import Scene
from privkit._types.clip import Clip
from privkit._types.person import Person, finds_of, sightings_in

_BODY_SECONDS, _FACE_SECONDS = 0.42, 0.16
_OPINION_SECONDS, _FEWEST_OPINIONS = 8, 2
_SECONDS_APART = 1.0
_GUESSES_APART = 2
_UNCHANGED_LEVELS = 8


def swept_frames(scene: Scene, context: Context) -> set[int]:
    """Halfway between key frames, where a track is least exact, and at even steps elsewhere."""
    keys, clip = sorted(scene.key_frames), scene.clip
    halfway = {(first + second) // 2 for first, second in pairwise(keys) if second > first + 1}
    searched = {-1, *keys, len(clip)}
    unbroken = [at for at in keys if {at - 1, at + 1} <= searched]
    is_for_faces = not (context.planned or context.choices.searches_bodies)
    seconds = _FACE_SECONDS if is_for_faces else _BODY_SECONDS
    step = context.choices.look_every or math.ceil(seconds * clip.fps)
    return halfway | _thinned(unbroken if halfway else range(len(clip)), step)


def second_opinion_frames(clip: Clip) -> set[int]:
    """The second finder is slow, so it gets a few frames, spread over the whole video."""
    count = max(_FEWEST_OPINIONS, math.ceil(len(clip) / clip.fps / _OPINION_SECONDS))
    return {int((each + 0.5) * len(clip) / count) for each in range(count)}


def _thinned(frames: Sequence[int], step: int) -> set[int]:
    """The middle one of each `step`."""
    groups = (frames[start : start + step] for start in range(0, len(frames), step))
    return {group[len(group) // 2] for group in groups}


def unchanged_guesses(scene: Scene, output: Clip) -> set[int]:
    """Some frames in which a hidden person is only assumed, and another tool left the place."""
    frames = set()
    for original, frame in zip(scene.clip, output, strict=True):
        for seen in (
            sightings_in(scene.hidden, frame.index) if frame.index % _GUESSES_APART == 0 else ()
        ):
            before, after = (each.pixels[seen.box.slices].astype(int) for each in (original, frame))
            if seen.basis == "assumed" and np.abs(after - before).mean() <= _UNCHANGED_LEVELS:
                frames.add(frame.index)
    return frames


def sample(scene: Scene, people: Iterable[Person], context: Context) -> set[int] | None:
    """About one of those a second, and more until everyone shows in one."""
    swept, times = swept_frames(scene, context), scene.clip.times
    if len(swept) == len(times):
        return None
    chosen: list[int] = []
    for index in sorted(swept):
        if not chosen or times[index] - times[chosen[-1]] >= 0.99 * _SECONDS_APART:
            chosen.append(index)
    frames = set(chosen)
    for person in people:
        shown = sorted(finds_of(person))
        if frames.isdisjoint(shown):
            frames.add(shown[len(shown) // 2])
    return frames
