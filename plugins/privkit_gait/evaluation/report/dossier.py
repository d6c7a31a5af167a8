"""The folder that a lab attaches to a release: the tables, their JSON and the plots."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from privkit import PrivkitError
from privkit_gait.evaluation.report import plots
from privkit_gait.evaluation.report.table import markdown
from privkit_gait.evaluation.results import Evaluation

_FILES = ("evaluation.md", "evaluation.json", *(f"{name}.png" for name in plots.NAMES))


def prepare(folder: Path, *, force: bool) -> None:
    """Before the long work, so that none of it is lost to a folder that cannot be written."""
    if not force and (taken := [name for name in _FILES if (folder / name).exists()]):
        raise PrivkitError(f"{folder / taken[0]} exists. Add --force to replace it.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PrivkitError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def save(folder: Path, found: Evaluation, figures: Iterable[tuple[str, Figure]]) -> None:
    # An earlier evaluation's plot would pass for this one's.
    for name in _FILES:
        (folder / name).unlink(missing_ok=True)
    found.save(folder / "evaluation.json")
    lines = ["# Gait evaluation", "", *markdown(found), "", "## Plots"]
    with (folder / "evaluation.md").open("w", encoding="utf-8") as page:
        print(*lines, sep="\n", file=page)
        for name, figure in figures:
            figure.savefig(folder / f"{name}.png")
            print(f"\n![{name}]({name}.png)", file=page)
