"""Digests of files, read again only when the file system says that they may have changed."""

import os
import time
from pathlib import Path

from privkit._engine.batch.sealed import Sealed
from privkit._engine.digests import stored_digest

# FAT's clock ticks every two seconds, and a second edit within one tick would not show.
_SETTLED_NS = 2 * 10**9

Stamp = list[tuple[int, int, int, int, str]]
"""For each file: when its record and its content changed, its size, its inode and its name."""


class KnownDigests:
    def __init__(self) -> None:
        self._known = Sealed("digests-v1")

    def of(self, path: Path) -> bytes | None:
        if not (stamp := stamp_of(path)):
            return stored_digest(path)
        if known := self._known.get(path, ascii(stamp).encode()):
            return known
        is_settled = max(stamp)[0] < time.time_ns() - _SETTLED_NS
        if (digest := stored_digest(path)) and is_settled:
            self._known.put(path, ascii(stamp).encode(), digest)
        return digest

    def note(self, path: Path, digest: bytes) -> None:
        """For a file that was written just now."""
        if stamp := stamp_of(path):
            self._known.put(path, ascii(stamp).encode(), digest)


def stamp_of(path: Path) -> Stamp:
    try:
        if path.is_dir():
            with os.scandir(path) as entries:
                states = {entry.name: entry.stat() for entry in entries}
        else:
            states = {path.name: path.stat()}
    except OSError:
        return []
    return sorted((s.st_ctime_ns, s.st_mtime_ns, s.st_size, s.st_ino, n) for n, s in states.items())
