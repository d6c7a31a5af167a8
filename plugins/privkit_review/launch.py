"""A review from its start to its last words in the terminal."""

import os
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import typer

from privkit import PrivkitError, Report, Result, Status, UsageError, save_report, show_report
from privkit_review.engine import Engine
from privkit_review.menu import Menu
from privkit_review.plan_file import PlanFile, default_plan_path
from privkit_review.review import Review
from privkit_review.server import serving
from privkit_review.wording import printable
from privkit_review.worker import Worker


def open_review(
    inputs: Sequence[Path], output: str | None, plan: Path | None, engine: Engine
) -> Review:
    """Whatever is wrong with the request as a whole is raised here, before there is a page."""
    if not any(map(os.path.lexists, inputs)):
        raise PrivkitError(f"There is no file or folder {inputs[0]}.")
    engine.check()
    return Review(inputs, output, PlanFile(plan or default_plan_path(inputs)), Menu(engine))


def launch(
    inputs: Sequence[Path],
    output: str | None,
    plan: Path | None,
    engine: Engine,
    *,
    port: int,
    opens_browser: bool,
    report: Path | None = None,
) -> int:
    """Returns the exit code, once the user has quit."""
    review = open_review(inputs, output, plan, engine)
    if report:
        if os.path.realpath(report) == os.path.realpath(review.plan_file.path):
            raise UsageError(f"{report} is the plan. Give the report another name.")
        save_report(None, report, force=engine.force)
    # The work stays on this thread, so that Ctrl-C ends it as it ends any other command.
    with suppress(KeyboardInterrupt), serving(review, port) as address:
        if port and urlsplit(address).port != port:
            _say(f"Port {port} is not free, so another is used.")
        _say("The page is at this address. It shows the originals, so keep it to yourself.")
        typer.echo(address)
        _say(f"Choices are saved in {review.plan_file.path} as you make them. Ctrl-C quits.")
        if opens_browser and _has_a_screen():
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        Worker(review, engine).run()
    account = _sum_up(review)
    if report:
        save_report(account, report, force=engine.force)
        _say(f"The report is in {report}.")
    return account.exit_code


def _has_a_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    hints = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, hints))


def _sum_up(review: Review) -> Report:
    results, outdated, left = [], [], {}
    for item in review.items:
        if item.problem:
            failure = Result(status=Status.FAILED, verdict=item.problem, input=str(item.source))
            results.append(failure)
        elif item.outcome and not review.is_outdated(item):
            results.append(replace(item.outcome.result, resumed=False))
        else:
            left[str(item.source)] = "not protected with its latest choices"
            outdated += [item.output] if item.output.exists() else []
    show_report(Report(privkit_version=version("privkit"), results=results))
    for path in outdated:
        _say(f"Warning: {path} is from before, and may not have your latest choices.")
    if left:
        _say(f"Not protected yet: {len(left)} of {len(review.items)}.")
    if review.plan_file.path.exists():
        _say(
            f"The choices are in {review.plan_file.path}. The same command goes on from here, and "
            "'privkit apply' takes the plan with --plan. It holds outlines, so do not publish it."
        )
    unchecked = [str(path) for path in outdated]
    return Report(
        privkit_version=version("privkit"), results=results, skipped=left, unaccounted=unchecked
    )


def _say(text: str) -> None:
    typer.echo(printable(text), err=True)
