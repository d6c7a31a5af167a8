"""Paths as callers give them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from privkit._types.errors import UsageError

StrPath: TypeAlias = str | os.PathLike[str]


def as_paths(inputs: StrPath | Sequence[StrPath], output: str | None) -> list[Path]:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = list(dict.fromkeys(map(Path, given)))
    if not paths or output == "":
        raise UsageError("The output's name is empty." if paths else "No input was given.")
    return paths
