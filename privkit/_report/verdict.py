"""The sentence that says what became of one input."""

from collections.abc import Iterable
from dataclasses import replace

from privkit._media.videos.formats import clock
from privkit._people.kind_handler import KindHandler
from privkit._people.scene import FoundBy, Scene
from privkit._types.report import CheckRecord, Result

_TIMES_NAMED = 8


def nobody_found(scene: Scene) -> str:
    cause = "Everyone was marked as not a person" if scene.dismissed else "Nobody was found"
    return (
        f"{cause}, so nothing was written. "
        f"If the {scene.clip.kind} really shows nobody, add --allow-empty."
    )


def how_many_found(scene: Scene, kind: KindHandler) -> str:
    is_by_faces = FoundBy.FACE_SEARCH in scene.found_by.values()
    count = len(scene.people.keys() - scene.things)
    one, many = kind.counted_faces if is_by_faces else kind.counted
    return f"{count} {one if count == 1 else many} found"


def what_was_done(scene: Scene, kind: KindHandler, *, audited: bool) -> str:
    found, things = how_many_found(scene, kind), scene.things & scene.people.keys()
    hidden, kept = ({p.number for p in each} - things for each in (scene.hidden, scene.kept))
    if not (hidden or kept):
        verdict = "Nobody found and nobody treated."
    elif kept:
        verdict = f"{found}: {len(hidden)} treated, {len(kept)} kept."
    else:
        verdict = f"{found} and treated."
    if count := sum(bool(scene.choices[number]) for number in things):
        verdict += f" {count} other thing{'s' * (count > 1)} hidden."
    return verdict if audited else f"{verdict} Not audited."


def with_verdict(result: Result, sentence: str) -> Result:
    """Whoever did not get what they chose comes first."""
    return replace(result, verdict=" ".join([*(each.text for each in result.concerns), sentence]))


def what_failed(checks: list[CheckRecord]) -> str:
    failed = [check for check in checks if check.required and not check.passed]
    names = dict.fromkeys(f"'{check.check}'" for check in failed)
    numbers = sorted({check.person for check in failed if check.person})
    whom = f" for person {', '.join(map(str, numbers))}" if numbers else ""
    times = when(span for check in failed for span in check.failed_at)
    return f"the required check{'s' * (len(names) > 1)} {', '.join(names)} failed{whom}{times}"


def when(seconds: Iterable[list[float]]) -> str:
    spans: list[list[float]] = []
    for first, last in sorted(seconds):
        if spans and first <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    named = [clock(first) + f"-{clock(last)}" * (last > first) for first, last in spans]
    more = f" and {len(named) - _TIMES_NAMED} more times" if named[_TIMES_NAMED:] else ""
    return f" at {', '.join(named[:_TIMES_NAMED])}{more}" if named else ""
