"""A manifold: the identities that new faces or bodies are drawn from, as one safetensors file."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from privkit._models import folders
from privkit._output.publish import publish
from privkit._types.errors import PrivkitError, UsageError, describe

FORMAT = "privkit-manifold"
VERSION = 1
SUFFIX = ".manifold"
EMBEDDINGS = "embeddings"


class _Header(BaseModel):
    kind: str
    embedder: str | None
    source: str
    entries: list[dict[str, str]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Manifold:
    kind: str
    """Such as "faces" or "bodies"."""
    embedder: str | None
    """The name of the backend that made `arrays["embeddings"]`. None if there are none."""
    entries: Sequence[Mapping[str, str]]
    """Text about each identity, such as its description."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Each has a row for each entry."""
    source: str = ""
    """What it was made from, in a few words."""

    def __post_init__(self) -> None:
        if not self.entries:
            raise ValueError("it has no entries")
        if (self.embedder is None) == (EMBEDDINGS in self.arrays):
            raise ValueError("it needs both an embedder and embeddings, or neither")
        for name, array in self.arrays.items():
            if array.shape[:1] != (len(self.entries),) or not np.isfinite(array).all():
                raise ValueError(f"'{name}' is not a row of finite numbers for each entry")
        if self.embedder and self.arrays[EMBEDDINGS].ndim != 2:
            raise ValueError("its embeddings are not vectors")

    def distances(self, vector: NDArray[np.floating], embedder: str) -> NDArray[np.float32]:
        """The cosine distance, from 0 to 2, of each entry from a vector that `embedder` made."""
        self.require_embedder(embedder)
        stored = self.arrays[EMBEDDINGS].astype(np.float32)
        if stored.shape[1:] != vector.shape:
            raise UsageError(
                f"The manifold of {self.kind} was embedded with other weights for {embedder}. "
                f"Build it again with 'privkit manifold build {self.kind}'."
            )
        lengths = np.linalg.norm(stored, axis=1) * np.linalg.norm(vector)
        return np.asarray(1 - stored @ vector / np.maximum(lengths, 1e-12), np.float32)

    def require_embedder(self, embedder: str) -> None:
        if embedder != self.embedder:
            made = f"with {self.embedder}" if self.embedder else "without an embedder"
            raise UsageError(
                f"The manifold of {self.kind} was built {made}, so it cannot be searched with "
                f"{embedder}. Build one for that with 'privkit manifold build {self.kind}'."
            )

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Whole or not at all. Without `force`, it replaces only privkit's own earlier output."""
        entries = [dict(entry) for entry in self.entries]
        own = _Header(kind=self.kind, embedder=self.embedder, source=self.source, entries=entries)
        # One key, because safetensors writes several in a random order.
        header = {FORMAT: json.dumps({"version": VERSION, **own.model_dump()})}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        publish(Path(path), safetensors.numpy.save(arrays, header), force=force)

    @classmethod
    def load(cls, path: str | PathLike[str], kind: str | None = None) -> Manifold:
        """With `kind`, any other is refused."""
        path = Path(path)
        if not path.is_file():
            cause = "a folder, not a manifold" if path.is_dir() else "not there"
            raise PrivkitError(f"{path} is {cause}. 'privkit manifold build' makes one.")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                document = json.loads(file.metadata()[FORMAT])
                if document["version"] != VERSION:
                    raise PrivkitError(
                        f"{path}: manifold version {document['version']!r} is not known to this "
                        f"privkit, which reads version {VERSION}. Upgrade privkit."
                    )
                names = file.keys()
                arrays = {name: file.get_tensor(name) for name in names}
            manifold = cls(**dict(_Header.model_validate(document)), arrays=arrays)
        except (safetensors.SafetensorError, KeyError, TypeError, ValidationError) as error:
            raise PrivkitError(f"{path} is not a manifold, or is damaged.") from error
        except (OSError, ValueError, RecursionError) as error:
            raise PrivkitError(f"Cannot read the manifold {path}: {describe(error)}.") from error
        if kind and manifold.kind != kind:
            raise UsageError(f"{path} is a manifold of {manifold.kind}, not of {kind}.")
        return manifold

    @classmethod
    def shipped(cls, kind: str) -> Manifold:
        """The one that comes with privkit."""
        return cls.load(_shipped(kind), kind)

    @classmethod
    def cached(cls, kind: str, key: str, build: Callable[[], Manifold]) -> Manifold:
        """From privkit's cache, or built and left there. `key` is part of a file's name."""
        path = _cache() / f"{kind}-{key}{SUFFIX}"
        with suppress(PrivkitError):
            return cls.load(path, kind)
        manifold = build()
        # A cache that cannot be written costs only time.
        with suppress(PrivkitError):
            manifold.save(path, force=True)
        return manifold


def on_this_machine(kind: str = "*") -> list[Path]:
    """The manifolds that ship, and those that built themselves."""
    root = _shipped(kind).parents[1]
    return [*sorted(root.glob(f"{kind}/*{SUFFIX}")), *sorted(_cache().glob(f"{kind}-*{SUFFIX}"))]


def _shipped(kind: str) -> Path:
    return Path(str(files("privkit_manifolds") / kind), f"{kind}{SUFFIX}")


def _cache() -> Path:
    return folders.cache() / "manifolds"
