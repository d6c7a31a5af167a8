"""Finds the sequences that would stop an evaluation midway. Real data sets have a few."""

from collections.abc import Collection, Iterable
from pathlib import Path

from privkit import PrivkitError, Progress, read_sequence
from privkit_gait.silhouettes.alignment import masks_of
from privkit_gait.silhouettes.figure import shows_two


class Screen:
    def __init__(self, progress: Progress) -> None:
        self.unusable: dict[Path, str] = {}
        """Each with its reason."""
        self._progress = progress
        self._passed: set[tuple[Path, bool]] = set()

    def passes(self, to_read: Iterable[Path], to_protect: Collection[Path]) -> bool:
        paths, before = sorted({*to_read, *to_protect}), len(self.unusable)
        for number, path in enumerate(paths):
            self._progress("Reading the sequences", number / len(paths))
            if (trial := (path, path in to_protect)) not in self._passed:
                self._try(*trial)
        return len(self.unusable) == before

    def _try(self, path: Path, is_to_protect: bool) -> None:
        try:
            clip = read_sequence(path)
            if is_to_protect and shows_two(masks_of(clip)):
                raise PrivkitError("The frames show two figures.")
            self._passed.add((path, is_to_protect))
        except PrivkitError as error:
            self.unusable[path] = str(error)
