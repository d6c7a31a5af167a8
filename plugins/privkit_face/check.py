"""The check that a face was replaced."""

from collections.abc import Iterator
from functools import partial

from privkit import FACE_EMBEDDER, FACE_FINDER, Check, Evidence, Measurement
from privkit_face.roles import BLEND, FACE_SWAPPER

DETAIL_LIMIT = 0.5
UNCHANGED_LIMIT = 0.9


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    from privkit_face.hands import hands_over, hides_too_much
    from privkit_face.traces import detail_left, detail_turned, unchanged_share

    # A generator keeps the face's edges on purpose, so only a recognizer can judge it.
    is_blended = evidence.backends.name(FACE_SWAPPER) == BLEND
    if not is_blended:
        evidence.backends.get(FACE_EMBEDDER)
    # A cloak changes nearly every pixel, and hides no face.
    for original, saved in zip(evidence.original, evidence.visible or evidence.saved, strict=True):
        for person in evidence.people:
            seen = person.sightings.get(original.index)
            # An assumed place may hold only background, which rightly looks as it did.
            if seen is None or seen.basis == "assumed":
                continue
            measured = partial(Measurement, person=person.number, frame=original.index)
            left = detail_left(original.pixels, saved.pixels, seen)
            if left > DETAIL_LIMIT and seen.face:
                hands = hands_over(original.pixels, seen.face, evidence.backends)
                if hands and not hides_too_much(hands, seen.face):
                    left = detail_left(original.pixels, saved.pixels, seen, hands)
            if not evidence.is_ours and seen.face and evidence.is_sampled(original.index):
                finder = evidence.backends.get(FACE_FINDER)
                left = max(left, detail_turned(original.pixels, saved.pixels, seen.face, finder))
            yield measured(
                what="original detail in the face, or in any part of it",
                meaning="The eyes, nose and mouth should not be the original ones.",
                value=left,
                limit=DETAIL_LIMIT,
                required=is_blended,
            )
            # A face too dark or soft to have any detail would pass the first as it was.
            yield measured(
                what="share of the face's box that is unchanged",
                meaning="The face should not have been left as it was.",
                value=unchanged_share(original.pixels, saved.pixels, seen, evidence.original.kind),
                limit=UNCHANGED_LIMIT,
            )


FACE_REPLACED = Check(
    "face-replaced", _measure, summary="The inner face is no longer the original."
)
