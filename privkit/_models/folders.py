"""Where privkit keeps things on this machine."""

import os
from pathlib import Path

import platformdirs


def user_models() -> Path | None:
    """The folder in which the user keeps weights of their own. privkit never writes there."""
    folder = os.environ.get("PRIVKIT_MODELS")
    return Path(folder).expanduser() if folder else None


def cache() -> Path:
    return _under_home("cache") or platformdirs.user_cache_path("privkit")


def state() -> Path:
    return _under_home("state") or platformdirs.user_state_path("privkit")


def _under_home(name: str) -> Path | None:
    home = os.environ.get("PRIVKIT_HOME")
    return Path(home).expanduser() / name if home else None
