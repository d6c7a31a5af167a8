"""The protector `swap`."""

from collections.abc import Iterator
from typing import ClassVar

from privkit import Backends, Frame, Person, Protector, Stage, Task
from privkit_swap.layout import size_of
from privkit_swap.options import SwapOptions

_CAVEAT = (
    "Pose, height, outline, anything carried, setting, companions and anyone who was not found "
    "remain visible, and can identify someone."
)
_LEAKS = {
    "face_points": " The new body follows the original's face points.",
    "inner_edges": " The new body follows the edges of the original's face, hair and clothes.",
}


class Swap(Protector):
    """Generate another body in the same pose, and then give it another face."""

    name = "swap"
    Options = SwapOptions
    paper_options: ClassVar = {"face_points": True, "inner_edges": True}
    stage = Stage.BODY
    needs_faces = True
    promise = ("body-replaced", "unrecognized")
    attempts = 3
    options: SwapOptions

    def __init__(self, options: SwapOptions | None = None) -> None:
        super().__init__(options)
        leaks = [text for option, text in _LEAKS.items() if getattr(self.options, option)]
        self.caveat = "".join([_CAVEAT, *leaks])

    def fetch_models(self, backends: Backends) -> None:
        from privkit_swap.studio import fetch_studio

        fetch_studio(backends, self.options.manifold)

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_swap.studio import open_studio
        from privkit_swap.swapping import Swapping

        # Even if everyone is too small, so that a batch without weights fails as a whole.
        studio = open_studio(task, self.options.manifold)
        large = [person for person in task.people if self._is_large(person)]
        swapping = Swapping(large, studio, self.options, task)
        for frame in task.clip:
            yield frame.with_pixels(swapping.swap(frame))
        for person in task.people:
            if self._is_large(person):
                task.hand_on(person, "face", "the new body gets a synthetic face", also=True)
            else:
                reason = f"under {self.options.min_size} pixels, which is too small to generate"
                task.hand_on(person, "redact", reason)
        for number in sorted(swapping.poseless):
            task.notice(f"No pose was found for person {number}, so the new body may not fit.")

    def _is_large(self, person: Person) -> bool:
        return any(size_of(seen) >= self.options.min_size for seen in person.sightings.values())
