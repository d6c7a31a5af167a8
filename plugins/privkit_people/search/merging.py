"""From the finds of several looks to one for each person."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from privkit import Sighting
from privkit_people.search.lens import longer_side

FAINT = 0.1
"""The lowest score that counts, and then only if another detector agrees."""
THRESHOLD = 0.3
SURE = 0.7

_SAME_PERSON_IOU = 0.5
# Boxes of a few pixels never agree well.
_AGREEING_IOU = 0.3
_HINTED, _CONFIRMED = 0.05, 0.25
_DUPLICATE_IOU = 0.7
_PART_SHARE = 0.9
_NEW_BELOW = 0.5

_MEMBER_SHARE, _MEMBER_HEIGHT, _MEMBERS_APART_IOU, _GROUP_FILL = 0.85, 0.7, 0.3, 0.8
_SAME_BOX_IOU = 0.75


def believed(finds: Sequence[Sighting], hints: Sequence[Sighting], speck: float) -> list[Sighting]:
    """One look's finds, weighed against another detector's.

    A doubtful find that is larger than a speck stays, since it is often someone half hidden whom
    only one detector sees.
    """

    def is_believed(find: Sighting) -> bool:
        if _is_group(find, finds):
            # Or someone in front of two others, whom the other detector would see too.
            return _support(find, hints, _SAME_BOX_IOU) >= SURE
        is_speck = longer_side(find.box) < speck and find.score < SURE
        return not is_speck or _support(find, hints, _AGREEING_IOU) >= _HINTED

    likely = distinct(each for each in finds if each.score >= THRESHOLD and is_believed(each))
    faint = (each for each in finds if each.score < THRESHOLD)
    confirmed = [each for each in faint if _support(each, hints, _SAME_PERSON_IOU) >= _CONFIRMED]
    return with_newcomers(likely, confirmed)


def distinct(finds: Iterable[Sighting]) -> list[Sighting]:
    people: list[Sighting] = []
    for find in sorted(finds, key=lambda each: -each.score):
        if not any(_is_repeat(find, known) for known in _touching(find, people)):
            people.append(find)
    # A box around two people would take from the one of them who is kept.
    return [find for find in people if find.score >= SURE or not _is_group(find, people)]


def joined(first: Sequence[Sighting], second: Iterable[Sighting]) -> list[Sighting]:
    """Two looks' boxes on one person agree less well than one look's."""

    def is_known(new: Sighting) -> bool:
        return any(
            _is_repeat(new, old) or new.box.iou(old.box) >= _SAME_PERSON_IOU
            for old in _touching(new, first)
        )

    return [*first, *(new for new in second if not is_known(new))]


def with_newcomers(people: Sequence[Sighting], others: Iterable[Sighting]) -> list[Sighting]:
    """For finds that are often on a part of someone: only those in new places count."""
    return [
        *people,
        *(
            new
            for new in distinct(others)
            if all(new.box.share_inside(old.box) < _NEW_BELOW for old in _touching(new, people))
        ),
    ]


def _touching(find: Sighting, others: Iterable[Sighting]) -> list[Sighting]:
    left, top, right, bottom = find.box
    return [
        other
        for other in others
        if other.box.left < right and left < other.box.right
        if other.box.top < bottom and top < other.box.bottom
    ]


def _is_repeat(find: Sighting, known: Sighting) -> bool:
    """The same box again, or a doubtful one around a large part of a known person.

    A small box inside a large one stays: it may be somebody in the background.
    """
    is_part = (
        find.box.share_inside(known.box) >= _PART_SHARE and 4 * find.box.area >= known.box.area
    )
    return find.box.iou(known.box) >= _DUPLICATE_IOU or (is_part and find.score < SURE)


def _is_group(find: Sighting, people: Sequence[Sighting]) -> bool:
    """Two sure people fill the box between them, side by side and nearly as tall as it."""
    members = [
        each.box
        for each in _touching(find, people)
        if each.score >= SURE and each.box.share_inside(find.box) >= _MEMBER_SHARE
        if each.box.height >= _MEMBER_HEIGHT * find.box.height
    ]
    return any(
        one.iou(other) < _MEMBERS_APART_IOU
        and one.union(other).iou(find.box) >= _GROUP_FILL
        and 2 * (one.area + other.area) >= find.box.area
        for one, other in combinations(members, 2)
    )


def _support(find: Sighting, hints: Iterable[Sighting], least_iou: float) -> float:
    near = _touching(find, hints)
    return max((hint.score for hint in near if hint.box.iou(find.box) >= least_iou), default=0)
