"""`find_people`: who is in each photo, as a plan and as numbered previews."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from privkit._engine.api import StrPath, as_paths
from privkit._engine.casting import gather_cast
from privkit._engine.destinations import Destination, marked, plan_photos, refuse_clashes
from privkit._engine.pipeline import Pipeline
from privkit._engine.plans import entry_for
from privkit._engine.publish import is_aid, is_ours, publish, require_state_folder, require_writable
from privkit._media.formats import WRITTEN
from privkit._media.numbered import numbered_preview
from privkit._media.read_photo import read_photo
from privkit._models.loader import Usage
from privkit._types.clip import Clip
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
    """Find and outline everyone in photos, or folders of them, as `privkit people` does.

    `plan` is a file to save the result in. `preview` is a picture, or for many inputs a folder.
    A photo that cannot be read raises nothing: it is in the result's `failed`.
    """
    pipeline = Pipeline(Settings(**settings), progress)
    preview = None if preview is None else os.fspath(preview)
    destinations, _ = plan_photos(as_paths(inputs, preview), preview)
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
        require_writable(path, force=force)
        if is_ours(path) and not is_aid(path) and not force:
            raise PrivkitError(
                f"{path} is an earlier output. Choose another name, or add --force to replace it."
            )
        require_state_folder()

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
    photo = read_photo(place.source)
    clip, backends = Clip.from_array(photo.pixels), Usage(pipeline.loader)
    cast = gather_cast(clip, place.origin, None, pipeline.choices, backends, pipeline.progress)
    cast.outline()
    for notice in backends.notices:
        pipeline.progress(notice.removesuffix("."), None)
    if draws:
        people = {number: person.sightings[0] for number, person in cast.people.items()}
        picture = numbered_preview(photo.pixels, people, WRITTEN[place.output.suffix.lower()])
        publish(place.output, picture, force=force, as_aid=True)
    return entry_for(place.source, cast)
