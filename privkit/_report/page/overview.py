"""What a report's results have in common, and the order in which to read them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from privkit._plugins.registry import registry
from privkit._report.page.measures import measures_of
from privkit._report.page.plots import plot_of
from privkit._report.wording import cause, is_searched, said_once
from privkit._types.clip import Kind
from privkit._types.protector import Protector, Stage
from privkit._types.report import BackendRecord, CheckRecord, Report, Result, Status

_GRAVEST_FIRST = (
    *(Status.NOT_PASSED, Status.WITHHELD, Status.FAILED, Status.REFUSED, Status.NOBODY_FOUND),
    *(Status.PUBLISHED, Status.PASSED),
)


class Overview:
    def __init__(self, report: Report) -> None:
        results = sorted(report.results, key=_urgency)
        self.count = len(results)
        self.failures = [each for each in results if each.exit_code]
        self.outputs = [each for each in results if not each.exit_code]
        self.statuses = Counter(each.status for each in results)
        self.causes = Counter((each.status, tamed(cause(each), each)) for each in self.failures)
        self.warned = sum(map(has_warning, self.outputs))
        self.unaudited = sum(not each.audited for each in self.outputs)
        self.is_searched = any(map(is_searched, results))
        self.resumed = sum(each.resumed for each in results)
        # A video gives a result for each walk.
        self.is_one_each = len({each.input for each in results}) == len(results)

        self.measures = measures_of(_general(check) for each in results for check in each.checks)
        walks = (each for each in results if _is_about_walks(each))
        plots = map(plot_of, measures_of(_general(c) for each in walks for c in each.checks))
        self.plots = [plot for plot in plots if plot]

        self.caveats = said_once(text for each in results for text in each.caveats)
        self.shared_notices = _shared_notices([each for each in results if each.people])
        self.backends = _backends(results)
        self.options = _options(results)


def tamed(text: str, result: Result) -> str:
    """A library's own error means nothing to whoever signs the report."""
    return text.replace(result.error, "an unexpected error") if result.error else text


def has_warning(result: Result) -> bool:
    return bool(result.concerns) or not all(check.passed for check in result.checks)


def is_perturbed(result: Result) -> bool:
    return any(each.stage == Stage.PERTURB for each in _protectors(result))


def _general(check: CheckRecord) -> CheckRecord:
    """The same for every video, whatever its length."""
    return replace(check, frames_searched=None) if check.frames_searched else check


def _is_about_walks(result: Result) -> bool:
    return any(Kind.SILHOUETTES in each.kinds for each in _protectors(result))


def _protectors(result: Result) -> Iterator[type[Protector]]:
    installed = registry().protectors
    return (installed[name] for name in result.options if name in installed)


def _urgency(result: Result) -> tuple[int, bool, bool]:
    return _GRAVEST_FIRST.index(result.status), result.audited, not has_warning(result)


def _shared_notices(results: list[Result]) -> list[str]:
    """Said a thousand times over, they would bury those that are about one file."""
    if len(results) < 2:
        return []
    return [text for text in results[0].notices if all(text in each.notices for each in results)]


def _backends(results: Iterable[Result]) -> list[BackendRecord]:
    """Workers can have different files for one backend, and then each gets a line."""
    merged: dict[tuple[str, str], BackendRecord] = {}
    for backend in (each for result in results for each in result.backends):
        known = merged.setdefault((backend.name, repr(backend.models)), replace(backend))
        known.made_output |= backend.made_output
        known.audited |= backend.audited
    return [merged[key] for key in sorted(merged)]


def _options(results: Iterable[Result]) -> list[tuple[str, dict[str, Any]]]:
    """A protector's defaults can differ between photos and videos."""
    distinct = {repr(pair): pair for result in results for pair in result.options.items()}
    return [distinct[key] for key in sorted(distinct)]
