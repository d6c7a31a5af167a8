"""The check on the saved file: the person is gone, and the stand-in has their pose."""

from collections.abc import Iterator

import numpy as np

from privkit import LANDMARKER, Check, Evidence, Frame, Landmarks, Mask, Measurement
from privkit_avatar.joints import HIPS, LIMBS, SHOULDERS

_SAME_LEVELS, _UNCHANGED_LIMIT = 6, 0.85
# In lengths of the trunk.
_NEAR = 0.2
_ASTRAY_LIMIT = 0.25


def joints_near(source: Landmarks, drawn: Landmarks | None) -> tuple[int, int]:
    """How many of the joints in view were read back near their place, and how many there are."""
    seen = [joint for joint in LIMBS if source.visibility[joint] > 0.5]
    if drawn is None:
        return 0, len(seen)
    shoulders, hips = source.points[[SHOULDERS, HIPS], :2].mean(axis=1)
    apart = np.linalg.norm((drawn.points - source.points)[seen, :2], axis=1)
    return int((apart <= _NEAR * np.linalg.norm(shoulders - hips)).sum()), len(seen)


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    is_readable = getattr(evidence.options, "style", "figure") == "figure"
    counts = {person.number: np.zeros(2) for person in evidence.people}
    for original, saved in zip(evidence.original, evidence.visible or evidence.saved, strict=True):
        for person in evidence.people:
            if not (seen := person.sightings.get(saved.index)):
                continue
            # Where they were not found, the place may have been empty all along.
            body = seen.core if seen.basis == "found" and seen.mask else None
            body = body.without(seen.spared) if body and seen.spared else body
            yield Measurement(
                what="share of the person's pixels that the saved file has unchanged",
                meaning="The person should not show under or beside the stand-in.",
                value=_unchanged(original, saved, body) if body else 0,
                limit=_UNCHANGED_LIMIT,
                person=person.number,
                frame=saved.index,
            )
            if is_readable and seen.landmarks and evidence.is_sampled(saved.index):
                landmarker = evidence.backends.get(LANDMARKER)
                (drawn,) = landmarker.find_landmarks(saved.pixels, [seen.box])
                counts[person.number] += joints_near(seen.landmarks, drawn)
    for number, (near, total) in counts.items():
        if total:
            yield Measurement(
                what="share of the stand-in's joints that are not where the person's were",
                meaning="The stand-in should have the same pose as the person.",
                value=1 - near / total,
                limit=_ASTRAY_LIMIT,
                person=number,
                required=False,
                backend=evidence.backends.name(LANDMARKER),
            )


def _unchanged(original: Frame, saved: Frame, body: Mask) -> float:
    before, after = (each.pixels[body.box.slices][body.pixels] for each in (original, saved))
    apart = np.abs(before.astype(np.int16) - after).max(axis=1)
    return float((apart <= _SAME_LEVELS).mean()) if body.area else 0


STOOD_IN = Check(
    "stood-in", _measure, summary="The person's pixels are gone, and a stand-in has their pose."
)
