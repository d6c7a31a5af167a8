"""Choosing one identity for each track, by trying it on frames from all over the track."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from privkit import Face, Frame, Mask, Pixels, Sighting, Task
from privkit_face.blend.memory import Memory
from privkit_face.head import pose_of
from privkit_face.manifold.gallery import Pick
from privkit_face.replacing import NOT_HIDDEN, Replacer, window_around, within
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

    def is_passed(self, pick: Pick, replacer: Replacer) -> bool:
        canvas = self.pixels.copy()
        replacer.swap(canvas, self.face, pick, Memory())
        tests = (replacer.hides_detail, replacer.hides_identity)
        return all(hides(canvas, self.original, self.seen, _MARGINS) for hides in tests)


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
            if part := _best_part(track, trials.pop(track), replacer):
                replacer.take(part.pick)
                parts.append(part)
            else:
                track.cover(track.faces, NOT_HIDDEN)
    return parts


def _trial_frames(track: Track) -> set[int]:
    clear = sorted(track.faces.keys() - track.bridged or track.faces)
    return {clear[round(place)] for place in np.linspace(0, len(clear) - 1, _TRIAL_FRAMES)}


def _best_part(track: Track, trials: list[_Trial], replacer: Replacer) -> Part | None:
    """The first identity that passes every trial, or else the one that passes most."""
    usual = sorted(trials, key=lambda trial: pose_of(trial.face).yaw)[len(trials) // 2]
    passes = {}
    for pick in replacer.picks(usual.pixels, usual.original, usual.face, usual.seen):
        passes[pick] = sum(trial.is_passed(pick, replacer) for trial in trials)
        if passes[pick] == len(trials):
            return Part(track, pick, is_proven=True)
    best = max(passes, key=passes.__getitem__)
    return Part(track, best, is_proven=False) if passes[best] else None
