"""The choices that the page offers, in plain words."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from privkit import Kind, PlannedInput, Protector, Stage, UsageError
from privkit_review.engine import Engine

KEEP = "keep"


@dataclass(frozen=True)
class Offer:
    name: str
    label: str
    summary: str
    effect: Literal["changed", "visible", "kept"]
    """`visible` is a treatment that people cannot see, so they still see the person."""


_NO_ACTION = Offer(KEEP, "No action", "Leave them for anyone to see.", "kept")


def kind_of(entry: PlannedInput) -> Kind:
    return Kind.PHOTO if entry.frames is None else Kind.VIDEO


class Menu:
    def __init__(self, engine: Engine) -> None:
        self.offers = {
            kind: [*map(_offer, engine.protectors(kind)), _NO_ACTION]
            for kind in (Kind.PHOTO, Kind.VIDEO)
        }

    def require(self, choice: str, kind: Kind) -> None:
        """An empty choice stands for the default."""
        if choice and choice not in self._names(kind):
            raise UsageError(f"'{choice}' is not a choice for a {kind}.")

    def defaults(self, kinds: Iterable[Kind]) -> list[str]:
        """Never `keep`: the default is also for whoever only the audit's search finds."""
        usable = set(self._names(Kind.PHOTO) + self._names(Kind.VIDEO)) - {KEEP}
        return sorted(usable.intersection(*map(self._names, kinds)))

    def _names(self, kind: Kind) -> list[str]:
        return [offer.name for offer in self.offers[kind]]


def _offer(protector: Protector) -> Offer:
    from_name = protector.name.replace("-", " ").replace("_", " ").capitalize()
    # A plugin older than labels may have an attribute of that name for something else.
    label = protector.label if isinstance(protector.label, str) else ""
    return Offer(
        name=protector.name,
        label=label.strip() or from_name,
        summary=inspect.cleandoc(type(protector).__doc__ or "").partition("\n")[0],
        effect="visible" if protector.stage == Stage.PERTURB else "changed",
    )
