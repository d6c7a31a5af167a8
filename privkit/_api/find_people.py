"""`find_people`: who is in each photo or video, as a plan and as numbered previews."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from privkit._media.photos.formats import WRITTEN
from privkit._media.read_clip import clips_in
from privkit._output.paths import Destination, StrPath, as_paths, marked, pair_media, refuse_clashes
from privkit._output.publish import publish, require_aid_writable
from privkit._output.receipts import is_aid
from privkit._people.find import find
from privkit._pipeline.pipeline import Pipeline
from privkit._types.errors import ModelError, PrivkitError, UsageError
from privkit._types.file_digest import file_digest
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
    destinations, _ = pair_media(as_paths(inputs, preview), preview, as_pictures=True)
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
    entries: list[PlannedInput] = []
    for page, clip in enumerate(clips_in(place.source, pipeline.progress), 1):
        context = pipeline.context_for(clip, place.origin)
        found = context.kind.with_lasting_masks(find(clip, context), context)
        for notice in context.backends.notices:
            pipeline.progress(notice.removesuffix("."), None)
        if draws:
            preview = marked(place.output, f"page-{page}") if entries else place.output
            require_aid_writable(preview, force=force)
            written, file = WRITTEN[preview.suffix.lower()], io.BytesIO()
            context.kind.preview(found).save(file, written.name, **written.save_options)
            publish(preview, file.getvalue(), force=force, as_aid=True)
        digest = entries[0].sha256 if entries else file_digest(place.source)
        size = clip.width, clip.height
        blank = PlannedInput(file=str(place.source), sha256=digest, size=size, people=[])
        entries.append(context.kind.to_entry(blank, found))
    return entries[0].model_copy(update={"further_pages": entries[1:]})
