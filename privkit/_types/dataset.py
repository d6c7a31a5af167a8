"""Silhouette sequences on disk, and whose they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Dataset:
    """One object serves a whole run, so it can key a cache. Read a path with `read_sequence`."""

    subjects: Mapping[str, Sequence[Path]]
    """Sequences by top-level folder. One that lies in no folder is a subject of its own."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Files that are part of no sequence, each with the reason."""


@dataclass(frozen=True)
class Origin:
    """Where an input stands among the others of its run."""

    name: str = ""
    """Its relative path, so that its seed does not depend on other inputs."""
    subject: str | None = None
    dataset: Dataset | None = None
