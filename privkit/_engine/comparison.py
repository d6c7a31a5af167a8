"""`audit`: the checks on a pair of files, whoever made the second."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from privkit._engine.account import account_for, how_many_found, nobody_found, what_failed
from privkit._engine.api import StrPath, refuse_bad_report
from privkit._engine.audit import audit as run_checks
from privkit._engine.cast import Cast
from privkit._engine.casting import gather_cast
from privkit._engine.choices import Choices
from privkit._engine.destinations import refuse_clashes
from privkit._engine.likeness import read_references
from privkit._engine.lining_up import at_one_size, confirm_same_scene
from privkit._engine.plans import match_inputs, open_plan, plan_file
from privkit._engine.publish import publish, require_state_folder
from privkit._engine.sweep import strays_of, sweep
from privkit._engine.treatment import Seeds, Treatment
from privkit._media.medium import Saved
from privkit._media.read_photo import Photo, read_photo
from privkit._media.trailer import has_trailer
from privkit._models.loader import Loader, Usage
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import PrivkitError
from privkit._types.plan import Plan
from privkit._types.protector import Protector, Task
from privkit._types.report import Report, Result, Status
from privkit._types.settings import ChoiceKeywords, Progress, Settings, no_progress

_LOSSLESS = (".png", ".tif", ".tiff", ".bmp")


class AnyMethod(Protector):
    """Stands for whatever hid someone. It is the default choice here, and no choice elsewhere."""

    name = "any"
    promise = ("unlike", "unrecognized")
    caveat = (
        "This compares each person with the same place in the result. A heavy blur passes. That, "
        "outline, setting and companions can still identify someone, and whoever was not found "
        "was not checked."
    )

    def protect(self, task: Task) -> Iterable[Frame]:
        raise NotImplementedError("it only has a promise")


def audit(
    original: StrPath,
    protected: StrPath,
    *,
    plan: Plan | StrPath | None = None,
    report: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **settings: Unpack[ChoiceKeywords],
) -> Report:
    """Check a protected photo against its original, as `privkit audit` does.

    Each person is held to the promise of their choice. Without one, the place must no longer
    resemble them. Neither file is changed.
    """
    source, result_path = Path(original), Path(protected)
    opened, asked = open_plan(plan, Settings(**settings))
    choices = Choices(asked, default=AnyMethod)
    choices.require_kind(Kind.PHOTO)
    loader = Loader(asked, progress)
    if report is not None:
        refuse_clashes(
            [source, result_path], [*choices.like, *plan_file(plan)], [(Path(report), "the report")]
        )
        refuse_bad_report(Path(report), force=force)
        require_state_folder()
    before, after = _read(source), _read(result_path)
    comparable, saved_pixels = at_one_size(before.pixels, after.pixels)
    planned = match_inputs(opened, [source], choices)[source] if opened else None

    backends = Usage(loader)
    clip = Clip.from_array(before.pixels)
    references = read_references(choices.like, backends)
    cast = gather_cast(clip, Origin(), planned, choices, backends, progress, references)
    boxes = [person.sightings[0].box for person in cast.people.values()]
    is_lined_up = confirm_same_scene(comparable, saved_pixels, boxes)
    # People are outlined in the sharp original, and then compared in the reduced one.
    cast.outline()
    cast.clip = Clip.from_array(comparable)
    is_resized = before.pixels.shape != after.pixels.shape
    is_exact = result_path.suffix.lower() in _LOSSLESS and not is_resized
    metadata = after.metadata
    if has_trailer(result_path.read_bytes()):
        metadata += ("data after the picture's end",)
    saved = Saved(Clip.from_array(saved_pixels), b"", is_exact, metadata)

    result = _judge(cast, saved, choices, backends, Usage(loader), progress)
    result.input, result.output = str(source), str(result_path)
    if is_resized:
        result.notices.append("The sizes differ, so the two were compared at the smaller one.")
    if not is_lined_up:
        result.notices.append(
            "The background is too plain to confirm that the two line up. "
            "If one was cropped or shifted, the checks compared the wrong places."
        )
    if metadata:
        result.notices.append(f"The protected file holds: {', '.join(metadata)}.")
    account = Report(privkit_version=version("privkit"), results=[result])
    if report is not None:
        publish(Path(report), account.to_json().encode(), force=force)
    return account


def _read(path: Path) -> Photo:
    try:
        return read_photo(path)
    except PrivkitError as error:
        raise PrivkitError(f"{path}: {error}") from error


def _judge(
    cast: Cast, saved: Saved, choices: Choices, backends: Usage, unused: Usage, progress: Progress
) -> Result:
    """`unused` stands for the backends that made the output, which are not known."""
    treatment = Treatment(cast, choices, unused, Seeds(0, 0), progress)
    treatment.take_as_done()
    findings = run_checks(cast, treatment, saved, None, backends, progress)
    for finding in findings:
        # Another tool's decoder can differ from ours by a level, which harms nobody.
        if finding.check == "kept":
            finding.measured = replace(finding.measured, required=False)
    sweeps = sweep(backends, saved.clip, cast, choices, progress, is_ours=False)
    findings += [each.finding("in the output") for each in sweeps]
    strays = strays_of(sweeps)
    if not cast.people and not strays:
        return replace(nobody_found(cast, unused, backends), verdict="There is nobody to compare.")

    result = account_for(cast, treatment, findings, unused, backends)
    for check in result.checks:
        check.backend_took_part = None
    result.notices += [
        "Someone who was not found in the original is seen at x {0}-{2}, y {1}-{3}.".format(*box)
        for box in (person.sightings[0].box for person in strays)
    ]
    if result.status == Status.WITHHELD:
        verdict = f"Not passed: {what_failed(result.checks)}."
        return replace(result, status=Status.NOT_PASSED, verdict=verdict)
    found = how_many_found(cast) + (
        f": {len(cast.hidden)} compared, {len(cast.kept)} kept" if cast.kept else " and compared"
    )
    return replace(result, status=Status.PASSED, verdict=f"{found}; every required check passed.")
