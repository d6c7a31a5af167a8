"""The check that the attacked detectors no longer find the cloaked people."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from privkit import DETECTOR, Check, Clip, Detector, Evidence, Measurement, Pixels
from privkit_removal.cloak.targets import Targets, as_fractions
from privkit_removal.cloak.upload import jpeg, shrink

View = Callable[[Pixels], Pixels]

# Lower scores are not asked for, so this is what stands in the report for them.
_LOWEST_SCORE_REPORTED = 0.01
_AS_SAVED = "in the saved output"
_VIEWS: dict[str, View] = {
    _AS_SAVED: lambda pixels: pixels,
    "after JPEG 75": lambda pixels: jpeg(pixels, 75),
    "at half size with JPEG 75": lambda pixels: jpeg(shrink(pixels, 0.5), 75),
}


def _best_scores(
    detector: Detector, clip: Clip, view: View, evidence: Evidence
) -> dict[int | None, float]:
    """The best score on each person over all frames, and under None the best anywhere else."""
    best: dict[int | None, float] = defaultdict(float)
    for frame in clip:
        targets = Targets.in_frame(frame, evidence.people, evidence.everyone)
        if not targets.numbers:
            continue
        viewed = frame.with_pixels(view(frame.pixels))
        finds = detector.detect(viewed.pixels, _LOWEST_SCORE_REPORTED)
        boxes = as_fractions([find.box for find in finds], viewed)
        scores = np.array([find.score for find in finds])
        hits = targets.hits(boxes)
        elsewhere = targets.counts(boxes) & ~hits.any(axis=1)
        for number, chosen in [*zip(targets.numbers, hits.T, strict=True), (None, elsewhere)]:
            best[number] = max(best[number], scores[chosen].max(initial=_LOWEST_SCORE_REPORTED))
    return best


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for name, detector in evidence.backends.all(DETECTOR).items():
        before = _best_scores(detector, evidence.original, _VIEWS[_AS_SAVED], evidence)
        for where, view in _VIEWS.items():
            best = _best_scores(detector, evidence.saved, view, evidence)
            for person in evidence.people:
                yield Measurement(
                    what=f"person score {where}",
                    value=best[person.number],
                    limit=detector.threshold,
                    person=person.number,
                    required=where == _AS_SAVED,
                    backend=name,
                    before=before[person.number],
                )
            if where == _AS_SAVED:
                yield Measurement(
                    what="person score where nobody was found",
                    value=best[None],
                    limit=detector.threshold,
                    backend=name,
                )


UNDETECTED = Check(
    "undetected", _measure, summary="The named detectors, run as stock, do not find the person."
)
