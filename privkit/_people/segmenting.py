"""Asks a segmenter for people's masks, with the things that they carry."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from privkit._people.grades import best_guess, united
from privkit._types.clip import Frame, Pixels
from privkit._types.geometry import Box, Mask, Outline
from privkit._types.person import Sighting
from privkit._types.roles import PersonSegmenter

Wanted = Mapping[int, Mapping[int, Sighting]]
"""By frame index, and then by a person's number."""


def segment(
    frames: Iterable[Frame],
    wanted: Wanted,
    segmenter: PersonSegmenter,
    *,
    is_video: bool,
    exact: bool = False,
) -> Iterator[tuple[int, int, Mask]]:
    """A number, a frame's index and a mask, for each sighting that is wanted."""
    with_things = getattr(segmenter, "outlines_things", False) and not exact
    asked: deque[int] = deque()

    def things_of(seen: Sighting) -> Sequence[Box]:
        return seen.carried if with_things else ()

    def prompts() -> Iterator[tuple[Pixels, Sequence[Box]]]:
        for frame in (frame for frame in frames if frame.index in wanted):
            asked.append(frame.index)
            people = wanted[frame.index].values()
            yield frame.pixels, [box for s in people for box in (*_body_of(s), *things_of(s))]

    if is_video and hasattr(segmenter, "segment_frames"):
        results = segmenter.segment_frames(prompts(), exact=exact)
    else:
        results = (segmenter.segment(*prompt) for prompt in prompts())
    for masks in map(iter, results):
        index = asked.popleft()
        for number, seen in wanted[index].items():
            body = list(islice(masks, len(_body_of(seen))))
            things = list(islice(masks, len(things_of(seen))))
            yield (
                number,
                index,
                _with_things(united(body), things or [*map(Mask.filled, seen.carried)]),
            )


def _body_of(seen: Sighting) -> Sequence[Box]:
    """Each part is outlined by itself, so that joining them uncovers no pixel."""
    return seen.parts or [seen.box]


def _with_things(body: Mask, things: Sequence[Mask]) -> Mask:
    """A plain mask is the body alone. An outline takes in the things, but is never sure of them."""
    if not isinstance(body, Outline):
        return body
    return united([body, *(best_guess(thing) or Outline.unknown(thing.box) for thing in things)])
