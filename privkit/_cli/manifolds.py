"""`privkit manifold show`, and what every `privkit manifold build` command shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from privkit._cli import flags, parsing
from privkit._cli.shared_options import chain
from privkit._cli.terminal import aligned, progress_display, say
from privkit._types.errors import PrivkitError, UsageError

if TYPE_CHECKING:
    from privkit._api.manifold import Manifold
    from privkit._types.backend import Backends
    from privkit._types.settings import Progress

_MOST_VALUES_COUNTED = 24


def show_manifold(
    which: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="A file, or bodies or faces. Default: both of those."),
    ] = None,
    entries: Annotated[bool, flags.flag("--entries", "List every entry.")] = False,
) -> None:
    """Say what a manifold holds, and which embedder it needs."""
    from privkit._api.manifold import Manifold, on_this_machine

    is_kind = which is None or (which.isalpha() and not Path(which).is_file())
    paths = on_this_machine(which or "*") if is_kind else [Path(which or "")]
    if not paths:
        raise PrivkitError(
            f"No manifold of {which or 'any kind'} is on this machine. That of faces builds "
            "itself on first use, and 'privkit manifold build' makes others."
        )
    for path in paths:
        manifold = Manifold.load(path)
        say(f"{path}: {_summary(manifold)}", "bold", stderr=False)
        for line in aligned(_rows(manifold, entries=entries)):
            say(f"  {line}", stderr=False)


def _summary(manifold: Manifold) -> str:
    embedded = f"embedded with {manifold.embedder}" if manifold.embedder else "not embedded"
    return f"{len(manifold.entries)} {manifold.kind}, {embedded}."


def _rows(manifold: Manifold, *, entries: bool) -> list[list[str]]:
    rows = [["source", manifold.source]] if manifold.source else []
    rows += [[name, "x".join(map(str, array.shape))] for name, array in manifold.arrays.items()]
    for field in dict.fromkeys(name for entry in manifold.entries for name in entry):
        counts = Counter(entry[field] for entry in manifold.entries if field in entry)
        listed = ", ".join(f"{value} ({count})" for value, count in sorted(counts.items()))
        is_short = len(counts) <= _MOST_VALUES_COUNTED and len(counts) < counts.total()
        rows.append([field, listed if is_short else f"{len(counts)} different"])
    for number, entry in enumerate(manifold.entries if entries else [], 1):
        rows.append([str(number), " | ".join(entry.values())])
    return rows


def _build(
    build: Any,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.manifold",
            help="Default: KIND.manifold, such as faces.manifold.",
            show_default=False,
        ),
    ] = Path(),
    use: flags.Use = None,
    preset: flags.Preset = None,
    accept_licence: flags.AcceptLicence = False,
    force: flags.Force = False,
    device: flags.Device = "auto",
    offline: flags.Offline = False,
    quiet: flags.Quiet = False,
) -> None:
    from privkit._api.manifold import SUFFIX
    from privkit._models.backend_session import BackendSession
    from privkit._models.loader import Loader
    from privkit._output.publish import require_writable
    from privkit._output.receipts import require_state_folder
    from privkit._types.settings import Settings

    kind, make = build
    path = output / f"{kind}{SUFFIX}" if output.is_dir() else output
    if path.suffix.lower() != SUFFIX:
        raise UsageError(f"Give {path} the suffix {SUFFIX}.")
    require_writable(path, force=force)
    require_state_folder()
    settings = Settings(
        use=parsing.parse_use(use),
        preset=preset,
        accept_licence=accept_licence,
        device=device,
        offline=offline,
    )
    with progress_display(quiet=quiet) as progress:
        backends = BackendSession(Loader(settings, progress))
        manifold = make(backends, progress)
    manifold.save(path, force=force)
    if not quiet:
        for notice in sorted(backends.notices):
            say(f"Note: {notice}")
        say(f"Saved {path}: {_summary(manifold)}", "green")


def manifold_command(
    function: Callable[..., tuple[str, Callable[[Backends, Progress], Manifold]]],
) -> Callable[..., None]:
    """Make a `manifold build` command from a function of its own Typer arguments.

    The function returns the manifold's kind, and what builds it. The command adds `-o` and the
    options that pick models, and saves the result, by default as KIND.manifold.
    """
    return chain(function, _build)
