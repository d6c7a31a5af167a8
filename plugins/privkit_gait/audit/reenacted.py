"""What the audit measures on a saved walk that another body walked.

No recognizer can withhold it. Keeping only the walks that one finds unlike the source would itself
tell something about the source.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from privkit import Evidence, Measurement, PrivkitError
from privkit_gait.recognition.similarity import similarity
from privkit_gait.reenact.cues import stepping
from privkit_gait.reenact.held import measures_in
from privkit_gait.roles import JUDGE
from privkit_gait.silhouettes.alignment import Masks, aligned, masks_of, shown_in_both
from privkit_gait.silhouettes.measures import mean_iou

# Two strangers in step overlap by up to 0.85.
COPY_FROM = 0.9

_measured = partial(Measurement, person=1)


def measure(evidence: Evidence) -> Iterator[Measurement]:
    pairs = partial(shown_in_both, evidence.original, evidence.saved)
    source, saved = (aligned(pair[side] for pair in pairs()) for side in (0, 1))
    if not len(saved):
        raise PrivkitError("Nothing is left of the walk. The figure may be too small.")
    has_step = stepping(aligned(masks_of(evidence.original)), evidence.original.fps).any()
    yield _measured(
        what="sequences without a readable step",
        meaning="The source has to show a step for another body to walk it.",
        value=int(not has_step),
        limit=0,
    )
    yield _measured(
        what="overlap with the source (IoU)",
        meaning="The new walker should not have the person's shape.",
        value=mean_iou(source, saved),
        limit=COPY_FROM,
    )
    yield from judged(evidence, source, saved)
    before, after = (torch.tensor(each).float() for each in (source, saved))
    for name, held in measures_in(evidence.options).items():
        change = held.read(after, evidence.backends) - held.read(before, evidence.backends)
        yield _measured(
            what=f"change in {name}, {held.unit}",
            meaning="A measure that you chose to hold should be nearly as it was.",
            value=float(np.abs(change).max()),
            limit=round(held.step * (0.5 + evidence.options.hold_precision / 2), 3),
            required=False,
        )


def judged(evidence: Evidence, source: Masks, saved: Masks) -> Iterator[Measurement]:
    """Advisory, so that the judge never chooses among attempts."""
    judge = evidence.backends.get(JUDGE)
    if judge.threshold is not None:
        yield _measured(
            what="similarity to the source, for an independent judge",
            meaning="This recognizer did not help to make the walk, or to choose it.",
            value=similarity(judge, source, saved),
            limit=judge.threshold,
            required=False,
            backend=evidence.backends.name(JUDGE),
        )
