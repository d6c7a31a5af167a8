"""`save_report`: a report that a program put together, as `--report` would write it."""

from pathlib import Path

from privkit._output.paths import StrPath
from privkit._report import save
from privkit._types.report import Report
from privkit._types.settings import no_progress


def save_report(report: Report | None, path: StrPath, *, force: bool = False) -> None:
    """Write JSON or a page, by the suffix. With None, only see that the path can be written."""
    save.refuse_bad_report(Path(path), force=force)
    if report is not None:
        save.save_report(report, Path(path), no_progress, force=force)
