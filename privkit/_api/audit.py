"""`audit`: the checks on a pair of files, whoever made the second."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from privkit._api.protect import StrPath
from privkit._audit.evaluate import audit as run_checks
from privkit._audit.pairs import confirm_lined_up, read_pair
from privkit._audit.second_search import strays_of, sweep
from privkit._media.medium import Saved
from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._output.paths import kind_of, refuse_clashes
from privkit._output.receipts import require_state_folder
from privkit._people.choices import Choices
from privkit._people.find import gather_cast
from privkit._people.likeness import read_references
from privkit._people.scene import Cast
from privkit._plans.matching import match_inputs, open_plan, plan_file
from privkit._protect.apply import Seeds, Treatment
from privkit._report.records import account_for, how_many_found, nobody_found, what_failed
from privkit._report.save import refuse_bad_report, save_report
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
    force: bool = False,
    progress: Progress = no_progress,
    **settings: Unpack[ChoiceKeywords],
) -> Report:
    """Check a protected photo or video against its original, as `privkit audit` does.

    Each person is held to the promise of their choice. Without one, the place must no longer
    resemble them. Neither file is changed.
    """
    source, result_path = Path(original), Path(protected)
    opened, asked = open_plan(plan, Settings(**settings))
    choices = Choices(asked, default=AnyMethod).for_kind(kind_of(source))
    choices.require_kind(kind_of(source))
    loader = Loader(asked, progress)
    if report is not None:
        refuse_clashes(
            [source, result_path], [*choices.like, *plan_file(plan)], [(Path(report), "the report")]
        )
        refuse_bad_report(Path(report), force=force)
        require_state_folder()
    pair = read_pair(source, result_path, progress)
    planned = match_inputs(opened, [source], choices)[source] if opened else None

    backends = BackendSession(loader)
    references = read_references(choices.like, backends)
    cast = gather_cast(pair.original, Origin(), planned, choices, backends, progress, references)
    notices = [*pair.notices, *confirm_lined_up(pair, cast.people.values())]
    # People are outlined in the sharp original, and then compared in the reduced one.
    cast.outline()
    cast.clip = pair.comparable

    result = _judge(cast, pair.saved, choices, backends, BackendSession(loader), progress)
    result.input, result.output = str(source), str(result_path)
    result.notices += notices
    if metadata := pair.saved.metadata:
        result.notices.append(f"The protected file holds: {', '.join(metadata)}.")
    account = Report(privkit_version=version("privkit"), results=[result])
    if report is not None:
        save_report(account, Path(report), progress, force=force, is_audit=True)
    return account


def _judge(
    cast: Cast,
    saved: Saved,
    choices: Choices,
    backends: BackendSession,
    unused: BackendSession,
    progress: Progress,
) -> Result:
    """`unused` stands for the backends that made the output, which are not known."""
    for protector in choices.protectors(*cast.choices.values()):
        if protector.draws_over:
            raise UsageError(f"'{protector.name}' can be audited only while its output is made.")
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
        for box in (next(iter(finds_of(person).values())).box for person in strays)
    ]
    if result.status == Status.WITHHELD:
        verdict = f"Not passed: {what_failed(result.checks)}."
        return replace(result, status=Status.NOT_PASSED, verdict=verdict)
    found = how_many_found(cast) + (
        f": {len(cast.hidden)} compared, {len(cast.kept)} kept" if cast.kept else " and compared"
    )
    return replace(result, status=Status.PASSED, verdict=f"{found}; every required check passed.")
