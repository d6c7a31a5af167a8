"""Records in the state folder that open only with the secret they were written under."""

import base64
import hashlib
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from privkit._models import folders
from privkit._output.digests import place_digest
from privkit._output.receipts import write_state


class EncryptedStore:
    """One record for each path. Losing one costs only work, so a full disk is no error."""

    def __init__(self, name: str) -> None:
        self._folder = folders.state() / name

    def has(self, path: Path) -> bool:
        return self._file(path).exists()

    def drop(self, path: Path) -> None:
        self._file(path).unlink(missing_ok=True)

    def get(self, path: Path, secret: bytes) -> bytes | None:
        try:
            return _cipher(secret).decrypt(self._file(path).read_bytes())
        except (OSError, InvalidToken):
            return None

    def put(self, path: Path, secret: bytes, data: bytes) -> None:
        with suppress(OSError):
            write_state(self._file(path), _cipher(secret).encrypt(data))

    def _file(self, path: Path) -> Path:
        name = place_digest(path).hex()
        return self._folder / name[:2] / name[2:]


def _cipher(secret: bytes) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret).digest()))
