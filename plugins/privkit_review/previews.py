"""One frame, small and unchecked, as the choices would make it look."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from PIL import Image

from privkit import Box, Find, Plan, PlannedInput, PlannedPerson
from privkit_review.masks import picture_of, text_of
from privkit_review.places import box_at, paths_of

SIDE = 1024


@dataclass(eq=False)
class Preview:
    """The page asks for one, and the worker makes it."""

    plan: Plan
    frame: int
    seconds: float
    picture: Image.Image
    done: Event
    jpeg: bytes = b""
    problem: str = ""


def as_small_photo(preview: Preview, previewed_as: Callable[[str], str]) -> PlannedInput:
    """The plan's entry for this one picture."""
    (entry,), size = preview.plan.inputs, preview.picture.size
    scale = _Scale(entry.size, size)
    lines = entry.numbered() if entry.frames is None else _in_frame(entry, preview)
    people = [
        scale.line(line).model_copy(
            update={
                "number": number,
                "choice": previewed_as(line.choice or preview.plan.others),
                "same_as": line.same_as if entry.frames is None else None,
                "in_front_of": [each for each in line.in_front_of if each in lines],
            }
        )
        for number, line in lines.items()
    ]
    found = [scale.find(each) for each in entry.found]
    return PlannedInput(file=entry.file, sha256="", size=size, people=people, found=found)


def _in_frame(entry: PlannedInput, preview: Preview) -> dict[int, PlannedPerson]:
    paths, lines = paths_of(entry, with_assumed=False), {}
    for number, line in entry.numbered().items():
        is_found = number in paths
        if box := paths[number].get(preview.frame) if is_found else box_at(line, preview.seconds):
            place = {"box": box, "outline": is_found or line.outline}
            lines[number] = line.model_copy(update={**place, "seconds": None, "then": []})
    return lines


class _Scale:
    def __init__(self, size: tuple[int, int], new_size: tuple[int, int]) -> None:
        self._factors = [new / old for new, old in zip(new_size, size, strict=True)] * 2
        self._bounds = Box(0, 0, *new_size)

    def box(self, edges: tuple[float, ...]) -> Box:
        box = Box.around(*(edge * by for edge, by in zip(edges, self._factors, strict=True)))
        return box.grown(int(min(box.width, box.height) < 2)).intersection(self._bounds)

    def line(self, line: PlannedPerson) -> PlannedPerson:
        mask = self._mask(line.mask, line.mask_box or line.box) if line.mask else {}
        return line.model_copy(update={"box": self.box(line.box), "mask_file": None, **mask})

    def find(self, find: Find) -> Find:
        places = {"box": self.box(find.box), "carried": [*map(self.box, find.carried)]}
        return find.model_copy(update=places | self._mask(find.mask, find.mask_box))

    def _mask(self, text: str, edges: tuple[float, ...]) -> dict[str, object]:
        box, picture = self.box(edges), picture_of(text, Box.around(*edges))
        small = picture and picture.resize((box.width, box.height), Image.Resampling.NEAREST)
        return {"mask": text_of(small) if small else text, "mask_box": box}
