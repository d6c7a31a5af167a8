"""Telling the user how long a video's cloak will take, and how far it is."""

import math

from privkit import Progress, Task
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.cloak.problem import Problem
from privkit_removal.cloak.robust import seconds_per_step

# What a frame costs, in steps, when it starts from the last one's noise: if easy, and if hard.
_STEPS_PER_FRAME = (2, 12)


class Forecast:
    def __init__(self, task: Task, options: CloakOptions) -> None:
        self._task, self._options = task, options
        self._frames = len({index for person in task.people for index in person.sightings})
        self._begun = 0
        self._text = ""

    def next_frame(self, problem: Problem) -> Progress:
        """Where to report this frame's steps. The first call times one step."""
        # The estimate stays in the text, since a progress bar shows only the latest.
        self._text = self._text or self._estimate(seconds_per_step(problem))
        done, self._begun = self._begun, self._begun + 1

        def progress(_: str, fraction: float | None) -> None:
            self._task.progress(self._text, (done + (fraction or 0)) / self._frames)

        progress("", None)
        return progress

    def _estimate(self, step_seconds: float) -> str:
        most = self._options.steps
        stops_early = self._options.early_stop and self._options.recipe == "robust"
        steps = [min(most, each) for each in _STEPS_PER_FRAME] if stops_early else [most]
        minutes = sorted({math.ceil(each * self._frames * step_seconds / 60) for each in steps})
        return f"Cloaking {self._frames} frames, about {' to '.join(map(str, minutes))} min"
