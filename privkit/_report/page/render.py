"""Fills the page's templates, a piece at a time."""

import base64
import hashlib
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files
from itertools import count
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from privkit._media.videos.formats import clock
from privkit._report import wording
from privkit._report.page.measures import measures_of
from privkit._report.page.overview import Overview, has_warning, is_perturbed, tamed
from privkit._report.page.thumbnails import Thumbnail, Thumbnails
from privkit._types.report import Report, Result
from privkit._types.settings import Progress

_PACKAGE = "privkit._report.page"


def page_pieces(report: Report, path: Path, progress: Progress, *, is_audit: bool) -> Iterator[str]:
    """`path` is where the page will lie. `is_audit` is for files that privkit only checked."""
    overview = Overview(report)
    thumbnails, done = Thumbnails(len(overview.outputs)), count()

    def thumbnail_of(result: Result) -> Thumbnail | None:
        progress("Writing the report", next(done) / len(overview.outputs))
        return thumbnails.of(result)

    style = files(_PACKAGE).joinpath("templates/page.css").read_text(encoding="utf-8")
    template = _environment().get_template("page.html")
    return template.generate(
        report=report,
        overview=overview,
        is_audit=is_audit,
        thumbnail_of=thumbnail_of,
        link_to=partial(_link, path.parent),
        unfound=wording.UNFOUND,
        written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _link(folder: Path, output: str) -> str:
    """Relative, so that it survives a move of both. No name can pass for a scheme after the dot."""
    try:
        relative = Path(os.path.relpath(os.path.realpath(output), os.path.realpath(folder)))
    except ValueError:  # On another drive.
        return Path(output).absolute().as_uri()
    return f"./{quote(os.fsencode(relative.as_posix()))}"


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clock": clock,
        "measures": measures_of,
        "measured": wording.measured,
        "number": wording.number,
        "outcome": wording.outcome,
        "remarks": wording.remarks,
        "person_title": wording.title,
        "status_words": wording.status_words,
        "tamed": tamed,
        "thousands": "{:,}".format,
    }
    environment.tests.update(warned=has_warning, perturbed=is_perturbed)
    return environment


def _as_text(value: object) -> object:
    """Escaping alone would let undecodable bytes and right-to-left overrides through."""
    return value if isinstance(value, Markup) else wording.printable(str(value))
