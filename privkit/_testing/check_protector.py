"""`check_protector`: what the engine and its users expect of every protector."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np

from privkit._media.medium import ArrayMedium
from privkit._media.sequences.read_sequence import SequenceMedium
from privkit._people.choices import Choices
from privkit._people.scene import Found
from privkit._pipeline.outcome import Input
from privkit._pipeline.pipeline import Pipeline
from privkit._pipeline.run import run
from privkit._plugins.registry import registry
from privkit._testing.fakes import FAKE_BACKEND, USE_FAKES, draw_face, draw_people, draw_walk
from privkit._testing.install import installed
from privkit._testing.passers_by import passers_by
from privkit._types.clip import Clip, Frame, Kind, Pixels
from privkit._types.errors import ModelError, PrivkitError
from privkit._types.protector import Protector, Task
from privkit._types.report import Result, Status
from privkit._types.settings import KEEP, Settings, no_progress

# Two close neighbours, and someone cut off by the corner.
_PEOPLE = [(10, 20, 50, 110), (53, 10, 90, 100), (125, 60, 175, 140)]
_FACES = [(18, 30, 42, 58), (60, 20, 84, 48), (138, 70, 160, 96)]


def check_protector(
    protector: type[Protector],
    *,
    options: Mapping[str, object] | None = None,
    use: Mapping[str, str] | None = None,
) -> None:
    """Run a protector through the real engine on drawn people. Raises `AssertionError`.

    It must pass its own promise on each kind of clip that it takes, repeat itself for a seed,
    not depend on the order of its people, and work beside someone kept. Its promise must fail
    when nothing is changed. In its video, people enter, leave, overlap and touch the border.
    `use` names backends for any roles of its own.
    """
    with installed(FAKE_BACKEND, protector):
        settings = Settings(
            others=protector.name,
            options={protector.name: options or {}},
            use={**USE_FAKES, **(use or {})},
            seed=1,
            device="cpu",
        )
        choices = Choices(settings)
        kinds, faces = choices.protector(protector.name).kinds, choices.need_faces(choices.given)
        if not kinds:
            raise AssertionError(f"'{protector.name}' takes no kind of clip.")
        for kind in sorted(kinds):
            _check_on(_clip(kind, faces=faces), protector, settings)
        if Kind.VIDEO in kinds:
            _check_passers_by(passers_by(faces=faces), protector.name, settings)


def _scene(count: int, *, faces: bool) -> Pixels:
    scene = draw_people(_PEOPLE[:count])
    for identity, box in enumerate(_FACES[:count] if faces else []):
        scene = draw_face(scene, box, identity)
    return scene


def _clip(kind: Kind, *, faces: bool) -> Clip:
    if kind == Kind.SILHOUETTES:
        return SequenceMedium(draw_walk()).clip
    if kind == Kind.PHOTO:
        return Clip.from_array(_scene(3, faces=faces))
    return Clip.from_array(np.stack([_scene(count, faces=faces) for count in (3, 2, 0)]))


def _check_on(clip: Clip, protector: type[Protector], settings: Settings) -> None:
    def expect(holds: bool, complaint: str) -> None:
        if not holds:
            raise AssertionError(f"On a {clip.kind} clip, '{protector.name}' {complaint}")

    output, result = _run(clip, settings)
    expect(result.status == Status.PUBLISHED, f"does not keep its promise. {result.verdict}")
    repeated, _ = _run(clip, settings)
    expect(np.array_equal(output, repeated), "does not repeat for a seed. Draw from task.rng.")

    class Reversed(protector):  # type: ignore[valid-type,misc]
        def protect(self, task: Any) -> Any:
            task.people, task.everyone = task.people[::-1], task.everyone[::-1]
            return super().protect(task)

    reordered, _ = _run(clip, settings, Reversed)
    expect(np.array_equal(output, reordered), "depends on the order of its people.")

    class Idle(protector):  # type: ignore[valid-type,misc]
        def prepare_for(self, kind: Kind) -> None:
            super().prepare_for(kind)
            self.draws_over = None

        def protect(self, task: Task) -> Iterable[Frame]:
            return task.clip

    _, idle = _run(clip, settings, Idle)
    caught = any(not check.passed and check.required and check.person for check in idle.checks)
    expect(caught, "has a promise that passes when nothing is changed.")

    _, beside = _run(clip, replace(settings, people={1: KEEP}))
    expect(beside.status == Status.PUBLISHED, f"fails beside a kept person. {beside.verdict}")


def _check_passers_by(found: Found, name: str, settings: Settings) -> None:
    with patch("privkit._pipeline.run.find", return_value=found):
        _, result = _run(found.clip, settings)
        # What shows of someone kept, inside a hidden person's box, may rightly fail a check.
        _run(found.clip, replace(settings, people={2: KEEP}, audit=False))
    if result.status != Status.PUBLISHED:
        raise AssertionError(
            f"Where people enter, leave, overlap and touch the border, '{name}' does not keep its "
            f"promise. {result.verdict}"
        )


def _run(
    clip: Clip, settings: Settings, variant: type[Protector] | None = None
) -> tuple[Pixels, Result]:
    with patch.dict(registry().protectors, {variant.name: variant} if variant else {}):
        try:
            outcome = run(Input(lambda: ArrayMedium(clip)), Pipeline(settings, no_progress))
        except ModelError:
            raise
        except PrivkitError as error:
            raise AssertionError(
                f"On a {clip.kind} clip, the run crashes. {str(error).removesuffix('.')}. Note "
                "that a person may have no sighting in a frame, and a sighting no face."
            ) from error
    frames = outcome.saved.clip if outcome.saved else clip
    return np.stack([frame.pixels for frame in frames]), outcome.result
