"""Choosing one identity for each track, by trying it on frames from all over the track."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from privkit import Face, Frame, Mask, Pixels, Sighting, Task
from privkit_face.blend.memory import Memory
from privkit_face.head import pose_of
from privkit_face.manifold.casting import Pick
from privkit_face.places import UNCLEAR
from privkit_face.replacing import CHILD, NOT_HIDDEN, Place, Replacer, window_around, within
from privkit_face.video.track import Track

_TRIAL_FRAMES = 5
# Some of the frames that are not tried will be worse than any that are.
_MARGINS = 2


@dataclass(frozen=True)
class Part:
    track: Track
    pick: Pick
    is_proven: bool
    """True if it hid the person with room to spare in every trial."""


@dataclass(frozen=True, eq=False)
class _Trial:
    """One frame, cut down to the face."""

    pixels: Pixels
    original: Pixels
    face: Face
    seen: Sighting

    @classmethod
    def cut(cls, frame: Frame, original: Frame, track: Track) -> "_Trial":
        face, seen = track.faces[frame.index], track.person.sightings[frame.index]
        window = window_around(face.box.union(seen.head.box), frame.pixels)
        shift = (-window.left, -window.top)
        moved = replace(
            seen,
            box=seen.box.moved(*shift),
            mask=seen.mask and Mask(seen.mask.box.moved(*shift), seen.mask.pixels),
            face=seen.face and within(seen.face, window),
        )
        now, before = (each.pixels[window.slices].copy() for each in (frame, original))
        return cls(now, before, within(face, window), moved)

    def is_passed(self, place: Place, pick: Pick, replacer: Replacer) -> bool:
        canvas = self.pixels.copy()
        replacer.swap(canvas, place, pick, Memory())
        result = canvas, self.original, self.seen
        return replacer.hides_detail(*result, place, _MARGINS) and replacer.hides_identity(
            *result, _MARGINS
        )


def cast_identities(task: Task, tracks: Sequence[Track], replacer: Replacer) -> list[Part]:
    """A track that no identity hides is covered."""
    wanted = {track: _trial_frames(track) for track in tracks if track.faces}
    trials: dict[Track, list[_Trial]] = {track: [] for track in wanted}
    parts = []
    for frame, original in zip(task.clip, task.original, strict=True):
        task.progress("Choosing new faces", frame.index / len(task.clip))
        for track, frames in wanted.items():
            if frame.index in frames:
                trials[track].append(_Trial.cut(frame, original, track))
            if frame.index != max(frames):
                continue
            part = _best_part(track, trials.pop(track), replacer)
            if isinstance(part, str):
                track.cover(track.faces, part)
            else:
                replacer.take(part.pick)
                parts.append(part)
    return parts


def _trial_frames(track: Track) -> set[int]:
    clear = sorted(track.faces.keys() - track.bridged or track.faces)
    return {clear[round(place)] for place in np.linspace(0, len(clear) - 1, _TRIAL_FRAMES)}


def _best_part(track: Track, trials: list[_Trial], replacer: Replacer) -> Part | str:
    """The first identity that passes every trial, or the one that passes most, or why none does."""
    if replacer.is_a_child([(trial.pixels, trial.face) for trial in trials[::2]]):
        return CHILD
    found = ((trial, replacer.place_for(trial.pixels, trial.face)) for trial in trials)
    places = {trial: place for trial, place in found if isinstance(place, Place)}
    if not places:
        return UNCLEAR
    usual = sorted(places, key=lambda trial: pose_of(trial.face).yaw)[len(places) // 2]
    number, passes = track.person.number, {}
    for pick in replacer.picks(usual.pixels, usual.original, places[usual], usual.seen, number):
        passes[pick] = sum(each.is_passed(place, pick, replacer) for each, place in places.items())
        if passes[pick] == len(places):
            return Part(track, pick, is_proven=len(places) == len(trials))
    best = max(passes, key=passes.__getitem__)
    return Part(track, best, is_proven=False) if passes[best] else NOT_HIDDEN
