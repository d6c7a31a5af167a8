"""Measures a saved output against the protectors' promises and the engine's own."""

from collections.abc import Iterator
from dataclasses import replace

from privkit._audit.findings import Finding, findings_of
from privkit._audit.sampling import sample
from privkit._media.medium import Saved
from privkit._people.scene import Cast
from privkit._plugins.registry import registry
from privkit._protect.apply import Promise, Treatment
from privkit._types.backend import Backends
from privkit._types.check import Evidence, Measurement
from privkit._types.clip import Clip, Kind
from privkit._types.errors import PrivkitError, blamed_on
from privkit._types.settings import Progress


def audit(
    cast: Cast,
    treatment: Treatment,
    saved: Saved,
    visible: Clip | None,
    backends: Backends,
    progress: Progress,
) -> list[Finding]:
    findings: list[Finding] = []
    for promise in treatment.promises:
        people = cast.restricted(promise.parts, exact=promise.protector.needs_exact_masks)
        evidence = Evidence(
            original=cast.clip,
            saved=promise.left_as[0] if promise.left_as else saved.clip,
            visible=None if promise.left_as else visible,
            people=people,
            sample=sample(cast, people),
            everyone=cast.numbered(cast.people),
            treated_by=treatment.treated_by,
            options=promise.protector.options,
            backends=backends,
            dataset=cast.origin.dataset,
            subject=cast.origin.subject,
            is_for_faces=not promise.protector.needs_bodies,
        )
        progress("Checking the saved output", None)
        findings += _judge(promise, evidence)
    return [*findings, *_kept_people(cast, saved), *_metadata(saved)]


def _judge(promise: Promise, evidence: Evidence) -> list[Finding]:
    """A required check that cannot run is an error, never a pass."""
    protector = promise.protector
    findings: list[Finding] = []
    for name in protector.promise:
        if name not in registry().checks:
            raise PrivkitError(f"'{protector.name}' needs the check '{name}', which is missing.")
        with blamed_on(f"Check '{name}'"):
            findings += findings_of(name, registry().checks[name].measure(evidence))
    judged = {each.measured.person for each in findings if each.measured.required}
    if unjudged := sorted(promise.parts.keys() - judged):
        raise PrivkitError(f"No required check of '{protector.name}' judged person {unjudged[0]}.")
    if promise.left_as:
        for finding in findings:
            what = finding.measured.what.removesuffix(", in the saved output")
            what += f", before '{promise.left_as[1]}' drew over it"
            finding.measured = replace(finding.measured, what=what)
    return findings


def _kept_people(cast: Cast, saved: Saved) -> Iterator[Finding]:
    """Only lossless output can be held to this."""
    if not (cast.kept and saved.lossless):
        return
    changed = {person.number: 0 for person in cast.kept}
    for original, frame in zip(cast.clip, saved.clip, strict=True):
        differs = (original.pixels != frame.pixels).any(axis=2) & cast.kept_pixels(frame.index)
        for person in cast.kept:
            if seen := person.sightings.get(frame.index):
                region = seen.region
                changed[person.number] += int(differs[region.box.slices][region.pixels].sum())
    for number, count in changed.items():
        measured = Measurement(what="kept pixels changed", value=count, limit=0, person=number)
        yield Finding("kept", measured)


def _metadata(saved: Saved) -> Iterator[Finding]:
    if saved.data is not None and saved.clip.kind != Kind.SILHOUETTES:
        count = len(saved.metadata)
        measured = Measurement(what="metadata blocks in the file", value=count, limit=0)
        yield Finding("no-metadata", measured)
