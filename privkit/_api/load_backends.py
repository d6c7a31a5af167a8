"""`load_backends`: models for work outside a job."""

from typing import Unpack

from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._types.backend import Backends
from privkit._types.settings import Progress, Settings, SettingsKeywords, no_progress


def load_backends(
    *, progress: Progress = no_progress, **settings: Unpack[SettingsKeywords]
) -> Backends:
    """The backends that a job with these settings would get, for work outside a job."""
    return BackendSession(Loader(Settings(**settings), progress))
