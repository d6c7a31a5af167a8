"""The choices that the page offers, in plain words."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from privkit import Kind, PlannedInput, Protector, Readiness, Stage, UsageError
from privkit_review.engine import Engine

KEEP = "keep"


@dataclass(frozen=True)
class Offer:
    name: str
    label: str
    summary: str
    effect: Literal["changed", "visible", "kept"]
    """`visible` is a treatment that people cannot see, so they still see the person."""
    is_for_faces: bool = False
    has_looks: bool = False
    """True if it draws someone new, whom a seed chooses."""
    obstacle: str = ""
    """Why it cannot run on this machine."""
    download: int = 0
    """How many bytes its first use downloads."""


_NO_ACTION = Offer(KEEP, "No action", "Leave them for anyone to see.", "kept")


def kind_of(entry: PlannedInput) -> Kind:
    return Kind.PHOTO if entry.frames is None else Kind.VIDEO


class Menu:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.refresh()

    def refresh(self) -> None:
        """Models arrive as they are used."""
        self.offers = {kind: [*self._offers(kind), _NO_ACTION] for kind in (Kind.PHOTO, Kind.VIDEO)}

    def _offers(self, kind: Kind) -> Iterator[Offer]:
        protectors = self._engine.protectors(kind)
        states = {each: self._engine.readiness(each.name, kind) for each in protectors}
        usable = [each for each in protectors if not states[each].obstacles]
        for protector, state in states.items():
            offer = replace(_offer(protector), download=state.download)
            if state.obstacles:
                alike = (each for each in usable if each.stage == protector.stage)
                offer = replace(offer, obstacle=_obstacle(state, next(alike, None)))
            yield offer

    def is_hiding(self, choice: str) -> bool:
        """Whether people will see a change."""
        offers = [each for offers in self.offers.values() for each in offers]
        return any(each.name in names_in(choice) and each.effect == "changed" for each in offers)

    def previewed_as(self, choice: str) -> str:
        """A preview is a photo, and leaves out what cannot be seen."""
        known = {offer.name: offer for offer in self.offers[Kind.PHOTO]}
        names = [name if name in known else "redact" for name in names_in(choice)]
        return "+".join(name for name in names if known[name].effect == "changed") or KEEP

    def require(self, choice: str, kind: Kind) -> None:
        """An empty choice stands for the default."""
        if choice and choice not in self._names(kind):
            raise UsageError(f"'{choice}' is not a choice for a {kind}.")
        for offer in self.offers[kind]:
            if offer.name == choice and offer.obstacle:
                raise UsageError(offer.obstacle)

    def defaults(self, kinds: Iterable[Kind]) -> list[str]:
        """Never `keep`: the default is also for whoever only the audit's search finds."""
        offers = (offer for offers in self.offers.values() for offer in offers)
        usable = {offer.name for offer in offers if not offer.obstacle} - {KEEP}
        return sorted(usable.intersection(*map(self._names, kinds)))

    def _names(self, kind: Kind) -> list[str]:
        return [offer.name for offer in self.offers[kind]]


def names_in(choice: str) -> list[str]:
    return [name.strip() for name in choice.lower().split("+")]


def _obstacle(state: Readiness, instead: Protector | None) -> str:
    count = len(state.obstacles)
    lacking = (
        f"{count} models or packages that are"
        if count > 1
        else f"{state.obstacles[0].name}, which is"
    )
    other = f" '{_offer(instead).label}' works here." if instead else ""
    return f"It needs {lacking} not ready on this machine: see 'privkit doctor'.{other}"


def _offer(protector: Protector) -> Offer:
    from_name = protector.name.replace("-", " ").replace("_", " ").capitalize()
    # A plugin older than labels may have an attribute of that name for something else.
    label = protector.label if isinstance(protector.label, str) else ""
    return Offer(
        name=protector.name,
        label=label.strip() or from_name,
        summary=inspect.cleandoc(type(protector).__doc__ or "").partition("\n")[0],
        effect="visible" if protector.stage == Stage.PERTURB else "changed",
        is_for_faces=not protector.needs_bodies,
        has_looks=protector.draws_looks is True,
    )
