"""The check that another body stands where the person stood.

The core's `unlike` can refuse a sound swap, as it takes shared edges and pose for a likeness.
"""

from collections.abc import Iterator
from functools import partial

from privkit import BODY_EMBEDDER, Check, Evidence, Frame, Mask, Measurement

# A face is about 3% of a standing body.
COPIED_LIMIT = 0.02
COARSE_LIMIT = 0.7
# Any two smaller crops are blurs, which look alike to an embedder.
_EMBEDDED_FROM = 32


def _compare(
    original: Frame, saved: Frame, region: Mask, number: int, evidence: Evidence
) -> Iterator[Measurement]:
    from privkit_swap.likeness import coarse_likeness, copied_share

    measured = partial(Measurement, person=number, frame=original.index)
    pictures = (original.pixels, saved.pixels)
    # A body that was drawn on the original's edges has them too, and differs only in colour.
    in_any_colour = not getattr(evidence.options, "inner_edges", False)
    yield measured(
        what="share of patches with the original detail" + ("" if in_any_colour else " and colour"),
        meaning="The new body should not copy the person's detail.",
        value=copied_share(*pictures, region, in_any_colour=in_any_colour),
        limit=COPIED_LIMIT,
    )
    yield measured(
        what="likeness of the coarse colours, which a blur leaves",
        meaning="The new body should not be a blur of the person.",
        value=coarse_likeness(*pictures, region),
        limit=COARSE_LIMIT,
    )
    is_large = max(region.box.width, region.box.height) >= _EMBEDDED_FROM
    if is_large and evidence.is_sampled(original.index):
        embedder = evidence.backends.get(BODY_EMBEDDER)
        before, after = (
            embedder.embed(each[region.box.slices], region.pixels) for each in pictures
        )
        yield measured(
            what="similarity of the new body to the person",
            meaning="To an image model, the new body should look like someone else.",
            value=float(before @ after),
            limit=embedder.threshold,
            backend=evidence.backends.name(BODY_EMBEDDER),
            # Two strangers in one pose can exceed it.
            required=False,
        )


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            seen = person.sightings.get(original.index)
            # An assumed place may hold only background, which rightly looks as it did.
            if seen and seen.basis != "assumed":
                yield from _compare(original, saved, seen.region, person.number, evidence)


BODY_REPLACED = Check(
    "body-replaced", _measure, summary="Neither the person's detail nor their colours remain."
)
