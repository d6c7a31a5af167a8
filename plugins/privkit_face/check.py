"""The check that a face was replaced."""

from collections.abc import Iterator

from privkit import FACE_EMBEDDER, Check, Evidence, Measurement
from privkit_face.roles import BLEND, FACE_SWAPPER

DETAIL_LIMIT = 0.5
_UNCHANGED_LEVELS = 2
_UNCHANGED_LIMIT = 0.9


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    import numpy as np

    from privkit_face.traces import detail_left

    # A generator keeps the face's edges on purpose, so only a recognizer can judge it.
    is_blended = evidence.backends.name(FACE_SWAPPER) == BLEND
    if not is_blended:
        evidence.backends.get(FACE_EMBEDDER)
    detail = {person.number: 0.0 for person in evidence.people}
    unchanged = dict(detail)
    # A cloak changes nearly every pixel, and hides no face.
    for original, saved in zip(evidence.original, evidence.visible or evidence.saved, strict=True):
        for person in evidence.people:
            if seen := person.sightings.get(original.index):
                number, head = person.number, seen.head
                before, after = (
                    each.pixels[head.box.slices][head.pixels] for each in (original, saved)
                )
                same = np.abs(after.astype(np.int16) - before).max(axis=1) <= _UNCHANGED_LEVELS
                unchanged[number] = max(unchanged[number], float(same.mean()))
                detail[number] = max(
                    detail[number], detail_left(original.pixels, saved.pixels, seen)
                )
    for number in detail:
        yield Measurement(
            what="original detail in the face, or in any part of it",
            value=detail[number],
            limit=DETAIL_LIMIT,
            person=number,
            required=is_blended,
        )
        # A face too dark or soft to have any detail would pass the first as it was.
        yield Measurement(
            what="share of the face's box that is unchanged",
            value=unchanged[number],
            limit=_UNCHANGED_LIMIT,
            person=number,
        )


FACE_REPLACED = Check(
    "face-replaced", _measure, summary="The inner face is no longer the original."
)
