"""Keeps two runs from writing the same files at once. Runs on other files do not wait."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from privkit._models import folders
from privkit._output.digests import place_digest
from privkit._output.receipts import using_state_folder
from privkit._types.errors import PrivkitError


@contextmanager
def claiming(paths: Iterable[Path]) -> Iterator[None]:
    """A run lists its places, and holds a lock that the system frees however the run ends."""
    folder = folders.state() / "runs-v1"
    wanted = {place_digest(path).hex(): path for path in paths}
    claim = folder / f"{secrets.token_hex(8)}.claim"
    with ExitStack() as stack:
        with using_state_folder():
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "turn"):
                for place in _claimed(folder):
                    if place in wanted:
                        raise PrivkitError(
                            f"Another run of privkit is writing {wanted[place]}. Wait until it "
                            "ends, or choose another output folder."
                        )
                stack.enter_context(FileLock(claim.with_suffix(".lock")))
                claim.write_text("\n".join(wanted))
        yield


def _claimed(folder: Path) -> Iterator[str]:
    """It also clears away the claims of runs that have ended."""
    for claim in list(folder.glob("*.claim")):
        lock = claim.with_suffix(".lock")
        try:
            with FileLock(lock, blocking=False):
                claim.unlink()
        except Timeout:
            yield from claim.read_text().split()
        else:
            lock.unlink(missing_ok=True)
