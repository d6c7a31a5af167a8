"""The check that the attacked detectors no longer find the cloaked people."""

from collections.abc import Iterator
from functools import partial

from privkit import DETECTOR, Check, Evidence, Measurement
from privkit_removal.cloak.upload import jpeg, shrink
from privkit_removal.scores import View, best_scores, frame_scores

_AS_SAVED = "in the saved output"
_VIEWS: dict[str, View] = {
    _AS_SAVED: lambda pixels: pixels,
    "after JPEG 75": lambda pixels: jpeg(pixels, 75),
    "at half size with JPEG 75": lambda pixels: jpeg(shrink(pixels, 0.5), 75),
}


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for name, detector in evidence.backends.all(DETECTOR).items():
        before = best_scores(detector, evidence.original, evidence)
        for frame in evidence.saved:
            # One frame that shows someone undoes the cloak, so none goes unjudged as saved.
            for where in _VIEWS if evidence.is_sampled(frame.index) else [_AS_SAVED]:
                measured = partial(
                    Measurement, limit=detector.threshold, backend=name, frame=frame.index
                )
                for number, score in frame_scores(detector, frame, evidence, _VIEWS[where]).items():
                    if number is not None:
                        yield measured(
                            what=f"person score {where}",
                            value=score,
                            person=number,
                            required=where == _AS_SAVED,
                            before=before.get(number),
                        )
                    elif where == _AS_SAVED:
                        yield measured(what="person score where nobody was found", value=score)


UNDETECTED = Check(
    "undetected", _measure, summary="The named detectors, run as stock, do not find the person."
)
