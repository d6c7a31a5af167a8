"""What the audit measures on the silhouettes in a saved video."""

from collections.abc import Iterator

import numpy as np

from privkit import Evidence, Mask, Measurement, PrivkitError
from privkit_gait.audit.reenacted import COPY_FROM
from privkit_gait.footage.window import Window, colour_of, pack, unpacked
from privkit_gait.recognition.similarity import similarity_to_source
from privkit_gait.roles import AUDITOR
from privkit_gait.silhouettes.alignment import masks_of
from privkit_gait.silhouettes.measures import mean_iou

_SAME_COLOUR, _UNCHANGED = 70, 6
_READ_WELL_UP_TO = 0.4


def measure(evidence: Evidence) -> Iterator[Measurement]:
    windows = {person.number: Window(person) for person in evidence.people}
    read_back: dict[int, list[bytes]] = {number: [] for number in windows}
    for frame in evidence.saved:
        for person in evidence.people:
            if place := windows[person.number].places.get(frame.index):
                box = place.intersection(frame.box)
                apart = np.abs(frame.pixels[box.slices].astype(np.int16) - colour_of(person))
                drawn = Mask(box, apart.max(axis=2) <= _SAME_COLOUR)
                read_back[person.number].append(pack(drawn.within(place)))

    auditor, name = evidence.backends.get(AUDITOR), evidence.backends.name(AUDITOR)
    if auditor.threshold is None:
        raise PrivkitError(f"'{name}' has no threshold, which video needs.")
    for number, window in windows.items():
        source = window.source()
        drawn_walk = unpacked(read_back[number], source.box)
        # Much more, and the walk was partly hidden or the background has its colour.
        yield Measurement(
            what="change in shape (1 - IoU), as read back",
            meaning="The drawn walk should be readable in the saved video.",
            value=1 - mean_iou(masks_of(source), masks_of(drawn_walk)),
            limit=_READ_WELL_UP_TO,
            person=number,
            required=False,
        )
        yield Measurement(
            what="similarity of the drawn walk to the person's",
            meaning="A gait recognizer should take the result for someone else.",
            value=similarity_to_source(auditor, source, drawn_walk),
            limit=auditor.threshold,
            person=number,
            backend=name,
        )


def measure_reenacted(evidence: Evidence) -> Iterator[Measurement]:
    """The removal's own checks have shown that the person is gone. This one catches their shape."""
    overlaps: dict[int, list[float]] = {person.number: [] for person in evidence.people}
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            if (seen := person.sightings.get(saved.index)) and seen.basis == "found":
                body, box = seen.region, seen.region.box
                now = saved.pixels[box.slices].astype(np.int16)
                drawn = np.abs(now - colour_of(person)).max(axis=2) <= _SAME_COLOUR
                left = np.abs(now - original.pixels[box.slices]).max(axis=2) <= _UNCHANGED
                shape = mean_iou([body.pixels], [drawn]) * (not body.pixels.all())
                overlaps[person.number].append(max(shape, left[body.pixels].mean()))
    for number, values in overlaps.items():
        yield Measurement(
            what="overlap of the drawn walk with the person's, or share of them unchanged",
            meaning="The new walker should not have the person's shape.",
            value=float(np.mean(values or [0])),
            limit=COPY_FROM,
            person=number,
        )
