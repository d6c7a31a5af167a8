"""Progress through a run, around the progress within one input."""

import time

from privkit._types.settings import Progress

_QUIET_SECONDS = 1


class RunProgress:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._sees_steps = True
        self._began = time.monotonic()
        self._done = self._total = 0

    def looking(self, done: int, total: int) -> None:
        if time.monotonic() - self._began > _QUIET_SECONDS and done:
            self._progress("Seeing what is left to do", done / total)

    def expect(self, total: int, *, sees_steps: bool) -> None:
        """`sees_steps` is false where other processes do the work."""
        self._done, self._total, self._sees_steps = -1, total, sees_steps
        self.advance()

    def advance(self) -> None:
        self._done += 1
        if not self._sees_steps and self._done < self._total:
            inputs = f"{self._total} input{'s' * (self._total > 1)}"
            self._progress(f"Working on {inputs}", self._done / self._total)

    def step(self, text: str, fraction: float | None) -> None:
        place = (
            f"{self._done + 1} of {self._total}: " if self._sees_steps and self._total > 1 else ""
        )
        self._progress(place + text, fraction)
