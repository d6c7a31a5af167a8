"""Digests of files, read again only when the file system says that they may have changed."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from privkit._batch.encrypted_store import EncryptedStore
from privkit._output.digests import is_litter, stored_digest

# FAT's clock ticks every two seconds, and a second edit within one tick would not show.
_SETTLED_NS = 2 * 10**9

Stamp = list[tuple[int, int, int, int, str]]
"""For each file: when its record and its content changed, its size, its inode and its name."""


@dataclass(frozen=True)
class Reading:
    digest: bytes
    stamp: Stamp
    is_settled: bool


class KnownDigests:
    def __init__(self) -> None:
        self._known = EncryptedStore("digests-v1")

    def of(self, path: Path) -> bytes | None:
        stamp = stamp_of(path)
        if known := self._known.get(path, ascii(stamp).encode()):
            return known
        if reading := read_unchanged(path, stamp):
            self.note(path, reading)
        return reading.digest if reading else None

    def note(self, path: Path, reading: Reading) -> None:
        if reading.is_settled:
            self._known.put(path, ascii(reading.stamp).encode(), reading.digest)

    def note_written(self, path: Path, digest: bytes) -> None:
        stamp = stamp_of(path)
        self.note(path, Reading(digest, stamp, is_settled=bool(stamp)))


def read_unchanged(path: Path, stamp: Stamp) -> Reading | None:
    """None if it cannot be read, or has changed since the stamp was taken."""
    is_settled = bool(stamp) and max(stamp)[0] < time.time_ns() - _SETTLED_NS
    digest = stored_digest(path)
    return Reading(digest, stamp, is_settled) if digest and stamp_of(path) == stamp else None


def stamp_of(path: Path) -> Stamp:
    try:
        if path.is_dir():
            with os.scandir(path) as entries:
                states = {
                    e.name: e.stat() for e in entries if e.is_file() and not is_litter(e.name)
                }
        else:
            states = {path.name: path.stat()}
    except OSError:
        return []
    return sorted((s.st_ctime_ns, s.st_mtime_ns, s.st_size, s.st_ino, n) for n, s in states.items())
