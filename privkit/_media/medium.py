"""An input as the pipeline sees it: a clip, and a way to save a treated version of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeAlias

from privkit._media.scratch import Scratch
from privkit._types.clip import Clip

Content: TypeAlias = bytes | Scratch | Mapping[str, bytes]
"""A file's bytes, in memory or not, or a folder's files by name."""


@dataclass(frozen=True)
class Saved:
    """An output that is not yet published."""

    clip: Clip
    """Decoded from `data`."""
    data: Content | None = None
    """None for arrays, which have no file."""
    lossless: bool = True
    metadata: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    is_ours: bool = True
    """False if another tool may have made it."""


class Medium(Protocol):
    @property
    def clip(self) -> Clip: ...

    def save(self, treated: Clip, visible: Clip) -> Saved:
        """`visible` is the treated clip without the changes that people are not meant to see."""


class FileMedium(Medium, Protocol):
    def reopen(self, output: Path) -> Saved:
        """What an earlier `save` gave, from the file that was published."""


@dataclass(frozen=True)
class ArrayMedium:
    clip: Clip

    def save(self, treated: Clip, visible: Clip) -> Saved:
        return Saved(treated)
