"""The protector `gait`."""

from collections.abc import Iterator
from typing import Any, ClassVar

from privkit import Frame, Kind, Protector, Task, read_sequence
from privkit_gait.options import PAPER_OPTIONS, GaitOptions


class Gait(Protector):
    """Reshapes a walking silhouette so that gait recognizers take it for someone else."""

    name = "gait"
    label = "Disguise my walk"
    Options = GaitOptions
    paper_options: ClassVar[dict[str, Any]] = PAPER_OPTIONS
    kinds = frozenset({Kind.SILHOUETTES, Kind.VIDEO})
    needs_masks = False
    leaves_nobody = True
    promise = ("gait-unmatched",)
    attempts = 2
    caveat = (
        "File names are unchanged, and so are height and position in raw frames, and the timing of "
        "the steps. The audit speaks for its own recognizer only. Anyone who holds the source "
        "sequence can link the two."
    )
    options: GaitOptions

    def __init__(self, options: GaitOptions | None = None) -> None:
        super().__init__(options)
        # Read here, so that a wrong path stops the run before any work.
        self._target = read_sequence(self.options.target) if self.options.target else None

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.needs_exact_masks, self.attempts = True, 3
            self.draws_over = "remove"
            self.caveat = (
                "Height, path and the timing of the steps remain, and so do setting and "
                "companions. The audit speaks for its own gait recognizer only."
            )

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_gait.footage.drawing import draw_walks
        from privkit_gait.method.sequence import protect_sequence
        from privkit_gait.method.targets import choose_target

        if task.clip.kind == Kind.VIDEO:
            return draw_walks(task, Gait(self.options))
        return protect_sequence(task, self.options, choose_target(task, self.options, self._target))
