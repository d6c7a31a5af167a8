"""Which frames of a video the audit looks at with its models."""

from collections.abc import Iterable
from itertools import pairwise

from privkit._engine.cast import Cast
from privkit._types.person import Person, finds_of

_SECONDS_APART = 1.0


def swept_frames(cast: Cast) -> set[int]:
    """Halfway between key frames, where a track is least exact. All, if nothing lies between."""
    keys = sorted(cast.key_frames)
    halfway = {(first + second) // 2 for first, second in pairwise(keys) if second > first + 1}
    return halfway or set(range(len(cast.clip)))


def sample(cast: Cast, people: Iterable[Person]) -> set[int] | None:
    """About one of those a second, and more until everyone shows in one."""
    swept, times = swept_frames(cast), cast.clip.times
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
