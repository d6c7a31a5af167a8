"""The step that measures a saved output against the protectors' promises and the engine's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from privkit._audit.findings import Finding, findings_of
from privkit._audit.kept import measure_kept
from privkit._audit.second_search import SecondSearch
from privkit._media.medium import Saved
from privkit._people.context import Context
from privkit._people.ownership import sparing_the_kept
from privkit._plugins.registry import registry
from privkit._protect.treatment import Promise, Treatment
from privkit._types.check import Evidence, Measurement
from privkit._types.errors import PrivkitError, blamed_on


def evaluate(
    treated: Treatment, saved: Saved, searches: Sequence[SecondSearch], context: Context
) -> list[Finding] | None:
    """The whole audit, of an output of ours or of another tool's. None if it is switched off."""
    if not context.settings.audit:
        return None
    context.progress("Checking the saved output", None)
    where = "before the perturbation" if treated.visible else "in the output"
    return [
        *(found for each in treated.promises for found in _judge(each, treated, saved, context)),
        *measure_kept(treated.scene, treated.clip, saved),
        *_metadata(saved, context),
        *(each.finding(where) for each in searches),
    ]


def _judge(promise: Promise, treated: Treatment, saved: Saved, context: Context) -> list[Finding]:
    """A required check that cannot run is an error, never a pass."""
    protector, evidence = promise.protector, _evidence(promise, treated, saved, context)
    findings: list[Finding] = []
    for name in protector.promise:
        if name not in registry().checks:
            raise PrivkitError(f"'{protector.name}' needs the check '{name}', which is missing.")
        with blamed_on(f"Check '{name}'"):
            check = registry().checks[name]
            measured = check.measure(evidence)
            findings += [_explained(each, check.summary) for each in findings_of(name, measured)]
    judged = {each.measured.person for each in findings if each.measured.required}
    if unjudged := sorted(promise.parts.keys() - judged):
        raise PrivkitError(f"No required check of '{protector.name}' judged person {unjudged[0]}.")
    if not promise.left_as:
        return findings
    where = f"before '{promise.left_as[1]}' drew over it"
    return [replace(each, measured=replace(each.measured, where=where)) for each in findings]


def _explained(finding: Finding, summary: str) -> Finding:
    meaning = finding.measured.meaning or summary
    return replace(finding, measured=replace(finding.measured, meaning=meaning))


def _evidence(promise: Promise, treated: Treatment, saved: Saved, context: Context) -> Evidence:
    scene, protector = treated.scene, promise.protector
    people = sparing_the_kept(scene, treated.people_of(protector, promise.parts))
    return Evidence(
        original=scene.clip,
        saved=promise.left_as[0] if promise.left_as else saved.clip,
        visible=None if promise.left_as else treated.visible,
        people=people,
        sample=context.kind.sample(scene, people, context),
        everyone=scene.numbered(scene.people),
        treated_by=treated.treated_by,
        options=protector.options,
        backends=context.judges,
        dataset=context.origin.dataset,
        subject=context.origin.subject,
        is_ours=saved.is_ours,
        is_for_faces=not protector.needs_bodies,
    )


def _metadata(saved: Saved, context: Context) -> Iterator[Finding]:
    if saved.data is not None and context.kind.has_metadata:
        count = len(saved.metadata)
        meaning = "The file should hold no tag, thumbnail or hidden part that you did not ask for."
        measured = Measurement(
            what="metadata blocks in the file", value=count, limit=0, meaning=meaning
        )
        yield Finding("no-metadata", measured)
