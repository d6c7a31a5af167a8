"""What the page is told, as data for JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

from privkit import Box, Plan, PlannedInput, PlannedPerson, PrivkitError, Result
from privkit_review.draft import found_boxes, group_of
from privkit_review.menu import kind_of, names_in
from privkit_review.outlines import outline_of
from privkit_review.review import Item, Review
from privkit_review.wording import printable

View: TypeAlias = dict[str, Any]

_DOUBTFUL_BELOW = 0.7


def state_view(review: Review, shown: Item) -> View:
    """All that can change, with the details of one file."""
    try:
        review.plan_file.refresh()
        plan_problem = ""
    except PrivkitError as error:
        plan_problem = printable(str(error))
    activity = review.activity
    return {
        "plan": printable(review.plan_file.path),
        "isPlanSaved": review.plan_file.path.exists(),
        "planProblem": plan_problem,
        "others": _spelt(review.plan_file.plan.others) or Plan().others,
        "defaults": review.defaults(),
        "offers": {kind: [*map(asdict, offers)] for kind, offers in review.menu.offers.items()},
        "files": [_summary(review, item) for item in review.items],
        "file": _details(review, shown),
        "activity": activity
        and {
            "file": review.items.index(activity.item),
            "text": printable(activity.text),
            "fraction": activity.fraction,
        },
    }


def shapes_view(entry: PlannedInput) -> View:
    """Outlines and tracks, which are large and stay the same."""
    return {
        "outlines": {e.number: outline_of(e.mask, Box(*e.mask_box)) for e in entry.found},
        "paths": {
            track.number: [(index, basis, boxes[0]) for index, basis, boxes in sorted(track.path)]
            for track in entry.tracks
        },
    }


def _stage(review: Review, item: Item) -> str:
    activity = review.activity
    if activity and activity.item is item:
        return "protecting" if activity.is_protecting else "searching"
    if item.problem:
        return "unreadable"
    if item.order:
        return "queued"
    if not review.entry(item):
        return "waiting"
    if not (outcome := item.outcome):
        return "ready"
    return "outdated" if review.is_outdated(item) else outcome.result.status


def _summary(review: Review, item: Item) -> View:
    entry = review.entry(item)
    return {
        "name": printable(item.name),
        "path": printable(item.source),
        "isOrdered": bool(item.order),
        "stage": _stage(review, item),
        "kind": entry and kind_of(entry),
        "count": entry and sum(not line.thing for line in entry.people),
        "dropped": entry and len(found_boxes(entry).keys() - entry.numbered().keys()),
        "colour": item.outcome and item.outcome.result.colour,
    }


def _details(review: Review, item: Item) -> View:
    # Read first: the worker stores an outcome before it clears the order, so none is missed.
    summary = _summary(review, item)
    entry, outcome, published = review.entry(item), item.outcome, item.published
    aside = item.set_aside
    return {
        **summary,
        "index": review.items.index(item),
        "digest": entry and item.digest,
        "problem": printable(item.problem),
        "notice": item.notice,
        "size": entry and entry.size,
        "people": list(_people(entry, review.latecomers(item))) if entry else [],
        "result": outcome and _result(outcome.result),
        "output": printable(item.output.absolute()),
        "setAside": aside and aside.exists() and printable(aside.absolute()),
        "canUndo": review.can_undo(item),
        "morePages": len(entry.further_pages) if entry else 0,
        "published": published and outcome and str(outcome.stamp),
        "hasOtherOutput": not published and not item.order and item.output.exists(),
    }


def _people(entry: PlannedInput, late: Mapping[int, PlannedPerson]) -> Iterator[View]:
    """With the false finds, which can be restored."""
    lines, found = {**entry.numbered(), **late}, found_boxes(entry)
    scores = {each.number: each.score for each in entry.found}
    scores |= {each.number: each.score for each in entry.tracks}
    tracks = {each.number: each for each in entry.tracks}
    for number in sorted({*lines, *found}):
        line, track = lines.get(number), tracks.get(number)
        box = Box.around(*line.box) if line else found[number]
        yield {
            "number": number,
            "choice": _spelt(line.choice) if line else "",
            "box": box,
            "seconds": track.seconds if track else line and line.seconds,
            "isDrawn": box != found.get(number),
            "isDropped": not line,
            "isDoubtful": scores.get(number, 1) < _DOUBTFUL_BELOW,
            "mightBe": track.probably if track else [],
            "isLate": number in late,
            "sameAs": sorted(group_of(number, lines) - {number}),
            **_line(line or PlannedPerson(box=box)),
        }


def _line(line: PlannedPerson) -> View:
    place = Box.around(*line.mask_box or line.box)
    return {
        "isThing": line.thing,
        "isOutlined": line.outline,
        "inFrontOf": line.in_front_of,
        "seed": line.seed,
        "then": [{"at": each.at, "box": Box.around(*each.box)} for each in line.then],
        "painted": line.mask and outline_of(line.mask, place),
    }


def _spelt(choice: str) -> str:
    return "+".join(names_in(choice))


def _result(result: Result) -> View:
    return {
        "status": result.status,
        "verdict": printable(result.verdict),
        "colour": result.colour,
        "concerns": [
            {"text": printable(each.text), "spots": [*map(asdict, each.spots)]}
            for each in result.concerns
        ],
        "people": [
            {
                "number": each.number,
                "isThing": each.is_thing,
                "treatedBy": each.treated_by,
                "notes": ["Found by the second search."] * (each.found_by == "sweep")
                + _all_printable(each.notes),
            }
            for each in result.people
        ],
        "checks": sorted(_checks(result), key=lambda row: (row["passed"], not row["required"])),
        "notices": _all_printable(result.notices),
        "caveats": _all_printable(result.caveats),
    }


def _checks(result: Result) -> Iterator[View]:
    """A measurement that was taken on several people is one row, with the worst of them."""
    groups = defaultdict(list)
    for check in result.checks:
        groups[check.what, check.backend, check.required].append(check)
    for checks in groups.values():
        worst = max(checks, key=lambda check: (not check.passed, check.value - check.limit))
        extent = worst.frames_searched
        yield {
            "what": worst.what + (", in {} of {} frames".format(*extent) if extent else ""),
            "meaning": worst.meaning,
            "required": worst.required,
            "passed": worst.passed,
            "value": _number(worst.value, beside=worst.limit),
            "limit": _number(worst.limit, beside=worst.value),
            "model": worst.backend,
            "modelTookPart": any(each.backend_took_part for each in checks),
            "failedFor": sorted(
                {each.person for each in checks if each.person and not each.passed}
            ),
        }


def _number(value: float, *, beside: float) -> str:
    """Unrounded where a check that failed would otherwise seem to meet its limit."""
    if float(value).is_integer():
        return f"{value:.0f}"
    return str(value) if value != beside and f"{value:.3f}" == f"{beside:.3f}" else f"{value:.3f}"


def _all_printable(texts: Sequence[str]) -> list[str]:
    return [printable(text) for text in texts]
