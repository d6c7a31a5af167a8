"""`read_people`: everyone in one photo or video, with their outlines, faces and joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from privkit._media.read_clip import read_clip
from privkit._output.paths import StrPath
from privkit._people.find import find
from privkit._people.outline import outlined
from privkit._pipeline.pipeline import Pipeline
from privkit._plans.match_plan import match_inputs
from privkit._plans.opening import open_plan
from privkit._types.backend import Backends
from privkit._types.clip import Clip
from privkit._types.dataset import Origin
from privkit._types.person import Person
from privkit._types.plan import Plan
from privkit._types.roles import LANDMARKER
from privkit._types.settings import ModelKeywords, Progress, Settings, no_progress


@dataclass(frozen=True)
class Survey:
    clip: Clip
    people: Sequence[Person]
    """With the numbers that `privkit people` gives, or those of the plan."""
    backends: Backends


def read_people(
    source: StrPath,
    *,
    plan: Plan | StrPath | None = None,
    progress: Progress = no_progress,
    **settings: Unpack[ModelKeywords],
) -> Survey:
    """Find everyone and read their pose, as a protector would get them. Nothing is written."""
    path = Path(source)
    opened, chosen = open_plan(plan, Settings(**settings))
    planned = match_inputs(opened, [path]).get(path) if opened else None
    pipeline = Pipeline(chosen, progress)
    clip = read_clip(path, progress)
    context = pipeline.context_for(clip, Origin(path.name), planned)
    context.backends.fetch(LANDMARKER)
    found = find(clip, context)
    posed = {number: person.sightings.keys() for number, person in found.people.items()}
    people = outlined(found, context, posed=posed).people
    return Survey(clip, list(people.values()), context.backends)
