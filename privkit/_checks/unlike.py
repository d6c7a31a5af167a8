"""The check that a place no longer looks like the person who was there."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image

from privkit._checks.detail_removed import EDGES_LIMIT, EDGES_MEANING, EDGES_MEASURED, edges_left
from privkit._types.check import Check, Evidence, Measurement
from privkit._types.clip import Frame, Pixels
from privkit._types.geometry import Mask, union_within
from privkit._types.roles import BODY_EMBEDDER

# Of the person's size. Any more would take much of a head with it.
_RIM = 0.008
# Any two smaller crops are blurs, which look alike to an embedder.
_EMBEDDED_FROM = 32
_COLOUR_CELLS = 8
_SAME_COLOUR_LEVELS = 24
_COLOURS_LIMIT = 0.8


def core_of(region: Mask) -> Mask:
    """The part of a mask that is surely the person. The rest may rightly stay as it was."""
    box = region.box
    if region.pixels.all():
        upright = box._replace(left=box.left + box.width // 4, right=box.right - box.width // 4)
        if box.width <= box.height:
            return Mask.filled(upright)
        lying = box._replace(top=box.top + box.height // 4, bottom=box.bottom - box.height // 4)
        return Mask(box, union_within(map(Mask.filled, (upright, lying)), box))
    around = box.grown(1)
    outside = Mask(around, ~region.within(around))
    inside = ~outside.widened(round(_RIM * max(box.width, box.height)), around).within(box)
    return Mask(box, inside) if inside.any() else region


def colours_left(original: Pixels, saved: Pixels, mask: Mask) -> float:
    """The share of the mask whose colours, averaged over large cells, are the original's."""
    cell = max(mask.box.width, mask.box.height) / _COLOUR_CELLS
    grid = (max(1, round(mask.box.width / cell)), max(1, round(mask.box.height / cell)))

    def by_cell(plane: np.ndarray) -> np.ndarray:
        inside = Image.fromarray((plane * mask.pixels).astype(np.float32))
        return np.asarray(inside.resize(grid, Image.Resampling.BOX))

    change = saved[mask.box.slices].astype(np.int16) - original[mask.box.slices]
    weights = by_cell(mask.pixels)
    largest = np.max([np.abs(by_cell(change[..., channel])) for channel in range(3)], axis=0)
    return float(weights[largest <= _SAME_COLOUR_LEVELS * weights].sum() / weights.sum())


def _compare(
    original: Frame, saved: Frame, core: Mask, number: int, evidence: Evidence
) -> Iterator[Measurement]:
    measured = partial(Measurement, person=number, frame=original.index)
    edges = edges_left(original.pixels, saved.pixels, core)
    yield measured(what=EDGES_MEASURED, meaning=EDGES_MEANING, value=edges, limit=EDGES_LIMIT)
    if not core.area or max(core.box.width, core.box.height) < _EMBEDDED_FROM:
        return
    if evidence.is_sampled(original.index):
        embedder = evidence.backends.get(BODY_EMBEDDER)
        before, after = (
            embedder.embed(each.pixels[core.box.slices], core.pixels) for each in (original, saved)
        )
        yield measured(
            what="similarity of the place to the person",
            meaning="To an image model, the place should not look like the person.",
            value=float(before @ after),
            limit=embedder.threshold,
            backend=evidence.backends.name(BODY_EMBEDDER),
        )
    yield measured(
        what="share with the original colours, which a blur leaves",
        meaning="The person's colours should be gone. A blur leaves them.",
        value=colours_left(original.pixels, saved.pixels, core),
        limit=_COLOURS_LIMIT,
        # Someone dressed like the wall behind them fails this however well they are removed.
        required=False,
    )


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            seen = person.sightings.get(original.index)
            # An assumed place may hold only background, which rightly looks as it did.
            if seen and seen.basis != "assumed":
                core = core_of(evidence.promised(seen))
                yield from _compare(original, saved, core, person.number, evidence)


UNLIKE = Check("unlike", _measure, summary="The place no longer resembles the person.")
