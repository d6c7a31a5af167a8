"""One review: its files, how far each has come, and what the user has asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event

from privkit import Plan, PlannedInput, PlannedPerson, Result, UsageError, find_inputs
from privkit_review.draft import Draft
from privkit_review.edits import Choose, Edit
from privkit_review.engine import Job
from privkit_review.menu import Menu, kind_of
from privkit_review.overlaps import Overlap, overlaps_in
from privkit_review.places import latecomers
from privkit_review.plan_file import PlanFile
from privkit_review.previews import SIDE, Preview
from privkit_review.reels import reel_of
from privkit_review.stamps import Stamp, stamp_of
from privkit_review.wording import distinct_names

_MOST_UNDONE = 200
CHANGED = "This file has changed since the choices were made, so they do not apply. Choose again."


@dataclass(frozen=True)
class Order:
    """A request to protect a file."""

    allow_empty: bool = False


@dataclass(frozen=True)
class Outcome:
    result: Result
    plan: Plan
    """The choices that it was made with."""
    stamp: Stamp
    """Of the output."""


@dataclass(eq=False)
class Item:
    source: Path
    output: Path
    name: str
    """With as much of its folders as tells it from the other files."""
    digest: str = ""
    """Of the content whose people are in the plan. Empty until then."""
    stamp: Stamp = None
    problem: str = ""
    """Why it could not be searched."""
    notice: str = ""
    order: Order | None = None
    outcome: Outcome | None = None
    set_aside: Path | None = None
    """Where its earlier output was moved to."""
    history: list[tuple[PlannedInput, PlannedInput]] = field(default_factory=list)
    """Its entry before and after each edit."""
    preview: Preview | None = None
    overlaps: tuple[PlannedInput, list[Overlap]] | None = None
    """With the entry that they were worked out for."""

    @property
    def published(self) -> Path | None:
        """The output, while it is the very file that was checked."""
        outcome = self.outcome
        is_checked = outcome and outcome.result.output and outcome.stamp == stamp_of(self.output)
        return self.output if is_checked else None


@dataclass(frozen=True)
class Activity:
    item: Item
    is_protecting: bool
    text: str
    fraction: float | None = None


class Review:
    """The server's threads ask, and the worker does."""

    def __init__(
        self, inputs: Sequence[Path], output: str | None, plan_file: PlanFile, menu: Menu
    ) -> None:
        self.job_for = partial(Job, inputs, output)
        outputs = find_inputs(inputs, output)
        names = distinct_names(outputs)
        self.items = [Item(source, place, names[source]) for source, place in outputs.items()]
        self.plan_file = plan_file
        self.menu = menu
        self.shown = self.items[0]
        """The file on the screen, which is searched first."""
        self.activity: Activity | None = None
        self.has_news = Event()
        self.is_over = False

    def entry(self, item: Item) -> PlannedInput | None:
        return self.plan_file.entry(item.source, item.digest)

    def plan_for(self, item: Item) -> Plan | None:
        entry = self.entry(item)
        return Plan(others=self.plan_file.plan.others, inputs=[entry]) if entry else None

    def is_outdated(self, item: Item) -> bool:
        outcome = item.outcome
        if not outcome:
            return False
        is_gone = bool(outcome.result.output) and not item.published
        plan = self.plan_for(item)
        if is_gone or not plan or plan.inputs != outcome.plan.inputs:
            return True
        chosen = {number for number, line in plan.inputs[0].numbered().items() if line.choice}
        has_default = not chosen.issuperset(each.number for each in outcome.result.people)
        return has_default and plan.others != outcome.plan.others

    def latecomers(self, item: Item) -> dict[int, PlannedPerson]:
        entry, outcome = self.entry(item), item.outcome
        is_same_file = entry and outcome and outcome.plan.inputs[0].sha256 == entry.sha256
        return latecomers(outcome.result, entry) if entry and outcome and is_same_file else {}

    def overlaps(self, item: Item, entry: PlannedInput) -> list[Overlap]:
        if not (item.overlaps and _have_same_places(item.overlaps[0], entry)):
            times = reel_of(item.source, item.stamp).times() if entry.frames else ()
            item.overlaps = entry, overlaps_in(entry, times)
        return item.overlaps[1]

    def look_again(self, item: Item) -> None:
        """Outlines and numbers belong to the content that was searched, not to the name."""
        if item.digest and stamp_of(item.source) != item.stamp:
            item.digest = ""
            self.has_news.set()

    def edit(self, item: Item, digest: str, edit: Edit) -> None:
        """`digest` is that of the content which the user was looking at."""
        self.look_again(item)

        def change(plan: Plan) -> Plan:
            if not (entry := self.entry(item)) or digest != item.digest:
                raise UsageError("This file has changed. Choose again once it has been searched.")
            if isinstance(edit, Choose):
                self.menu.require(edit.choice, kind_of(entry))
            draft = Draft(
                entry,
                partial(reel_of, item.source, item.stamp),
                lambda line: self.menu.is_hiding(line.choice or plan.others),
                self.latecomers(item),
            )
            edit.apply(draft)
            steps.append((entry, draft.finished()))
            return _with(plan, *steps[0])

        steps: list[tuple[PlannedInput, PlannedInput]] = []
        self.plan_file.change(change)
        item.history = [*item.history, *steps][-_MOST_UNDONE:]

    def undo(self, item: Item) -> None:
        if not self.can_undo(item):
            raise UsageError("There is nothing to undo.")
        before, after = item.history[-1]
        self.plan_file.change(lambda plan: _with(plan, self.entry(item) or after, before))
        item.history.pop()

    def can_undo(self, item: Item) -> bool:
        """Not once the plan was changed elsewhere."""
        return bool(item.history) and item.history[-1][1] == self.entry(item)

    def preview(self, item: Item, frame: int) -> Preview:
        plan, known = self.plan_for(item), item.preview
        assert plan
        if known and (known.plan, known.frame) == (plan, frame):
            return known
        reel = reel_of(item.source, item.stamp)
        picture = reel.picture(frame, SIDE)
        item.preview = asked = Preview(plan, frame, reel.times()[frame], picture, Event())
        self.has_news.set()
        return asked

    def defaults(self) -> list[str]:
        return self.menu.defaults({kind_of(each) for each in map(self.entry, self.items) if each})

    def set_default(self, choice: str) -> None:
        if choice not in self.defaults():
            raise UsageError(f"'{choice}' cannot be the default for these files.")
        self.plan_file.change(lambda plan: plan.model_copy(update={"others": choice}))

    def protect(self, items: Iterable[Item], *, allow_empty: bool = False) -> None:
        for item in items:
            item.problem, item.order = "", item.order or Order(allow_empty)
        self.has_news.set()

    def retry(self, item: Item) -> None:
        item.problem = ""
        self.has_news.set()

    def stop(self) -> None:
        for item in self.items:
            item.order = None

    def end(self) -> None:
        self.is_over = True
        self.has_news.set()


def _with(plan: Plan, old: PlannedInput, new: PlannedInput) -> Plan:
    return plan.model_copy(
        update={"inputs": [new if each is old else each for each in plan.inputs]}
    )


def _have_same_places(one: PlannedInput, other: PlannedInput) -> bool:
    def places(entry: PlannedInput) -> list[object]:
        lines = entry.numbered().items()
        return [entry.sha256, *((n, e.box, e.seconds, e.then, e.mask) for n, e in lines)]

    return one is other or places(one) == places(other)
