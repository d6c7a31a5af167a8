"""The Python calls. Every command is one of these with different choices."""

import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np

from privkit._engine.destinations import Destination, plan_destinations, refuse_clashes
from privkit._engine.pipeline import Pipeline
from privkit._engine.publish import is_ours, publish, require_state_folder, require_writable
from privkit._media.formats import WRITTEN
from privkit._media.medium import ArrayMedium, PhotoMedium
from privkit._media.read_photo import read_photo
from privkit._types.clip import Clip, Pixels
from privkit._types.errors import UsageError, describe, wants_tracebacks
from privkit._types.report import Report, Result, Status
from privkit._types.settings import Progress, Settings, SettingsKeywords, no_progress

StrPath: TypeAlias = str | os.PathLike[str]


def protect(
    inputs: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    report: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    on_result: Callable[[Result], None] | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Report:
    """Protect photos, or folders of them, as `privkit apply` does.

    A request that cannot be right raises `UsageError` before any work. Trouble with one input
    raises nothing: it is in that input's result, and the others go on.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    destinations, skipped = plan_destinations(
        [Path(path) for path in given], None if output is None else os.fspath(output)
    )
    report_path = None if report is None else Path(report)
    _refuse_bad_plan(destinations, report_path, pipeline.settings, force)

    require_state_folder()

    results = []
    for destination in destinations:
        results.append(_protect_or_explain(pipeline, destination, force))
        if on_result:
            on_result(results[-1])
    account = Report(privkit_version=version("privkit"), results=results, skipped=skipped)
    if report_path:
        publish(report_path, account.to_json().encode(), force=force)
    return account


def protect_array(
    pixels: Pixels, *, progress: Progress = no_progress, **settings: Unpack[SettingsKeywords]
) -> tuple[Pixels | None, Result]:
    """Protect uint8 RGB with shape (height, width, 3), or (frames, height, width, 3).

    Returns a new array of the same shape, or None where a command would write no file.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    pixels = np.asarray(pixels)
    try:
        clip = Clip.from_array(pixels)
    except ValueError as error:
        raise UsageError(f"Cannot take this array: {error}.") from error
    outcome = pipeline.run(ArrayMedium(clip), name="")
    is_released = outcome.result.status == Status.PUBLISHED or pipeline.settings.keep_failed
    if not (outcome.saved and is_released):
        return None, outcome.result
    frames = np.stack([frame.pixels for frame in outcome.saved.clip])
    return frames.reshape(pixels.shape), outcome.result


def _refuse_bad_plan(
    destinations: Sequence[Destination], report: Path | None, settings: Settings, force: bool
) -> None:
    if settings.people and len(destinations) > 1:
        raise UsageError("People's numbers belong to one photo. Give a single input.")
    written = [(each.output, f"the output of {each.source}") for each in destinations]
    if settings.keep_failed:
        written += [(each.failed_output, "a failed output") for each in destinations]
    if report:
        written.append((report, "the report"))
    refuse_clashes([each.source for each in destinations], written)
    if report:
        if report.suffix.lower() != ".json":
            raise UsageError(f"The report is JSON, so give {report} the suffix .json.")
        require_writable(report, force=force)


def _protect_or_explain(pipeline: Pipeline, destination: Destination, force: bool) -> Result:
    try:
        result = _protect_file(pipeline, destination, force)
    except Exception as error:  # Whatever it is, the rest of the batch goes on.
        if wants_tracebacks():
            raise
        status = Status.REFUSED if isinstance(error, UsageError) else Status.FAILED
        result = Result(status=status, verdict=describe(error))
    result.input = str(destination.source)
    return result


def _protect_file(pipeline: Pipeline, destination: Destination, force: bool) -> Result:
    output = destination.output
    photo = read_photo(destination.source)
    require_writable(output, force=force)
    if pipeline.settings.keep_failed:
        require_writable(destination.failed_output, force=force)
    output_format = WRITTEN[output.suffix.lower()]
    outcome = pipeline.run(PhotoMedium(photo, output_format), destination.name)
    result, data = outcome.result, outcome.saved and outcome.saved.data
    is_earlier_version = is_ours(output, destination.source)

    if data and result.status == Status.PUBLISHED:
        if output.exists() and not is_earlier_version:
            result.notices.append(f"Replaced {output}, which was not made from this input.")
        publish(output, data, force=force, source=destination.source)
        result.output = str(output)
        if destination.source.suffix.lower() not in WRITTEN:
            result.notices.append(f"Written as {output_format.name}.")
        return result
    # Left there, it would pass for the result of this run's choices.
    if is_earlier_version:
        output.unlink()
        result.notices.append(f"Removed the earlier output {output}.")
    if data and pipeline.settings.keep_failed:
        publish(destination.failed_output, data, force=force)
        result.failed_output = str(destination.failed_output)
    return result
