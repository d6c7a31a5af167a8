"""Everything that a user can ask for, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypedDict

KEEP = "keep"

Progress: TypeAlias = Callable[[str, float | None], None]
"""Called with what is going on and, if known, how much of it is done, from 0 to 1."""


def no_progress(text: str, fraction: float | None) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Settings:
    others: str = "redact"
    people: Mapping[int, str] = field(default_factory=dict)
    use: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    preset: str | None = None
    audit: bool = True
    keep_failed: bool = False
    allow_empty: bool = False
    accept_licence: bool = False
    seed: int | None = field(default=None, repr=False)
    device: str = "auto"
    offline: bool = False


class SettingsKeywords(TypedDict, total=False):
    """The fields of `Settings`, as keyword arguments of the Python API."""

    others: str
    people: Mapping[int, str]
    use: Mapping[str, str | Sequence[str]]
    options: Mapping[str, Mapping[str, object]]
    preset: str | None
    audit: bool
    keep_failed: bool
    allow_empty: bool
    accept_licence: bool
    seed: int | None
    device: str
    offline: bool
