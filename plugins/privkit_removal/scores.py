"""How sure a detector is of somebody at each person's place."""

from collections.abc import Callable

import numpy as np

from privkit import Detector, Evidence, Frame, Pixels
from privkit_removal.targets import Targets, as_fractions

View = Callable[[Pixels], Pixels]

# Lower scores are not asked for, so this is what stands in the report for them.
_LOWEST_SCORE_REPORTED = 0.01


def frame_scores(
    detector: Detector, frame: Frame, evidence: Evidence, view: View | None = None, cut: float = 0
) -> dict[int | None, float]:
    """The best score on each person, and under None the best elsewhere. Empty if none is there.

    `cut` is the share that the view takes from the top and the left.
    """
    targets = Targets.in_frame(frame, evidence.people, evidence.everyone)
    if not targets.numbers:
        return {}
    viewed = frame.with_pixels(view(frame.pixels)) if view else frame
    finds = detector.detect(viewed.pixels, _LOWEST_SCORE_REPORTED)
    boxes = cut + (1 - cut) * as_fractions([find.box for find in finds], viewed)
    scores = np.array([find.score for find in finds])
    hits = targets.hits(boxes)
    elsewhere = targets.counts(boxes) & ~hits.any(axis=1)
    return {
        number: float(scores[chosen].max(initial=_LOWEST_SCORE_REPORTED))
        for number, chosen in [*zip(targets.numbers, hits.T, strict=True), (None, elsewhere)]
    }
