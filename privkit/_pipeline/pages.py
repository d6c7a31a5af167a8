"""The pages of one file, each treated as a photo, and published together or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from privkit._media.medium import Saved
from privkit._media.photos.pages import Pages, bind
from privkit._pipeline.run import Outcome, Pipeline, ResumeInfo
from privkit._report.records import what_failed
from privkit._types.dataset import Origin
from privkit._types.errors import UsageError
from privkit._types.report import Result, Status


def protect_pages(pages: Pages, pipeline: Pipeline, origin: Origin) -> Outcome:
    if pipeline.choices.numbered:
        raise UsageError(
            f"It has {len(pages)} pages, and people's numbers belong to one photo. "
            "Choose by photo, or save each page as a file of its own."
        )
    results, traits, encoded, last = [], [], [], None
    for number, page in enumerate(pages, 1):
        outcome = pipeline.run(page, replace(origin, name=f"{origin.name}/{number}"))
        results.append(outcome.result)
        traits.append(outcome.traits)
        if (last := outcome.saved) and isinstance(last.data, bytes):
            encoded.append(last.data)
    saved = Saved(last.clip, bind(encoded)) if last and len(encoded) == len(pages) else None
    together = ResumeInfo(
        drew_at_random=any(each.drew_at_random for each in traits),
        needed_allow_empty=any(each.needed_allow_empty for each in traits),
    )
    return Outcome(_joined(results), saved, together)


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
    found, kept = len(joined.people), sum(not person.treated_by for person in joined.people)
    verdict = f"{len(results)} pages, {found} found: {found - kept} treated, {kept} kept."
    return replace(joined, verdict=verdict + " Not audited." * (not joined.audited))
