"""For testing plugins without models: drawn people, fakes that find them, and contract tests."""

from privkit._testing.check_backend import check_backend
from privkit._testing.check_protector import check_protector
from privkit._testing.fakes import (
    FAKE_BACKEND,
    USE_FAKES,
    FakeModel,
    draw_face,
    draw_people,
    draw_walk,
)
from privkit._testing.install import installed

__all__ = [
    "FAKE_BACKEND",
    "USE_FAKES",
    "FakeModel",
    "check_backend",
    "check_protector",
    "draw_face",
    "draw_people",
    "draw_walk",
    "installed",
]
