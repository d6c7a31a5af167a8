"""The sentence that says what became of one input."""

from dataclasses import replace

from privkit._media.videos.formats import clock
from privkit._people.kind_handler import KindHandler
from privkit._people.scene import Scene
from privkit._types.report import KEPT_FACE, CheckRecord, Result

_TIMES_NAMED = 8


def nobody_found(scene: Scene) -> str:
    cause = "Every find was deleted from the plan" if scene.dismissed else "Nobody was found"
    return (
        f"{cause}, so nothing was written. "
        f"If the {scene.clip.kind} really shows nobody, add --allow-empty."
    )


def how_many_found(scene: Scene, kind: KindHandler) -> str:
    count, (one, many) = len(scene.people), kind.counted
    return f"{count} {one if count == 1 else many} found"


def what_was_done(scene: Scene, kind: KindHandler, *, audited: bool) -> str:
    found = how_many_found(scene, kind)
    if not scene.people:
        verdict = "Nobody found and nobody treated."
    elif scene.kept:
        verdict = f"{found}: {len(scene.hidden)} treated, {len(scene.kept)} kept."
    else:
        verdict = f"{found} and treated."
    return verdict if audited else f"{verdict} Not audited."


def with_verdict(result: Result, sentence: str) -> Result:
    """Whoever did not get what they chose comes first."""
    lost = result.kept_but_covered
    sentences = []
    for number in sorted({check.person or 0 for check in lost}):
        parts = [
            f"{'up to ' * bool(c.failed_at)}{c.value:.0%} of "
            f"{'their face' if c.check == KEPT_FACE else 'them'} is covered{_when([c])}"
            for c in lost
            if c.person == number
        ]
        sentences.append(f"Person {number} was to be kept, but {', and '.join(parts)}.")
    return replace(result, verdict=" ".join([*sentences, sentence]))


def what_failed(checks: list[CheckRecord]) -> str:
    failed = [check for check in checks if check.required and not check.passed]
    names = dict.fromkeys(f"'{check.check}'" for check in failed)
    numbers = sorted({check.person for check in failed if check.person})
    whom = f" for person {', '.join(map(str, numbers))}" if numbers else ""
    return (
        f"the required check{'s' * (len(names) > 1)} {', '.join(names)} failed{whom}{_when(failed)}"
    )


def _when(failed: list[CheckRecord]) -> str:
    spans: list[list[float]] = []
    for first, last in sorted(span for check in failed for span in check.failed_at):
        if spans and first <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    named = [clock(first) + f"-{clock(last)}" * (last > first) for first, last in spans]
    more = f" and {len(named) - _TIMES_NAMED} more times" if named[_TIMES_NAMED:] else ""
    return f" at {', '.join(named[:_TIMES_NAMED])}{more}" if named else ""
