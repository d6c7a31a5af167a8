"""One review: its files, how far each has come, and what the user has asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from privkit import Plan, PlannedInput, Result, UsageError
from privkit_review.edits import Choose, Edit, edited
from privkit_review.menu import Menu, kind_of
from privkit_review.plan_file import PlanFile
from privkit_review.stamps import Stamp, stamp_of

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
    digest: str = ""
    """Of the content whose people are in the plan. Empty until then."""
    stamp: Stamp = None
    problem: str = ""
    """Why it could not be searched."""
    notice: str = ""
    order: Order | None = None
    outcome: Outcome | None = None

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

    def __init__(self, outputs: Mapping[Path, Path], plan_file: PlanFile, menu: Menu) -> None:
        self.items = [Item(source, output) for source, output in outputs.items()]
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
        return is_gone or outcome.plan != self.plan_for(item)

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
            inputs = [edited(each, edit) if each is entry else each for each in plan.inputs]
            return plan.model_copy(update={"inputs": inputs})

        self.plan_file.change(change)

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
