"""How sure a detector is of somebody at each person's place."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from privkit import Clip, Detector, Evidence, Pixels
from privkit_removal.targets import Targets, as_fractions

View = Callable[[Pixels], Pixels]

# Lower scores are not asked for, so this is what stands in the report for them.
_LOWEST_SCORE_REPORTED = 0.01


def best_scores(
    detector: Detector, clip: Clip, evidence: Evidence, view: View | None = None
) -> dict[int | None, float]:
    """The best score on each person over all frames, and under None the best anywhere else."""
    best: dict[int | None, float] = defaultdict(float)
    for frame in clip:
        targets = Targets.in_frame(frame, evidence.people, evidence.everyone)
        if not targets.numbers:
            continue
        viewed = frame.with_pixels(view(frame.pixels)) if view else frame
        finds = detector.detect(viewed.pixels, _LOWEST_SCORE_REPORTED)
        boxes = as_fractions([find.box for find in finds], viewed)
        scores = np.array([find.score for find in finds])
        hits = targets.hits(boxes)
        elsewhere = targets.counts(boxes) & ~hits.any(axis=1)
        for number, chosen in [*zip(targets.numbers, hits.T, strict=True), (None, elsewhere)]:
            best[number] = max(best[number], scores[chosen].max(initial=_LOWEST_SCORE_REPORTED))
    return best
