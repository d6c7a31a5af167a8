"""The check that the attacked detectors find nobody, with counts for those that were left out."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from privkit import FACE_EMBEDDER, Check, Detector, Evidence, Frame, Measurement
from privkit_removal.cloak.ensemble import ensemble_for, is_slow, judges_for, recognizer_for
from privkit_removal.cloak.faces import recognizable
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.cloak.upload import cropped, jpeg, shrink
from privkit_removal.scores import View, frame_scores

_CROPPED = 0.05
_AFTER_JPEG = "after JPEG 75"
# Each with the share that it takes from the top and the left.
_UPLOADS: dict[str, tuple[View, float]] = {
    _AFTER_JPEG: (lambda pixels: jpeg(pixels, 75), 0),
    "at half size with JPEG 75": (lambda pixels: jpeg(shrink(pixels, 0.5), 75), 0),
    "after a 5% crop": (lambda pixels: cropped(pixels, _CROPPED), _CROPPED),
}


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    # Any protector may promise this check.
    options = evidence.options if isinstance(evidence.options, CloakOptions) else CloakOptions()
    ensemble = ensemble_for(options, evidence.backends)
    judges = judges_for(ensemble, evidence.backends)
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        is_sampled = evidence.is_sampled(saved.index)
        for name, detector in {**ensemble.attacked, **judges}.items():
            before = frame_scores(detector, original, evidence) if is_sampled else {}
            # One frame that shows someone undoes the cloak, so none goes unjudged as saved.
            if name in ensemble.attacked:
                yield from _as_saved(name, detector, saved, before, evidence)
            if before:
                yield from _uploaded(name, detector, saved, before, evidence, name in judges)
        if is_sampled:
            yield from _matched(original, saved, options, evidence)


def _as_saved(
    name: str, detector: Detector, saved: Frame, before: dict[int | None, float], evidence: Evidence
) -> Iterator[Measurement]:
    measured = partial(Measurement, limit=detector.threshold, backend=name, frame=saved.index)
    for number, score in frame_scores(detector, saved, evidence).items():
        if number is None:
            yield measured(
                what="person score where nobody was found",
                meaning="The noise should not make a detector see someone new.",
                value=score,
            )
        else:
            what = "person score in the saved output"
            yield measured(
                what=what,
                meaning="A detector that the cloak was made against should miss them.",
                value=score,
                person=number,
                before=before.get(number),
            )


def _uploaded(
    name: str,
    detector: Detector,
    saved: Frame,
    before: dict[int | None, float],
    evidence: Evidence,
    is_judge: bool,
) -> Iterator[Measurement]:
    def count(scores: dict[int | None, float]) -> int:
        return sum(bool(n) and score > detector.threshold for n, score in scores.items())

    # A slow model that was spared for its time would take as long again for every upload.
    for where in [_AFTER_JPEG] if is_judge and is_slow(detector) else _UPLOADS:
        yield Measurement(
            what=f"people found by a model that was {'not ' * is_judge}attacked",
            meaning="This is how many a website with this model would still find.",
            where=where,
            value=count(frame_scores(detector, saved, evidence, *_UPLOADS[where])),
            before=count(before),
            limit=0,
            required=False,
            backend=name,
            frame=saved.index,
        )


def _matched(
    original: Frame, saved: Frame, options: CloakOptions, evidence: Evidence
) -> Iterator[Measurement]:
    faces = recognizable(evidence.people, saved.index)
    if faces and (embedder := recognizer_for(options, evidence.backends)):
        uploaded = jpeg(saved.pixels, 75)
        for number, face in faces.items():
            old, new = (embedder.embed_face(each, face) for each in (original.pixels, uploaded))
            yield Measurement(
                what="likeness to the original face, for the recognizer that was attacked",
                meaning="The recognizer should no longer match the face.",
                where=_AFTER_JPEG,
                value=float(np.dot(old, new)),
                limit=embedder.threshold,
                person=number,
                required=False,
                backend=evidence.backends.name(FACE_EMBEDDER),
                frame=saved.index,
            )


UNDETECTED = Check(
    "undetected", _measure, summary="The attacked detectors, run as stock, do not find the person."
)
