"""Who carries which of the things that a detector found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from privkit import Box, Sighting

# COCO's names.
CLASSES = (
    *("backpack", "handbag", "suitcase", "umbrella", "cell phone"),
    *("baseball bat", "baseball glove", "tennis racket"),
)
THRESHOLD = 0.5

_REACH = 0.05
_MIN_SHARE_IN_REACH = 0.1
# Any larger, and it is a parasol or the like.
_MAX_SIZE = 1.0


def attach(people: Sequence[Sighting], things: Iterable[Box]) -> list[Sighting]:
    """Each thing goes to the one person who has the best claim to it, if anyone has one."""
    owned: list[list[Box]] = [[] for _ in people]
    for thing in sorted(things):
        claims = [_claim(person, thing) for person in people]
        if any(claims):
            owned[claims.index(max(claims))].append(thing)
    return [replace(person, carried=tuple(own)) for person, own in zip(people, owned, strict=True)]


def _claim(person: Sighting, thing: Box) -> float:
    size = max(person.box.width, person.box.height)
    share = thing.share_inside(person.box.grown(round(_REACH * size)))
    if share < _MIN_SHARE_IN_REACH or max(thing.width, thing.height) > _MAX_SIZE * size:
        return 0
    return share * person.score
