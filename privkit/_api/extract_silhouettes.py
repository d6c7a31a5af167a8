"""`extract_silhouettes`: the walks of a video as they are, for work on gait."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from privkit._media.sequences.array_pickle import dump_array
from privkit._media.sorts import is_video
from privkit._output.paths import Destination, StrPath, as_paths, refuse_clashes
from privkit._output.publish import publish, require_aid_writable
from privkit._output.sequence_paths import for_video, videos_in
from privkit._pipeline.pipeline import Pipeline
from privkit._pipeline.walks import cut_out_walks, nobody_walks
from privkit._plans.match_plan import match_inputs
from privkit._plans.opening import open_plan
from privkit._types.errors import ModelError, PrivkitError, UsageError
from privkit._types.plan import Plan, PlannedInput
from privkit._types.report import Report, Result, Status
from privkit._types.settings import ModelKeywords, Progress, Settings, no_progress

_CAVEAT = "These silhouettes are not protected, and identify people by their walk."


def extract_silhouettes(
    inputs: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    plan: Plan | StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **settings: Unpack[ModelKeywords],
) -> Report:
    """Write an aligned, unprotected sequence for each person, as `privkit gait extract` does."""
    opened, chosen = open_plan(plan, Settings(**settings))
    pipeline = Pipeline(chosen, progress)
    output = None if output is None else os.fspath(output)
    paths = as_paths(inputs, output)
    videos = [each for path in paths for each in _videos_at(path, output)]
    sources = [each.source for each in videos]
    planned = match_inputs(opened, sources) if opened else {}
    refuse_clashes(sources, [], [(each.output, f"the walks of {each.source}") for each in videos])
    results = []
    for video in videos:
        try:
            results += _extract(video, pipeline, planned.get(video.source), force=force)
        except ModelError:
            raise
        except PrivkitError as error:
            results.append(
                Result(status=Status.FAILED, verdict=str(error), input=str(video.source))
            )
    return Report(privkit_version=version("privkit"), results=results)


def _videos_at(path: Path, output: str | None) -> list[Destination]:
    if is_video(path):
        return [for_video(path, output, "silhouettes")]
    if not (path.is_dir() and (videos := videos_in(path, output, "silhouettes"))):
        raise UsageError(f"{path} is not a video file, or a folder of them.")
    return videos


def _extract(
    video: Destination, pipeline: Pipeline, planned: PlannedInput | None, *, force: bool
) -> list[Result]:
    walks, notices, _ = cut_out_walks(video, pipeline, planned)
    if not walks:
        return [nobody_walks(video, notices)]
    for walk in walks:
        require_aid_writable(walk.destination.output, force=force)
    results = []
    for walk in walks:
        output = walk.destination.output
        publish(output, dump_array(walk.silhouettes), force=force, as_aid=True)
        results.append(
            Result(
                status=Status.PUBLISHED,
                verdict=walk.account,
                input=str(video.source),
                output=str(output),
                backends=walk.backends,
                caveats=[_CAVEAT],
            )
        )
    results[-1].notices = notices
    return results
