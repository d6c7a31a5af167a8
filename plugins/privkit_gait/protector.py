"""The protector `gait`."""

from collections.abc import Iterator
from typing import Any, ClassVar

from privkit import Backends, Frame, Kind, Protector, Task, read_sequence
from privkit_gait.options import PAPER_OPTIONS, GaitOptions
from privkit_gait.roles import AUDITOR, PRIOR, SURROGATE

_REENACTED = (
    "File names and the number of frames remain, and in raw frames the path, speed and rough size. "
    "'privkit gait release' renames the files, and tests the result against an attacker."
)


class Gait(Protector):
    """Changes a walking silhouette so that gait recognizers take it for someone else's."""

    name = "gait"
    label = "Disguise my walk"
    Options = GaitOptions
    paper_options: ClassVar[dict[str, Any]] = PAPER_OPTIONS
    kinds = frozenset({Kind.SILHOUETTES, Kind.VIDEO})
    needs_masks = False
    leaves_nobody = True
    promise = ("gait-unmatched",)
    attempts = 2
    model_roles = (PRIOR, SURROGATE, AUDITOR)
    caveat = (
        "File names are unchanged, and so are height and position in raw frames, and the timing of "
        "the steps. The audit speaks for its own recognizer only. Anyone who holds the source "
        "sequence can link the two. An attacker who trains on privkit's outputs can name most "
        "people, so to publish data, use 'privkit gait release'."
    )
    options: GaitOptions

    def __init__(self, options: GaitOptions | None = None) -> None:
        super().__init__(options)
        # Read here, so that a wrong path stops the run before any work.
        self._target = read_sequence(self.options.target) if self.options.target else None
        if self.options.method == "reenact":
            self.attempts, self.caveat = 1, _REENACTED + self._held

    @property
    def _held(self) -> str:
        names = ", ".join(self.options.hold)
        return f" What you hold remains too, and can identify people: {names}." if names else ""

    def prepare_for(self, kind: Kind) -> None:
        if kind != Kind.VIDEO:
            return
        self.draws_over, self.attempts = "remove", 3
        # Any other option belongs to the methods that reshape.
        if self.options.model_fields_set <= {"hold", "hold_precision", "same_target_per_subject"}:
            self.options = self.options.model_copy(update={"method": "reenact"})
        if self.options.method == "reenact":
            self.needs_exact_masks = bool(self.options.hold)
            self.caveat = "Path, speed, rough size, setting and companions remain." + self._held
        else:
            self.needs_exact_masks = True
            self.caveat = (
                "Height, path and the timing of the steps remain, and so do setting and "
                "companions. The audit speaks for its own gait recognizer only."
            )

    def fetch_models(self, backends: Backends) -> None:
        if self.options.method != "reenact":
            backends.fetch(SURROGATE, *[PRIOR] * (self.options.method != "contour"))

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_gait.footage.drawing import draw_walks
        from privkit_gait.method.sequence import protect_sequence
        from privkit_gait.method.targets import choose_target
        from privkit_gait.recognition.gallery import doubt_about_subjects
        from privkit_gait.reenact.staging import reenact_sequence

        if task.clip.kind == Kind.VIDEO:
            return draw_walks(task, Gait(self.options))
        if self.options.same_target_per_subject and (
            doubt := doubt_about_subjects(task.dataset, task.backends)
        ):
            task.notice(doubt)
        if self.options.method == "reenact":
            return reenact_sequence(task, self.options)
        return protect_sequence(task, self.options, choose_target(task, self.options, self._target))
