"""The check that a face recognizer no longer matches the place to the face that was there."""

from collections.abc import Iterator

from privkit._types.check import Check, Evidence, Measurement
from privkit._types.person import Face
from privkit._types.roles import FACE_EMBEDDER

# Smaller faces are blurs, which all look alike to an embedder.
_SMALLEST_EMBEDDED = 24


def can_embed(face: Face) -> bool:
    return bool(face.landmarks) and max(face.box.width, face.box.height) >= _SMALLEST_EMBEDDED


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    faces = {
        (person.number, index): seen.face
        for person in evidence.people
        for index, seen in person.sightings.items()
        if evidence.is_sampled(index) and seen.basis != "assumed"
        if seen.face and can_embed(seen.face)
    }
    if not faces or (embedder := evidence.backends.optional(FACE_EMBEDDER)) is None:
        return
    # A cloak might blind the recognizer to what people can see.
    outputs = [evidence.saved, *([evidence.visible] if evidence.visible else [])]
    for original, *frames in zip(evidence.original, *outputs, strict=True):
        for person in evidence.people:
            if face := faces.get((person.number, original.index)):
                before = embedder.embed_face(original.pixels, face)
                yield Measurement(
                    what="similarity to the original face",
                    meaning="A face recognizer should take the result for someone else.",
                    value=max(float(before @ embedder.embed_face(f.pixels, face)) for f in frames),
                    limit=embedder.threshold,
                    person=person.number,
                    backend=evidence.backends.name(FACE_EMBEDDER),
                    frame=original.index,
                )


UNRECOGNIZED = Check(
    "unrecognized", _measure, summary="The face embedder, if there is one, sees someone else."
)
