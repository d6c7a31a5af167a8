"""Which frames of a video the audit looks at with its models."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from privkit._people.scene import Scene
from privkit._types.clip import Clip
from privkit._types.person import Person, finds_of, sightings_in

_SECONDS_APART = 1.0
_GUESSES_APART = 2
_UNCHANGED_LEVELS = 8


def swept_frames(scene: Scene) -> set[int]:
    """Halfway between key frames, where a track is least exact, and where they leave no gap."""
    keys = sorted(scene.key_frames)
    halfway = {(first + second) // 2 for first, second in pairwise(keys) if second > first + 1}
    searched = {-1, *keys, len(scene.clip)}
    crowded = {index for index in keys if {index - 1, index + 1} <= searched}
    return halfway | crowded or set(range(len(scene.clip)))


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


def sample(scene: Scene, people: Iterable[Person]) -> set[int] | None:
    """About one of those a second, and more until everyone shows in one."""
    swept, times = swept_frames(scene), scene.clip.times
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
