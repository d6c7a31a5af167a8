"""Who is in an input, by a search or by a plan, with their choices."""

from privkit._engine.cast import Cast
from privkit._engine.choices import Choices
from privkit._engine.linking import link, walker
from privkit._engine.plans import cast_from
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
from privkit._types.person import Person, Sighting
from privkit._types.plan import PlannedInput
from privkit._types.roles import PERSON_FINDER
from privkit._types.settings import Progress


def gather_cast(
    clip: Clip,
    origin: Origin,
    planned: PlannedInput | None,
    choices: Choices,
    backends: Backends,
    progress: Progress,
) -> Cast:
    cast = Cast(clip, origin, backends, progress)
    if planned:
        cast_from(planned, cast, choices)
        return cast
    people = [walker(clip)] if clip.kind == Kind.SILHOUETTES else _search(clip, backends, progress)
    assigned = choices.assign([person.number for person in people])
    for person in people:
        cast.add(person, assigned[person.number], "search")
    return cast


def _search(clip: Clip, backends: Backends, progress: Progress) -> list[Person]:
    finder = backends.get(PERSON_FINDER)

    def search(frame: Frame) -> list[Sighting]:
        progress("Finding people", frame.index / len(clip))
        return list(finder.find(frame.pixels))

    with blamed_on(f"Finder '{backends.name(PERSON_FINDER)}'"):
        return link(clip, search)
