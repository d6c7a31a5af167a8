"""A pixel test that is cheap enough for every frame, and picks frames for the slow detectors."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from privkit import Evidence, Frame, Mask, Measurement
from privkit_removal.physical.video.sameness import colour_noise, same_places

# Above what a lossy save does to a slightly blurred pixel, to which the video's own noise is added.
_UNCHANGED_LUMA, _UNCHANGED_CHROMA = 8, 4
_PER_LEVEL_OF_NOISE = 3
_UNCHANGED_LIMIT = 0.85
_STANDS_OUT_LEVELS = 16
_MIN_SHARE_STANDING_OUT = 0.05
_SUSPECT_FROM = 0.5
_SUSPECTS_OF_A_KIND = 2


class Place(NamedTuple):
    person: int
    frame: int
    basis: str


def unchanged_shares(evidence: Evidence) -> dict[Place, float]:
    shares = {}
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        noise = colour_noise(original.pixels, saved.pixels)
        chroma = _UNCHANGED_CHROMA + _PER_LEVEL_OF_NOISE * noise
        for person in evidence.people:
            if seen := person.sightings.get(saved.index):
                place = Place(person.number, saved.index, seen.basis)
                shares[place] = _unchanged(original, saved, evidence.promised(seen), chroma)
    return shares


def measurements(shares: Mapping[Place, float]) -> Iterator[Measurement]:
    """Only where they were found. In other frames the place may have been empty all along."""
    for place, share in shares.items():
        if place.basis == "found":
            yield Measurement(
                what="share of the place that looks as it did",
                meaning=(
                    "The person should not have been left in any frame. An outline holds some "
                    "background too, which rightly stays as it was."
                ),
                value=share,
                limit=_UNCHANGED_LIMIT,
                person=place.person,
                frame=place.frame,
            )


def suspects(shares: Mapping[Place, float]) -> set[int]:
    """The frames where a place changed least, and those where it changed less than just around.

    Empty places fill the first list, so the second is what catches a single missed frame.
    """
    by_time = {(place.person, place.frame): share for place, share in shares.items()}

    def jump(place: Place) -> float:
        around = (by_time.get((place.person, place.frame + step)) for step in (-1, 1))
        return shares[place] - float(np.mean([s for s in around if s is not None] or [0]))

    likely = [place for place, share in shares.items() if share >= _SUSPECT_FROM]
    least_changed = sorted(likely, key=lambda place: -shares[place])
    rankings = (
        [place for place in least_changed if place.basis != "assumed"],
        [place for place in least_changed if place.basis == "assumed"],
        sorted(likely, key=lambda place: -jump(place)),
    )
    return {
        frame
        for ranking in rankings
        for frame in list(dict.fromkeys(place.frame for place in ranking))[:_SUSPECTS_OF_A_KIND]
    }


def _unchanged(original: Frame, saved: Frame, region: Mask, chroma: int) -> float:
    box = region.box.intersection(original.box)
    inside, before = region.within(box), original.pixels[box.slices]
    if not inside.any():
        return 0
    usual = np.median(before[inside][::7], axis=0).astype(np.int16)
    red, green, blue = np.moveaxis(np.abs(before - usual) > _STANDS_OUT_LEVELS, 2, 0)
    standing_out = inside & (red | green | blue)
    # Any fill gives a plain wall back as it was, so what has contrast must have stayed too.
    if standing_out.sum() < _MIN_SHARE_STANDING_OUT * inside.sum():
        return 0
    same = same_places(before, saved.pixels[box.slices], luma=_UNCHANGED_LUMA, chroma=chroma)
    return float(min(same[inside].mean(), same[standing_out].mean()))
