"""Text for the page and the terminal."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path


def printable(text: str | Path) -> str:
    """File names can hold escape sequences, marks that reverse text, and undecodable bytes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def distinct_names(paths: Collection[Path]) -> dict[Path, str]:
    names: dict[Path, str] = {}
    for depth in range(1, 1 + max(len(path.parts) for path in paths)):
        tails = {path: str(Path(*path.parts[-depth:])) for path in paths}
        counts = Counter(tails.values())
        names = {path: tail for path, tail in tails.items() if counts[tail] == 1} | names
    return {path: names.get(path, str(path)) for path in paths}
