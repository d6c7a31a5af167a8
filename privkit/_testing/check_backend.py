"""`check_backend`: what the engine expects of a backend, in each of its roles."""

from collections.abc import Iterable
from typing import Any

from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loader
from privkit._testing import known_scenes
from privkit._testing.backend_trials import TRIALS
from privkit._testing.install import installed
from privkit._types.backend import Backend, Role
from privkit._types.errors import describe
from privkit._types.settings import Settings, no_progress


def check_backend(
    backend: Backend, *, roles: Iterable[Role[Any]] | None = None, drawn: bool = False
) -> None:
    """Try a backend in its roles, on a photo whose people are known. Raises `AssertionError`.

    This finds what no run can tell from a result alone, such as a box in the wrong place. A
    plugin's own role gets its `probe` and its `contract`. With `drawn`, the people are those of
    `draw_people`, for a backend that is built on `FakeModel`.
    """
    scene = known_scenes.drawn() if drawn else known_scenes.photographed()
    # A role that follows another has the same interface, so one trial does for both.
    tried = {(role.follows or role).name: role for role in roles or backend.roles}
    with installed(backend):
        for interface, role in tried.items():
            settings = Settings(use={role.name: backend.name}, device="cpu")
            loaded = BackendSession(Loader(settings, no_progress)).get(role)
            fails = f"As a {role.name}, '{backend.name}' fails:"
            try:
                complaints = list(TRIALS[interface](loaded, scene)) if interface in TRIALS else []
                if interface not in TRIALS and role.probe:
                    role.probe(loaded, known_scenes.sample_photo())
            except Exception as error:
                raise AssertionError(f"{fails} {describe(error)}") from error
            if complaints:
                raise AssertionError(f"{fails} {complaints[0]}")
