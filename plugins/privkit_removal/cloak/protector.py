"""The protector `cloak`."""

from collections.abc import Iterator
from typing import Any, ClassVar

from privkit import DETECTOR, Frame, Kind, Protector, Stage, Task
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.targets import Targets


class Cloak(Protector):
    """Faint noise that hides people from the named detectors, but not from people."""

    name = "cloak"
    label = "Do not auto-tag me"
    Options = CloakOptions
    paper_options: ClassVar[dict[str, Any]] = {"recipe": "tog", "budget": 8, "steps": 10}
    stage = Stage.PERTURB
    needs_masks = False
    promise = ("undetected",)
    caveat = (
        "The cloak guards against the detectors named in the audit, not against people or every "
        "other detector. Anyone who looks still sees everyone, and a crop can undo it."
    )
    options: CloakOptions

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.caveat = f"{Cloak.caveat} So can encoding the video again, as most sites do."

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_removal.cloak.carrying import carried_over
        from privkit_removal.cloak.forecast import Forecast
        from privkit_removal.cloak.problem import Problem
        from privkit_removal.cloak.robust import robust_attack
        from privkit_removal.cloak.tog import tog_attack

        options, kind = self.options, task.clip.kind
        attack = tog_attack if options.recipe == "tog" else robust_attack
        detectors = list(task.backends.all(DETECTOR).values())
        forecast, last = Forecast(task, options), None
        for frame in task.clip:
            targets = Targets.in_frame(frame, task.people, task.everyone)
            if targets.numbers:
                problem = Problem(frame, task.kept_pixels(frame.index), targets, detectors, kind)
                progress = forecast.next_frame(problem) if kind == Kind.VIDEO else task.progress
                start = carried_over(*last, problem) if last else None
                solution = attack(problem, options, task.rng, progress, start)
                last = (solution, problem)
                frame = frame.with_pixels(problem.render(solution.noise, options.budget))
            yield frame
