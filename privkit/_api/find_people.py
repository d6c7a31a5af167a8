"""`find_people`: who is in each photo or video, as a plan and as numbered previews."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from PIL import Image

from privkit._api.protect import StrPath, as_paths
from privkit._media.photos.formats import WRITTEN
from privkit._media.previews.numbered import numbered_page
from privkit._media.previews.strips import strips_page
from privkit._media.read_clip import read_clip
from privkit._models.backend_session import BackendSession
from privkit._output.paths import Destination, marked, plan_photos, refuse_clashes
from privkit._output.publish import publish, require_aid_writable
from privkit._output.receipts import is_aid
from privkit._people.find import gather_cast
from privkit._people.scene import Cast
from privkit._pipeline.run import Pipeline
from privkit._plans.matching import entry_for
from privkit._types.clip import Kind
from privkit._types.errors import ModelError, PrivkitError, UsageError
from privkit._types.plan import Plan, PlannedInput
from privkit._types.settings import ModelKeywords, Progress, Settings, no_progress


def find_people(
    inputs: StrPath | Sequence[StrPath],
    *,
    plan: StrPath | None = None,
    preview: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    on_found: Callable[[PlannedInput], None] | None = None,
    **settings: Unpack[ModelKeywords],
) -> Plan:
    """Find everyone in photos and videos, or folders of them, as `privkit people` does.

    `plan` is a file to save the result in. `preview` is a picture, or for many inputs a folder.
    An input that cannot be read raises nothing: it is in the result's `failed`.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    preview = None if preview is None else os.fspath(preview)
    destinations, _ = plan_photos(as_paths(inputs, preview), preview, as_pictures=True)
    # In a folder they would otherwise have the very names of the protected photos.
    destinations = [
        each
        if each.output == Path(preview or "")
        else replace(each, output=marked(each.output, "preview"))
        for each in destinations
        if not is_aid(each.source)
    ]
    if not destinations:
        raise UsageError("That is a preview. Give the photo itself.")
    plan_path = None if plan is None else Path(plan)
    written = [(each.output, f"the preview of {each.source}") for each in destinations if preview]
    written += [(plan_path, "the plan")] if plan_path else []
    refuse_clashes([each.source for each in destinations], [], written)
    if plan_path and plan_path.suffix.lower() != ".json":
        raise UsageError(f"The plan is JSON, so give {plan_path} the suffix .json.")
    for path, _ in written:
        require_aid_writable(path, force=force)

    result = Plan()
    for each in destinations:
        try:
            result.inputs.append(_survey(each, pipeline, draws=bool(preview), force=force))
        except ModelError:
            raise
        except PrivkitError as error:
            result.failed[str(each.source)] = str(error)
            continue
        if on_found:
            on_found(result.inputs[-1])
    if plan_path and result.inputs:
        publish(plan_path, result.to_json().encode(), force=force, as_aid=True)
    return result


def _survey(place: Destination, pipeline: Pipeline, *, draws: bool, force: bool) -> PlannedInput:
    clip, backends = read_clip(place.source, pipeline.progress), BackendSession(pipeline.loader)
    cast = gather_cast(clip, place.origin, None, pipeline.choices, backends, pipeline.progress)
    if clip.kind == Kind.PHOTO:
        cast.outline()
    for notice in backends.notices:
        pipeline.progress(notice.removesuffix("."), None)
    if draws:
        written, file = WRITTEN[place.output.suffix.lower()], io.BytesIO()
        _page(cast).save(file, written.name, **written.save_options)
        publish(place.output, file.getvalue(), force=force, as_aid=True)
    return entry_for(place.source, cast)


def _page(cast: Cast) -> Image.Image:
    if cast.clip.kind == Kind.VIDEO:
        return strips_page(cast.clip, [*cast.people.values()])
    (frame,) = cast.clip
    return numbered_page(frame.pixels, {n: each.sightings[0] for n, each in cast.people.items()})
