"""`audit`: the checks on a pair of files, whoever made the second."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from privkit._audit.blur import blur_notices
from privkit._audit.pairs import Pair, confirm_lined_up, read_pairs
from privkit._media.labels.labels import Labels
from privkit._media.medium import Saved
from privkit._output.paths import StrPath, kind_of, refuse_clashes
from privkit._output.receipts import require_state_folder
from privkit._people.assign import assign
from privkit._people.context import Context
from privkit._people.find import find
from privkit._people.outline import outlined
from privkit._people.scene import Scene
from privkit._pipeline.existing import audit_existing
from privkit._pipeline.pages import entries_for
from privkit._pipeline.pipeline import Pipeline
from privkit._plans.match_plan import match_inputs
from privkit._plans.opening import open_plan, plan_file
from privkit._report.save import refuse_bad_report, save_report
from privkit._report.verdict import how_many_found, what_failed, with_verdict
from privkit._types.clip import Frame
from privkit._types.dataset import Origin
from privkit._types.errors import UsageError
from privkit._types.person import finds_of
from privkit._types.plan import Plan
from privkit._types.protector import Protector, Task
from privkit._types.report import Report, Result, Status
from privkit._types.settings import ChoiceKeywords, Progress, Settings, no_progress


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
    keep_credit: bool = False,
    keep_caption: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **settings: Unpack[ChoiceKeywords],
) -> Report:
    """Check a protected photo or video against its original, as `privkit audit` does.

    Each person is held to the promise of their choice. Without one, the place must no longer
    resemble them. Neither file is changed. Credits and a caption count as metadata unless kept.
    """
    source, result_path = Path(original), Path(protected)
    opened, asked = open_plan(plan, Settings(**settings))
    pipeline = Pipeline(asked, progress, default=AnyMethod)
    choices = pipeline.choices
    choices.require_kind(kind_of(source))
    if report is not None:
        refuse_clashes(
            [source, result_path], [*choices.like, *plan_file(plan)], [(Path(report), "the report")]
        )
        refuse_bad_report(Path(report), force=force)
        require_state_folder()
    labels = Labels.for_any_tool(credit=keep_credit, caption=keep_caption)
    pairs = read_pairs(source, result_path, labels, progress)
    planned = match_inputs(opened, [source])[source] if opened else None
    results = []
    for pair, entry in zip(pairs, entries_for(len(pairs), planned, pipeline), strict=True):
        result = _compare(pair, pipeline.context_for(pair.original, Origin(), entry))
        result.input, result.output = str(source), str(result_path)
        results.append(result)
        if len(pairs) > 1:
            result.verdict = f"Page {len(results)}. {result.verdict}"
    account = Report(privkit_version=version("privkit"), results=results)
    if report is not None:
        save_report(account, Path(report), progress, force=force, is_audit=True)
    return account


def _compare(pair: Pair, context: Context) -> Result:
    # Which backends made the output is not known, so all that are used here are judges.
    finding = replace(context, backends=context.judges)
    scene = assign(find(pair.original, finding), finding)
    notices = [*pair.notices, *confirm_lined_up(pair, scene.people.values())]
    # People are outlined in the sharp original, and then compared in the reduced one.
    scene = replace(outlined(scene, finding), clip=pair.comparable)

    result = _judge(scene, pair.saved, context)
    result.notices += notices + blur_notices(scene, pair.saved.clip)
    if metadata := pair.saved.metadata:
        result.notices.append(f"The protected file holds: {', '.join(metadata)}.")
    return result


def _judge(scene: Scene, saved: Saved, context: Context) -> Result:
    for protector in context.choices.protectors(*scene.choices.values()):
        if protector.draws_over:
            raise UsageError(f"'{protector.name}' can be audited only while its output is made.")
    result, missed = audit_existing(scene, saved, context)
    if not (scene.people or missed):
        verdict = "There is nobody to compare."
        return replace(result, status=Status.NOBODY_FOUND, verdict=verdict)
    for check in result.checks:
        check.backend_took_part = None
    result.notices += [
        "Someone who was not found in the original is seen at x {0}-{2}, y {1}-{3}.".format(*box)
        for box in (next(iter(finds_of(person).values())).box for person in missed)
    ]
    if result.status == Status.WITHHELD:
        verdict = f"Not passed: {what_failed(result.checks)}."
        return replace(result, status=Status.NOT_PASSED, verdict=verdict)
    found = how_many_found(scene, context.kind)
    if scene.kept:
        found += f": {len(scene.hidden)} compared, {len(scene.kept)} kept"
    else:
        found += " and compared"
    passed = replace(result, status=Status.PASSED)
    return with_verdict(passed, f"{found}; every required check passed.")
