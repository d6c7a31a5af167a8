"""Downloads, the only use that privkit makes of the network."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from privkit._types.backend import Model, ModelFile

OnBytes = Callable[[int, int], None]
"""Called with the bytes received and the total, which is 0 if it is not known."""

_TIMEOUT_SECONDS = 60


def from_hub(model: Model, file: ModelFile, on_bytes: OnBytes) -> Path:
    """Into the Hugging Face cache, which other tools share."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Relay(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            super().__init__(*args, **{**kwargs, "disable": False})

        def display(self, *args: Any, **kwargs: Any) -> None:
            on_bytes(int(self.n), int(self.total or 0))

    assert model.repo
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
    """The file appears under its name only when it is whole and matches its hash."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        progressbar=_PoochProgress(on_bytes), chunk_size=2**18, timeout=_TIMEOUT_SECONDS
    )
    return Path(pooch.retrieve(file.url, file.sha256, file.name, folder, downloader=downloader))
