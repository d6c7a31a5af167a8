"""The protector `swap`."""

from collections.abc import Iterator
from itertools import compress
from typing import ClassVar

from privkit import Backends, Frame, Kind, Person, Protector, Stage, Task
from privkit_swap.layout import size_of
from privkit_swap.options import SwapOptions
from privkit_swap.roles import BODY_DESCRIBER, BODY_GENERATOR, EDGE_FINDER, POSE_FINDER

_CAVEAT = (
    "Pose, height, outline, anything carried, setting, companions and anyone who was not found "
    "remain visible, and can identify someone."
)
_IN_VIDEO = (
    " So can the walk. Each frame is generated on its own, so the new body's details flicker."
)
# A body that would show for fewer frames between two covers stays covered.
_FEWEST_FRAMES = 7
_LEAKS = {
    "face_points": " The new body follows the original's face points.",
    "inner_edges": " The new body follows the edges of the original's face, hair and clothes.",
}


class Swap(Protector):
    """Generate another body in the same pose, and then give it another face."""

    name = "swap"
    label = "Mask my body"
    Options = SwapOptions
    paper_options: ClassVar = {"face_points": True, "inner_edges": True}
    stage = Stage.BODY
    needs_faces = True
    model_roles = (POSE_FINDER, EDGE_FINDER, BODY_GENERATOR, BODY_DESCRIBER)
    promise = ("body-replaced", "unrecognized")
    attempts = 3
    options: SwapOptions

    def __init__(self, options: SwapOptions | None = None) -> None:
        super().__init__(options)
        self.needs_landmarks = self.options.shape_from != "outline"
        self.draws_over = "avatar" if self.options.shape_from == "avatar" else None
        self.prepare_for(Kind.PHOTO)

    def prepare_for(self, kind: Kind) -> None:
        leaks = [text for option, text in _LEAKS.items() if getattr(self.options, option)]
        self.caveat = "".join([_CAVEAT, _IN_VIDEO if kind == Kind.VIDEO else "", *leaks])

    def fetch_models(self, backends: Backends) -> None:
        from privkit_swap.studio import fetch_studio

        fetch_studio(backends, self.options)

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_swap.studio import open_studio
        from privkit_swap.swapping import Swapping

        # Even if everyone is too small, so that a batch without weights fails as a whole.
        studio = open_studio(task, self.options)
        large = {person.number: self._large_part(person) for person in task.people}
        generated = [person for person in large.values() if person.sightings]
        swapping = Swapping(generated, studio, self.options, task)
        for frame, original in zip(task.clip, task.original, strict=True):
            yield frame.with_pixels(swapping.swap(frame, original))
        for person in task.people:
            frames = large[person.number].sightings.keys()
            if frames:
                reason = "the new body gets a synthetic face"
                task.hand_on(person, "face", reason, also=True, frames=frames)
            if rest := person.sightings.keys() - frames:
                reason = f"under {self.options.min_size} pixels, which is too small to generate"
                if any(person.sightings[index].basis == "assumed" for index in rest):
                    reason = f"only assumed to be there, or {reason}"
                task.hand_on(person, "redact", reason, frames=rest)
        for number in sorted(swapping.poseless):
            task.notice(f"No pose was found for person {number}, so the new body may not fit.")

    def _large_part(self, person: Person) -> Person:
        """The sightings to generate: surely there, large enough, and not just for a flash."""
        from scipy.ndimage import grey_opening

        frames = sorted(person.sightings)
        suitable = [
            seen.basis != "assumed" and size_of(seen) >= self.options.min_size
            for seen in map(person.sightings.__getitem__, frames)
        ]
        present = sum(seen.basis != "assumed" for seen in person.sightings.values())
        lasting = grey_opening(suitable, min(_FEWEST_FRAMES, max(1, present)), mode="nearest")
        return Person(person.number, {at: person.sightings[at] for at in compress(frames, lasting)})
