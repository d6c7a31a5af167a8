"""The manifold of stand-ins: outfits and heads that belong to nobody, drawn from a seed alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import ImageColor

from privkit import Person
from privkit_avatar.vectors import Floats

OUTFITS = ("jacket", "sweater", "hoodie")
HAIRDOS = ("short", "swept", "curly", "beanie")

# No top or trousers has a colour of skin, so that nobody looks undressed.
_TOPS = (
    *("#2f7f86", "#3d6db5", "#b23a48", "#4f8a4b", "#6b54a3"),
    *("#d9a521", "#56a3cf", "#1f5f4a", "#8c2f5e", "#34466e"),
)
_TROUSERS = ("#2b3a55", "#3c3f46", "#44566e", "#34413a", "#565b63")
_TRIMS = ("#e9e6df", "#c9d3dc", "#2d3138")
_HAIR = ("#2a2320", "#3f2e24", "#52392a", "#33333a")
# Shades of wood, as on an artist's lay figure. They are the same for everyone's stand-in.
_WOODS = ("#d8b08a", "#b98a62")


@dataclass(frozen=True, eq=False)
class Look:
    outfit: str
    hairdo: str
    top: Floats
    trousers: Floats
    trim: Floats
    hair: Floats
    skin: Floats

    @classmethod
    def of(cls, seed: int) -> "Look":
        rng = np.random.default_rng(seed)
        top, trousers, trim, hair = (
            _rgb(each[rng.integers(len(each))]) for each in (_TOPS, _TROUSERS, _TRIMS, _HAIR)
        )
        light, dark = map(_rgb, _WOODS)
        outfit, hairdo = (each[rng.integers(len(each))] for each in (OUTFITS, HAIRDOS))
        return cls(outfit, hairdo, top, trousers, trim, hair, light + rng.random() * (dark - light))


def cast_looks(
    people: Sequence[Person], seeds: Mapping[int, int], rng: np.random.Generator
) -> dict[int, Look]:
    """Those without a seed of their own get tops that tell them apart, while colours last."""
    looks = {each.number: Look.of(seeds[each.number]) for each in people if each.number in seeds}
    for person in sorted(people, key=lambda each: each.sightings[min(each.sightings)].box):
        if person.number not in looks:
            drawn = [Look.of(seed) for seed in rng.integers(2**62, size=3 * len(_TOPS)).tolist()]
            worn = [tuple(look.top) for look in looks.values()]
            looks[person.number] = min(drawn, key=lambda look: worn.count(tuple(look.top)))
    return looks


def _rgb(colour: str) -> Floats:
    return np.array(ImageColor.getrgb(colour), float)
