"""Puts what happened to one input into the report's terms."""

from privkit._audit.findings import Finding, stretches
from privkit._media.videos.formats import clock
from privkit._models.backend_session import BackendSession
from privkit._people.choices import spell
from privkit._people.faces import is_only_a_face
from privkit._people.lone_faces import FACE_SEARCH
from privkit._people.scene import Cast
from privkit._protect.apply import Treatment
from privkit._types.clip import Kind
from privkit._types.person import Person, finds_of
from privkit._types.protector import Stage
from privkit._types.report import BackendRecord, CheckRecord, PersonRecord, Result, Status

Overlaps = dict[int, dict[int, float]]
"""For each kept person's number, `Cast.overlaps`."""

_TIMES_NAMED = 8
_OWN_NUMBERS = (
    "These numbers count faces. For --only, --except or --person, take those of 'privkit people'."
)


def nobody_found(cast: Cast, making: BackendSession, auditing: BackendSession) -> Result:
    cause = "Every find was deleted from the plan" if cast.dismissed else "Nobody was found"
    return Result(
        status=Status.NOBODY_FOUND,
        notices=[*sorted(making.notices), *_dismissals(cast)],
        verdict=f"{cause}, so nothing was written. "
        f"If the {'video' if cast.clip.kind == Kind.VIDEO else 'picture'} really shows nobody, "
        "add --allow-empty.",
        backends=backend_records(making, auditing),
    )


def account_for(
    cast: Cast,
    treatment: Treatment,
    findings: list[Finding] | None,
    making: BackendSession,
    auditing: BackendSession,
) -> Result:
    """`findings` is None where the audit was switched off."""
    checks = [_check(finding, cast, making, auditing) for finding in findings or []]
    failed = any(check.required and not check.passed for check in checks)
    protectors = [promise.protector for promise in treatment.promises]
    backends = backend_records(making, auditing)
    overlaps = {person.number: cast.overlaps(person) for person in cast.kept}
    notices = [*sorted(making.notices | auditing.notices), *cast.notices, *treatment.notices]
    notices += [*_dismissals(cast), *_lost(overlaps)]
    notices += [
        f"The files of model '{model.name}' are not the published ones."
        for backend in backends
        for model in backend.models
        if model.published_weights is False
    ]
    goes_by_faces = FACE_SEARCH in cast.found_by.values() and len(cast.people) > 1
    return Result(
        status=Status.WITHHELD if failed else Status.PUBLISHED,
        verdict=f"Withheld: {what_failed(checks)}."
        if failed
        else _verdict(cast, audited=findings is not None),
        audited=findings is not None,
        people=[_person(person, cast, treatment, overlaps) for person in cast.people.values()],
        checks=checks,
        options={each.name: each.options.model_dump(mode="json") for each in protectors},
        backends=backends,
        caveats=_caveats(treatment) + ([_OWN_NUMBERS] if goes_by_faces else []),
        notices=list(dict.fromkeys(notices)),
    )


def _caveats(treatment: Treatment) -> list[str]:
    """A face method warns that the body remains, which is untrue of one that was repainted."""
    repainted = {
        number
        for number, protectors in treatment.treated_by.items()
        if any(each.needs_bodies and each.stage != Stage.PERTURB for each in protectors)
    }
    caveats = (
        promise.protector.caveat
        for promise in treatment.promises
        if promise.protector.needs_bodies or not promise.parts.keys() <= repainted
    )
    return list(dict.fromkeys(filter(None, caveats)))


def _dismissals(cast: Cast) -> list[str]:
    return [
        f"Person {each.number} (score {_score(each):.2f}) was deleted from the plan "
        "as a false find, so that place is neither treated nor checked."
        for each in cast.dismissed
    ]


def _score(person: Person) -> float:
    return float(max(seen.score for seen in person.sightings.values()))


def _lost(overlaps: Overlaps) -> list[str]:
    return [
        f"Most of person {number}, who is kept, is treated as part of person {other}. "
        "If they are one person, give both numbers the same choice."
        for number, shares in overlaps.items()
        for other, share in shares.items()
        if share >= 0.5
    ]


