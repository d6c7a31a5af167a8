"""What all the inputs of one run share."""

import secrets
from dataclasses import replace

from privkit._kinds import HANDLERS
from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._people.choices import Choices
from privkit._people.context import Context
from privkit._people.likeness import read_references
from privkit._types.clip import Clip, Kind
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
        self._ready: Context | None = None

    def get_ready(self, kind: Kind, planned: PlannedInput | None) -> None:
        """Raises unless the models for such an input are there. That input gets what was built."""
        context = self._new_context(kind, planned)
        context.fetch_models()
        self._ready = context

    def context_for(
        self, clip: Clip, origin: Origin, planned: PlannedInput | None = None
    ) -> Context:
        context, self._ready = self._ready, None
        if not (context and context.kind is HANDLERS[clip.kind] and context.planned is planned):
            context = self._new_context(clip.kind, planned)
        return replace(context, origin=origin)

    def _new_context(self, kind: Kind, planned: PlannedInput | None) -> Context:
        return Context(
            settings=self.settings,
            origin=Origin(),
            planned=planned,
            kind=HANDLERS[kind],
            choices=self.choices.for_input(kind, planned),
            references=self._references,
            backends=BackendSession(self.loader),
            judges=BackendSession(self.loader),
            loader=self.loader,
            progress=self.progress,
        )
