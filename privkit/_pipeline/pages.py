"""The pages of one file, each treated as a photo, and published together or not at all."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from privkit._media.medium import Saved
from privkit._media.photos.pages import Pages, bind
from privkit._output.paths import Destination
from privkit._pipeline.outcome import Input, Outcome, ResumeInfo, publish
from privkit._pipeline.pipeline import Pipeline
from privkit._pipeline.run import run
from privkit._report.verdict import what_failed, with_verdict
from privkit._types.errors import UsageError
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status


def entries_for(
    count: int, planned: PlannedInput | None, pipeline: Pipeline
) -> Sequence[PlannedInput | None]:
    """The plan's entry for each page."""
    if count > 1 and pipeline.choices.goes_by_numbers:
        raise UsageError(
            f"It has {count} pages, and people's numbers belong to one photo. "
            "Use a plan, or choose by photo."
        )
    if planned and len(planned.pages) != count:
        raise UsageError(f"The plan has {len(planned.pages)} of its {count} pages. Make a new one.")
    return planned.pages if planned else [None] * count


def run_pages(
    pages: Pages, destination: Destination, planned: PlannedInput | None, pipeline: Pipeline
) -> Outcome:
    results, resume, encoded, last = [], ResumeInfo(), [], None
    for place, entry in enumerate(entries_for(len(pages), planned, pipeline)):
        origin = replace(destination.origin, name=f"{destination.origin.name}/{place + 1}")
        outcome = run(Input(partial(pages.read, place), origin, entry), pipeline)
        results.append(outcome.result)
        resume = resume.joined(outcome.resume)
        if (last := outcome.saved) and isinstance(last.data, bytes):
            encoded.append(last.data)
    saved = Saved(last.clip, bind(encoded)) if last and len(encoded) == len(pages) else None
    outcome = Outcome(_joined(results), saved, resume)
    return publish(outcome, destination, keep_failed=pipeline.settings.keep_failed)


def _joined(results: Sequence[Result]) -> Result:
    """People are numbered on from page to page, and a page's index is their frame."""
    joined = Result(status=Status.PUBLISHED, verdict="", audited=any(r.audited for r in results))
    for index, result in enumerate(results):
        before = max((person.number for person in joined.people), default=0)
        joined.people += [
            replace(
                person,
                number=person.number + before,
                first_frame=index,
                last_frame=index,
                notes=[f"On page {index + 1}.", *person.notes],
            )
            for person in result.people
        ]
        joined.checks += [replace(c, person=c.person and c.person + before) for c in result.checks]
        joined.concerns += [
            replace(
                concern,
                what=f"{concern.what.removesuffix('.')}, on page {index + 1}.",
                spots=[replace(spot, person=spot.person + before) for spot in concern.spots],
            )
            for concern in result.concerns
        ]
        joined.options |= result.options
        joined.backends += [each for each in result.backends if each not in joined.backends]
        joined.caveats += [each for each in result.caveats if each not in joined.caveats]
        joined.notices += [each for each in result.notices if each not in joined.notices]

    def numbers(status: Status) -> str:
        return ", ".join(str(n) for n, each in enumerate(results, 1) if each.status == status)

    if withheld := numbers(Status.WITHHELD):
        verdict = f"Withheld: {what_failed(joined.checks)}, on page {withheld}."
        return replace(joined, status=Status.WITHHELD, verdict=verdict)
    if empty := numbers(Status.NOBODY_FOUND):
        verdict = (
            f"Nobody was found on page {empty}, so nothing was written. "
            "If there really is nobody, add --allow-empty."
        )
        return replace(joined, status=Status.NOBODY_FOUND, verdict=verdict)
    people = [each for each in joined.people if not each.is_thing]
    found, kept = len(people), sum(not person.treated_by for person in people)
    verdict = f"{len(results)} pages, {found} found: {found - kept} treated, {kept} kept."
    return with_verdict(joined, verdict + " Not audited." * (not joined.audited))
