"""Between a plan's entries and the engine's inputs and people."""

import base64
import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from privkit._media.read_clip import read_clip
from privkit._people.choices import Choices
from privkit._people.numbering import usable_mask
from privkit._people.scene import Cast
from privkit._plans.video_entries import cast_tracks, with_tracks
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, Person, Sighting
from privkit._types.plan import Find, Plan, PlannedInput, PlannedPerson, checked_plan
from privkit._types.settings import Settings

_NAMES_SHOWN = 5


def open_plan(
    plan: Plan | str | os.PathLike[str] | None, settings: Settings
) -> tuple[Plan | None, Settings]:
    """The settings come back with the plan's `others`, unless they have their own."""
    if plan is None:
        return None, settings
    opened = (
        checked_plan(plan.model_dump(warnings=False), "The plan")
        if isinstance(plan, Plan)
        else Plan.load(plan)
    )
    others = opened.others.strip() or None
    return opened, replace(settings, others=others) if settings.others is None else settings


def plan_file(plan: Plan | str | os.PathLike[str] | None) -> list[Path]:
    """For the list of files that must not be written over."""
    return [] if plan is None or isinstance(plan, Plan) else [Path(plan)]


def entry_for(source: Path, cast: Cast) -> PlannedInput:
    size = (cast.clip.width, cast.clip.height)
    entry = PlannedInput(file=str(source), sha256=_digest(source), size=size, people=[])
    if cast.clip.kind == Kind.VIDEO:
        return with_tracks(entry, cast)
    for number, person in cast.people.items():
        entry.people.append(PlannedPerson(number=number, box=person.sightings[0].box))
        entry.found.append(_as_find(number, person.sightings[0]))
    return entry


def match_inputs(plan: Plan, sources: Sequence[Path], choices: Choices) -> dict[Path, PlannedInput]:
    """By content, so that files can be moved. Only those that cannot be read are left out."""
    by_digest = defaultdict(list)
    for entry in plan.inputs:
        by_digest[entry.sha256.lower()].append(entry)
    matched = {}
    for source in sources:
        if entries := by_digest.get(_digest(source)):
            matched[source] = _by_name(source, entries)
            choices.assign_planned(matched[source])
        elif _is_readable(source):
            names = [entry.file for entry in plan.inputs]
            more = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
            raise UsageError(
                f"The plan was not made for {source}, or that file has changed since. It is for "
                f"{', '.join(names[:_NAMES_SHOWN]) or 'no file'}{more}. "
                "Make a new one with 'privkit people'."
            )
    return matched


def cast_from(entry: PlannedInput, cast: Cast, choices: Choices) -> None:
    bounds = cast.clip.box
    if entry.size != (bounds.width, bounds.height):
        raise UsageError(f"The plan has the wrong size: it is [{bounds.width}, {bounds.height}].")
    if cast.clip.kind == Kind.VIDEO:
        cast_tracks(entry, cast, choices)
        return
    finds = {find.number: find for find in entry.found}
    assigned = choices.assign_planned(entry)
    for number, person in entry.numbered().items():
        box, find = Box.around(*person.box), finds.pop(number, None)
        if find and find.box == box:
            sighting, found_by = _as_sighting(find, bounds), "search"
        else:
            # A segmenter might outline a neighbour instead of the one whom the finder missed.
            is_whole = bool(assigned[number]) and not person.outline
            carried = tuple(Box(*each) for each in find.carried) if find else ()
            # As its own face, so that a face method covers all of it too.
            mask, face = (Mask.filled(box), Face(box)) if is_whole else (None, None)
            sighting = Sighting(box, mask=mask, face=face, carried=carried)
            found_by = "plan"
        cast.add(Person(number, {0: sighting}), assigned[number], found_by)
        if person.choice.strip() or number in choices.numbered:
            cast.chosen.add(number)
    cast.dismissed = [Person(n, {0: _as_sighting(find, bounds)}) for n, find in finds.items()]


def _by_name(source: Path, entries: list[PlannedInput]) -> PlannedInput:
    """Copies of one photo can have different choices."""
    named = [entry for entry in entries if Path(entry.file) == source] or entries
    if any(entry.numbered() != named[0].numbered() for entry in named):
        raise UsageError(
            f"The plan has different choices for copies of {source}: "
            f"{', '.join(entry.file for entry in named)}. Name the input as the plan does."
        )
    return named[0]


def _digest(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _is_readable(path: Path) -> bool:
    try:
        read_clip(path)
    except PrivkitError:
        return False
    return True


def _as_find(number: int, sighting: Sighting) -> Find:
    png = io.BytesIO()
    Image.fromarray(sighting.region.pixels).save(png, "PNG", optimize=True)
    return Find(
        number=number,
        box=sighting.box,
        score=round(float(sighting.score), 3),
        carried=list(sighting.carried),
        mask_box=sighting.region.box,
        mask=base64.b64encode(png.getvalue()).decode(),
    )


def _as_sighting(find: Find, bounds: Box) -> Sighting:
    box, place = Box(*find.box), Box(*find.mask_box)
    try:
        with Image.open(io.BytesIO(base64.b64decode(find.mask)), formats=["PNG"]) as image:
            if image.size != (place.width, place.height):
                raise ValueError("its size is not its box's")
            mask = Mask(place, np.asarray(image.convert("L")) > 0)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The plan's mask for person {find.number} is damaged. "
            "Make a new plan with 'privkit people'."
        ) from error
    carried = tuple(Box(*each) for each in find.carried)
    return Sighting(box, find.score, usable_mask(mask, box, bounds), carried=carried)
