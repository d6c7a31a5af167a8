"""The Python calls. Every command is one of these with different choices."""

import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from privkit._engine.destinations import Destination, plan_photos, real, refuse_clashes, sibling
from privkit._engine.files import Files
from privkit._engine.pipeline import Pipeline
from privkit._engine.publish import publish, require_state_folder, require_writable
from privkit._engine.sequence_destinations import plan_sequences
from privkit._media.medium import ArrayMedium
from privkit._media.sequence import SequenceMedium
from privkit._models.loader import Loader, Usage
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.report import Report, Result, Status
from privkit._types.settings import Progress, Settings, SettingsKeywords, no_progress

StrPath: TypeAlias = str | os.PathLike[str]

_PLANNERS = {Kind.PHOTO: plan_photos, Kind.SILHOUETTES: plan_sequences}


def protect(
    inputs: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    kind: Kind = Kind.PHOTO,
    report: StrPath | None = None,
    preview: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    on_result: Callable[[Result], None] | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Report:
    """Protect photos or silhouette sequences, or folders of them, as the commands do.

    A request that cannot be right raises `UsageError` before any work. Trouble with one input
    raises nothing: it is in that input's result, and the others go on.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = list(dict.fromkeys(map(Path, given)))
    output = None if output is None else os.fspath(output)
    if not paths or output == "":
        raise UsageError("The output's name is empty." if paths else "No input was given.")
    if kind not in _PLANNERS:
        raise UsageError(f"Files can be of the kinds {' and '.join(_PLANNERS)}, not {kind}.")
    pipeline.choices.require_kind(kind)
    destinations, skipped = _PLANNERS[kind](paths, output)
    report_path, preview_path = (None if path is None else Path(path) for path in (report, preview))
    if preview_path:
        roots = [Path(output)] if output else [sibling(path, "protected") for path in paths]
        _refuse_bad_preview(preview_path, kind, roots)
    _refuse_bad_plan(destinations, report_path, preview_path, pipeline, force)
    require_state_folder()

    files = Files(pipeline, kind, force=force, preview=preview_path)
    results = []
    for destination in destinations:
        results.append(files.protect(destination))
        if on_result:
            on_result(results[-1])
    account = Report(privkit_version=version("privkit"), results=results, skipped=skipped)
    if report_path:
        publish(report_path, account.to_json().encode(), force=force)
    return account


def protect_array(
    pixels: NDArray[Any],
    *,
    kind: Kind | None = None,
    progress: Progress = no_progress,
    **settings: Unpack[SettingsKeywords],
) -> tuple[NDArray[Any] | None, Result]:
    """Protect uint8 RGB with shape (height, width, 3) or (frames, height, width, 3).

    With `kind=Kind.SILHOUETTES`, the shape is (frames, height, width) and any number type will do.
    Returns a new array of the same shape and type, or None where a command would write no file.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    pixels = np.asarray(pixels)
    try:
        sequence = SequenceMedium(pixels) if kind == Kind.SILHOUETTES else None
        medium = sequence or ArrayMedium(Clip.from_array(pixels, kind=kind))
    except (ValueError, PrivkitError) as error:
        raise UsageError(f"Cannot take this array: {str(error).removesuffix('.')}.") from error
    pipeline.choices.require_kind(medium.clip.kind)
    outcome = pipeline.run(medium, Origin())
    is_released = outcome.result.status == Status.PUBLISHED or pipeline.settings.keep_failed
    if not (outcome.saved and is_released):
        return None, outcome.result
    if sequence:
        return sequence.as_array(outcome.saved.clip), outcome.result
    frames = np.stack([frame.pixels for frame in outcome.saved.clip])
    return frames.reshape(pixels.shape), outcome.result


def load_backends(
    *, progress: Progress = no_progress, **settings: Unpack[SettingsKeywords]
) -> Backends:
    """The backends that a job with these settings would get, for work outside a job."""
    return Usage(Loader(Settings(**settings), progress))


def _refuse_bad_preview(preview: Path, kind: Kind, roots: Sequence[Path]) -> None:
    if kind != Kind.SILHOUETTES:
        raise UsageError("A preview can be made of silhouettes only.")
    if preview.suffix.lower() != ".gif":
        raise UsageError(f"The preview is a GIF, so give {preview} the suffix .gif.")
    for root in roots:
        if real(root) in real(preview).parents:
            raise UsageError(f"The preview shows the source, so keep it out of the folder {root}.")


def _refuse_bad_plan(
    destinations: Sequence[Destination],
    report: Path | None,
    preview: Path | None,
    pipeline: Pipeline,
    force: bool,
) -> None:
    settings = pipeline.settings
    if settings.people and len(destinations) > 1:
        raise UsageError("People's numbers belong to one photo. Give a single input.")
    written = [(each.output, f"the output of {each.source}") for each in destinations]
    if settings.keep_failed:
        written += [(each.failed_output, "a failed output") for each in destinations]
    extras = [(path, f"the {n}") for path, n in ((report, "report"), (preview, "preview")) if path]
    sources = [each.source for each in destinations]
    refuse_clashes(sources, pipeline.choices.named_paths(), written + extras)
    if report and report.suffix.lower() != ".json":
        raise UsageError(f"The report is JSON, so give {report} the suffix .json.")
    for path, _ in extras:
        require_writable(path, force=force)
