"""`privkit doctor`."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from privkit._cli.terminal import aligned, say
from privkit._types.errors import PrivkitError, describe

if TYPE_CHECKING:
    from privkit._api.readiness import Lack, Readiness


def doctor() -> None:
    """Say what this machine can run, what is missing, and how to get it. It downloads nothing."""
    from privkit._api.readiness import readiness
    from privkit._plugins.registry import registry
    from privkit._types.clip import Kind

    faults: list[str] = []
    _show("This machine", list(_machine(faults)))
    usual = (Kind.PHOTO, Kind.SILHOUETTES, Kind.VIDEO)
    methods = {
        name: readiness(name, min(protector.kinds, key=usual.index))
        for name, protector in sorted(registry().protectors.items())
    }
    _show("Methods", [[name, _state(each)] for name, each in methods.items()])
    users: dict[tuple[str, str], list[str]] = {}
    for name, each in methods.items():
        for lack in each.lacks:
            users.setdefault((lack.name, lack.remedy), []).append(name)
    rows = [[name, remedy, f"for {', '.join(by)}"] for (name, remedy), by in users.items()]
    _show("Missing, and how to get it", rows)
    for fault in faults:
        say(fault, "red", stderr=False)
    raise typer.Exit(int(bool(faults)))


def _show(title: str, rows: list[list[str]]) -> None:
    if rows:
        say(title, "bold", stderr=False)
    for line in aligned(rows):
        say(f"  {line}", stderr=False)


def _state(method: Readiness) -> str:
    def names(lacks: list[Lack]) -> str:
        return ", ".join(each.name for each in lacks)

    if method.obstacles:
        return f"Cannot run without {names(method.obstacles)}."
    fetched = [each for each in method.lacks if each.is_automatic]
    lacking = [each for each in method.lacks if not each.is_automatic]
    size = f", at least {method.download / 1e6:,.0f} MB" if method.download > 1e6 else ""
    said = [f"Its next run tries to download {names(fetched)}{size}."] if fetched else ["Ready."]
    return " ".join(said + [f"It does better with {names(lacking)}."] * bool(lacking))


def _machine(faults: list[str]) -> Iterator[list[str]]:
    from importlib.metadata import packages_distributions, version

    from privkit._media.temporary_file import temporary_file, temporary_folder
    from privkit._models import folders
    from privkit._models.choose_device import choose_device
    from privkit._models.threads import cores
    from privkit._output.receipts import require_state_folder

    system = f"{platform.system()} {platform.machine()}"
    yield ["privkit", f"{version('privkit')}, on Python {platform.python_version()}, {system}"]
    try:
        device, precision = choose_device("auto")
        yield ["Runs on", f"{device}, in {str(precision).removeprefix('torch.')}; cores: {cores()}"]
        import cv2  # noqa: F401
    except ImportError as error:
        faults.append(f"A library does not load ({describe(error)}).")
    builds = sorted(set(packages_distributions().get("cv2", ())))
    if builds != ["opencv-python-headless"] and (faults or len(builds) > 1):
        faults.append(
            f"OpenCV is installed as {' and '.join(builds) or 'nothing'}. To mend that, run: pip "
            f"uninstall {' '.join(builds)} && pip install opencv-python-headless"
        )
    try:
        require_state_folder()
        with temporary_file() as trial:
            trial.write(b"room")
        for name, folder in {"State": folders.state(), "Temporary": temporary_folder()}.items():
            yield [
                f"{name} folder",
                f"{folder}, {shutil.disk_usage(folder).free / 1e9:.1f} GB free",
            ]
    except PrivkitError as error:
        faults.append(str(error))