def how_many_found(cast: Cast) -> str:
    count = len(cast.people)
    # One person can have many tracks.
    one, many = ("track", "tracks") if cast.clip.kind == Kind.VIDEO else ("person", "people")
    return f"{count} {one if count == 1 else many} found"


def _verdict(cast: Cast, *, audited: bool) -> str:
    found = how_many_found(cast)
    if not cast.people:
        verdict = "Nobody found and nobody treated."
    elif cast.kept:
        verdict = f"{found}: {len(cast.hidden)} treated, {len(cast.kept)} kept."
    else:
        verdict = f"{found} and treated."
    return verdict if audited else f"{verdict} Not audited."


def what_failed(checks: list[CheckRecord]) -> str:
    failed = [check for check in checks if check.required and not check.passed]
    names = dict.fromkeys(f"'{check.check}'" for check in failed)
    numbers = sorted({check.person for check in failed if check.person})
    whom = f" for person {', '.join(map(str, numbers))}" if numbers else ""
    return (
        f"the required check{'s' * (len(names) > 1)} {', '.join(names)} failed{whom}{_when(failed)}"
    )


def _when(failed: list[CheckRecord]) -> str:
    spans: list[list[float]] = []
    for first, last in sorted(span for check in failed for span in check.failed_at):
        if spans and first <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    named = [clock(first) + f"-{clock(last)}" * (last > first) for first, last in spans]
    more = f" and {len(named) - _TIMES_NAMED} more times" if named[_TIMES_NAMED:] else ""
    return f" at {', '.join(named[:_TIMES_NAMED])}{more}" if named else ""


def _person(person: Person, cast: Cast, treatment: Treatment, overlaps: Overlaps) -> PersonRecord:
    number, finds = person.number, finds_of(person)
    first = min(finds)
    notes = [*cast.notes[number], *treatment.notes[number]]
    if not cast.choices[number]:
        notes += [
            f"Overlaps person {other}; the shared {max(share, 0.01):.0%} is treated, not kept."
            for other, share in overlaps[number].items()
        ]
        bodies = [seen for seen in finds.values() if not is_only_a_face(seen, cast.clip.box)]
        if boxed := sum(bool(seen.mask and seen.mask.pixels.all()) for seen in bodies):
            some = f" in {boxed} of {len(finds)} frames" * (len(finds) > 1)
            notes.append(f"No outline could be made{some}, so the whole box is kept.")
    return PersonRecord(
        number=number,
        choice=spell(cast.choices[number]),
        treated_by=[protector.name for protector in treatment.treated_by[number]],
        found_by=cast.found_by[number],
        score=round(_score(person), 3),
        box=[int(edge) for edge in person.sightings[first].box],
        first_frame=first,
        last_frame=max(finds),
        notes=notes,
        seconds=[round(cast.clip.times[at], 3) for at in (first, max(finds))]
        if cast.clip.kind == Kind.VIDEO
        else None,
    )


def _check(
    finding: Finding, cast: Cast, making: BackendSession, auditing: BackendSession
) -> CheckRecord:
    name, measured = finding.check, finding.measured
    is_video = cast.clip.kind == Kind.VIDEO
    return CheckRecord(
        check=name,
        what=measured.what,
        person=measured.person,
        required=measured.required,
        passed=bool(measured.value <= measured.limit),
        value=float(measured.value),
        limit=float(measured.limit),
        before=None if measured.before is None else float(measured.before),
        backend=measured.backend,
        backend_took_part=_took_part(measured.backend, making, auditing),
        failed_at=stretches(finding.failed_frames, cast.clip.times) if is_video else [],
    )


def _took_part(
    backend: str | None, making: BackendSession, auditing: BackendSession
) -> bool | None:
    """Two backends that share weights are one model."""
    if backend is None:
        return None
    makers = [model for loaded in making.used.values() for model in loaded.models]
    own = auditing.used[backend].models if backend in auditing.used else ()
    return backend in making.used or any(model in makers for model in own)


def backend_records(making: BackendSession, auditing: BackendSession) -> list[BackendRecord]:
    return [
        BackendRecord(
            name=name,
            made_output=name in making.used,
            audited=name in auditing.used,
            models=list(loaded.models),
        )
        for name, loaded in sorted({**making.used, **auditing.used}.items())
    ]
