"""Saving a run's report."""

from pathlib import Path

from privkit._media.scratch import Scratch
from privkit._output.publish import publish, require_writable
from privkit._output.receipts import is_aid
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.report import Report, json_pieces
from privkit._types.settings import Progress

_PAGE_SUFFIXES = (".html", ".htm")


def refuse_bad_report(report: Path, *, force: bool) -> None:
    if report.suffix.lower() not in (".json", *_PAGE_SUFFIXES):
        raise UsageError(f"Give the report {report} the suffix .json, or .html for a page.")
    require_writable(report, force=force)
    if is_aid(report) and not force:
        raise PrivkitError(
            f"{report} is a plan. Choose another name, or add --force to replace it."
        )


def save_report(
    report: Report, path: Path, progress: Progress, *, force: bool, is_audit: bool = False
) -> None:
    """Piece by piece, as a large batch's whole text would outweigh the work on any one input."""
    if path.suffix.lower() in _PAGE_SUFFIXES:
        from privkit._report.page.render import page_pieces

        pieces = page_pieces(report, path, progress, is_audit=is_audit)
    else:
        pieces = json_pieces(report)
    text = Scratch()
    text.file.writelines(piece.encode() for piece in pieces)
    publish(path, text, force=force)
