"""Everything that a user can ask for, as plain data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

KEEP = "keep"
DEFAULT_CHOICE = "redact"
SEED_LIMIT = 10**15
"""A person's seed is below this, so that every reader of JSON keeps it exact."""

Progress: TypeAlias = Callable[[str, float | None], None]
"""Called with what is going on and, if known, how much of it is done, from 0 to 1."""


def no_progress(text: str, fraction: float | None) -> None:
    pass


class Changes(Enum):
    """Which finished outputs are made again when a setting changes."""

    OUTPUTS = auto()
    VIDEOS = auto()
    NOTHING_SEEN = auto()
    """At most whether a file is written or checked, which `_batch/resume.py` decides."""


def _setting(default: Any, changes: Changes) -> Any:
    return field(default=default, metadata={Changes: changes})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A field changes all outputs, unless it says otherwise."""

    others: str | None = None
    """None for the default: a plan's, or else `redact`."""
    people: Mapping[int, str] = field(default_factory=dict)
    same: Sequence[Collection[int]] = ()
    """Groups of numbers that are each one person."""
    person_seeds: Mapping[int, int] = field(default_factory=dict, repr=False)
    """By a person's number, what chooses their new look."""
    like: Mapping[Any, str] = field(default_factory=dict)
    """Choices by the path of a photo of someone's face."""
    use: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    preset: str | None = None
    subject_level: int = 1
    """In a tree of silhouettes, which level of folders names the subjects."""
    look_every: int | None = _setting(None, Changes.VIDEOS)
    """Frames from one key frame of a video to the next. None leaves that to the frame rate."""
    keep_audio: bool = _setting(False, Changes.VIDEOS)
    keep_credit: bool = False
    keep_caption: bool = False
    mark_altered: bool = False
    sign_with: Path | None = None
    """A PEM file with a private key and its certificates, for a C2PA manifest."""
    audit: bool = _setting(True, Changes.NOTHING_SEEN)
    keep_failed: bool = _setting(False, Changes.NOTHING_SEEN)
    allow_empty: bool = _setting(False, Changes.NOTHING_SEEN)
    accept_licence: bool = _setting(False, Changes.NOTHING_SEEN)
    seed: int | None = field(default=None, repr=False)
    device: str = _setting("auto", Changes.NOTHING_SEEN)
    offline: bool = _setting(False, Changes.NOTHING_SEEN)


class ModelKeywords(TypedDict, total=False):
    """Fields of `Settings`, as keyword arguments of the Python API."""

    use: Mapping[str, str | Sequence[str]]
    preset: str | None
    accept_licence: bool
    device: str
    offline: bool
    look_every: int | None


class ChoiceKeywords(ModelKeywords, total=False):
    others: str | None
    people: Mapping[int, str]
    same: Sequence[Collection[int]]
    like: Mapping[str, str] | Mapping[Path, str]
    options: Mapping[str, Mapping[str, object]]


class SettingsKeywords(ChoiceKeywords, total=False):
    keep_audio: bool
    audit: bool
    keep_failed: bool
    allow_empty: bool
    seed: int | None
    person_seeds: Mapping[int, int]
