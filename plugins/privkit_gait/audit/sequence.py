"""What the audit measures on a saved walk."""

from collections.abc import Iterator
from functools import partial

from privkit import Evidence, Measurement, PrivkitError
from privkit_gait.audit.reenacted import judged
from privkit_gait.options import IOU_OF_STRENGTH
from privkit_gait.recognition.embedding import embed
from privkit_gait.recognition.gallery import gallery_of
from privkit_gait.recognition.similarity import closest, similarity
from privkit_gait.roles import AUDITOR, DESCRIPTOR
from privkit_gait.silhouettes.alignment import (
    Masks,
    aligned,
    aligned_alike,
    masks_of,
    shown_in_both,
)
from privkit_gait.silhouettes.measures import changes, mean_iou

_IOU_SLACK = 0.04
_MEASURE_LIMITS = {"cadence": 0.05, "stride width": 0.1, "trunk lean": 2.0}

_advisory = partial(Measurement, person=1, required=False)


def measure(evidence: Evidence) -> Iterator[Measurement]:
    pairs = partial(shown_in_both, evidence.original, evidence.saved)
    source, saved = (aligned(pair[side] for pair in pairs()) for side in (0, 1))
    if not len(saved):
        raise PrivkitError("Nothing is left of the walk. The figure may be too small.")
    yield from _matches(evidence, source, saved, aligned_alike(pairs()))
    yield from judged(evidence, source, saved)

    descriptor = evidence.backends.get(DESCRIPTOR)
    if descriptor.threshold is not None:
        yield _advisory(
            what="similarity of the mean frame to the source's",
            meaning="The average silhouette should no longer be the person's.",
            value=similarity(descriptor, source, saved),
            limit=descriptor.threshold,
            backend=evidence.backends.name(DESCRIPTOR),
        )
    yield _advisory(
        what="change in shape (1 - IoU)",
        meaning="The outline should not have moved further than you allowed.",
        value=1 - mean_iou(masks_of(evidence.original), masks_of(evidence.saved)),
        limit=round(1 - IOU_OF_STRENGTH[evidence.options.strength] + _IOU_SLACK, 3),
    )
    for name, change in changes(source, saved).items():
        unit = "in degrees" if name == "trunk lean" else "as a share"
        yield _advisory(
            what=f"change in {name}, {unit}",
            meaning="What a clinician reads should be nearly as it was.",
            value=change,
            limit=_MEASURE_LIMITS[name],
        )


def _matches(
    evidence: Evidence, source: Masks, saved: Masks, alike: Masks
) -> Iterator[Measurement]:
    auditor, name = evidence.backends.get(AUDITOR), evidence.backends.name(AUDITOR)
    gallery = gallery_of(evidence.dataset, auditor)
    own = gallery.calibration if gallery else None
    threshold = own.threshold if own else auditor.threshold
    if threshold is None:
        raise PrivkitError(
            f"'{name}' has no threshold, and the input has too few subjects for one."
        )
    yield Measurement(
        what="similarity to the source" + (", limit calibrated on this data set" if own else ""),
        meaning="A gait recognizer should take the result for someone else.",
        value=closest(auditor, source, saved, alike),
        limit=threshold,
        person=1,
        backend=name,
    )
    if gallery:
        before, after = (
            gallery.nearest_other(embed(auditor, walk), evidence.subject)
            for walk in (source, saved)
        )
        # Among many subjects, some stranger always passes the threshold.
        limit = max(before, own.typical if own else threshold)
        what = "similarity to the nearest other subject"
        yield _advisory(
            what=what,
            meaning="The walk should not now pass for another of your subjects.",
            value=after,
            limit=limit,
            before=before,
            backend=name,
        )
