"""A temporary file that several readers can share."""

import io
import os
import threading
import weakref
from typing import IO, Any

from privkit._media.temporary_file import temporary_file


class Scratch:
    def __init__(self) -> None:
        self.file: IO[bytes] = temporary_file()
        self._reading = threading.Lock()
        weakref.finalize(self, self.file.close)

    def reader(self) -> io.BufferedReader:
        """From the start. Several can be under way at once, in any threads."""
        return io.BufferedReader(_Reader(self))


class _Reader(io.RawIOBase):
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self._scratch._reading:
            self._scratch.file.seek(self._position)
            self._position = self._scratch.file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._scratch._reading:
            self._scratch.file.seek(self._position)
            data = self._scratch.file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
