"""A temporary file without a name, so that not even a killed process leaves pixels behind."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from privkit._types.errors import PrivkitError, describe


def temporary_file() -> IO[bytes]:
    """An open file without a name, in `TMPDIR`. If that is full, the error names the folder."""
    with _naming_the_folder(), tempfile.TemporaryFile(dir=temporary_folder()) as unnamed:
        return _NamedInErrors(os.dup(unnamed.fileno()), "r+")


def no_room(cause: str) -> PrivkitError:
    return PrivkitError(
        f"Cannot write to the temporary folder {temporary_folder()}: {cause}. "
        "Set TMPDIR to a folder with more room."
    )


def temporary_folder() -> Path:
    """Python would pass over a full TMPDIR, and put pixels where the user does not want them."""
    return Path(os.environ.get("TMPDIR") or tempfile.gettempdir())


@contextmanager
def _naming_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise no_room(describe(error)) from error


class _NamedInErrors(io.FileIO):
    def write(self, data: Any) -> int:
        """All of it, where the system may take only a part."""
        left = whole = memoryview(data).cast("B")
        with _naming_the_folder():
            while left:
                left = left[super().write(left) :]
        return len(whole)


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
