"""What all the inputs of one run share."""

import secrets

from privkit._kinds import HANDLERS
from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._people.choices import Choices
from privkit._people.context import Context
from privkit._people.likeness import read_references
from privkit._types.clip import Clip
from privkit._types.dataset import Origin
from privkit._types.plan import PlannedInput
from privkit._types.protector import Protector
from privkit._types.settings import Progress, Settings


class Pipeline:
    """Making it checks the settings."""

    def __init__(
        self, settings: Settings, progress: Progress, default: type[Protector] | None = None
    ) -> None:
        """`default` takes the place of `redact` for people without a choice."""
        self.settings = settings
        self.progress = progress
        self.choices = Choices(settings, default)
        self.loader = Loader(settings, progress)
        self.seed = secrets.randbits(128) if settings.seed is None else settings.seed
        self._references = read_references(self.choices.like, BackendSession(self.loader))

    def context_for(
        self, clip: Clip, origin: Origin, planned: PlannedInput | None = None
    ) -> Context:
        return Context(
            settings=self.settings,
            origin=origin,
            planned=planned,
            kind=HANDLERS[clip.kind],
            choices=self.choices.for_input(clip.kind, planned),
            references=self._references,
            backends=BackendSession(self.loader),
            judges=BackendSession(self.loader),
            loader=self.loader,
            progress=self.progress,
        )
