"""The audit as the terminal shows it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from privkit._cli.terminal import aligned, say, say_error
from privkit._media.videos.formats import clock
from privkit._report.wording import (
    UNFOUND,
    cause,
    is_searched,
    measured,
    number,
    outcome,
    remarks,
    said_once,
    status_words,
    title,
)
from privkit._types.report import CheckRecord, PersonRecord, Report, Result, Status

_NAMES_SHOWN = 5
_STYLES = {"green": "bold green", "amber": "bold yellow", "red": "bold red"}


class Summary:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._caveats: dict[str, None] = {}

    @contextmanager
    def resumable(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            say("Stopped. What was finished is kept, and the same command goes on from here.")
            raise

    def show_result(self, result: Result) -> None:
        is_as_asked = not (result.exit_code or result.concerns)
        if result.resumed and is_as_asked:
            self._caveats |= dict.fromkeys(result.caveats)
            return
        is_compared = result.status in (Status.PASSED, Status.NOT_PASSED)
        headline = f"{result.output if is_compared else result.input}: {result.verdict}"
        if result.status in (Status.FAILED, Status.REFUSED):
            say_error(headline)
            for notice in result.notices:
                say(f"  Note: {notice}")
            return
        is_good = not result.exit_code
        if is_as_asked and not all(check.passed for check in result.checks):
            headline += " Some checks gave a warning, so look at the result."
        if is_as_asked and self._quiet:
            return
        say(headline, _STYLES[result.colour])
        if not self._quiet:
            for line in _details(result):
                say(f"  {line}")
        for notice in result.notices:
            say(f"  Note: {notice}")
        if is_good:
            self._caveats |= dict.fromkeys(result.caveats)
        if result.status == Status.PUBLISHED:
            say(f"  Saved {result.output}", _STYLES[result.colour].removeprefix("bold "))
        elif result.failed_output:
            say(f"  The failed output is at {result.failed_output}. Do not publish it.")
        elif result.status == Status.WITHHELD:
            say("  Nothing was written. Add --keep-failed to look at it, and see docs/withheld.md.")

    def show_totals(self, report: Report) -> None:
        if report.unaccounted:
            strangers = _some_of(report.unaccounted)
            say(f"Warning: the output folder also holds {strangers}, not checked here.", "yellow")
        if self._quiet:
            return
        for path, reason in report.skipped.items():
            say(f"Skipped {path}: {reason}.")
        if len(report.results) > 1:
            is_one_each = len({each.input for each in report.results}) == len(report.results)
            counts = Counter(result.status for result in report.results)
            totals = [f"{counts[each]} {status_words(each)}" for each in Status if each in counts]
            things = "inputs" if is_one_each else "results"
            say(f"{len(report.results)} {things}: {', '.join(totals)}.", "bold")
            if doubtful := [
                each.output or "" for each in report.results if each.concerns and each.output
            ]:
                say(f"  not quite as chosen: {_some_of(doubtful)}.", "yellow")
            for line in _reasons(report.results):
                say(f"  {line}")
        if resumed := [each for each in report.results if each.resumed]:
            which = resumed[0].output or resumed[0].input if len(resumed) == 1 else len(resumed)
            say(f"Finished by an earlier run, and not done again: {which}. --redo does it anyway.")
        for caveat in said_once(self._caveats):
            say(caveat, "yellow")
        if any(each.output and is_searched(each) for each in report.results):
            say(UNFOUND, "yellow")


def show_report(report: Report, *, quiet: bool = False) -> None:
    """Print a report to stderr, as the commands do."""
    summary = Summary(quiet=quiet)
    for result in report.results:
        summary.show_result(result)
    summary.show_totals(report)


def _reasons(results: Sequence[Result]) -> Iterator[str]:
    """A line for each cause of an input's having no output."""
    inputs: dict[tuple[int, str, str], list[str]] = defaultdict(list)
    for result in results:
        if result.exit_code:
            inputs[result.exit_code, result.status, cause(result)].append(result.input or "")
    for (_, status, why), names in sorted(inputs.items()):
        yield f"{status_words(status)}: {_some_of(names)}. {why}"


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _details(result: Result) -> Iterator[str]:
    yield from aligned(map(_person_row, result.people))
    groups: dict[tuple[object, ...], list[CheckRecord]] = defaultdict(list)
    for check in result.checks:
        groups[check.check, check.what, check.backend, check.required].append(check)
    yield from aligned(map(_check_row, groups.values()))
    if makers := sorted({each.backend or "" for each in result.checks if each.backend_took_part}):
        yield f"Judged by {' and '.join(makers)}, which also helped to make this output."


def _person_row(person: PersonRecord) -> list[str]:
    left, top, right, bottom = person.box
    return [
        title(person),
        "+".join(person.treated_by) or "kept",
        f"x {left}-{right}, y {top}-{bottom}",
        *(["-".join(map(clock, person.seconds))] if person.seconds else []),
        f"score {person.score:.2f}",
        remarks(person),
    ]


def _check_row(checks: Sequence[CheckRecord]) -> list[str]:
    """One line for a measurement that was taken on several people: the worst of them."""
    worst = max(checks, key=lambda check: check.value - check.limit)
    failed = [str(check.person) for check in checks if not check.passed and check.person]
    before = "" if worst.before is None else f"was {number(worst.before)}, "
    return [
        outcome(worst),
        "required" if worst.required else "advisory",
        f"{worst.backend + ': ' if worst.backend else ''}{measured(worst)}",
        f"{number(worst.value, worst.limit)} ({before}limit {number(worst.limit, worst.value)})"
        + (f", person {', '.join(failed)}" if failed else ""),
    ]
