"""The check that the attacked detectors no longer find the cloaked people."""

from collections.abc import Iterator

from privkit import DETECTOR, Check, Evidence, Measurement
from privkit_removal.cloak.upload import jpeg, shrink
from privkit_removal.scores import View, best_scores

_AS_SAVED = "in the saved output"
_VIEWS: dict[str, View] = {
    _AS_SAVED: lambda pixels: pixels,
    "after JPEG 75": lambda pixels: jpeg(pixels, 75),
    "at half size with JPEG 75": lambda pixels: jpeg(shrink(pixels, 0.5), 75),
}


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for name, detector in evidence.backends.all(DETECTOR).items():
        before = best_scores(detector, evidence.original, evidence)
        for where, view in _VIEWS.items():
            best = best_scores(detector, evidence.saved, evidence, view)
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
