"""The check that another body stands where the person stood.

The core's `unlike` can refuse a sound swap, as it takes shared edges and pose for a likeness.
"""

from collections.abc import Iterator

from privkit import BODY_EMBEDDER, Check, Evidence, Mask, Measurement, Pixels

# A face is about 3% of a standing body.
COPIED_LIMIT = 0.02
COARSE_LIMIT = 0.7
# Any two smaller crops are blurs, which look alike to an embedder.
_EMBEDDED_FROM = 32


def _compare(
    original: Pixels, saved: Pixels, region: Mask, number: int, evidence: Evidence
) -> Iterator[Measurement]:
    from privkit_swap.likeness import coarse_likeness, copied_share

    # A body that was drawn on the original's edges has them too, and differs only in colour.
    in_any_colour = not getattr(evidence.options, "inner_edges", False)
    yield Measurement(
        what="share of patches with the original detail" + ("" if in_any_colour else " and colour"),
        value=copied_share(original, saved, region, in_any_colour=in_any_colour),
        limit=COPIED_LIMIT,
        person=number,
    )
    yield Measurement(
        what="likeness of the coarse colours, which a blur leaves",
        value=coarse_likeness(original, saved, region),
        limit=COARSE_LIMIT,
        person=number,
    )
    if max(region.box.width, region.box.height) >= _EMBEDDED_FROM:
        embedder = evidence.backends.get(BODY_EMBEDDER)
        before, after = (
            embedder.embed(each[region.box.slices], region.pixels) for each in (original, saved)
        )
        yield Measurement(
            what="similarity of the new body to the person",
            value=float(before @ after),
            limit=embedder.threshold,
            person=number,
            backend=evidence.backends.name(BODY_EMBEDDER),
            # Two strangers in one pose can exceed it.
            required=False,
        )


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    worst: dict[tuple[int, str], Measurement] = {}
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            if seen := person.sightings.get(original.index):
                pictures = (original.pixels, saved.pixels)
                for new in _compare(*pictures, seen.region, person.number, evidence):
                    key = (person.number, new.what)
                    worst[key] = max(worst.get(key, new), new, key=lambda each: each.value)
    yield from worst.values()


BODY_REPLACED = Check(
    "body-replaced", _measure, summary="Neither the person's detail nor their colours remain."
)
