"""Text for the page and the terminal."""

from pathlib import Path


def printable(text: str | Path) -> str:
    """File names can hold escape sequences, marks that reverse text, and undecodable bytes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
