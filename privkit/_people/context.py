"""What every step needs while it works on one input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._people.choices import Choices
from privkit._people.likeness import Reference
from privkit._types.dataset import Origin
from privkit._types.plan import PlannedInput
from privkit._types.settings import Progress, Settings

if TYPE_CHECKING:
    from privkit._people.kind_handler import KindHandler


@dataclass(frozen=True, kw_only=True)
class Context:
    settings: Settings
    origin: Origin
    planned: PlannedInput | None
    kind: KindHandler
    choices: Choices
    references: Sequence[Reference]
    backends: BackendSession
    """Those that make the output."""
    judges: BackendSession
    """Those that audit it. The report says which were both."""
    loader: Loader
    progress: Progress

    def fetch_models(self) -> None:
        """So that a run without its models ends before any work."""
        self.choices.fetch_models(self.choices.given, self.backends)
        if not self.planned:
            self.backends.fetch(*self.kind.finders(self.choices))
