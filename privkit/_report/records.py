"""Puts what happened to one input into the report's terms."""

from collections.abc import Sequence

from privkit._audit.findings import Finding, stretches
from privkit._media.medium import Saved
from privkit._models.backend_session import BackendSession
from privkit._people.choices import spell
from privkit._people.context import Context
from privkit._people.faces import is_only_a_face
from privkit._people.scene import FoundBy, Scene
from privkit._protect.treatment import Treatment
from privkit._report import verdict
from privkit._report.concerns import concerns_of, dismissals, spot_of
from privkit._types.geometry import Outline
from privkit._types.person import Person, finds_of
from privkit._types.protector import Stage
from privkit._types.report import BackendRecord, CheckRecord, PersonRecord, Result, Spot, Status

_OTHERS_NAMED = 3
_ROUTE_PLACES = 20
_OWN_NUMBERS = (
    "These numbers count faces. For --only, --except or --person, take those of 'privkit people'."
)


def result_of(
    treated: Treatment, saved: Saved, findings: Sequence[Finding] | None, context: Context
) -> Result:
    """`findings` is None where the audit was switched off."""
    scene, audited, backends = treated.scene, findings is not None, backend_records(context)
    checks = [_check(finding, scene, context) for finding in findings or []]
    failed = any(check.required and not check.passed for check in checks)
    notices = sorted(context.backends.notices | context.judges.notices)
    if not (scene.people.keys() - scene.things or context.settings.allow_empty or failed):
        return Result(
            status=Status.NOBODY_FOUND,
            verdict=verdict.nobody_found(scene),
            notices=notices,
            concerns=dismissals(scene, context),
            backends=backends,
        )
    notices += [*scene.notices, *treated.notices]
    notices += [_advice(each, scene) for each in findings or () if each.caused_by]
    notices += [
        f"Your files of model '{model.name}' are not its maker's own, so results may differ."
        for backend in backends
        for model in backend.models
        if model.published_weights is False
    ]
    if number := treated.attempt.number:
        notices.append(f"This is attempt {number + 1}, after a failed audit.")
    protectors = [promise.protector for promise in treated.promises]
    goes_by_faces = FoundBy.FACE_SEARCH in scene.found_by.values() and len(scene.people) > 1
    result = Result(
        status=Status.WITHHELD if failed else Status.PUBLISHED,
        verdict=f"Withheld: {verdict.what_failed(checks)}." if failed else "",
        audited=audited,
        people=[_person(person, treated, context) for person in scene.people.values()],
        checks=checks,
        options={each.name: each.options.model_dump(mode="json") for each in protectors},
        backends=backends,
        caveats=_caveats(treated) + ([_OWN_NUMBERS] if goes_by_faces else []),
        notices=list(dict.fromkeys([*notices, *saved.notices])),
        kind=scene.clip.kind.value,
        size=[scene.clip.width, scene.clip.height],
    )
    if failed:
        return result
    result.concerns = concerns_of(treated, result.kept_but_covered, context)
    return verdict.with_verdict(result, verdict.what_was_done(scene, context.kind, audited=audited))


def _caveats(treated: Treatment) -> list[str]:
    """A face method warns that the body remains, which is untrue of one that was repainted."""
    repainted = {
        number
        for number, protectors in treated.treated_by.items()
        if any(each.needs_bodies and each.stage != Stage.PERTURB for each in protectors)
    }
    caveats = (
        promise.protector.caveat
        for promise in treated.promises
        if promise.protector.needs_bodies or not promise.parts.keys() <= repainted
    )
    return list(dict.fromkeys(filter(None, caveats)))


def _score(person: Person) -> float:
    return float(max(seen.score for seen in person.sightings.values()))


def _advice(finding: Finding, scene: Scene) -> str:
    """It names only those whom the user can choose for."""
    number = finding.measured.person
    others = [other for other in finding.caused_by if other in scene.choosable][:_OTHERS_NAMED]
    if not others:
        return (
            f"Part of person {number} is hidden as someone who has no number to choose by. If it "
            f"is really theirs, paint their mask in a plan."
        )
    return (
        f"Part of person {number} is hidden as person {' or '.join(map(str, others))}. If that is "
        f"the same person, add --same {number},{others[0]}. If {number} stands in front, say so in "
        f'a plan, with "in_front_of": {others}.'
    )


def _person(person: Person, treated: Treatment, context: Context) -> PersonRecord:
    scene, number, finds = treated.scene, person.number, finds_of(person)
    first = min(finds)
    notes = [*scene.notes.get(number, ()), *treated.notes[number]]
    if not scene.choices[number]:
        bodies = [seen for seen in finds.values() if not is_only_a_face(seen, scene.clip.box)]
        plain = (s.mask for s in bodies if s.mask and not isinstance(s.mask, Outline))
        if boxed := sum(bool(mask.pixels.all()) for mask in plain):
            some = f" in {boxed} of {len(finds)} frames" * (len(finds) > 1)
            notes.append(f"No outline could be made{some}, so the whole box is kept.")
    return PersonRecord(
        number=number,
        choice=spell(scene.choices[number]),
        treated_by=[protector.name for protector in treated.treated_by[number]],
        found_by=scene.found_by[number].value,
        score=round(_score(person), 3),
        box=[int(edge) for edge in person.sightings[first].box],
        first_frame=first,
        last_frame=max(finds),
        notes=notes,
        seconds=context.kind.seconds(scene.clip, first, max(finds)),
        is_thing=number in scene.things,
        route=_route(person, scene, context),
    )


def _route(person: Person, scene: Scene, context: Context) -> list[Spot] | None:
    """Enough for a plan to follow them, so that they can be given a choice."""
    if scene.found_by[person.number] != FoundBy.SECOND_SEARCH or len(scene.clip) == 1:
        return None
    frames = sorted(finds_of(person))
    chosen = sorted({*frames[:: 1 + len(frames) // _ROUTE_PLACES], frames[-1]})
    return [spot_of(person, scene, context, index) for index in chosen]


def _check(finding: Finding, scene: Scene, context: Context) -> CheckRecord:
    measured, clip = finding.measured, scene.clip
    times = (context.kind.seconds(clip, *each) for each in stretches(finding.failed_frames))
    searched = finding.frames_searched
    took_part = _took_part(measured.backend, context.backends, context.judges)
    # A plan does not say which finder made it.
    is_unknown = bool(context.planned and searched) and not took_part
    return CheckRecord(
        check=finding.check,
        what=", ".join(filter(None, [measured.what, measured.where])),
        person=measured.person,
        required=measured.required,
        passed=bool(measured.value <= measured.limit),
        value=float(measured.value),
        limit=float(measured.limit),
        before=None if measured.before is None else float(measured.before),
        backend=measured.backend,
        backend_took_part=None if is_unknown else took_part,
        failed_at=[each for each in times if each],
        meaning=measured.meaning,
        frames_searched=[searched, len(clip)] if searched and len(clip) > 1 else None,
    )


def _took_part(backend: str | None, making: BackendSession, judges: BackendSession) -> bool | None:
    """Two backends that share weights are one model."""
    if backend is None:
        return None
    makers = [model for loaded in making.used.values() for model in loaded.models]
    own = judges.used[backend].models if backend in judges.used else ()
    return backend in making.used or any(model in makers for model in own)


def backend_records(context: Context) -> list[BackendRecord]:
    making, judges = context.backends.used, context.judges.used
    return [
        BackendRecord(
            name=name,
            made_output=name in making,
            audited=name in judges,
            models=list(loaded.models),
        )
        for name, loaded in sorted({**making, **judges}.items())
    ]
