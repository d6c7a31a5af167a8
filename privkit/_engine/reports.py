"""Saving a run's report."""

from pathlib import Path

from privkit._engine.publish import publish, require_writable
from privkit._engine.receipts import is_aid
from privkit._media.scratch import Scratch
from privkit._types.errors import PrivkitError, UsageError, describe
from privkit._types.report import Report, json_pieces


def refuse_bad_report(report: Path, *, force: bool) -> None:
    if report.suffix.lower() != ".json":
        raise UsageError(f"The report is JSON, so give {report} the suffix .json.")
    require_writable(report, force=force)
    if is_aid(report) and not force:
        raise PrivkitError(
            f"{report} is a plan. Choose another name, or add --force to replace it."
        )


def save_report(report: Report, path: Path, *, force: bool) -> None:
    """Piece by piece, as a large batch's whole text would outweigh the work on any one input."""
    try:
        text = Scratch()
        text.file.writelines(piece.encode() for piece in json_pieces(report))
    except OSError as error:
        raise PrivkitError(f"Cannot write {path}: {describe(error)}.") from error
    publish(path, text, force=force)
