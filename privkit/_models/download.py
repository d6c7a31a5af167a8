"""Downloads, the only use that privkit makes of the network."""

import errno
import hashlib
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from socket import gaierror
from ssl import SSLError
from typing import Any
from urllib.parse import urlsplit

from privkit._types.backend import Model, ModelFile
from privkit._types.errors import ModelError, describe

OnBytes = Callable[[int, int], None]
"""Called with the bytes received and the total, which is 0 if it is not known."""

# To reach a host, and then between two pieces of a file.
_CONNECT_SECONDS, _READ_SECONDS = 5, 60
_NO_CONNECTION = (errno.ECONNREFUSED, errno.ENETUNREACH, errno.EHOSTUNREACH)
_ARCHIVE = "archive.zip"


def host_of(model: Model) -> str:
    return "the model hub" if model.repo else urlsplit(model.files[0].url or "").netloc


def why_unreachable(error: BaseException) -> str | None:
    """The system's own words, if the cause is that no connection could be made."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TimeoutError):
            return "it did not answer in time"
        if (
            isinstance(cause, gaierror | SSLError)
            or getattr(cause, "errno", None) in _NO_CONNECTION
        ):
            return describe(cause)
        cause = cause.__cause__ or cause.__context__
    return None


def from_hub(model: Model, file: ModelFile, on_bytes: OnBytes) -> Path:
    """Into the Hugging Face cache, which other tools share."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    class Relay(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            super().__init__(*args, **{**kwargs, "disable": False})

        def display(self, *args: Any, **kwargs: Any) -> None:
            on_bytes(int(self.n), int(self.total or 0))

    assert model.repo
    # The download itself would try again for minutes, and then hide the cause.
    url = hf_hub_url(model.repo, file.name, revision=model.revision)
    get_hf_file_metadata(url, timeout=_CONNECT_SECONDS)
    return Path(hf_hub_download(model.repo, file.name, revision=model.revision, tqdm_class=Relay))


class _PoochProgress:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, on_bytes: OnBytes) -> None:
        self._on_bytes = on_bytes
        self._received = 0
        self.total = 0

    def update(self, count: int) -> None:
        self._received += count
        self._on_bytes(self._received, self.total)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        pass


def from_url(file: ModelFile, folder: Path, on_bytes: OnBytes) -> Path:
    """The file appears under its name only when it is whole."""
    if not file.zipped:
        return _retrieve(file.url, file.sha256, folder / file.name, on_bytes)
    try:
        return _extract(_retrieve(file.url, None, folder / _ARCHIVE, on_bytes), file)
    except Exception:
        # Files taken earlier from a bad archive are not to be trusted either.
        shutil.rmtree(folder, ignore_errors=True)
        raise


def drop_archive(folder: Path) -> None:
    """It stays while a model's files are taken out, so that it is downloaded once."""
    (folder / _ARCHIVE).unlink(missing_ok=True)


def _extract(archive_path: Path, file: ModelFile) -> Path:
    """Beside the archive, from whichever of its folders holds the file."""
    path = archive_path.with_name(file.name)
    partial = archive_path.with_name(f"{file.name}.partial")
    with zipfile.ZipFile(archive_path) as archive:
        members = {PurePosixPath(name).name: name for name in archive.namelist()}
        if file.name not in members:
            raise ModelError("the archive holds no file of that name")
        with archive.open(members[file.name]) as member, partial.open("w+b") as copy:
            shutil.copyfileobj(member, copy)
            copy.seek(0)
            sha256 = hashlib.file_digest(copy, "sha256").hexdigest()
    if file.sha256 not in (None, sha256):
        raise ModelError("the file in the archive does not match its published hash")
    return partial.replace(path)


def _retrieve(url: str | None, sha256: str | None, path: Path, on_bytes: OnBytes) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        progressbar=_PoochProgress(on_bytes),
        chunk_size=2**18,
        timeout=(_CONNECT_SECONDS, _READ_SECONDS),
    )
    return Path(pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader))
