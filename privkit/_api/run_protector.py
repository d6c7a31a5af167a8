"""`run_protector`: one protector at work inside another."""

from collections.abc import Sequence

from privkit._people.numbering import walker
from privkit._people.protectors import require_kind
from privkit._protect.task import EngineTask, frames_from
from privkit._types.clip import Clip, Kind
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.person import Person
from privkit._types.protector import Protector, Task
from privkit._types.settings import Progress


def run_protector(
    protector: Protector,
    clip: Clip,
    within: Task,
    *,
    people: Sequence[Person] | None = None,
    attempt: int = 0,
    progress: Progress | None = None,
) -> Clip:
    """What a protector makes of a clip of your own, such as one person's crops or silhouettes.

    It shares the backends, the randomness and the notices of the task `within`. Nobody is searched
    for, so give `people`, unless the clip is of silhouettes. Nothing is audited here: your own
    protector's promise has to cover the result.
    """
    require_kind(protector, clip.kind)
    if people is None and clip.kind != Kind.SILHOUETTES:
        raise UsageError(f"run_protector needs to be told the people in a {clip.kind}.")
    people = [walker(clip)] if people is None else people
    protector.prepare_for(clip.kind)
    task = EngineTask(
        clip=clip,
        original=clip,
        people=people,
        everyone=people,
        backends=within.backends,
        rng=within.rng,
        person_seeds=within.person_seeds,
        attempt=attempt,
        failed_before=frozenset(),
        dataset=within.dataset,
        subject=within.subject,
        subject_rng=within.subject_rng,
        on_progress=progress or within.progress,
    )
    frames = frames_from(protector, task)
    for handing in task.handed_on:
        raise PrivkitError(
            f"'{protector.name}' left person {handing.number} to '{handing.to}', which cannot "
            f"take over inside another protector: {handing.reason}"
        )
    for notice in task.notices:
        within.notice(notice)
    for warning in task.warnings:
        within.warn(warning)
    return frames
