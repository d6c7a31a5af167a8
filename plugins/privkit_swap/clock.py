"""Telling the user how far the swap is and, for a video, how long it will take."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from privkit import Kind, Task


class Clock:
    def __init__(self, task: Task, bodies: int) -> None:
        self._task, self._bodies = task, bodies
        self._done = 0
        self._text = "Generating new bodies"

    @contextmanager
    def generating(self, bodies: int) -> Iterator[Callable[[float], None]]:
        """Gives a function to call with how much of these is done. The first is timed."""

        def progress(fraction: float) -> None:
            self._task.progress(self._text, (self._done + fraction * bodies) / self._bodies)

        began = time.perf_counter()
        progress(0)
        yield progress
        if self._task.clip.kind == Kind.VIDEO and not self._done:
            minutes = math.ceil((time.perf_counter() - began) * self._bodies / 60)
            # The estimate stays in the text, since a progress bar shows only the latest.
            self._text = f"Generating {self._bodies} pictures of bodies, about {minutes} min"
        self._done += bodies
