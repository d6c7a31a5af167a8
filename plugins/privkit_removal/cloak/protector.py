"""The protector `cloak`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from privkit import (
    CLOAK_DETECTOR,
    CLOAK_JUDGE,
    DETECTOR,
    Backends,
    Frame,
    Kind,
    Protector,
    Stage,
    Task,
)
from privkit_removal.cloak.ensemble import ensemble_for, recognizer_for
from privkit_removal.cloak.faces import recognizable
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.targets import Targets

if TYPE_CHECKING:
    from privkit_removal.cloak.opponents import Recognizing


class Cloak(Protector):
    """Faint noise that hides people from detectors and taggers, but not from people."""

    name = "cloak"
    label = "Do not auto-tag me"
    Options = CloakOptions
    paper_options: ClassVar[dict[str, Any]] = {"recipe": "tog", "budget": 8, "steps": 10}
    stage = Stage.PERTURB
    needs_masks = False
    promise = ("undetected",)
    model_roles = (DETECTOR, CLOAK_DETECTOR, CLOAK_JUDGE)
    caveat = (
        "A service that runs other models than those attacked will probably still find many of "
        "these people, and may still tag them. The cloak does not guard against people: anyone "
        "who looks still recognizes everyone."
    )
    options: CloakOptions

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.caveat = f"{Cloak.caveat} Encoding the video again, as most sites do, can undo it."
            if "effort" not in self.options.model_fields_set:
                self.options = self.options.model_copy(update={"effort": "quick"})

    def fetch_models(self, backends: Backends) -> None:
        ensemble_for(self.options, backends)

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_removal.cloak.carrying import carried_over
        from privkit_removal.cloak.problem import Problem
        from privkit_removal.cloak.robust import robust_attack
        from privkit_removal.cloak.tog import tog_attack

        options, kind, last = self.options, task.clip.kind, None
        attack = tog_attack if options.recipe == "tog" else robust_attack
        ensemble = ensemble_for(options, task.backends)
        for name in ensemble.missing:
            task.warn(
                f"The cloak could not load {name}, so it does little against models like that."
            )
        detectors = list(ensemble.attacked.values())
        is_single = len(task.clip) == 1
        for frame in task.clip:
            if not is_single:
                task.progress("Cloaking", frame.index / len(task.clip))
            targets = Targets.in_frame(frame, task.people, task.everyone)
            if targets.numbers:
                kept, recognizing = task.kept_pixels(frame.index), self._recognizing(frame, task)
                seen = (each.sightings.get(frame.index) for each in task.everyone)
                faces = [each.face.box for each in seen if each and each.face]
                problem = Problem(frame, kept, targets, detectors, kind, faces, recognizing)
                start = carried_over(*last, problem) if last else None
                progress = task.progress if is_single else _silence
                solution = attack(problem, options, task.rng, progress, start)
                last = (solution, problem)
                frame = frame.with_pixels(problem.render(solution.noise, options.budget))
            yield frame

    def _recognizing(self, frame: Frame, task: Task) -> Recognizing | None:
        import torch

        from privkit_removal.cloak.opponents import Recognizing

        faces = recognizable(task.people, frame.index).values()
        if not (faces and (embedder := recognizer_for(self.options, task.backends))):
            return None
        vectors = [(face, torch.tensor(embedder.embed_face(frame.pixels, face))) for face in faces]
        return Recognizing(embedder, vectors, frame.box)


def _silence(text: str, fraction: float | None) -> None:
    """In a video the progress is that of the whole clip, so that the time left can be shown."""
