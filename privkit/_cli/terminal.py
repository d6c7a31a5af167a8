"""Progress and messages, which all go to stderr."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from privkit._report.wording import printable

if TYPE_CHECKING:
    from rich.console import Console

    from privkit._types.settings import Progress

_SECONDS_TO_TELL = 1


def _console(*, stderr: bool) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None, *, stderr: bool = True) -> None:
    _console(stderr=stderr).print(printable(text), style=style)


def say_error(text: str) -> None:
    say(f"Error: {text}", "red")


def aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    """Rows as lines with their columns lined up. Nothing is cut, however narrow the terminal."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


class WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Warning: {record.getMessage()}", "yellow")


@contextmanager
def progress_display(*, quiet: bool = False) -> Iterator[Progress]:
    """A `progress` function that draws a bar in a terminal, and prints lines elsewhere."""
    if quiet:
        yield lambda text, fraction: None
    elif not sys.stderr.isatty():
        yield _LineProgress()
    else:
        from rich import progress
        from rich.console import Console

        # Bound to the real stream, since the display takes over sys.stderr while it runs.
        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=Console(file=sys.stderr),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        ) as display:
            bar, time_left = display.add_task("Starting", total=None, left=""), _TimeLeft()

            def show(text: str, fraction: float | None) -> None:
                # `update` takes None to mean "unchanged", so it cannot clear a total.
                display.tasks[0].total = 1 if fraction else None
                left = time_left(text, fraction)
                display.update(bar, description=printable(text), completed=fraction or 0, left=left)

            yield show


class _TimeLeft:
    """For the step that is under way, once it has run long enough to tell."""

    def __init__(self) -> None:
        self._text, self._began, self._from = "", 0.0, 0.0

    def __call__(self, text: str, fraction: float | None) -> str:
        done, now = fraction or 0, time.monotonic()
        if text != self._text or done < self._from:
            self._text, self._began, self._from = text, now, done
        if now - self._began < _SECONDS_TO_TELL or done <= self._from:
            return ""
        seconds = (now - self._began) * (1 - done) / (done - self._from)
        return f"{timedelta(seconds=round(seconds))} left"


class _LineProgress:
    """For logs: a line for each step, and for each quarter of a step that tells how far it is."""

    def __init__(self) -> None:
        self._last, self._time_left = ("", 0), _TimeLeft()

    def __call__(self, text: str, fraction: float | None) -> None:
        quarter, left = min(3, int(4 * (fraction or 0))), self._time_left(text, fraction)
        if (text, quarter) != self._last:
            self._last = (text, quarter)
            say(f"{text}: {quarter * 25}%{left and f', {left}'}" if quarter else f"{text}...")
