"""The optional packages that backends need."""

from collections.abc import Iterable
from importlib.util import find_spec

from privkit._types.backend import Backend
from privkit._types.errors import ModelError


def absent_packages(backend: Backend) -> list[str]:
    return [name.replace("_", "-") for name in backend.packages if not find_spec(name)]


def install_command(backend: Backend) -> str:
    """An extra is installed from privkit's checkout."""
    wanted = f"'.[{backend.extra}]'" if backend.extra else " ".join(absent_packages(backend))
    return f"pip install {wanted}"


def require_packages(backends: Iterable[Backend]) -> None:
    if lacking := [each for each in backends if absent_packages(each)]:
        names = sorted({name for each in lacking for name in absent_packages(each)})
        commands = " && ".join(sorted({*map(install_command, lacking)}))
        raise ModelError(
            f"Not installed: {', '.join(names)}. In privkit's checkout, run: {commands}"
        )
