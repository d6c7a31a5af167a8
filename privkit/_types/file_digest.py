"""How plans, models and receipts tell one file's content from another's."""

import errno
import hashlib
from os import PathLike
from pathlib import Path


def file_digest(path: str | PathLike[str]) -> str:
    """A file's SHA-256 in hexadecimal, as a plan holds it. Raises `OSError` if it is unreadable."""
    file = Path(path)
    # Opening a pipe would wait for ever.
    if file.exists() and not file.is_file():
        raise OSError(errno.EINVAL, "Not an ordinary file", str(file))
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
