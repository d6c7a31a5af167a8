"""A temporary file without a name, so that not even a killed process leaves pixels behind."""

import io
import os
import tempfile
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
