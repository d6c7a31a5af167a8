"""Where an output waits once its choices are outdated: out of its folder, and not lost."""

import shutil
from contextlib import suppress
from pathlib import Path

from privkit._models import folders
from privkit._output.digests import place_digest, stored_digest
from privkit._output.paths import Destination, in_state_folder, marked, real
from privkit._output.publish import followed, withdraw
from privkit._output.receipts import copy_receipt, write_state


def waiting_places(destination: Destination) -> list[Path]:
    """Beside the output; or, where that cannot be written, as above a mounted folder, at home."""
    return [destination.earlier_output, in_state_folder(destination.output)]


def set_aside(destination: Destination, *, for_good: bool) -> Path:
    """What goes `for_good`, or finds its place taken, gets a name that nothing will replace."""
    output, (beside, at_home) = followed(destination.output), waiting_places(destination)
    try:
        return _move(output, beside, for_good=for_good)
    except OSError:
        return _move(output, at_home, for_good=for_good)


def _move(output: Path, place: Path, *, for_good: bool) -> Path:
    if for_good or place.exists() or place.is_symlink():
        place = marked(place, (stored_digest(output) or b"")[:6].hex())
    if place.exists() and stored_digest(place) == stored_digest(output):
        withdraw(output)
        return place
    place.parent.mkdir(parents=True, exist_ok=True)
    copy_receipt(output, place)
    write_state(_ticket(place), b"")
    shutil.move(output, place)
    return place


def discard(place: Path, destination: Destination) -> None:
    """With the folders that were made for it, once they are empty."""
    if not _ticket(place).exists():
        return
    withdraw(place)
    _ticket(place).unlink()
    with suppress(OSError):
        for parent in real(place).parents:
            if real(destination.output).is_relative_to(parent):
                return
            parent.rmdir()


def _ticket(place: Path) -> Path:
    """It tells a file that was set aside from one that the user saved under such a name."""
    return folders.state() / "waiting-v1" / place_digest(place).hex()
